//! Views that move, cut or repeat axes. A negative axis counts from the end.

use super::{Descriptor, MAX_RANK};
use crate::error::{Error, Result, require};

impl Descriptor {
    /// Swaps two axes.
    pub fn transpose(&self, axis0: i32, axis1: i32) -> Result<Self> {
        let (axis0, axis1) = (self.axis(axis0)?, self.axis(axis1)?);
        let mut view = *self;
        view.shape.swap(axis0, axis1);
        view.strides.swap(axis0, axis1);
        Ok(view)
    }

    /// Axis `i` of the result is axis `axes[i]` of `self`.
    pub fn permute(&self, axes: &[i32]) -> Result<Self> {
        require(axes.len() == self.rank(), Error::Axis)?;
        self.axis_mask(axes)?;
        let mut view = *self;
        for ((length, stride), &axis) in view.shape.iter_mut().zip(&mut view.strides).zip(axes) {
            let axis = self.axis(axis)?;
            (*length, *stride) = (self.shape[axis], self.strides[axis]);
        }
        Ok(view)
    }

    /// Reverses an axis.
    pub fn flip(&self, axis: i32) -> Result<Self> {
        self.slice(axis, isize::MAX, isize::MIN, -1)
    }

    /// Python's `start:stop:step` on one axis, clamping included. `isize::MIN` and `isize::MAX` are
    /// the open ends.
    pub fn slice(&self, axis: i32, start: isize, stop: isize, step: isize) -> Result<Self> {
        let axis = self.axis(axis)?;
        require(step != 0, Error::Argument)?;
        let length = self.shape[axis] as isize;
        let (lowest, highest) = if step > 0 { (0, length) } else { (-1, length - 1) };
        let resolve =
            |index: isize| if index < 0 { (index + length).max(lowest) } else { index.min(highest) };
        let (start, stop) = (resolve(start), resolve(stop));
        let distance = if step > 0 { stop - start } else { start - stop };
        let mut view = *self;
        view.shape[axis] = (distance.max(0) as usize).div_ceil(step.unsigned_abs());
        view.strides[axis] = self.strides[axis].checked_mul(step).unwrap_or(0);
        if !view.is_empty() {
            view.offset = self.offset.wrapping_add_signed(start.wrapping_mul(self.strides[axis]));
        }
        Ok(view)
    }

    /// Takes one index of an axis, and drops the axis. A negative index counts from the end.
    pub fn select(&self, axis: i32, index: isize) -> Result<Self> {
        let resolved = self.axis(axis)?;
        let length = self.shape[resolved] as isize;
        require((-length..length).contains(&index), Error::Index)?;
        Ok(self.slice(axis, index, isize::MAX, isize::MAX)?.without_axes(1 << resolved))
    }

    /// Repeats axes of length 1, and adds leading ones, by NumPy's rules. A repeating view is read-only.
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        require(shape.len() <= MAX_RANK, Error::Rank)?;
        let old = self.with_axes();
        let added = shape.len().checked_sub(old.rank()).ok_or(Error::ShapeMismatch)?;
        let mut view = Self { rank: shape.len() as u8, strides: [0; MAX_RANK], ..old };
        view.shape.iter_mut().zip(shape).for_each(|(length, given)| *length = *given);
        let kept = view.shape.iter().zip(&mut view.strides).skip(added);
        for ((&length, stride), (&old_length, &old_stride)) in kept.zip(old.shape().iter().zip(old.strides()))
        {
            require(old_length == length || old_length == 1, Error::ShapeMismatch)?;
            *stride = if old_length == length { old_stride } else { 0 };
        }
        view.measure()?;
        view.protect_aliases();
        Ok(view)
    }

    /// Windows of `size` elements, `step` apart, as PyTorch's `unfold`: `axis` counts the windows and
    /// a new last axis runs along each. Overlapping windows are read-only.
    pub fn windows(&self, axis: i32, size: usize, step: usize) -> Result<Self> {
        let axis = self.axis(axis)?;
        require(step > 0, Error::Argument)?;
        let spare = self.shape[axis].checked_sub(size).ok_or(Error::ShapeMismatch)?;
        let mut view = self.with_axis(self.rank(), size, self.strides[axis])?;
        view.shape[axis] = spare / step + 1;
        view.strides[axis] = self.strides[axis].wrapping_mul(step as isize);
        view.measure()?;
        view.protect_aliases();
        Ok(view)
    }

    /// Drops an axis of length 1.
    pub fn squeeze(&self, axis: i32) -> Result<Self> {
        let axis = self.axis(axis)?;
        require(self.shape[axis] == 1, Error::ShapeMismatch)?;
        Ok(self.without_axes(1 << axis))
    }

    /// Drops every axis of length 1.
    #[must_use]
    pub fn squeeze_all(&self) -> Self {
        self.without_axes(
            self.shape().iter().rev().fold(0, |mask, &length| mask << 1 | u8::from(length == 1)),
        )
    }

    /// Inserts an axis of length 1, which is axis `axis` of the result.
    pub fn unsqueeze(&self, axis: i32) -> Result<Self> {
        let old = self.with_axes();
        let at = if axis < 0 { axis + old.rank() as i32 + 1 } else { axis } as usize;
        let next = old.shape().get(at).zip(old.strides().get(at));
        old.with_axis(at, 1, next.map_or(1, |(&length, stride)| stride.wrapping_mul(length as isize)))
    }

    /// Drops two axes, and appends one that holds the elements whose index on `axis1` is `offset` more
    /// than that on `axis0`.
    pub fn diagonal(&self, offset: isize, axis0: i32, axis1: i32) -> Result<Self> {
        let both = self.axis_mask(&[axis0, axis1])?;
        let corner =
            self.slice(if offset < 0 { axis0 } else { axis1 }, offset.saturating_abs(), isize::MAX, 1)?;
        let (axis0, axis1) = (self.axis(axis0)?, self.axis(axis1)?);
        let length = corner.shape[axis0].min(corner.shape[axis1]);
        let stride = self.strides[axis0].wrapping_add(self.strides[axis1]);
        corner.without_axes(both).with_axis(self.rank() - 2, length, stride)
    }

    /// The part of an axis before `index`, and the rest.
    pub fn split_at(&self, axis: i32, index: usize) -> Result<(Self, Self)> {
        let axis = self.axis(axis)?;
        let rest = self.shape[axis].checked_sub(index).ok_or(Error::Index)?;
        Ok((self.narrow(axis, 0, index), self.narrow(axis, index, rest)))
    }

    /// The length and stride of axis `-back`. One that is missing, or has length 1, counts as `(1, 0)`.
    #[inline(never)]
    pub(crate) fn axis_from_end(&self, back: usize) -> (usize, isize) {
        match usize::from(self.rank).wrapping_sub(back) {
            axis if axis < MAX_RANK && self.shape[axis] != 1 => (self.shape[axis], self.strides[axis]),
            _ => (1, 0),
        }
    }

    /// Takes the shape that `self` and `other` broadcast to. The strides then mean nothing.
    #[inline(never)]
    pub(crate) fn broadcast_with(&mut self, other: &Self) -> Result<()> {
        let rank = self.rank.max(other.rank);
        for (back, axis) in (1..).zip((0..usize::from(rank).min(MAX_RANK)).rev()) {
            let (own, given) = (self.axis_from_end(back).0, other.axis_from_end(back).0);
            require(own == 1 || given == 1 || own == given, Error::ShapeMismatch)?;
            self.shape[axis] = if own == 1 { given } else { own };
        }
        self.rank = rank;
        Ok(())
    }

    /// Keeps `length` indices of an axis from `start` on. The caller keeps them in range.
    pub(crate) fn narrow(&self, axis: usize, start: usize, length: usize) -> Self {
        let mut view = *self;
        view.shape[axis] = length;
        if !view.is_empty() {
            view.offset = self.offset.wrapping_add(start.wrapping_mul(self.strides[axis] as usize));
        }
        view
    }

    /// Bit `i` is set if `axes` names axis `i`. Naming one twice is an error.
    pub(crate) fn axis_mask(&self, axes: &[i32]) -> Result<u8> {
        axes.iter().try_fold(0, |mask, &axis| {
            let bit = 1 << self.axis(axis)?;
            require(mask & bit == 0, Error::Axis).map(|()| mask | bit)
        })
    }

    /// Inserts an axis before position `at`. The caller keeps the invariants.
    pub(crate) fn with_axis(&self, at: usize, length: usize, stride: isize) -> Result<Self> {
        require(self.rank() < MAX_RANK, Error::Rank)?;
        require(at <= self.rank(), Error::Axis)?;
        let mut view = *self;
        view.insert_axis(at, length, stride);
        Ok(view)
    }

    /// The body of `with_axis`, for a caller that knows there is room.
    pub(crate) fn insert_axis(&mut self, at: usize, mut length: usize, mut stride: isize) {
        self.rank += 1;
        for axis in at..MAX_RANK {
            core::mem::swap(&mut self.shape[axis], &mut length);
            core::mem::swap(&mut self.strides[axis], &mut stride);
        }
    }

    /// Drops the axes in `mask`, keeping index 0 of each. The caller keeps the invariants.
    pub(crate) fn without_axes(&self, mask: u8) -> Self {
        let mut view = *self;
        view.rank = 0;
        for axis in (0..self.rank()).filter(|axis| mask >> axis & 1 == 0) {
            let place = usize::from(view.rank).min(axis);
            (view.shape[place], view.strides[place]) = (self.shape[axis], self.strides[axis]);
            view.rank += 1;
        }
        view
    }
}

/// The shape that all of `layouts` broadcast to, on a copy of the first whose strides mean nothing.
pub(crate) fn broadcast_shape(first: &Descriptor, others: &[&Descriptor]) -> Result<Descriptor> {
    let mut result = *first;
    others.iter().try_for_each(|other| result.broadcast_with(other))?;
    Ok(result)
}
