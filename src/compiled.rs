//! What the Rust module that `baretensor compile --rust` writes is built on.
//!
//! Only [`Run`] is for programs to name. The rest changes with the compiler, and is for generated code alone.
#![allow(unsafe_code)]

use crate::error::{Error, Result, require};
use crate::format::{Checkpoints, Skipped};
use crate::runtime::model::Ram;
use crate::runtime::persistent::{Persistents, Progress};
use crate::runtime::runner::Hook;
use bytemuck::Pod;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

#[doc(hidden)]
pub use {
    crate::runtime::model::Initial,
    crate::runtime::persistent::{PersistentTable, PersistentTensor},
    crate::runtime::routine::Routine,
    crate::runtime::self_test::Trial,
    bytemuck::{cast_slice, cast_slice_mut},
};

/// A compiled model's constants. `WORDS` is the size of its RAM.
///
/// # Safety
/// They are what this version's compiler wrote for one model.
#[doc(hidden)]
pub unsafe trait Compiled<const WORDS: usize> {
    const INITIAL: &'static Initial;
    const TABLE: &'static PersistentTable;
    const PREDICT: Option<&'static Routine>;
    const ROUTINES: &'static [&'static Routine];
    const TRIALS: &'static [Trial];
}

/// Constants that are aligned for any element.
#[doc(hidden)]
#[repr(C, align(8))]
pub struct Words<const COUNT: usize>(pub [u64; COUNT]);

/// Holds the unsafe parts of a generated module, so that a crate that forbids unsafe code can use one.
#[doc(hidden)]
#[macro_export]
macro_rules! compiled_program {
    ($program:ident, $words:literal, [$($symbol:ident,)*], $($constant:item)*) => {
        unsafe extern "Rust" {
            $(fn $symbol();)*
        }
        // SAFETY: only the compiler writes this call, and its symbols link only with its own version.
        unsafe impl $crate::compiled::Compiled<$words> for $program {
            $($constant)*
        }
    };
}

/// A compiled model's RAM. It sets itself up on first use, so that a new one is all zeros and takes no flash.
#[doc(hidden)]
#[repr(C, align(8))]
pub struct Memory<P, const WORDS: usize> {
    words: [MaybeUninit<u64>; WORDS],
    program: PhantomData<fn() -> P>,
}

impl<P: Compiled<WORDS>, const WORDS: usize> Memory<P, WORDS> {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { words: [MaybeUninit::new(0); WORDS], program: PhantomData }
    }

    fn ram(&mut self) -> Ram {
        // SAFETY: it is aligned and has the program's size, and each use of the result borrows `self`.
        unsafe { Ram::of(self.words.as_mut_ptr().cast()) }
    }

    /// Nothing may write through the result.
    fn shared_ram(&self) -> Ram {
        // SAFETY: as in `ram`.
        unsafe { Ram::of(self.words.as_ptr().cast_mut().cast()) }
    }

    pub fn init(&mut self) {
        // SAFETY: it is this model's.
        unsafe { self.ram().init(P::INITIAL) }
    }

    fn ready(&mut self) -> Ram {
        if !self.ram().is_ready() {
            self.init();
        }
        self.ram()
    }

    /// Each of the inputs and outputs must have exactly its port's size.
    pub fn start<'r, const INPUTS: usize, const OUTPUTS: usize>(
        &'r mut self,
        routine: usize,
        samples: usize,
        inputs: [&'r [u8]; INPUTS],
        outputs: [&'r mut [u8]; OUTPUTS],
    ) -> Result<Run<'r>> {
        let (ram, routine) = (self.ready(), *P::ROUTINES.get(routine).ok_or(Error::Argument)?);
        let (inputs, outputs) =
            (inputs.map(|input| core::ptr::from_ref(input).cast_mut()), outputs.map(core::ptr::from_mut));
        let given = || inputs.iter().chain(&outputs);
        // SAFETY: the routine is this model's. The run borrows the buffers, whose sizes are checked here.
        unsafe {
            let header = routine.header();
            require((header.inputs, header.outputs) == (INPUTS, OUTPUTS), Error::Argument)?;
            require((header.fewest..=header.most).contains(&samples), Error::Batch)?;
            let mut sizes = given().zip(routine.ports());
            require(
                sizes.all(|(buffer, port)| buffer.len() == port.bytes_for(header, samples)),
                Error::ShapeMismatch,
            )?;
            ram.start(routine, samples, |index, _| {
                given().nth(index).map_or(core::ptr::null_mut(), |buffer| buffer.cast())
            })?;
        }
        Ok(Run { ram, outcome: Ok(false), borrow: PhantomData })
    }

    /// Starts predicting from the inputs' rooms into the outputs'.
    pub fn start_in_place(&mut self) -> Result<Run<'_>> {
        let (ram, routine) = (self.ready(), P::PREDICT.ok_or(Error::Argument)?);
        // SAFETY: the routine is this model's, and each of its ports has room in the RAM, which the run borrows.
        unsafe { ram.start(routine, 1, |_, port| ram.at(port.room)) }?;
        Ok(Run { ram, outcome: Ok(false), borrow: PhantomData })
    }

    /// The room of one of predicting's inputs or outputs, which must be `COUNT` values.
    pub fn room<T: Pod, const COUNT: usize>(&self, port: usize) -> &[T; COUNT] {
        // SAFETY: a room is plain, initialised bytes of the RAM, which the result borrows.
        unsafe { &*Self::find_room(self.shared_ram(), port) }
    }

    pub fn room_mut<T: Pod, const COUNT: usize>(&mut self, port: usize) -> &mut [T; COUNT] {
        // SAFETY: as in `room`.
        unsafe { &mut *Self::find_room(self.ready(), port) }
    }

    fn find_room<T, const COUNT: usize>(ram: Ram, port: usize) -> *mut [T; COUNT] {
        if COUNT == 0 {
            return core::ptr::dangling_mut();
        }
        // SAFETY: the routine is this model's.
        let port = P::PREDICT.and_then(|routine| unsafe { routine.ports() }.get(port));
        let room = port
            .filter(|port| port.bytes == size_of::<[T; COUNT]>())
            .map(|port| ram.at(port.room).cast::<[T; COUNT]>());
        room.filter(|room| room.is_aligned()).expect("generated code names a room by its own type")
    }

    pub fn set_learning_rate(&mut self, learning_rate: f32) -> Result<()> {
        self.ready().set_learning_rate(learning_rate)
    }

    fn with_persistents<T>(&mut self, visit: impl FnOnce(&mut Persistents) -> Result<T>) -> Result<T> {
        // SAFETY: the table is this model's, and `self` is borrowed, so `visit` has no other way to the RAM.
        unsafe { self.ready().with_persistents(P::TABLE, visit) }
    }

    pub fn parameter(&self, name: &str) -> Result<&[f32]> {
        let ram = self.shared_ram();
        let start = match ram.require_idle() {
            // The initial values are an image of that part of the RAM.
            Err(Error::Uninitialized) => {
                P::INITIAL.values.cast::<u8>().cast_mut().wrapping_sub(P::INITIAL.offset as usize)
            }
            outcome => outcome.map(|()| ram.at(0))?,
        };
        // SAFETY: the table is this model's, and `find` only reads. The values lie in the constants, or in the RAM,
        // which the result borrows.
        unsafe {
            let mut unused = Progress::default();
            Ok(&*core::ptr::from_ref(Persistents::new(P::TABLE, start, &mut unused).find(name.as_bytes())?))
        }
    }

    pub fn reset_state(&mut self, name: Option<&str>) -> Result<()> {
        self.with_persistents(|tensors| tensors.reset(name.map(str::as_bytes)))
    }

    pub fn checkpoint_bytes(&mut self, note_bytes: usize) -> Result<usize> {
        self.with_persistents(|tensors| Checkpoints::size_for(tensors, note_bytes))
    }

    pub fn save(&mut self, checkpoints: &mut Checkpoints, note: &[u8]) -> Result<()> {
        self.with_persistents(|tensors| checkpoints.save_from(tensors, note))
    }

    pub fn restore(&mut self, checkpoints: &mut Checkpoints, note: &mut [u8]) -> Result<usize> {
        self.with_persistents(|tensors| checkpoints.restore_into(tensors, note))
    }

    pub fn restore_by_name(
        &mut self,
        checkpoints: &mut Checkpoints,
        skipped: &mut dyn FnMut(&str, Skipped),
    ) -> Result<usize> {
        let ram = self.ready();
        // SAFETY: as in `with_persistents`. The scratch is initialised, and lies apart from the tensors.
        unsafe {
            let scratch = core::slice::from_raw_parts_mut(ram.scratch(P::INITIAL), P::TABLE.count);
            ram.with_persistents(P::TABLE, |tensors| {
                checkpoints.restore_by_name_into(tensors, scratch, skipped)
            })
        }
    }

    pub fn self_test(&mut self) -> Result<()> {
        // SAFETY: they are this model's.
        unsafe { self.ram().self_test(P::INITIAL, P::TRIALS) }
    }
}

/// A compiled model's run in progress. Dropping one that is part-way through finishes it. If one is leaked instead,
/// the model gives [`Error::Running`] until its `init`.
#[must_use = "a run computes nothing until it is advanced, finished or dropped"]
pub struct Run<'r> {
    ram: Ram,
    /// Whether it has finished, or why it failed.
    outcome: Result<bool>,
    borrow: PhantomData<&'r mut u8>,
}

// SAFETY: it stands for an exclusive borrow of the model and for borrows of plain values, which are all `Send`.
unsafe impl Send for Run<'_> {}

impl Run<'_> {
    /// Executes at most `steps` more steps, and returns whether the run has finished. Slices give the same bits as a
    /// whole run.
    pub fn advance(&mut self, steps: usize) -> Result<bool> {
        self.proceed(steps, None)
    }

    /// As [`advance`](Self::advance). `hook` gets the index of each step's layer in the model's `LAYERS`: with false
    /// before the step, and with true after it. If it panics, the run is abandoned, and the model gives
    /// [`Error::Running`] until its `init`.
    pub fn advance_with(&mut self, steps: usize, mut hook: impl FnMut(usize, bool)) -> Result<bool> {
        self.proceed(steps, Some(&mut hook))
    }

    /// Executes the rest.
    pub fn finish(mut self) -> Result<()> {
        self.advance(usize::MAX).map(drop)
    }

    fn proceed(&mut self, steps: usize, hook: Hook) -> Result<bool> {
        if self.outcome == Ok(false) {
            // A hook that unwinds may skip a step, such as the check of the labels, so no later step may run.
            self.outcome = Err(Error::Running);
            self.outcome = self.ram.advance(steps, hook);
        }
        self.outcome
    }
}

impl core::fmt::Debug for Run<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.debug_struct("Run").field("outcome", &self.outcome).finish_non_exhaustive()
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        // A caller that wants the error calls `finish`.
        let _ = self.advance(usize::MAX);
    }
}
