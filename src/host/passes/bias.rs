//! Lets a product or a convolution start its sums from a bias that the model adds afterwards.

use crate::graph::Code;
use crate::graph::op::{Definition, Storage};
use crate::host::FileError;
use crate::host::model::{HostModel, HostNode};
use crate::ops::matmul::MATMUL;
use crate::ops::reshape::{RESHAPE, shape_attributes};
use std::vec;

/// The product's kernel and gradient rule already take a third operand, for the linear layer.
static MATMUL_WITH_BIAS: Definition = Definition { arity: [3, 3], gradient_nodes: [1, 1, 1, 0], ..MATMUL };

pub(super) fn fuse(model: &mut HostModel) -> Result<(), FileError> {
    let uses = model.uses();
    for index in 0..uses.len() {
        let (Code::Add, &[first, second]) = (model.nodes[index].code(), &model.nodes[index].operands[..])
        else {
            continue;
        };
        let fits = |&(producer, bias): &(usize, usize)| {
            uses[producer] == 1 && takes_bias(model, index, producer, bias)
        };
        let Some((producer, mut bias)) = [(first, second), (second, first)].into_iter().find(fits) else {
            continue;
        };
        if model.nodes[bias].layout.rank() != 1 {
            bias = model.push(HostNode::new(&RESHAPE, vec![bias], shape_attributes([-1].into_iter())));
        }
        let HostNode { op, mut operands, attributes, .. } = model.nodes[producer].clone();
        operands.push(bias);
        let sum = &mut model.nodes[index];
        (sum.op, sum.operands) = (if op.code == Code::Matmul { &MATMUL_WITH_BIAS } else { op }, operands);
        sum.attributes = attributes;
    }
    Ok(())
}

/// Whether `bias` is a tensor with one value for each channel of `producer`, which has no bias yet.
fn takes_bias(model: &HostModel, sum: usize, producer: usize, bias: usize) -> bool {
    let [sum, producer, bias] = [sum, producer, bias].map(|index| &model.nodes[index]);
    let &[_, weight] = &producer.operands[..] else { return false };
    let axes_from_end = match producer.code() {
        Code::Linear => 1,
        Code::Matmul if model.nodes[weight].layout.rank() >= 2 => 1,
        Code::Conv1d => 2,
        Code::Conv2d => 3,
        _ => return false,
    };
    let (channels, _) = producer.layout.axis_from_end(axes_from_end);
    let is_tensor =
        model.nodes[bias.base].op.storage == Storage::Leaf && model.nodes[bias.base].code() != Code::Input;
    is_tensor
        && bias.batch_axes == 0
        // Channels that are the batch would shrink with it, and the bias would not.
        && !sum.needs_full_batch
        && producer.layout.same_shape(&sum.layout)
        && (bias.layout.len(), bias.layout.axis_from_end(axes_from_end).0) == (channels, channels)
        && channels != 0
}
