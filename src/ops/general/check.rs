//! Validation that the eager ops share.

use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

/// Validates an element-wise op, dtypes aside: the inputs broadcast to exactly the shape of `out`, and
/// each is apart from `out` or identical to it.
pub(crate) fn elementwise(inputs: &[&RawTensor], out: &RawTensor) -> Result<()> {
    let covered = broadcast_into(inputs, out)?;
    require(covered == (1 << out.desc.rank()) - 1, Error::ShapeMismatch)
}

/// As `elementwise`, but `out` may be larger than the inputs. Bit `i` of the result is set if an input
/// has the length of `out` on the `i`th axis from the end.
pub(crate) fn broadcast_into(inputs: &[&RawTensor], out: &RawTensor) -> Result<u32> {
    let written = out.check_output()?;
    let mut covered = 0;
    for input in inputs {
        let read = input.check()?;
        covered |= matching_axes(&input.desc, &out.desc)?;
        read.require_apart_or_identical(&written)?;
    }
    Ok(covered)
}

/// Fails unless `input` broadcasts to `out`.
fn matching_axes(input: &Descriptor, out: &Descriptor) -> Result<u32> {
    require(input.rank <= out.rank, Error::ShapeMismatch)?;
    let mut matching = 0;
    for (axis, (&length, &wanted)) in input.shape().iter().rev().zip(out.shape().iter().rev()).enumerate() {
        require(length == wanted || length == 1, Error::ShapeMismatch)?;
        matching |= u32::from(length == wanted) << axis;
    }
    Ok(matching)
}

/// The dtype of `first`, which the others must have too.
pub(crate) fn common_dtype(first: &RawTensor, others: &[&RawTensor]) -> Result<DType> {
    require(others.iter().all(|other| other.desc.dtype == first.desc.dtype), Error::DTypeMismatch)?;
    Ok(first.desc.dtype())
}

/// Validates the operands of an op that cannot write over an input.
pub(crate) fn apart(inputs: &[&RawTensor], out: &RawTensor) -> Result<()> {
    let written = out.check_output()?;
    inputs.iter().try_for_each(|input| input.check()?.require_apart(&written))
}

/// Fails unless two layouts have one rank, and the same lengths on every axis but one.
pub(crate) fn same_shape_beside(axis: usize, a: &Descriptor, b: &Descriptor) -> Result<()> {
    let agree = (0..a.rank()).all(|other| other == axis || a.shape[other] == b.shape[other]);
    require(a.rank == b.rank && agree, Error::ShapeMismatch)
}

/// A view of `out` with the rank of `x`, and length 1 on the axes in `mask`. `out` has that shape, or lacks
/// all of those axes.
pub(crate) fn reduced(x: &Descriptor, mask: u8, out: &RawTensor) -> Result<RawTensor> {
    let mut kept = *x;
    for (axis, length) in kept.shape.iter_mut().enumerate() {
        *length = if mask >> axis & 1 == 0 { *length } else { 1 };
    }
    require(out.desc.same_shape(&kept) || out.desc.same_shape(&x.without_axes(mask)), Error::ShapeMismatch)?;
    Ok(out.with(out.desc.reshape_like(&kept)?))
}
