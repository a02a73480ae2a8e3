//! Restoring what fits from the checkpoint of another model.

use super::Checkpoints;
use super::checkpointed::{Checkpointed, Kind};
use super::cursor::Head;
use super::restore::as_io;
use super::stored::{Part, Stored};
use crate::error::{Error, Result, require};
use crate::format::model::records::checked_name;
use crate::graph::Id;
use crate::{Graph, Sharing};
use core::cell::Cell;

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

/// What the checkpoint has under a tensor's name.
const NOTHING: u8 = 0;
const NO_VALUES_FOR_IT: u8 = 1;
const ITS_VALUES: u8 = 2;

/// A model's tensors by name, and what the checking pass found for each.
struct Matches<'m, M> {
    model: &'m M,
    find: &'m dyn Fn(&[u8]) -> Option<Id>,
    found: &'m [Cell<u8>],
}

impl<M: Checkpointed> Matches<'_, M> {
    /// The parameter or state that has the stored tensor's name and shape.
    #[inline(never)]
    fn target(&self, stored: &Stored) -> Result<Id, Skipped> {
        let id = (self.find)(stored.name()).ok_or(Skipped::NotInGraph)?;
        match self.model.kind(id) {
            Kind::Frozen => Err(Skipped::Frozen),
            _ if stored.fits(self.model, id) => Ok(id),
            _ => Err(Skipped::Shape),
        }
    }

    fn has(&self, id: Id, found: u8) -> bool {
        self.found.get(usize::from(id)).is_some_and(|entry| entry.get() == found)
    }

    fn ids_with(&self, found: u8) -> impl Iterator<Item = Id> {
        self.model.ids().filter(move |&id| self.has(id, found))
    }
}

type Hear<'h> = &'h mut dyn FnMut(&str, Skipped);

impl Checkpoints<'_> {
    /// For a field update: restores each parameter and state that the newest checkpoint holds under the same
    /// name and shape, whatever model saved it, and returns how many. `skipped` hears of all the others.
    /// The optimiser's state stays as it is. Failures are as for [`restore`](Self::restore).
    pub fn restore_by_name(
        &mut self,
        graph: &mut Graph<impl Sharing>,
        skipped: &mut dyn FnMut(&str, Skipped),
    ) -> Result<usize> {
        self.restore_by_name_into(graph.raw_mut(), &mut [], skipped)
    }

    /// As `restore_by_name`, for a graph or a program. A program needs a byte of `scratch` for each tensor.
    #[inline(always)]
    pub(crate) fn restore_by_name_into(
        &mut self,
        model: &mut impl Checkpointed,
        scratch: &mut [u8],
        skipped: Hear,
    ) -> Result<usize> {
        let head = self.newest(model)?;
        let (found, find) = (model.byte_for_each(scratch)?, model.finder());
        let matches = Matches { model, find: &find, found };
        let copied = self
            .find_matches(&head, &matches)
            .and_then(|has_others| self.report(&head, &matches, has_others, skipped))
            .map(|()| (self.copy_matches(&head, &matches), matches.ids_with(ITS_VALUES).count()));
        drop(find);
        match copied {
            Ok((outcome, restored)) => model.end_restore(outcome).map(|()| restored),
            Err(error) => model.failed(error),
        }
    }

    /// Returns whether the checkpoint has tensors that match none.
    #[inline(never)]
    fn find_matches(&mut self, head: &Head, matches: &Matches<impl Checkpointed>) -> Result<bool> {
        let mut has_others = false;
        self.read(head, &mut |cursor, end| {
            matches.found.iter().for_each(|entry| entry.set(NOTHING));
            has_others = false;
            let mut at_data = None;
            cursor.read_tensors(end, &mut |_, stored, part, _| {
                let target = matches.target(stored);
                if part == Part::Data {
                    at_data = Some(target);
                } else if part == Part::End {
                    // Copying must know where values go when it meets them.
                    require(at_data.take().is_none_or(|earlier| earlier == target), Error::Malformed)?;
                    has_others |= target.is_err();
                    let named = (matches.find)(stored.name());
                    if let Some(entry) = named.and_then(|id| matches.found.get(usize::from(id))) {
                        entry.set(entry.get().max(if target.is_ok() {
                            ITS_VALUES
                        } else {
                            NO_VALUES_FOR_IT
                        }));
                    }
                }
                Ok(())
            })
        })?;
        Ok(has_others)
    }

    #[inline(never)]
    fn report(
        &mut self,
        head: &Head,
        matches: &Matches<impl Checkpointed>,
        has_others: bool,
        skipped: Hear,
    ) -> Result<()> {
        if has_others {
            let outcome = self.flash.read_file_once(head, &mut |cursor, end| {
                cursor.read_tensors_again(end, &mut |_, stored, part, _| match matches.target(stored) {
                    Err(reason) if part == Part::End => {
                        checked_name(stored.name()).map(|name| skipped(name, reason))
                    }
                    _ => Ok(()),
                })
            });
            outcome.map_err(as_io)?;
        }
        matches.ids_with(NOTHING).try_for_each(|id| {
            checked_name(matches.model.name(id)).map(|name| skipped(name, Skipped::NotInCheckpoint))
        })
    }

    #[inline(never)]
    fn copy_matches(&mut self, head: &Head, matches: &Matches<impl Checkpointed>) -> Result<()> {
        self.read(head, &mut |cursor, end| {
            cursor.read_tensors_again(end, &mut |cursor, stored, part, end| match matches.target(stored) {
                // A misread name must not reach a tensor that the next attempt would leave as it is.
                Ok(id) if part == Part::Data && matches.has(id, ITS_VALUES) => {
                    cursor.copy_values(end, matches.model, id, part)
                }
                _ => Ok(()),
            })
        })
    }
}
