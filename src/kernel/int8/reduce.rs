//! Kernels that look along axes: the mean, softmax and argmax. Each step is on (result, x).

use super::fixed::{self, Factor, Output, exp_of_negative, multiply};
use super::pool::each_total;
use crate::kernel::arguments::bytes::{Taps, Totals};
use crate::kernel::step::{Kernel, Work, kernel, numbers};
use crate::kernel::strided::{self, Axis, MAX_OPERANDS, Row};

numbers! {
    /// The step's first `inner` axes cover one group of `x`, and the rest cover the result.
    pub(crate) struct Mean {
        pub inner: usize,
        pub x_zero_point: isize,
        /// From the scale of `x` to the result's.
        pub factor: Factor,
        pub result: Output,
    }
}

pub(crate) const MEAN: Kernel<Mean> = kernel!(int8_mean, Mean, |work, mean| {
    let (inner, outer) = work.axes.split_at(mean.inner.min(work.axes.len()));
    let count = inner.iter().fold(1usize, |count, axis| count.wrapping_mul(axis.length)).max(1);
    // The division goes into the multiplier, whose shift gives back the bits that it would lose.
    let mut multiplier = mean.factor.get().in_range();
    let gain = (count.ilog2() as i32).min(31 + multiplier.shift).min(32);
    multiplier.mantissa = shifted_quotient(multiplier.mantissa as usize, gain as u32, count) as i32;
    multiplier.shift -= gain;
    let origin = (mean.x_zero_point as i32).wrapping_mul(count as i32);
    let finish = |sum: i32| mean.result.finish(multiplier.apply(sum.wrapping_sub(origin)));
    if inner.len() > 2 {
        strided::each_position(outer, work.operands(), |group| {
            let mut sum = 0i32;
            strided::walk(inner, group, &mut |&row: &Row| {
                // SAFETY: a row holds i8 elements of `x`.
                (0..row.count).for_each(|at| sum = sum.wrapping_add(unsafe { *row.at::<i8>(1, at) }.into()));
            });
            // SAFETY: the position is an element of the result.
            unsafe { *group[0].cast() = finish(sum) };
        });
        return Ok(());
    }
    let axis = |index: usize| inner.get(index).unwrap_or(&Axis { length: 1, steps: [0; MAX_OPERANDS] });
    let (counts, steps) = ([axis(0).length, axis(1).length], [axis(0).steps[1], axis(1).steps[1]]);
    let mut totals = Totals::default();
    // SAFETY: a row holds elements of the result, and the first elements of their groups.
    strided::walk(outer, work.operands(), &mut |row: &Row| unsafe {
        let mut out = row.data[0];
        each_total(Taps::new(row.at(1, 0), counts, steps), row.count, row.steps[1], &mut totals, |sum| {
            *out.cast() = finish(sum);
            out = out.wrapping_offset(row.steps[0]);
        });
    });
    Ok(())
});

/// `value` × 2^`shift` / `divisor`, by long division, since that of 64 bits is a large routine on a small core.
fn shifted_quotient(value: usize, shift: u32, divisor: usize) -> usize {
    let (mut quotient, mut rest) = (value / divisor.max(1), value % divisor.max(1));
    for _ in 0..shift {
        let carries = rest >= divisor - rest;
        (quotient, rest) =
            (2 * quotient + usize::from(carries), if carries { rest - (divisor - rest) } else { 2 * rest });
    }
    quotient
}

numbers! {
    /// An axis of `x` that is not empty. The step's axes cover the others.
    pub(crate) struct ReducedAxis {
        pub length: usize,
        /// In elements.
        pub stride: isize,
    }
}

numbers! {
    /// Over the last axis. The result has the scale 1/256 and the zero point -128.
    pub(crate) struct Softmax {
        pub lane: ReducedAxis,
        /// To Q5.
        pub factor: Factor,
        /// A value that is further than this below the largest counts for nothing.
        pub radius: isize,
    }
}

/// How many of a lane's powers are kept between their sum and their shares. The rest are worked out again.
const KEPT_POWERS: usize = 16;

impl Softmax {
    /// In Q0, for a value that is `gap` above the largest.
    #[inline(never)]
    fn power(&self, gap: i32) -> i32 {
        let factor = self.factor.get();
        if gap < -self.radius as i32 {
            return 0;
        }
        exp_of_negative(multiply(gap << factor.shift.clamp(0, 31), factor.mantissa), 5)
    }
}

pub(crate) const SOFTMAX: Kernel<Softmax> = kernel!(int8_softmax, Softmax, |work, softmax| {
    let (ReducedAxis { length, stride }, mut kept) = (softmax.lane, [0; KEPT_POWERS]);
    strided::each_position(work.axes, work.operands(), |&[out, x, ..]| {
        // SAFETY: the position starts a lane of `x`.
        let value = |at: usize| i32::from(unsafe { *x.cast::<i8>().offset(at as isize * stride) });
        let largest = (0..length).map(value).fold(i32::MIN, i32::max);
        // In Q12. The largest value's power is 1, so this ends as at least that.
        let mut sum = 0u32;
        for at in 0..length {
            let power = softmax.power(value(at) - largest);
            sum = sum.saturating_add((power as u32 + (1 << 11)) >> 12);
            if let Some(place) = kept.get_mut(at) {
                *place = power;
            }
        }
        let zeros = sum.leading_zeros();
        let reciprocal = fixed::reciprocal_of_one_plus(((sum << zeros) & !(1 << 31)) as i32);
        for at in 0..length {
            let power = kept.get(at).copied().unwrap_or_else(|| softmax.power(value(at) - largest));
            // Twice the share, which is never negative.
            let halves = (multiply(reciprocal, power) as u32).checked_shr(34 - zeros).unwrap_or(0);
            // SAFETY: the result's lane is dense. If it is that of `x`, this element has had its last read.
            unsafe { *out.cast::<i8>().add(at) = (halves.div_ceil(2).min(255) as i32 - 128) as i8 };
        }
    });
    Ok(())
});

/// The first largest element's index. NaN is larger than any number.
#[inline(always)]
unsafe fn argmax<T: Copy + PartialOrd>(work: &Work, lane: &ReducedAxis) {
    // SAFETY: each position is an i32 of the result, and starts a lane of `x`.
    strided::each_position(work.axes, work.operands(), |&[out, x, ..]| unsafe {
        let value = |at: usize| *x.cast::<T>().offset(at as isize * lane.stride);
        let is_nan = |value: T| value.partial_cmp(&value).is_none();
        let beats = |new: T, old: T| new > old || (is_nan(new) && !is_nan(old));
        *out.cast() =
            (1..lane.length).fold(0, |best, at| if beats(value(at), value(best)) { at } else { best }) as i32;
    });
}

pub(crate) const ARGMAX_I8: Kernel<ReducedAxis> = kernel!(argmax_i8, ReducedAxis, |work, lane| {
    // SAFETY: `x` is i8.
    unsafe { argmax::<i8>(work, lane) };
    Ok(())
});

pub(crate) const ARGMAX_F32: Kernel<ReducedAxis> = kernel!(argmax_f32, ReducedAxis, |work, lane| {
    // SAFETY: `x` is f32.
    unsafe { argmax::<f32>(work, lane) };
    Ok(())
});
