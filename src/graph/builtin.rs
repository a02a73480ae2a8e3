//! The ops that every reverse pass needs: the seed, the sum of several uses, and undoing a broadcast.
#![allow(unsafe_code)]

use super::Code;
use super::op::{Call, Definition, Storage};
use crate::error::{Error, Result, require};
use crate::kernel::step::{Kernel, kernel};
use crate::kernel::{arithmetic, reduce};

pub(super) static SEED: Definition = Definition::derived(Code::Seed, 0, seed);
pub(super) static END: Definition = Definition { storage: Storage::Nothing, ..Definition::new(Code::End) };
pub(crate) static ADD_GRADIENTS: Definition = Definition::derived(Code::Add, 0b11, add);
pub(crate) static SUM_TO_SHAPE: Definition = Definition::derived(Code::Sum, 0, sum);

fn seed(call: &Call) -> Result<()> {
    const SEED: Kernel<()> = kernel!(seed, (), |work, ()| {
        // SAFETY: the result and the loss each hold one f32.
        unsafe {
            require(!work.context.guarded || work.f32(1).read().is_finite(), Error::NotFinite)?;
            work.f32(0).write(1.0);
            Ok(())
        }
    });
    call.steps.emit(SEED.with(&()), &[call.out, call.first()], &[])
}

pub(crate) fn add(call: &Call) -> Result<()> {
    call.map(arithmetic::ADD.with(&()))
}

fn sum(call: &Call) -> Result<()> {
    reduce::prepare_sum(call.steps, call.first(), call.out)
}
