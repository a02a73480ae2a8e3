//! Windows of a ring buffer.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, status};
use crate::kernel::cast::Conversion;
use crate::ops::cast::{ring_convert_raw, ring_copy_raw, scaled_conversion};
use crate::tensor::RawTensor;

/// Copies a window of a ring buffer. It begins at index `start` of `axis`, carries on from index 0 at the
/// end, and is as long as `out` is on that axis. The other axes and the dtypes must match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_ring_copy(
    ring: *const RawTensor,
    axis: i32,
    start: usize,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { ring_copy_raw(input(ring)?, axis, start, input(out)?) })
}

/// As `tensor_ring_copy`, converting as `tensor_cast_scaled` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_ring_cast_scaled(
    ring: *const RawTensor,
    axis: i32,
    start: usize,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        let (ring, out) = (input(ring)?, input(out)?);
        ring_convert_raw(ring, axis, start, &scaled_conversion(ring, scale, offset, out)?, out)
    })
}

/// As `tensor_ring_cast_scaled`, but links only the kernel from i16 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_ring_cast_scaled_i16_to_f32(
    ring: *const RawTensor,
    axis: i32,
    start: usize,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    let conversion = Conversion::typed_scaled::<i16, f32>(scale, offset);
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { ring_convert_raw(input(ring)?, axis, start, &conversion, input(out)?) })
}

/// As `tensor_ring_cast_scaled`, but links only the kernel from u16 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_ring_cast_scaled_u16_to_f32(
    ring: *const RawTensor,
    axis: i32,
    start: usize,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    let conversion = Conversion::typed_scaled::<u16, f32>(scale, offset);
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { ring_convert_raw(input(ring)?, axis, start, &conversion, input(out)?) })
}

/// As `tensor_ring_cast_scaled`, but links only the kernel from i32 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_ring_cast_scaled_i32_to_f32(
    ring: *const RawTensor,
    axis: i32,
    start: usize,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    let conversion = Conversion::typed_scaled::<i32, f32>(scale, offset);
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { ring_convert_raw(input(ring)?, axis, start, &conversion, input(out)?) })
}
