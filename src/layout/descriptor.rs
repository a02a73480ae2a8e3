//! The descriptor: where each element of a tensor lies.

use super::dtype::{DType, size_shift, tensor_dtype_t};
use crate::error::{Error, Result, require};

/// The most axes that a tensor can have.
pub const TENSOR_MAX_RANK: usize = 6;
/// The most axes that a tensor can have.
pub const MAX_RANK: usize = TENSOR_MAX_RANK;

/// The address is fixed. The buffer starts on a 32-byte cache line and fills whole lines.
pub const TENSOR_PINNED: u32 = 1;
/// Dense strides run from the first axis, as in Fortran.
pub const TENSOR_COLUMN_MAJOR: u32 = 2;
/// Writes are refused. The library sets it for const data and for views whose elements may alias.
pub const TENSOR_READ_ONLY: u32 = 4;
/// Marks the descriptor from `tensor_desc_empty`, which has rank 0 and no elements. No tensor has it.
pub const TENSOR_EMPTY: u32 = 8;

/// Options for a new tensor; combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Flags(pub(crate) u32);

impl Flags {
    /// Row-major and not pinned.
    pub const NONE: Self = Self(0);
    /// The address is fixed. The buffer starts on a 32-byte cache line and fills whole lines.
    pub const PINNED: Self = Self(TENSOR_PINNED);
    /// Dense strides run from the first axis, as in Fortran.
    pub const COLUMN_MAJOR: Self = Self(TENSOR_COLUMN_MAJOR);
}

impl core::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Which end of the shape varies fastest in a dense layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Order {
    /// The last axis, as in C.
    RowMajor,
    /// The first axis, as in Fortran.
    ColumnMajor,
}

/// A tensor's layout, without its data. Element `[i, j]` is number
/// `offset + i * strides[0] + j * strides[1]` in the buffer. Entries past the rank mean nothing.
//
// Invariants, established by `measure` and kept by every view operation:
//  D1. `dtype`, `order` and `flags` are known codes, and `rank` is at most `MAX_RANK`.
//  D2. Each length, and the elements' total size in bytes, fits in an `isize`.
//  D3. Every element's number is at least 0, and its end in bytes fits in an `isize`.
// Nothing is promised about the strides of an empty layout, or of an axis of length 1.
// The value from `Descriptor::empty` alone fails `measure`; `with_axes` gives its valid form.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Descriptor {
    /// The number of axes.
    pub(crate) rank: u8,
    /// 0 if the layout was made row-major, 1 if column-major. The strides alone decide where elements lie.
    pub(crate) order: u8,
    /// `TENSOR_PINNED` and `TENSOR_READ_ONLY`.
    pub(crate) flags: u16,
    /// The element type.
    pub(crate) dtype: tensor_dtype_t,
    /// Elements from the buffer's start to element `[0, 0, ...]`.
    pub(crate) offset: usize,
    /// The length of each axis.
    pub(crate) shape: [usize; TENSOR_MAX_RANK],
    /// Elements from one index to the next, on each axis.
    pub(crate) strides: [isize; TENSOR_MAX_RANK],
}

/// What `Descriptor::measure` learns about a valid layout.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// The number of elements.
    pub len: usize,
    /// Every element lies in bytes `start..end` of the buffer.
    pub start: usize,
    pub end: usize,
    /// The elements are consecutive, in row-major order.
    pub row_major: bool,
}

impl Descriptor {
    /// A dense, row-major layout.
    pub fn new(dtype: DType, shape: &[usize]) -> Result<Self> {
        Self::with_layout(dtype, shape, None, Flags::NONE)
    }

    /// A layout with explicit strides or flags. With negative strides, the lowest element is number 0.
    /// If elements may alias, the layout is read-only.
    pub fn with_layout(
        dtype: DType,
        shape: &[usize],
        strides: Option<&[isize]>,
        flags: Flags,
    ) -> Result<Self> {
        require(shape.len() <= MAX_RANK, Error::Rank)?;
        require(strides.is_none_or(|strides| strides.len() == shape.len()), Error::Strides)?;
        let mut layout = Self::scalar(dtype);
        layout.lay_out(shape, strides.unwrap_or(&[]), flags)?;
        Ok(layout)
    }

    /// The body of `with_layout`, on a scalar; no strides means dense.
    /// Like the other methods that work in place, it spares firmware
    /// the code that copies descriptors, and leaves `self` meaningless if it fails.
    #[inline(never)]
    pub(crate) fn lay_out(&mut self, shape: &[usize], strides: &[isize], flags: Flags) -> Result<()> {
        self.set_shape(shape)?;
        require(flags.0 & !(TENSOR_PINNED | TENSOR_COLUMN_MAJOR) == 0, Error::Flags)?;
        self.order = u8::from(flags.0 & TENSOR_COLUMN_MAJOR != 0);
        self.flags = (flags.0 & TENSOR_PINNED) as u16;
        self.fill_dense_strides();
        for ((place, &stride), &length) in self.strides.iter_mut().zip(strides).zip(shape) {
            *place = stride;
            // If this wraps, `measure` finds the overflow.
            self.offset =
                self.offset.wrapping_sub(length.wrapping_sub(1).wrapping_mul(stride.min(0) as usize));
        }
        if self.is_empty() {
            self.offset = 0;
        }
        self.measure()?;
        self.protect_aliases();
        Ok(())
    }

    /// Replaces the rank and the lengths, and nothing else.
    #[inline(always)]
    pub(crate) fn set_shape(&mut self, shape: &[usize]) -> Result<()> {
        self.shape.get_mut(..shape.len()).ok_or(Error::Rank)?.copy_from_slice(shape);
        self.rank = shape.len() as u8;
        Ok(())
    }

    /// `*self = made?`, as one call where that would be two copies at every place.
    #[inline(never)]
    pub(crate) fn adopt(&mut self, made: &Result<Self>) -> Result<()> {
        *self = *made.as_ref().map_err(|&error| error)?;
        Ok(())
    }

    pub(crate) const fn scalar(dtype: DType) -> Self {
        Self {
            rank: 0,
            order: 0,
            flags: 0,
            dtype: dtype.code(),
            offset: 0,
            shape: [0; MAX_RANK],
            strides: [0; MAX_RANK],
        }
    }

    #[inline(never)]
    pub(crate) fn fill_dense_strides(&mut self) {
        let (mut axis, step) =
            if self.order == 0 { (usize::from(self.rank).wrapping_sub(1), -1) } else { (0, 1) };
        let mut stride = 1isize;
        while axis < MAX_RANK && axis != usize::from(self.rank) {
            self.strides[axis] = stride;
            // Only an empty or invalid layout overflows, and their strides are never used.
            stride = stride.wrapping_mul(self.shape[axis].max(1) as isize) & isize::MAX;
            axis = axis.wrapping_add_signed(step);
        }
    }

    /// The one validator: checks D1 to D3 on fields that may hold anything.
    #[inline(never)]
    pub(crate) fn measure(&self) -> Result<Extent> {
        require(usize::from(self.rank) <= MAX_RANK, Error::Rank)?;
        DType::from_code(self.dtype)?;
        require(
            self.order <= 1 && u32::from(self.flags) & !(TENSOR_PINNED | TENSOR_READ_ONLY) == 0,
            Error::Flags,
        )?;
        // These saturate, so an overflow lasts to the end, unless a length of 0 makes it harmless.
        let (mut len, mut span, mut first, mut misplaced) = (1usize, 0usize, self.offset, 0);
        for axis in (0..usize::from(self.rank)).rev() {
            let (length, stride) = (self.shape[axis], self.strides[axis]);
            require(length as isize >= 0, Error::Overflow)?;
            let steps = length.wrapping_sub(1);
            if steps != 0 {
                misplaced |= stride ^ len as isize;
                len = saturating_mul_add(len, length, 0);
                span = saturating_mul_add(steps, stride.unsigned_abs(), span);
                first = first.wrapping_add(steps.wrapping_mul(stride.min(0) as usize));
            }
        }
        if len == 0 {
            (span, first, misplaced) = (0, self.offset, 0);
        }
        let (end, shift) = (first.wrapping_add(span).wrapping_add(len.min(1)), self.size_shift());
        require((len | span | self.offset | end) <= isize::MAX as usize >> shift, Error::Overflow)?;
        require(first as isize >= 0, Error::Strides)?;
        Ok(Extent { len, start: first << shift, end: end << shift, row_major: misplaced == 0 })
    }

    /// Whether two indices might reach one element. False if each stride steps over all the smaller ones.
    #[inline(never)]
    pub(crate) fn may_alias(&self) -> bool {
        let axes = || {
            self.shape().iter().zip(self.strides()).map(|(&length, stride)| (length, stride.unsigned_abs()))
        };
        // The sum includes the axis itself, which reaches one step less than its length.
        let reach_up_to = |limit| {
            axes().fold(0usize, |reach, (length, step)| {
                if step <= limit {
                    reach.wrapping_add(length.wrapping_sub(1).wrapping_mul(step))
                } else {
                    reach
                }
            })
        };
        !self.is_empty()
            && axes().any(|(length, step)| length > 1 && reach_up_to(step) >= length.wrapping_mul(step))
    }

    pub(crate) fn protect_aliases(&mut self) {
        if self.may_alias() {
            self.flags |= TENSOR_READ_ONLY as u16;
        }
    }

    /// The element type.
    #[inline(never)]
    pub fn dtype(&self) -> DType {
        DType::from_code(self.dtype).unwrap_or(DType::Bool)
    }

    #[inline(always)]
    pub(crate) fn size_shift(&self) -> u32 {
        size_shift(self.dtype)
    }

    /// The number of axes.
    #[inline(always)]
    pub fn rank(&self) -> usize {
        // The `min` changes nothing (D1), but lets the compiler drop bounds checks.
        usize::from(self.rank).min(MAX_RANK)
    }

    /// The length of each axis.
    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        &self.shape[..self.rank()]
    }

    /// Elements from one index to the next, on each axis.
    #[inline(always)]
    pub fn strides(&self) -> &[isize] {
        &self.strides[..self.rank()]
    }

    /// Elements from the buffer's start to element `[0, 0, ...]`.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The number of elements.
    #[inline(never)]
    pub fn len(&self) -> usize {
        let unit = usize::from(u32::from(self.flags) & TENSOR_EMPTY == 0);
        self.shape().iter().fold(unit, |len, &length| len.wrapping_mul(length))
    }

    /// Whether there are no elements.
    #[inline(never)]
    pub fn is_empty(&self) -> bool {
        u32::from(self.flags) & TENSOR_EMPTY != 0 || self.shape().contains(&0)
    }

    /// Whether the elements fill their span with no gaps and no repeats, in any order of axes.
    pub fn is_dense(&self) -> bool {
        let fills = |extent: Extent| extent.end - extent.start == extent.len << self.size_shift();
        self.is_empty() || (self.measure().is_ok_and(fills) && !self.may_alias())
    }

    /// Whether the memory is pinned.
    pub fn is_pinned(&self) -> bool {
        u32::from(self.flags) & TENSOR_PINNED != 0
    }

    /// Whether writes are refused.
    pub fn is_read_only(&self) -> bool {
        u32::from(self.flags) & TENSOR_READ_ONLY != 0
    }

    /// The bytes that a buffer needs for this layout; whole cache lines if it is pinned.
    pub fn required_bytes(&self) -> usize {
        let end = self.measure().map_or(0, |extent| extent.end);
        self.padded(end)
    }

    /// Rounds a valid size up to whole cache lines, if the layout is pinned.
    #[inline(always)]
    pub(crate) fn padded(&self, bytes: usize) -> usize {
        if self.is_pinned() { (bytes + (CACHE_LINE - 1)) & !(CACHE_LINE - 1) } else { bytes }
    }

    /// Makes the lowest element number 0. Gives the bytes of the old buffer that the elements span.
    #[inline(never)]
    pub(crate) fn trim(&mut self) -> (usize, usize) {
        let (start, end) = self.measure().map_or((0, 0), |extent| (extent.start, extent.end));
        self.offset -= start >> self.size_shift();
        (start, end)
    }

    /// Resolves an axis; a negative one counts from the end.
    #[inline]
    pub(crate) fn axis(&self, axis: i32) -> Result<usize> {
        let resolved = if axis < 0 { axis + self.rank() as i32 } else { axis } as usize;
        require(resolved < self.rank(), Error::Axis)?;
        Ok(resolved)
    }

    /// The number of the element at `index` in the buffer.
    pub(crate) fn locate(&self, index: &[usize]) -> Result<usize> {
        require(index.len() == self.rank(), Error::Index)?;
        let mut element = self.offset;
        for ((&at, &length), &stride) in index.iter().zip(&self.shape).zip(&self.strides) {
            require(at < length, Error::Index)?;
            element = element.wrapping_add(at.wrapping_mul(stride as usize));
        }
        Ok(element)
    }

    /// Compares without `memcmp`, which is slow on a few words.
    #[inline(never)]
    pub(crate) fn same_shape(&self, other: &Self) -> bool {
        self.rank == other.rank && self.shape().iter().zip(&other.shape).all(|(a, b)| a == b)
    }

    /// Whether the strides agree wherever they matter, given the same shape.
    #[inline(never)]
    pub(crate) fn same_strides(&self, other: &Self) -> bool {
        (0..self.rank()).all(|axis| self.shape[axis] <= 1 || self.strides[axis] == other.strides[axis])
    }
}

#[inline(always)]
fn saturating_mul_add(a: usize, b: usize, addend: usize) -> usize {
    let (low, high) = a.carrying_mul(b, addend);
    if high == 0 { low } else { usize::MAX }
}

/// The alignment and granule of pinned memory.
pub(crate) const CACHE_LINE: usize = 32;
