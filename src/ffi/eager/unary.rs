//! Element-wise functions of one f32 tensor. `out` has the shape of `x`, and may be `x` itself.

use super::run_eager;
use crate::error::status::tensor_status_t;
use crate::graph::op::{Attributes, float_word};
use crate::ops::{activations, unary};
use crate::tensor::RawTensor;

/// `-x`. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_neg(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&unary::NEG, [x], Attributes::NONE, out) }
}

/// The absolute value. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_abs(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&unary::ABS, [x], Attributes::NONE, out) }
}

/// The square root. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sqrt(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&unary::SQRT, [x], Attributes::NONE, out) }
}

/// `e` to the power `x`. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_exp(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&unary::EXP, [x], Attributes::NONE, out) }
}

/// The natural logarithm. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_log(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&unary::LOG, [x], Attributes::NONE, out) }
}

/// The sine. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sin(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&unary::SIN, [x], Attributes::NONE, out) }
}

/// The cosine. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cos(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&unary::COS, [x], Attributes::NONE, out) }
}

/// The hyperbolic tangent. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_tanh(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&activations::TANH, [x], Attributes::NONE, out) }
}

/// `1 / (1 + exp(-x))`. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sigmoid(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&activations::SIGMOID, [x], Attributes::NONE, out) }
}

/// `max(x, 0)`. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_relu(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&activations::RELU, [x], Attributes::NONE, out) }
}

/// `min(max(x, 0), 6)`. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_relu6(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&activations::RELU6, [x], Attributes::NONE, out) }
}

/// GELU, in its exact form with the error function. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_gelu(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&activations::GELU, [x], Attributes::NONE, out) }
}

/// `x * sigmoid(x)`. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_silu(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&activations::SILU, [x], Attributes::NONE, out) }
}

/// `x` where it is positive, else `slope * x`. Element-wise on f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_leaky_relu(
    x: *const RawTensor,
    slope: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&activations::LEAKY_RELU, [x], Attributes::new([float_word(slope)]), out) }
}
