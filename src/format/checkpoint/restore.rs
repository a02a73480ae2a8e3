//! Restoring a checkpoint: a pass that checks, then a pass that copies. Each has a CRC of its own.

use super::cursor::{Cursor, Head, Pass};
use super::identity::is_same_model;
use super::stored::{Part, Summary};
use super::{Checkpoints, ready, too_small};
use crate::Graph;
use crate::error::{Error, Result, require};
use crate::format::model::persistent;
use crate::format::model::persistent::{abandon, leaf_tensor, written_leaves};
use crate::graph::node::NO_ID;
use crate::graph::{Id, Phase};

impl Cursor<'_, '_> {
    /// Copies the f32 values before `end`, in row-major order, into a parameter or a state of a planned graph,
    /// or into one of its roles. Skips them unless they are as many as it has.
    #[inline(never)]
    pub(super) fn copy_values(&mut self, end: usize, graph: &Graph, leaf: Id, part: Part) -> Result<()> {
        let tensor = match part {
            Part::Role(role) => persistent::role_tensor(graph, leaf, role),
            _ => Some(leaf_tensor(graph, leaf)),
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
                    // SAFETY: the offset is that of an f32 element, which the graph may write.
                    unsafe { tensor.element::<u32>(offsets.next().ok_or(Error::Malformed)?).write(word) };
                }
            }
            Ok(())
        })
    }

    /// Matches the tensors with the graph's, in order. Given room for the note, it restores them and that.
    #[inline(always)]
    fn match_all(
        &mut self,
        end: usize,
        graph: &Graph,
        summary: &mut Summary,
        note: Option<&mut [u8]>,
    ) -> Result<()> {
        let (mut leaves, copies) = (written_leaves(graph), note.is_some());
        let mut next = leaves.next();
        self.read_summary(end, summary, note.unwrap_or_default(), &mut |cursor, stored, part, end| {
            let leaf = next.ok_or(Error::Malformed)?;
            if part != Part::End {
                return if copies { cursor.copy_values(end, graph, leaf, part) } else { Ok(()) };
            }
            next = leaves.next();
            let is_there = |(role, &bytes): (&Option<_>, _)| role.is_none() || bytes == stored.data_bytes;
            let has_roles = persistent::roles(graph, leaf).iter().zip(&stored.role_bytes).all(is_there);
            require(has_roles && stored.fits(graph, leaf), Error::Malformed)
        })?;
        require(next.is_none(), Error::Malformed)
    }
}

/// A checkpoint that was valid a moment ago and is not now is the flash's fault.
pub(super) fn as_io(error: Error) -> Error {
    if error == Error::Checksum { Error::Io } else { error }
}

/// Ends a restore. If it failed, the graph is part old and part new, so the error sticks.
pub(super) fn conclude(graph: &mut Graph, outcome: Result<()>) -> Result<()> {
    graph.phase = Phase::Idle;
    let uploaded = outcome.and_then(|()| graph.upload());
    uploaded.map_err(|error| abandon(graph, error, "a restore stopped part-way", 0))
}

impl Checkpoints<'_> {
    /// Restores the newest checkpoint, so that training goes on bit for bit, and returns the length of its
    /// note. An empty `note` leaves the note unread.
    ///
    /// [`Error::WrongModel`] means that it was saved by another graph, with other frozen weights, or after
    /// loading a model file with other weights. A failure leaves the graph as it was, unless the flash keeps
    /// failing during the copy: then the error sticks.
    pub fn restore(&mut self, graph: &mut Graph, note: &mut [u8]) -> Result<usize> {
        let (head, mut summary) = (self.newest(graph)?, Summary::default());
        self.check(&head, graph, &mut summary).or_else(|error| graph.fail(error, NO_ID))?;
        let note_bytes = summary.note_bytes;
        if (1..note_bytes).contains(&note.len()) {
            return too_small(graph, "the note", note_bytes);
        }
        let note = note.get_mut(..note_bytes).unwrap_or_default();
        let outcome =
            self.read(&head, &mut |cursor, end| cursor.match_all(end, graph, &mut summary, Some(note)));
        if outcome.is_ok() {
            summary.progress.apply(graph);
            if let Some(optimizer) = &mut graph.optimizer {
                optimizer.options.learning_rate = summary.learning_rate;
            }
        }
        conclude(graph, outcome).map(|()| note_bytes)
    }

    /// Fails unless the checkpoint is this graph's, and whole.
    #[inline(never)]
    fn check(&mut self, head: &Head, graph: &Graph, summary: &mut Summary) -> Result<()> {
        let outcome = self.read(head, &mut |cursor, end| cursor.match_all(end, graph, summary, None));
        // Another model explains tensors that do not match.
        if !matches!(outcome, Err(Error::Io | Error::NewerFormat)) {
            require(is_same_model(graph, summary), Error::WrongModel)?;
        }
        outcome.and(require((0.0..f32::INFINITY).contains(&summary.learning_rate), Error::Malformed))
    }

    /// Readies `graph`, and finds the newest checkpoint.
    #[inline(never)]
    pub(super) fn newest(&mut self, graph: &mut Graph) -> Result<Head> {
        ready(graph)?;
        let found = self.flash.survey().and_then(|survey| {
            let head = survey.newest.ok_or(Error::NoCheckpoint)?;
            head.header.check_version().map(|()| head)
        });
        found.or_else(|error| graph.fail(error, NO_ID))
    }

    #[inline(always)]
    pub(super) fn read(&mut self, head: &Head, pass: Pass) -> Result<()> {
        self.flash.read_file(head, pass).map_err(as_io)
    }
}
