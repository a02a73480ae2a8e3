//! The names of nodes.
//!
//! A node holds a short name itself. It borrows a longer one, with a hash that shows if C has since overwritten it.

use super::node::{Id, Slot};
use super::{Node, RawGraph};
use crate::error::{Error, Result, require};
use core::mem::offset_of;

/// The longest name that a node copies, on every target: what fits in a `Name` on a 32-bit one.
const COPIED: usize = 3 * size_of::<u32>() - 1;
/// The bytes that a leaf has spare at the end of its attributes, where a longer name can start.
pub(super) const LEAF_EXTRA: usize = 6;
/// The place, in a slot, of the length of the name that ends just before it, or of `BORROWED`.
const TAG: usize = size_of::<Slot>() - 1;
const BORROWED: u8 = u8::MAX;

const _: () = assert!(offset_of!(Slot, name) + size_of::<Name>() == size_of::<Slot>());
const _: () =
    assert!(offset_of!(Slot, attributes) + size_of::<super::op::Attributes>() == offset_of!(Slot, name));

/// The end of a slot. Its fields mean something only if its last byte is `BORROWED`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Name {
    address: *const u8,
    length: usize,
    seal: usize,
}

impl Name {
    pub const EMPTY: Self = Self { address: core::ptr::null(), length: 0, seal: 0 };
}

/// Three bytes of hash, and `BORROWED` last. Any change to two adjacent bytes of the name alters it.
#[inline(never)]
fn seal(name: &[u8]) -> usize {
    let hash = name.iter().fold(0u32, |hash, &byte| hash.wrapping_mul(40_503).wrapping_add(byte.into()));
    (hash as usize | !0 << 24).to_le()
}

impl Slot {
    fn tag(&self) -> u8 {
        self.name.seal.to_ne_bytes()[size_of::<usize>() - 1]
    }

    #[inline(never)]
    pub fn name(&self) -> &[u8] {
        let (start, length) = match self.tag() {
            BORROWED => (self.name.address, self.name.length),
            copied => (
                core::ptr::from_ref(self).cast::<u8>().wrapping_add(TAG - usize::from(copied)),
                copied.into(),
            ),
        };
        // SAFETY: `set_name` put the name there, in this slot or in memory that outlives its graph.
        unsafe { core::slice::from_raw_parts(start, length) }
    }

    /// Whether its name is borrowed, and is no longer the one that was recorded.
    pub(super) fn has_lost_name(&self) -> bool {
        self.tag() == BORROWED && seal(self.name()) != self.name.seal
    }
}

impl<'a> RawGraph<'a> {
    pub(crate) fn name(&self, id: Id) -> &[u8] {
        self.slot(id).name()
    }

    #[inline(never)]
    pub(super) fn set_name(&mut self, id: Id, name: &'a [u8]) {
        let slot = self.slot_mut(id);
        if name.len() > COPIED + if slot.is_leaf() { LEAF_EXTRA } else { 0 } {
            slot.name = Name { address: name.as_ptr(), length: name.len(), seal: seal(name) };
            return;
        }
        // SAFETY: these bytes are the slot's `Name` and a leaf's spare ones, in which any bits are valid.
        unsafe {
            let tag = core::ptr::from_mut(slot).cast::<u8>().add(TAG);
            tag.write(name.len() as u8);
            tag.sub(name.len()).copy_from_nonoverlapping(name.as_ptr(), name.len());
        }
    }

    /// Copies a name and a NUL to the end of the storage, which the nodes then do without. A failure sticks.
    pub(crate) fn keep_name(&mut self, name: Result<&[u8]>) -> Option<&'a [u8]> {
        let kept = name.and_then(|name| {
            let place = self.take_storage(name.len() + 1)?;
            // SAFETY: the bytes were the graph's own for `'a`, and it never writes them again.
            unsafe {
                place.copy_from(name.as_ptr(), name.len());
                place.add(name.len()).write(0);
                Ok(core::slice::from_raw_parts(place, name.len()))
            }
        });
        kept.inspect_err(|&error| self.refuse_call(error, "a name")).ok()
    }

    fn first_lost_name(&self) -> Option<Id> {
        self.slots().iter().position(Slot::has_lost_name).map(|id| id as Id)
    }

    /// Fails, and notes the node, if a name is no longer the one that was recorded.
    #[inline(never)]
    pub(crate) fn require_names(&mut self) -> Result<()> {
        self.first_lost_name().map_or(Ok(()), |id| self.fail(Error::NameChanged, id))
    }

    pub(crate) fn find(&self, name: &[u8]) -> Result<Node> {
        self.status()?;
        require(!name.is_empty(), Error::NotFound)?;
        match self.slots().iter().position(|slot| slot.name() == name && !slot.has_lost_name()) {
            Some(id) => Ok(self.handle(id as Id)),
            None => Err(self.first_lost_name().map_or(Error::NotFound, |_| Error::NameChanged)),
        }
    }
}
