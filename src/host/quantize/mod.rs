//! The quantiser: from a float model and samples of its inputs, to an int8 model with the same inputs and outputs.
//!
//! ```text
//! file -> source -> plan -> ranges -> rewrite -> report
//!         (fold)            (run)                (run both)
//! ```

mod calibration;
mod picks;
mod plan;
mod probe;
mod ranges;
mod report;
mod rewrite;
mod source;
mod windows;

use crate::Tensor;
use crate::format::Model;
use crate::host::error::{Result, refused};
use calibration::Calibration;
use core::ops::ControlFlow;
use plan::Plan;
use ranges::Ranges;
use source::Source;
use std::vec::Vec;

pub use report::{LayerAccuracy, OutputAccuracy, QuantizeReport};

/// Gives the bytes of a model file whose convolutions and linear layers are int8, and how near it is to `model`.
///
/// - `samples` has a tensor for each input that predicting needs, in order, with any number of samples along axis 0.
///   An input with no batch axis is given once. A few hundred typical samples are enough.
/// - `keep` names the layers that stay f32 and can train: `head` stands for `head.weight` and any other tensor whose
///   name goes on after a dot.
/// - `progress` gets the steps done and the steps in all. If it breaks, the call fails.
pub fn quantize(
    model: &Model,
    samples: &[Tensor],
    keep: &[&str],
    mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
) -> Result<(Vec<u8>, QuantizeReport)> {
    let source = Source::read(model, keep)?;
    let plan = Plan::new(&source)?;
    let samples = Calibration::new(&source.model, samples)?;
    let mut done = 0;
    let mut step = || {
        done += 1;
        progress(done, 2 * samples.runs).continue_value().ok_or_else(|| refused("quantising was stopped"))
    };
    let ranges = Ranges::measure(&source, &plan, &samples, &mut step)?;
    let rewritten = rewrite::rewrite(&source, &plan, &ranges)?;
    let report = report::compare(&source, &plan, &rewritten, &samples, &mut step)?;
    Ok((source.save(rewritten.model)?, report))
}
