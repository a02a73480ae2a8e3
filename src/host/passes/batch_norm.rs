//! Folds a frozen batch norm into the frozen layer before it.

use crate::Tensor;
use crate::graph::Code;
use crate::graph::op::Named;
use crate::host::model::{HostModel, HostNode};
use crate::host::{Array, FileError};
use crate::ops::attributes::BatchNorm;
use std::vec;
use std::vec::Vec;

pub(super) fn fold(model: &mut HostModel) -> Result<(), FileError> {
    let (uses, readers) = (model.uses(), model.readers());
    for index in 0..uses.len() {
        let norm = &model.nodes[index];
        let Some(&producer) = norm.operands.first().filter(|_| norm.code() == Code::BatchNorm) else {
            continue;
        };
        let layer = model.nodes[producer].clone();
        let has_channels_second = matches!(
            (layer.code(), layer.layout.rank()),
            (Code::Conv1d | Code::Conv2d, _) | (Code::Linear, 2)
        );
        if !(has_channels_second && uses[producer] == 1) {
            continue;
        }
        // Weights that another layer shares would be in flash twice, and those that a view repeats many times.
        let weight = &model.nodes[layer.operands[1]];
        let is_shared = readers.get(weight.base).is_some_and(|&readers| readers > 1);
        if is_shared || !(1..=model.nodes[weight.base].layout.len()).contains(&weight.layout.len()) {
            continue;
        }
        let Some([weight, bias]) = folded(model, &layer, norm) else { continue };
        let name = model.base_of(layer.operands[1]).name.clone();
        let [weight, bias] = [weight, bias].map(|values| model.push(HostNode::frozen(name.clone(), values)));
        let norm = &mut model.nodes[index];
        (norm.op, norm.attributes, norm.operands) =
            (layer.op, layer.attributes, vec![layer.operands[0], weight, bias]);
    }
    Ok(())
}

/// The weight and the bias of one layer that does both, if all is frozen and stays finite.
fn folded(model: &HostModel, layer: &HostNode, norm: &HostNode) -> Option<[Array; 2]> {
    let channels = norm.layout.shape[1];
    let values = |node: &HostNode, position: usize, default: f64| match node.operands.get(position) {
        Some(&operand) => model.doubles(operand),
        None => Some(vec![default; channels]),
    };
    let (weight, bias) = (values(layer, 1, 0.0)?, values(layer, 2, 0.0)?);
    let (moments, gain, shift) = (values(norm, 1, 0.0)?, values(norm, 2, 1.0)?, values(norm, 3, 0.0)?);
    let ((mean, variance), epsilon) =
        (moments.split_at(channels), f64::from(BatchNorm::of(&norm.attributes).epsilon));
    let scale = |channel: usize| gain[channel] / (variance[channel] + epsilon).sqrt();
    let each = weight.len().checked_div(channels)?;
    let weight = weight.iter().enumerate().map(|(index, weight)| weight * scale(index / each));
    let bias = (0..channels).map(|channel| (bias[channel] - mean[channel]) * scale(channel) + shift[channel]);
    Some([singles(weight, model.nodes[layer.operands[1]].layout.shape())?, singles(bias, &[channels])?])
}

fn singles(values: impl Iterator<Item = f64>, shape: &[usize]) -> Option<Array> {
    let values: Vec<f32> =
        values.map(|value| Some(value as f32).filter(|value| value.is_finite())).collect::<Option<_>>()?;
    Array::copy_of(Tensor::from_slice(&values, shape).ok()?).ok()
}
