//! Finding names among many, with no heap.

use crate::error::{Error, Result};
use crate::format::wire::crc::Crc;
use crate::graph::node::NO_ID;
use crate::graph::spare::Column;
use crate::graph::{Id, RawGraph};

/// A hash table of some of a graph's nodes, by name. A graph has room for one at a time.
pub(crate) struct Names<'g> {
    graph: &'g RawGraph<'g>,
    /// Never more than half full.
    table: Column<'g, Id>,
}

impl<'g> Names<'g> {
    pub fn new(graph: &'g RawGraph) -> Self {
        let table = graph.name_table();
        table.fill(NO_ID);
        Self { graph, table }
    }

    fn at(&self, position: usize) -> Option<Id> {
        Some(self.table.get(position)).filter(|&id| id != NO_ID)
    }

    /// Where `name` is, or else where it would go.
    #[inline(never)]
    fn position(&self, name: &[u8]) -> usize {
        // The CRCs of names that differ in a digit are related, and the product spreads them.
        let hash = Crc::of(name).wrapping_mul(0x9e37_79b9);
        let mut position = ((u64::from(hash) * self.table.len() as u64) >> 32) as usize;
        while self.at(position).is_some_and(|id| self.graph.name(id) != name) {
            position = if position + 1 == self.table.len() { 0 } else { position + 1 };
        }
        position
    }

    pub fn find(&self, name: &[u8]) -> Option<Id> {
        self.at(self.position(name))
    }

    /// Returns whether the node's name is new. If not, the earlier node keeps it.
    pub fn insert(&self, id: Id) -> bool {
        let position = self.position(self.graph.name(id));
        let is_new = self.at(position).is_none();
        if is_new {
            self.table.set(position, id);
        }
        is_new
    }
}

/// Fails if a name comes twice. It holds as many names as the stack can spare, sorted, against the rest.
#[inline(never)]
pub(crate) fn require_distinct<'n>(names: impl Iterator<Item = &'n [u8]> + Clone) -> Result<()> {
    const HELD: usize = if usize::BITS > 32 { 256 } else { 48 };
    let mut unheld = Some(names);
    while let Some(mut names) = unheld.take() {
        let mut held = heapless::Vec::<&[u8], HELD>::new();
        while let Some(name) = names.next() {
            let position =
                held.binary_search_by(|other| other.len().cmp(&name.len()).then_with(|| other.cmp(&name)));
            let position = position.err().ok_or(Error::DuplicateName)?;
            // Once it is full, later names are only compared. `insert` could panic, and so link the text of panics.
            if held.push(name).is_ok() {
                held.iter_mut().skip(position).fold(name, |moved, place| core::mem::replace(place, moved));
                unheld = held.is_full().then(|| names.clone());
            }
        }
    }
    Ok(())
}

/// The next of `items` that is wanted, going round from where `rest` has got to. Looking items up in their own
/// order so takes one pass in all.
pub(crate) fn find_onwards<I: Iterator + Clone>(
    items: &I,
    rest: &mut I,
    is_wanted: impl Fn(&I::Item) -> bool,
) -> Option<I::Item> {
    rest.find(&is_wanted).or_else(|| {
        *rest = items.clone();
        rest.find(&is_wanted)
    })
}
