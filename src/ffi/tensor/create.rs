//! Making tensors.

use super::descriptor::descriptor;
use crate::Descriptor;
use crate::error::status::{TENSOR_OK, tensor_status_t};
use crate::ffi::args::{layout, output, output_from, read_layout, status};
use crate::layout::descriptor::TENSOR_READ_ONLY;
use crate::layout::dtype::tensor_dtype_t;
use crate::tensor::RawTensor;
use core::ffi::c_void;

/// The bytes that `tensor_create` or `tensor_wrap` needs for this layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_required_bytes(
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
    bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or lists of the stated lengths and room for each result.
    unsafe { output(bytes, || Ok(layout(dtype, rank, shape, strides, flags)?.required_bytes())) }
}

/// Makes a zero-filled tensor in `buffer`, which must be aligned to the element size.
/// `strides` count elements; NULL means dense. They must not be negative, and may overlap only by
/// being 0, which makes the tensor read-only. `flags` takes `TENSOR_PINNED` and `TENSOR_COLUMN_MAJOR`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_create(
    tensor: *mut RawTensor,
    buffer: *mut c_void,
    bytes: usize,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result, buffers of the stated sizes, and lists of the stated lengths.
    status(|| unsafe {
        output_from(tensor, RawTensor::blank(buffer, bytes), |made| {
            read_layout(&mut made.desc, dtype, rank, shape, strides, flags)?;
            made.clear_new()
        })
    })
}

/// As `tensor_create`, but keeps the contents. With negative strides the lowest element is at the
/// buffer's start. Overlapping strides make the tensor read-only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_wrap(
    tensor: *mut RawTensor,
    buffer: *mut c_void,
    bytes: usize,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result, buffers of the stated sizes, and lists of the stated lengths.
    status(|| unsafe {
        output_from(tensor, RawTensor::blank(buffer, bytes), |made| {
            read_layout(&mut made.desc, dtype, rank, shape, strides, flags)?;
            made.check_new().map(drop)
        })
    })
}

/// As `tensor_wrap`, but read-only: for data in flash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_wrap_const(
    tensor: *mut RawTensor,
    buffer: *const c_void,
    bytes: usize,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result, buffers of the stated sizes, and lists of the stated lengths.
    unsafe {
        let status = tensor_wrap(tensor, buffer.cast_mut(), bytes, dtype, rank, shape, strides, flags);
        if status == TENSOR_OK {
            (*tensor).desc.flags |= TENSOR_READ_ONLY as u16;
        }
        status
    }
}

/// As `tensor_create`, with the layout that `desc` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_create_from_desc(
    tensor: *mut RawTensor,
    buffer: *mut c_void,
    bytes: usize,
    desc: *const Descriptor,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result, buffers of the stated sizes, and whole structs.
    unsafe { output(tensor, || RawTensor::create(buffer.cast(), bytes, descriptor(desc)?.for_writing())) }
}

/// As `tensor_wrap`, with the layout that `desc` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_wrap_from_desc(
    tensor: *mut RawTensor,
    buffer: *mut c_void,
    bytes: usize,
    desc: *const Descriptor,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result, buffers of the stated sizes, and whole structs.
    unsafe { output(tensor, || RawTensor::wrap(buffer.cast(), bytes, descriptor(desc)?.for_writing())) }
}

/// As `tensor_wrap_const`, with the layout that `desc` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_wrap_const_from_desc(
    tensor: *mut RawTensor,
    buffer: *const c_void,
    bytes: usize,
    desc: *const Descriptor,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result, buffers of the stated sizes, and whole structs.
    unsafe { output(tensor, || RawTensor::wrap_const(buffer.cast(), bytes, descriptor(desc)?.with_axes())) }
}
