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
use std::rc::Rc;
use std::vec;
use std::vec::Vec;

/// A result this small is worth its flash, whatever it is made from.
const SMALL_BYTES: usize = 64;

/// Freezes each state that nothing writes, such as a frozen batch norm's, and removes dropout that is never on.
pub(super) fn freeze(model: &mut HostModel) -> Result<(), FileError> {
    let is_written = model.written();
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
    let frozen = |node: &HostNode| node.values.clone().filter(|_| node.code() == Code::Frozen);
    let mut known: Vec<Option<Rc<Array>>> = model.nodes.iter().map(frozen).collect();
    let (chosen, mut readers) = (worthwhile(model, &foldable(model)), model.readers());
    for &index in &chosen {
        let Some(values) = evaluate(model, &model.nodes[index], &known)? else { continue };
        known[index] = Some(values.into());
        let bases: Vec<usize> = model.bases_read_by(index).collect();
        model.nodes[index].name =
            bases.iter().min().map(|&base| model.nodes[base].name.clone()).unwrap_or_default();
        // A long chain then holds only a few of its values at a time.
        for base in bases {
            readers[base] -= 1;
            known[base].take_if(|_| readers[base] == 0);
        }
    }
    for index in chosen {
        if let Some(values) = known[index].take() {
            let name = model.nodes[index].name.clone();
            model.nodes[index] =
                HostNode { base: index, ..HostNode::frozen(name, Rc::unwrap_or_clone(values)) };
        }
    }
    Ok(())
}

/// A node's result, if its operands are known. An index that is out of range stays an error of each run.
fn evaluate(
    model: &HostModel,
    node: &HostNode,
    known: &[Option<Rc<Array>>],
) -> Result<Option<Array>, FileError> {
    let view = |&operand: &usize| {
        let operand = &model.nodes[operand];
        Tensor::wrap(known[operand.base].as_ref()?.as_bytes(), operand.layout).ok()
    };
    let Some(operands) = node.operands.iter().map(view).collect::<Option<Vec<Tensor>>>() else {
        return Ok(None);
    };
    let mut values = Array::zeros(node.layout.dtype(), node.layout.shape())?;
    let inputs: Vec<_> = operands.iter().map(|operand| &operand.raw).collect();
    // SAFETY: the views borrow their elements.
    #[allow(unsafe_code)]
    let outcome = unsafe { eager(node.op, &inputs, node.attributes, &values.view_mut().raw) };
    Ok(outcome.ok().map(|()| values))
}

/// Whether each node is an op on constants, whose result is no larger than they are.
fn foldable(model: &HostModel) -> Vec<bool> {
    let stored = model.nodes.iter().filter_map(|node| node.values.as_ref());
    let most = stored.map(|values| values.as_bytes().len()).sum::<usize>() + SMALL_BYTES;
    let (mut is_foldable, roots) = (Vec::new(), model.roots().collect::<BTreeSet<_>>());
    for (index, node) in model.nodes.iter().enumerate() {
        let computes = node.base == index && matches!(node.op.storage, Storage::Arena | Storage::ViewOrArena);
        let bases: BTreeSet<usize> = model.bases_read_by(index).collect();
        let replaced: usize = bases.iter().map(|&base| model.nodes[base].layout.required_bytes()).sum();
        is_foldable.push(
            computes
                && node.code() != Code::Dropout
                && !roots.contains(&index)
                && bases.iter().all(|&base| is_foldable[base] || model.nodes[base].code() == Code::Frozen)
                && node.layout.required_bytes() <= replaced.clamp(SMALL_BYTES, most)
                // A broadcast view can stand for far more work than the file's size suggests.
                && node.operands.iter().all(|&operand| model.nodes[operand].layout.len() <= most),
        );
    }
    is_foldable
}

/// The foldable nodes to fold, in order. Those that share constants form a group, which is folded if the results
/// that runs would read take no more flash than the tensors that they would no longer need.
fn worthwhile(model: &HostModel, is_foldable: &[bool]) -> Vec<usize> {
    let bytes = |index: usize| model.nodes[index].layout.required_bytes();
    let foldable = || (0..is_foldable.len()).filter(|&index| is_foldable[index]);
    let readers = model.readers();
    let (mut left, mut groups) = (readers.clone(), Groups((0..readers.len()).collect()));
    for index in foldable() {
        for base in model.bases_read_by(index) {
            left[base] -= 1;
            // One shared epsilon must not tie every layer's fate together.
            if bytes(base) > SMALL_BYTES || readers[base] == 1 {
                groups.join(base, index);
            }
        }
    }
    let (mut added, mut saved) = (vec![0; readers.len()], vec![0; readers.len()]);
    for (index, node) in model.nodes.iter().enumerate() {
        if is_foldable[index] && left[index] != 0 && bytes(index) > SMALL_BYTES {
            added[groups.of(index)] += bytes(index);
        } else if node.code() == Code::Frozen && left[index] == 0 {
            saved[groups.of(index)] += bytes(index);
        }
    }
    let is_worthwhile = |&index: &usize| {
        let group = groups.of(index);
        bytes(index) <= SMALL_BYTES || added[group] <= saved[group]
    };
    foldable().filter(is_worthwhile).collect()
}

/// Disjoint sets of nodes. Each holds another of its set, and the chain ends at the one that names the set.
struct Groups(Vec<usize>);

impl Groups {
    fn of(&mut self, mut node: usize) -> usize {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.of(first), self.of(second));
        self.0[second] = first;
    }
}
