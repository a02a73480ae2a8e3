//! Rewrites a lookup at fixed places as views and joins, which have int8 forms. Importers use such lookups for nearest
//! upsampling, and for reflected and replicated padding.

use crate::MAX_RANK;
use crate::graph::Code;
use crate::graph::op::{Attributes, Definition, MAX_INPUTS, Named};
use crate::host::model::{HostModel, HostNode, spelled};
use crate::ops::attributes::{Axis, Slice};
use crate::ops::join::CONCAT;
use crate::ops::reshape::{BROADCAST, RESHAPE};
use crate::ops::views::SLICE;
use std::vec;
use std::vec::Vec;

/// The model then needs a `refresh`.
pub(super) fn replace(model: &mut HostModel) {
    for index in 0..model.nodes.len() {
        if let Some((op, operands, attributes)) = replacement(model, index) {
            let node = &mut model.nodes[index];
            (node.op, node.operands, node.attributes) = (op, operands, attributes);
        }
    }
}

fn replacement(model: &mut HostModel, index: usize) -> Option<(&'static Definition, Vec<usize>, Attributes)> {
    let node = Some(&model.nodes[index]).filter(|node| node.code() == Code::IndexSelect)?;
    let indices = model.constant(node.operands[1]).filter(|indices| indices.shape().len() == 1)?;
    let indices: Vec<isize> = indices.iter::<i32>().ok()?.map(|place| place as isize).collect();
    let (x, result) = (node.operands[0], node.layout);
    let (from, axis) = (model.nodes[x].layout, result.axis(Axis::of(&node.attributes).axis).ok()?);
    let (length, times) = (from.shape[axis], indices.len().checked_div(from.shape[axis])?);
    if axis == 0 || indices.is_empty() || !indices.iter().all(|place| (0..length as isize).contains(place)) {
        return None;
    }
    let mut push = |op, x, attributes| model.push(HostNode::new(op, vec![x], attributes));
    let with_axis = |lengths: &[usize]| {
        let shape = [&from.shape()[..axis], lengths, &from.shape()[axis + 1..]].concat();
        spelled(&shape)
    };
    let repeats = (0..length as isize).flat_map(|place| vec![place; times]).eq(indices.iter().copied());
    if repeats && from.rank() < MAX_RANK {
        let spread = push(&RESHAPE, x, with_axis(&[length, 1]));
        let spread = push(&BROADCAST, spread, with_axis(&[length, times]));
        return Some((&RESHAPE, vec![spread], with_axis(&[indices.len()])));
    }
    let parts = runs(&indices)?.into_iter().map(|(start, step, count)| {
        let (stride, end) = if step == 0 { (1, start + 1) } else { (step, start + step * count as isize) };
        let stop = if end < 0 { isize::MIN } else { end };
        let part = push(&SLICE, x, Slice { axis: axis as i32, start, stop, step: stride }.words());
        if step == 0 { push(&BROADCAST, part, with_axis(&[count])) } else { part }
    });
    Some((&CONCAT, parts.collect(), Axis { axis: axis as i32 }.words()))
}

/// The start, the step and the count of each evenly spaced run, if one join can take them all.
fn runs(mut indices: &[isize]) -> Option<Vec<(isize, isize, usize)>> {
    let mut runs = Vec::new();
    while let [start, rest @ ..] = indices {
        let step = rest.first().map_or(1, |next| next - start);
        let count = 1 + indices.windows(2).take_while(|pair| pair[1] - pair[0] == step).count();
        runs.push((*start, step, count));
        indices = &indices[count..];
    }
    (runs.len() <= MAX_INPUTS).then_some(runs)
}
