//! Views. A negative axis counts from the end, and `view` may be `tensor` itself.

use crate::error::status::tensor_status_t;
use crate::ffi::args;
use crate::tensor::RawTensor;
use crate::{Descriptor, Result};

#[inline(always)]
pub(super) unsafe fn derive(
    tensor: *const RawTensor,
    view: *mut RawTensor,
    layout: impl FnOnce(&Descriptor) -> Result<Descriptor>,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe {
        args::output(view, || {
            let tensor = args::tensor(tensor)?;
            Ok(tensor.with(layout(&tensor.desc)?))
        })
    }
}

/// A view of the same elements, in the same row-major order, under another shape. One length may be -1.
/// Gives `TENSOR_ERR_NEEDS_COPY` where NumPy would copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_reshape(
    tensor: *const RawTensor,
    rank: usize,
    shape: *const isize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { derive(tensor, view, |layout| layout.reshape(args::per_axis(shape, rank)?)) }
}

/// A view with two axes swapped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_transpose(
    tensor: *const RawTensor,
    axis0: i32,
    axis1: i32,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { derive(tensor, view, |layout| layout.transpose(axis0, axis1)) }
}

/// A view with one axis reversed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_flip(
    tensor: *const RawTensor,
    axis: i32,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { derive(tensor, view, |layout| layout.flip(axis)) }
}

/// A view of Python's `start:stop:step` on one axis, clamping included. `PTRDIFF_MIN` and `PTRDIFF_MAX`
/// are the open ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_slice(
    tensor: *const RawTensor,
    axis: i32,
    start: isize,
    stop: isize,
    step: isize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { derive(tensor, view, |layout| layout.slice(axis, start, stop, step)) }
}

/// A view that repeats axes of length 1, and adds leading ones, by NumPy's rules. It is read-only if
/// anything repeats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_broadcast(
    tensor: *const RawTensor,
    rank: usize,
    shape: *const usize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { derive(tensor, view, |layout| layout.broadcast(args::per_axis(shape, rank)?)) }
}
