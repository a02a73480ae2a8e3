//! Choosing the nodes and the batch of a run.

use super::node::{Id, NO_ID, mark};
use super::{Code, Graph, Phase};
use crate::error::{Error, Result};

/// What the `ACTIVE` marks and the nodes' shapes are set up for. Runs that repeat it skip the set-up.
#[derive(Clone, Copy)]
pub(crate) struct Selection {
    pub entry: Id,
    /// One past the last active node.
    pub end: Id,
    /// The first active node that cannot follow a smaller batch, or `NO_ID`.
    full_batch: Id,
    pub batch: usize,
    pub largest: usize,
    pub training: bool,
    pub optimizes: bool,
    /// Some active node has a `commit` kernel.
    pub commits: bool,
    /// A run changes lasting state.
    pub guarded: bool,
}

impl Selection {
    pub const NONE: Self = Self {
        entry: NO_ID,
        end: 0,
        full_batch: NO_ID,
        batch: 1,
        largest: 1,
        training: false,
        optimizes: false,
        commits: false,
        guarded: false,
    };
}

impl Graph<'_> {
    pub(super) fn select_entry(&mut self, entry: Id, batch: usize) -> Result<()> {
        if entry != self.selection.entry {
            let slot = self.slot(entry);
            if slot.has(mark::DERIVED) && slot.code() != Code::End {
                return self.fail(Error::WrongNode, entry);
            }
            self.phase = Phase::Idle;
            self.set_batch(self.selection.largest);
            self.activate(entry);
            self.survey(entry);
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
            self.phase = Phase::Idle;
            self.set_batch(batch);
        }
        Ok(())
    }

    /// Marks the entry, the effects and outputs of its pass, the carries of each state that is read, and
    /// all that those depend on.
    fn activate(&mut self, entry: Id) {
        let slot = self.slot(entry);
        let first = if slot.code() == Code::End { slot.attributes.0[0] as Id } else { entry };
        for (id, slot) in (0..NO_ID).zip(self.slots_mut()) {
            let is_root =
                id == entry || ((first..entry).contains(&id) && (slot.is_effect() || slot.has(mark::OUTPUT)));
            slot.marks = slot.marks & !mark::ACTIVE | if is_root { mark::ACTIVE } else { 0 };
        }
        let mut changed = true;
        while core::mem::take(&mut changed) {
            for id in (0..self.next_id()).rev() {
                let slot = self.slot(id);
                let operands = slot.operands;
                if slot.has(mark::ACTIVE)
                    || (slot.code() == Code::Carry && self.slot(operands[1]).has(mark::ACTIVE))
                {
                    for id in operands.into_iter().take_while(|&input| input != NO_ID).chain([id]) {
                        let slot = self.slot_mut(id);
                        changed |= slot.code() == Code::State && !slot.has(mark::ACTIVE);
                        slot.marks |= mark::ACTIVE;
                    }
                }
            }
        }
    }

    fn survey(&mut self, entry: Id) {
        let slot = self.slot(entry);
        let flag = |word: usize| slot.code() == Code::End && slot.attributes.0[word] != 0;
        let mut found =
            Selection { entry, training: flag(1), optimizes: flag(2), guarded: flag(2), ..Selection::NONE };
        for (id, slot) in (0..NO_ID).zip(self.slots()).filter(|(_, slot)| slot.has(mark::ACTIVE)) {
            found.end = id + 1;
            let mut needs_full_batch = slot.has(mark::FULL_BATCH);
            if slot.is_leaf() && slot.batch_axes != 0 {
                let largest = slot.tensor.desc.shape[0];
                needs_full_batch |= found.largest != 1 && found.largest != largest;
                found.largest = found.largest.max(largest);
            }
            if needs_full_batch {
                found.full_batch = found.full_batch.min(id);
            }
            if slot.op.commit.is_some() {
                found.commits = true;
                found.guarded |= found.training || slot.code() == Code::Carry;
            }
        }
        found.batch = found.largest;
        self.selection = found;
    }
}
