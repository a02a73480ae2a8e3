//! Copies that keep every bit.

use super::check;
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;
use crate::{Tensor, TensorMut, kernel};

pub(crate) unsafe fn copy_raw(source: &RawTensor, out: &RawTensor) -> Result<()> {
    check::broadcast_into(&[source], out)?;
    check::same_dtype(source, out)?;
    // SAFETY: both are valid, of one dtype, and apart or identical.
    unsafe { kernel::copy::copy(source, out) };
    Ok(())
}

pub(crate) unsafe fn reshape_copy_raw(source: &RawTensor, out: &RawTensor) -> Result<()> {
    let (read, written) = (source.check()?, out.check_output()?);
    check::same_dtype(source, out)?;
    require(read.len == written.len, Error::ShapeMismatch)?;
    if read.is_same_sequence(&written) {
        return Ok(());
    }
    read.require_apart(&written)?;
    // SAFETY: both are valid and apart, with as many elements of one dtype.
    unsafe { kernel::copy::copy_reshaped(source, out) };
    Ok(())
}

/// Copies `source`, broadcast to the shape of `out`, bit for bit. The dtypes must match.
pub fn copy(source: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { copy_raw(&source.raw, &out.raw) }
}

/// The gradient of a reshape: lays `gradient` out, in row-major order, in the forward input's shape,
/// which `out` has. There is no arithmetic.
pub fn reshape_gradient(gradient: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { reshape_copy_raw(&gradient.raw, &out.raw) }
}
