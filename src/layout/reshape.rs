//! Reshape as a view, wherever NumPy makes one.

use super::descriptor::TENSOR_EMPTY;
use super::{Descriptor, MAX_RANK};
use crate::error::{Error, Result, require};

impl Descriptor {
    /// The same elements, in the same row-major order, under another shape. One length may be -1.
    /// Fails with [`Error::NeedsCopy`] if no strides can express it.
    pub fn reshape(&self, shape: &[isize]) -> Result<Self> {
        let mut view = *self;
        view.resolve_shape(shape)?;
        view.view_of(self).map(|()| view)
    }

    /// The elements along one axis, in row-major order. Fails as [`reshape`](Self::reshape) does.
    pub fn flatten(&self) -> Result<Self> {
        self.reshape(&[-1])
    }

    /// Takes the new shape, with -1 worked out. The strides then mean nothing.
    #[inline(never)]
    pub(crate) fn resolve_shape(&mut self, shape: &[isize]) -> Result<()> {
        let len = self.len();
        require(shape.len() <= MAX_RANK, Error::Rank)?;
        self.rank = shape.len() as u8;
        self.flags &= !(TENSOR_EMPTY as u16);
        let (mut known, mut unknown) = (1usize, None);
        for (length, &given) in self.shape.iter_mut().zip(shape) {
            *length = given as usize;
            if given >= 0 {
                known = known.saturating_mul(*length);
            } else {
                require(given == -1 && unknown.replace(length).is_none(), Error::Argument)?;
            }
        }
        if let Some(length) = unknown {
            *length = len.checked_div(known).ok_or(Error::ShapeMismatch)?;
            known *= *length;
        }
        require(known == len, Error::ShapeMismatch)
    }

    /// A view of `self` in the shape of `like`, which has as many elements.
    pub(crate) fn reshape_like(&self, like: &Self) -> Result<Self> {
        let mut view = *like;
        view.view_of(self).map(|()| view)
    }

    /// Keeps the shape, and becomes a view of `source`, which has as many elements, in the same order.
    #[inline(never)]
    pub(crate) fn view_of(&mut self, source: &Self) -> Result<()> {
        (self.dtype, self.order, self.offset) = (source.dtype, 0, source.offset);
        self.flags = source.flags & !(TENSOR_EMPTY as u16);
        if source.is_empty() {
            self.fill_dense_strides();
            return Ok(());
        }
        // From the last axis on, new axes are cut from a run of evenly spaced old elements.
        let (mut old, mut run, mut stride) = (usize::from(source.rank), 1usize, 1isize);
        for axis in (0..self.rank()).rev() {
            let length = self.shape[axis].max(1);
            while run % length != 0 {
                old = old.wrapping_sub(1);
                require(old < MAX_RANK, Error::NeedsCopy)?;
                let (old_length, old_stride) = (source.shape[old], source.strides[old]);
                if run == 1 {
                    stride = old_stride;
                }
                require(
                    old_length == 1 || old_stride == stride.wrapping_mul(run as isize),
                    Error::NeedsCopy,
                )?;
                run *= old_length;
            }
            self.strides[axis] = stride;
            stride = stride.wrapping_mul(length as isize);
            run /= length;
        }
        Ok(())
    }
}
