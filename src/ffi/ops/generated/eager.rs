// Generated from src/ops/table.toml by `make ops`.

//! The eager forms of the maps and the losses.

use crate::error::status::tensor_status_t;
use crate::ffi::args::run_eager;
use crate::graph::op::{Attributes, Named};
use crate::ops::activations::{
    ELU, GELU, GELU_TANH, HARD_SIGMOID, HARD_SWISH, LEAKY_RELU, RELU, RELU6, SIGMOID, SILU, SOFTPLUS, TANH,
};
use crate::ops::attributes;
use crate::ops::binary::{DIV, POW};
use crate::ops::classify::{CROSS_ENTROPY, SOFT_CROSS_ENTROPY};
use crate::ops::loss::{BCE_WITH_LOGITS, HUBER_LOSS, L1_LOSS, MSE_LOSS};
use crate::ops::softmax::{LOG_SOFTMAX, SOFTMAX};
use crate::ops::unary::{ABS, COS, EXP, LOG, NEG, SIN, SQRT};
use crate::tensor::RawTensor;

/// `a / b`, broadcasting.
/// On f32; `out` may be an operand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_div(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&DIV, [a, b], Attributes::NONE, out) }
}

/// `a` to the power `b`, broadcasting.
/// On f32; `out` may be an operand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_pow(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&POW, [a, b], Attributes::NONE, out) }
}

/// `-x`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_neg(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&NEG, [x], Attributes::NONE, out) }
}

/// The absolute value.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_abs(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&ABS, [x], Attributes::NONE, out) }
}

/// The square root.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sqrt(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&SQRT, [x], Attributes::NONE, out) }
}

/// `e` to the power `x`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_exp(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&EXP, [x], Attributes::NONE, out) }
}

/// The natural logarithm.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_log(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&LOG, [x], Attributes::NONE, out) }
}

/// The sine.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sin(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&SIN, [x], Attributes::NONE, out) }
}

/// The cosine.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cos(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&COS, [x], Attributes::NONE, out) }
}

/// The hyperbolic tangent.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_tanh(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&TANH, [x], Attributes::NONE, out) }
}

/// `1 / (1 + exp(-x))`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sigmoid(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&SIGMOID, [x], Attributes::NONE, out) }
}

/// `max(x, 0)`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_relu(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&RELU, [x], Attributes::NONE, out) }
}

/// `min(max(x, 0), 6)`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_relu6(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&RELU6, [x], Attributes::NONE, out) }
}

/// GELU, in its exact form with the error function.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_gelu(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&GELU, [x], Attributes::NONE, out) }
}

/// `x * sigmoid(x)`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_silu(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&SILU, [x], Attributes::NONE, out) }
}

/// `x` where it is positive, else `slope * x`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_leaky_relu(
    x: *const RawTensor,
    slope: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&LEAKY_RELU, [x], attributes::LeakyRelu { slope }.words(), out) }
}

/// `x` where it is positive, else `alpha * (exp(x) - 1)`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_elu(
    x: *const RawTensor,
    alpha: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&ELU, [x], attributes::Elu { alpha }.words(), out) }
}

/// `x * hard_sigmoid(x)`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_hard_swish(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&HARD_SWISH, [x], Attributes::NONE, out) }
}

/// `x / 6 + 0.5`, held between 0 and 1.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_hard_sigmoid(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&HARD_SIGMOID, [x], Attributes::NONE, out) }
}

/// `log(1 + exp(x))`, without overflow.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_softplus(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&SOFTPLUS, [x], Attributes::NONE, out) }
}

/// GELU, in the approximate form that uses `tanh`.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_gelu_tanh(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&GELU_TANH, [x], Attributes::NONE, out) }
}

/// Softmax along an axis. A row of minus infinities gives NaN.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_softmax(
    x: *const RawTensor,
    axis: i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&SOFTMAX, [x], attributes::Axis { axis }.words(), out) }
}

/// The logarithm of softmax along an axis. A row of minus infinities gives NaN.
/// On f32; `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_log_softmax(
    x: *const RawTensor,
    axis: i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&LOG_SOFTMAX, [x], attributes::Axis { axis }.words(), out) }
}

/// The mean squared difference.
/// `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_mse_loss(
    prediction: *const RawTensor,
    target: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&MSE_LOSS, [prediction, target], Attributes::NONE, out) }
}

/// The mean absolute difference.
/// `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_l1_loss(
    prediction: *const RawTensor,
    target: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&L1_LOSS, [prediction, target], Attributes::NONE, out) }
}

/// The mean Huber loss: squared below `delta`, linear above.
/// `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_huber_loss(
    prediction: *const RawTensor,
    target: *const RawTensor,
    delta: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&HUBER_LOSS, [prediction, target], attributes::HuberLoss { delta }.words(), out) }
}

/// The mean binary cross-entropy of `sigmoid(logits)`.
/// `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_bce_with_logits(
    logits: *const RawTensor,
    target: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&BCE_WITH_LOGITS, [logits, target], Attributes::NONE, out) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and integer class `labels`.
/// `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cross_entropy(
    logits: *const RawTensor,
    labels: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&CROSS_ENTROPY, [logits, labels], Attributes::NONE, out) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and class `probabilities`.
/// `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_soft_cross_entropy(
    logits: *const RawTensor,
    probabilities: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&SOFT_CROSS_ENTROPY, [logits, probabilities], Attributes::NONE, out) }
}
