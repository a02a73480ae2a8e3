//! Lookups on every dtype.
//!
//! # Safety
//! Each function needs what `Lookup::pairs` does, elements of type `T`, and a writable side apart from the rest.

use super::Arithmetic;
use crate::kernel::index::Lookup;
use crate::tensor::RawTensor;

pub(crate) unsafe fn gather<T>(lookup: &Lookup, out: &RawTensor) {
    // SAFETY: by the contract.
    unsafe { lookup.pairs::<T>(out, |value, entry| value.write(entry.read())) }
}

pub(crate) unsafe fn scatter_add<T: Arithmetic>(lookup: &Lookup, source: &RawTensor) {
    // SAFETY: by the contract.
    unsafe { lookup.pairs::<T>(source, |value, entry| *entry = (*entry).plus(*value)) }
}
