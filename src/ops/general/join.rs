//! Ops that lay tensors out inside a larger one.

use super::check;
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;
use crate::{Element, Tensor, TensorMut, kernel};

/// Validates the whole of `out` against `source`, which may lie in its own `place` there already.
fn check_placement(source: &RawTensor, place: &RawTensor, out: &RawTensor) -> Result<()> {
    let read = source.check()?;
    require(
        read.is_same_sequence(&place.check()?) || read.require_apart(&out.check()?).is_ok(),
        Error::Overlap,
    )
}

pub(crate) unsafe fn concat_raw<'a>(
    parts: impl Iterator<Item = &'a RawTensor> + Clone,
    axis: i32,
    out: &RawTensor,
) -> Result<()> {
    let axis = out.check_output()?.tensor.desc.axis(axis)?;
    let place =
        |start: usize, part: &RawTensor| out.with(out.desc.narrow(axis, start, part.desc.shape[axis]));
    let mut end = 0;
    for part in parts.clone() {
        check::common_dtype(part.check()?.tensor, &[out])?;
        check::same_shape_beside(axis, &part.desc, &out.desc)?;
        require(part.desc.shape[axis] <= out.desc.shape[axis] - end, Error::ShapeMismatch)?;
        check_placement(part, &place(end, part), out)?;
        end += part.desc.shape[axis];
    }
    require(end == out.desc.shape[axis], Error::ShapeMismatch)?;
    let mut start = 0;
    for part in parts {
        // SAFETY: the place is a view of `out` with the part's shape and dtype, apart from it or identical.
        unsafe { kernel::copy::copy(part, &place(start, part)) };
        start += part.desc.shape[axis];
    }
    Ok(())
}

pub(crate) unsafe fn pad_raw(
    x: &RawTensor,
    before: &[usize],
    after: &[usize],
    value: Scalar,
    out: &RawTensor,
) -> Result<()> {
    check::common_dtype(x.check()?.tensor, &[out.check_output()?.tensor])?;
    out.require_dtype(value.dtype)?;
    let rank = x.desc.rank();
    require([before.len(), after.len(), out.desc.rank()] == [rank; 3], Error::ShapeMismatch)?;
    let mut interior = *out;
    for (axis, ((&length, &before), &after)) in x.desc.shape().iter().zip(before).zip(after).enumerate() {
        require(
            length.saturating_add(before).saturating_add(after) == out.desc.shape[axis],
            Error::ShapeMismatch,
        )?;
        interior.desc = interior.desc.narrow(axis, before, length);
    }
    check_placement(x, &interior, out)?;
    // Each axis in turn has its two margins filled and cut off, so no element is written twice.
    let mut rest = out.desc;
    for (axis, (&length, &start)) in x.desc.shape().iter().zip(before).enumerate() {
        let end = start + length;
        for margin in [rest.narrow(axis, 0, start), rest.narrow(axis, end, rest.shape[axis] - end)] {
            // SAFETY: a margin is a view of `out`, which has the value's dtype.
            unsafe { kernel::copy::fill(&out.with(margin), &value) };
        }
        rest = rest.narrow(axis, start, length);
    }
    // SAFETY: the interior is a view of `out` with the shape and dtype of `x`, apart from it or identical.
    unsafe { kernel::copy::copy(x, &interior) };
    Ok(())
}

/// Joins `parts` along an axis. They have the dtype of `out`, and its length on every other axis.
pub fn concat(parts: &[Tensor], axis: i32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { concat_raw(parts.iter().map(|part| &part.raw), axis, &out.raw) }
}

/// Surrounds `x` with `value`: `before[i]` and `after[i]` elements on axis `i`. The value is converted as
/// by [`fill`](super::fill).
pub fn pad(
    x: Tensor,
    before: &[usize],
    after: &[usize],
    value: impl Element,
    out: &mut TensorMut,
) -> Result<()> {
    let value = Scalar::argument(value.to_number(), out.raw.desc.dtype());
    // SAFETY: the views borrow their elements.
    unsafe { pad_raw(&x.raw, before, after, value, &out.raw) }
}

/// As [`pad`] on f32, without linking the value's conversions.
pub fn pad_f32(x: Tensor, before: &[usize], after: &[usize], value: f32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { pad_raw(&x.raw, before, after, Scalar::new(value), &out.raw) }
}
