//! Proving a board: a run on built-in inputs, whose outputs must be the host's.
#![allow(unsafe_code)]

use super::model::{Initial, Ram};
use super::routine::{Port, Routine};
use crate::DType;
use crate::error::{Error, Result, require};
use crate::kernel::GIVES_PORTABLE_BITS;
use core::slice::from_raw_parts;

/// Where a core has its own bits, each value may be off by this share of the output's largest.
const TOLERANCE: f32 = 1e-3;

/// One run of a self-test. In each of its two lists, a port's bytes are padded to a multiple of 8.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// What it runs.
    pub routine: *const Routine,
    /// The inputs, one after another, aligned to 8.
    pub inputs: *const u8,
    /// Likewise the outputs that the host got.
    pub expected: *const u8,
    /// The samples that the inputs hold.
    pub samples: usize,
}

impl Ram {
    /// Runs the trials in order, on the model as it was compiled, and leaves it so again.
    ///
    /// # Safety
    /// `initial` and the trials are this model's.
    pub unsafe fn self_test(self, initial: &Initial, trials: &[Trial]) -> Result<()> {
        // SAFETY: `initial` and the trials were compiled for this memory's layout.
        unsafe {
            self.init(initial);
            let outcome = trials.iter().try_for_each(|trial| self.try_out(trial));
            self.init(initial);
            outcome
        }
    }

    unsafe fn try_out(self, trial: &Trial) -> Result<()> {
        // SAFETY: the trial's lists are constants with the sizes of its routine's ports. Steps only read an input.
        unsafe {
            let routine = &*trial.routine;
            let (header, ports) = (routine.header(), routine.ports());
            let (inputs, outputs) = ports.split_at_checked(header.inputs).unwrap_or_default();
            let offset = |list: &[Port], index: usize| -> usize {
                list.iter()
                    .take(index)
                    .map(|port| port.bytes_for(header, trial.samples).next_multiple_of(8))
                    .sum()
            };
            self.start(routine, trial.samples, |index, _| match index < inputs.len() {
                true => trial.inputs.add(offset(inputs, index)).cast_mut(),
                false => core::ptr::null_mut(),
            })?;
            self.advance(usize::MAX, None)?;
            outputs.iter().enumerate().try_for_each(|(index, port)| {
                let (found, expected) =
                    (self.at(port.room).cast_const(), trial.expected.add(offset(outputs, index)));
                let is_right = if port.dtype == DType::F32.code() as usize {
                    let count = port.bytes / size_of::<f32>();
                    agree(from_raw_parts(found.cast(), count), from_raw_parts(expected.cast(), count))
                } else {
                    from_raw_parts(found, port.bytes) == from_raw_parts(expected, port.bytes)
                };
                require(is_right, Error::SelfTest)
            })
        }
    }
}

fn agree(found: &[f32], expected: &[f32]) -> bool {
    let finite = expected.iter().filter(|value| value.is_finite());
    let limit = if GIVES_PORTABLE_BITS {
        None
    } else {
        Some(TOLERANCE * finite.fold(0.0, |most, value| value.abs().max(most)))
    };
    found.iter().zip(expected).all(|(found, expected)| {
        found.to_bits() == expected.to_bits()
            || (found.is_nan() && expected.is_nan())
            || limit.is_some_and(|limit| (found - expected).abs() <= limit)
    })
}
