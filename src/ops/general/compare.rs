//! Comparisons, and the ops that choose by one.

use super::check;
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY, for_number, for_size};
use crate::kernel::elementwise::{EQUAL, GREATER, LESS, NOT};
use crate::kernel::{elementwise, strided};
use crate::ops::Input;
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;
use crate::{DType, Element, Result, Tensor, TensorMut};

/// A test on two numbers. With a NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Comparison {
    /// `a == b`
    Equal,
    /// `a != b`
    NotEqual,
    /// `a < b`
    Less,
    /// `a <= b`
    LessEqual,
    /// `a > b`
    Greater,
    /// `a >= b`
    GreaterEqual,
}

pub(crate) unsafe fn compare_raw<const ALL: bool>(
    a: &RawTensor,
    comparison: Comparison,
    b: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    check::elementwise(&[a, b], out)?;
    let kernel =
        for_number!(ALL, check::common_dtype(a, &[b])?, elementwise::compare::<f32>, elementwise::compare);
    out.require_dtype(DType::Bool)?;
    let test = match comparison {
        Comparison::Equal => EQUAL,
        Comparison::NotEqual => NOT | EQUAL,
        Comparison::Less => LESS,
        Comparison::LessEqual => LESS | EQUAL,
        Comparison::Greater => GREATER,
        Comparison::GreaterEqual => GREATER | EQUAL,
    };
    // SAFETY: the rows hold elements of valid tensors, of the kernel's dtypes.
    strided::rows(&[out, a, b], 0, &mut |row| unsafe { kernel(row, test) });
    Ok(())
}

pub(crate) unsafe fn where_raw(
    condition: &RawTensor,
    a: &RawTensor,
    b: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    check::elementwise(&[condition, a, b], out)?;
    check::common_dtype(a, &[b, out])?;
    condition.require_dtype(DType::Bool)?;
    let kernel = for_size!(out.desc.size_shift(), elementwise::select);
    // SAFETY: the rows hold elements of valid tensors, of the kernel's sizes.
    strided::rows(&[out, condition, a, b], 0, &mut |row| unsafe { kernel(row) });
    Ok(())
}

/// The bounds have the dtype of `out`, or are f32 in the twin.
pub(crate) unsafe fn clamp_raw<const ALL: bool>(
    x: &RawTensor,
    bounds: [Scalar; 2],
    out: &RawTensor,
) -> Result<()> {
    check::elementwise(&[x], out)?;
    let kernel =
        for_number!(ALL, check::common_dtype(x, &[out])?, elementwise::clamp::<f32>, elementwise::clamp);
    // SAFETY: the rows hold elements of valid tensors, of the kernel's dtype.
    strided::rows(&[out, x], 0, &mut |row| unsafe { kernel(row, &bounds) });
    Ok(())
}

/// Writes 1 to the bool tensor `out` where the comparison holds, and 0 elsewhere, broadcasting. `a` and
/// `b` have one dtype: f32, f64 or an integer.
pub fn compare(a: Tensor, comparison: Comparison, b: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { compare_raw::<ALL_DTYPES>(&a.raw, comparison, &b.raw, &out.raw) }
}

/// As [`compare`], but links only the f32 kernel.
pub fn compare_f32(a: Tensor, comparison: Comparison, b: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { compare_raw::<F32_ONLY>(&a.raw, comparison, &b.raw, &out.raw) }
}

/// NumPy's `where`: takes from `a` where the bool `condition` is true and from `b` elsewhere, broadcasting.
/// `a`, `b` and `out` have any one dtype.
pub fn select_where(condition: impl Input, a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { where_raw(out.operand(&condition), out.operand(&a), out.operand(&b), &out.raw) }
}

/// `minimum(maximum(x, low), high)`, so NaN stays NaN. The bounds are converted as by [`fill`](super::fill).
pub fn clamp<T: Element>(x: impl Input, low: T, high: T, out: &mut TensorMut) -> Result<()> {
    let bounds = [low, high].map(|bound| Scalar::argument(bound.to_number(), out.raw.desc.dtype()));
    // SAFETY: the views borrow their elements.
    unsafe { clamp_raw::<ALL_DTYPES>(out.operand(&x), bounds, &out.raw) }
}

/// As [`clamp`], but links only the f32 kernel.
pub fn clamp_f32(x: impl Input, low: f32, high: f32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { clamp_raw::<F32_ONLY>(out.operand(&x), [low, high].map(Scalar::new), &out.raw) }
}
