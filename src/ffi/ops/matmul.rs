//! The eager matrix product and linear layer.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{self, status};
use crate::ops::matmul;
use crate::tensor::RawTensor;

/// The f32 matrix product, by NumPy's rules: leading axes broadcast, and an operand may be a vector.
/// Any strides work, with no copy. `out` must not overlap an operand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_matmul(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { matmul::matmul_raw(args::input(a)?, args::input(b)?, args::input(out)?) })
}

/// `x` times the transpose of `weight` (outputs by inputs), plus `bias` unless it is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_linear(
    x: *const RawTensor,
    weight: *const RawTensor,
    bias: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        matmul::linear_raw(args::input(x)?, args::input(weight)?, args::optional(bias)?, args::input(out)?)
    })
}
