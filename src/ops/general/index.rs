//! Ops that take a tensor of indices. Every index is checked before anything is written.

use super::check;
use crate::error::{Error, Result, require};
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY, for_number, for_size};
use crate::kernel::index;
use crate::kernel::index::{Lookup, all_below, gather_shape, select_shape};
use crate::tensor::RawTensor;
use crate::{Descriptor, Tensor, TensorMut};

type ShapeRule = fn(&Descriptor, usize, &Descriptor) -> Result<Descriptor>;
type LookupRule = fn(&RawTensor, usize, &RawTensor) -> Result<Lookup>;

unsafe fn look_up(
    x: &RawTensor,
    axis: i32,
    indices: &RawTensor,
    out: &RawTensor,
    (shape, lookup): (ShapeRule, LookupRule),
) -> Result<()> {
    check::apart(&[x, indices], out)?;
    check::common_dtype(x, &[out])?;
    let axis = x.desc.axis(axis)?;
    require(shape(&x.desc, axis, &indices.desc)?.same_shape(&out.desc), Error::ShapeMismatch)?;
    // SAFETY: the shape rule found that `indices` holds integers. The tensors are valid and apart, and
    // the kernel runs only if every index is in range.
    unsafe {
        require(all_below(indices, x.desc.shape[axis]), Error::Index)?;
        for_size!(out.desc.size_shift(), index::gather)(&lookup(x, axis, indices)?, out);
    }
    Ok(())
}

pub(crate) unsafe fn index_select_raw(
    x: &RawTensor,
    axis: i32,
    indices: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    // SAFETY: the caller vouches for the buffers.
    unsafe { look_up(x, axis, indices, out, (select_shape, Lookup::select)) }
}

pub(crate) unsafe fn gather_raw(
    x: &RawTensor,
    axis: i32,
    indices: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    // SAFETY: the caller vouches for the buffers.
    unsafe { look_up(x, axis, indices, out, (gather_shape, Lookup::gather)) }
}

pub(crate) unsafe fn scatter_add_raw<const ALL: bool>(
    source: &RawTensor,
    axis: i32,
    indices: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    check::apart(&[source, indices], out)?;
    let dtype = check::common_dtype(source, &[out])?;
    let kernel = for_number!(wrapping ALL, dtype, index::scatter_add::<f32>, index::scatter_add);
    let axis = out.desc.axis(axis)?;
    let lookup = Lookup::gather(out, axis, indices)?;
    let fits = indices.desc.shape().iter().zip(source.desc.shape()).all(|(used, length)| used <= length);
    require(source.desc.rank == indices.desc.rank && fits, Error::ShapeMismatch)?;
    let used = source.with(Descriptor { shape: indices.desc.shape, ..source.desc });
    // SAFETY: the lookup found that `indices` holds integers. The tensors are valid and apart, `used` is
    // a corner of `source`, and the kernel runs only if every index is in range.
    unsafe {
        require(all_below(indices, out.desc.shape[axis]), Error::Index)?;
        kernel(&lookup, &used);
    }
    Ok(())
}

/// Takes the slices of `x` at `indices` on one axis; `out` has the axes of `indices` in place of that one.
/// `x` has any dtype, and `indices` any integer one. A negative index is out of range.
pub fn index_select(x: Tensor, axis: i32, indices: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { index_select_raw(&x.raw, axis, &indices.raw, &out.raw) }
}

/// PyTorch's `gather`: on axis 1, `out[i][j] = x[i][indices[i][j]]`. `out` has the shape of `indices`, which
/// is no longer than `x` on the other axes. The dtypes are as for [`index_select`].
pub fn gather(x: Tensor, axis: i32, indices: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { gather_raw(&x.raw, axis, &indices.raw, &out.raw) }
}

/// PyTorch's `scatter_add_`: on axis 1, `out[i][indices[i][j]] += source[i][j]`, in rising order of `j`.
/// `indices` is no longer than `source` on any axis, nor than `out` on the others. Integers wrap.
pub fn scatter_add(source: Tensor, axis: i32, indices: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { scatter_add_raw::<ALL_DTYPES>(&source.raw, axis, &indices.raw, &out.raw) }
}

/// As [`scatter_add`], but links only the f32 kernel.
pub fn scatter_add_f32(source: Tensor, axis: i32, indices: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { scatter_add_raw::<F32_ONLY>(&source.raw, axis, &indices.raw, &out.raw) }
}
