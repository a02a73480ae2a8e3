//! Showing that a new leaf meets no other without visiting them all, which would make recording quadratic.

use super::{Code, Id, RawGraph};
use crate::tensor::ranges_meet;
use core::cell::Cell;
use core::ops::Range;

/// Each leaf with elements is listed, or lies inside `shared`, or is frozen and inside a listed frozen one.
#[derive(Clone)]
pub(super) struct LeafIndex {
    /// How many leaves `Graph::leaf_order` lists. Their addresses are apart.
    listed: usize,
    shared: Range<usize>,
}

/// A 32-bit target has none: a microcontroller has no room for a graph long enough to repay the code.
pub(super) type OptionalIndex = [LeafIndex; (usize::BITS > 32) as usize];

pub(super) const EMPTY_INDEX: OptionalIndex =
    [const { LeafIndex { listed: 0, shared: Range { start: usize::MAX, end: 0 } } }; _];

/// How a range of addresses lies among the listed leaves.
enum Place {
    /// Apart from all, and before the one at this position.
    Before(usize),
    /// Inside a frozen one, and only read.
    InsideFrozen,
    Shared,
}

impl RawGraph<'_> {
    fn addresses(&self, leaf: Id) -> Range<usize> {
        self.leaf_tensor(leaf).check().map_or(0..0, |span| span.start..span.end)
    }

    fn place_of(&self, index: &LeafIndex, range: &Range<usize>, written: bool) -> Place {
        let order = self.leaf_order().0.get(..index.listed).unwrap_or_default();
        let position = order.partition_point(|leaf| self.addresses(leaf.get()).end <= range.start);
        let Some(next) = order.get(position).map(Cell::get) else { return Place::Before(position) };
        let (other, only_read) = (self.addresses(next), !written && self.slot(next).code() == Code::Frozen);
        if range.end <= other.start {
            Place::Before(position)
        } else if only_read && other.start <= range.start && range.end <= other.end {
            Place::InsideFrozen
        } else {
            Place::Shared
        }
    }

    /// False if no leaf can conflict with a tensor at these addresses.
    pub(super) fn may_meet_leaf(&self, range: &Range<usize>, written: bool) -> bool {
        let may_meet = |index: &LeafIndex| {
            ranges_meet(range, &index.shared) || matches!(self.place_of(index, range, written), Place::Shared)
        };
        ranges_meet(range, &self.leaf_hull) && self.leaf_index.first().is_none_or(may_meet)
    }

    /// Notes the addresses of the leaf that was just appended.
    #[inline(always)]
    pub(super) fn index_leaf(&mut self, range: Range<usize>, written: bool) {
        let cover = |hull: &Range<usize>| hull.start.min(range.start)..hull.end.max(range.end);
        self.leaf_hull = cover(&self.leaf_hull);
        let Some(index) = self.leaf_index.first().filter(|_| !range.is_empty()) else { return };
        let updated = match self.place_of(index, &range, written) {
            Place::Before(position) => {
                self.insert_in_leaf_order(position..index.listed + 1, self.last_id());
                LeafIndex { listed: index.listed + 1, shared: index.shared.clone() }
            }
            Place::InsideFrozen => return,
            Place::Shared => LeafIndex { listed: index.listed, shared: cover(&index.shared) },
        };
        self.leaf_index.fill(updated);
    }
}
