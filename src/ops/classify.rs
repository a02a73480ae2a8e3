//! Cross-entropy on logits. Classes lie along axis 1, or axis 0 of a vector.

use super::loss::{loss, loss_gradient};
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Call, Definition, same_f32};
use crate::kernel::reduce::total::{Total, sum_of};
use crate::kernel::softmax::LogSoftmax;
use crate::kernel::step::{ABSENT, DTypeWord, Kernel, Work, kernel, numbers};
use crate::kernel::strided::Row;
use crate::kernel::{index, softmax};
use crate::{DType, Descriptor};

pub(crate) static CROSS_ENTROPY: Definition = Definition {
    gradient_nodes: [1, 0, 0, 0],
    shape: |inputs, _| {
        let [logits, labels, ..] = inputs else { return Err(Error::Argument) };
        logits.require_dtype(DType::F32)?;
        index::require_integer(labels)?;
        let samples = logits.without_axes(1 << class_axis(logits));
        require(logits.rank > 0 && samples.same_shape(labels), Error::ShapeMismatch)?;
        Ok(Descriptor::scalar(DType::F32))
    },
    check: Some(check_labels),
    ..loss(
        Code::CrossEntropy,
        |call| prepare(call, LABELLED),
        |pass, _| loss_gradient(pass, &CROSS_ENTROPY_GRADIENT, 0),
    )
};
static CROSS_ENTROPY_GRADIENT: Definition =
    Definition::derived(Code::CrossEntropyGradient, 1, |call| prepare(call, LABELLED_GRADIENT));

pub(crate) static SOFT_CROSS_ENTROPY: Definition = Definition {
    shape: |inputs, attributes| {
        require(same_f32(inputs, attributes)?.rank > 0, Error::ShapeMismatch)?;
        Ok(Descriptor::scalar(DType::F32))
    },
    ..loss(
        Code::SoftCrossEntropy,
        |call| prepare(call, SOFT),
        |pass, operand| {
            loss_gradient(pass, if operand == 0 { &SOFT_GRADIENT } else { &PROBABILITIES_GRADIENT }, operand)
        },
    )
};
static SOFT_GRADIENT: Definition =
    Definition::derived(Code::SoftCrossEntropyGradient, 0, |call| prepare(call, SOFT_LOGITS_GRADIENT));
static PROBABILITIES_GRADIENT: Definition =
    Definition::derived(Code::ProbabilitiesGradient, 0, |call| prepare(call, SOFT_TARGET_GRADIENT));

pub(crate) fn class_axis(logits: &Descriptor) -> usize {
    usize::from(logits.rank > 1)
}

fn check_labels(call: &Call) -> Result<()> {
    let [logits, labels, ..] = call.inputs else { return Err(Error::Argument) };
    index::prepare_check(call.steps, index::CHECK_LABELS, labels, logits.desc.shape[class_axis(&logits.desc)])
}

numbers! {
    /// The numbers of a step whose rows are lanes along the classes: of the logits, the logits' gradient and the
    /// target. A loss has the target in that second place too.
    struct Samples {
        count: usize,
        target: DTypeWord,
    }
}

/// The tensor that holds the loss, or its gradient.
const SCALAR: usize = 4;

#[inline(never)]
fn prepare(call: &Call, kernel: Kernel<Samples>) -> Result<()> {
    let [logits, target, gradient @ ..] = call.inputs else { return Err(Error::Argument) };
    let (axis, mut target) = (class_axis(&logits.desc), **target);
    if target.desc.rank < logits.desc.rank {
        target.desc.insert_axis(axis, 1, 0);
    }
    // As in PyTorch, no classes are like no samples.
    let count = logits.desc.len() / logits.desc.shape[axis].max(1);
    let (written, scalar) = gradient.first().map_or((&target, call.out), |gradient| (call.out, gradient));
    let numbers = Samples { count, target: DTypeWord::of(&target.desc) };
    softmax::prepare_along(
        call.steps,
        kernel.with(&numbers),
        &[logits, written, &target, ABSENT, scalar],
        axis,
    )
}

/// Writes the mean of `term` over the lanes.
#[inline(always)]
unsafe fn average(work: &Work, samples: &Samples, term: impl Fn(&Row) -> f32) -> Result<()> {
    let mut total = Total::new();
    work.rows(&mut |lane| total.add(term(lane)))?;
    // SAFETY: the loss is one f32.
    unsafe { work.f32(SCALAR).write(total.divided_by(samples.count as f32)) };
    Ok(())
}

/// Gives `write` each lane, and one sample's share of the gradient.
#[inline(always)]
unsafe fn spread(work: &Work, samples: &Samples, write: impl Fn(&Row, f32)) -> Result<()> {
    // SAFETY: the gradient is one f32.
    let share = unsafe { work.f32(SCALAR).read() } / samples.count as f32;
    work.rows(&mut |lane| write(lane, share))
}

const LABELLED: Kernel<Samples> = kernel!(cross_entropy, Samples, |work, samples| {
    // SAFETY: the logits are f32, and an earlier step has found each label to be one of their classes.
    unsafe {
        let dtype = samples.target.get();
        average(work, samples, |lane| {
            -LogSoftmax::of(lane).apply(lane.get(0, index::load(lane.data[1], dtype)))
        })
    }
});

const LABELLED_GRADIENT: Kernel<Samples> = kernel!(cross_entropy_gradient, Samples, |work, samples| {
    // SAFETY: as for `LABELLED`, whose check of the labels comes before this too.
    unsafe {
        let dtype = samples.target.get();
        spread(work, samples, |lane, share| {
            softmax::softmax(lane, share);
            *lane.at::<f32>(1, index::load(lane.data[2], dtype)) -= share;
        })
    }
});

const SOFT: Kernel<Samples> = kernel!(soft_cross_entropy, Samples, |work, samples| {
    // SAFETY: the lanes hold f32 elements.
    unsafe {
        average(work, samples, |lane| {
            let log_softmax = LogSoftmax::of(lane);
            -sum_of(lane.count, |class| lane.get(1, class) * log_softmax.apply(lane.get(0, class)))
        })
    }
});

const SOFT_LOGITS_GRADIENT: Kernel<Samples> =
    kernel!(soft_cross_entropy_gradient, Samples, |work, samples| {
        // SAFETY: the lanes hold f32 elements.
        unsafe {
            spread(work, samples, |lane, share| {
                softmax::softmax(lane, sum_of(lane.count, |class| lane.get(2, class)));
                lane.set_each(1, |class| (lane.get(1, class) - lane.get(2, class)) * share);
            })
        }
    });

const SOFT_TARGET_GRADIENT: Kernel<Samples> = kernel!(probabilities_gradient, Samples, |work, samples| {
    // SAFETY: the lanes hold f32 elements.
    unsafe {
        spread(work, samples, |lane, share| {
            let log_softmax = LogSoftmax::of(lane);
            lane.set_each(1, |class| -log_softmax.apply(lane.get(0, class)) * share);
        })
    }
});
