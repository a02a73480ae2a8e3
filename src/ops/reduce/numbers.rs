//! The eager sum, dot and argmax, on every number type.

use super::{reduced_axes, with_kept_axes};
use crate::error::{Error, Result, require};
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY, for_number};
use crate::kernel::reduce::numbers;
use crate::kernel::{self, dense};
use crate::ops::eager;
use crate::tensor::RawTensor;
use crate::tensor::shortcuts::dense_f32_dot_len;
use crate::{DType, Tensor, TensorMut};

/// Integers accumulate in 64 bits of either sign, and floats in their own dtype.
fn check_total(terms: DType, out: &RawTensor) -> Result<()> {
    let total = out.desc.dtype();
    require(
        if terms.is_integer() { matches!(total, DType::I64 | DType::U64) } else { total == terms },
        Error::DTypeMismatch,
    )
}

pub(crate) unsafe fn sum_raw<const ALL: bool>(x: &RawTensor, axes: &[i32], out: &RawTensor) -> Result<()> {
    eager::validate_tensors(&[x], 0, out)?;
    let kernel = for_number!(ALL, x.desc.dtype(), kernel::reduce::sum, numbers::sum);
    check_total(x.desc.dtype(), out)?;
    let totals = with_kept_axes(&x.desc, reduced_axes(&x.desc, axes)?, out)?;
    // SAFETY: both are valid and apart, of the kernel's dtypes, and `totals` broadcasts to `x`.
    unsafe { kernel(x, &totals) };
    Ok(())
}

pub(crate) unsafe fn argmax_raw<const ALL: bool>(x: &RawTensor, axis: i32, out: &RawTensor) -> Result<()> {
    eager::validate_tensors(&[x], 0, out)?;
    let kernel = for_number!(ALL, x.desc.dtype(), numbers::argmax::<f32>, numbers::argmax);
    kernel::index::require_integer(&out.desc)?;
    let axis = x.desc.axis(axis)?;
    let positions = with_kept_axes(&x.desc, 1 << axis, out)?;
    let last = x.desc.shape[axis].checked_sub(1).ok_or(Error::ShapeMismatch)?;
    let (dtype, shift) = (out.desc.dtype(), out.desc.size_shift());
    let value_bits =
        (8 << shift) - u32::from(matches!(dtype, DType::I8 | DType::I16 | DType::I32 | DType::I64));
    require(usize::BITS - last.leading_zeros() <= value_bits, Error::Overflow)?;
    // SAFETY: a line holds elements of `x`, and `out` is an element of the size written.
    numbers::lines(x, x, x.desc.rank() - 1 - axis, &positions, &|line, out| unsafe {
        let position = kernel(line);
        match shift {
            0 => *out = position as u8,
            1 => *out.cast() = position as u16,
            2 => *out.cast() = position as u32,
            _ => *out.cast() = position as u64,
        }
    });
    Ok(())
}

#[inline(always)]
pub(crate) unsafe fn dot_raw<const ALL: bool>(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Result<()> {
    // SAFETY: the caller vouches for the buffers. With a length, `a` and `b` hold that many consecutive values.
    unsafe {
        let Some(len) = dense_f32_dot_len(a, b, out) else { return strided_dot::<ALL>(a, b, out) };
        *out.first_f32() = dense::dot(len, a.first_f32(), b.first_f32());
    }
    Ok(())
}

#[inline(never)]
unsafe fn strided_dot<const ALL: bool>(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Result<()> {
    eager::validate_tensors(&[a, b], 0, out)?;
    eager::same_dtype(&a.desc, &b.desc)?;
    let dtype = a.desc.dtype();
    let kernel = for_number!(ALL, dtype, numbers::dot_f32, numbers::dot);
    check_total(dtype, out)?;
    let length = *a.desc.shape().last().ok_or(Error::ShapeMismatch)?;
    require(b.desc.shape().last() == Some(&length), Error::ShapeMismatch)?;
    let products = crate::layout::broadcast_shape(&a.desc, &[&b.desc])?;
    require(out.desc.rank < products.rank, Error::ShapeMismatch)?;
    let totals = with_kept_axes(&products, 1 << (products.rank() - 1), out)?;
    // SAFETY: the lines hold elements of `a` and `b`, and `out` is an element of the kernel's wide type.
    numbers::lines(a, b, 0, &totals, &|lines, out| unsafe { kernel(lines, out) });
    Ok(())
}

/// Sums over `axes`, or over all if there are none. `out` keeps those axes with length 1, or drops them all.
/// It has the dtype of an f32 or f64 `x`. For an integer `x` it is i64 or u64, and wraps at 64 bits.
///
/// ```
/// # use baretensor::{Tensor, TensorMut, ops};
/// let mut totals = [0i64; 2];
/// let frames = Tensor::from_slice(&[30_000i16, 1, 30_000, 2], &[2, 2])?;
/// ops::sum(frames, &[0], &mut TensorMut::from_slice(&mut totals, &[2])?)?;
/// assert_eq!(totals, [60_000, 3]);
/// # Ok::<(), baretensor::Error>(())
/// ```
pub fn sum(x: Tensor, axes: &[i32], out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { sum_raw::<ALL_DTYPES>(&x.raw, axes, &out.raw) }
}

/// As [`sum`], but links only the f32 kernel.
pub fn sum_f32(x: Tensor, axes: &[i32], out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { sum_raw::<F32_ONLY>(&x.raw, axes, &out.raw) }
}

/// The index on `axis` of the first NaN, or else of the first largest element. `out` keeps that axis with
/// length 1, or drops it, and has any integer dtype that holds every index.
pub fn argmax(x: Tensor, axis: i32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { argmax_raw::<ALL_DTYPES>(&x.raw, axis, &out.raw) }
}

/// As [`argmax`], but links only the f32 kernel.
pub fn argmax_f32(x: Tensor, axis: i32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { argmax_raw::<F32_ONLY>(&x.raw, axis, &out.raw) }
}

/// Sums `a × b` over the last axis, broadcasting the others; two vectors give a tensor of rank 0. The dtype
/// of `out` is as for [`sum`], and integers are multiplied in 64 bits too.
pub fn dot(a: Tensor, b: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { dot_raw::<ALL_DTYPES>(&a.raw, &b.raw, &out.raw) }
}

/// As [`dot`], but links only the f32 kernel.
pub fn dot_f32(a: Tensor, b: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { dot_raw::<F32_ONLY>(&a.raw, &b.raw, &out.raw) }
}
