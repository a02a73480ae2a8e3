//! Running the selected nodes on the CPU.

use super::node::{Id, NO_ID, Node, Slot, mark};
use super::op::{Call, MAX_INPUTS, Prepare};
use super::{Code, Phase, RawGraph};
use crate::error::{Error, Result, require};
use crate::kernel::finite;
use crate::kernel::step::Steps;
use crate::runtime::optimizer::count_batch;

impl RawGraph<'_> {
    /// Starts a run, after every check that needs no computing.
    ///
    /// # Safety
    /// Each bound input stays live and unwritten until the run ends.
    pub(crate) unsafe fn begin(&mut self, entry: Node, batch: usize) -> Result<()> {
        self.status()?;
        let entry =
            self.require_between_runs().and(self.resolve(entry)).or_else(|error| self.fail(error, NO_ID))?;
        self.select_entry(entry, batch)?;
        (self.context.training, self.context.guarded) = (self.selection.training, self.selection.guarded);
        if let Some(optimizer) = self.optimizer.as_ref().filter(|_| self.selection.optimizes) {
            (optimizer.coefficients)(
                &optimizer.options,
                optimizer.updates,
                optimizer.pending,
                &mut self.context,
            );
        }
        for id in 0..self.selection.admissions_end {
            // SAFETY: by this function's contract.
            unsafe { self.admit(id) }.or_else(|error| self.fail(error, id))?;
        }
        (self.phase, self.cursor) = (Phase::Running, 0);
        #[cfg(feature = "defmt")]
        defmt::trace!("run of node {=u16}, batch {=usize}", entry, batch);
        Ok(())
    }

    #[inline(always)]
    fn active(&self, id: Id) -> Option<&Slot> {
        self.slots().get(usize::from(id)).filter(|slot| slot.has(mark::ACTIVE))
    }

    /// Checks an input or the labels in one, or points a view at its base.
    unsafe fn admit(&mut self, id: Id) -> Result<()> {
        let Some(slot) = self.active(id) else { return Ok(()) };
        if slot.base != id {
            self.slot_mut(id).tensor.data = self.slot(slot.base).tensor.data;
        } else if slot.code() == Code::Input {
            require(slot.leaf().uncovered_rows != 0, Error::Unbound)?;
            require(self.covers_batch(slot), Error::Batch)?;
            // SAFETY: the input is bound to live memory that covers the batch.
            require(!self.context.guarded || unsafe { finite::all_finite(&slot.tensor) }, Error::NotFinite)?;
        } else if let Some(check) = slot.op.check.filter(|_| self.checks_a_leaf(id)) {
            // SAFETY: a check reads only operand 1, which is admitted.
            unsafe { self.call(slot, check) }?;
        }
        Ok(())
    }

    /// Whether the operand that a node's `check` reads is in the caller's memory, so that `begin` checks it.
    pub(crate) fn checks_a_leaf(&self, id: Id) -> bool {
        self.slot(self.slot(self.slot(id).operands[1]).base).is_leaf()
    }

    /// Runs up to `kernels` nodes that compute something, and returns whether the run has ended.
    /// A run that fails has ended too.
    pub(crate) fn proceed(&mut self, kernels: usize) -> Result<bool> {
        self.status()?;
        if self.phase != Phase::Running {
            return self.fail(Error::NotRunning, NO_ID);
        }
        let outcome = self.compute(kernels);
        let optimizer = self.optimizer.as_mut().filter(|_| self.selection.optimizes);
        match outcome {
            Ok(false) => {}
            Ok(true) => {
                if let Some(optimizer) = optimizer {
                    count_batch(&mut optimizer.updates, &mut optimizer.pending, self.context.applies);
                }
                self.context.random_step =
                    self.context.random_step.wrapping_add(self.selection.training.into());
                self.phase = Phase::Finished;
            }
            Err(_) => {
                optimizer
                    .into_iter()
                    .for_each(|optimizer| optimizer.recover(self.failure.code, self.context.applies));
                self.phase = Phase::Idle;
            }
        }
        outcome
    }

    fn compute(&mut self, mut kernels: usize) -> Result<bool> {
        #[cfg(feature = "gpu")]
        if self.backend.is_some() {
            return self.run_on_device().map(|()| true);
        }
        for id in self.cursor..self.selection.end {
            let Some(slot) = self.active(id).filter(|slot| slot.base == id) else { continue };
            let Some(prepare) = slot.op.prepare else { continue };
            if kernels == 0 {
                self.cursor = id;
                return Ok(false);
            }
            kernels -= 1;
            #[cfg(feature = "defmt")]
            defmt::trace!("node {=u16}: {=str}", id, slot.code().name());
            let check = slot.op.check.filter(|_| !self.checks_a_leaf(id));
            // SAFETY: the plan gives each live value its own memory, and `begin` admitted the leaves.
            let outcome = unsafe {
                check.map_or(Ok(()), |check| self.call(slot, check)).and_then(|()| self.call(slot, prepare))
            };
            outcome.or_else(|error| self.fail(error, id))?;
        }
        for slot in self.slots().iter().take_while(|_| self.selection.commits) {
            if let Some(commit) = slot.op.commit.filter(|_| slot.has(mark::ACTIVE)) {
                // SAFETY: as above; a node with a commit is kept.
                unsafe { self.call(slot, commit) }?;
            }
        }
        Ok(true)
    }

    /// Prepares a node's steps on the stack, and executes each.
    ///
    /// # Safety
    /// The node's operands hold what those read.
    unsafe fn call(&self, slot: &Slot, prepare: Prepare) -> Result<()> {
        // Written out, since a repeat becomes a loop.
        let out = &slot.tensor;
        let mut inputs: [_; MAX_INPUTS] = [out, out, out, out];
        let mut count = 0;
        while let Some(input) =
            slot.operands.get(count).and_then(|&input| self.slots().get(usize::from(input)))
        {
            inputs[count] = &input.tensor;
            count += 1;
        }
        // SAFETY: recording applied the shape rule, and the plan allows only the op's own in-place operands.
        let steps = unsafe { Steps::now(&self.context) };
        prepare(&Call { inputs: &inputs[..count], out, attributes: &slot.attributes, steps })
    }
}
