//! Element-wise ops.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, status};
use crate::ops::general::arithmetic::{add_f32_raw, add_raw};
use crate::tensor::RawTensor;

/// `out = a + b`, broadcasting. All three have one dtype: f32, f64, or an integer, which wraps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_add(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe { add_raw(input(a)?, input(b)?, input(out)?) })
}

/// As `tensor_add`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_add_f32(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe { add_f32_raw(input(a)?, input(b)?, input(out)?) })
}
