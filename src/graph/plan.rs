//! The memory plan: lifetimes give every value an offset in one arena.
//!
//! An entry runs a subset of the nodes in their order, so one plan over all of them serves every entry.

use super::gaps::Gaps;
use super::node::{Id, LastUser, NO_ID, Slot, mark};
use super::op::Storage;
use super::{Code, Phase, RawGraph};
use crate::error::{Error, Result, require};
use crate::tensor::ranges_meet;

/// The alignment of a graph's arena. It suits the node storage too.
pub const TENSOR_ARENA_ALIGN: usize = 16;
/// The alignment of a graph's arena. It suits the node storage too.
pub const ARENA_ALIGN: usize = TENSOR_ARENA_ALIGN;

fn footprint(slot: &Slot) -> usize {
    (slot.tensor.bytes + (ARENA_ALIGN - 1)) & !(ARENA_ALIGN - 1)
}

/// Whether node `id` has arena memory of its own, which others may use before or after it.
#[inline(never)]
fn is_temporary(slot: &Slot, id: Id) -> bool {
    // A kept scalar, such as the loss, would split the free space in two for good.
    let is_kept_scalar = slot.last_user == LastUser::CALLER && slot.tensor.bytes <= ARENA_ALIGN;
    slot.base == id && matches!(slot.op.storage, Storage::Arena | Storage::ViewOrArena) && !is_kept_scalar
}

impl RawGraph<'_> {
    pub fn arena_bytes(&mut self) -> Result<usize> {
        self.status()?;
        if self.is_planned() {
            return Ok(self.arena_size);
        }
        self.find_lifetimes();
        let bytes = self.lay_out(core::ptr::null_mut());
        if bytes > isize::MAX as usize { self.fail(Error::Overflow, NO_ID) } else { Ok(bytes) }
    }

    /// # Safety
    /// `arena` is null or valid for `bytes` bytes, and nothing else uses them while the graph lasts.
    pub(crate) unsafe fn plan(&mut self, arena: *mut u8, bytes: usize) -> Result<()> {
        let needed = self.arena_bytes()?;
        self.require_names()?;
        if let Err(error) = self.check_arena(arena, bytes, needed) {
            if let Some(failure) = self.note(error, NO_ID) {
                failure.figure = needed;
            }
            return Err(error);
        }
        self.lay_out(arena);
        // SAFETY: the persistent part lies inside the arena.
        unsafe { arena.write_bytes(0, self.persistent_bytes) };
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

    /// Sets each node's last user.
    fn find_lifetimes(&mut self) {
        for slot in self.slots_mut() {
            slot.last_user = LastUser::NOBODY;
            slot.marks &= !mark::KEPT;
        }
        for id in (0..self.next_id()).rev() {
            let slot = self.slot(id);
            let operands = slot.operands;
            // What a group or a carry is given is meant to be read.
            let operand_marks = if matches!(slot.code(), Code::Group | Code::Carry) { mark::KEPT } else { 0 };
            let unused = slot.last_user == LastUser::NOBODY;
            if unused && slot.has(mark::DERIVED) && !slot.has(mark::OUTPUT) && !slot.is_effect() {
                continue;
            }
            if unused || self.keeps_values || slot.has(mark::OUTPUT | mark::KEPT) || slot.op.commit.is_some()
            {
                self.extend_life(id, LastUser::CALLER, mark::KEPT);
            }
            operands.iter().for_each(|&input| self.extend_life(input, LastUser::node(id), operand_marks));
        }
    }

    /// Does nothing for `NO_ID`.
    #[inline(never)]
    fn extend_life(&mut self, id: Id, user: LastUser, marks: u8) {
        let Some(slot) = self.slots_mut().get_mut(usize::from(id)) else { return };
        slot.marks |= marks;
        slot.last_user = slot.last_user.max(user);
        let base = slot.base;
        let base = self.slot_mut(base);
        base.last_user = base.last_user.max(user);
    }

    /// Gives every value its address, and returns the arena's size.
    fn lay_out(&mut self, arena: *mut u8) -> usize {
        let mut gaps = Gaps::default();
        for id in 0..self.next_id() {
            let slot = self.slot_mut(id);
            if slot.base == id && !slot.is_leaf() && !is_temporary(slot, id) {
                slot.tensor.data = arena.wrapping_add(gaps.take(footprint(slot))).cast();
            }
        }
        self.persistent_bytes = gaps.peak;
        for id in 0..self.next_id() {
            let slot = self.slot(id);
            if slot.last_user == LastUser::NOBODY {
                continue;
            }
            let reused = self.reusable(slot, id);
            let mut data = slot.tensor.data;
            if is_temporary(slot, id) {
                data = reused.map_or_else(
                    || arena.wrapping_add(gaps.take(footprint(slot))).cast(),
                    |base| base.tensor.data,
                );
            }
            for (position, &input) in slot.inputs().iter().enumerate() {
                if let Some(dying) = self.dying_base(input, id)
                    && reused.is_none_or(|reused| reused.base != dying.base)
                    && slot
                        .operands
                        .iter()
                        .take(position)
                        .all(|&earlier| self.slot(earlier).base != dying.base)
                {
                    gaps.release(dying.tensor.data.addr().wrapping_sub(arena.addr()), footprint(dying));
                }
            }
            self.slot_mut(id).tensor.data = data;
        }
        gaps.peak
    }

    /// The node that holds `input`, if its memory is free once `user` has run.
    #[inline(never)]
    fn dying_base(&self, input: Id, user: Id) -> Option<&Slot> {
        let id = self.slot(input).base;
        Some(self.slot(id)).filter(|base| base.last_user == LastUser::node(user) && is_temporary(base, id))
    }

    /// The lowest dying operand that a temporary node can write over.
    #[inline(never)]
    fn reusable(&self, slot: &Slot, id: Id) -> Option<&Slot> {
        let (out, inputs) = (&slot.tensor.desc, slot.inputs());
        let mut best: Option<&Slot> = None;
        for &candidate in inputs {
            let Some(base) = self.dying_base(candidate, id) else { continue };
            // Every operand in that memory must lie exactly as the result will.
            let lines_up = |(position, &input): (usize, &Id)| {
                let input = self.slot(input);
                let layout = &input.tensor.desc;
                input.base != base.base
                    || (slot.op.in_place >> position & 1 != 0
                        && (layout.offset, layout.dtype) == (0, out.dtype)
                        && layout.same_shape(out)
                        && layout.same_strides(out))
            };
            if is_temporary(slot, id)
                && base.tensor.bytes == slot.tensor.bytes
                && best.is_none_or(|best| base.tensor.data < best.tensor.data)
                && inputs.iter().enumerate().all(lines_up)
            {
                best = Some(base);
            }
        }
        best
    }

    /// For a planned node with arena memory of its own: its offset, its size, and the last node that uses it.
    #[cfg(any(feature = "host", feature = "gpu"))]
    pub(crate) fn placement(&self, id: Id) -> Option<(usize, usize, Id)> {
        let slot = self.slot(id);
        let offset = slot.tensor.data.addr().wrapping_sub(self.arena.addr());
        let last_user = slot.last_user.last_live(self.last_id())?;
        (slot.base == id && !slot.is_leaf()).then_some((offset, footprint(slot), last_user))
    }
}
