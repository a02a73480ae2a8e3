//! Copies and fills.

use crate::Result;
use crate::error::status::tensor_status_t;
use crate::ffi::args::{self, input, status};
use crate::ops::copy::{copy_raw, fill_f32_raw, fill_raw, reshape_copy_raw};
use crate::ops::join::{concat_raw, pad_raw};
use crate::tensor::RawTensor;
use crate::tensor::number::{Number, Scalar};

/// An op's constant argument, in the dtype of its output.
pub(super) fn argument(value: f64, out: &RawTensor) -> Scalar {
    Scalar::cast(Number::Double(value), out.desc.dtype())
}

/// Copies `source`, broadcast to the shape of `out`, bit for bit. The dtypes must match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_copy(source: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { copy_raw(input(source)?, input(out)?) })
}

/// The gradient of a reshape: lays `gradient` out, in row-major order, in the forward input's shape, which
/// `out` has, with any strides. There is no arithmetic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_reshape_gradient(
    gradient: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { reshape_copy_raw(input(gradient)?, input(out)?) })
}

/// The copying form of `tensor_reshape`: copies the elements, in row-major order, into the shape of `out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_reshape_copy(
    source: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { reshape_copy_raw(input(source)?, input(out)?) })
}

/// Sets every element to `value`, cast to the dtype of `out`. For a 64-bit integer that no double holds,
/// give `tensor_copy` a tensor of rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_fill(value: f64, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        let out = input(out)?;
        fill_raw(argument(value, out), out)
    })
}

/// As `tensor_fill`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_fill_f32(value: f32, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { fill_f32_raw(value, input(out)?) })
}

/// Joins an array of `count` tensors along an axis. They have the dtype of `out`, and its length on every
/// other axis. A part may already lie in its own place in `out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_concat(
    count: usize,
    parts: *const RawTensor,
    axis: i32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { concat_raw(args::list(parts, count)?.iter(), axis, input(out)?) })
}

unsafe fn pad(
    x: *const RawTensor,
    before: *const usize,
    after: *const usize,
    value: Scalar,
    out: &RawTensor,
) -> Result<()> {
    // SAFETY: C passes tensors over live memory, and lists with an item for each axis.
    unsafe {
        let x = args::tensor(x)?;
        let rank = x.desc.rank();
        pad_raw(x, args::per_axis(before, rank)?, args::per_axis(after, rank)?, value, out)
    }
}

/// Surrounds `x` with `value`, cast to its dtype: `before[i]` and `after[i]` elements on axis `i`. `x` may
/// already lie in its own place in `out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_pad(
    x: *const RawTensor,
    before: *const usize,
    after: *const usize,
    value: f64,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe {
        let out = input(out)?;
        pad(x, before, after, argument(value, out), out)
    })
}

/// As `tensor_pad` on f32, without linking the value's conversions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_pad_f32(
    x: *const RawTensor,
    before: *const usize,
    after: *const usize,
    value: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe { pad(x, before, after, Scalar::new(value), input(out)?) })
}
