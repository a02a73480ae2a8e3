//! Reductions.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{self, input, status};
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY};
use crate::ops::reduce::numbers::{argmax_raw, dot_raw, sum_raw};
use crate::ops::reduce::{MAX, MEAN, MIN, VARIANCE, reduce_raw};
use crate::tensor::RawTensor;

/// Sums over `count` axes, or over all if `count` is 0. `out` keeps those axes with length 1, or drops them
/// all. It has the dtype of an f32 or f64 `x`. For an integer `x` it is i64 or u64, and wraps at 64 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sum(
    x: *const RawTensor,
    count: usize,
    axes: *const i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe { sum_raw::<ALL_DTYPES>(input(x)?, args::list(axes, count)?, input(out)?) })
}

/// As `tensor_sum`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_sum_f32(
    x: *const RawTensor,
    count: usize,
    axes: *const i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe { sum_raw::<F32_ONLY>(input(x)?, args::list(axes, count)?, input(out)?) })
}

/// The index on `axis` of the first NaN, or else of the first largest element. `out` keeps that axis with
/// length 1, or drops it, and has any integer dtype that holds every index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_argmax(
    x: *const RawTensor,
    axis: i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { argmax_raw::<ALL_DTYPES>(input(x)?, axis, input(out)?) })
}

/// As `tensor_argmax`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_argmax_f32(
    x: *const RawTensor,
    axis: i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { argmax_raw::<F32_ONLY>(input(x)?, axis, input(out)?) })
}

/// Sums `a * b` over the last axis, broadcasting the others; two vectors give a tensor of rank 0. The dtype
/// of `out` is as for `tensor_sum`, and integers are multiplied in 64 bits too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_dot(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { dot_raw::<ALL_DTYPES>(input(a)?, input(b)?, input(out)?) })
}

/// As `tensor_dot`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_dot_f32(
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { dot_raw::<F32_ONLY>(input(a)?, input(b)?, input(out)?) })
}

/// The mean of f32 `x` over `count` axes, or over all if `count` is 0. `out` may keep or drop those axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_mean(
    x: *const RawTensor,
    count: usize,
    axes: *const i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe { reduce_raw(&MEAN, input(x)?, args::per_axis(axes, count)?, 0, input(out)?) })
}

/// The largest element of f32 `x` over `count` axes, or over all if `count` is 0. `out` may keep or drop those axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_max(
    x: *const RawTensor,
    count: usize,
    axes: *const i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe { reduce_raw(&MAX, input(x)?, args::per_axis(axes, count)?, 0, input(out)?) })
}

/// The smallest element of f32 `x` over `count` axes, or over all if `count` is 0. `out` may keep or drop those axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_min(
    x: *const RawTensor,
    count: usize,
    axes: *const i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe { reduce_raw(&MIN, input(x)?, args::per_axis(axes, count)?, 0, input(out)?) })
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
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe {
        reduce_raw(&VARIANCE, input(x)?, args::per_axis(axes, count)?, correction, input(out)?)
    })
}
