//! How near the int8 model comes to the float one, on the calibration samples.

use super::calibration::Calibration;
use super::plan::Plan;
use super::probe::Probe;
use super::rewrite::{Rewritten, Twin};
use super::source::Source;
use crate::graph::Code;
use crate::host::Array;
use crate::host::error::Result;
use crate::{DType, Descriptor};
use core::fmt;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

/// The most outliers that a note lists.
const LISTED: usize = 5;

/// What [`quantize`](super::quantize) measured. It prints as a table.
///
/// An error is the root of the mean squared difference from the float model's values, as a share of theirs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct QuantizeReport {
    /// How many samples it used.
    pub samples: usize,
    /// The layers with weights, in order.
    pub layers: Vec<LayerAccuracy>,
    /// The outputs, in order.
    pub outputs: Vec<OutputAccuracy>,
    /// Sentences about whatever deserves a look, such as outliers.
    pub notes: Vec<String>,
}

/// A layer of a quantised model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerAccuracy {
    /// What `keep` calls it.
    pub name: String,
    /// If not, it is f32.
    pub is_int8: bool,
    /// That of its result, after any ReLU. It includes what earlier layers pass on.
    pub error: f64,
}

/// An output of a quantised model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutputAccuracy {
    /// Its name in the file.
    pub name: String,
    /// That of its values.
    pub error: f64,
    /// The samples whose top class is the float model's, if a sample's output is a vector or a class's number.
    pub agreeing: Option<usize>,
}

/// The sums behind an error.
#[derive(Clone, Copy, Default)]
struct Squares {
    difference: f64,
    expected: f64,
}

impl Squares {
    fn add(&mut self, expected: &[f32], found: &[f32], [low, high]: [f32; 2]) {
        for (expected, found) in expected.iter().zip(found).filter(|(expected, _)| expected.is_finite()) {
            let (expected, found) = (f64::from(expected.clamp(low, high)), f64::from(found.clamp(low, high)));
            self.difference += (found - expected) * (found - expected);
            self.expected += expected * expected;
        }
    }

    fn error(self) -> f64 {
        if self.difference == 0.0 { 0.0 } else { (self.difference / self.expected).sqrt() }
    }
}

fn floats(values: &Array, twin: Option<Twin>) -> Result<Vec<f32>> {
    Ok(match twin {
        Some(Twin::Int8(bytes)) => values.view().as_slice()?.iter().map(|&byte| bytes.value(byte)).collect(),
        _ => values.cast(DType::F32)?.view().as_slice()?.to_vec(),
    })
}

/// The samples of one run that have the same top class in both, if the output has classes.
fn agreeing(layout: &Descriptor, batch: usize, expected: &[f32], found: &[f32]) -> Option<usize> {
    let each = Some(layout.len() / batch).filter(|&each| each * batch == layout.len() && each > 0)?;
    let is_vector = layout.shape()[usize::from(batch > 1)..].contains(&each);
    let top = |scores: &[f32]| (0..each).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    let samples = expected.chunks(each).zip(found.chunks(each));
    match (each, layout.dtype()) {
        (1, DType::I32) => Some(samples.filter(|(expected, found)| expected == found).count()),
        (2.., DType::F32) if is_vector => {
            Some(samples.filter(|(expected, found)| top(expected) == top(found)).count())
        }
        _ => None,
    }
}

pub(super) fn compare(
    source: &Source,
    plan: &Plan,
    rewritten: &Rewritten,
    samples: &Calibration,
    step: &mut dyn FnMut() -> Result<()>,
) -> Result<QuantizeReport> {
    use Code::*;
    let model = &source.model;
    let is_layer = |&index: &usize| {
        let node = &model.nodes[index];
        let is_stored = |&operand: &usize| model.base_of(operand).values.is_some();
        let has_weights = matches!(
            node.code(),
            Conv1d | Conv2d | ConvTranspose2d | Linear | Matmul | BatchNorm | Lstm | Gru | Rnn
        );
        plan.predicts[index] && has_weights && node.operands[1..].iter().any(is_stored)
    };
    let layers: Vec<usize> = (0..model.nodes.len()).filter(is_layer).collect();
    let twins = layers.iter().map(|&layer| match rewritten.twins[layer] {
        Twin::Unchanged(node) => node,
        Twin::Int8(bytes) => bytes.node,
    });
    let old = [&layers[..], &model.outputs].concat();
    let new: Vec<usize> = twins.chain(rewritten.model.outputs.iter().copied()).collect();
    let (mut squares, mut agreements) =
        (vec![Squares::default(); old.len()], vec![Some(0); model.outputs.len()]);
    Probe::with(model, &old, samples, |float| {
        Probe::with(&rewritten.model, &new, samples, |int8| {
            (0..samples.runs).try_for_each(|run| {
                for (at, (before, after)) in float.run(run)?.zip(int8.run(run)?).enumerate() {
                    let twin = layers.get(at).map(|&layer| rewritten.twins[layer]);
                    let (expected, found) = (floats(before, None)?, floats(after, twin)?);
                    // An outlier is clipped on purpose, and would hide every other sample's error.
                    if !rewritten.outliers.contains(&run) {
                        squares[at].add(&expected, &found, plan.limits[old[at]]);
                    }
                    if let Some(count) = at.checked_sub(layers.len()).map(|output| &mut agreements[output]) {
                        let more = agreeing(before.view().descriptor(), samples.batch, &expected, &found);
                        *count = count.zip(more).map(|(count, more)| count + more);
                    }
                }
                step()
            })
        })
    })?;

    let outputs = model.outputs.iter().zip(&squares[layers.len()..]).zip(agreements);
    let outputs = outputs.map(|((&output, squares), agreeing)| OutputAccuracy {
        name: model.nodes[output].name.clone(),
        error: squares.error(),
        agreeing,
    });
    let layers = layers.iter().zip(&squares).map(|(&layer, squares)| LayerAccuracy {
        name: source.layers[layer].clone(),
        is_int8: plan.kinds[layer].is_some(),
        error: squares.error(),
    });
    let notes = samples.notes.iter().chain(&source.notes).cloned().chain(outlier_note(rewritten, samples));
    Ok(QuantizeReport {
        samples: samples.runs * samples.batch,
        layers: layers.collect(),
        outputs: outputs.collect(),
        notes: notes.collect(),
    })
}

fn outlier_note(rewritten: &Rewritten, samples: &Calibration) -> Option<String> {
    let first = rewritten.outliers.iter().take(LISTED).map(|run| (run * samples.batch).to_string());
    let mut listed = first.collect::<Vec<_>>().join(", ");
    if rewritten.outliers.len() > LISTED {
        listed += &format!(" and {} more", rewritten.outliers.len() - LISTED);
    }
    let what = if samples.batch == 1 { "samples" } else { "the batches that start at samples" };
    let note = format!("outliers are clipped, and left out of the errors; they are {what}: {listed}");
    (!listed.is_empty()).then_some(note)
}

impl fmt::Display for QuantizeReport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<String> =
            self.layers.iter().map(|layer| layer.name.escape_debug().to_string()).collect();
        let width = names.iter().map(|name| name.chars().count()).fold("layer".len(), usize::max);
        writeln!(formatter, "  {:width$}  dtype  {:>7}", "layer", "error")?;
        for (name, layer) in names.iter().zip(&self.layers) {
            let dtype = if layer.is_int8 { "i8" } else { "f32" };
            writeln!(formatter, "  {name:width$}  {dtype:5}  {:6.2}%", 100.0 * layer.error)?;
        }
        for OutputAccuracy { name, error, agreeing } in &self.outputs {
            write!(formatter, "The output {name:?} has an error of {:.2}%", 100.0 * error)?;
            if let Some(count) = *agreeing {
                let (all, share) = (self.samples, 100.0 * count as f64 / self.samples as f64);
                write!(formatter, ", and the same top class on {count} of {all} samples ({share:.1}%)")?;
            }
            writeln!(formatter, ".")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(formatter, "Note: {note}."))
    }
}
