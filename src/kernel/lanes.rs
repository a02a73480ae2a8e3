//! Loops along one axis of f32 tensors, at every position of the others.

use super::math;
use super::reduce::blocked_sum;
use super::walk::{self, MAX_OPERANDS, Row};
use crate::tensor::RawTensor;

/// Calls `visit` with each lane along `axis` of the first operand. The others have its rank, and its
/// length or 1 on that axis.
pub(crate) fn each_lane(operands: &[&RawTensor], axis: usize, visit: &mut dyn FnMut(&Row)) {
    let mut steps = [0; MAX_OPERANDS];
    for (step, tensor) in steps.iter_mut().zip(operands) {
        *step = tensor.desc.strides[axis] << tensor.desc.size_shift();
    }
    let count = operands[0].desc.shape[axis];
    walk::positions(operands, walk::skip_bit(operands[0], axis), &mut |&data| {
        visit(&Row { count, data, steps })
    });
}

impl Row {
    /// # Safety
    /// The operand's elements are live f32 values, and `index` is below `count`.
    #[inline(always)]
    pub unsafe fn get(&self, operand: usize, index: usize) -> f32 {
        // SAFETY: by the contract.
        unsafe { self.at::<f32>(operand, index).read() }
    }

    /// Sets each element of an operand, in order.
    ///
    /// # Safety
    /// The operand's elements are writable f32 values.
    #[inline(always)]
    pub unsafe fn set_each(&self, operand: usize, value: impl Fn(usize) -> f32) {
        // SAFETY: by the contract.
        (0..self.count).for_each(|index| unsafe { self.at::<f32>(operand, index).write(value(index)) });
    }
}

/// The largest of operand 0, ignoring NaN: that reaches the results through `exp` anyway.
///
/// # Safety
/// Operand 0 holds live f32 values.
unsafe fn peak(lane: &Row) -> f32 {
    // SAFETY: by the contract.
    let values = (0..lane.count).map(|index| unsafe { lane.get(0, index) });
    values.fold(f32::NEG_INFINITY, |peak, value| if value > peak { value } else { peak })
}

/// Turns a logit of one lane into the logarithm of its probability.
#[derive(Clone, Copy)]
pub(crate) struct LogSoftmax {
    peak: f32,
    log_total: f32,
}

impl LogSoftmax {
    /// # Safety
    /// Operand 0 holds live f32 values.
    pub unsafe fn of(lane: &Row) -> Self {
        // SAFETY: by the contract.
        unsafe {
            let peak = peak(lane);
            Self {
                peak,
                log_total: math::log(blocked_sum(lane.count, |index| math::exp(lane.get(0, index) - peak))),
            }
        }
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
pub(crate) unsafe fn softmax(lane: &Row, scale: f32) {
    // SAFETY: by the contract.
    unsafe {
        let peak = peak(lane);
        let total = blocked_sum(lane.count, |index| {
            let power = math::exp(lane.get(0, index) - peak);
            lane.at::<f32>(1, index).write(power);
            power
        });
        let factor = scale / total;
        lane.set_each(1, |index| lane.get(1, index) * factor);
    }
}
