//! A shared library for live.py. It exports the C ABI, and these calls into the Rust API.

use baretensor::exchange::{Array, DlPack};
use baretensor::{Error, ops};
use std::ffi::c_void;

/// Takes over `managed`, and returns a dense copy that Rust owns, or null.
#[unsafe(no_mangle)]
unsafe extern "C" fn rust_copy(managed: *mut c_void) -> *mut c_void {
    // SAFETY: the test gives up a live tensor.
    let copy = unsafe { DlPack::from_raw(managed) }.and_then(|received| Array::copy_of(received.view()));
    copy.map_or(std::ptr::null_mut(), |array| DlPack::from(array).into_raw())
}

/// Takes over an f32 `managed`, and sets its elements to `value`.
#[unsafe(no_mangle)]
unsafe extern "C" fn rust_fill(managed: *mut c_void, value: f32) -> i32 {
    // SAFETY: the test gives up a live tensor.
    let received = unsafe { DlPack::from_raw(managed) };
    received
        .and_then(|mut received| ops::fill_f32(value, &mut received.view_mut()?))
        .map_or_else(Error::status, |()| 0)
}
