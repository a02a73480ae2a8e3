//! The memory plan: lifetimes give every value an offset in one arena.
//!
//! An entry runs a subset of the nodes in their order, so one plan over all of them serves every entry.

use super::gaps::Gaps;
use super::node::{Id, NO_ID, Slot, mark};
use super::op::Storage;
use super::{Code, Graph, Phase};
use crate::error::{Error, Result, require};
use crate::tensor::ranges_meet;

/// The alignment of a graph's arena. It suits the node storage too.
pub const TENSOR_ARENA_ALIGN: usize = 16;
/// The alignment of a graph's arena. It suits the node storage too.
pub const ARENA_ALIGN: usize = TENSOR_ARENA_ALIGN;

/// The last user of a value that is kept.
const FOREVER: Id = Id::MAX;

fn footprint(slot: &Slot) -> usize {
    slot.tensor.bytes.next_multiple_of(ARENA_ALIGN)
}

impl<'a> Graph<'a> {
    /// The size of the arena that [`plan`](Self::plan) needs. It is the same on every target.
    pub fn arena_bytes(&mut self) -> Result<usize> {
        self.status()?;
        if self.is_planned() {
            return Ok(self.arena_size);
        }
        self.find_lifetimes();
        let bytes = self.lay_out(core::ptr::null_mut());
        if bytes > isize::MAX as usize { self.fail(Error::Overflow, NO_ID) } else { Ok(bytes) }
    }

    /// Ends recording, and lays the values out in `arena`, which must be aligned to [`ARENA_ALIGN`].
    /// Its contents do not matter. If it is too small, the graph can be planned again with a larger one.
    pub fn plan(&mut self, arena: &'a mut [u8]) -> Result<()> {
        // SAFETY: an exclusive slice, borrowed for `'a`.
        unsafe { self.plan_raw(arena.as_mut_ptr(), arena.len()) }
    }

    /// # Safety
    /// `arena` is null or valid for `bytes` bytes, and nothing else uses them during `'a`.
    pub(crate) unsafe fn plan_raw(&mut self, arena: *mut u8, bytes: usize) -> Result<()> {
        let needed = self.arena_bytes()?;
        if let Err(error) = self.check_arena(arena, bytes, needed) {
            if let Some(failure) = self.note(error, NO_ID) {
                failure.figure = needed;
            }
            return Err(error);
        }
        self.lay_out(arena);
        // SAFETY: the lasting part lies inside the arena.
        unsafe { arena.write_bytes(0, self.lasting_bytes) };
        (self.arena, self.arena_size, self.phase) = (arena, needed, Phase::Idle);
        Ok(())
    }

    fn check_arena(&self, arena: *mut u8, bytes: usize, needed: usize) -> Result<()> {
        require(!self.is_planned(), Error::AlreadyPlanned)?;
        require(bytes >= needed, Error::BufferTooSmall)?;
        require(needed == 0 || !arena.is_null(), Error::NullPointer)?;
        require(needed == 0 || arena.addr().is_multiple_of(ARENA_ALIGN), Error::Misaligned)?;
        let range = arena.addr()..arena.addr().checked_add(needed).ok_or(Error::Overflow)?;
        require(!ranges_meet(&range, &self.storage_range()), Error::Overlap)?;
        for slot in self.slots().iter().filter(|slot| slot.is_leaf() && slot.code() != Code::Input) {
            let leaf = slot.tensor.check()?;
            require(!ranges_meet(&range, &(leaf.start..leaf.end)), Error::Overlap)?;
        }
        Ok(())
    }

    /// Sets each node's `link` to its last user, or 0 if it never runs.
    fn find_lifetimes(&mut self) {
        for slot in self.slots_mut() {
            slot.link = 0;
            slot.marks &= !mark::KEPT;
        }
        for id in (0..self.next_id()).rev() {
            let slot = self.slot(id);
            let operands = slot.operands;
            // What a group or a carry is given is meant to be read.
            let keeps_operands = matches!(slot.code(), Code::Group | Code::Carry);
            let unused = slot.link == 0;
            if unused && slot.has(mark::DERIVED) && !slot.has(mark::OUTPUT) && !slot.is_effect() {
                continue;
            }
            if unused || self.keeps_values || slot.has(mark::OUTPUT | mark::KEPT) || slot.op.commit.is_some()
            {
                self.slot_mut(id).marks |= mark::KEPT;
                self.extend_life(id, FOREVER);
            }
            for input in operands.into_iter().take_while(|&input| input != NO_ID) {
                self.extend_life(input, id);
                if keeps_operands {
                    self.slot_mut(input).marks |= mark::KEPT;
                }
            }
        }
    }

    fn extend_life(&mut self, id: Id, user: Id) {
        for id in [id, self.slot(id).base] {
            let slot = self.slot_mut(id);
            slot.link = slot.link.max(user);
        }
    }

    /// Whether the node has arena memory of its own, which others may use before or after it.
    fn is_temporary(&self, id: Id) -> bool {
        let slot = self.slot(id);
        // A kept scalar, such as the loss, would split the free space in two for good.
        let is_kept_scalar = slot.link == FOREVER && slot.tensor.bytes <= ARENA_ALIGN;
        slot.base == id && matches!(slot.op.storage, Storage::Arena | Storage::ViewOrArena) && !is_kept_scalar
    }

    /// Gives every value its address, and returns the arena's size.
    fn lay_out(&mut self, arena: *mut u8) -> usize {
        let mut gaps = Gaps::new();
        for id in 0..self.next_id() {
            let slot = self.slot(id);
            if slot.base == id && !slot.is_leaf() && !self.is_temporary(id) {
                let offset = gaps.take(footprint(slot));
                self.slot_mut(id).tensor.data = arena.wrapping_add(offset).cast();
            }
        }
        self.lasting_bytes = gaps.peak;
        for id in 0..self.next_id() {
            let slot = self.slot(id);
            if slot.link == 0 {
                continue;
            }
            let mut reused = NO_ID;
            if self.is_temporary(id) {
                reused = self.reusable(id);
                self.slot_mut(id).tensor.data = match self.slots().get(usize::from(reused)) {
                    Some(base) => base.tensor.data,
                    None => arena.wrapping_add(gaps.take(footprint(slot))).cast(),
                };
            }
            let inputs = self.slot(id).inputs();
            for (position, &input) in inputs.iter().enumerate() {
                let base = self.slot(input).base;
                let repeated = inputs[..position].iter().any(|&earlier| self.slot(earlier).base == base);
                let dying = self.slot(base);
                if dying.link == id && base != reused && !repeated && self.is_temporary(base) {
                    gaps.release(dying.tensor.data.addr().wrapping_sub(arena.addr()), footprint(dying));
                }
            }
        }
        gaps.peak
    }

    /// The lowest dying operand that the node can write over, or `NO_ID`.
    fn reusable(&self, id: Id) -> Id {
        let slot = self.slot(id);
        let out = &slot.tensor.desc;
        let mut best = NO_ID;
        for &candidate in slot.inputs() {
            let base_id = self.slot(candidate).base;
            let base = self.slot(base_id);
            // Every operand in that memory must lie exactly as the result will.
            let lines_up = slot.inputs().iter().enumerate().all(|(position, &input)| {
                let (input, layout) = (self.slot(input), &self.slot(input).tensor.desc);
                input.base != base_id
                    || (slot.op.in_place >> position & 1 != 0
                        && layout.offset == 0
                        && layout.dtype == out.dtype
                        && layout.same_shape(out)
                        && layout.same_strides(out))
            });
            let is_lower =
                self.slots().get(usize::from(best)).is_none_or(|best| base.tensor.data < best.tensor.data);
            if base.link == id
                && self.is_temporary(base_id)
                && base.tensor.bytes == slot.tensor.bytes
                && lines_up
                && is_lower
            {
                best = base_id;
            }
        }
        best
    }

    /// For a planned node with arena memory of its own: its offset, its size, and the last node that uses it.
    #[cfg(feature = "std")]
    pub(crate) fn placement(&self, id: Id) -> Option<(usize, usize, Id)> {
        let slot = self.slot(id);
        let offset = slot.tensor.data.addr().wrapping_sub(self.arena.addr());
        let last_user = slot.link.min(self.next_id() - 1);
        (slot.base == id && !slot.is_leaf() && slot.link != 0).then_some((offset, footprint(slot), last_user))
    }
}
