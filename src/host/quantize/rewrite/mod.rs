//! Building the int8 model, a node at a time.
//!
//! An int8 value has the shape of the float value that it stands for, as a view of data that may have its channels
//! last. Each op undoes that view and puts it back, and the two cancel between one op and the next.

mod arrange;
mod elementwise;
mod layers;
mod pools;
mod weights;

use super::plan::Plan;
use super::ranges::Ranges;
use super::source::Source;
use crate::graph::Code;
use crate::graph::op::{Named, Storage};
use crate::host::builder::Builder;
use crate::host::error::Result;
use crate::host::model::{HostModel, HostNode};
use crate::ops::Quantization;
use crate::ops::attributes::Scaled;
use crate::ops::quantized::convert::{DEQUANTIZE, QUANTIZE};
use std::collections::{BTreeSet, HashMap};
use std::format;
use std::vec::Vec;

pub(super) struct Rewritten {
    /// It has dead nodes, and needs a `refresh`.
    pub model: HostModel,
    /// What each node of the source has become.
    pub twins: Vec<Twin>,
    /// The runs that some range leaves out.
    pub outliers: BTreeSet<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Twin {
    Unchanged(usize),
    Int8(Bytes),
}

/// An int8 node of the new model.
#[derive(Clone, Copy)]
pub(super) struct Bytes {
    pub node: usize,
    pub quantization: Quantization,
    /// It has no integer outside these.
    bounds: [i8; 2],
}

impl Bytes {
    fn new(node: usize, quantization: Quantization) -> Self {
        Self { node, quantization, bounds: [i8::MIN, i8::MAX] }
    }

    /// What one of its integers stands for.
    pub fn value(&self, byte: i8) -> f32 {
        self.quantization.scale * (i32::from(byte) - self.quantization.zero_point) as f32
    }
}

struct Rewriter<'s> {
    source: &'s Source,
    model: &'s HostModel,
    plan: &'s Plan,
    ranges: &'s Ranges<'s>,
    builder: Builder,
    twins: Vec<Twin>,
    /// The conversions so far, by the source's node, and by the order of the axes.
    dequantized: HashMap<usize, usize>,
    quantized: HashMap<(usize, Vec<i32>), Bytes>,
    /// The int8 weights so far, by their shape and values.
    weights: HashMap<(Vec<usize>, Vec<i8>), usize>,
    outliers: BTreeSet<usize>,
}

pub(super) fn rewrite(source: &Source, plan: &Plan, ranges: &Ranges) -> Result<Rewritten> {
    let model = &source.model;
    let mut rewriter = Rewriter {
        source,
        model,
        plan,
        ranges,
        builder: Builder::new(usize::MAX, model.batch),
        twins: Vec::new(),
        dequantized: HashMap::new(),
        quantized: HashMap::new(),
        weights: HashMap::new(),
        outliers: BTreeSet::new(),
    };
    for (index, node) in model.nodes.iter().enumerate() {
        let twin = match plan.kinds[index] {
            Some(_) => rewriter.in_int8(index).map(Twin::Int8),
            None => rewriter.unchanged(node).map(Twin::Unchanged),
        };
        let place = || format!("cannot quantise {:?}", source.layers[index]);
        rewriter.twins.push(twin.map_err(|error| error.within(&place()))?);
    }
    for &output in &model.outputs {
        let node = rewriter.in_own_dtype(output)?;
        rewriter.builder.output(model.nodes[output].name.clone(), node)?;
    }
    let mut training = model.training;
    if let Some(training) = &mut training {
        (training.loss, training.counters) = (rewriter.in_own_dtype(training.loss)?, [0; 3]);
    }
    let Rewriter { builder, twins, outliers, .. } = rewriter;
    Ok(Rewritten { model: HostModel { training, ..builder.into_draft() }, twins, outliers })
}

impl Rewriter<'_> {
    fn unchanged(&mut self, node: &HostNode) -> Result<usize> {
        let operands =
            node.operands.iter().map(|&operand| self.in_own_dtype(operand)).collect::<Result<_>>()?;
        self.builder.add(HostNode { operands, ..node.clone() })
    }

    fn in_int8(&mut self, index: usize) -> Result<Bytes> {
        use Code::*;
        let node = &self.model.nodes[index];
        match node.code() {
            Dequantize => {
                let Scaled { scale, zero_point } = Named::of(&node.attributes);
                let (x, quantization) =
                    (self.in_own_dtype(node.operands[0])?, Quantization::new(scale, zero_point));
                // An int8 input may have nothing else to give its scale.
                Ok(Bytes::new(self.builder.with_scale(x, quantization)?, quantization))
            }
            Conv1d | Conv2d => self.convolution(index),
            Linear => self.linear(index),
            BatchNorm => self.batch_norm(index),
            MaxPool1d | MaxPool2d | AvgPool1d | AvgPool2d => self.pool(index),
            Max => self.maximum(index),
            Mean => self.mean(index),
            Reshape => self.reshaped(index),
            Transpose | Permute | Slice | Select | Flip | Broadcast | Windows | StopGradient => {
                let x = self.bytes(node.operands[0], &[])?;
                Ok(Bytes { node: self.builder.push(node.op, &[x.node], node.attributes)?, ..x })
            }
            _ => self.elementwise(index),
        }
    }

    /// A node of the source, in the dtype that it had.
    fn in_own_dtype(&mut self, old: usize) -> Result<usize> {
        match (self.twins[old], self.dequantized.get(&old)) {
            (Twin::Unchanged(node), _) | (_, Some(&node)) => Ok(node),
            (Twin::Int8(bytes), None) => {
                let view = &self.model.nodes[old];
                let node = match self.dequantized.get(&view.operands[0]) {
                    Some(&whole) if view.op.storage == Storage::View => {
                        self.builder.push(view.op, &[whole], view.attributes)?
                    }
                    _ => self.builder.scaled(&DEQUANTIZE, bytes.node, bytes.quantization)?,
                };
                Ok(*self.dequantized.entry(old).or_insert(node))
            }
        }
    }

    /// A node of the source as int8, with its axes in `order`, or as they are if that is empty.
    fn bytes(&mut self, old: usize, order: &[i32]) -> Result<Bytes> {
        let key = (old, order.to_vec());
        match (self.twins[old], self.quantized.get(&key)) {
            (Twin::Int8(bytes), _) => Ok(Bytes { node: self.in_order(bytes.node, order)?, ..bytes }),
            (_, Some(&bytes)) => Ok(bytes),
            (Twin::Unchanged(floats), None) => {
                let (floats, quantization) = (self.in_order(floats, order)?, self.quantization(old, 0.0)?);
                let node = self.builder.scaled(&QUANTIZE, floats, quantization)?;
                Ok(*self.quantized.entry(key).or_insert(Bytes::new(node, quantization)))
            }
        }
    }

    /// What the samples call for, with a scale of at least `finest`.
    fn quantization(&mut self, old: usize, finest: f32) -> Result<Quantization> {
        let home = self.plan.homes[old];
        let range = self.ranges.of(home, self.plan.limits[home])?;
        self.outliers.extend(&range.outliers);
        Ok(range.quantization(finest))
    }

    /// The scale and the bounds of a result that is still to be given its node.
    fn result(&mut self, old: usize, finest: f32) -> Result<Bytes> {
        let (quantization, [low, high]) = (self.quantization(old, finest)?, self.plan.limits[old]);
        Ok(Bytes { node: usize::MAX, quantization, bounds: quantization.bounds(low, high) })
    }
}
