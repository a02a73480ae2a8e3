//! A file numbers only the forward nodes, since the derived ones between them may change with the library.

use crate::Graph;
use crate::graph::Id;
use crate::graph::node::{NO_ID, Slot, mark};

/// The forward nodes and their ids.
pub(super) fn forward_nodes<'g>(graph: &'g Graph) -> impl DoubleEndedIterator<Item = (Id, &'g Slot)> + Clone {
    (0..graph.next_id()).zip(graph.slots()).filter(|(_, slot)| !slot.has(mark::DERIVED))
}

/// Converts between ids and numbers, which are equal up to the first derived node.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    first_derived: usize,
}

impl Numbering {
    pub fn of(graph: &Graph) -> Self {
        let first_derived = graph.slots().iter().position(|slot| slot.has(mark::DERIVED));
        Self { first_derived: first_derived.unwrap_or(usize::MAX) }
    }

    pub fn number(self, graph: &Graph, id: Id) -> usize {
        let between = graph.slots().get(self.first_derived..id.into()).unwrap_or_default();
        usize::from(id) - between.iter().filter(|slot| slot.has(mark::DERIVED)).count()
    }

    pub fn id(self, graph: &Graph, number: usize) -> Id {
        if number < self.first_derived {
            return number as Id;
        }
        forward_nodes(graph).nth(number).map_or(NO_ID, |(id, _)| id)
    }
}

/// A set of the numbers that its words have bits for.
pub(super) struct BitSet<'w>(pub &'w mut [u32]);

impl BitSet<'_> {
    /// How many words hold the numbers below `end`.
    pub const fn words(end: usize) -> usize {
        end.div_ceil(32)
    }

    pub fn contains(&self, number: usize) -> bool {
        self.0.get(number / 32).is_some_and(|word| word >> (number % 32) & 1 != 0)
    }

    /// Returns whether the number is new.
    pub fn insert(&mut self, number: usize) -> bool {
        let is_new = !self.contains(number);
        self.0.get_mut(number / 32).map(|word| *word |= 1 << (number % 32)).is_some() && is_new
    }
}
