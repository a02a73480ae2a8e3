//! A tensor that owns its memory.

use super::FileError;
use crate::{DType, Descriptor, Error, Flags, MAX_RANK, Result, Tensor, TensorMut, ops};
use std::format;
use std::io::Read;
use std::vec::Vec;

const ALWAYS_VALID: &str = "an array's memory fits its layout";

#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
struct Block([u8; 32]);

#[allow(unsafe_code)]
// SAFETY: a block is plain bytes, with no padding.
unsafe impl bytemuck::Zeroable for Block {}
#[allow(unsafe_code)]
// SAFETY: as above.
unsafe impl bytemuck::Pod for Block {}

/// A dense, row-major tensor on the host's heap. Its memory is aligned to 32, so an array of `u8` also
/// suits a model file, a graph's storage and an arena.
#[derive(Clone, Debug)]
pub struct Array {
    layout: Descriptor,
    blocks: Vec<Block>,
}

impl Array {
    /// All zeros. Fails with [`Error::OutOfMemory`] if the host has no room.
    pub fn zeros(dtype: DType, shape: &[usize]) -> Result<Self> {
        let layout = Descriptor::new(dtype, shape)?;
        let count = layout.required_bytes().div_ceil(size_of::<Block>());
        let mut blocks = Vec::new();
        blocks.try_reserve_exact(count).map_err(|_| Error::OutOfMemory)?;
        blocks.resize(count, Block([0; 32]));
        Ok(Self { layout, blocks })
    }

    /// A copy of `tensor`, which may have any strides.
    pub fn copy_of(tensor: Tensor) -> Result<Self> {
        let mut array = Self::zeros(tensor.descriptor().dtype(), tensor.shape())?;
        ops::copy(tensor, &mut array.view_mut())?;
        Ok(array)
    }

    /// A copy with another dtype, by the rules of [`ops::cast`].
    pub fn cast(&self, dtype: DType) -> Result<Self> {
        let mut array = Self::zeros(dtype, self.layout.shape())?;
        ops::cast(self.view(), &mut array.view_mut())?;
        Ok(array)
    }

    /// A shared view.
    pub fn view(&self) -> Tensor<'_> {
        Tensor::wrap(self.as_bytes(), self.layout).expect(ALWAYS_VALID)
    }

    /// An exclusive view.
    pub fn view_mut(&mut self) -> TensorMut<'_> {
        let layout = self.layout;
        TensorMut::wrap(self.as_bytes_mut(), layout).expect(ALWAYS_VALID)
    }

    /// The elements, in the host's byte order.
    pub fn as_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.blocks)[..self.layout.required_bytes()]
    }

    /// As [`as_bytes`](Self::as_bytes), for writing.
    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.blocks)[..self.layout.required_bytes()]
    }

    /// Copies elements out of a file, where they may be unaligned. Allocates only if all of them are there.
    pub(super) fn from_file(layout: &Descriptor, data: &[u8], big_endian: bool) -> Result<Self, FileError> {
        require_size(layout, data.len())?;
        let mut array = Self::zeros(layout.dtype(), layout.shape())?;
        array.as_bytes_mut().copy_from_slice(data);
        let array = array.swapped_from(big_endian, layout.dtype());
        if layout.same_strides(&array.layout) {
            Ok(array)
        } else {
            Ok(Self::copy_of(Tensor::wrap(array.as_bytes(), *layout)?)?)
        }
    }

    /// The next `count` bytes of `reader`. A count may be a mere claim, so the array grows as they come.
    #[doc(hidden)]
    pub fn read(reader: &mut dyn Read, count: usize) -> Result<Self, FileError> {
        const FIRST_BYTES: usize = 1 << 16;
        const GROWTH: usize = 32;
        let mut array = Self::zeros(DType::U8, &[0])?;
        let sizes =
            core::iter::successors(Some(count), |&size| (size > FIRST_BYTES).then_some(size / GROWTH));
        for size in sizes.collect::<Vec<_>>().into_iter().rev() {
            let old = core::mem::replace(&mut array, Self::zeros(DType::U8, &[size])?);
            let (start, rest) = array.as_bytes_mut().split_at_mut(old.as_bytes().len());
            start.copy_from_slice(old.as_bytes());
            reader.read_exact(rest)?;
        }
        Ok(array)
    }

    /// With its bytes as files hold them: little-endian, and each bool 0 or 1.
    pub(super) fn into_file_order(mut self) -> Self {
        let dtype = self.layout.dtype();
        if dtype == DType::Bool {
            self.as_bytes_mut().iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        self.swapped_from(false, dtype)
    }

    /// With its bytes, which are elements of `dtype` in the stated order, in the host's order.
    pub(super) fn swapped_from(mut self, big_endian: bool, dtype: DType) -> Self {
        if big_endian != cfg!(target_endian = "big") {
            self.as_bytes_mut().chunks_exact_mut(dtype.size()).for_each(<[u8]>::reverse);
        }
        self
    }
}

/// The dense layout that a file claims.
pub(super) fn claimed_layout(dtype: DType, shape: &[usize], flags: Flags) -> Result<Descriptor, FileError> {
    check_shape(shape)?;
    Descriptor::with_layout(dtype, shape, None, flags).map_err(|_| too_large(shape))
}

/// The file crates multiply lengths without checking, even those of an empty tensor.
pub(super) fn check_shape(shape: &[usize]) -> Result<(), FileError> {
    if shape.len() > MAX_RANK {
        let cause = format!("it has {} axes, and a tensor has at most {MAX_RANK}", shape.len());
        return Err(FileError::new(Error::Rank, cause));
    }
    let product = shape.iter().try_fold(1usize, |product, &length| product.checked_mul(length.max(1)));
    product.map(drop).ok_or_else(|| too_large(shape))
}

fn too_large(shape: &[usize]) -> FileError {
    FileError::new(Error::Overflow, format!("the shape {shape:?} overflows the address space"))
}

/// Fails unless a file gives `layout` exactly the bytes that it takes.
pub(super) fn require_size(layout: &Descriptor, given: usize) -> Result<(), FileError> {
    let (dtype, shape, needed) = (layout.dtype(), layout.shape(), layout.required_bytes());
    if given == needed {
        return Ok(());
    }
    let kind = if given < needed { Error::Truncated } else { Error::Malformed };
    Err(FileError::new(kind, format!("{dtype}{shape:?} takes {needed} bytes, but the file gives it {given}")))
}
