//! Choosing the nodes and the batch of a run.

use super::node::{Id, NO_ID, ReversePass, mark};
use super::{Code, RawGraph};
use crate::error::{Error, Result};

/// What the `ACTIVE` marks and the nodes' shapes are set up for. Runs that repeat it skip the set-up.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Selection {
    pub training: bool,
    pub optimizes: bool,
    /// Some active node has a `commit` kernel.
    pub commits: bool,
    /// A run changes persistent state.
    pub guarded: bool,
    pub entry: Id,
    /// One past the last active node.
    pub end: Id,
    /// One past the last that `begin` must look at: a leaf, a view, or a node with a check.
    pub admissions_end: Id,
    /// The first active node that cannot follow a smaller batch, or `NO_ID`.
    full_batch: Id,
    pub batch: usize,
    pub largest: usize,
}

impl Selection {
    pub const NONE: Self = Self {
        entry: NO_ID,
        end: 0,
        admissions_end: 0,
        full_batch: NO_ID,
        batch: 1,
        largest: 1,
        training: false,
        optimizes: false,
        commits: false,
        guarded: false,
    };
}

impl RawGraph<'_> {
    pub(crate) fn select_entry(&mut self, entry: Id, batch: usize) -> Result<()> {
        if entry != self.selection.entry {
            let slot = self.slot(entry);
            if slot.has(mark::DERIVED) && slot.code() != Code::End {
                return self.fail(Error::WrongNode, entry);
            }
            self.set_batch(self.selection.largest);
            self.activate(entry);
            self.survey();
        }
        let Selection { largest, full_batch, end, .. } = self.selection;
        // Nodes after the entry, which feed a recurrent state, could write over its value.
        if end != entry + 1 && !self.slot(entry).has(mark::KEPT) {
            return self.fail(Error::NotAnOutput, entry);
        }
        if batch == 0 || batch > largest || (batch < largest && full_batch != NO_ID) {
            if let Some(failure) = self.note(Error::Batch, if batch < largest { full_batch } else { NO_ID }) {
                failure.figure = largest;
            }
            return Err(Error::Batch);
        }
        if batch != self.selection.batch {
            self.set_batch(batch);
        }
        Ok(())
    }

    /// For a graph that has never run: selects `entry` at its largest batch.
    #[cfg(feature = "host")]
    pub(crate) fn select_whole(&mut self, entry: Id) -> Selection {
        self.activate(entry);
        self.survey();
        self.selection
    }

    /// Starts a selection. Marks the entry, the effects and outputs of its pass, and all that those need.
    fn activate(&mut self, entry: Id) {
        let forward = ReversePass { first: entry, training: false, optimizes: false };
        let ReversePass { first, training, optimizes } = self.slot(entry).ended_pass().unwrap_or(forward);
        self.selection = Selection { entry, training, optimizes, guarded: optimizes, ..Selection::NONE };
        self.mark_needed(mark::ACTIVE, |id, slot| {
            id == entry || ((first..entry).contains(&id) && (slot.is_effect() || slot.has(mark::OUTPUT)))
        });
    }

    /// Completes the selection from the active nodes.
    fn survey(&mut self) {
        for id in 0..self.next_id() {
            let slot = self.slot(id);
            if !slot.has(mark::ACTIVE) {
                continue;
            }
            let (op, mut needs_full_batch) = (slot.op, slot.has(mark::FULL_BATCH));
            let needs_admission = slot.is_leaf() || slot.base != id || op.check.is_some();
            if slot.is_leaf() && slot.batch_axes != 0 {
                let (largest, known) = (slot.tensor.desc.shape[0], self.selection.largest);
                needs_full_batch |= known != 1 && known != largest;
                self.selection.largest = known.max(largest);
            }
            let found = &mut self.selection;
            found.end = id + 1;
            if needs_admission {
                found.admissions_end = id + 1;
            }
            if needs_full_batch && found.full_batch == NO_ID {
                found.full_batch = id;
            }
            if op.commit.is_some() {
                found.commits = true;
                found.guarded |= found.training || op.code == Code::Carry;
            }
        }
        self.selection.batch = self.selection.largest;
    }
}
