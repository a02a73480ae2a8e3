//! Loading a backbone's batch norm so that training leaves it alone.
//!
//! Its `moments` node is recorded as `frozen_moments`. The statistics stay states, which checkpoints hold.

use super::load_options::Choices;
use super::records::{NodeRecord, Nodes};
use crate::Node;
use crate::graph::node::{MaybeId, NO_ID, Slot, mark};
use crate::graph::op::{Attributes, Definition};
use crate::graph::{Code, Id, RawGraph};

/// The words of a `frozen_moments` node's attributes that keep what `moments` had. No file holds them.
const MOMENTUM: usize = 0;
/// One more than the id of the normalised value, or 0 if the node was never `moments`.
const SOURCE: usize = 1;

/// The numbers of the weight and the bias, as far as it has them, of the norm whose `moments` is the current node.
#[inline(never)]
pub(crate) fn weights_of(moments: &Nodes) -> [Option<u16>; 2] {
    let mut nodes = moments.clone();
    let is_norm = nodes.advance() && nodes.node.is(Code::BatchNorm);
    [2, 3].map(|position| nodes.node.inputs.get(position).copied().filter(|_| is_norm))
}

/// Whether the current node, which has this number, is a state that a later `moments` moves.
#[inline(never)]
pub(crate) fn is_statistic(state: &Nodes, number: u16) -> bool {
    let moves = |node: &NodeRecord| {
        node.is(Code::Moments) && node.inputs.iter().skip(1).any(|&input| input == number)
    };
    state.node.is(Code::State) && state.clone().filter_map(|node| moves(node).then_some(())).next().is_some()
}

/// Whether one of a norm's weights or statistics asks for the norm to go on learning.
#[inline(never)]
pub(crate) fn is_chosen(graph: &RawGraph, choices: &dyn Choices, operand: Node) -> bool {
    operand.needs_gradient() || graph.resolve(operand).is_ok_and(|id| choices.names(graph.name(id)))
}

/// Turns the `moments` node that was just recorded into `frozen`, which is the op `frozen_moments`.
#[inline(never)]
pub(crate) fn freeze(graph: &mut RawGraph, moments: Node, frozen: &'static Definition) {
    let Ok(id) = graph.resolve(moments) else { return };
    let slot = graph.slot_mut(id);
    let [source, mean, variance, _] = slot.operands;
    (slot.op, slot.operands) = (frozen, [mean, variance, NO_ID, NO_ID]);
    slot.attributes.0[SOURCE] = i32::from(source) + 1;
    // The plan then keeps the value as it keeps that of `moments`, so freezing never changes the arena's size.
    slot.marks |= mark::OUTPUT;
    let source = graph.slot_mut(source);
    if source.is_leaf() && source.leaf().first_user == MaybeId::some(id) {
        source.leaf_mut().first_user = MaybeId::NONE;
    }
}

/// For a node that `freeze` turned: the operands and attributes that it had.
pub(crate) fn as_in_file(slot: &Slot) -> Option<([Id; 3], Attributes)> {
    let source =
        (slot.attributes.0[SOURCE] as Id).checked_sub(1).filter(|_| slot.code() == Code::FrozenMoments)?;
    Some(([source, slot.operands[0], slot.operands[1]], Attributes::new([slot.attributes.0[MOMENTUM]])))
}
