//! Restoring a checkpoint: a pass that checks, then a pass that copies.

use super::TensorType;
use super::checkpoint::{Checkpoints, Saved, ready, too_small};
use super::fingerprint::fingerprint;
use super::flash::Slot;
use super::frame::{self, field};
use super::lasting::{self, Progress, abandon, leaf_tensor, written_leaves};
use super::records::{MAX_NAME, ROLES, checked_name, stored_layout, tensor_field};
use super::wire::{self, LONGEST_HEAD, VARINT};
use crate::error::{Error, Result, require};
use crate::graph::node::NO_ID;
use crate::graph::{Code, Id, Phase};
use crate::tensor::RawTensor;
use crate::{Descriptor, Graph};
use core::ops::Range;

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

/// A tensor in a slot.
struct Stored<'n> {
    name: &'n str,
    layout: Descriptor,
    data: Range<usize>,
    roles: [Range<usize>; ROLES],
}

impl Stored<'_> {
    fn fits(&self, tensor: &RawTensor) -> bool {
        self.layout.dtype == tensor.desc.dtype && self.layout.same_shape(&tensor.desc)
    }
}

impl Slot<'_> {
    /// Checks the version and the features, visits the tensors, and returns the counters.
    fn walk(
        &mut self,
        saved: &Saved,
        visit: &mut dyn FnMut(&mut Self, &Stored) -> Result<()>,
    ) -> Result<Progress> {
        saved.header.check_version()?;
        let (mut body, mut progress, mut buffer) = (saved.body(), Progress::default(), [0; MAX_NAME]);
        while let Some((entry, mut contents)) = self.next_field(&mut body)? {
            match entry.number {
                field::FEATURES if entry.wire == VARINT => drop(frame::read_feature(entry.value)?),
                field::FEATURES => {
                    let mut packed = self.read(contents, &mut buffer)?;
                    while !packed.is_empty() {
                        frame::read_feature(wire::varint(&mut packed)?)?;
                    }
                }
                field::PROGRESS => {
                    while let Some((entry, _)) = self.next_field(&mut contents)? {
                        progress.read(&entry)?;
                    }
                }
                field::TENSORS => {
                    let stored = self.tensor(contents, &mut buffer)?;
                    visit(self, &stored)?;
                }
                _ => {}
            }
        }
        Ok(progress)
    }

    fn tensor<'n>(&mut self, mut message: Range<usize>, buffer: &'n mut [u8]) -> Result<Stored<'n>> {
        use tensor_field::*;
        const _: () = assert!(TensorType::MAX_BYTES + LONGEST_HEAD <= MAX_NAME);
        let (mut name, mut kind, mut data, mut roles) =
            (0..0, TensorType::default(), 0..0, [0..0, 0..0, 0..0]);
        while let Some((entry, contents)) = self.next_field(&mut message)? {
            match entry.number {
                NAME => name = contents,
                TYPE => kind = kind.merge_from(self.read(contents, buffer)?)?,
                FIRST_ROLE..=LAST_ROLE => roles[(entry.number - FIRST_ROLE) as usize] = contents,
                DATA => data = contents,
                _ => {}
            }
        }
        let layout = stored_layout(&kind)?;
        require(data.len() == layout.required_bytes(), Error::Malformed)?;
        Ok(Stored { name: checked_name(self.read(name, buffer)?)?, layout, data, roles })
    }

    /// Copies f32 values in row-major order into a parameter, a state or a role of a planned graph.
    fn copy(&mut self, data: Range<usize>, tensor: &RawTensor) -> Result<()> {
        let (mut offsets, mut word, mut filled) = (tensor.desc.offsets(), 0u32, 0);
        self.stream(data, &mut |bytes| {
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

    /// Matches the tensors with the graph's, in order, and with `copies` restores them.
    fn restore_all(&mut self, saved: &Saved, graph: &Graph, copies: bool) -> Result<Progress> {
        let mut leaves = written_leaves(graph);
        let progress = self.walk(saved, &mut |slot, stored| {
            let id = leaves.next().ok_or(Error::Malformed)?;
            let tensor = leaf_tensor(graph, id);
            require(stored.fits(&tensor), Error::Malformed)?;
            let roles = lasting::roles(graph, id).into_iter().zip(&stored.roles);
            let roles =
                roles.filter_map(|(role, data)| Some((lasting::role_tensor(role?, &tensor.desc), data)));
            for (tensor, data) in roles.chain([(tensor, &stored.data)]) {
                require(data.len() == stored.data.len(), Error::Malformed)?;
                if copies {
                    slot.copy(data.clone(), &tensor)?;
                }
            }
            Ok(())
        })?;
        require(leaves.next().is_none(), Error::Malformed).map(|()| progress)
    }

    fn restore_named(
        &mut self,
        saved: &Saved,
        graph: &Graph,
        skipped: &mut dyn FnMut(&str, Skipped),
    ) -> Result<usize> {
        let mut restored = 0;
        self.walk(saved, &mut |slot, stored| {
            let name = stored.name;
            let is_named = |&id: &Id| graph.name(id) == name.as_bytes();
            let is_frozen = |id: Id| graph.slot(id).code() == Code::Frozen && is_named(&id);
            match written_leaves(graph).find(is_named).map(|id| leaf_tensor(graph, id)) {
                Some(tensor) if stored.fits(&tensor) => {
                    slot.copy(stored.data.clone(), &tensor)?;
                    restored += 1;
                }
                Some(_) => skipped(name, Skipped::Shape),
                None if (0..graph.next_id()).any(is_frozen) => skipped(name, Skipped::Frozen),
                None => skipped(name, Skipped::NotInGraph),
            }
            Ok(())
        })?;
        for name in written_leaves(graph).map(|id| graph.name(id)) {
            let mut is_stored = false;
            self.walk(saved, &mut |_, stored| {
                is_stored |= stored.name.as_bytes() == name;
                Ok(())
            })?;
            if !is_stored {
                skipped(checked_name(name)?, Skipped::NotInCheckpoint);
            }
        }
        Ok(restored)
    }
}

/// Ends a restore. If it failed, the graph is part old and part new, so the error sticks.
fn conclude<T>(graph: &mut Graph, outcome: Result<T>) -> Result<T> {
    graph.phase = Phase::Idle;
    let uploaded = outcome.and_then(|value| graph.upload().map(|()| value));
    uploaded.map_err(|error| abandon(graph, error, "a restore stopped part-way", 0))
}

impl Checkpoints<'_> {
    /// Restores the newest checkpoint, so that training goes on bit for bit, and returns the length of its
    /// note. An empty `note` leaves the note unread.
    ///
    /// [`Error::WrongModel`] means that another graph, or other frozen weights, saved it. A failure leaves
    /// the graph as it was, unless the flash fails during the copy: then the error sticks.
    pub fn restore(&mut self, graph: &mut Graph, note: &mut [u8]) -> Result<usize> {
        let saved = self.find(graph, &mut |slot, saved, graph| {
            saved.header.check_version()?;
            require(saved.fingerprint == Some(fingerprint(graph)), Error::WrongModel)?;
            require((0.0..f32::INFINITY).contains(&saved.learning_rate), Error::Malformed)?;
            slot.restore_all(saved, graph, false)
        })?;
        if (1..saved.note.len()).contains(&note.len()) {
            return too_small(graph, "the note", saved.note.len());
        }
        let mut slot = self.slot(saved.second);
        let outcome = slot.restore_all(&saved, graph, true).and_then(|progress| {
            progress.apply(graph);
            if let Some(optimizer) = &mut graph.optimizer {
                optimizer.options.learning_rate = saved.learning_rate;
            }
            if !note.is_empty() {
                slot.read(saved.note.clone(), note)?;
            }
            Ok(saved.note.len())
        });
        conclude(graph, outcome)
    }

    /// For a field update: restores each parameter and state that the newest checkpoint holds under the same
    /// name and shape, whatever model saved it, and returns how many. `skipped` hears of all the others.
    /// The optimiser's state stays as it is. Failures are as for [`restore`](Self::restore).
    pub fn restore_by_name(
        &mut self,
        graph: &mut Graph,
        skipped: &mut dyn FnMut(&str, Skipped),
    ) -> Result<usize> {
        let saved = self.find(graph, &mut |slot, saved, _| slot.walk(saved, &mut |_, _| Ok(())))?;
        let outcome = self.slot(saved.second).restore_named(&saved, graph, skipped);
        conclude(graph, outcome)
    }

    /// The newest checkpoint, if `check` passes it.
    fn find(&mut self, graph: &mut Graph, check: Check) -> Result<Saved> {
        ready(graph)?;
        let found = self.newest().and_then(|newest| {
            let saved = newest.ok_or(Error::NoCheckpoint)?;
            check(&mut self.slot(saved.second), &saved, graph).map(|_| saved)
        });
        found.or_else(|error| graph.fail(error, NO_ID))
    }
}

type Check<'c> = &'c mut dyn FnMut(&mut Slot, &Saved, &Graph) -> Result<Progress>;
