//! Tables with a few numbers for each node. They lie in the storage that the nodes leave over, so they cost no RAM.

use super::node::{NO_ID, NODE_BYTES, Slot};
use super::{Graph, Id};
use core::cell::Cell;
use core::ops::Range;

/// The numbers that there are for each node.
const WORDS: usize = 4;
const _: () = assert!(size_of::<Slot>() + WORDS * size_of::<Id>() <= NODE_BYTES);

/// One table. Its user writes each entry before reading it. Outside it, reads give `NO_ID` and writes do nothing.
#[derive(Clone, Copy)]
pub(crate) struct Column<'g>(pub(super) &'g [Cell<Id>]);

impl Column<'_> {
    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn get(self, index: usize) -> Id {
        self.0.get(index).map_or(NO_ID, Cell::get)
    }

    pub fn set(self, index: usize, value: Id) {
        self.0.get(index).inspect(|entry| entry.set(value));
    }

    pub fn fill(self, value: Id) {
        self.0.iter().for_each(|entry| entry.set(value));
    }
}

impl Graph<'_> {
    /// The table that starts at `word`, and has `width` entries for each node so far. Entries stay where they are
    /// as nodes are added.
    #[inline(never)]
    fn column(&self, word: usize, width: usize) -> Column<'_> {
        let capacity = (self.storage_size / NODE_BYTES).min(NO_ID.into());
        let start =
            self.slots.as_ptr().wrapping_add(capacity).cast::<Cell<Id>>().wrapping_add(word * capacity);
        // SAFETY: there are at most `capacity` slots, and the storage has `WORDS` numbers for each after them. Only
        // these cells refer to that memory.
        Column(unsafe { core::slice::from_raw_parts(start, width * usize::from(self.next_id())) })
    }

    /// The leaves in order of address, kept up while recording.
    pub(super) fn leaf_order(&self) -> Column<'_> {
        self.column(0, 1)
    }

    /// Puts `leaf` first among these positions of `leaf_order`, and moves the others up over the last.
    pub(super) fn insert_in_leaf_order(&self, positions: Range<usize>, leaf: Id) {
        let Some(entries @ [first, ..]) = self.leaf_order().0.get(positions) else { return };
        let start = entries.as_ptr().cast::<Id>().cast_mut();
        // SAFETY: both runs lie inside `entries`, which are cells and so may be written.
        unsafe { start.add(1).copy_from(start, entries.len() - 1) };
        first.set(leaf);
    }

    /// Working space for a hash table of names.
    pub(crate) fn name_table(&self) -> Column<'_> {
        self.column(1, 2)
    }

    /// Working space for converting between ids and a file's numbers.
    pub(crate) fn numbers(&self) -> Column<'_> {
        self.column(3, 1)
    }

    /// Working space for restoring by name: a byte for each node. It is the same memory as `numbers`.
    pub(crate) fn matches(&self) -> &[Cell<u8>] {
        let Column(entries) = self.numbers();
        // SAFETY: the bytes lie inside the entries, which are cells of integers too.
        unsafe { core::slice::from_raw_parts(entries.as_ptr().cast(), entries.len()) }
    }
}
