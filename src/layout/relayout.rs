//! Layouts with new strides, another dtype or another buffer.

use super::descriptor::{TENSOR_EMPTY, TENSOR_READ_ONLY};
use super::{DType, Descriptor, Flags};
use crate::error::{Error, Result, require};

impl Descriptor {
    /// Any shape and strides inside the span of a [dense](Self::is_dense) layout. `offset` counts
    /// elements from the span's start to element `[0, 0, ...]`. If elements may alias, it is read-only.
    pub fn as_strided(&self, shape: &[usize], strides: &[isize], offset: usize) -> Result<Self> {
        require(self.is_dense(), Error::NotDense)?;
        let old = self.with_axes();
        let span = old.measure()?;
        let mut view = Self::with_layout(self.dtype(), shape, Some(strides), Flags::NONE)?;
        require(offset >= view.offset && offset <= span.len, Error::BufferTooSmall)?;
        view.offset = (span.start >> self.size_shift()) + offset;
        view.flags |= old.flags;
        require(view.measure()?.end <= span.end, Error::BufferTooSmall)?;
        Ok(view)
    }

    /// The same bytes as another dtype, as NumPy's `view`. If the size differs, the last axis must be
    /// consecutive and changes its length, and every stride must come to whole elements.
    pub fn reinterpret(&self, dtype: DType) -> Result<Self> {
        self.reinterpret_after(0, dtype)
    }

    /// As `reinterpret`, for a buffer that starts `skipped` bytes later.
    pub(crate) fn reinterpret_after(&self, skipped: usize, dtype: DType) -> Result<Self> {
        let mut view = Self { dtype: dtype.code(), ..self.with_axes() };
        let (old_shift, shift, empty) = (self.size_shift(), view.size_shift(), self.is_empty());
        if shift == old_shift {
            return Ok(view);
        }
        let last = view.rank().checked_sub(1).ok_or(Error::ShapeMismatch)?;
        require(view.strides[last] == 1 || view.shape[last] == 1 || empty, Error::NotDense)?;
        let row_bytes = view.shape[last].checked_mul(1 << old_shift).ok_or(Error::Overflow)?;
        require(row_bytes.trailing_zeros() >= shift, Error::ShapeMismatch)?;
        (view.shape[last], view.strides[last]) = (row_bytes >> shift, 1);
        for (stride, &length) in view.strides.iter_mut().zip(&view.shape[..last]) {
            let step = *stride << old_shift;
            require(step.trailing_zeros() >= shift || length == 1 || empty, Error::Misaligned)?;
            *stride = step >> shift;
        }
        let first_byte = (view.offset << old_shift).wrapping_sub(skipped);
        require(first_byte.trailing_zeros() >= shift || empty, Error::Misaligned)?;
        view.offset = first_byte >> shift;
        view.measure()?;
        Ok(view)
    }

    /// The same shape, strides, offset and order with another dtype. It describes other bytes.
    pub fn with_dtype(&self, dtype: DType) -> Result<Self> {
        let layout = Self { dtype: dtype.code(), ..*self };
        layout.with_axes().measure()?;
        Ok(layout)
    }

    /// ND4J's empty descriptor: rank 0 and no elements. A tensor or a view made from it has shape `[0]`.
    pub const fn empty(dtype: DType) -> Self {
        Self { flags: TENSOR_EMPTY as u16, ..Self::scalar(dtype) }
    }

    /// Shape `[0]` in place of the descriptor from `empty`; any other as it is.
    pub(crate) fn with_axes(&self) -> Self {
        let mut layout = *self;
        if self.rank == 0 && u32::from(self.flags) & TENSOR_EMPTY != 0 {
            (layout.rank, layout.shape[0], layout.strides[0]) = (1, 0, 1);
            layout.flags &= !(TENSOR_EMPTY as u16);
        }
        layout
    }

    /// The layout for a writable buffer: read-only if elements may alias, whatever it described before.
    pub(crate) fn for_writing(&self) -> Self {
        let mut layout = self.with_axes();
        layout.flags &= !(TENSOR_READ_ONLY as u16);
        layout.protect_aliases();
        layout
    }
}
