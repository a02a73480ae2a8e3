//! A compiled model's RAM, and starting it afresh.
//!
//! ```text
//! State | the address of each port, during a run | parameters and states | the optimiser's state | scratch
//! ```
//!
//! It has one layout on every target, and holds no address between runs, so it may then be moved.
#![allow(unsafe_code)]

use super::optimizer::is_size_below;
use super::persistent::{PersistentTable, Persistents, Progress};
use super::routine::Routine;
use crate::error::{Error, Result, require};

/// An address in eight bytes.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Address<T>(pub T);

/// The start of the RAM.
#[repr(C)]
pub(crate) struct State {
    /// The routine that is part-way through, or null.
    pub(super) routine: Address<*const Routine>,
    /// C's callback round each step, and its context.
    hook: [Address<*mut ()>; 2],
    pub(super) progress: Progress,
    /// `READY` once the model has been set up.
    seal: u32,
    /// The next step's first word.
    pub(super) cursor: u32,
    pub(super) samples: u16,
    /// Where they are taken one at a time: the sample in hand, and the sum of the losses of those before.
    pub(super) sample: u16,
    pub(super) losses: f32,
}

const READY: u32 = 0x6274_7264;
pub(crate) const STATE_BYTES: usize = 56;
#[cfg(feature = "host")]
pub(crate) const PORT_BYTES: usize = size_of::<Address<*mut u8>>();
const _: () = assert!(size_of::<State>() == STATE_BYTES);

/// What a model's RAM starts as.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Initial {
    /// The first values of the parameters and states, and of the optimiser's state unless that is all zeros.
    pub values: *const u32,
    /// Where those go in the RAM, and how many words they are.
    pub offset: u32,
    /// See `offset`.
    pub count: u32,
    /// How many words of zeros follow them.
    pub zeros: u32,
    /// The words of `Progress`.
    pub progress: [u32; 4],
}

/// One model's RAM.
//
// Invariant M: it is aligned to 8, is as large as its routines' headers say, is used with the constants of one
// compiled model alone, and nothing else uses it while a call runs.
#[derive(Clone, Copy)]
pub(crate) struct Ram(pub(super) *mut State);

impl Ram {
    /// # Safety
    /// Invariant M holds for as long as the result is used.
    #[inline(always)]
    pub unsafe fn of(ram: *mut u8) -> Self {
        Self(ram.cast())
    }

    #[inline(always)]
    pub fn at(self, offset: usize) -> *mut u8 {
        self.0.cast::<u8>().wrapping_add(offset)
    }

    /// The result must be gone before this is called again, or a step or a callback runs.
    #[inline(always)]
    pub(super) unsafe fn state<'s>(self) -> &'s mut State {
        // SAFETY: M, and any bytes are a valid state.
        unsafe { &mut *self.0 }
    }

    /// Whatever the RAM held, it then holds the model as it was compiled.
    ///
    /// # Safety
    /// `initial` is this model's.
    pub unsafe fn init(self, initial: &Initial) {
        let [updates, pending, training_runs, learning_rate] = initial.progress;
        let progress =
            Progress { updates, pending, training_runs, learning_rate: f32::from_bits(learning_rate) };
        let (routine, hook) = (Address(core::ptr::null()), [Address(core::ptr::null_mut()); 2]);
        // SAFETY: the state, the values and the zeros lie in the RAM (M).
        unsafe {
            self.0.write(State {
                routine,
                hook,
                progress,
                seal: READY,
                cursor: 0,
                samples: 0,
                sample: 0,
                losses: 0.0,
            });
            let first = self.at(initial.offset as usize).cast::<u32>();
            if initial.count != 0 {
                first.copy_from_nonoverlapping(initial.values, initial.count as usize);
            }
            first.add(initial.count as usize).write_bytes(0, initial.zeros as usize);
        }
    }

    pub fn is_ready(self) -> bool {
        // SAFETY: M. It only reads, so a shared borrow of the RAM will do.
        unsafe { (*self.0).seal == READY }
    }

    /// Fails unless the model is set up, and between runs.
    #[inline(never)]
    pub fn require_idle(self) -> Result<()> {
        require(self.is_ready(), Error::Uninitialized)?;
        // SAFETY: as in `is_ready`.
        require(unsafe { (*self.0).routine.0 }.is_null(), Error::Running)
    }

    pub fn set_learning_rate(self, learning_rate: f32) -> Result<()> {
        self.require_idle()?;
        require(is_size_below(learning_rate, f32::INFINITY), Error::Argument)?;
        // SAFETY: the state is written at once.
        unsafe { self.state() }.progress.learning_rate = learning_rate;
        Ok(())
    }

    /// Two addresses that are kept for the caller. They are null after `init`.
    pub fn hook(self) -> Result<[*mut (); 2]> {
        require(self.is_ready(), Error::Uninitialized)?;
        // SAFETY: the state is read at once.
        Ok(unsafe { self.state() }.hook.map(|Address(address)| address))
    }

    pub fn set_hook(self, hook: [*mut (); 2]) -> Result<()> {
        require(self.is_ready(), Error::Uninitialized)?;
        // SAFETY: the state is written at once.
        unsafe { self.state() }.hook = hook.map(Address);
        Ok(())
    }

    /// The start of the scratch, which has at least a byte for each persistent tensor.
    pub fn scratch(self, initial: &Initial) -> *mut u8 {
        self.at(initial.offset as usize + (initial.count + initial.zeros) as usize * size_of::<u32>())
    }

    /// Lends the persistent tensors, between runs. If `visit` leaves them part old and part new, the model needs
    /// `init` again.
    ///
    /// # Safety
    /// `table` is this model's, and `visit` uses the RAM only through what it is given.
    #[inline(always)]
    pub unsafe fn with_persistents<T>(
        self,
        table: &PersistentTable,
        visit: impl FnOnce(&mut Persistents) -> Result<T>,
    ) -> Result<T> {
        self.require_idle()?;
        // SAFETY: the compiler's table meets P1 to P3 for this RAM, and its tensors lie beyond the state.
        unsafe {
            let mut persistents = Persistents::new(table, self.at(0), &mut (*self.0).progress);
            let outcome = visit(&mut persistents);
            if persistents.is_spoilt() {
                (*self.0).seal = 0;
            }
            outcome
        }
    }
}
