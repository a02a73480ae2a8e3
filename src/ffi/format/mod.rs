//! C calls for types, models and checkpoints.

// The header lists the calls in this order.
mod tensor_type;

mod model;

pub(crate) mod ops;

mod load;
mod save;

pub(super) mod checkpoint;

use super::args;
use crate::error::{Error, Result, require};
use core::ffi::c_void;

/// Reports `size` through `needed`, and gives that many bytes of `buffer`. A null `buffer` with 0 `bytes`
/// only asks, and gives `None`.
unsafe fn room(
    buffer: *mut c_void,
    bytes: usize,
    needed: *mut usize,
    size: usize,
) -> Result<Option<*mut u8>> {
    // SAFETY: C's buffer has `bytes` bytes, and `needed` is null or writable.
    unsafe { args::report(needed, size) }?;
    if buffer.is_null() {
        return require(bytes == 0, Error::NullPointer).map(|()| None);
    }
    require(size <= bytes, Error::BufferTooSmall).map(|()| Some(buffer.cast()))
}
