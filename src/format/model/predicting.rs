//! Which nodes loading to predict keeps. The writer notes them in the graph, where they take no stack.

use crate::Graph;
use crate::graph::node::{Slot, mark};
use crate::graph::{Code, Id};

/// The bit of `Slot::marks` that the graph leaves to the writer.
const PREDICTS: u8 = 64;

/// Valid from `mark_predicting` until the graph changes.
pub(crate) fn predicts(slot: &Slot) -> bool {
    slot.has(PREDICTS)
}

/// Marks the named outputs, the carries of each state that those read, and all that they depend on.
pub(crate) fn mark_predicting(graph: &mut Graph) {
    (0..graph.next_id()).for_each(|id| graph.slot_mut(id).marks &= !PREDICTS);
    let mut found_state = true;
    while core::mem::take(&mut found_state) {
        for id in (0..graph.next_id()).rev() {
            if is_needed(graph, id) {
                let (operands, count) = (graph.slot(id).operands, graph.slot(id).inputs().len());
                for id in operands.into_iter().take(count).chain([id]) {
                    let slot = graph.slot_mut(id);
                    found_state |= !predicts(slot) && slot.code() == Code::State;
                    slot.marks |= PREDICTS;
                }
            }
        }
    }
}

fn is_needed(graph: &Graph, id: Id) -> bool {
    let slot = graph.slot(id);
    let is_output = !slot.is_leaf() && !graph.name(id).is_empty();
    let carries = slot.code() == Code::Carry && predicts(graph.slot(slot.operands[1]));
    !slot.has(mark::DERIVED) && (predicts(slot) || is_output || carries)
}
