//! Descriptors as values.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{self, layout, output, status};
use crate::layout::dtype::tensor_dtype_t;
use crate::{DType, Descriptor, Result};
use core::ffi::c_char;

/// A validated descriptor.
pub(super) unsafe fn descriptor<'a>(desc: *const Descriptor) -> Result<&'a Descriptor> {
    // SAFETY: C passes null, or a descriptor.
    let desc = unsafe { args::input(desc) }?;
    desc.with_axes().measure().map(|_| desc)
}

/// The bytes in an element of this dtype, which is also its alignment; 0 if the code is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_dtype_size(dtype: tensor_dtype_t) -> usize {
    DType::from_code(dtype).map_or(0, DType::size)
}

/// The name of a dtype, such as "f32", or "unknown". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_dtype_name(dtype: tensor_dtype_t) -> *const c_char {
    DType::from_code(dtype).map_or("unknown\0", DType::terminated_name).as_ptr().cast()
}

/// The descriptor that `tensor_wrap` would give a tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_init(
    desc: *mut Descriptor,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and lists of the stated lengths.
    unsafe { output(desc, || layout(dtype, rank, shape, strides, flags)) }
}

/// ND4J's empty descriptor: rank 0 and no elements. A tensor made from it has shape [0].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_empty(desc: *mut Descriptor, dtype: tensor_dtype_t) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result.
    unsafe { output(desc, || DType::from_code(dtype).map(Descriptor::empty)) }
}

/// The same shape, strides, offset and order with another dtype. It converts no data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_with_dtype(
    desc: *const Descriptor,
    dtype: tensor_dtype_t,
    out: *mut Descriptor,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(out, || descriptor(desc)?.with_dtype(DType::from_code(dtype)?)) }
}

/// The number of elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_len(desc: *const Descriptor, len: *mut usize) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(len, || Ok(descriptor(desc)?.len())) }
}

/// Whether there are no elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_is_empty(desc: *const Descriptor, empty: *mut bool) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(empty, || Ok(descriptor(desc)?.is_empty())) }
}

/// Whether the elements fill their span with no gaps and no repeats, in any order of axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_is_dense(desc: *const Descriptor, dense: *mut bool) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(dense, || Ok(descriptor(desc)?.is_dense())) }
}

/// The bytes that a buffer needs for this layout; whole cache lines if it is pinned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_required_bytes(
    desc: *const Descriptor,
    bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(bytes, || Ok(descriptor(desc)?.required_bytes())) }
}

/// A hash of what `tensor_desc_equal` covers, the same on every target and in every release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_hash(desc: *const Descriptor, hash: *mut u64) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(hash, || Ok(descriptor(desc)?.stable_hash())) }
}

/// Whether the shape, strides, offset, order and dtype are the same. The flags do not count, nor does the
/// stride of an axis of length 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_equal(
    desc: *const Descriptor,
    other: *const Descriptor,
    equal: *mut bool,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(equal, || Ok(descriptor(desc)? == descriptor(other)?)) }
}

/// Writes NUL-terminated text such as `f32[2, 3]`, then the strides and the offset where they are not the
/// default. `needed`, if not NULL, gets the bytes that this takes. A NULL `buffer` with 0 `bytes` only asks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_format(
    desc: *const Descriptor,
    buffer: *mut c_char,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs, buffers of the stated sizes, and room for each result.
    status(|| unsafe {
        let desc = *descriptor(desc)?;
        args::text(buffer, bytes, needed, &|text| desc.describe(text))
    })
}
