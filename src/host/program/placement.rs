//! Places a plan's values again, where packed layers let a result overlap its dying input. The graph's planner has one
//! pass and no memory, and so cannot look ahead as this does.

use crate::graph::{Code, Id, RawGraph};
use crate::host::passes::int8::packing::Overlap;
use core::cmp::Reverse;
use core::ops::Range;
use std::collections::HashMap;
use std::vec;
use std::vec::Vec;

const ALIGN: usize = 8;
/// With more pairs of values alive together, the plan stays as it is.
const MOST_PAIRS: usize = 1 << 20;

struct Block {
    id: Id,
    bytes: usize,
    /// The others that are alive at some time with it.
    neighbours: Vec<usize>,
    /// The operands that die as it is written.
    overlaps: Vec<(usize, Overlap)>,
}

/// `graph` has been laid out in `bytes` at address 0. Gives the size that it then takes.
pub(super) fn improve(graph: &mut RawGraph, bytes: usize) -> usize {
    let has_packed = graph.slots().iter().any(|slot| slot.code() == Code::Packed);
    let Some(blocks) = has_packed.then(|| blocks(graph)).flatten() else { return bytes };
    let in_time: Vec<usize> = (0..blocks.len()).collect();
    let backwards: Vec<usize> = in_time.iter().rev().copied().collect();
    let by_size = |mut order: Vec<usize>| {
        order.sort_by_key(|&index| Reverse(blocks[index].bytes));
        order
    };
    let orders = [by_size(backwards.clone()), by_size(in_time.clone()), backwards, in_time];
    let end =
        |offsets: &Vec<usize>| blocks.iter().zip(offsets).map(|(block, offset)| offset + block.bytes).max();
    let best = orders.iter().map(|order| place(&blocks, order)).min_by_key(end).unwrap_or_default();
    let (first, total) = (graph.persistent_bytes, graph.persistent_bytes + end(&best).unwrap_or(0));
    if total < bytes {
        for (block, offset) in blocks.iter().zip(best) {
            graph.slot_mut(block.id).tensor.data = core::ptr::without_provenance_mut(first + offset);
        }
    }
    total.min(bytes)
}

/// The values that are not persistent, in the order that they are written.
fn blocks(graph: &RawGraph) -> Option<Vec<Block>> {
    let (mut blocks, mut alive) = (Vec::<Block>::new(), HashMap::<Id, (usize, Id)>::new());
    let mut pairs = 0;
    for id in 0..graph.next_id() {
        let Some((offset, bytes, last)) = graph.placement(id) else { continue };
        if offset < graph.persistent_bytes || bytes == 0 {
            continue;
        }
        alive.retain(|_, &mut (_, last)| last >= id);
        pairs += alive.len();
        if pairs > MOST_PAIRS {
            return None;
        }
        let index = blocks.len();
        let neighbours: Vec<usize> = alive.values().map(|&(other, _)| other).collect();
        neighbours.iter().for_each(|&other| blocks[other].neighbours.push(index));
        let overlaps = graph.slot(id).inputs().iter().enumerate().filter_map(|(position, &operand)| {
            let &(other, _) = alive.get(&graph.slot(operand).base).filter(|&&(_, last)| last == id)?;
            Some((other, overlap(graph, id, position)))
        });
        let overlaps = overlaps.collect();
        blocks.push(Block { id, bytes, neighbours, overlaps });
        alive.insert(id, (index, last));
    }
    Some(blocks)
}

/// How node `id` may overlap an operand that it is the last to use.
fn overlap(graph: &RawGraph, id: Id, position: usize) -> Overlap {
    let slot = graph.slot(id);
    let operand = graph.slot(slot.operands[position]);
    let base = graph.slot(operand.base);
    let sharers = slot.inputs().iter().filter(|&&other| graph.slot(other).base == operand.base).count();
    match (slot.code(), position) {
        _ if base.tensor.data == slot.tensor.data => Overlap::InPlace,
        _ if sharers > 1 || operand.tensor.desc.offset != 0 => Overlap::Apart,
        (Code::Packed, 0) => Overlap::of(&slot.attributes),
        (Code::Packed, 3) => Overlap::InPlace,
        _ => Overlap::Apart,
    }
}

/// Gives each block in turn the lowest offset that those before it leave.
fn place(blocks: &[Block], order: &[usize]) -> Vec<usize> {
    let mut offsets: Vec<Option<usize>> = vec![None; blocks.len()];
    for &index in order {
        let placed = blocks[index].neighbours.iter().filter_map(|&other| Some((other, offsets[other]?)));
        let mut barred: Vec<Range<isize>> =
            placed.flat_map(|(other, offset)| barred(blocks, index, other, offset as isize)).collect();
        barred.sort_by_key(|range| range.start);
        let lowest = barred.iter().fold(0, |lowest, range| {
            if range.contains(&(lowest as isize)) {
                (range.end as usize).next_multiple_of(ALIGN)
            } else {
                lowest
            }
        });
        offsets[index] = Some(lowest);
    }
    offsets.into_iter().flatten().collect()
}

/// The offsets that block `own` may not take, with block `other` at `at`.
fn barred(blocks: &[Block], own: usize, other: usize, at: isize) -> [Range<isize>; 2] {
    let allowed = |result: usize, operand: usize| {
        blocks[result].overlaps.iter().find(|&&(index, _)| index == operand).map(|&(_, overlap)| overlap)
    };
    let (mut below, mut above) = (blocks[own].bytes, blocks[other].bytes);
    match (allowed(own, other), allowed(other, own)) {
        (Some(Overlap::InPlace), _) | (_, Some(Overlap::InPlace)) => {
            return [at + 1 - below as isize..at, at + 1..at + above as isize];
        }
        (Some(Overlap::Lead(lead)), _) => below = below.min(lead),
        (_, Some(Overlap::Lead(lead))) => above = above.min(lead),
        _ => {}
    }
    [at + 1 - below as isize..at + above as isize, 0..0]
}
