//! Restoring a checkpoint: a pass that checks, then a pass that copies. Each has a CRC of its own.

use super::checkpointed::{Checkpointed, Kind};
use super::cursor::{Cursor, Head, Pass};
use super::identity::is_same_model;
use super::stored::{Part, Summary};
use super::{Checkpoints, too_small};
use crate::error::{Error, Result, require};
use crate::graph::Id;
use crate::{Graph, Sharing};

impl Cursor<'_, '_> {
    /// Copies the f32 values before `end`, in row-major order, into a tensor of a model that is ready, or into
    /// one of its roles. Skips them if it is frozen, or unless they are as many as it has.
    #[inline(never)]
    pub(super) fn copy_values(
        &mut self,
        end: usize,
        model: &impl Checkpointed,
        id: Id,
        part: Part,
    ) -> Result<()> {
        let tensor = match part {
            Part::Role(role) => model.role_tensor(id, role),
            _ if model.kind(id) == Kind::Frozen => None,
            _ => Some(model.tensor(id)),
        };
        let Some(tensor) =
            tensor.as_ref().filter(|tensor| tensor.desc.len() * size_of::<f32>() == self.left(end))
        else {
            return Ok(());
        };
        let (mut offsets, mut word, mut filled) = (tensor.desc.offsets(), 0u32, 0);
        self.stream(end, &mut |bytes| {
            for &byte in bytes {
                (word, filled) = (word >> 8 | u32::from(byte) << 24, (filled + 1) % size_of::<f32>());
                if filled == 0 {
                    // SAFETY: the offset is that of an f32 element, which is not frozen and so may be written.
                    unsafe { tensor.element::<u32>(offsets.next().ok_or(Error::Malformed)?).write(word) };
                }
            }
            Ok(())
        })
    }

    /// Matches the tensors with the model's, in order. Given room for the note, it restores them and that.
    #[inline(always)]
    fn match_all(
        &mut self,
        end: usize,
        model: &impl Checkpointed,
        summary: &mut Summary,
        note: Option<&mut [u8]>,
    ) -> Result<()> {
        let (mut ids, copies) = (model.ids(), note.is_some());
        let mut next = ids.next();
        self.read_summary(end, summary, note.unwrap_or_default(), &mut |cursor, stored, part, end| {
            let id = next.ok_or(Error::Malformed)?;
            if part != Part::End {
                return if copies { cursor.copy_values(end, model, id, part) } else { Ok(()) };
            }
            next = ids.next();
            require(stored.is_whole_for(model, id), Error::Malformed)
        })?;
        require(next.is_none(), Error::Malformed)
    }
}

/// A checkpoint that was valid a moment ago and is not now is the flash's fault.
pub(super) fn as_io(error: Error) -> Error {
    if error == Error::Checksum { Error::Io } else { error }
}

impl Checkpoints<'_> {
    /// Restores the newest checkpoint, so that training goes on bit for bit, and returns the length of its
    /// note. An empty `note` leaves the note unread.
    ///
    /// [`Error::WrongModel`] means that it was saved by another graph, with other frozen weights, or after
    /// loading a model file with other weights. A failure leaves the graph as it was, unless the flash keeps
    /// failing during the copy: then the error sticks.
    pub fn restore(&mut self, graph: &mut Graph<impl Sharing>, note: &mut [u8]) -> Result<usize> {
        self.restore_into(graph.raw_mut(), note)
    }

    /// As `restore`, for a graph or a program.
    #[inline(always)]
    pub(crate) fn restore_into(&mut self, model: &mut impl Checkpointed, note: &mut [u8]) -> Result<usize> {
        let (head, mut summary) = (self.newest(model)?, Summary::default());
        self.check(&head, model, &mut summary).or_else(|error| model.failed(error))?;
        let note_bytes = summary.note_bytes;
        if (1..note_bytes).contains(&note.len()) {
            return too_small(model, "the note", note_bytes);
        }
        let note = note.get_mut(..note_bytes).unwrap_or_default();
        let outcome =
            self.read(&head, &mut |cursor, end| cursor.match_all(end, model, &mut summary, Some(note)));
        if outcome.is_ok() {
            model.resume(summary.counters, summary.learning_rate);
        }
        model.end_restore(outcome).map(|()| note_bytes)
    }

    /// Fails unless the checkpoint is this model's, and whole.
    #[inline(never)]
    fn check(&mut self, head: &Head, model: &impl Checkpointed, summary: &mut Summary) -> Result<()> {
        let outcome = self.read(head, &mut |cursor, end| cursor.match_all(end, model, summary, None));
        // Another model explains tensors that do not match.
        if !matches!(outcome, Err(Error::Io | Error::NewerFormat)) {
            require(is_same_model(model, summary), Error::WrongModel)?;
        }
        outcome.and(require((0.0..f32::INFINITY).contains(&summary.learning_rate), Error::Malformed))
    }

    /// Readies `model`, and finds the newest checkpoint.
    #[inline(never)]
    pub(super) fn newest(&mut self, model: &mut impl Checkpointed) -> Result<Head> {
        model.ready()?;
        let found = self.flash.survey().and_then(|survey| {
            let head = survey.newest.ok_or(Error::NoCheckpoint)?;
            head.header.check_version().map(|()| head)
        });
        found.or_else(|error| model.failed(error))
    }

    #[inline(always)]
    pub(super) fn read(&mut self, head: &Head, pass: Pass) -> Result<()> {
        self.flash.read_file(head, pass).map_err(as_io)
    }
}
