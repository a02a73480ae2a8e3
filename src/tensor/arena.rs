//! Tensors cut from one buffer, and released in reverse order.

use super::{RawTensor, TensorMut};
use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::layout::descriptor::CACHE_LINE;
use core::marker::PhantomData;

/// Ordinary tensors grow from the start, and pinned ones from the last whole cache line downwards, so
/// that a release never reaches them.
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct RawArena {
    data: *mut u8,
    bytes: usize,
    /// Bytes taken from the start, padding included.
    pub mark: usize,
    /// Bytes in pinned tensors.
    pinned: usize,
    /// The largest `footprint` so far.
    pub high_water: usize,
}

/// Where a new tensor would leave an arena.
struct Placement {
    mark: usize,
    pinned: usize,
    footprint: usize,
}

impl RawArena {
    pub fn new(data: *mut u8, bytes: usize) -> Self {
        Self { data, bytes, mark: 0, pinned: 0, high_water: 0 }
    }

    /// Bytes from `position` to the next address with this alignment.
    fn padding(&self, position: usize, alignment: usize) -> usize {
        self.data.addr().wrapping_add(position).wrapping_neg() & (alignment - 1)
    }

    /// The smallest buffer at this address that holds both regions.
    fn footprint(&self, mark: usize, pinned: usize) -> Option<usize> {
        let gap = if pinned == 0 { 0 } else { self.padding(mark, CACHE_LINE) };
        mark.checked_add(gap)?.checked_add(pinned)
    }

    pub fn used(&self, mark: usize) -> usize {
        self.footprint(mark, self.pinned).unwrap_or(self.bytes)
    }

    fn place(&self, mut mark: usize, layout: &Descriptor) -> Option<Placement> {
        let (bytes, mut pinned) = (layout.required_bytes(), self.pinned);
        if layout.is_pinned() {
            pinned = pinned.checked_add(bytes)?;
        } else if bytes > 0 {
            mark = mark.checked_add(self.padding(mark, layout.dtype().size()) + bytes)?;
        }
        Some(Placement { mark, pinned, footprint: self.footprint(mark, pinned)? })
    }

    pub fn required_bytes(&self, mark: usize, layout: &Descriptor) -> Result<usize> {
        Ok(self.place(mark, layout).ok_or(Error::Overflow)?.footprint.max(self.high_water))
    }

    /// # Safety
    /// The buffer is live, and nothing uses its bytes between the two regions.
    pub unsafe fn create(&mut self, layout: Descriptor) -> Result<RawTensor> {
        let placed = self.place(self.mark, &layout).ok_or(Error::OutOfMemory)?;
        require(placed.footprint <= self.bytes, Error::OutOfMemory)?;
        let bytes = layout.required_bytes();
        let data = if bytes == 0 {
            core::ptr::null_mut()
        } else if layout.is_pinned() {
            self.data.wrapping_add(self.bytes).map_addr(|end| end - end % CACHE_LINE - placed.pinned)
        } else {
            self.data.wrapping_add(placed.mark - bytes)
        };
        // SAFETY: the footprint fits, so the bytes lie between the two regions.
        let tensor = unsafe { RawTensor::create(data, bytes, layout) }?;
        (self.mark, self.pinned) = (placed.mark, placed.pinned);
        self.high_water = self.high_water.max(placed.footprint);
        Ok(tensor)
    }
}

/// Makes zero-filled tensors in a buffer, with no bookkeeping inside it.
///
/// ```
/// # use baretensor::{Aligned, Arena, DType, Descriptor};
/// let mut buffer = Aligned::<64>::new();
/// let mut arena = Arena::new(&mut buffer.0);
/// let mut total = arena.create(Descriptor::new(DType::F32, &[4])?)?;
/// for _ in 0..100 {
///     let mut scratch = arena.mark();
///     let frame = scratch.create(Descriptor::new(DType::F32, &[8])?)?;
///     total.set(&[0], frame.get::<f32>(&[7])?)?;
///     scratch.release();
/// }
/// assert_eq!((arena.used(), arena.high_water()), (16, 48));
/// # Ok::<(), baretensor::Error>(())
/// ```
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Arena<'a> {
    state: State<'a>,
    /// This arena's own `RawArena::mark`: whatever lies beyond it belonged to a borrow that has ended.
    mark: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
enum State<'a> {
    Whole(RawArena),
    Marked(&'a mut RawArena),
}

// SAFETY: an `Arena` is an exclusive borrow of plain bytes.
unsafe impl Send for Arena<'_> {}
// SAFETY: as above; using them needs `&mut`.
unsafe impl Sync for Arena<'_> {}

impl<'a> Arena<'a> {
    /// An arena over `buffer`, which may have any alignment.
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self {
            state: State::Whole(RawArena::new(buffer.as_mut_ptr(), buffer.len())),
            mark: 0,
            borrow: PhantomData,
        }
    }

    fn raw(&self) -> &RawArena {
        match &self.state {
            State::Whole(raw) => raw,
            State::Marked(raw) => raw,
        }
    }

    fn raw_mut(&mut self) -> &mut RawArena {
        let raw = match &mut self.state {
            State::Whole(raw) => raw,
            State::Marked(raw) => raw,
        };
        raw.mark = self.mark;
        raw
    }

    /// As [`TensorMut::create`]. The memory of a pinned tensor is never reused.
    pub fn create(&mut self, layout: Descriptor) -> Result<TensorMut<'a>> {
        // SAFETY: the buffer is borrowed during `'a`. Tensors beyond `self.mark` borrowed `self`, so they
        // are gone; these bytes are given out again only after `'a`.
        let tensor = unsafe { TensorMut::from_raw(self.raw_mut().create(layout.for_writing())?) };
        self.mark = self.raw().mark;
        Ok(tensor)
    }

    /// An arena over the free part of this one. Once it and its tensors are gone, that part is free again.
    pub fn mark(&mut self) -> Arena<'_> {
        Arena { mark: self.mark, state: State::Marked(self.raw_mut()), borrow: PhantomData }
    }

    /// Ends a [`mark`](Self::mark), as leaving its scope does.
    pub fn release(self) {}

    /// The bytes in use, padding included.
    pub fn used(&self) -> usize {
        self.raw().used(self.mark)
    }

    /// The most bytes ever in use: the smallest buffer that would have served, at the same address modulo 32.
    pub fn high_water(&self) -> usize {
        self.raw().high_water
    }

    /// What [`high_water`](Self::high_water) would be after creating this tensor, whether or not it fits.
    pub fn required_bytes(&self, layout: &Descriptor) -> Result<usize> {
        self.raw().required_bytes(self.mark, layout)
    }
}
