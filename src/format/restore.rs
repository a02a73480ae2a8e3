//! Restoring a checkpoint: a pass that checks, then a pass that copies.

use super::TensorType;
use super::checkpoint::{Checkpoints, Saved, ready, too_small};
use super::fingerprint::fingerprint;
use super::flash::Slot;
use super::frame::{self, field};
use super::lasting::{self, Progress, abandon, leaf_tensor, written_leaves};
use super::records::{MAX_NAME, ROLES, checked_name, stored_layout, tensor_field};
use super::wire::{self, LONGEST_HEAD, VARINT};
use crate::Graph;
use crate::error::{Error, Result, require};
use crate::graph::node::NO_ID;
use crate::graph::{Code, Id, Phase};
use crate::tensor::RawTensor;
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
#[derive(Default)]
struct Stored {
    name: Range<usize>,
    kind: TensorType,
    data: Range<usize>,
    roles: [Range<usize>; ROLES],
}

impl Stored {
    #[inline(never)]
    fn fits(&self, graph: &Graph, leaf: Id) -> bool {
        TensorType::of(&graph.full_layout(leaf)) == Ok(self.kind)
    }

    #[inline(never)]
    fn check_size(&self) -> Result<()> {
        require(self.data.len() == stored_layout(&self.kind)?.required_bytes(), Error::Malformed)
    }
}

impl Slot<'_> {
    /// Checks the version and the features, visits the tensors, and returns the counters.
    #[inline(never)]
    fn walk(
        &mut self,
        saved: &Saved,
        visit: &mut dyn FnMut(&mut Self, &Stored) -> Result<()>,
    ) -> Result<Progress> {
        saved.header.check_version()?;
        let (mut body, mut progress) = (saved.body(), Progress::default());
        while let Some((entry, mut contents)) = self.next_field(&mut body)? {
            match entry.number {
                field::FEATURES if entry.wire == VARINT => drop(frame::read_feature(entry.value)?),
                field::FEATURES => self.check_features(contents)?,
                field::PROGRESS => {
                    while let Some((entry, _)) = self.next_field(&mut contents)? {
                        progress.read(&entry)?;
                    }
                }
                field::TENSORS => {
                    let mut stored = Stored::default();
                    self.read_tensor(contents, &mut stored)?;
                    stored.check_size()?;
                    visit(self, &stored)?;
                }
                _ => {}
            }
        }
        Ok(progress)
    }

    #[inline(never)]
    fn check_features(&mut self, packed: Range<usize>) -> Result<()> {
        let mut buffer = [0; MAX_NAME];
        let mut packed = self.read(packed, &mut buffer)?;
        while !packed.is_empty() {
            frame::read_feature(wire::varint(&mut packed)?)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn read_tensor(&mut self, mut message: Range<usize>, stored: &mut Stored) -> Result<()> {
        use tensor_field::*;
        const _: () = assert!(TensorType::MAX_BYTES + LONGEST_HEAD <= MAX_NAME);
        let mut buffer = [0; MAX_NAME];
        while let Some((entry, contents)) = self.next_field(&mut message)? {
            match entry.number {
                NAME => stored.name = contents,
                TYPE => stored.kind.merge(self.read(contents, &mut buffer)?)?,
                FIRST_ROLE..=LAST_ROLE => stored.roles[(entry.number - FIRST_ROLE) as usize] = contents,
                DATA => stored.data = contents,
                _ => {}
            }
        }
        checked_name(self.read(stored.name.clone(), &mut buffer)?).map(drop)
    }

    /// Whether the tensor has this name.
    fn is_named(&mut self, stored: &Stored, mut name: &[u8]) -> Result<bool> {
        let mut is_equal = stored.name.len() == name.len();
        if is_equal {
            self.stream(stored.name.clone(), &mut |piece| {
                is_equal &= name.split_off(..piece.len()) == Some(piece);
                Ok(())
            })?;
        }
        Ok(is_equal)
    }

    /// The parameter or state of `graph` that has the tensor's name and shape. `skipped` hears if there is none.
    #[inline(never)]
    fn find_match(
        &mut self,
        stored: &Stored,
        graph: &Graph,
        skipped: &mut dyn FnMut(&str, Skipped),
    ) -> Result<Option<Id>> {
        let mut buffer = [0; MAX_NAME];
        let name = checked_name(self.read(stored.name.clone(), &mut buffer)?)?;
        let is_named = |&id: &Id| graph.name(id) == name.as_bytes();
        let is_frozen = |id: Id| graph.slot(id).code() == Code::Frozen && is_named(&id);
        let reason = match written_leaves(graph).find(is_named) {
            Some(id) if stored.fits(graph, id) => return Ok(Some(id)),
            Some(_) => Skipped::Shape,
            None if (0..graph.next_id()).any(is_frozen) => Skipped::Frozen,
            None => Skipped::NotInGraph,
        };
        skipped(name, reason);
        Ok(None)
    }

    #[inline(never)]
    fn copy_leaf(&mut self, stored: &Stored, graph: &Graph, id: Id) -> Result<()> {
        self.copy(stored.data.clone(), &leaf_tensor(graph, id))
    }

    #[inline(never)]
    fn copy_role(&mut self, data: Range<usize>, address: *mut f32) -> Result<()> {
        // SAFETY: the role has the size of its parameter, as `data` has, and lies in the graph's own arena.
        let role = unsafe { core::slice::from_raw_parts_mut(address.cast(), data.len()) };
        self.read(data, role).map(drop)
    }

    /// Copies f32 values in row-major order into a parameter or a state of a planned graph.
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
            require(stored.fits(graph, id), Error::Malformed)?;
            for (role, data) in lasting::roles(graph, id).iter().zip(&stored.roles) {
                let Some(address) = *role else { continue };
                require(data.len() == stored.data.len(), Error::Malformed)?;
                if copies && !data.is_empty() {
                    slot.copy_role(data.clone(), address)?;
                }
            }
            if copies { slot.copy_leaf(stored, graph, id) } else { Ok(()) }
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
            if let Some(id) = slot.find_match(stored, graph, skipped)? {
                slot.copy_leaf(stored, graph, id)?;
                restored += 1;
            }
            Ok(())
        })?;
        for name in written_leaves(graph).map(|id| graph.name(id)) {
            let mut is_stored = false;
            self.walk(saved, &mut |slot, stored| {
                is_stored |= slot.is_named(stored, name)?;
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
    #[inline(never)]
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
