//! Copies.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, status};
use crate::ops::general::copy::{copy_raw, reshape_copy_raw};
use crate::tensor::RawTensor;

/// Copies `source`, broadcast to the shape of `out`, bit for bit. The dtypes must match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_copy(source: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe { copy_raw(input(source)?, input(out)?) })
}

/// The gradient of a reshape: lays `gradient` out, in row-major order, in the forward input's shape, which
/// `out` has, with any strides. There is no arithmetic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_reshape_gradient(
    gradient: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe { reshape_copy_raw(input(gradient)?, input(out)?) })
}
