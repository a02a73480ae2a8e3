//! Reshape as a view, wherever NumPy makes one.

use super::descriptor::TENSOR_EMPTY;
use super::{Descriptor, MAX_RANK};
use crate::error::{Error, Result, require};

impl Descriptor {
    /// The same elements, in the same row-major order, under another shape. One length may be -1.
    /// Fails with [`Error::NeedsCopy`] if no strides can express it.
    pub fn reshape(&self, shape: &[isize]) -> Result<Self> {
        self.restride(self.resolve_shape(shape)?)
    }

    /// The elements along one axis, in row-major order. Fails as [`reshape`](Self::reshape) does.
    pub fn flatten(&self) -> Result<Self> {
        self.reshape(&[-1])
    }

    /// A copy of `self` with the new shape, -1 worked out, and strides that mean nothing yet.
    pub(crate) fn resolve_shape(&self, shape: &[isize]) -> Result<Self> {
        require(shape.len() <= MAX_RANK, Error::Rank)?;
        let mut result = Self { rank: shape.len() as u8, order: 0, ..*self };
        result.flags &= !(TENSOR_EMPTY as u16);
        let (mut known, mut unknown) = (1usize, None);
        for (length, &given) in result.shape.iter_mut().zip(shape) {
            if given == -1 && unknown.is_none() {
                unknown = Some(length);
            } else {
                *length = usize::try_from(given).map_err(|_| Error::Argument)?;
                known = known.saturating_mul(*length);
            }
        }
        let len = self.len();
        if let Some(length) = unknown {
            *length = len.checked_div(known).ok_or(Error::ShapeMismatch)?;
            known *= *length;
        }
        require(known == len, Error::ShapeMismatch)?;
        Ok(result)
    }

    /// A view of `self` in the shape of `like`, which has as many elements.
    pub(crate) fn reshape_like(&self, like: &Self) -> Result<Self> {
        self.restride(Self { rank: like.rank, shape: like.shape, order: 0, ..*self })
    }

    fn restride(&self, mut view: Self) -> Result<Self> {
        if self.is_empty() {
            view.fill_dense_strides();
            return Ok(view);
        }
        // From the last axis on, new axes are cut from a run of evenly spaced old elements.
        let mut old = self.shape().iter().zip(self.strides()).rev().filter(|(length, _)| **length != 1);
        let (mut run, mut stride) = (1usize, 1isize);
        for axis in (0..view.rank()).rev() {
            let length = view.shape[axis].max(1);
            while run % length != 0 {
                let (&old_length, &old_stride) = old.next().ok_or(Error::NeedsCopy)?;
                if run == 1 {
                    stride = old_stride;
                }
                require(old_stride == stride.wrapping_mul(run as isize), Error::NeedsCopy)?;
                run *= old_length;
            }
            view.strides[axis] = stride;
            stride = stride.wrapping_mul(length as isize);
            run /= length;
        }
        Ok(view)
    }
}
