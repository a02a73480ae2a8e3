//! Bounds-checked loads and stores at any byte offset.

pub(crate) mod raw;

use super::{Element, Tensor, TensorMut};
use crate::error::{Error, Result, require};
use core::marker::PhantomData;
use raw::RawIndexer;

/// A signed byte offset into a shared buffer. It may point outside; a load there is an error.
/// Loads are native-endian, work at any alignment, and do not advance.
///
/// ```
/// # use baretensor::Indexer;
/// let packet = [0xff, 0x34, 0x12];
/// let field = Indexer::new(&packet, 1);
/// assert_eq!(u16::from_le(field.load()?), 0x1234);
/// assert_eq!(field.displace(-1)?.load::<i8>()?, -1);
/// assert!(field.load::<u32>().is_err());
/// # Ok::<(), baretensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Indexer<'a> {
    raw: RawIndexer,
    borrow: PhantomData<&'a [u8]>,
}

/// An [`Indexer`] into an exclusive buffer, which can also store.
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct IndexerMut<'a> {
    raw: RawIndexer,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: an `Indexer` is a shared borrow of plain bytes.
unsafe impl Send for Indexer<'_> {}
// SAFETY: as above.
unsafe impl Sync for Indexer<'_> {}
// SAFETY: an `IndexerMut` is an exclusive borrow of plain bytes.
unsafe impl Send for IndexerMut<'_> {}
// SAFETY: as above; storing needs `&mut`.
unsafe impl Sync for IndexerMut<'_> {}

impl<'a> Indexer<'a> {
    /// Points `offset` bytes after the start of `buffer`.
    pub fn new(buffer: &'a [u8], offset: isize) -> Self {
        Self {
            raw: RawIndexer::new(buffer.as_ptr().cast_mut(), buffer.len(), offset, false),
            borrow: PhantomData,
        }
    }

    /// Bytes from the buffer's start.
    pub fn offset(&self) -> isize {
        self.raw.offset
    }

    /// The buffer's start plus the offset.
    pub fn pointer(&self) -> *const u8 {
        self.raw.pointer()
    }

    /// The indexer that points `bytes` further on; a negative count goes back.
    pub fn displace(self, bytes: isize) -> Result<Self> {
        Ok(Self { raw: self.raw.displace(bytes)?, ..self })
    }

    /// Bytes from the address that `other` points at to the one that `self` does.
    pub fn difference(&self, other: Indexer) -> isize {
        self.raw.difference(&other.raw)
    }

    /// Reads a value.
    pub fn load<T: Element>(&self) -> Result<T> {
        // SAFETY: the buffer is borrowed, and any bytes are valid bits.
        unsafe { self.raw.load(0) }.map(T::from_stored)
    }

    /// Reads a pointer.
    pub fn load_pointer<T>(&self) -> Result<*mut T> {
        // SAFETY: the buffer is borrowed, and any bytes are a valid address.
        unsafe { self.raw.load(0) }.map(core::ptr::with_exposed_provenance_mut)
    }

    /// Reads `values[i]` from `lanes[i]` bytes further on. Every lane is checked first.
    pub fn gather<T: Element>(&self, lanes: &[isize], values: &mut [T]) -> Result<()> {
        require(lanes.len() == values.len(), Error::ShapeMismatch)?;
        self.raw.check_lanes(lanes, T::DTYPE.size())?;
        for (&lane, value) in lanes.iter().zip(values) {
            *value = self.displace(lane)?.load()?;
        }
        Ok(())
    }
}

impl<'a> IndexerMut<'a> {
    /// Points `offset` bytes after the start of `buffer`.
    pub fn new(buffer: &'a mut [u8], offset: isize) -> Self {
        Self { raw: RawIndexer::new(buffer.as_mut_ptr(), buffer.len(), offset, true), borrow: PhantomData }
    }

    /// A shared indexer at the same place, for loads and queries.
    pub fn view(&self) -> Indexer<'_> {
        Indexer { raw: self.raw, borrow: PhantomData }
    }

    /// The buffer's start plus the offset.
    pub fn pointer(&mut self) -> *mut u8 {
        self.raw.pointer()
    }

    /// The same indexer, for a shorter time.
    pub fn reborrow(&mut self) -> IndexerMut<'_> {
        IndexerMut { raw: self.raw, borrow: PhantomData }
    }

    /// The indexer that points `bytes` further on; a negative count goes back.
    pub fn displace(self, bytes: isize) -> Result<Self> {
        Ok(Self { raw: self.raw.displace(bytes)?, ..self })
    }

    /// Writes a value.
    pub fn store<T: Element>(&mut self, value: T) -> Result<()> {
        self.scatter(&[0], &[value])
    }

    /// Writes a pointer, such as another indexer's.
    pub fn store_pointer<T>(&mut self, pointer: *const T) -> Result<()> {
        // SAFETY: the buffer is borrowed exclusively.
        unsafe { self.raw.store(0, pointer.expose_provenance()) }
    }

    /// Writes `values[i]` at `lanes[i]` bytes further on. Every lane is checked first, and the last lane
    /// wins a shared address.
    pub fn scatter<T: Element>(&mut self, lanes: &[isize], values: &[T]) -> Result<()> {
        require(lanes.len() == values.len(), Error::ShapeMismatch)?;
        self.raw.require_writable()?;
        self.raw.check_lanes(lanes, T::DTYPE.size())?;
        // SAFETY: the buffer is borrowed exclusively, and bits have no padding.
        lanes
            .iter()
            .zip(values)
            .try_for_each(|(&lane, value)| unsafe { self.raw.store(lane, value.to_stored()) })
    }
}

impl<'a> Tensor<'a> {
    /// An indexer at one element of a [dense](crate::Descriptor::is_dense) view, bounded by its span.
    pub fn indexer(&self, index: &[usize]) -> Result<Indexer<'a>> {
        Ok(Indexer { raw: RawIndexer::at_element(&self.raw, index)?, borrow: PhantomData })
    }
}

impl TensorMut<'_> {
    /// An indexer at one element of a [dense](crate::Descriptor::is_dense) view, bounded by its span.
    pub fn indexer_mut(&mut self, index: &[usize]) -> Result<IndexerMut<'_>> {
        Ok(IndexerMut { raw: RawIndexer::at_element(&self.raw, index)?, borrow: PhantomData })
    }
}
