//! What checkpoints need of a graph or a compiled program.

use super::identity;
use crate::error::{Error, Result, require};
use crate::format::model::names::Names;
use crate::format::model::persistent::{self, Counters, Roles};
use crate::format::model::writer::check_names;
use crate::graph::failure::Failure;
use crate::graph::node::NO_ID;
use crate::graph::{Code, Id, Phase, RawGraph};
use crate::runtime::persistent::{Persistents, Progress, kind};
use crate::tensor::RawTensor;
use core::cell::Cell;

/// What may change a tensor.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Parameter,
    State,
    /// Nothing, not even a restore.
    Frozen,
}

/// A model, as a table of persistent tensors. Its users are generic, since `dyn` would link all of these methods
/// into a firmware that only restores.
///
/// # Safety
/// Once `ready` has succeeded, each of `ids` has a valid, live f32 `tensor`, and `roles` of as many elements.
/// Whoever holds the model exclusively may write them all, but for the values of a frozen tensor.
pub(crate) unsafe trait Checkpointed {
    /// The tensors that a checkpoint holds, in its order.
    fn ids(&self) -> impl Iterator<Item = Id>;

    fn name(&self, id: Id) -> &[u8];

    fn kind(&self, id: Id) -> Kind;

    fn tensor(&self, id: Id) -> RawTensor;

    fn roles(&self, id: Id) -> Roles;

    /// A search by name. It may also find frozen tensors that are not among `ids`.
    fn finder(&self) -> impl Fn(&[u8]) -> Option<Id>;

    /// Working space of a byte for each id: the model's own, or else part of `scratch`.
    fn byte_for_each<'s>(&'s self, scratch: &'s mut [u8]) -> Result<&'s [Cell<u8>]>;

    fn identity(&self) -> u64;

    /// What checkpoints of release 0.1.0 have in place of an identity.
    fn fingerprint(&self) -> Option<u64>;

    fn counters(&self) -> Counters;

    fn learning_rate(&self) -> f32;

    fn resume(&mut self, counters: Counters, learning_rate: f32);

    /// The error that has stuck, if any.
    fn status(&self) -> Result<()>;

    /// Readies the model to be saved or restored.
    fn ready(&mut self) -> Result<()>;

    /// Ends a restore. If it failed, the model is part old and part new, so the error sticks.
    fn end_restore(&mut self, outcome: Result<()>) -> Result<()>;

    /// Notes an error at a tensor or `NO_ID`, if the model has an error message. The caller may then add detail.
    fn note(&mut self, error: Error, id: Id) -> Option<&mut Failure>;

    /// Notes an error that concerns no tensor, and returns it.
    fn failed<T>(&mut self, error: Error) -> Result<T> {
        self.note(error, NO_ID);
        Err(error)
    }

    /// One of the `roles` of a tensor, in its shape, if it has that one.
    #[inline(never)]
    fn role_tensor(&self, id: Id, role: usize) -> Option<RawTensor> {
        let (address, mut tensor) = ((*self.roles(id).get(role)?)?, self.tensor(id));
        (tensor.data, tensor.bytes) = (address.cast(), tensor.desc.len() * size_of::<f32>());
        (tensor.desc.order, tensor.desc.offset) = (0, 0);
        tensor.desc.fill_dense_strides();
        Some(tensor)
    }
}

// SAFETY: recording checks that parameters and states are writable f32, and `ready` requires the plan, which
// places the roles.
unsafe impl Checkpointed for RawGraph<'_> {
    fn ids(&self) -> impl Iterator<Item = Id> {
        persistent::written_leaves(self)
    }

    fn name(&self, id: Id) -> &[u8] {
        RawGraph::name(self, id)
    }

    fn kind(&self, id: Id) -> Kind {
        match self.slot(id).code() {
            Code::Parameter => Kind::Parameter,
            Code::State => Kind::State,
            _ => Kind::Frozen,
        }
    }

    fn tensor(&self, id: Id) -> RawTensor {
        self.leaf_tensor(id)
    }

    fn roles(&self, id: Id) -> Roles {
        persistent::roles(self, id)
    }

    fn finder(&self) -> impl Fn(&[u8]) -> Option<Id> {
        let names = Names::new(self);
        // A parameter or a state comes before a frozen tensor of the same name.
        let frozen = (0..self.next_id()).filter(|&id| self.slot(id).code() == Code::Frozen);
        self.ids().chain(frozen).for_each(|id| _ = names.insert(id));
        move |name| names.find(name)
    }

    fn byte_for_each<'s>(&'s self, _: &'s mut [u8]) -> Result<&'s [Cell<u8>]> {
        Ok(self.matches())
    }

    fn identity(&self) -> u64 {
        identity::identity(self)
    }

    fn fingerprint(&self) -> Option<u64> {
        Some(identity::fingerprint(self))
    }

    fn counters(&self) -> Counters {
        Counters::of(self)
    }

    fn learning_rate(&self) -> f32 {
        self.optimizer.map_or(0.0, |optimizer| optimizer.options.learning_rate)
    }

    fn resume(&mut self, counters: Counters, learning_rate: f32) {
        counters.apply(self);
        if let Some(optimizer) = &mut self.optimizer {
            optimizer.options.learning_rate = learning_rate;
        }
    }

    fn status(&self) -> Result<()> {
        RawGraph::status(self)
    }

    #[inline(never)]
    fn ready(&mut self) -> Result<()> {
        persistent::settle(self)?;
        require(self.is_planned(), Error::NotPlanned).or_else(|error| self.failed(error))?;
        check_names(self, |graph, id| graph.slot(id).is_written_leaf())
    }

    fn end_restore(&mut self, outcome: Result<()>) -> Result<()> {
        self.phase = Phase::Idle;
        let uploaded = outcome.and_then(|()| self.upload());
        uploaded.map_err(|error| persistent::abandon(self, error, "a restore stopped part-way", 0))
    }

    fn note(&mut self, error: Error, id: Id) -> Option<&mut Failure> {
        RawGraph::note(self, error, id)
    }
}

fn from_halves([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

// SAFETY: by its invariants P1 to P3. A fixed tensor, which lies in flash, is frozen.
unsafe impl Checkpointed for Persistents<'_> {
    fn ids(&self) -> impl Iterator<Item = Id> {
        0..self.tensors().len() as Id
    }

    fn name(&self, id: Id) -> &[u8] {
        Persistents::name(self, id.into())
    }

    fn kind(&self, id: Id) -> Kind {
        match self.tensors()[usize::from(id)].kind {
            kind::PARAMETER => Kind::Parameter,
            kind::STATE | kind::STATISTIC => Kind::State,
            _ => Kind::Frozen,
        }
    }

    fn tensor(&self, id: Id) -> RawTensor {
        Persistents::tensor(self, id.into())
    }

    fn roles(&self, id: Id) -> Roles {
        Persistents::roles(self, id.into())
    }

    fn finder(&self) -> impl Fn(&[u8]) -> Option<Id> {
        let latest = Cell::new(0);
        move |name| {
            self.position(name, latest.get()).inspect(|&index| latest.set(index)).map(|index| index as Id)
        }
    }

    fn byte_for_each<'s>(&'s self, scratch: &'s mut [u8]) -> Result<&'s [Cell<u8>]> {
        Cell::from_mut(scratch).as_slice_of_cells().get(..self.tensors().len()).ok_or(Error::BufferTooSmall)
    }

    fn identity(&self) -> u64 {
        from_halves(self.table().identity)
    }

    fn fingerprint(&self) -> Option<u64> {
        Some(from_halves(self.table().fingerprint)).filter(|&fingerprint| fingerprint != 0)
    }

    fn counters(&self) -> Counters {
        Counters([self.progress.updates, self.progress.pending, self.progress.training_runs])
    }

    fn learning_rate(&self) -> f32 {
        self.progress.learning_rate
    }

    fn resume(&mut self, counters: Counters, learning_rate: f32) {
        let Counters([updates, pending, training_runs]) = counters;
        *self.progress = Progress { updates, pending, training_runs, learning_rate };
    }

    fn status(&self) -> Result<()> {
        Persistents::status(self)
    }

    fn ready(&mut self) -> Result<()> {
        Persistents::status(self)
    }

    fn end_restore(&mut self, outcome: Result<()>) -> Result<()> {
        outcome.inspect_err(|&error| self.spoil(error))
    }

    fn note(&mut self, _: Error, _: Id) -> Option<&mut Failure> {
        None
    }
}
