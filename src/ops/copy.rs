//! Copies that keep every bit, and fills.

use super::eager;
use crate::error::{Error, Result, require};
use crate::kernel::step::Steps;
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;
use crate::{DType, Element, Tensor, TensorMut, kernel};

pub(crate) unsafe fn copy_raw(source: &RawTensor, out: &RawTensor) -> Result<()> {
    eager::validate_broadcast(source, out)?;
    eager::same_dtype(&source.desc, &out.desc)?;
    // SAFETY: both are valid, of one dtype, and apart or identical.
    unsafe { kernel::copy::copy(source, out) };
    Ok(())
}

pub(crate) unsafe fn reshape_copy_raw(source: &RawTensor, out: &RawTensor) -> Result<()> {
    let (read, written) = (source.check()?, out.check_output()?);
    eager::same_dtype(&source.desc, &out.desc)?;
    require(read.len == written.len, Error::ShapeMismatch)?;
    if read.is_same_sequence(&written) {
        return Ok(());
    }
    read.require_apart(&written)?;
    // SAFETY: both are valid and apart, with as many elements of one dtype.
    kernel::copy::prepare_reshaped(unsafe { Steps::eager() }, source, out, kernel::copy::prepare_copy)
}

pub(crate) unsafe fn fill_raw(value: Scalar, out: &RawTensor) -> Result<()> {
    out.check_output()?.tensor.require_dtype(value.dtype)?;
    // SAFETY: `out` is valid and writable, and has the value's dtype.
    unsafe { kernel::copy::fill(out, &value) };
    Ok(())
}

pub(crate) unsafe fn fill_f32_raw(value: f32, out: &RawTensor) -> Result<()> {
    out.check_output()?.tensor.require_dtype(DType::F32)?;
    // SAFETY: `out` is a valid, writable f32 tensor.
    kernel::copy::prepare_fill(unsafe { Steps::eager() }, out, value)
}

/// Sets every element to `value`, converted to the dtype of `out` as by [`cast`](super::cast()), except that an
/// integer out of range saturates.
pub fn fill(value: impl Element, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the view borrows its elements.
    unsafe { fill_raw(Scalar::argument(value.to_number(), out.raw.desc.dtype()), &out.raw) }
}

/// As [`fill`], but links only the f32 kernel.
pub fn fill_f32(value: f32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the view borrows its elements.
    unsafe { fill_f32_raw(value, &out.raw) }
}

/// The copying form of [`Tensor::reshape`]: copies the elements, in row-major order, into the shape of `out`.
pub fn reshape_copy(source: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { reshape_copy_raw(&source.raw, &out.raw) }
}

/// Copies `source`, broadcast to the shape of `out`, bit for bit. The dtypes must match.
pub fn copy(source: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { copy_raw(&source.raw, &out.raw) }
}

/// The gradient of a reshape: lays `gradient` out, in row-major order, in the forward input's shape,
/// which `out` has. There is no arithmetic.
pub fn reshape_gradient(gradient: Tensor, out: &mut TensorMut) -> Result<()> {
    reshape_copy(gradient, out)
}
