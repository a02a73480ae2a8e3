//! Validation that the eager ops share.

use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;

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

fn matching_axes(input: &Descriptor, out: &Descriptor) -> Result<u32> {
    require(input.rank <= out.rank, Error::ShapeMismatch)?;
    let mut matching = 0;
    for (axis, (&length, &wanted)) in input.shape().iter().rev().zip(out.shape().iter().rev()).enumerate() {
        require(length == wanted || length == 1, Error::ShapeMismatch)?;
        matching |= u32::from(length == wanted) << axis;
    }
    Ok(matching)
}

pub(crate) fn same_dtype(a: &RawTensor, b: &RawTensor) -> Result<()> {
    require(a.desc.dtype == b.desc.dtype, Error::DTypeMismatch)
}
