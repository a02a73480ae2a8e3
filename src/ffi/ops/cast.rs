//! Conversions between dtypes.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, status};
use crate::kernel::cast::Conversion;
use crate::ops::cast::{cast_raw, convert_raw, scaled_conversion};
use crate::tensor::RawTensor;

unsafe fn convert(
    source: *const RawTensor,
    conversion: Conversion,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { convert_raw(input(source)?, &conversion, input(out)?) })
}

/// Converts `source`, broadcast, to the dtype of `out`. Float to integer drops the fraction and saturates,
/// and NaN gives 0. Integer to integer wraps. A float result is rounded once, to nearest even. Anything
/// but zero is true.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast(source: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { cast_raw(input(source)?, input(out)?) })
}

/// As `tensor_cast`, but links only the kernel from f16 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_f16_to_f32(
    source: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed::<half::f16, f32>(), out) }
}

/// As `tensor_cast`, but links only the kernel from f32 to f16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_f32_to_f16(
    source: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed::<f32, half::f16>(), out) }
}

/// As `tensor_cast`, but links only the kernel from bf16 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_bf16_to_f32(
    source: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed::<half::bf16, f32>(), out) }
}

/// As `tensor_cast`, but links only the kernel from f32 to bf16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_f32_to_bf16(
    source: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed::<f32, half::bf16>(), out) }
}

/// `out = source * scale + offset`, computed in f32, which one of the two tensors must be. An integer result
/// is rounded to nearest even and saturates, and NaN gives 0. Q15 takes a scale of 1/32768 in, 32768 out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        let (source, out) = (input(source)?, input(out)?);
        convert_raw(source, &scaled_conversion(source, scale, offset, out)?, out)
    })
}

/// As `tensor_cast_scaled`, but links only the kernel from i8 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_i8_to_f32(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<i8, f32>(scale, offset), out) }
}

/// As `tensor_cast_scaled`, but links only the kernel from u8 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_u8_to_f32(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<u8, f32>(scale, offset), out) }
}

/// As `tensor_cast_scaled`, but links only the kernel from i16 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_i16_to_f32(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<i16, f32>(scale, offset), out) }
}

/// As `tensor_cast_scaled`, but links only the kernel from u16 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_u16_to_f32(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<u16, f32>(scale, offset), out) }
}

/// As `tensor_cast_scaled`, but links only the kernel from i32 to f32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_i32_to_f32(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<i32, f32>(scale, offset), out) }
}

/// As `tensor_cast_scaled`, but links only the kernel from f32 to i8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_f32_to_i8(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<f32, i8>(scale, offset), out) }
}

/// As `tensor_cast_scaled`, but links only the kernel from f32 to u8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_f32_to_u8(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<f32, u8>(scale, offset), out) }
}

/// As `tensor_cast_scaled`, but links only the kernel from f32 to i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_f32_to_i16(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<f32, i16>(scale, offset), out) }
}

/// As `tensor_cast_scaled`, but links only the kernel from f32 to u16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_f32_to_u16(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<f32, u16>(scale, offset), out) }
}

/// As `tensor_cast_scaled`, but links only the kernel from f32 to i32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cast_scaled_f32_to_i32(
    source: *const RawTensor,
    scale: f32,
    offset: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { convert(source, Conversion::typed_scaled::<f32, i32>(scale, offset), out) }
}
