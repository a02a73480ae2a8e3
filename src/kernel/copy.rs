//! Copies that keep every bit, for any dtype, and fills.

use super::dtypes::for_size;
use super::image::times;
use super::step::{Float, Kernel, Numbers, Steps, kernel, numbers};
use super::strided::Row;
use super::{dense, map, strided};
use crate::MAX_RANK;
use crate::error::Result;
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;
use core::mem::take;

/// Its number is the logarithm of the element size.
const COPY: Kernel<usize> = kernel!(copy, usize, |work, &shift| {
    // A program's input is found to be the result only now, if the caller has put it in the model's RAM.
    if work.data[0] == work.data[1] {
        return Ok(());
    }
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
    steps.walk_in_any_order(COPY.with(&(out.desc.size_shift() as usize)), &[out, source])
}

/// # Safety
/// Both are valid with one element size, `out` is writable, and they are apart or identical.
pub(crate) unsafe fn copy(source: &RawTensor, out: &RawTensor) {
    // SAFETY: the caller vouches for both tensors. A copy cannot fail.
    let _ = prepare_copy(unsafe { Steps::eager() }, source, out);
}

/// Copies by words, since firmware's `memcpy` often goes a byte at a time.
///
/// # Safety
/// The two runs of `count` bytes are apart. They may have any alignment.
#[inline(always)]
pub(crate) unsafe fn copy_bytes(mut from: *const i8, mut to: *mut i8, count: usize) {
    // SAFETY: each step stays within the `count` bytes of both.
    unsafe {
        let (blocks_end, end) = (from.add(count & !31), from.add(count));
        while from != blocks_end {
            let (source, target) = (from.cast::<u32>(), to.cast::<u32>());
            let four = |at: usize| {
                let (a, b) = (source.add(at).read_unaligned(), source.add(at + 1).read_unaligned());
                let (c, d) = (source.add(at + 2).read_unaligned(), source.add(at + 3).read_unaligned());
                target.add(at).write_unaligned(a);
                target.add(at + 1).write_unaligned(b);
                target.add(at + 2).write_unaligned(c);
                target.add(at + 3).write_unaligned(d);
            };
            four(0);
            four(4);
            (from, to) = (from.add(32), to.add(32));
        }
        while end.offset_from_unsigned(from) >= size_of::<u32>() {
            to.cast::<u32>().write_unaligned(from.cast::<u32>().read_unaligned());
            (from, to) = (from.add(size_of::<u32>()), to.add(size_of::<u32>()));
        }
        while from != end {
            *to = *from;
            (from, to) = (from.add(1), to.add(1));
        }
    }
}

fn unit_axis(tensor: &RawTensor) -> Option<usize> {
    (0..tensor.desc.rank()).find(|&axis| tensor.desc.strides[axis] == 1 && tensor.desc.shape[axis] > 1)
}

unsafe fn copy_row<T>(row: &Row) {
    let row = *row;
    // A compiled model's input may already lie where it is copied to.
    if row.data[0] == row.data[1] {
        return;
    }
    // SAFETY: the caller vouches for the row, whose two operands are otherwise apart.
    unsafe {
        if row.is_dense::<T>(2) {
            row.at::<T>(0, 0).copy_from_nonoverlapping(row.at(1, 0), row.count);
        } else {
            (0..row.count).for_each(|index| row.at::<T>(0, index).write(row.at::<T>(1, index).read()));
        }
    }
}

numbers! {
    /// The numbers of a step on two tensors that are each taken in row-major order.
    struct Sequences {
        count: usize,
        element_size: usize,
        /// Each tensor's axes, the last first. The rest are zeros.
        axes: [[Dimension; MAX_RANK]; 2],
    }
}

numbers! {
    struct Dimension {
        length: usize,
        /// In bytes.
        step: isize,
    }
}

const COPY_IN_ORDER: Kernel<Sequences> = kernel!(copy_in_order, Sequences, |work, sequences| {
    let (mut indices, mut addresses) = ([[0; MAX_RANK]; 2], [work.data[0], work.data[1]]);
    for _ in 0..sequences.count {
        // SAFETY: these are elements of two tensors that are apart.
        unsafe { addresses[0].copy_from_nonoverlapping(addresses[1], sequences.element_size) };
        for ((address, indices), axes) in addresses.iter_mut().zip(&mut indices).zip(&sequences.axes) {
            for (index, axis) in indices.iter_mut().zip(axes) {
                *index += 1;
                *address = address.wrapping_offset(axis.step);
                if *index < axis.length {
                    break;
                }
                *address = address.wrapping_offset(times(take(index), axis.step).wrapping_neg());
            }
        }
    }
    Ok(())
});

#[inline(never)]
fn prepare_in_order(steps: Steps, tensors: &[&RawTensor; 2]) -> Result<()> {
    let (mut sequences, shift) = (Sequences::zeroed(), tensors[0].desc.size_shift());
    (sequences.count, sequences.element_size) = (tensors[0].desc.len(), 1 << shift);
    for (axes, RawTensor { desc, .. }) in sequences.axes.iter_mut().zip(tensors) {
        for (axis, at) in axes.iter_mut().zip((0..desc.rank()).rev()) {
            *axis = Dimension { length: desc.shape[at], step: desc.strides[at] << shift };
        }
    }
    steps.emit(COPY_IN_ORDER.with(&sequences), tensors, &[])
}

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
        prepare_in_order(steps, &[out, source])
    }
}

const FILL: Kernel<Float> = kernel!(fill, Float, |work, value| {
    let value = value.get();
    // SAFETY: a row holds elements of the f32 result, and the two loops cover it.
    work.rows(&mut move |row| unsafe {
        let mut rest = *row;
        while rest.count >= 4 && rest.is_dense::<f32>(1) {
            rest.at::<[f32; 4]>(0, 0).write([value, value, value, value]);
            (rest.data[0], rest.count) = (rest.at(0, 4), rest.count - 4);
        }
        map::constant(&rest, value)
    })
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
