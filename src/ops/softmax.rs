//! Softmax and its logarithm. A lane of minus infinities gives NaN, as in PyTorch.

use super::attributes::Axis;
use super::unary::{from_result, gradient_op, unary};
use crate::Descriptor;
use crate::error::Result;
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, Named, same_f32};
use crate::kernel::reduce::{dot_row, sum_row};
use crate::kernel::softmax::{LogSoftmax, each_lane};
use crate::kernel::strided::Row;
use crate::kernel::{math, softmax};
use crate::tensor::RawTensor;

pub(crate) static SOFTMAX: Definition = Definition {
    shape,
    ..unary(Code::Softmax, softmax_kernel, |pass, _| from_result(pass, &SOFTMAX_GRADIENT))
};
static SOFTMAX_GRADIENT: Definition = gradient_op(Code::SoftmaxGradient, softmax_gradient_kernel);

pub(crate) static LOG_SOFTMAX: Definition = Definition {
    shape,
    ..unary(Code::LogSoftmax, log_softmax_kernel, |pass, _| from_result(pass, &LOG_SOFTMAX_GRADIENT))
};
static LOG_SOFTMAX_GRADIENT: Definition = gradient_op(Code::LogSoftmaxGradient, log_softmax_gradient_kernel);

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    inputs[0].axis(Axis::of(attributes).axis)?;
    same_f32(inputs, attributes)
}

fn along_axis(call: &Call, operands: &[&RawTensor], visit: &mut impl FnMut(&Row)) -> Result<()> {
    let axis = call.out.desc.axis(Axis::of(call.attributes).axis)?;
    if !call.out.desc.is_empty() {
        each_lane(operands, axis, visit);
    }
    Ok(())
}

unsafe fn softmax_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are lanes of f32 elements.
    along_axis(call, &[call.inputs[0], call.out], &mut |lane| unsafe { softmax::softmax(lane, 1.0) })
}

unsafe fn log_softmax_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are lanes of f32 elements.
    along_axis(call, &[call.inputs[0], call.out], &mut |lane| unsafe {
        let log_softmax = LogSoftmax::of(lane);
        lane.set_each(1, |index| log_softmax.apply(lane.get(0, index)));
    })
}

unsafe fn softmax_gradient_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are lanes of f32 elements.
    along_axis(call, &[call.inputs[1], call.inputs[0], call.out], &mut |lane| unsafe {
        let expected = dot_row(lane);
        lane.set_each(2, |index| lane.get(1, index) * (lane.get(0, index) - expected));
    })
}

unsafe fn log_softmax_gradient_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are lanes of f32 elements.
    along_axis(call, &[call.inputs[1], call.inputs[0], call.out], &mut |lane| unsafe {
        let total = sum_row(lane);
        lane.set_each(2, |index| lane.get(0, index) - math::exp(lane.get(1, index)) * total);
    })
}
