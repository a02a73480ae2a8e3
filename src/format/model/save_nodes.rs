//! Writing a graph's forward nodes, and the calls that derive the rest.

use super::numbering::{Numbering, forward_nodes};
use super::op::number;
use super::records::{MAX_NODES, MAX_PASSES, node_field, write_optimizer};
use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::format::TensorType;
use crate::format::wire::frame::field;
use crate::format::wire::sink::Sink;
use crate::graph::node::{ReversePass, Slot, mark};
use crate::graph::op::Attributes;
use crate::graph::{Code, Id, RawGraph};

/// A node's attributes, without the graph's own notes in them.
pub(crate) fn saved_attributes(slot: &Slot) -> Attributes {
    match slot.code() {
        _ if slot.is_leaf() => Attributes::new([slot.leaf().flags]),
        Code::FrozenMoments => Attributes::NONE,
        _ => slot.attributes,
    }
}

pub(crate) fn holds_tensor(slot: &Slot) -> bool {
    slot.is_leaf() && slot.code() != Code::Input
}

/// The gradients that the caller asked for, each with its leaf.
fn asked_gradients<'g>(graph: &'g RawGraph) -> impl Iterator<Item = (Id, Id)> + 'g {
    forward_nodes(graph).filter(|(_, slot)| slot.is_leaf()).flat_map(|(id, slot)| {
        slot.leaf().asked.into_iter().filter_map(move |gradient| Some((gradient.get()?, id)))
    })
}

/// Fails, with the node, unless a file can hold the graph's structure.
pub(crate) fn check_nodes(graph: &RawGraph) -> Result<(), (Error, Id)> {
    let (mut nodes, mut passes) = (asked_gradients(graph).count(), 0);
    let is_forward = |&id: &Id| !graph.slot(id).has(mark::DERIVED);
    for (id, slot) in (0..graph.next_id()).zip(graph.slots()) {
        let can_save = if is_forward(&id) {
            nodes += 1;
            slot.code() != Code::Custom && slot.inputs().iter().all(is_forward)
        } else if let Some(pass) = slot.ended_pass() {
            (nodes, passes) = (nodes + 1, passes + 1);
            slot.inputs().iter().chain(graph.slot(pass.first).inputs()).all(is_forward)
        } else {
            graph.name(id).is_empty() || asked_gradients(graph).any(|(gradient, _)| gradient == id)
        };
        require(can_save, Error::CannotSave)
            .and(require(nodes <= MAX_NODES && passes <= MAX_PASSES, Error::Overflow))
            .map_err(|error| (error, id))?;
    }
    Ok(())
}

/// Marks what loading to predict keeps: the named outputs, and all that they need.
pub(crate) fn mark_predicting(graph: &mut RawGraph) {
    graph.mark_needed(mark::PREDICTS, |_, slot| {
        slot.has_name() && !slot.is_leaf() && !slot.has(mark::DERIVED)
    });
}

struct NodeWriter<'g, 'a> {
    graph: &'g RawGraph<'a>,
    numbering: Numbering<'g>,
    batch: usize,
}

/// Writes the batch and the nodes of a graph that `check_nodes` has passed and `mark_predicting` has marked.
#[inline(never)]
pub(crate) fn write_nodes(sink: &mut Sink, graph: &RawGraph) {
    let batched_leaves = forward_nodes(graph).filter(|(_, slot)| slot.is_leaf() && slot.batch_axes != 0);
    let batch = batched_leaves.map(|(id, _)| graph.full_layout(id).shape[0]).max().unwrap_or(1);
    let writer = NodeWriter { graph, numbering: Numbering::of(graph), batch };
    sink.uint32(field::BATCH, batch as u32);
    for (id, slot) in (0..graph.next_id()).zip(graph.slots()) {
        if !slot.has(mark::DERIVED) {
            sink.message(field::NODES, &|sink| writer.forward(sink, id));
        } else if let Some(pass) = slot.ended_pass() {
            sink.message(field::NODES, &|sink| writer.pass(sink, id, pass));
            let nodes = pass.first..id;
            for (gradient, leaf) in asked_gradients(graph).filter(|(gradient, _)| nodes.contains(gradient)) {
                sink.message(field::NODES, &|sink| writer.call(sink, number::GRADIENT, &[leaf], 0, gradient));
            }
        }
    }
}

impl NodeWriter<'_, '_> {
    /// The fields up to the name.
    fn head(&self, sink: &mut Sink, op: u32, inputs: &[Id], attributes: &Attributes, name: &[u8]) {
        let used = attributes.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        sink.uint32(node_field::OP, op);
        sink.packed(node_field::INPUTS, &|sink| {
            inputs.iter().for_each(|&input| sink.varint(self.numbering.number(input).into()));
        });
        sink.packed(node_field::ATTRIBUTES, &|sink| {
            attributes.0.iter().take(used).for_each(|&word| sink.zigzag(word));
        });
        sink.bytes(node_field::NAME, name);
    }

    fn forward(&self, sink: &mut Sink, id: Id) {
        let (slot, layout) = (self.graph.slot(id), self.graph.full_layout(id));
        let name = if holds_tensor(slot) { &[] } else { self.graph.name(id) };
        self.head(sink, slot.code() as u32, slot.inputs(), &saved_attributes(slot), name);
        sink.uint32(node_field::OUTPUT, slot.has(mark::OUTPUT).into());
        sink.uint32(node_field::TRAINING, (!slot.has(mark::PREDICTS)).into());
        if slot.is_leaf() || matches!(slot.code(), Code::Reshape | Code::Broadcast) {
            sink.uint32(node_field::BATCH_AXES, slot.batch_axes.into());
        }
        let has_another_batch = slot.is_leaf() && slot.batch_axes != 0 && layout.shape[0] != self.batch;
        sink.uint32(node_field::FIXED_BATCH, (has_another_batch || slot.has(mark::FULL_BATCH)).into());
        if slot.code() == Code::Input {
            write_layout(sink, &layout);
        }
    }

    /// A call that derives the node `result`.
    fn call(&self, sink: &mut Sink, op: u32, inputs: &[Id], attribute: i32, result: Id) {
        self.head(sink, op, inputs, &Attributes::new([attribute]), self.graph.name(result));
        sink.uint32(node_field::TRAINING, 1);
    }

    fn pass(&self, sink: &mut Sink, id: Id, pass: ReversePass) {
        let end = self.graph.slot(id);
        if let Some(optimizer) = self.graph.optimizer.as_ref().filter(|optimizer| optimizer.entry == id) {
            self.call(sink, number::BACKWARD + optimizer.algorithm as u32, &[optimizer.loss], 0, id);
            return sink.message(node_field::OPTIMIZER, &|sink| write_optimizer(sink, optimizer.options));
        }
        let seed = self.graph.slot(pass.first);
        let inputs = [end.operands[0], seed.operands[0]];
        let count = if seed.code() == Code::Seed { 1 } else { 2 };
        self.call(sink, number::BACKWARD, &inputs[..count], pass.training.into(), id);
    }
}

/// A graph holds lengths, and the strides that matter, to 32 bits.
#[inline(never)]
fn write_layout(sink: &mut Sink, layout: &Descriptor) {
    TensorType::write_of(sink, node_field::TYPE, layout);
    if layout.measure().is_ok_and(|extent| !extent.row_major) {
        sink.packed(node_field::STRIDES, &|sink| {
            for (&length, &stride) in layout.shape().iter().zip(layout.strides()) {
                sink.zigzag(if length > 1 { stride as i32 } else { 0 });
            }
        });
    }
}
