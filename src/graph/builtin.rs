//! The ops that every reverse pass needs: the seed, the sum of several uses, and undoing a broadcast.
#![allow(unsafe_code)]

use super::Code;
use super::op::{Call, Definition, Storage};
use crate::error::{Error, Result, require};
use crate::kernel::{arithmetic, reduce, strided};

pub(super) static SEED: Definition = Definition::derived(Code::Seed, 0, seed);
pub(super) static END: Definition = Definition { storage: Storage::Nothing, ..Definition::new(Code::End) };
pub(crate) static ADD_GRADIENTS: Definition = Definition::derived(Code::Add, 0b11, add);
pub(crate) static SUM_TO_SHAPE: Definition = Definition::derived(Code::Sum, 0, sum);

unsafe fn seed(call: &Call) -> Result<()> {
    // SAFETY: the loss and the result each hold one f32.
    unsafe {
        require(!call.context.guarded || call.inputs[0].first_f32().read().is_finite(), Error::NotFinite)?;
        call.out.first_f32().write(1.0);
    }
    Ok(())
}

pub(crate) unsafe fn add(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are rows of f32 elements.
    strided::rows(&[call.out, call.inputs[0], call.inputs[1]], 0, &mut |row| unsafe { arithmetic::add(row) });
    Ok(())
}

pub(crate) unsafe fn sum(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises.
    unsafe { reduce::sum(call.inputs[0], call.out) };
    Ok(())
}
