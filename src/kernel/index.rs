//! Loads and sums at positions that an integer tensor gives.

use super::dtypes::Arithmetic;
use super::step::{DTypeWord, Kernel, Steps, Work, kernel, numbers};
use super::strided;
use super::strided::Row;
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

/// An integer element as an index; `usize::MAX` or near it if it is negative or too large.
///
/// # Safety
/// `element` is a live integer of this dtype.
pub(crate) unsafe fn load(element: *const u8, dtype: DType) -> usize {
    // SAFETY: the element is live, and is read as its own dtype.
    unsafe {
        match dtype {
            DType::I8 => element.cast::<i8>().read() as usize,
            DType::I16 => element.cast::<i16>().read() as usize,
            DType::I32 => element.cast::<i32>().read() as usize,
            DType::U16 => element.cast::<u16>().read().into(),
            DType::U32 => element.cast::<u32>().read() as usize,
            DType::I64 | DType::U64 => usize::try_from(element.cast::<u64>().read()).unwrap_or(usize::MAX),
            _ => element.read().into(),
        }
    }
}

pub(crate) fn require_integer(layout: &Descriptor) -> Result<()> {
    require(layout.dtype().is_integer(), Error::UnsupportedDType(layout.dtype()))
}

numbers! {
    pub(crate) struct Range {
        dtype: DTypeWord,
        end: usize,
    }
}

#[inline(never)]
unsafe fn check_range(work: &Work, range: &Range, error: Error) -> Result<()> {
    let (dtype, mut below) = (range.dtype.get(), true);
    work.rows(&mut |row| {
        // SAFETY: a row holds integers of this dtype.
        below &= (0..row.count).all(|index| unsafe { load(row.at(0, index), dtype) } < range.end);
    })?;
    require(below, error)
}

pub(crate) const CHECK_INDICES: Kernel<Range> = kernel!(check_indices, Range, |work, range| {
    // SAFETY: the step is over integers of the range's dtype.
    unsafe { check_range(work, range, Error::Index) }
});
pub(crate) const CHECK_LABELS: Kernel<Range> = kernel!(check_labels, Range, |work, range| {
    // SAFETY: the step is over integers of the range's dtype.
    unsafe { check_range(work, range, Error::Label) }
});

/// A step of one of those two, which fails unless every one of the integer `indices` is in `0..end`.
#[inline(always)]
pub(crate) fn prepare_check(
    steps: Steps,
    kernel: Kernel<Range>,
    indices: &RawTensor,
    end: usize,
) -> Result<()> {
    steps.walk(kernel.with(&Range { dtype: DTypeWord::of(&indices.desc), end }), &[indices])
}

numbers! {
    /// How an index leads to an entry of a table.
    pub(crate) struct Indexing {
        dtype: DTypeWord,
        /// Bytes from one index to the next.
        step: isize,
    }
}

/// A table and its indices, as views that broadcast to the shape of the values looked up.
pub(crate) struct Lookup {
    /// Index 0 of the table's axis.
    table: RawTensor,
    indices: RawTensor,
    indexing: Indexing,
}

/// The shape of `gather`'s result: that of `indices`, which has the table's rank and is no longer on
/// any other axis.
pub(crate) fn gather_shape(table: &Descriptor, axis: usize, indices: &Descriptor) -> Result<Descriptor> {
    require_integer(indices)?;
    let fits = (0..table.rank()).all(|other| other == axis || indices.shape[other] <= table.shape[other]);
    require(indices.rank == table.rank && fits, Error::ShapeMismatch)?;
    Ok(Descriptor { dtype: table.dtype, ..*indices })
}

/// The shape of `index_select`'s result: the table's, with the axes of `indices` in place of `axis`.
/// The strides are the table's, and 0 on those axes.
pub(crate) fn select_shape(table: &Descriptor, axis: usize, indices: &Descriptor) -> Result<Descriptor> {
    require_integer(indices)?;
    indices
        .shape()
        .iter()
        .rev()
        .try_fold(table.without_axes(1 << axis), |shape, &length| shape.with_axis(axis, length, 0))
}

impl Lookup {
    pub fn gather(table: &RawTensor, axis: usize, indices: &RawTensor) -> Result<Self> {
        let mut view = table.desc;
        view.shape = gather_shape(&table.desc, axis, &indices.desc)?.shape;
        view.strides[axis] = 0;
        Ok(Self {
            table: table.with(view),
            indices: *indices,
            indexing: Self::indexing(table, axis, indices),
        })
    }

    pub fn select(table: &RawTensor, axis: usize, indices: &RawTensor) -> Result<Self> {
        let view = select_shape(&table.desc, axis, &indices.desc)?;
        let trailing = (axis + 1..table.desc.rank())
            .try_fold(indices.desc, |layout, _| layout.with_axis(layout.rank(), 1, 0))?;
        Ok(Self {
            table: table.with(view),
            indices: indices.with(trailing),
            indexing: Self::indexing(table, axis, indices),
        })
    }

    fn indexing(table: &RawTensor, axis: usize, indices: &RawTensor) -> Indexing {
        Indexing {
            dtype: DTypeWord::of(&indices.desc),
            step: table.desc.strides[axis] << table.desc.size_shift(),
        }
    }

    /// A step of `GATHER` or `SCATTER_ADD`. `values` has the looked-up shape, and an earlier step checks the indices.
    pub fn prepare(&self, steps: Steps, kernel: Kernel<Indexing>, values: &RawTensor) -> Result<()> {
        steps.walk(kernel.with(&self.indexing), &[values, &self.table, &self.indices])
    }

    /// Runs `gather` or `scatter_add` at once, for any dtype.
    ///
    /// # Safety
    /// The tensors are valid and live with that dtype, `values` has the looked-up shape, and every index is in range.
    pub unsafe fn run(&self, kernel: unsafe fn(&Row, &Indexing), values: &RawTensor) {
        let (tensors, mut axes) = ([values, &self.table, &self.indices], strided::Axes::new());
        // In the order of `prepare`, so that repeated indices add up to the same bits.
        strided::push_axes(&mut axes, &tensors, 0);
        let data = [values.first(), self.table.first(), self.indices.first(), core::ptr::null_mut()];
        // SAFETY: the rows hold elements of those three.
        strided::walk(&axes, &data, &mut |row: &Row| unsafe { kernel(row, &self.indexing) });
    }
}

/// Calls `visit` with each value of a row of (values, table, indices), and the table's entry that goes with it.
#[inline(always)]
unsafe fn pairs<T>(row: &Row, indexing: &Indexing, visit: impl Fn(*mut T, *mut T)) {
    let (dtype, mut offset) = (indexing.dtype.get(), 0);
    for position in 0..row.count {
        if position == 0 || row.steps[2] != 0 {
            // SAFETY: the caller vouches for the row.
            offset = indexing.step.wrapping_mul(unsafe { load(row.at(2, position), dtype) } as isize);
        }
        visit(row.at(0, position), row.at::<T>(1, position).wrapping_byte_offset(offset));
    }
}

/// # Safety
/// The row is one of a lookup whose elements are `T`, with indices in range and writable values.
pub(crate) unsafe fn gather<T>(row: &Row, indexing: &Indexing) {
    // SAFETY: an index in range leads to an entry.
    unsafe { pairs::<T>(row, indexing, |value, entry| value.write(entry.read())) }
}

/// # Safety
/// As for `gather`, but it is the table that is writable.
pub(crate) unsafe fn scatter_add<T: Arithmetic>(row: &Row, indexing: &Indexing) {
    // SAFETY: an index in range leads to an entry.
    unsafe { pairs::<T>(row, indexing, |value, entry| *entry = (*entry).plus(*value)) }
}

pub(crate) const GATHER: Kernel<Indexing> = kernel!(gather, Indexing, |work, indexing| {
    // SAFETY: an f32 lookup, whose indices an earlier step has checked.
    work.rows(&mut |row| unsafe { gather::<u32>(row, indexing) })
});

pub(crate) const SCATTER_ADD: Kernel<Indexing> = kernel!(scatter_add, Indexing, |work, indexing| {
    // SAFETY: an f32 lookup, whose indices an earlier step has checked.
    work.rows(&mut |row| unsafe { scatter_add::<f32>(row, indexing) })
});
