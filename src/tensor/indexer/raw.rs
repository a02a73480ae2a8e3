//! The indexer as C sees it.

use crate::error::{Error, Result, require};
use crate::layout::descriptor::TENSOR_READ_ONLY;
use crate::tensor::RawTensor;
use core::ffi::c_void;

/// A byte offset into a buffer whose bounds it knows. It may point outside; a load or a store there is an
/// error. C may read the fields.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
#[allow(non_camel_case_types)]
pub struct tensor_indexer_t {
    /// The buffer's start.
    pub(crate) base: *mut c_void,
    /// The buffer's size.
    pub(crate) bytes: usize,
    /// Bytes from `base`. The type that is loaded or stored never scales it.
    pub(crate) offset: isize,
    /// 0 or `TENSOR_READ_ONLY`.
    pub(crate) flags: u32,
}

pub(crate) type RawIndexer = tensor_indexer_t;

impl RawIndexer {
    pub(crate) fn new(base: *mut u8, bytes: usize, offset: isize, writable: bool) -> Self {
        Self { base: base.cast(), bytes, offset, flags: if writable { 0 } else { TENSOR_READ_ONLY } }
    }

    /// At one element of a dense tensor, and bounded by that tensor's span.
    pub(crate) fn at_element(tensor: &RawTensor, index: &[usize]) -> Result<Self> {
        let span = tensor.check()?;
        require(tensor.desc.is_dense(), Error::NotDense)?;
        let element = tensor.element::<u8>(tensor.desc.locate(index)?);
        let offset = (element.addr() - span.start) as isize;
        Ok(Self::new(
            element.with_addr(span.start),
            span.end - span.start,
            offset,
            !tensor.desc.is_read_only(),
        ))
    }

    /// Validates fields that may hold anything.
    pub(crate) fn check(&self) -> Result<&Self> {
        require(self.flags & !TENSOR_READ_ONLY == 0, Error::Flags)?;
        require(!self.base.is_null() || self.bytes == 0, Error::NullPointer)?;
        let ends = self.base.addr().checked_add(self.bytes).is_some();
        require(ends && self.bytes as isize >= 0, Error::Overflow)?;
        Ok(self)
    }

    pub(crate) fn pointer(&self) -> *mut u8 {
        self.base.wrapping_byte_offset(self.offset).cast()
    }

    pub(crate) fn displace(&self, bytes: isize) -> Result<Self> {
        Ok(Self { offset: self.offset.checked_add(bytes).ok_or(Error::Overflow)?, ..*self })
    }

    pub(crate) fn difference(&self, other: &Self) -> isize {
        self.pointer().addr().wrapping_sub(other.pointer().addr()) as isize
    }

    pub(crate) fn require_writable(&self) -> Result<()> {
        require(self.flags == 0, Error::ReadOnly)
    }

    /// The address of `size` bytes, `lane` bytes further on, if they lie inside the buffer.
    pub(crate) fn locate(&self, lane: isize, size: usize) -> Result<*mut u8> {
        let offset = self.offset.checked_add(lane).ok_or(Error::Index)?;
        require(offset >= 0 && offset as usize + size <= self.bytes, Error::Index)?;
        Ok(self.base.wrapping_byte_offset(offset).cast())
    }

    /// # Safety
    /// The buffer is live, and any bytes are a valid `T`.
    pub(crate) unsafe fn load<T>(&self, lane: isize) -> Result<T> {
        // SAFETY: the bytes lie inside the buffer.
        Ok(unsafe { self.locate(lane, size_of::<T>())?.cast::<T>().read_unaligned() })
    }

    /// # Safety
    /// The buffer is live and unused by anything else, and `T` has no padding.
    pub(crate) unsafe fn store<T>(&self, lane: isize, value: T) -> Result<()> {
        self.require_writable()?;
        // SAFETY: the bytes lie inside the buffer, which is writable.
        unsafe { self.locate(lane, size_of::<T>())?.cast::<T>().write_unaligned(value) };
        Ok(())
    }

    /// Fails unless every lane has `size` bytes inside the buffer.
    pub(crate) fn check_lanes(&self, lanes: &[isize], size: usize) -> Result<()> {
        lanes.iter().try_for_each(|&lane| self.locate(lane, size).map(drop))
    }
}
