//! View methods, the same on shared and exclusive tensors.

use super::{Tensor, TensorMut};
use crate::Result;

/// Each descriptor method named here reaches only elements that the original did.
macro_rules! views {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $kind:ty),*);)*) => {
        views!(@on Tensor $($(#[$doc])* fn $name($($argument: $kind),*);)*);
        views!(@on TensorMut $($(#[$doc])* fn $name($($argument: $kind),*);)*);
    };
    (@on $owner:ident $($(#[$doc:meta])* fn $name:ident($($argument:ident: $kind:ty),*);)*) => {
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
