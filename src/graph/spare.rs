//! Tables with a few numbers for each node. They lie in the storage that the nodes leave over, so they cost no RAM.
//!
//! Tables that are in use at the same time have different words:
//!
//! | While | Word 0 | Word 1 | Word 2 | Word 3 |
//! |---|---|---|---|---|
//! | Recording or loading | `leaf_order` | `gradients` | `loaded_ids` | `file_numbers` |
//! | Saving or restoring | `leaf_order` | `name_table` | `name_table` | `file_numbers` or `matches` |

use super::node::{MaybeId, NO_ID, NODE_BYTES, Slot};
use super::{Id, RawGraph};
use core::cell::Cell;
use core::ops::Range;

/// The numbers that there are for each node.
const WORDS: usize = 4;
const _: () = assert!(size_of::<Slot>() + WORDS * size_of::<Id>() <= NODE_BYTES);

/// What a table can hold.
///
/// # Safety
/// It has the size and alignment of an `Id`, and any bits are a valid value.
pub(crate) unsafe trait Word: Copy {
    /// What lies outside a table.
    const ABSENT: Self;
}

// SAFETY: it is an `Id`.
unsafe impl Word for Id {
    const ABSENT: Self = NO_ID;
}

// SAFETY: it is a transparent `Id`.
unsafe impl Word for MaybeId {
    const ABSENT: Self = Self::NONE;
}

// SAFETY: it is a transparent `u16`, which `Id` is too.
unsafe impl Word for FileNumber {
    const ABSENT: Self = Self(u16::MAX);
}

/// A node's place among the nodes of a model file, which holds only the forward ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct FileNumber(pub u16);

/// One table. Its user writes each entry before reading it. Outside it, reads give `ABSENT` and writes do nothing.
#[derive(Clone, Copy)]
pub(crate) struct Column<'g, T>(pub(super) &'g [Cell<T>]);

impl<T: Word> Column<'_, T> {
    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn get(self, index: usize) -> T {
        self.0.get(index).map_or(T::ABSENT, Cell::get)
    }

    pub fn set(self, index: usize, value: T) {
        self.0.get(index).inspect(|entry| entry.set(value));
    }

    pub fn fill(self, value: T) {
        self.0.iter().for_each(|entry| entry.set(value));
    }

    /// Where `value` is, in a table that is sorted.
    pub fn search(self, value: T) -> Option<usize>
    where
        T: Ord,
    {
        self.0.binary_search_by_key(&value, Cell::get).ok()
    }
}

impl RawGraph<'_> {
    /// The table that starts at `word`, and has `width` entries for each node so far. Entries stay where they are
    /// as nodes are added.
    #[inline(never)]
    fn column<T: Word>(&self, word: usize, width: usize) -> Column<'_, T> {
        let capacity = (self.storage_size / NODE_BYTES).min(NO_ID.into());
        let start =
            self.slots.as_ptr().wrapping_add(capacity).cast::<Cell<Id>>().wrapping_add(word * capacity);
        // SAFETY: there are at most `capacity` slots, and the storage has `WORDS` numbers for each after them. Only
        // these cells refer to that memory, and a `T` is such a number.
        Column(unsafe { core::slice::from_raw_parts(start.cast(), width * usize::from(self.next_id())) })
    }

    /// The leaves in order of address, kept up while recording.
    pub(super) fn leaf_order(&self) -> Column<'_, Id> {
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

    /// Gives up bytes that no node needs. That moves the tables, of which only `leaf_order` is in use between calls.
    pub(super) fn shrink_storage(&mut self, bytes: usize) {
        let before = self.leaf_order().0.as_ptr();
        self.storage_size -= bytes;
        let Column(after) = self.leaf_order();
        // SAFETY: both tables lie inside the storage as it was, and the entries are cells.
        unsafe { after.as_ptr().cast_mut().copy_from(before, after.len()) };
    }

    /// Working space for a hash table of names.
    pub(crate) fn name_table(&self) -> Column<'_, Id> {
        self.column(1, 2)
    }

    /// During a reverse pass: for each node before it, the node that has its gradient so far.
    pub(super) fn gradients(&self) -> Column<'_, MaybeId> {
        self.column(1, 1)
    }

    /// While a file is loaded to train: the node for each of its numbers.
    pub(crate) fn loaded_ids(&self) -> Column<'_, Id> {
        self.column(2, 1)
    }

    /// While a file is written, or loaded to predict: what it calls each node.
    pub(crate) fn file_numbers(&self) -> Column<'_, FileNumber> {
        self.column(3, 1)
    }

    /// Working space for restoring by name: a byte for each node.
    pub(crate) fn matches(&self) -> &[Cell<u8>] {
        let Column(entries) = self.column::<Id>(3, 1);
        // SAFETY: the bytes lie inside the entries, which are cells of integers too.
        unsafe { core::slice::from_raw_parts(entries.as_ptr().cast(), entries.len()) }
    }
}
