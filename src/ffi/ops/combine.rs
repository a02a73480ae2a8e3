//! Eager f32 ops that combine tensors or many elements.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{self, status};
use crate::ffi::eager::run_eager;
use crate::graph::op::{Attributes, float_word};
use crate::ops::{binary, classify, loss, matmul, reduce, softmax};
use crate::tensor::RawTensor;

/// `a / b` on f32, broadcasting. `out` may be an operand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_div(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&binary::DIV, [a, b], Attributes::NONE, out) }
}

/// `a` to the power `b` on f32, broadcasting. `out` may be an operand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_pow(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&binary::POW, [a, b], Attributes::NONE, out) }
}

/// The f32 matrix product, by NumPy's rules: leading axes broadcast, and an operand may be a vector.
/// Any strides work, with no copy. `out` must not overlap an operand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_matmul(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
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
    // SAFETY: by the contract.
    status(|| unsafe {
        matmul::linear_raw(args::input(x)?, args::input(weight)?, args::optional(bias)?, args::input(out)?)
    })
}

/// The mean of f32 `x` over `count` axes, or over all if `count` is 0. `out` may keep or drop those axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_mean(
    x: *const RawTensor,
    count: usize,
    axes: *const i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe {
        reduce::reduce_raw(&reduce::MEAN, args::input(x)?, args::per_axis(axes, count)?, 0, args::input(out)?)
    })
}

/// The largest element of f32 `x` over `count` axes, or over all if `count` is 0. `out` may keep or drop those axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_max(
    x: *const RawTensor,
    count: usize,
    axes: *const i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe {
        reduce::reduce_raw(&reduce::MAX, args::input(x)?, args::per_axis(axes, count)?, 0, args::input(out)?)
    })
}

/// The smallest element of f32 `x` over `count` axes, or over all if `count` is 0. `out` may keep or drop those axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_min(
    x: *const RawTensor,
    count: usize,
    axes: *const i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe {
        reduce::reduce_raw(&reduce::MIN, args::input(x)?, args::per_axis(axes, count)?, 0, args::input(out)?)
    })
}

/// As `tensor_mean`, for the variance. The divisor is the count less `correction`; PyTorch uses 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_variance(
    x: *const RawTensor,
    count: usize,
    axes: *const i32,
    correction: usize,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe {
        reduce::reduce_raw(
            &reduce::VARIANCE,
            args::input(x)?,
            args::per_axis(axes, count)?,
            correction,
            args::input(out)?,
        )
    })
}

/// Softmax of f32 `x` along an axis. `out` may be `x`. A row of minus infinities gives NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_softmax(
    x: *const RawTensor,
    axis: i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&softmax::SOFTMAX, [x], Attributes::new([axis]), out) }
}

/// The logarithm of softmax of f32 `x` along an axis. `out` may be `x`. A row of minus infinities gives NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_log_softmax(
    x: *const RawTensor,
    axis: i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&softmax::LOG_SOFTMAX, [x], Attributes::new([axis]), out) }
}

/// The mean squared difference. `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_mse_loss(
    prediction: *const RawTensor,
    target: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&loss::MSE_LOSS, [prediction, target], Attributes::NONE, out) }
}

/// The mean absolute difference. `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_l1_loss(
    prediction: *const RawTensor,
    target: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&loss::L1_LOSS, [prediction, target], Attributes::NONE, out) }
}

/// The mean Huber loss: squared below `delta`, linear above. `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_huber_loss(
    prediction: *const RawTensor,
    target: *const RawTensor,
    delta: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&loss::HUBER_LOSS, [prediction, target], Attributes::new([float_word(delta)]), out) }
}

/// The mean binary cross-entropy of `sigmoid(logits)`. `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_bce_with_logits(
    logits: *const RawTensor,
    target: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&loss::BCE_WITH_LOGITS, [logits, target], Attributes::NONE, out) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and integer class `labels`. `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_cross_entropy(
    logits: *const RawTensor,
    labels: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&classify::CROSS_ENTROPY, [logits, labels], Attributes::NONE, out) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and class `probabilities`. `out` has rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_soft_cross_entropy(
    logits: *const RawTensor,
    probabilities: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    unsafe { run_eager(&classify::SOFT_CROSS_ENTROPY, [logits, probabilities], Attributes::NONE, out) }
}
