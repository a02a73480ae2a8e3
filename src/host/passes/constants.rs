//! Works out on the host what never changes.

use crate::Tensor;
use crate::graph::Code;
use crate::graph::leaves::FROZEN;
use crate::graph::op::{Attributes, Storage};
use crate::host::model::{HostModel, HostNode};
use crate::host::{Array, FileError};
use crate::ops::eager::eager;
use crate::ops::views::STOP_GRADIENT;
use std::collections::BTreeSet;
use std::vec;
use std::vec::Vec;

/// A result this small is worth its flash, whatever it is made from.
const SMALL_BYTES: usize = 64;

/// Freezes each state that nothing writes, such as a frozen batch norm's, and removes dropout that is never on.
pub(super) fn freeze(model: &mut HostModel) -> Result<(), FileError> {
    let mut is_written = vec![false; model.nodes.len()];
    for node in &model.nodes {
        let written =
            node.operands.iter().enumerate().filter(|(position, _)| node.op.writes >> position & 1 != 0);
        written.for_each(|(_, &state)| is_written[state] = true);
    }
    for (node, is_written) in model.nodes.iter_mut().zip(is_written) {
        let op = match node.code() {
            Code::State if !is_written && node.batch_axes == 0 => &FROZEN,
            Code::Dropout if model.training.is_none() => &STOP_GRADIENT,
            _ => continue,
        };
        (node.op, node.attributes) = (op, Attributes::NONE);
    }
    Ok(())
}

/// Replaces each op on frozen tensors with its result, unless that would take more flash than they do.
pub(super) fn fold(model: &mut HostModel) -> Result<(), FileError> {
    let stored = |node: &HostNode| node.values.as_ref().map_or(0, |values| values.as_bytes().len());
    let most = model.nodes.iter().map(stored).sum::<usize>() + SMALL_BYTES;
    let mut is_root = vec![false; model.nodes.len()];
    model.roots().for_each(|root| is_root[root] = true);
    for (index, is_root) in is_root.into_iter().enumerate() {
        let node = &model.nodes[index];
        let computes = node.base == index && matches!(node.op.storage, Storage::Arena | Storage::ViewOrArena);
        let operands: Option<Vec<Tensor>> =
            node.operands.iter().map(|&operand| model.constant(operand)).collect();
        let Some(operands) = operands.filter(|_| computes && !is_root && node.code() != Code::Dropout) else {
            continue;
        };
        let bases: BTreeSet<usize> = node.operands.iter().map(|&operand| model.nodes[operand].base).collect();
        let replaced: usize = bases.iter().map(|&base| stored(&model.nodes[base])).sum();
        // A broadcast view can stand for far more work than the file's size suggests.
        let is_modest = operands.iter().all(|operand| operand.descriptor().len() <= most);
        if !is_modest || node.layout.required_bytes() > replaced.clamp(SMALL_BYTES, most) {
            continue;
        }
        let mut values = Array::zeros(node.layout.dtype(), node.layout.shape())?;
        let inputs: Vec<_> = operands.iter().map(|operand| &operand.raw).collect();
        // SAFETY: the views borrow their elements.
        let outcome = unsafe { eager(node.op, &inputs, node.attributes, &values.view_mut().raw) };
        // An index that is out of range stays an error of each run.
        if outcome.is_ok() {
            let name = bases.first().map(|&base| model.nodes[base].name.clone()).unwrap_or_default();
            model.nodes[index] = HostNode { base: index, ..HostNode::frozen(name, values) };
        }
    }
    Ok(())
}
