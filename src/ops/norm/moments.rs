//! The statistics that a batch norm applies, as one f32[2, C]: the means, then the variances.

use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, Named, all_f32, same_f32};
use crate::kernel::image::Vector;
use crate::kernel::norm::{channel_moments, moment_rows};
use crate::ops::attributes::Moments;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

pub(crate) static MOMENTS: Definition = Definition {
    arity: [3, 3],
    writes: 0b110,
    shape,
    run: Some(measure),
    commit: Some(update_running),
    ..Definition::new(Code::Moments)
};
pub(crate) static FROZEN_MOMENTS: Definition = Definition {
    arity: [2, 2],
    shape: stacked_shape,
    run: Some(stack),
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

/// Copies the last two operands.
unsafe fn stack(call: &Call) -> Result<()> {
    let [.., mean, variance] = call.inputs else { return Err(Error::Argument) };
    for (vector, row) in [mean, variance].into_iter().zip(moment_rows(call.out)) {
        for channel in 0..call.out.desc.shape[1] {
            // SAFETY: both have a value for each channel.
            unsafe { *row.at(channel) = *Vector::of(vector).at(channel) };
        }
    }
    Ok(())
}

/// The number of values in each channel that this run learns from.
fn sample_count(call: &Call) -> usize {
    let x: &RawTensor = call.inputs[0];
    if call.context.training { x.desc.len() / x.desc.shape[1].max(1) } else { 0 }
}

/// What turns the biased variance of `count` values into the unbiased one.
fn correction(count: usize) -> f32 {
    count as f32 / (count - 1) as f32
}

unsafe fn measure(call: &Call) -> Result<()> {
    let count = sample_count(call);
    require(count != 1, Error::Batch)?;
    let [means, variances] = moment_rows(call.out);
    // SAFETY: by `Call`'s promises.
    unsafe {
        if count == 0 {
            return stack(call);
        }
        channel_moments(call.inputs[0], [means, variances]);
        // A mean that is not finite leaves the variance so too.
        let is_finite = |channel| (*variances.at(channel) * correction(count)).is_finite();
        require(!call.context.guarded || (0..call.out.desc.shape[1]).all(is_finite), Error::NotFinite)
    }
}

unsafe fn update_running(call: &Call) -> Result<()> {
    let (count, momentum) = (sample_count(call), Moments::of(call.attributes).momentum);
    if count < 2 {
        return Ok(());
    }
    let rows = moment_rows(call.out).into_iter().zip([1.0, correction(count)]);
    for (state, (row, factor)) in call.inputs.iter().skip(1).zip(rows) {
        for channel in 0..call.out.desc.shape[1] {
            let running = Vector::of(state).at(channel);
            // SAFETY: a state is writable, and both have a value for each channel.
            unsafe { *running = (1.0 - momentum) * *running + momentum * (*row.at(channel) * factor) };
        }
    }
    Ok(())
}
