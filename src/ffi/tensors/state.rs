//! Opaque structs that manage a buffer: their set-up, and the check that it happened.

use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{check_pointer, output};
use crate::tensor::{byte_range, ranges_meet};
use core::ffi::c_void;

/// An opaque C struct.
pub(super) trait State: Sized {
    type Contents;
    /// Mixed with the struct's address, so that a copy of it counts as not set up.
    const SEAL: usize;
}

#[repr(C)]
struct Sealed<Contents> {
    seal: usize,
    contents: Contents,
}

fn sealed<S: State>(state: *const S) -> *mut Sealed<S::Contents> {
    const {
        assert!(size_of::<Sealed<S::Contents>>() <= size_of::<S>());
        assert!(align_of::<Sealed<S::Contents>>() <= align_of::<S>());
    }
    state.cast_mut().cast()
}

/// Validates the buffer, and only then runs `make`, which may write to it.
pub(super) unsafe fn init<S: State>(
    state: *mut S,
    buffer: *mut c_void,
    bytes: usize,
    make: impl FnOnce() -> Result<S::Contents>,
) -> tensor_status_t {
    // SAFETY: by the contract; the struct has room for what is written.
    unsafe {
        output(sealed(state), || {
            require(!buffer.is_null() || bytes == 0, Error::NullPointer)?;
            require(bytes as isize >= 0 && buffer.addr().checked_add(bytes).is_some(), Error::Overflow)?;
            require(
                !ranges_meet(&byte_range(state, size_of::<S>()), &byte_range(buffer, bytes)),
                Error::Overlap,
            )?;
            Ok(Sealed { seal: S::SEAL ^ state.addr(), contents: make()? })
        })
    }
}

pub(super) unsafe fn contents<S: State>(state: *const S) -> Result<*mut S::Contents> {
    check_pointer(state)?;
    let sealed = sealed(state);
    // SAFETY: not null, aligned, and valid by the contract.
    unsafe {
        require((*sealed).seal == S::SEAL ^ state.addr(), Error::Uninitialized)?;
        Ok(&raw mut (*sealed).contents)
    }
}
