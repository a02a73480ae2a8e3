//! Copies that keep every bit, for any dtype, and fills.

use super::dtypes::for_size;
use super::step::{Float, Kernel, Steps, kernel, numbers};
use super::strided::Row;
use super::{dense, map, strided};
use crate::error::Result;
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;
use crate::{DType, Descriptor, MAX_RANK};

/// Its number is the logarithm of the element size.
const COPY: Kernel<usize> = kernel!(copy, usize, |work, &shift| {
    let copy_row = for_size!(shift, copy_row);
    // SAFETY: a row holds elements of the result and the source, of the size chosen here.
    work.rows(&mut |row| unsafe { copy_row(row) })
});

numbers! {
    struct Transpose {
        rows: usize,
        columns: usize,
        source_stride: isize,
        out_stride: isize,
    }
}

const TRANSPOSE: Kernel<Transpose> = kernel!(transpose, Transpose, |work, plane| {
    // SAFETY: each position starts a plane of both tensors, which differ in layout and so are apart.
    strided::each_position(work.axes, work.operands(), |&[out, source, ..]| unsafe {
        dense::transpose(
            plane.rows,
            plane.columns,
            source.cast(),
            plane.source_stride,
            out.cast(),
            plane.out_stride,
        );
    });
    Ok(())
});

/// Copies `source`, broadcast, into `out`. They have one element size, and are apart or identical.
pub(crate) fn prepare_copy(steps: Steps, source: &RawTensor, out: &RawTensor) -> Result<()> {
    if out.desc.size_shift() == 2
        && source.desc.same_shape(&out.desc)
        && let (Some(row_axis), Some(column_axis)) = (unit_axis(source), unit_axis(out))
        && row_axis != column_axis
    {
        let plane = Transpose {
            rows: out.desc.shape[row_axis],
            columns: out.desc.shape[column_axis],
            source_stride: source.desc.strides[column_axis],
            out_stride: out.desc.strides[row_axis],
        };
        let skipped = strided::skip_bit(out, row_axis) | strided::skip_bit(out, column_axis);
        return steps.walk_skipping(TRANSPOSE.with(&plane), &[out, source], skipped);
    }
    prepare_rows(steps, source, out)
}

/// As `prepare_copy`, without linking the tuned transpose.
#[inline(never)]
pub(crate) fn prepare_rows(steps: Steps, source: &RawTensor, out: &RawTensor) -> Result<()> {
    if source.first::<u8>() == out.first() {
        return Ok(());
    }
    steps.walk(COPY.with(&(out.desc.size_shift() as usize)), &[out, source])
}

/// # Safety
/// Both are valid with one element size, `out` is writable, and they are apart or identical.
pub(crate) unsafe fn copy(source: &RawTensor, out: &RawTensor) {
    // SAFETY: the contract is the same. A copy cannot fail.
    let _ = prepare_copy(unsafe { Steps::eager() }, source, out);
}

fn unit_axis(tensor: &RawTensor) -> Option<usize> {
    (0..tensor.desc.rank()).find(|&axis| tensor.desc.strides[axis] == 1 && tensor.desc.shape[axis] > 1)
}

unsafe fn copy_row<T>(row: &Row) {
    let row = *row;
    // SAFETY: the caller vouches for the row, whose two operands are apart.
    unsafe {
        if row.is_dense::<T>(2) {
            row.at::<T>(0, 0).copy_from_nonoverlapping(row.at(1, 0), row.count);
        } else {
            (0..row.count).for_each(|index| row.at::<T>(0, index).write(row.at::<T>(1, index).read()));
        }
    }
}

numbers! {
    /// A tensor's elements in row-major order.
    struct Sequence {
        shift: usize,
        rank: usize,
        shape: [usize; MAX_RANK],
        strides: [isize; MAX_RANK],
    }
}

impl Sequence {
    fn of(RawTensor { desc, .. }: &RawTensor) -> Self {
        Self {
            shift: desc.size_shift() as usize,
            rank: desc.rank(),
            shape: desc.shape,
            strides: desc.strides,
        }
    }

    #[inline(always)]
    fn addresses(&self, first: *mut u8) -> impl Iterator<Item = *mut u8> {
        let Self { shift, rank, shape, strides } = *self;
        let layout = Descriptor { rank: rank as u8, shape, strides, ..Descriptor::scalar(DType::U8) };
        layout.offsets().map(move |offset| first.wrapping_add(offset << shift))
    }
}

const COPY_IN_ORDER: Kernel<[Sequence; 2]> = kernel!(copy_in_order, [Sequence; 2], |work, [out, source]| {
    for (to, from) in out.addresses(work.data[0]).zip(source.addresses(work.data[1])) {
        // SAFETY: these are elements of two tensors that are apart.
        unsafe { to.copy_from_nonoverlapping(from, 1 << out.shift) };
    }
    Ok(())
});

/// Copies in logical row-major order between two shapes with as many elements, of one size and apart. It uses
/// `prepare`, which is `prepare_copy` or `prepare_rows`, if either tensor can be viewed in the other's shape.
#[inline(always)]
pub(crate) fn prepare_reshaped(
    steps: Steps,
    source: &RawTensor,
    out: &RawTensor,
    prepare: fn(Steps, &RawTensor, &RawTensor) -> Result<()>,
) -> Result<()> {
    let (mut reshaped_out, mut reshaped_source) = (out.with(source.desc), source.with(out.desc));
    if reshaped_out.desc.view_of(&out.desc).is_ok() {
        prepare(steps, source, &reshaped_out)
    } else if reshaped_source.desc.view_of(&source.desc).is_ok() {
        prepare(steps, &reshaped_source, out)
    } else {
        steps.emit(COPY_IN_ORDER.with(&[out, source].map(Sequence::of)), &[out, source], &[])
    }
}

const FILL: Kernel<Float> = kernel!(fill, Float, |work, value| {
    // SAFETY: a row holds elements of the f32 result.
    work.rows(&mut |row| unsafe { map::constant(row, value.get()) })
});

/// Sets every element of an f32 tensor.
#[inline(never)]
pub(crate) fn prepare_fill(steps: Steps, out: &RawTensor, value: f32) -> Result<()> {
    steps.walk(FILL.with(&Float::new(value)), &[out])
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
