//! The statistics that a batch norm applies, as one f32[2, C]: the means, then the variances.

use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, Named, all_f32, same_f32};
use crate::kernel::norm::{self, Norm};
use crate::kernel::step::{ABSENT, Float, Kernel, kernel, numbers};
use crate::kernel::{copy, map};
use crate::ops::attributes::Moments;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

pub(crate) static MOMENTS: Definition = Definition {
    arity: [3, 3],
    writes: 0b110,
    shape,
    prepare: Some(measure),
    commit: Some(update_running),
    ..Definition::new(Code::Moments)
};
pub(crate) static FROZEN_MOMENTS: Definition = Definition {
    arity: [2, 2],
    shape: stacked_shape,
    prepare: Some(stack),
    ..Definition::new(Code::FrozenMoments)
};

/// Fails unless all are f32, and each of `vectors` has one value for each channel of `x`.
pub(super) fn check_channels(x: &Descriptor, vectors: &[&Descriptor]) -> Result<()> {
    x.require_dtype(DType::F32)?;
    all_f32(vectors)?;
    let fits = |vector: &&Descriptor| vector.rank() == 1 && vector.shape[0] == x.shape[1];
    require(x.rank() >= 2 && vectors.iter().all(fits), Error::ShapeMismatch)
}

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let [x, running @ ..] = inputs else { return Err(Error::Argument) };
    check_channels(x, running)?;
    require((0.0..=1.0).contains(&Moments::of(attributes).momentum), Error::Argument)?;
    stacked_shape(running, attributes)
}

fn stacked_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let mut result = same_f32(inputs, attributes)?;
    require(result.rank() == 1, Error::ShapeMismatch)?;
    (result.rank, result.shape[0], result.shape[1]) = (2, 2, result.shape[0]);
    Ok(result)
}

/// The means and the variances of an f32[2, C], as vectors.
#[inline(never)]
pub(super) fn moment_rows(moments: &RawTensor) -> [RawTensor; 2] {
    let mut rows = [moments.with(moments.desc.without_axes(1)); 2];
    rows[1].desc.offset = moments.desc.offset.wrapping_add_signed(moments.desc.strides[0]);
    rows
}

/// Copies the last two operands.
fn stack(call: &Call) -> Result<()> {
    let [.., mean, variance] = call.inputs else { return Err(Error::Argument) };
    let [means, variances] = &moment_rows(call.out);
    copy::prepare_rows(call.steps, mean, means)?;
    copy::prepare_rows(call.steps, variance, variances)
}

/// The number of values in each channel that this run learns from.
fn sample_count(call: &Call) -> usize {
    let x: &RawTensor = call.inputs[0];
    if call.steps.is_training() { x.desc.len() / x.desc.shape[1].max(1) } else { 0 }
}

fn measure(call: &Call) -> Result<()> {
    match sample_count(call) {
        0 => stack(call),
        1 => Err(Error::Batch),
        _ => {
            let (x, moments) = (call.inputs[0], moment_rows(call.out));
            Norm::of_channels(x, moments.each_ref(), 0.0).prepare(
                call.steps,
                norm::MEASURE,
                [x, ABSENT, ABSENT, ABSENT],
            )
        }
    }
}

numbers! {
    /// The numbers of a step on (running statistic, the same again, the batch's).
    struct Running {
        momentum: Float,
        /// For a variance, how many values it is of. 0 for a mean.
        count: usize,
    }
}

const MOVE_RUNNING: Kernel<Running> = kernel!(move_running, Running, |work, &Running { momentum, count }| {
    let (momentum, factor) = (momentum.get(), if count == 0 { 1.0 } else { norm::correction(count) });
    let moved = |running: f32, measured: f32| (1.0 - momentum) * running + momentum * (measured * factor);
    // SAFETY: the rows hold f32 elements, and a state is writable.
    work.rows(&mut |row| unsafe { map::binary(row, moved) })
});

fn update_running(call: &Call) -> Result<()> {
    let (count, momentum) = (sample_count(call), Float::new(Moments::of(call.attributes).momentum));
    if count < 2 {
        return Ok(());
    }
    let rows = moment_rows(call.out);
    call.inputs.iter().skip(1).zip(&rows).zip([0, count]).try_for_each(|((state, measured), count)| {
        call.steps.walk(MOVE_RUNNING.with(&Running { momentum, count }), &[state, state, measured])
    })
}
