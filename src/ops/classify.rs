//! Cross-entropy on logits. Classes lie along axis 1, or axis 0 of a vector.

use super::loss::{loss, loss_gradient};
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Call, Definition, same_f32};
use crate::kernel::reduce::total::{Total, sum_of};
use crate::kernel::softmax::LogSoftmax;
use crate::kernel::strided::{Row, Visit};
use crate::kernel::{index, softmax};
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

pub(crate) static CROSS_ENTROPY: Definition = Definition {
    gradient_nodes: [1, 0, 0, 0],
    shape: |inputs, _| {
        inputs[0].require_dtype(DType::F32)?;
        index::require_integer(inputs[1])?;
        let samples = inputs[0].without_axes(1 << class_axis(inputs[0]));
        require(inputs[0].rank > 0 && samples.same_shape(inputs[1]), Error::ShapeMismatch)?;
        Ok(Descriptor::scalar(DType::F32))
    },
    check: Some(check_labels),
    ..loss(Code::CrossEntropy, labelled_kernel, |pass, _| loss_gradient(pass, &CROSS_ENTROPY_GRADIENT, 0))
};
static CROSS_ENTROPY_GRADIENT: Definition =
    Definition::derived(Code::CrossEntropyGradient, 1, labelled_gradient_kernel);

pub(crate) static SOFT_CROSS_ENTROPY: Definition = Definition {
    shape: |inputs, attributes| {
        require(same_f32(inputs, attributes)?.rank > 0, Error::ShapeMismatch)?;
        Ok(Descriptor::scalar(DType::F32))
    },
    ..loss(Code::SoftCrossEntropy, soft_kernel, |pass, operand| {
        loss_gradient(pass, if operand == 0 { &SOFT_GRADIENT } else { &PROBABILITIES_GRADIENT }, operand)
    })
};
static SOFT_GRADIENT: Definition =
    Definition::derived(Code::SoftCrossEntropyGradient, 0, soft_gradient_kernel);
static PROBABILITIES_GRADIENT: Definition =
    Definition::derived(Code::ProbabilitiesGradient, 0, probabilities_gradient_kernel);

pub(crate) fn class_axis(logits: &Descriptor) -> usize {
    usize::from(logits.rank > 1)
}

/// Visits lanes along the classes: of the logits, then `written`, if any, and then the target.
#[inline(never)]
fn each_sample(logits: &RawTensor, written: Option<&RawTensor>, target: &RawTensor, visitor: &mut dyn Visit) {
    let (axis, mut target) = (class_axis(&logits.desc), *target);
    if target.desc.rank < logits.desc.rank {
        target.desc.insert_axis(axis, 1, 0);
    }
    if !logits.desc.is_empty() {
        softmax::visit_lanes(&[logits, written.unwrap_or(&target), &target], axis, visitor);
    }
}

/// As in PyTorch, no classes are like no samples.
#[inline(never)]
fn samples(logits: &Descriptor) -> f32 {
    (logits.len() / logits.shape[class_axis(logits)].max(1)) as f32
}

unsafe fn check_labels(call: &Call) -> Result<()> {
    let logits = &call.inputs[0].desc;
    // SAFETY: by `Call`'s promises.
    require(unsafe { index::all_below(call.inputs[1], logits.shape[class_axis(logits)]) }, Error::Label)
}

/// Writes the mean of `term` over lanes of (logits, target).
#[inline(always)]
unsafe fn average(call: &Call, term: impl Fn(&Row) -> f32) -> Result<()> {
    let (target, logits, mut total) = (call.inputs[1], call.inputs[0], Total::new());
    each_sample(logits, None, target, &mut |lane: &Row| total.add(term(lane)));
    // SAFETY: the result is one f32.
    unsafe { call.out.first_f32().write(total.divided_by(samples(&logits.desc))) };
    Ok(())
}

/// Gives `write` each lane of (logits, result, target), and one sample's share of the gradient.
#[inline(always)]
unsafe fn spread(call: &Call, write: impl Fn(&Row, f32)) -> Result<()> {
    let (gradient, logits) = (call.inputs[2], call.inputs[0]);
    // SAFETY: the gradient is one f32.
    let share = unsafe { gradient.first_f32().read() } / samples(&logits.desc);
    each_sample(logits, Some(call.out), call.inputs[1], &mut |lane: &Row| write(lane, share));
    Ok(())
}

unsafe fn labelled_kernel(call: &Call) -> Result<()> {
    let dtype = call.inputs[1].desc.dtype();
    // SAFETY: by `Call`'s promises; `check_labels` has passed.
    unsafe {
        average(call, |lane| -LogSoftmax::of(lane).apply(lane.get(0, index::load(lane.data[1], dtype))))
    }
}

unsafe fn labelled_gradient_kernel(call: &Call) -> Result<()> {
    let dtype = call.inputs[1].desc.dtype();
    // SAFETY: by `Call`'s promises; the forward node checked these labels.
    unsafe {
        spread(call, |lane, share| {
            softmax::softmax(lane, share);
            *lane.at::<f32>(1, index::load(lane.data[2], dtype)) -= share;
        })
    }
}

unsafe fn soft_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are lanes of f32 elements.
    unsafe {
        average(call, |lane| {
            let log_softmax = LogSoftmax::of(lane);
            -sum_of(lane.count, |class| lane.get(1, class) * log_softmax.apply(lane.get(0, class)))
        })
    }
}

unsafe fn soft_gradient_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are lanes of f32 elements.
    unsafe {
        spread(call, |lane, share| {
            softmax::softmax(lane, sum_of(lane.count, |class| lane.get(2, class)));
            lane.set_each(1, |class| (lane.get(1, class) - lane.get(2, class)) * share);
        })
    }
}

unsafe fn probabilities_gradient_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are lanes of f32 elements.
    unsafe {
        spread(call, |lane, share| {
            let log_softmax = LogSoftmax::of(lane);
            lane.set_each(1, |class| -log_softmax.apply(lane.get(0, class)) * share);
        })
    }
}
