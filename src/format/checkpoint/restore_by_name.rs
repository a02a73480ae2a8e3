//! Restoring what fits from the checkpoint of another model.

use super::Checkpoints;
use super::cursor::Head;
use super::restore::{as_io, conclude};
use super::stored::{Part, Stored};
use crate::Graph;
use crate::error::{Error, Result, require};
use crate::format::model::names::Names;
use crate::format::model::persistent::written_leaves;
use crate::format::model::records::checked_name;
use crate::graph::node::NO_ID;
use crate::graph::spare::Column;
use crate::graph::{Code, Id};

/// The checkpoint has it, and the graph has no tensor of that name.
pub const TENSOR_SKIPPED_NOT_IN_GRAPH: u32 = 1;
/// The graph has it as a parameter or a state, and the checkpoint does not.
pub const TENSOR_SKIPPED_NOT_IN_CHECKPOINT: u32 = 2;
/// Both have it, with different shapes or dtypes.
pub const TENSOR_SKIPPED_SHAPE: u32 = 3;
/// The graph has it frozen.
pub const TENSOR_SKIPPED_FROZEN: u32 = 4;

/// Why [`Checkpoints::restore_by_name`] left a tensor alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u32)]
pub enum Skipped {
    /// The checkpoint has it, and the graph has no tensor of that name.
    NotInGraph = TENSOR_SKIPPED_NOT_IN_GRAPH,
    /// The graph has it as a parameter or a state, and the checkpoint does not.
    NotInCheckpoint = TENSOR_SKIPPED_NOT_IN_CHECKPOINT,
    /// Both have it, with different shapes or dtypes.
    Shape = TENSOR_SKIPPED_SHAPE,
    /// The graph has it frozen.
    Frozen = TENSOR_SKIPPED_FROZEN,
}

/// What the checkpoint has under a leaf's name.
const NOTHING: u16 = 0;
const ANOTHER_SHAPE: u16 = 1;
const ITS_VALUES: u16 = 2;

/// A graph's tensors by name, and what the checking pass found for each.
struct Matches<'g> {
    graph: &'g Graph<'g>,
    names: Names<'g>,
    found: Column<'g>,
}

impl<'g> Matches<'g> {
    #[inline(never)]
    fn new(graph: &'g Graph) -> Self {
        let names = Names::new(graph);
        // A parameter or a state comes before a frozen tensor of the same name.
        let frozen = (0..graph.next_id()).filter(|&id| graph.slot(id).code() == Code::Frozen);
        written_leaves(graph).chain(frozen).for_each(|id| _ = names.insert(id));
        Self { graph, names, found: graph.matches() }
    }

    /// The parameter or state that has the tensor's name and shape.
    #[inline(never)]
    fn leaf_for(&self, stored: &Stored) -> Result<Id, Skipped> {
        let id = self.names.find(stored.name()).ok_or(Skipped::NotInGraph)?;
        match self.graph.slot(id).code() {
            Code::Frozen => Err(Skipped::Frozen),
            _ if stored.fits(self.graph, id) => Ok(id),
            _ => Err(Skipped::Shape),
        }
    }

    fn leaves_with(&self, found: u16) -> impl Iterator<Item = Id> {
        written_leaves(self.graph).filter(move |&id| self.found.get(id.into()) == found)
    }
}

type Hear<'h> = &'h mut dyn FnMut(&str, Skipped);

impl Checkpoints<'_> {
    /// For a field update: restores each parameter and state that the newest checkpoint holds under the same
    /// name and shape, whatever model saved it, and returns how many. `skipped` hears of all the others.
    /// The optimiser's state stays as it is. Failures are as for [`restore`](Self::restore).
    pub fn restore_by_name(
        &mut self,
        graph: &mut Graph,
        skipped: &mut dyn FnMut(&str, Skipped),
    ) -> Result<usize> {
        let head = self.newest(graph)?;
        let matches = Matches::new(graph);
        let checked = self
            .find_matches(&head, &matches)
            .and_then(|has_others| self.report(&head, &matches, has_others, skipped));
        if let Err(error) = checked {
            return graph.fail(error, NO_ID);
        }
        let (outcome, restored) =
            (self.copy_matches(&head, &matches), matches.leaves_with(ITS_VALUES).count());
        conclude(graph, outcome).map(|()| restored)
    }

    /// Returns whether the checkpoint has tensors that match none.
    #[inline(never)]
    fn find_matches(&mut self, head: &Head, matches: &Matches) -> Result<bool> {
        let mut has_others = false;
        self.read(head, &mut |cursor, end| {
            matches.found.fill(NOTHING);
            has_others = false;
            let mut at_data = None;
            cursor.read_tensors(end, &mut |_, stored, part, _| {
                let leaf = matches.leaf_for(stored);
                if part == Part::Data {
                    at_data = Some(leaf);
                } else if part == Part::End {
                    // Copying must know where values go when it meets them.
                    require(at_data.take().is_none_or(|earlier| earlier == leaf), Error::Malformed)?;
                    has_others |= leaf.is_err();
                    if let Some(id) = matches.names.find(stored.name()).map(usize::from) {
                        let found = if leaf.is_ok() { ITS_VALUES } else { ANOTHER_SHAPE };
                        matches.found.set(id, found.max(matches.found.get(id)));
                    }
                }
                Ok(())
            })
        })?;
        Ok(has_others)
    }

    #[inline(never)]
    fn report(&mut self, head: &Head, matches: &Matches, has_others: bool, skipped: Hear) -> Result<()> {
        if has_others {
            let outcome = self.flash.read_file_once(head, &mut |cursor, end| {
                cursor.read_tensors(end, &mut |_, stored, part, _| match matches.leaf_for(stored) {
                    Err(reason) if part == Part::End => {
                        checked_name(stored.name()).map(|name| skipped(name, reason))
                    }
                    _ => Ok(()),
                })
            });
            outcome.map_err(as_io)?;
        }
        matches.leaves_with(NOTHING).try_for_each(|id| {
            checked_name(matches.graph.name(id)).map(|name| skipped(name, Skipped::NotInCheckpoint))
        })
    }

    #[inline(never)]
    fn copy_matches(&mut self, head: &Head, matches: &Matches) -> Result<()> {
        self.read(head, &mut |cursor, end| {
            cursor.read_tensors(end, &mut |cursor, stored, part, end| match matches.leaf_for(stored) {
                // A misread name must not reach a leaf that the next attempt would leave as it is.
                Ok(id) if part == Part::Data && matches.found.get(id.into()) == ITS_VALUES => {
                    cursor.copy_values(end, matches.graph, id, part)
                }
                _ => Ok(()),
            })
        })
    }
}
