//! Changing a graph through a shared reference.
//!
//! A `RefCell` would do, but it cannot be laid over the raw graph that C holds.

use crate::Error;
use crate::graph::RawGraph;
use core::cell::{Cell, UnsafeCell};

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Free,
    Reading,
    /// As `Reading`, and a change has been refused.
    Refused,
    Changing,
}

/// It is invariant in `'a`, so nothing that lives less long can be recorded through a reference to it.
#[repr(C)]
pub(super) struct GraphCell<'a> {
    raw: UnsafeCell<RawGraph<'a>>,
    access: Cell<Access>,
}

/// Frees the cell when the outermost use of it ends.
struct Release<'c, 'a>(&'c GraphCell<'a>);

impl Drop for Release<'_, '_> {
    fn drop(&mut self) {
        if self.0.access.replace(Access::Free) == Access::Refused {
            // SAFETY: the last reference to the graph has just ended.
            let raw = unsafe { &mut *self.0.raw.get() };
            raw.refuse_call(Error::Argument, "a callback recorded while the graph was being read");
        }
    }
}

impl<'a> GraphCell<'a> {
    pub fn new(raw: RawGraph<'a>) -> Self {
        Self { raw: UnsafeCell::new(raw), access: Cell::new(Access::Free) }
    }

    /// # Safety
    /// There is room for a cell at `raw`, which nothing else is using.
    pub unsafe fn in_place(raw: *mut RawGraph<'a>) -> *mut Self {
        let cell = raw.cast::<Self>();
        // SAFETY: the graph is the cell's first field, and there is room for the other.
        unsafe { (&raw mut (*cell).access).write(Cell::new(Access::Free)) };
        cell
    }

    pub fn into_inner(self) -> RawGraph<'a> {
        self.raw.into_inner()
    }

    pub fn get_mut(&mut self) -> &mut RawGraph<'a> {
        self.raw.get_mut()
    }

    fn acquire(&self, access: Access) -> Option<Release<'_, 'a>> {
        (self.access.get() == Access::Free).then(|| {
            self.access.set(access);
            Release(self)
        })
    }

    /// `look` may run the caller's code, such as a formatter's sink or a GPU's callback, and that may use the graph.
    pub fn read<T>(&self, look: impl FnOnce(&RawGraph<'a>) -> T) -> T {
        assert!(self.access.get() != Access::Changing, "a change runs none of the caller's code");
        let _release = self.acquire(Access::Reading);
        // SAFETY: no change is under way, and none starts until the outermost reader has ended.
        look(unsafe { &*self.raw.get() })
    }

    /// Gives `None` during a `read`. The graph then gets an error, once that has ended.
    pub fn change<T>(&self, work: impl FnOnce(&mut RawGraph<'a>) -> T) -> Option<T> {
        if self.access.get() == Access::Reading {
            self.access.set(Access::Refused);
        }
        let _release = self.acquire(Access::Changing)?;
        // SAFETY: the cell was free, and lends nothing else until it is released.
        Some(work(unsafe { &mut *self.raw.get() }))
    }
}
