//! View methods, the same on shared and exclusive tensors.

use super::{RawTensor, Tensor, TensorMut};
use crate::{DType, Result};

/// Each descriptor method named here reaches only elements that the original did.
macro_rules! views {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $kind:ty),*);)*) => {
        views!(@on Tensor $($(#[$doc])* fn $name($($argument: $kind),*);)*);
        views!(@on TensorMut $($(#[$doc])* fn $name($($argument: $kind),*);)*);
    };
    (@on $owner:ident $($(#[$doc:meta])* fn $name:ident($($argument:ident: $kind:ty),*);)*) => {
        impl $owner<'_> {
            /// Drops every axis of length 1.
            #[must_use]
            pub fn squeeze_all(mut self) -> Self {
                self.raw.desc = self.raw.desc.squeeze_all();
                self
            }

            /// The same bytes as another dtype. See [`Descriptor::reinterpret`](crate::Descriptor::reinterpret).
            /// The elements' addresses must be aligned for it.
            pub fn reinterpret(mut self, dtype: DType) -> Result<Self> {
                self.raw = self.raw.reinterpret(dtype)?;
                Ok(self)
            }
        }

        impl $owner<'_> {$(
            $(#[$doc])*
            #[doc = concat!("See [`Descriptor::", stringify!($name), "`](crate::Descriptor::", stringify!($name), ").")]
            pub fn $name(mut self, $($argument: $kind),*) -> Result<Self> {
                self.raw.desc = self.raw.desc.$name($($argument),*)?;
                Ok(self)
            }
        )*}
    };
}

views! {
    /// The same elements under another shape.
    fn reshape(shape: &[isize]);
    /// The elements along one axis.
    fn flatten();
    /// Drops an axis of length 1.
    fn squeeze(axis: i32);
    /// Inserts an axis of length 1.
    fn unsqueeze(axis: i32);
    /// A diagonal of two axes.
    fn diagonal(offset: isize, axis0: i32, axis1: i32);
    /// Any shape and strides inside the span of a dense view.
    fn as_strided(shape: &[usize], strides: &[isize], offset: usize);
    /// Swaps two axes.
    fn transpose(axis0: i32, axis1: i32);
    /// Reorders the axes.
    fn permute(axes: &[i32]);
    /// Reverses an axis.
    fn flip(axis: i32);
    /// Python's `start:stop:step` on one axis.
    fn slice(axis: i32, start: isize, stop: isize, step: isize);
    /// Takes one index of an axis.
    fn select(axis: i32, index: isize);
    /// Repeats axes of length 1.
    fn broadcast(shape: &[usize]);
    /// Sliding windows along an axis.
    fn windows(axis: i32, size: usize, step: usize);
}

impl RawTensor {
    /// A view of the same bytes as another dtype. Its buffer starts at the first address aligned for that.
    pub(crate) fn reinterpret(&self, dtype: DType) -> Result<Self> {
        let skipped = if self.desc.is_empty() { 0 } else { self.data.addr().wrapping_neg() % dtype.size() };
        let desc = self.desc.reinterpret_after(skipped, dtype)?;
        Ok(Self { data: self.data.wrapping_byte_add(skipped), bytes: self.bytes - skipped, desc, ..*self })
    }
}
