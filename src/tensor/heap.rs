//! Tensors created and freed in any order, inside a region that the caller gives.

use super::{RawTensor, Tensor, TensorMut};
use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::layout::descriptor::CACHE_LINE;
use core::alloc::{GlobalAlloc, Layout};
use core::cell::Cell;
use core::marker::PhantomData;
use core::ptr::null_mut;
use critical_section::Mutex;

/// Follows the data of each live tensor. The list of them lets `free` refuse a pointer that is not live.
struct Record {
    next: *mut Record,
    /// The bytes before this record, a multiple of `GRANULE`, plus 1 if they are pinned.
    size_and_pin: usize,
}

/// Blocks and the region are multiples of this, so the allocator never leaves a hole too small to use.
const GRANULE: usize = size_of::<Record>();

fn block_layout(size_and_pin: usize) -> Result<Layout> {
    let alignment = if size_and_pin & 1 == 0 { GRANULE } else { CACHE_LINE };
    Layout::from_size_align((size_and_pin & !1) + GRANULE, alignment).map_err(|_| Error::Overflow)
}

fn size_and_pin(layout: &Descriptor) -> usize {
    layout.required_bytes().next_multiple_of(GRANULE) | usize::from(layout.is_pinned())
}

/// Makes tensors with independent lifetimes in a region. It is never the global allocator.
///
/// Tasks and interrupts may share it: the program supplies an implementation of the `critical-section` crate.
///
/// ```
/// # use baretensor::{Aligned, DType, Descriptor, Heap};
/// let mut region = Aligned::<256>::new();
/// let heap = Heap::new(&mut region.0)?;
/// let first = heap.create(Descriptor::new(DType::F32, &[8])?)?;
/// let mut second = heap.create(Descriptor::new(DType::I16, &[2, 3])?)?;
/// drop(first);
/// second.view_mut().set(&[1, 2], 7i16)?;
/// # Ok::<(), baretensor::Error>(())
/// ```
pub struct Heap<'a> {
    allocator: embedded_alloc::LlffHeap,
    live: Mutex<Cell<*mut Record>>,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: the region is borrowed exclusively, and the records are touched only in critical sections.
unsafe impl Send for Heap<'_> {}
// SAFETY: as above.
unsafe impl Sync for Heap<'_> {}

impl<'a> Heap<'a> {
    /// A heap in `region`. It uses the part that is aligned to two words, which must not be empty.
    pub fn new(region: &'a mut [u8]) -> Result<Self> {
        // SAFETY: the region is borrowed exclusively during `'a`.
        unsafe { Self::from_region(region.as_mut_ptr(), region.len()) }
    }

    /// # Safety
    /// The region is live, and unused by anything else during `'a`.
    pub(crate) unsafe fn from_region(region: *mut u8, bytes: usize) -> Result<Self> {
        let padding = region.addr().wrapping_neg() % GRANULE;
        let usable = bytes.saturating_sub(padding) / GRANULE * GRANULE;
        require(usable > 0, Error::BufferTooSmall)?;
        let allocator = embedded_alloc::LlffHeap::empty();
        // SAFETY: these bytes lie inside the region, and this is the allocator's only `init`.
        unsafe { allocator.init(region.expose_provenance() + padding, usable) };
        Ok(Self { allocator, live: Mutex::new(Cell::new(null_mut())), borrow: PhantomData })
    }

    /// The bytes that a tensor takes in a heap: its own, rounded up to two words, and two words more.
    /// A pinned one must also start on a cache line.
    pub fn required_bytes(layout: &Descriptor) -> Result<usize> {
        Ok(block_layout(size_and_pin(layout))?.size())
    }

    /// As [`TensorMut::create`]. Dropping the result frees its memory.
    pub fn create(&self, layout: Descriptor) -> Result<HeapTensor<'_>> {
        Ok(HeapTensor { raw: self.create_raw(layout.for_writing())?, heap: self })
    }

    /// The bytes in use.
    pub fn used(&self) -> usize {
        self.allocator.used()
    }

    /// The bytes not in use. They need not be in one piece.
    pub fn available(&self) -> usize {
        self.allocator.free()
    }

    pub(crate) fn create_raw(&self, layout: Descriptor) -> Result<RawTensor> {
        let size_and_pin = size_and_pin(&layout);
        let block = block_layout(size_and_pin).map_err(|_| Error::OutOfMemory)?;
        // SAFETY: a block is never empty. It holds the tensor's bytes and then an aligned record, and is
        // ours alone until that record is linked.
        unsafe {
            let data = self.allocator.alloc(block);
            require(!data.is_null(), Error::OutOfMemory)?;
            let tensor = RawTensor::create(data, layout.required_bytes(), layout)
                .inspect_err(|_| self.allocator.dealloc(data, block))?;
            let record = data.add(size_and_pin & !1).cast::<Record>();
            critical_section::with(|section| {
                record.write(Record { next: self.live.borrow(section).replace(record), size_and_pin });
            });
            Ok(tensor)
        }
    }

    /// Frees the live block that starts at `data`, if there is one.
    ///
    /// # Safety
    /// Nothing uses that block afterwards.
    pub(crate) unsafe fn free(&self, data: *mut u8) -> Result<()> {
        // SAFETY: each link is the list's head or lies in a live record, and the critical section keeps
        // others away. A record gives the start and the layout that its block was allocated with.
        critical_section::with(|section| unsafe {
            let mut link = self.live.borrow(section).as_ptr();
            while !(*link).is_null() {
                let record = *link;
                let Record { next, size_and_pin } = record.read();
                let start = record.cast::<u8>().sub(size_and_pin & !1);
                if start == data {
                    let block = block_layout(size_and_pin)?;
                    *link = next;
                    self.allocator.dealloc(start, block);
                    return Ok(());
                }
                link = &raw mut (*record).next;
            }
            Err(Error::Argument)
        })
    }
}

impl core::fmt::Debug for Heap<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter
            .debug_struct("Heap")
            .field("used", &self.used())
            .field("available", &self.available())
            .finish()
    }
}

/// A tensor that owns its memory in a [`Heap`].
#[derive(Debug)]
pub struct HeapTensor<'a> {
    raw: RawTensor,
    heap: &'a Heap<'a>,
}

// SAFETY: it owns its bytes, and the heap is `Sync`.
unsafe impl Send for HeapTensor<'_> {}
// SAFETY: as above; writing needs `&mut`.
unsafe impl Sync for HeapTensor<'_> {}

impl HeapTensor<'_> {
    /// A shared view of the elements.
    pub fn view(&self) -> Tensor<'_> {
        // SAFETY: the tensor is valid, and its memory is borrowed with `self`.
        unsafe { Tensor::from_raw(self.raw) }
    }

    /// An exclusive view of the elements.
    pub fn view_mut(&mut self) -> TensorMut<'_> {
        // SAFETY: the tensor is valid, and its memory is borrowed exclusively with `self`.
        unsafe { TensorMut::from_raw(self.raw) }
    }
}

impl Drop for HeapTensor<'_> {
    fn drop(&mut self) {
        // SAFETY: every view borrowed `self`, so none is left.
        let freed = unsafe { self.heap.free(self.raw.data.cast()) };
        debug_assert!(freed.is_ok());
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Heap<'_> {
    fn format(&self, formatter: defmt::Formatter) {
        defmt::write!(
            formatter,
            "Heap {{ used: {=usize}, available: {=usize} }}",
            self.used(),
            self.available()
        );
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for HeapTensor<'_> {
    fn format(&self, formatter: defmt::Formatter) {
        defmt::Format::format(&self.view(), formatter);
    }
}
