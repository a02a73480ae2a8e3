//! The recorded node that each node of a reverse pass works for.
//!
//! Nodes do not store that link. A pass visits the recorded nodes from last to first, and appends a run of nodes
//! for each. So this repeats the visit, and learns each run's length by differentiating that op alone.

use crate::graph::leaves::InputFlags;
use crate::graph::node::{Slot, mark};
use crate::graph::{Code, Id, RawGraph};
use crate::host::Array;
use crate::{DType, Descriptor, NODE_BYTES};
use std::collections::{BTreeSet, HashMap};
use std::vec::Vec;

/// Room for one op, its operands, and their gradients.
const TRIAL_NODES: usize = 64;

/// For each node: the op that it differentiates, or the parameter that it updates. A recorded node is its own.
pub(super) fn origins(graph: &RawGraph) -> Vec<Id> {
    let mut origins: Vec<Id> = (0..graph.next_id()).collect();
    for (end, slot) in (0..).zip(graph.slots()).filter(|(_, slot)| slot.code() == Code::End) {
        let (seed, output) = (slot.attributes.0[0] as Id, slot.operands[0]);
        origins[usize::from(seed)..=usize::from(end)].fill(output);
        let (optimizer, gradients): (Vec<Id>, Vec<Id>) =
            (seed + 1..end).partition(|&id| is_optimizers(graph.slot(id)));
        link_gradients(graph, output, &gradients, &mut origins);
        link_updates(graph, &optimizer, &mut origins);
    }
    origins
}

fn is_optimizers(slot: &Slot) -> bool {
    slot.is_effect() || slot.code() == Code::SquareSum
}

fn link_gradients(graph: &RawGraph, output: Id, gradients: &[Id], origins: &mut [Id]) {
    let Ok(mut storage) = Array::zeros(DType::U8, &[TRIAL_NODES * NODE_BYTES]) else { return };
    let (mut gradients, mut reached) = (gradients.iter(), BTreeSet::from([output]));
    while let Some(id) = reached.pop_last() {
        let slot = graph.slot(id);
        let mut count = rule_nodes(graph, slot, storage.as_bytes_mut()).unwrap_or(0);
        for position in (0..slot.inputs().len()).filter(|&position| takes_gradient(graph, slot, position)) {
            // Each share of a gradient but the first is added to the earlier ones.
            count += usize::from(!reached.insert(slot.operands[position]));
        }
        gradients.by_ref().take(count).for_each(|&gradient| origins[usize::from(gradient)] = id);
    }
}

fn takes_gradient(graph: &RawGraph, slot: &Slot, position: usize) -> bool {
    slot.op.gradient_nodes[position] > 0 && graph.slot(slot.operands[position]).has(mark::NEEDS_GRADIENT)
}

/// How many nodes the gradients of an op's operands take, if nothing else uses those operands.
fn rule_nodes(graph: &RawGraph, slot: &Slot, storage: &mut [u8]) -> Option<usize> {
    slot.op.gradient?;
    let mut trial = RawGraph::new(storage).ok()?;
    let mut stand_in = |id: Id, flags: InputFlags| {
        let layout = graph.full_layout(id);
        trial.record_input(
            &[],
            Descriptor::new(layout.dtype(), layout.shape()),
            flags | InputFlags::UNBATCHED,
        )
    };
    let operands = slot.inputs().iter().enumerate().map(|(position, &operand)| {
        let flows = takes_gradient(graph, slot, position);
        stand_in(operand, if flows { InputFlags::DIFFERENTIABLE } else { InputFlags::NONE })
    });
    let operands: Vec<_> = operands.collect();
    let result = trial.record(slot.op, &operands, slot.attributes);
    let before = trial.next_id();
    trial.backward(result, Some(result), false);
    trial.status().ok()?;
    // Less the pass's seed and its end.
    Some(usize::from(trial.next_id() - before) - 2)
}

/// An update has its parameter as an operand. The nodes before it have only that parameter's gradient.
fn link_updates(graph: &RawGraph, nodes: &[Id], origins: &mut [Id]) {
    let mut parameter_of = HashMap::new();
    for &id in nodes.iter().rev() {
        let [first, second, ..] = graph.slot(id).operands;
        let (parameter, gradient) = if graph.slot(first).is_leaf() {
            (Some(first), second)
        } else {
            (parameter_of.get(&id).or(parameter_of.get(&first)).copied(), first)
        };
        if let Some(parameter) = parameter {
            origins[usize::from(id)] = parameter;
            parameter_of.insert(gradient, parameter);
        }
    }
}
