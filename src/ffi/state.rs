//! Opaque structs that manage a buffer: their set-up, and the check that it happened.

use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{check_pointer, output};
use crate::tensor::{byte_range, ranges_meet};
use core::ffi::c_void;

/// An opaque C struct.
pub(crate) trait State: Sized {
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

impl<Contents> Sealed<Contents> {
    #[inline(always)]
    fn at<S: State<Contents = Contents>>(state: *const S, contents: Contents) -> Self {
        Self { seal: S::SEAL ^ state.addr(), contents }
    }
}

/// Moves `contents` into a struct that `check_pointer` has passed.
#[inline(always)]
pub(crate) unsafe fn install<S: State>(state: *mut S, contents: S::Contents) {
    // SAFETY: valid by the contract, with room for what is written.
    unsafe { sealed(state).write(Sealed::at(state, contents)) };
}

/// Drops the contents of a struct that `contents` has passed. It then counts as not set up.
#[inline(always)]
pub(crate) unsafe fn end<S: State>(state: *mut S) {
    let sealed = sealed(state);
    // SAFETY: the contents are live, and without the seal they are never used again.
    unsafe {
        (&raw mut (*sealed).contents).drop_in_place();
        (*sealed).seal = !(*sealed).seal;
    }
}

/// Validates the buffer, and only then runs `make`, which may write to it.
pub(crate) unsafe fn init<S: State>(
    state: *mut S,
    buffer: *mut c_void,
    bytes: usize,
    make: impl FnOnce() -> Result<S::Contents>,
) -> tensor_status_t {
    // SAFETY: C passes null or a writable struct; the struct has room for what is written.
    unsafe {
        output(sealed(state), || {
            require(!buffer.is_null() || bytes == 0, Error::NullPointer)?;
            require(bytes as isize >= 0 && buffer.addr().checked_add(bytes).is_some(), Error::Overflow)?;
            require(
                !ranges_meet(&byte_range(state, size_of::<S>()), &byte_range(buffer, bytes)),
                Error::Overlap,
            )?;
            Ok(Sealed::at(state, make()?))
        })
    }
}

pub(crate) unsafe fn contents<S: State>(state: *const S) -> Result<*mut S::Contents> {
    check_pointer(state)?;
    let sealed = sealed(state);
    // SAFETY: not null, aligned, and valid by the contract.
    unsafe {
        require((*sealed).seal == S::SEAL ^ state.addr(), Error::Uninitialized)?;
        Ok(&raw mut (*sealed).contents)
    }
}
