//! Iteration, and splitting into parts that share no element.
//
// Distinct indices of a writable view reach distinct elements (T4), and the parts of a read-only view
// are read-only. So each part of a `TensorMut` can be exclusive.

use super::{Element, RawTensor, Tensor, TensorMut};
use crate::error::{Error, Result, require};
use crate::layout::offsets::Offsets;
use bytemuck::Pod;

/// The address of each element, in row-major order of its index.
#[derive(Clone)]
pub(crate) struct Addresses {
    data: *mut u8,
    shift: u32,
    offsets: Offsets,
}

// SAFETY: it only computes addresses; the iterators built on it hold the borrow.
unsafe impl Send for Addresses {}
// SAFETY: as above.
unsafe impl Sync for Addresses {}

impl Iterator for Addresses {
    type Item = *mut u8;

    fn next(&mut self) -> Option<*mut u8> {
        Some(self.data.wrapping_add(self.offsets.next()?.wrapping_shl(self.shift)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.offsets.size_hint()
    }
}

impl ExactSizeIterator for Addresses {}

impl RawTensor {
    pub(crate) fn addresses(&self) -> Addresses {
        Addresses { data: self.data.cast(), shift: self.desc.size_shift(), offsets: self.desc.offsets() }
    }

    fn addresses_of<T: Element>(&self) -> Result<Addresses> {
        require(self.desc.dtype == T::DTYPE.code(), Error::DTypeMismatch)?;
        Ok(self.addresses())
    }
}

macro_rules! parts {
    ($owner:ident) => {
        impl<'a> $owner<'a> {
            /// The part of an axis before `index`, and the rest.
            pub fn split_at(self, axis: i32, index: usize) -> Result<(Self, Self)> {
                let (first, second) = self.raw.desc.split_at(axis, index)?;
                // SAFETY: the parts are views of `self` (T1 to T3) with no index in common.
                Ok(unsafe { (Self::from_raw(self.raw.with(first)), Self::from_raw(self.raw.with(second))) })
            }

            /// The result of [`select`](Self::select) for each index of an axis: the rows of a matrix,
            /// or the channels of interleaved samples.
            pub fn unbind(self, axis: i32) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>> {
                let axis = self.raw.desc.axis(axis)?;
                Ok((0..self.raw.desc.shape[axis]).map(move |index| {
                    // Naming all of `self` keeps the closure `Send`.
                    let whole = &self;
                    let part = whole.raw.desc.narrow(axis, index, 1).without_axes(1 << axis);
                    // SAFETY: each part is a view of `self` (T1 to T3) at its own index, given once.
                    unsafe { Self::from_raw(whole.raw.with(part)) }
                }))
            }
        }
    };
}

parts!(Tensor);
parts!(TensorMut);

impl<'a> Tensor<'a> {
    /// The elements, in row-major order of their indices.
    ///
    /// ```
    /// # use baretensor::Tensor;
    /// let columns = Tensor::from_slice(&[1u8, 2, 3, 4], &[2, 2])?.transpose(0, 1)?;
    /// assert!(columns.iter::<u8>()?.eq([1, 3, 2, 4]));
    /// # Ok::<(), baretensor::Error>(())
    /// ```
    pub fn iter<T: Element>(&self) -> Result<impl ExactSizeIterator<Item = T> + Clone + use<'a, T>> {
        // SAFETY: each address is that of an element of type `T` (T2, T3), borrowed during `'a`.
        Ok(self.raw.addresses_of::<T>()?.map(|element| T::from_stored(unsafe { *element.cast() })))
    }
}

impl TensorMut<'_> {
    /// The elements, in row-major order of their indices. To write bools, reinterpret them as `u8`.
    pub fn iter_mut<T: Element + Pod>(&mut self) -> Result<impl ExactSizeIterator<Item = &mut T>> {
        self.raw.check_output()?;
        // SAFETY: the addresses are those of distinct elements of type `T` (T2 to T4), borrowed exclusively.
        Ok(self.raw.addresses_of::<T>()?.map(|element| unsafe { &mut *element.cast() }))
    }
}
