//! Loads and sums at positions that an integer tensor gives.

use super::dtypes::Arithmetic;
use super::strided;
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

/// An integer element as an index; `usize::MAX` or near it if it is negative or too large.
///
/// # Safety
/// `element` is a live integer of this dtype.
pub(crate) unsafe fn load(element: *const u8, dtype: DType) -> usize {
    // SAFETY: by the contract.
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

/// Whether every index is in `0..length`.
///
/// # Safety
/// `indices` is a valid, live integer tensor.
pub(crate) unsafe fn all_below(indices: &RawTensor, length: usize) -> bool {
    let (dtype, mut below) = (indices.desc.dtype(), true);
    strided::rows(&[indices], 0, &mut |row| {
        // SAFETY: a row holds elements of `indices`.
        below &= (0..row.count).all(|index| unsafe { load(row.at(0, index), dtype) } < length);
    });
    below
}

/// A table and its indices, as views that broadcast to the shape of the values looked up.
pub(crate) struct Lookup {
    /// Index 0 of the table's axis.
    table: RawTensor,
    indices: RawTensor,
    /// Bytes from one index to the next.
    step: isize,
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
        Ok(Self { table: table.with(view), indices: *indices, step: Self::step(table, axis) })
    }

    pub fn select(table: &RawTensor, axis: usize, indices: &RawTensor) -> Result<Self> {
        let view = select_shape(&table.desc, axis, &indices.desc)?;
        let trailing = (axis + 1..table.desc.rank())
            .try_fold(indices.desc, |layout, _| layout.with_axis(layout.rank(), 1, 0))?;
        Ok(Self { table: table.with(view), indices: indices.with(trailing), step: Self::step(table, axis) })
    }

    fn step(table: &RawTensor, axis: usize) -> isize {
        table.desc.strides[axis] << table.desc.size_shift()
    }

    /// Calls `visit` with each element of `values` and the table's element that goes with it.
    ///
    /// # Safety
    /// The tensors are valid and live, `values` has the looked-up shape, and every index is in range.
    #[inline(always)]
    pub unsafe fn pairs<T>(&self, values: &RawTensor, visit: impl Fn(*mut T, *mut T)) {
        let dtype = self.indices.desc.dtype();
        strided::rows(&[values, &self.table, &self.indices], 0, &mut |row| {
            let mut offset = 0;
            for position in 0..row.count {
                if position == 0 || row.steps[2] != 0 {
                    // SAFETY: a row holds elements of the indices.
                    offset = self.step.wrapping_mul(unsafe { load(row.at(2, position), dtype) } as isize);
                }
                visit(row.at(0, position), row.at::<T>(1, position).wrapping_byte_offset(offset));
            }
        });
    }
}

/// # Safety
/// As for `Lookup::pairs`, with elements of type `T`, and a writable side apart from the rest.
pub(crate) unsafe fn gather<T>(lookup: &Lookup, out: &RawTensor) {
    // SAFETY: by the contract.
    unsafe { lookup.pairs::<T>(out, |value, entry| value.write(entry.read())) }
}

/// # Safety
/// As for `Lookup::pairs`, with elements of type `T`, and a writable side apart from the rest.
pub(crate) unsafe fn scatter_add<T: Arithmetic>(lookup: &Lookup, source: &RawTensor) {
    // SAFETY: by the contract.
    unsafe { lookup.pairs::<T>(source, |value, entry| *entry = (*entry).plus(*value)) }
}
