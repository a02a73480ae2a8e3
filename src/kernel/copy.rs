//! Copies that keep every bit, for any dtype.

use super::dtypes::for_size;
use super::strided::Row;
use super::{dense, map, strided};
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;

/// Copies `source`, broadcast, into `out`.
///
/// # Safety
/// Both are valid with one element size, `out` is writable, and they are apart or identical.
pub(crate) unsafe fn copy(source: &RawTensor, out: &RawTensor) {
    let shift = out.desc.size_shift();
    if shift == 2
        && source.desc.same_shape(&out.desc)
        && let (Some(row_axis), Some(column_axis)) = (unit_axis(source), unit_axis(out))
        && row_axis != column_axis
    {
        let (rows, columns) = (out.desc.shape[row_axis], out.desc.shape[column_axis]);
        let (source_stride, out_stride) = (source.desc.strides[column_axis], out.desc.strides[row_axis]);
        let plane = strided::skip_bit(out, row_axis) | strided::skip_bit(out, column_axis);
        // SAFETY: each position starts a plane of both tensors, which differ in layout and so are apart.
        return strided::positions(&[out, source], plane, &mut |data| unsafe {
            dense::transpose(rows, columns, data[1].cast(), source_stride, data[0].cast(), out_stride);
        });
    }
    // SAFETY: the contract is the same.
    unsafe { copy_by_rows(source, out) }
}

/// As `copy`, without linking the tuned transpose.
#[inline(never)]
pub(crate) unsafe fn copy_by_rows(source: &RawTensor, out: &RawTensor) {
    let kernel = for_size!(out.desc.size_shift(), copy_row);
    // SAFETY: a row holds elements of the two tensors, of the size chosen here.
    strided::rows(&[out, source], 0, &mut |row| unsafe { kernel(row) });
}

fn unit_axis(tensor: &RawTensor) -> Option<usize> {
    (0..tensor.desc.rank()).find(|&axis| tensor.desc.strides[axis] == 1 && tensor.desc.shape[axis] > 1)
}

unsafe fn copy_row<T>(row: &Row) {
    let row = *row;
    // SAFETY: the caller vouches for the row, whose two operands are apart or identical.
    unsafe {
        if !row.is_dense::<T>(2) {
            (0..row.count).for_each(|index| row.at::<T>(0, index).write(row.at::<T>(1, index).read()));
        } else if row.data[0] != row.data[1] {
            row.at::<T>(0, 0).copy_from_nonoverlapping(row.at(1, 0), row.count);
        }
    }
}

/// Copies in logical row-major order between two shapes with as many elements, through `copy` or `copy_by_rows`
/// if either tensor can be viewed in the other's shape.
///
/// # Safety
/// Both are valid with one element size, `out` is writable, and they are apart.
#[inline(always)]
pub(crate) unsafe fn copy_reshaped(
    source: &RawTensor,
    out: &RawTensor,
    copy: unsafe fn(&RawTensor, &RawTensor),
) {
    // SAFETY: a reshaped view holds the same elements, and `offsets` gives only elements.
    unsafe {
        let (mut reshaped_out, mut reshaped_source) = (*source, *out);
        (reshaped_out.data, reshaped_out.bytes) = (out.data, out.bytes);
        (reshaped_source.data, reshaped_source.bytes) = (source.data, source.bytes);
        if reshaped_out.desc.view_of(&out.desc).is_ok() {
            return copy(source, &reshaped_out);
        }
        if reshaped_source.desc.view_of(&source.desc).is_ok() {
            return copy(&reshaped_source, out);
        }
        let size = 1 << out.desc.size_shift();
        for (from, to) in source.desc.offsets().zip(out.desc.offsets()) {
            out.element::<u8>(to).copy_from_nonoverlapping(source.element(from), size);
        }
    }
}

/// Sets every element of an f32 tensor.
///
/// # Safety
/// `out` is a valid, writable f32 tensor.
pub(crate) unsafe fn fill_f32(out: &RawTensor, value: f32) {
    // SAFETY: a row holds elements of `out`.
    strided::rows(&[out], 0, &mut |row| unsafe { map::constant(row, value) });
}

/// Sets every element of a tensor.
///
/// # Safety
/// `out` is valid and writable, and has the dtype of `value`.
pub(crate) unsafe fn fill(out: &RawTensor, value: &Scalar) {
    unsafe fn fill_row<T: bytemuck::Pod>(row: &Row, value: &Scalar) {
        // SAFETY: the caller vouches for the row.
        unsafe { map::constant(row, value.read::<T>()) }
    }
    let kernel = for_size!(out.desc.size_shift(), fill_row);
    // SAFETY: a row holds elements of `out`, of the size chosen here.
    strided::rows(&[out], 0, &mut |row| unsafe { kernel(row, value) });
}
