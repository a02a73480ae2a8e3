//! A file numbers only the forward nodes, since the derived ones between them may change with the library.

use crate::graph::node::{Slot, mark};
use crate::graph::spare::{Column, FileNumber};
use crate::graph::{Id, RawGraph};

/// The forward nodes and their ids.
pub(crate) fn forward_nodes<'g>(
    graph: &'g RawGraph,
) -> impl DoubleEndedIterator<Item = (Id, &'g Slot)> + Clone {
    (0..graph.next_id()).zip(graph.slots()).filter(|(_, slot)| !slot.has(mark::DERIVED))
}

/// The number of each forward node. A graph has room for one numbering at a time.
#[derive(Clone, Copy)]
pub(crate) struct Numbering<'g>(Column<'g, FileNumber>);

impl<'g> Numbering<'g> {
    #[inline(never)]
    pub fn of(graph: &'g RawGraph) -> Self {
        let (numbers, mut next) = (graph.file_numbers(), 0);
        for (id, slot) in graph.slots().iter().enumerate() {
            numbers.set(id, FileNumber(next));
            next += u16::from(!slot.has(mark::DERIVED));
        }
        Self(numbers)
    }

    /// A derived node, which only a graph that cannot be saved has as an operand, has the next forward node's.
    pub fn number(self, id: Id) -> u16 {
        self.0.get(id.into()).0
    }
}

/// A set of the numbers that its words have bits for.
pub(crate) struct BitSet<'w>(pub &'w mut [u32]);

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
