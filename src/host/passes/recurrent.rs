//! Lets a recurrent layer keep only what is read: its sequence if more than the last step is, and its history if it
//! trains. No value changes.

use crate::graph::Code;
use crate::graph::op::{Attributes, Named};
use crate::host::FileError;
use crate::host::model::{HostModel, HostNode, spelled};
use crate::kernel::recurrent::{Sizes, WEIGHT_HH, X};
use crate::ops::attributes::{Recurrent, Select, Slice};
use crate::ops::recurrent::Cell;
use crate::ops::recurrent::record::{LAST_HIDDEN, sequence_rows};
use crate::ops::reshape::RESHAPE;
use crate::ops::views::{SELECT, STOP_GRADIENT};
use std::vec;
use std::vec::Vec;

/// Rewrites a refreshed model, and leaves it refreshed.
pub(crate) fn trim(model: &mut HostModel) -> Result<(), FileError> {
    if !model.has(&[Code::Lstm, Code::Gru, Code::Rnn]) {
        return Ok(());
    }
    read_last_states(model);
    model.refresh()?;
    keep_what_is_read(model);
    model.refresh()
}

/// Such a node is left alone, so that it still needs one.
fn needs_full_batch(model: &HostModel, node: &HostNode) -> bool {
    node.needs_full_batch && model.batch > 1
}

fn layer(model: &HostModel, index: usize) -> Option<(Cell, Sizes)> {
    let node = Some(&model.nodes[index]).filter(|node| !needs_full_batch(model, node))?;
    let (cell, operand) =
        (Cell::of(node.code())?, |position: usize| &model.nodes[node.operands[position]].layout);
    Some((cell, cell.sizes(operand(X), operand(WEIGHT_HH), &node.attributes)))
}

/// Whether a view is the last step of its layer's sequence, with any axes of length 1.
fn is_last_step(model: &HostModel, view: &HostNode) -> bool {
    let Some((_, sizes)) = layer(model, view.base) else { return false };
    let whole = &model.nodes[view.base].layout;
    let is_long = |&(length, _): &(usize, isize)| length != 1;
    let axes = view.layout.shape().iter().copied().zip(view.layout.strides().iter().copied());
    sizes.sequence != 0
        && view.layout.offset == (sizes.states + sizes.time(sizes.steps - 1)) * sizes.units
        && axes
            .filter(is_long)
            .eq([(sizes.samples, whole.strides[0]), (sizes.units, 1)].into_iter().filter(is_long))
}

/// Points each view of a sequence's last step at the last hidden state, which has the same values.
fn read_last_states(model: &mut HostModel) {
    let mut is_detached = Vec::new();
    for index in 0..model.nodes.len() {
        let node = &model.nodes[index];
        let is_view = node.base != index;
        is_detached.push(is_view && (node.code() == Code::StopGradient || is_detached[node.operands[0]]));
        if !is_view || needs_full_batch(model, node) || !is_last_step(model, node) {
            continue;
        }
        let (layout, whole) = (node.layout, model.nodes[node.base].layout);
        let mut view = HostNode::new(&SELECT, vec![node.base], LAST_HIDDEN.words());
        if layout.shape() != [whole.shape[0], whole.shape[2]] {
            let lengths = spelled(layout.shape());
            view = HostNode::new(&RESHAPE, vec![model.push(view)], lengths);
        }
        if is_detached[index] {
            view = HostNode::new(&STOP_GRADIENT, vec![model.push(view)], Attributes::NONE);
        }
        let node = &mut model.nodes[index];
        (node.op, node.operands, node.attributes) = (view.op, view.operands, view.attributes);
    }
}

/// How much of a layer's result is read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reading {
    States,
    Sequence,
    /// Only a file that was written by other means does so.
    Anything,
}

fn reading(user: &HostNode, cell: Cell, sizes: &Sizes) -> Reading {
    let (Select { axis, index }, slice) = (Named::of(&user.attributes), Slice::of(&user.attributes));
    match user.code() {
        Code::Select if axis == 1 && (0..sizes.states as isize).contains(&index) => Reading::States,
        Code::Slice if sizes.sequence != 0 && slice.words() == sequence_rows(cell, sizes.steps).words() => {
            Reading::Sequence
        }
        _ => Reading::Anything,
    }
}

fn keep_what_is_read(model: &mut HostModel) {
    let mut readings = vec![Reading::States; model.nodes.len()];
    model.roots().for_each(|root| readings[root] = Reading::Anything);
    for user in &model.nodes {
        for &operand in &user.operands {
            if let Some((cell, sizes)) = layer(model, operand) {
                readings[operand] = readings[operand].max(reading(user, cell, &sizes));
            }
        }
    }
    for (index, (reading, learns)) in readings.into_iter().zip(model.reaches_parameter()).enumerate() {
        if layer(model, index).is_some() && reading != Reading::Anything {
            let (sequence, history) =
                ((reading == Reading::Sequence).into(), (learns && model.training.is_some()).into());
            let attributes = &mut model.nodes[index].attributes;
            *attributes = Recurrent { sequence, history, ..Named::of(attributes) }.words();
        }
    }
}
