//! Running a routine, all at once or a few steps at a time.
#![allow(unsafe_code)]

use super::model::{Address, Ram, STATE_BYTES};
use super::optimizer::count_batch;
use super::routine::{Header, MAX_ARGUMENT_WORDS, Place, Port, Routine, Step};
use crate::error::{Error, Result, require};
use crate::kernel::copy::copy_bytes;
use crate::kernel::step::{Context, Execute, MAX_TENSORS, Work};
use crate::layout::dtype::size_shift;
use crate::tensor::{byte_range, ranges_meet};
use core::mem::MaybeUninit;

/// Hears of each step's layer: before the step with false, and after it with true.
pub(crate) type Hook<'h> = Option<&'h mut dyn FnMut(usize, bool)>;

impl Ram {
    /// Where the address of a port is kept during a run.
    #[inline(always)]
    fn port_address(self, port: usize) -> *mut *mut u8 {
        self.at(STATE_BYTES).cast::<Address<*mut u8>>().wrapping_add(port).cast()
    }

    /// Starts a run, after every check that needs no computing. `address` gives that of each input and then each
    /// output. One may be its own room in the RAM, and an output's may be null.
    ///
    /// # Safety
    /// `routine` is this model's, and outlives the run. So does the memory at each address, which has its port's
    /// size for these samples. Until the run ends, nothing else writes an input or uses an output.
    #[inline(always)]
    pub unsafe fn start(
        self,
        routine: &Routine,
        samples: usize,
        address: impl Fn(usize, &Port) -> *mut u8,
    ) -> Result<()> {
        self.require_idle()?;
        // SAFETY: R holds for the routine, and the RAM has room for the address of each port (M).
        unsafe {
            let header = routine.header();
            require((header.fewest..=header.most).contains(&samples), Error::Batch)?;
            for (index, port) in routine.ports().iter().enumerate() {
                let (given, bytes) = (address(index, port), port.bytes_for(header, samples));
                if bytes != 0 && (index < header.inputs || !given.is_null()) {
                    self.check_port(header, port, given, bytes)?;
                }
                self.port_address(index).write(given);
            }
            let state = self.state();
            (state.routine.0, state.cursor) = (routine, header.first_step as u32);
            (state.samples, state.sample, state.losses) = (samples as u16, 0, 0.0);
        }
        Ok(())
    }

    #[inline(always)]
    fn check_port(self, header: &Header, port: &Port, given: *mut u8, bytes: usize) -> Result<()> {
        require(!given.is_null(), Error::NullPointer)?;
        require(given.addr().trailing_zeros() >= size_shift(port.dtype as u32), Error::Misaligned)?;
        let is_apart = !ranges_meet(&byte_range(given, bytes), &byte_range(self.at(0), header.model_bytes));
        require(is_apart || (port.room != 0 && given == self.at(port.room)), Error::Overlap)
    }

    /// Executes at most `steps` more steps, and returns whether the run has ended. One that fails has ended too.
    #[inline(never)]
    pub fn advance(self, steps: usize, hook: Hook) -> Result<bool> {
        require(self.is_ready(), Error::Uninitialized)?;
        // SAFETY: `start` stored a routine that outlives the run, and the addresses that its steps need.
        unsafe {
            let routine = self.state().routine.0.as_ref().ok_or(Error::NotRunning)?;
            let outcome = self.proceed(routine, steps, hook);
            if outcome != Ok(false) {
                self.state().routine.0 = core::ptr::null();
            }
            outcome
        }
    }

    #[inline(always)]
    unsafe fn proceed(self, routine: &Routine, mut steps: usize, mut hook: Hook) -> Result<bool> {
        // SAFETY: the cursor is at a step or at the end (R), and the caller vouches for the rest.
        unsafe {
            let (header, mut context) = (routine.header(), self.context(routine));
            loop {
                let batch =
                    if header.by_sample == 0 { self.state().samples } else { self.take_sample(&mut context) };
                while let cursor = self.state().cursor as usize
                    && cursor < header.words
                {
                    let step = routine.step(cursor);
                    let shortfall = step.shortfall(batch);
                    if shortfall.is_some() && steps == 0 {
                        return Ok(false);
                    }
                    self.state().cursor = (cursor + step.length()) as u32;
                    let Some(shortfall) = shortfall else { continue };
                    steps -= 1;
                    hook.iter_mut().for_each(|hook| hook(step.layer(), false));
                    let outcome = self.execute(routine, cursor, shortfall, &context);
                    hook.iter_mut().for_each(|hook| hook(step.layer(), true));
                    if outcome.is_err() {
                        if step.spends_sum() && context.applies {
                            self.state().progress.pending = 0;
                        }
                        return outcome.map(|()| true);
                    }
                }
                if header.by_sample == 0 || !self.next_sample(routine) {
                    self.finish(routine, &context);
                    return Ok(true);
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn context(self, routine: &Routine) -> Context {
        // SAFETY: R, and the state is read at once.
        let (header, coefficients, progress) =
            unsafe { (routine.header(), routine.coefficients(), self.state().progress) };
        let mut context = Context {
            guarded: header.guarded != 0,
            random_step: progress.training_runs,
            ..Context::PREDICTING
        };
        if let Some(coefficients) = coefficients {
            context.training = true;
            coefficients(
                &header.optimizer.with_rate(progress.learning_rate),
                progress.updates,
                progress.pending,
                &mut context,
            );
        }
        context
    }

    /// Sets the context for the sample in hand, whose gradients are summed with the others'. Gives the steps' batch.
    #[inline(always)]
    unsafe fn take_sample(self, context: &mut Context) -> u16 {
        // SAFETY: the state is read at once.
        let state = unsafe { self.state() };
        (context.sample, context.restarts) = (state.sample.into(), state.sample == 0);
        context.applies = state.sample + 1 == state.samples;
        context.update.gradient_scale = 1.0 / f32::from(state.samples);
        1
    }

    /// Moves on to the next sample. After the last, it leaves the mean loss as the output and gives false.
    #[inline(always)]
    unsafe fn next_sample(self, routine: &Routine) -> bool {
        // SAFETY: such a routine's one output is an f32 in the RAM, and `start` stored an address for each port.
        unsafe {
            let (state, ports) = (self.state(), routine.ports());
            let loss = self.at(ports.last().map_or(0, |port| port.room)).cast::<f32>();
            state.losses += *loss / f32::from(state.samples);
            state.sample += 1;
            if state.sample == state.samples {
                *loss = state.losses;
                return false;
            }
            for (index, port) in ports.iter().enumerate() {
                *self.port_address(index) = (*self.port_address(index)).wrapping_add(port.sample_bytes);
            }
            state.cursor = routine.header().first_step as u32;
        }
        true
    }

    /// Counts a training run, and copies the outputs to the caller.
    #[inline(always)]
    unsafe fn finish(self, routine: &Routine, context: &Context) {
        // SAFETY: `start` found each address to be null, the port's room, or memory apart from the RAM.
        unsafe {
            if context.training {
                let progress = &mut self.state().progress;
                count_batch(&mut progress.updates, &mut progress.pending, context.applies);
                progress.training_runs = progress.training_runs.wrapping_add(1);
            }
            for (index, port) in routine.ports().iter().enumerate().skip(routine.header().inputs) {
                let (given, room) = (*self.port_address(index), self.at(port.room));
                if !given.is_null() && given != room {
                    copy_bytes(room.cast(), given.cast(), port.bytes);
                }
            }
        }
    }

    /// Executes the step whose first word is `first`.
    #[inline(never)]
    unsafe fn execute(
        self,
        routine: &Routine,
        first: usize,
        shortfall: u16,
        context: &Context,
    ) -> Result<()> {
        // SAFETY: the step's words were prepared for its kernel (R), and `start` stored an address for each input.
        unsafe {
            let (step, model_bytes) = (routine.step(first), routine.header().model_bytes);
            let (numbers, places) = (step.arguments(), step.places());
            let mut work = Work {
                data: [core::ptr::null_mut(); MAX_TENSORS],
                axes: step.axes(numbers),
                numbers,
                context,
            };
            for (address, &place) in work.data.iter_mut().zip(places) {
                let is_in_ram = (place as usize).wrapping_sub(1) < model_bytes;
                *address = if is_in_ram { self.at(place as usize) } else { self.locate(routine, place) };
            }
            if shortfall == 0 {
                routine.kernel(step)(&work)
            } else {
                execute_patched(routine.kernel(step), &work, step, shortfall)
            }
        }
    }

    /// The address of a place outside the RAM.
    #[inline(never)]
    unsafe fn locate(self, routine: &Routine, place: Place) -> *mut u8 {
        if place <= 0 {
            return if place == 0 {
                core::ptr::null_mut()
            } else {
                routine.constants.wrapping_add(!place as usize).cast_mut()
            };
        }
        // SAFETY: such a place lies in one of the inputs (R), whose addresses `start` stored.
        unsafe {
            let (ports, mut index) = (routine.ports().as_ptr(), routine.header().inputs);
            loop {
                index -= 1;
                if let Some(offset) = (place as usize).checked_sub((*ports.add(index)).place) {
                    return (*self.port_address(index)).wrapping_add(offset);
                }
            }
        }
    }
}

/// Executes `work` with its words as they are for a batch that falls short of the step's own.
#[inline(never)]
unsafe fn execute_patched(kernel: Execute, work: &Work, step: Step, shortfall: u16) -> Result<()> {
    let (mut copy, (words, patches)) = ([MaybeUninit::<isize>::uninit(); MAX_ARGUMENT_WORDS], step.patched());
    let numbers = copy.as_mut_ptr().cast::<isize>();
    // SAFETY: a step has few enough words, and its patches index them (R). The copy outlasts the kernel's call.
    unsafe {
        numbers.copy_from_nonoverlapping(words.as_ptr(), words.len());
        for patch in patches {
            *numbers.add(patch.index) =
                (*numbers.add(patch.index)).wrapping_sub(patch.decrement.wrapping_mul(shortfall as isize));
        }
        kernel(&Work { numbers, axes: step.axes(numbers), ..*work })
    }
}
