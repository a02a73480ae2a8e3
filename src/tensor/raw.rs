//! The tensor as C sees it, and its validator.

use crate::error::{Error, Result, require};
use crate::layout::descriptor::{CACHE_LINE, TENSOR_READ_ONLY};
use crate::{DType, Descriptor};
use core::ffi::c_void;

/// A descriptor over a buffer that the caller owns. C may read the fields; every call validates them anew.
//
// Invariants, established by `check` and kept by every view operation:
//  T1. `desc` has its invariants D1 to D3, and `reserved` is null.
//  T2. `data` is aligned for the dtype, and null only if `bytes` is 0.
//  T3. Every element lies in the first `bytes` bytes at `data`.
//  T4. (`check_output`) If the tensor is written, it is not read-only and its elements are distinct.
// Whoever made the tensor vouches that its elements are live, initialised memory. Gaps between
// elements may belong to someone else.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawTensor {
    /// The buffer's start. Element `[0, 0, ...]` is `desc.offset` elements further on.
    pub(crate) data: *mut c_void,
    /// The buffer's size.
    pub(crate) bytes: usize,
    /// Must be null.
    pub(crate) reserved: *const c_void,
    /// The layout.
    pub(crate) desc: Descriptor,
}

/// A tensor that has passed validation, with what was learned on the way.
#[derive(Clone, Copy)]
pub(crate) struct Checked<'a> {
    pub tensor: &'a RawTensor,
    /// The number of elements.
    pub len: usize,
    /// Every element lies at an address in `start..end`.
    pub start: usize,
    pub end: usize,
    /// The elements are consecutive, in row-major order.
    pub row_major: bool,
}

impl RawTensor {
    /// Not yet validated.
    #[inline(always)]
    const fn over(data: *mut u8, bytes: usize, desc: Descriptor) -> Self {
        Self { data: data.cast(), bytes, reserved: core::ptr::null(), desc }
    }

    /// An f32 scalar, for a caller that goes on to fill the layout in.
    #[inline(always)]
    pub(crate) const fn blank(data: *mut c_void, bytes: usize) -> Self {
        Self::over(data.cast(), bytes, Descriptor::scalar(DType::F32))
    }

    /// Lays `desc` over a buffer, keeping the contents.
    pub(crate) fn wrap(data: *mut u8, bytes: usize, desc: Descriptor) -> Result<Self> {
        let tensor = Self::over(data, bytes, desc);
        tensor.check_new().map(|_| tensor)
    }

    /// As `check`, and pinned memory must fill whole cache lines. Gives the address where the elements end.
    #[inline(always)]
    pub(crate) fn check_new(&self) -> Result<usize> {
        let end = self.check()?.end;
        let whole_lines = (self.data.addr() | self.bytes).is_multiple_of(CACHE_LINE);
        require(whole_lines || !self.desc.is_pinned(), Error::Misaligned).map(|()| end)
    }

    /// As `wrap`, but read-only.
    pub(crate) fn wrap_const(data: *const u8, bytes: usize, mut desc: Descriptor) -> Result<Self> {
        desc.flags |= TENSOR_READ_ONLY as u16;
        Self::wrap(data.cast_mut(), bytes, desc)
    }

    /// As `wrap`, and zeroes the bytes that the layout needs. Strides must not be negative, and may
    /// alias only by being 0.
    ///
    /// # Safety
    /// `data` is null, or valid for writing `bytes` bytes.
    #[allow(unsafe_code)]
    pub(crate) unsafe fn create(data: *mut u8, bytes: usize, desc: Descriptor) -> Result<Self> {
        let tensor = Self::over(data, bytes, desc);
        // SAFETY: the contract is the same.
        unsafe { tensor.clear_new() }.map(|()| tensor)
    }

    /// The body of `create`.
    ///
    /// # Safety
    /// As for `create`.
    #[allow(unsafe_code)]
    pub(crate) unsafe fn clear_new(&self) -> Result<()> {
        let mut stepping = self.desc;
        for (length, &stride) in stepping.shape.iter_mut().zip(self.desc.strides()) {
            require(stride >= 0, Error::Strides)?;
            if stride == 0 && *length > 1 {
                *length = 1;
            }
        }
        require(!stepping.may_alias(), Error::Strides)?;
        let bytes = self.desc.padded(self.check_new()? - self.data.addr());
        // SAFETY: these bytes fit (T3, and whole lines if pinned). Writing 0 bytes is valid through any pointer.
        unsafe { self.data.cast::<u8>().write_bytes(0, bytes) };
        Ok(())
    }

    /// Checks T1 to T3 on fields that may hold anything.
    #[inline(never)]
    pub(crate) fn check(&self) -> Result<Checked<'_>> {
        let extent = self.desc.measure()?;
        let address = self.data.addr();
        require(self.reserved.is_null(), Error::Flags)?;
        require(address != 0 || self.bytes == 0, Error::NullPointer)?;
        require(extent.end <= self.bytes, Error::BufferTooSmall)?;
        require(address.trailing_zeros() >= self.desc.size_shift() || extent.len == 0, Error::Misaligned)?;
        let end = address.checked_add(extent.end).ok_or(Error::Overflow)?;
        Ok(Checked {
            tensor: self,
            len: extent.len,
            start: address + extent.start,
            end,
            row_major: extent.row_major,
        })
    }

    /// Checks T1 to T4.
    #[inline(never)]
    pub(crate) fn check_output(&self) -> Result<Checked<'_>> {
        let mut outcome = self.check();
        if let Ok(checked) = &outcome
            && (self.desc.is_read_only() || (!checked.row_major && self.desc.may_alias()))
        {
            outcome = Err(Error::ReadOnly);
        }
        outcome
    }

    /// The same buffer under a view of this tensor's layout.
    #[inline]
    pub(crate) fn with(&self, desc: Descriptor) -> Self {
        Self { desc, ..*self }
    }

    /// The address of element `[0, 0, ...]`.
    #[inline(always)]
    pub(crate) fn first<T>(&self) -> *mut T {
        self.element(self.desc.offset)
    }

    /// The address of the element with this number in the buffer.
    #[inline(always)]
    pub(crate) fn element<T>(&self, number: usize) -> *mut T {
        self.data.wrapping_byte_add(number << self.desc.size_shift()).cast()
    }

    /// Fails, naming the dtype, unless it is `dtype`.
    #[inline]
    pub(crate) fn require_dtype(&self, dtype: DType) -> Result<()> {
        self.desc.require_dtype(dtype)
    }
}

impl Descriptor {
    /// Fails, naming the dtype, unless it is `dtype`.
    #[inline(never)]
    pub(crate) fn require_dtype(&self, dtype: DType) -> Result<()> {
        if self.dtype == dtype.code() { Ok(()) } else { Err(Error::UnsupportedDType(self.dtype())) }
    }
}
