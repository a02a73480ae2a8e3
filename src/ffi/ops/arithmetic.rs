//! Element-wise ops.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, status};
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY};
use crate::ops::binary::{add_raw, maximum_raw, minimum_raw, mul_raw, sub_raw};
use crate::tensor::RawTensor;

/// `out = a + b`, broadcasting. All three have one dtype: f32, f64, or an integer, which wraps.
/// `out` may be the same elements as an input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_add(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { add_raw::<ALL_DTYPES>(input(a)?, input(b)?, input(out)?) })
}

/// As `tensor_add`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_add_f32(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { add_raw::<F32_ONLY>(input(a)?, input(b)?, input(out)?) })
}

/// `out = a - b`, with the rules of `tensor_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sub(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { sub_raw::<ALL_DTYPES>(input(a)?, input(b)?, input(out)?) })
}

/// As `tensor_sub`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sub_f32(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { sub_raw::<F32_ONLY>(input(a)?, input(b)?, input(out)?) })
}

/// `out = a * b`, element by element, with the rules of `tensor_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_mul(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { mul_raw::<ALL_DTYPES>(input(a)?, input(b)?, input(out)?) })
}

/// As `tensor_mul`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_mul_f32(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { mul_raw::<F32_ONLY>(input(a)?, input(b)?, input(out)?) })
}

/// The smaller of each pair, or NaN if either is, with the rules of `tensor_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_minimum(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { minimum_raw::<ALL_DTYPES>(input(a)?, input(b)?, input(out)?) })
}

/// As `tensor_minimum`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_minimum_f32(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { minimum_raw::<F32_ONLY>(input(a)?, input(b)?, input(out)?) })
}

/// The larger of each pair, or NaN if either is, with the rules of `tensor_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_maximum(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { maximum_raw::<ALL_DTYPES>(input(a)?, input(b)?, input(out)?) })
}

/// As `tensor_maximum`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_maximum_f32(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { maximum_raw::<F32_ONLY>(input(a)?, input(b)?, input(out)?) })
}
