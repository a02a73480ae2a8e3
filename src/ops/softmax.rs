//! Softmax and its logarithm. A lane of minus infinities gives NaN, as in PyTorch.

use super::attributes::Axis;
use super::unary::{from_result, gradient_op, unary};
use crate::Descriptor;
use crate::error::Result;
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, Named, same_f32};
use crate::kernel::reduce::{dot_row, sum_row};
use crate::kernel::softmax::LogSoftmax;
use crate::kernel::step::{Kernel, kernel};
use crate::kernel::{math, softmax};

pub(crate) static SOFTMAX: Definition = Definition {
    shape,
    ..unary(Code::Softmax, |call| prepare(call, FORWARD), |pass, _| from_result(pass, &SOFTMAX_GRADIENT))
};
static SOFTMAX_GRADIENT: Definition = gradient_op(Code::SoftmaxGradient, |call| prepare(call, GRADIENT));

pub(crate) static LOG_SOFTMAX: Definition = Definition {
    shape,
    ..unary(
        Code::LogSoftmax,
        |call| prepare(call, LOG_FORWARD),
        |pass, _| from_result(pass, &LOG_SOFTMAX_GRADIENT),
    )
};
static LOG_SOFTMAX_GRADIENT: Definition =
    gradient_op(Code::LogSoftmaxGradient, |call| prepare(call, LOG_GRADIENT));

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    inputs[0].axis(Axis::of(attributes).axis)?;
    same_f32(inputs, attributes)
}

/// The lanes are of (x, result), or for a gradient of (gradient, forward result, result).
fn prepare(call: &Call, kernel: Kernel<()>) -> Result<()> {
    let axis = call.out.desc.axis(Axis::of(call.attributes).axis)?;
    let tensors: &[_] = match call.inputs {
        &[y, gradient] => &[gradient, y, call.out],
        _ => &[call.inputs[0], call.out],
    };
    softmax::prepare_along(call.steps, kernel.with(&()), tensors, axis)
}

const FORWARD: Kernel<()> = kernel!(softmax, (), |work, ()| {
    // SAFETY: the lanes hold f32 elements.
    work.rows(&mut |lane| unsafe { softmax::softmax(lane, 1.0) })
});

const LOG_FORWARD: Kernel<()> = kernel!(log_softmax, (), |work, ()| {
    // SAFETY: the lanes hold f32 elements.
    work.rows(&mut |lane| unsafe {
        let log_softmax = LogSoftmax::of(lane);
        lane.set_each(1, |index| log_softmax.apply(lane.get(0, index)));
    })
});

const GRADIENT: Kernel<()> = kernel!(softmax_gradient, (), |work, ()| {
    // SAFETY: the lanes hold f32 elements.
    work.rows(&mut |lane| unsafe {
        let expected = dot_row(lane);
        lane.set_each(2, |index| lane.get(1, index) * (lane.get(0, index) - expected));
    })
});

const LOG_GRADIENT: Kernel<()> = kernel!(log_softmax_gradient, (), |work, ()| {
    // SAFETY: the lanes hold f32 elements.
    work.rows(&mut |lane| unsafe {
        let total = sum_row(lane);
        lane.set_each(2, |index| lane.get(0, index) - math::exp(lane.get(1, index)) * total);
    })
});
