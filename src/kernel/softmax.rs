//! Loops along one axis of f32 tensors, at every position of the others.

use super::reduce::total::Total;
use super::step::{Prepared, Steps};
use super::strided::{Axes, Axis, MAX_OPERANDS, Row};
use super::{math, strided};
use crate::MAX_RANK;
use crate::error::Result;
use crate::tensor::RawTensor;

/// A step whose rows lie along `axis` of the first tensor. The others that a walk moves have its rank, and
/// its length or 1 on that axis.
pub(crate) fn prepare_along(
    steps: Steps,
    prepared: Prepared,
    tensors: &[&RawTensor],
    axis: usize,
) -> Result<()> {
    let Some(first) = tensors.first().filter(|_| axis < MAX_RANK) else { return Ok(()) };
    let (mut axes, mut row) =
        (Axes::new(), Axis { length: first.desc.shape[axis], steps: [0; MAX_OPERANDS] });
    for (step, tensor) in row.steps.iter_mut().zip(tensors) {
        *step = tensor.desc.strides[axis] << tensor.desc.size_shift();
    }
    // It is the first.
    let _ = axes.push(row);
    strided::push_axes(&mut axes, tensors, strided::skip_bit(first, axis));
    steps.emit(prepared, tensors, &axes)
}

impl Row {
    /// # Safety
    /// The operand's elements are live f32 values, and `index` is below `count`.
    #[inline(always)]
    pub unsafe fn get(&self, operand: usize, index: usize) -> f32 {
        // SAFETY: `index` is within the row, whose elements are live.
        unsafe { self.at::<f32>(operand, index).read() }
    }

    /// Sets each element of an operand, in order.
    ///
    /// # Safety
    /// The operand's elements are writable f32 values.
    #[inline(always)]
    pub unsafe fn set_each(&self, operand: usize, value: impl Fn(usize) -> f32) {
        // SAFETY: each index is within the row, whose elements are writable.
        (0..self.count).for_each(|index| unsafe { self.at::<f32>(operand, index).write(value(index)) });
    }
}

/// Writes `exp(x - peak)` of each `x` of operand 0 to `out`, `step` bytes apart, and gives the peak and their sum.
///
/// # Safety
/// Operand 0 holds live f32 values. The places written are those very elements, or apart from them.
#[inline(never)]
unsafe fn exponentiate(row: &Row, out: *mut f32, step: isize) -> (f32, f32) {
    // SAFETY: operand 0 and `out` have `count` places; each pair is read before it is written.
    unsafe {
        // This ignores NaN, which reaches the results through `exp` anyway.
        let values = (0..row.count).map(|index| row.get(0, index));
        let peak = values.fold(f32::NEG_INFINITY, |peak, value| if value > peak { value } else { peak });
        let (mut total, [mut x, mut out]) = (Total::new(), [row.at::<f32>(0, 0), out]);
        let (mut steps, mut left) = ([row.steps[0], step], row.count);
        while left != 0 {
            // An odd last element is paired with itself.
            if left == 1 {
                steps = [0, 0];
            }
            let (next_x, next_out) = (x.byte_offset(steps[0]), out.byte_offset(steps[1]));
            let [first, second] = math::exp_of_nonpositive([*x - peak, *next_x - peak]);
            (*out, *next_out) = (first, second);
            total.add_finite(if left == 1 { first } else { first + second });
            (x, out) = (next_x.wrapping_byte_offset(steps[0]), next_out.wrapping_byte_offset(steps[1]));
            left = left.saturating_sub(2);
        }
        (peak, total.sum)
    }
}

/// Turns a logit of one row into the logarithm of its probability.
#[derive(Clone, Copy)]
pub(crate) struct LogSoftmax {
    peak: f32,
    log_total: f32,
}

impl LogSoftmax {
    /// # Safety
    /// Operand 0 holds live f32 values.
    pub unsafe fn of(row: &Row) -> Self {
        // SAFETY: operand 0 is live, and the powers all go to one spare place.
        let (peak, total) = unsafe { exponentiate(row, &mut 0.0, 0) };
        Self { peak, log_total: math::log(total) }
    }

    #[inline(always)]
    pub fn apply(self, logit: f32) -> f32 {
        logit - self.peak - self.log_total
    }
}

/// Writes `scale` times the softmax of operand 0 to operand 1, which may be the same elements.
///
/// # Safety
/// Both hold live f32 values, and operand 1 is writable.
pub(crate) unsafe fn softmax(row: &Row, scale: f32) {
    // SAFETY: both operands hold `count` f32 values, and the powers go to operand 1.
    unsafe {
        let factor = scale / exponentiate(row, row.at(1, 0), row.steps[1]).1;
        row.set_each(1, |index| row.get(1, index) * factor);
    }
}
