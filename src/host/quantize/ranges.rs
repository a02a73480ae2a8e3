//! The values that each node takes on the samples, and the scale that suits them.

use super::calibration::Calibration;
use super::plan::{Kind, Plan};
use super::probe::Probe;
use super::source::Source;
use super::windows::Windows;
use crate::Error;
use crate::graph::Code;
use crate::host::FileError;
use crate::host::error::Result;
use crate::ops::Quantization;
use std::vec::Vec;
use std::{format, vec};

/// One sample in this many may be an outlier, and one may in any set of `FEWEST_FOR_OUTLIER` or more.
const SAMPLES_PER_OUTLIER: usize = 100;
const FEWEST_FOR_OUTLIER: usize = 16;
/// An outlier reaches this many times as far as the rest, and so would cost them all two bits.
const OUTLIER_FACTOR: f32 = 4.0;
/// A narrower range is that of a value which is always 0.
const NARROWEST: f32 = 1e-15;

/// For each node that an int8 op gives or takes, its least and its greatest value in each run. NaN is in both.
pub(super) struct Ranges<'s> {
    source: &'s Source,
    extents: Vec<Vec<[f32; 2]>>,
    batch: usize,
}

/// The values that a node's integers are to cover. They include 0.
pub(super) struct Range {
    ends: [f32; 2],
    /// The runs that it leaves out.
    pub outliers: Vec<usize>,
}

impl<'s> Ranges<'s> {
    pub fn measure(
        source: &'s Source,
        plan: &Plan,
        samples: &Calibration,
        step: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Self> {
        let (model, mut watched) = (&source.model, Vec::new());
        for (index, node) in model.nodes.iter().enumerate() {
            match (plan.kinds[index], node.code()) {
                (None, _) | (_, Code::Dequantize) => continue,
                (_, Code::Conv1d | Code::Conv2d) => {
                    watched.extend(Windows::of(model, node).map(|all| all.image))
                }
                (_, Code::Linear | Code::BatchNorm) => watched.push(node.operands[0]),
                (_, Code::Pad) => watched.push(node.operands[0]),
                (Some(Kind::Move), _) => continue,
                _ => watched.extend(&node.operands),
            }
            watched.push(index);
        }
        watched.sort_unstable();
        watched.dedup();
        let mut extents = vec![Vec::new(); model.nodes.len()];
        Probe::with(model, &watched, samples, |probe| {
            (0..samples.runs).try_for_each(|run| {
                for (&index, values) in watched.iter().zip(probe.run(run)?) {
                    extents[index].push(extent(values.view().as_slice()?));
                }
                step()
            })
        })?;
        Ok(Self { source, extents, batch: samples.batch })
    }

    /// The range of a node's values, once they are held to `limits`.
    pub fn of(&self, index: usize, [low, high]: [f32; 2]) -> Result<Range> {
        let held = |extent: &[f32; 2]| extent.map(|end| end.clamp(low, high));
        let extents: Vec<[f32; 2]> = self.extents[index].iter().map(held).collect();
        if let Some(run) = extents.iter().position(|extent| !extent.iter().all(|end| end.is_finite())) {
            let (layer, sample) = (&self.source.layers[index], run * self.batch);
            let cause = format!("{layer:?} has values that are not finite on calibration sample {sample}");
            return Err(FileError::new(Error::NotFinite, cause));
        }
        let reaches: Vec<f32> = extents.iter().map(|[least, most]| most.max(-least)).collect();
        let mut sorted = reaches.clone();
        sorted.sort_unstable_by(|a, b| b.total_cmp(a));
        let spared =
            (sorted.len() / SAMPLES_PER_OUTLIER).max(usize::from(sorted.len() >= FEWEST_FOR_OUTLIER));
        let usual = sorted.get(spared).copied().filter(|&usual| usual > 0.0).unwrap_or(f32::INFINITY);
        let (outliers, others): (Vec<usize>, Vec<usize>) =
            (0..reaches.len()).partition(|&run| reaches[run] > OUTLIER_FACTOR * usual);
        let widen =
            |[least, most]: [f32; 2], &run: &usize| [least.min(extents[run][0]), most.max(extents[run][1])];
        Ok(Range { ends: others.iter().fold([0.0; 2], widen), outliers })
    }
}

impl Range {
    /// Its scale is at least `finest`.
    pub fn quantization(&self, finest: f32) -> Quantization {
        let [least, most] = self.ends.map(|end| end / 255.0);
        let scale = if most - least < NARROWEST { 1.0 / 255.0 } else { most - least }.max(finest);
        Quantization::new(scale, ((-self.ends[0] / scale).round() as i32).min(255) - 128)
    }
}

fn extent(values: &[f32]) -> [f32; 2] {
    let (mut least, mut most) = (f32::INFINITY, f32::NEG_INFINITY);
    for &value in values {
        if value.is_nan() {
            return [value; 2];
        }
        (least, most) = (least.min(value), most.max(value));
    }
    [least, most]
}
