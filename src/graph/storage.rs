//! The graph's state, and its nodes in the caller's storage.

use super::entry::Selection;
use super::failure::Failure;
use super::leaf_index::{EMPTY_INDEX, OptionalIndex};
use super::node::{Id, NO_ID, NODE_BYTES, Node, Slot, mark};
use super::optimizer::Optimizer;
use crate::error::{Error, Result, require};
use crate::kernel::step::Context;
use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Recording,
    /// Recording failed. Later calls only count the storage that they would need.
    Stuck,
    /// Planned, with no values to read.
    Idle,
    Running,
    /// The values of the selected entry can be read.
    Finished,
}

/// A graph's state. Rust holds it in a `Graph`, and C in a `tensor_graph_t`.
//
// Small fields come first, where Thumb's short instructions reach them.
#[repr(C)]
pub(crate) struct RawGraph<'a> {
    pub(crate) phase: Phase,
    pub(super) keeps_values: bool,
    /// Slots that are initialised; never more than the storage holds.
    len: Id,
    /// The next node of the run in progress.
    pub(super) cursor: Id,
    /// How many dropout nodes there are, so that each draws its own mask.
    pub(crate) dropouts: u16,
    pub(super) parameters: u16,
    pub(crate) selection: Selection,
    pub(crate) context: Context,
    pub(super) slots: NonNull<Slot>,
    /// The storage's size, less the names that were put at its end.
    pub(super) storage_size: usize,
    /// What those names take, or would have taken.
    name_bytes: usize,
    /// Slots that the calls so far ask for. It depends on the calls alone, and is at least `len`.
    pub(super) demand: u32,
    /// Slots that a reverse pass over everything recorded may need.
    pub(super) gradient_demand: u32,
    /// Addresses that cover every leaf, to spare most overlap searches.
    pub(super) leaf_hull: Range<usize>,
    pub(super) leaf_index: OptionalIndex,
    /// The CRC of the values that loading copied from a model file, or 0 if there was none.
    pub(crate) origin: u32,
    pub(crate) arena: *mut u8,
    /// The bytes of the arena that the plan uses; the first `persistent_bytes` carry over from run to run.
    pub(crate) arena_size: usize,
    pub(crate) persistent_bytes: usize,
    pub(super) failure: Failure,
    pub(crate) optimizer: Option<Optimizer>,
    #[cfg(feature = "gpu")]
    pub(crate) backend: Option<std::boxed::Box<dyn super::backend::Backend>>,
    #[cfg(feature = "gpu")]
    pub(crate) write_back: super::backend::WriteBack,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> RawGraph<'a> {
    pub fn new(storage: &'a mut [u8]) -> Result<Self> {
        // SAFETY: an exclusive slice, borrowed for `'a`. A slot has no padding, so the bytes stay initialised.
        unsafe { Self::from_raw(storage.as_mut_ptr(), storage.len()) }
    }

    /// # Safety
    /// `storage` is valid for `bytes` bytes, and nothing else uses them during `'a`.
    #[inline]
    pub(crate) unsafe fn from_raw(storage: *mut u8, bytes: usize) -> Result<Self> {
        require(bytes == 0 || !storage.is_null(), Error::NullPointer)?;
        require(bytes == 0 || storage.cast::<Slot>().is_aligned(), Error::Misaligned)?;
        require(storage.addr().checked_add(bytes).is_some(), Error::Overflow)?;
        Ok(Self {
            slots: NonNull::new(storage.cast()).filter(|_| bytes != 0).unwrap_or(NonNull::dangling()),
            storage_size: bytes,
            name_bytes: 0,
            len: 0,
            demand: 0,
            gradient_demand: 0,
            parameters: 0,
            dropouts: 0,
            leaf_hull: Range { start: usize::MAX, end: 0 },
            leaf_index: EMPTY_INDEX,
            origin: 0,
            keeps_values: false,
            arena: core::ptr::null_mut(),
            arena_size: 0,
            persistent_bytes: 0,
            phase: Phase::Recording,
            selection: Selection::NONE,
            cursor: 0,
            context: Context::PREDICTING,
            optimizer: None,
            failure: Failure::NONE,
            #[cfg(feature = "gpu")]
            backend: None,
            #[cfg(feature = "gpu")]
            write_back: Default::default(),
            borrow: PhantomData,
        })
    }

    pub fn storage_bytes(&self) -> usize {
        (self.demand as usize).saturating_mul(NODE_BYTES).saturating_add(self.name_bytes)
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &[Slot] {
        // SAFETY: the first `len` slots are initialised, and the graph alone uses them.
        unsafe { NonNull::slice_from_raw_parts(self.slots, self.len.into()).as_ref() }
    }

    #[inline(always)]
    pub(super) fn slots_mut(&mut self) -> &mut [Slot] {
        // SAFETY: as for `slots`.
        unsafe { NonNull::slice_from_raw_parts(self.slots, self.len.into()).as_mut() }
    }

    /// The id that the next node will get.
    #[inline(always)]
    pub(crate) fn next_id(&self) -> Id {
        self.len
    }

    /// Whether the storage holds this many nodes, and each can have an id.
    #[inline(always)]
    pub(super) fn has_room(&self, nodes: u32) -> bool {
        nodes <= NO_ID.into() && nodes as usize * NODE_BYTES <= self.storage_size
    }

    pub(super) fn push(&mut self, slot: &Slot) -> Result<()> {
        require(self.has_room(u32::from(self.len) + 1), Error::GraphFull)?;
        // SAFETY: the slot lies inside the storage, which is aligned.
        unsafe { self.slots.add(self.len.into()).write(*slot) };
        self.len += 1;
        Ok(())
    }

    /// Takes bytes for a name from the end of the storage.
    pub(super) fn take_storage(&mut self, bytes: usize) -> Result<*mut u8> {
        require(!self.is_planned(), Error::AlreadyPlanned)?;
        self.name_bytes = self.name_bytes.saturating_add(bytes);
        self.claim(0)?;
        require(bytes <= self.storage_size - self.demand as usize * NODE_BYTES, Error::GraphFull)?;
        self.shrink_storage(bytes);
        Ok(self.slots.as_ptr().cast::<u8>().wrapping_add(self.storage_size))
    }

    /// The node that was appended last.
    #[inline(always)]
    pub(super) fn last_id(&self) -> Id {
        self.len.wrapping_sub(1)
    }

    pub(crate) fn storage_range(&self) -> Range<usize> {
        self.slots.addr().get()..(self.slots.addr().get() + self.storage_size).wrapping_add(self.name_bytes)
    }

    /// Live graphs have different storage, and so different tags, unless they lie 16 GiB apart.
    pub(super) fn tag(&self) -> u32 {
        (self.slots.addr().get() >> 2) as u32
    }

    pub(crate) fn handle(&self, id: Id) -> Node {
        let needs_gradient =
            self.slots().get(usize::from(id)).is_some_and(|slot| slot.has(mark::NEEDS_GRADIENT));
        Node::new(self.tag(), id, needs_gradient)
    }

    #[inline(always)]
    pub(crate) fn resolve(&self, node: Node) -> Result<Id> {
        require(self.owns(node), Error::ForeignNode).map(|()| node.id())
    }

    #[inline(never)]
    pub(super) fn owns(&self, node: Node) -> bool {
        node.id() < self.len && self.handle(node.id()) == node
    }

    pub(crate) fn is_planned(&self) -> bool {
        !matches!(self.phase, Phase::Recording | Phase::Stuck)
    }

    /// Fails unless the graph is planned, and between runs.
    pub(crate) fn require_between_runs(&self) -> Result<()> {
        require(self.is_planned(), Error::NotPlanned)?;
        require(self.phase != Phase::Running, Error::Running)
    }

    #[inline(never)]
    pub(crate) fn slot(&self, id: Id) -> &Slot {
        &self.slots()[usize::from(id)]
    }

    #[inline(never)]
    pub(crate) fn slot_mut(&mut self, id: Id) -> &mut Slot {
        &mut self.slots_mut()[usize::from(id)]
    }
}
