//! The shared and the exclusive view: how they are made, and their elements.

use super::{Element, RawTensor};
use crate::Descriptor;
use crate::error::{Error, Result, require};
use bytemuck::Pod;
use core::marker::PhantomData;

/// A shared view of a buffer, like `&'a [T]` with a shape and strides.
///
/// ```
/// # use baretensor::Tensor;
/// let samples = [0i16, 1, 2, 3, 4, 5];
/// let columns = Tensor::from_slice(&samples, &[2, 3])?.transpose(0, 1)?;
/// assert_eq!(columns.get::<i16>(&[2, 1])?, 5);
/// # Ok::<(), baretensor::Error>(())
/// ```
// T1 to T3 hold, and nothing writes the elements during `'a`.
#[derive(Clone, Copy, Debug)]
pub struct Tensor<'a> {
    pub(crate) raw: RawTensor,
    borrow: PhantomData<&'a [u8]>,
}

/// An exclusive view of a buffer, like `&'a mut [T]` with a shape and strides.
///
/// View methods consume it; call [`reborrow`](Self::reborrow) first to keep the original.
///
/// ```
/// # use baretensor::TensorMut;
/// let mut values = [0u8; 6];
/// let mut matrix = TensorMut::from_slice(&mut values, &[2, 3])?;
/// matrix.reborrow().flip(1)?.set(&[0, 0], 7u8)?;
/// assert_eq!(matrix.get::<u8>(&[0, 2])?, 7);
/// # Ok::<(), baretensor::Error>(())
/// ```
// T1 to T3 hold, and nothing else reads or writes the elements during `'a`.
#[derive(Debug)]
pub struct TensorMut<'a> {
    pub(crate) raw: RawTensor,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: a `Tensor` is a shared borrow of plain bytes.
unsafe impl Send for Tensor<'_> {}
// SAFETY: as above.
unsafe impl Sync for Tensor<'_> {}
// SAFETY: a `TensorMut` is an exclusive borrow of plain bytes.
unsafe impl Send for TensorMut<'_> {}
// SAFETY: as above; writing needs `&mut`.
unsafe impl Sync for TensorMut<'_> {}

impl<'a> Tensor<'a> {
    /// # Safety
    /// `raw` has T1 to T3, and its elements stay live and unwritten during `'a`.
    pub(crate) unsafe fn from_raw(raw: RawTensor) -> Self {
        Self { raw, borrow: PhantomData }
    }

    /// Lays `layout` over `buffer`.
    pub fn wrap(buffer: &'a [u8], layout: Descriptor) -> Result<Self> {
        Ok(Self {
            raw: RawTensor::wrap_const(buffer.as_ptr(), buffer.len(), layout.with_axes())?,
            borrow: PhantomData,
        })
    }

    /// A dense, row-major view of the first elements of `values`.
    pub fn from_slice<T: Element + bytemuck::NoUninit>(values: &'a [T], shape: &[usize]) -> Result<Self> {
        let bytes = bytemuck::try_cast_slice(values).map_err(|_| Error::Misaligned)?;
        Self::wrap(bytes, Descriptor::new(T::DTYPE, shape)?)
    }

    /// The layout.
    pub fn descriptor(&self) -> &Descriptor {
        &self.raw.desc
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.raw.desc.shape()
    }

    /// Reads one element.
    pub fn get<T: Element>(&self, index: &[usize]) -> Result<T> {
        // SAFETY: the address is that of an element of type `T` (T2, T3).
        Ok(T::from_stored(unsafe { self.raw.typed_element::<T>(index)?.read() }))
    }

    /// The elements as a slice, if they are consecutive and in row-major order.
    pub fn as_slice<T: Element + Pod>(&self) -> Result<&'a [T]> {
        // SAFETY: the slice holds this view's elements and nothing else.
        Ok(unsafe { &*self.raw.dense_slice()? })
    }
}

impl<'a> TensorMut<'a> {
    /// # Safety
    /// `raw` has T1 to T3, and its elements stay live and unused by anything else during `'a`.
    pub(crate) unsafe fn from_raw(raw: RawTensor) -> Self {
        Self { raw, borrow: PhantomData }
    }

    /// Lays `layout` over `buffer` and zeroes it. Negative strides are refused, and so are strides that
    /// overlap other than by being 0.
    pub fn create(buffer: &'a mut [u8], layout: Descriptor) -> Result<Self> {
        // SAFETY: the pointer and the size are those of an exclusive slice.
        let raw = unsafe { RawTensor::create(buffer.as_mut_ptr(), buffer.len(), layout.for_writing())? };
        Ok(Self { raw, borrow: PhantomData })
    }

    /// Lays `layout` over `buffer`, keeping the contents.
    pub fn wrap(buffer: &'a mut [u8], layout: Descriptor) -> Result<Self> {
        Ok(Self {
            raw: RawTensor::wrap(buffer.as_mut_ptr(), buffer.len(), layout.for_writing())?,
            borrow: PhantomData,
        })
    }

    /// A dense, row-major view of the first elements of `values`.
    pub fn from_slice<T: Element + Pod>(values: &'a mut [T], shape: &[usize]) -> Result<Self> {
        let bytes = bytemuck::try_cast_slice_mut(values).map_err(|_| Error::Misaligned)?;
        Self::wrap(bytes, Descriptor::new(T::DTYPE, shape)?)
    }

    /// The layout.
    pub fn descriptor(&self) -> &Descriptor {
        &self.raw.desc
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.raw.desc.shape()
    }

    /// A shared view of the same elements.
    pub fn view(&self) -> Tensor<'_> {
        Tensor { raw: self.raw, borrow: PhantomData }
    }

    /// The same view, for a shorter time.
    pub fn reborrow(&mut self) -> TensorMut<'_> {
        TensorMut { raw: self.raw, borrow: PhantomData }
    }

    /// Reads one element.
    pub fn get<T: Element>(&self, index: &[usize]) -> Result<T> {
        self.view().get(index)
    }

    /// Writes one element.
    pub fn set<T: Element>(&mut self, index: &[usize], value: T) -> Result<()> {
        let element = self.raw.typed_element::<T>(index)?;
        require(!self.raw.desc.is_read_only(), Error::ReadOnly)?;
        // SAFETY: the address is that of an element of type `T` (T2, T3), borrowed exclusively.
        unsafe { element.write(value.to_stored()) };
        Ok(())
    }

    /// The elements as a slice, if they are consecutive and in row-major order.
    pub fn as_mut_slice<T: Element + Pod>(&mut self) -> Result<&mut [T]> {
        self.raw.check_output()?;
        // SAFETY: the slice holds this view's elements and nothing else, borrowed exclusively.
        Ok(unsafe { &mut *self.raw.dense_slice()? })
    }
}

impl<'a> From<TensorMut<'a>> for Tensor<'a> {
    fn from(tensor: TensorMut<'a>) -> Self {
        Self { raw: tensor.raw, borrow: PhantomData }
    }
}

impl RawTensor {
    pub(crate) fn typed_element<T: Element>(&self, index: &[usize]) -> Result<*mut T::Bits> {
        require(self.desc.dtype == T::DTYPE.code(), Error::DTypeMismatch)?;
        Ok(self.element(self.desc.locate(index)?))
    }

    fn dense_slice<T: Element>(&self) -> Result<*mut [T]> {
        require(self.desc.dtype == T::DTYPE.code(), Error::DTypeMismatch)?;
        let checked = self.check()?;
        require(checked.row_major, Error::NotDense)?;
        let first = if checked.len == 0 { core::ptr::dangling_mut() } else { self.first() };
        Ok(core::ptr::slice_from_raw_parts_mut(first, checked.len))
    }
}
