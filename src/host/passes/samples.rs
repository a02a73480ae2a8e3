//! Whether a batch's loss is the mean of what each sample gives alone. If so, training can take the samples one at a
//! time and sum their gradients, and its activations are those of one sample.

use crate::graph::Code;
use crate::graph::op::Named;
use crate::host::model::{HostModel, HostNode};
use crate::ops::attributes::{Axis, LayerNorm, Reduction};
use std::vec::Vec;

/// How a value depends on the batch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dependence {
    /// Not at all.
    Shared,
    /// Each index of its axis 0 depends on that sample alone.
    Each,
    /// It is the mean of what each sample would give alone.
    Average,
}
use Dependence::{Average, Each, Shared};

/// Whether each sample may be run alone, without a state or a sum of gradients telling the difference.
pub(crate) fn can_repeat(model: &HostModel) -> bool {
    model.training.is_some_and(|training| training.options.accumulation_steps == 1)
        && !model.has(&[Code::Moments, Code::Carry])
}

/// `model` holds only what its loss needs.
pub(crate) fn are_independent(model: &HostModel) -> bool {
    let mut found = Vec::with_capacity(model.nodes.len());
    for node in &model.nodes {
        let operands: Vec<Dependence> = node.operands.iter().map(|&operand| found[operand]).collect();
        let Some(dependence) = dependence(model, node, &operands) else { return false };
        found.push(dependence);
    }
    can_repeat(model)
        && model.follows_batch()
        && model.training.is_some_and(|training| found[training.loss] == Average)
}

fn dependence(model: &HostModel, node: &HostNode, operands: &[Dependence]) -> Option<Dependence> {
    use Code::*;
    let first = node.operands.first().map(|&operand| &model.nodes[operand].layout);
    if node.batch_axes != 0 {
        let is_across_batch =
            || first.is_some_and(|first| first.axis(Axis::of(&node.attributes).axis) == Ok(0));
        let keeps_samples_apart = match node.code() {
            Input => node.layout.strides[0] > 0,
            State => false,
            Softmax | LogSoftmax => !is_across_batch(),
            LayerNorm => self::LayerNorm::of(&node.attributes).axes < node.layout.rank(),
            IndexSelect => operands[0] == Shared || !is_across_batch(),
            Gather => operands[1] == Each && (operands[0] == Shared) == is_across_batch(),
            _ => true,
        };
        let is_each =
            node.batch_axes == 1 && node.layout.shape[0] == model.batch && !operands.contains(&Average);
        return (is_each && keeps_samples_apart).then_some(Each);
    }
    let is_linear = || !operands.contains(&Each);
    let is_mean = match (node.code(), operands) {
        // Its masks would differ from sample to sample.
        (Dropout, _) => false,
        _ if operands.iter().all(|&operand| operand == Shared) => return Some(Shared),
        (MseLoss | L1Loss | HuberLoss | BceWithLogits, [Each, Each]) => true,
        (CrossEntropy | SoftCrossEntropy, [Each, Each]) => first?.rank() > 1,
        (Mean, [Each]) => Reduction::of(&node.attributes).axes & 1 != 0,
        (Add | Sub | Neg | Reshape | Sum | Mean, _) => is_linear(),
        (Mul | Div, [Average, Shared]) | (Mul, [Shared, Average]) => true,
        _ => false,
    };
    is_mean.then_some(Average)
}
