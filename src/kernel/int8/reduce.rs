//! Kernels that look along axes: the mean, softmax and argmax. Each step is on (result, x).

use super::fixed::{self, Factor, Output, exp_of_negative, multiply, shift_right};
use crate::MAX_RANK;
use crate::kernel::step::{Kernel, Work, kernel, numbers};
use crate::kernel::strided::{self, Row};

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
    let (inner, outer) = work.axes.split_at(mean.inner.min(work.axes.len()).min(MAX_RANK));
    let count = inner.iter().fold(1usize, |count, axis| count.wrapping_mul(axis.length)).max(1);
    // The division goes into the multiplier, whose shift gives back the bits that it would lose.
    let mut multiplier = mean.factor.get().in_range();
    let gain = (count.ilog2() as i32).min(31 + multiplier.shift).min(32);
    multiplier.mantissa = (((multiplier.mantissa as u64) << gain) / count as u64) as i32;
    multiplier.shift -= gain;
    strided::each_position(outer, work.operands(), |group| {
        let mut sum = (mean.x_zero_point as i32).wrapping_mul(count as i32).wrapping_neg();
        strided::walk(inner, group, &mut |&row: &Row| {
            // SAFETY: a row holds i8 elements of `x`.
            (0..row.count).for_each(|at| sum = sum.wrapping_add(unsafe { *row.at::<i8>(1, at) }.into()));
        });
        // SAFETY: the position is an element of the result.
        unsafe { *group[0].cast() = mean.result.finish(multiplier.apply(sum)) };
    });
    Ok(())
});

numbers! {
    /// An axis of `x` that is not empty. The step's axes cover the others.
    pub(crate) struct Lane {
        pub length: usize,
        /// In elements.
        pub stride: isize,
    }
}

numbers! {
    /// Over the last axis. The result has the scale 1/256 and the zero point -128.
    pub(crate) struct Softmax {
        pub lane: Lane,
        /// To Q5.
        pub factor: Factor,
        /// A value that is further than this below the largest counts for nothing.
        pub radius: isize,
    }
}

pub(crate) const SOFTMAX: Kernel<Softmax> = kernel!(int8_softmax, Softmax, |work, softmax| {
    let (Lane { length, stride }, factor) = (softmax.lane, softmax.factor.get());
    strided::each_position(work.axes, work.operands(), |&[out, x, ..]| {
        // SAFETY: the position starts a lane of `x`.
        let value = |at: usize| i32::from(unsafe { *x.cast::<i8>().offset(at as isize * stride) });
        let largest = (0..length).map(value).fold(i32::MIN, i32::max);
        let power = |at: usize| match value(at) - largest {
            gap if gap < -softmax.radius as i32 => 0,
            gap => exp_of_negative(multiply(gap << factor.shift.clamp(0, 31), factor.mantissa), 5),
        };
        // In Q12. The largest value's power is 1, so this is at least that.
        let sum = (0..length).fold(0i32, |sum, at| sum.saturating_add(shift_right(power(at), 12))) as u32;
        let zeros = sum.leading_zeros();
        let reciprocal = fixed::reciprocal_of_one_plus(((sum << zeros) & !(1 << 31)) as i32);
        for at in 0..length {
            let share = if zeros < 4 { 0 } else { shift_right(multiply(reciprocal, power(at)), 35 - zeros) };
            // SAFETY: the result's lane is dense. If it is that of `x`, this element has had its last read.
            unsafe { *out.cast::<i8>().add(at) = (share - 128).min(127) as i8 };
        }
    });
    Ok(())
});

/// The first largest element's index. NaN is larger than any number.
#[inline(always)]
unsafe fn argmax<T: Copy + PartialOrd>(work: &Work, lane: &Lane) {
    // SAFETY: each position is an i32 of the result, and starts a lane of `x`.
    strided::each_position(work.axes, work.operands(), |&[out, x, ..]| unsafe {
        let value = |at: usize| *x.cast::<T>().offset(at as isize * lane.stride);
        let is_nan = |value: T| value.partial_cmp(&value).is_none();
        let beats = |new: T, old: T| new > old || (is_nan(new) && !is_nan(old));
        *out.cast() =
            (1..lane.length).fold(0, |best, at| if beats(value(at), value(best)) { at } else { best }) as i32;
    });
}

pub(crate) const ARGMAX_I8: Kernel<Lane> = kernel!(argmax_i8, Lane, |work, lane| {
    // SAFETY: `x` is i8.
    unsafe { argmax::<i8>(work, lane) };
    Ok(())
});

pub(crate) const ARGMAX_F32: Kernel<Lane> = kernel!(argmax_f32, Lane, |work, lane| {
    // SAFETY: `x` is f32.
    unsafe { argmax::<f32>(work, lane) };
    Ok(())
});
