//! Every conversion from a C pointer. Each is sound under the contract in the parent module.

use crate::error::status::{TENSOR_OK, tensor_status_t};
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Definition};
use crate::layout::text::Text;
use crate::ops::eager::eager;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, Flags, MAX_RANK};
use core::ffi::c_char;

pub(crate) use crate::tensor::pointers::{check_pointer, list};

/// Runs a wrapper's body and gives its status.
#[inline(always)]
pub(crate) fn status(body: impl FnOnce() -> Result<()>) -> tensor_status_t {
    to_status(body())
}

#[inline(never)]
fn to_status(result: Result<()>) -> tensor_status_t {
    result.map_or_else(Error::status, |()| TENSOR_OK)
}

/// A required input. The library never holds a `&mut` that could overlap it.
#[inline(always)]
pub(crate) unsafe fn input<'a, T>(pointer: *const T) -> Result<&'a T> {
    // SAFETY: not null, aligned, and valid by the contract.
    check_pointer(pointer).map(|()| unsafe { &*pointer })
}

/// An input that may be null.
#[inline(always)]
pub(crate) unsafe fn optional<'a, T>(pointer: *const T) -> Result<Option<&'a T>> {
    // SAFETY: the caller's pointer is null or valid.
    if pointer.is_null() { Ok(None) } else { unsafe { input(pointer) }.map(Some) }
}

/// A validated tensor.
#[inline(always)]
pub(crate) unsafe fn tensor<'a>(pointer: *const RawTensor) -> Result<&'a RawTensor> {
    // SAFETY: the caller's pointer is null, or to a tensor over live memory.
    Ok(unsafe { input(pointer) }?.check()?.tensor)
}

/// One item an axis. The rank is checked before anything is read.
#[inline]
pub(crate) unsafe fn per_axis<'a, T>(pointer: *const T, rank: usize) -> Result<&'a [T]> {
    require(rank <= MAX_RANK, Error::Rank)?;
    // SAFETY: the caller's list has `rank` items.
    unsafe { list(pointer, rank) }
}

/// A layout from the arguments of `tensor_create`.
pub(crate) unsafe fn layout(
    dtype: u32,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
) -> Result<Descriptor> {
    let mut layout = Descriptor::scalar(DType::F32);
    // SAFETY: the caller's `shape` and `strides` are null or have `rank` items.
    unsafe { read_layout(&mut layout, dtype, rank, shape, strides, flags) }.map(|()| layout)
}

/// The body of `layout`, on a scalar.
#[inline(always)]
pub(crate) unsafe fn read_layout(
    layout: &mut Descriptor,
    dtype: u32,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
) -> Result<()> {
    // SAFETY: the caller's `shape` and `strides` are null or have `rank` items.
    let (shape, strides) =
        unsafe { (per_axis(shape, rank)?, list(strides, if strides.is_null() { 0 } else { rank })?) };
    layout.dtype = DType::from_code(dtype)?.code();
    layout.lay_out(shape, strides, Flags(flags))
}

/// Checks `pointer`, runs `make`, and stores its value only on success. `make` may read the same memory.
#[inline(always)]
pub(crate) unsafe fn output<T>(pointer: *mut T, make: impl FnOnce() -> Result<T>) -> tensor_status_t {
    status(|| {
        check_pointer(pointer)?;
        let value = make()?;
        // SAFETY: not null, aligned, and writable by the contract; `make`'s borrows have ended.
        unsafe { pointer.write(value) };
        Ok(())
    })
}

/// As `output`, for a large value that `finish` works on in place. `finish` must capture no reference to
/// the memory at `pointer`, but may make one.
#[inline(always)]
pub(crate) unsafe fn output_from<T>(
    pointer: *mut T,
    mut value: T,
    finish: impl FnOnce(&mut T) -> Result<()>,
) -> Result<()> {
    check_pointer(pointer)?;
    finish(&mut value)?;
    // SAFETY: not null, aligned, and writable by the contract; `finish`'s borrows have ended.
    unsafe { pointer.write(value) };
    Ok(())
}

/// Reports a size through a pointer that may be null.
#[inline]
pub(crate) unsafe fn report(pointer: *mut usize, size: usize) -> Result<()> {
    if !pointer.is_null() {
        check_pointer(pointer)?;
        // SAFETY: not null, aligned, and writable by the contract.
        unsafe { pointer.write(size) };
    }
    Ok(())
}

/// Writes NUL-terminated text, all or nothing, and reports the bytes that it takes through `needed`.
/// A null `buffer` with 0 `bytes` only asks.
pub(crate) unsafe fn text(
    buffer: *mut c_char,
    bytes: usize,
    needed: *mut usize,
    write: &dyn Fn(&mut dyn Text),
) -> Result<()> {
    struct Cursor {
        buffer: *mut u8,
        bytes: usize,
        used: usize,
    }
    impl Text for Cursor {
        fn put(&mut self, text: &str) {
            let end = self.used.saturating_add(text.len());
            if end <= self.bytes {
                // SAFETY: the bytes lie inside the caller's buffer, or there are none.
                unsafe { self.buffer.wrapping_add(self.used).copy_from(text.as_ptr(), text.len()) };
            }
            self.used = end;
        }
    }
    let pass = |bytes| {
        let mut cursor = Cursor { buffer: buffer.cast(), bytes, used: 0 };
        write(&mut cursor);
        cursor.put("\0");
        cursor.used
    };
    let size = pass(0);
    // SAFETY: the caller's `needed` is null or writable.
    unsafe { report(needed, size) }?;
    if buffer.is_null() {
        return require(bytes == 0, Error::NullPointer);
    }
    require(size <= bytes, Error::BufferTooSmall)?;
    pass(bytes);
    Ok(())
}

/// An eager call of `op` on tensors that are all required.
#[inline(always)]
pub(crate) unsafe fn run_eager<const N: usize>(
    op: &'static Definition,
    inputs: [*const RawTensor; N],
    attributes: Attributes,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: the caller passes null, or tensors over live memory.
    status(|| unsafe {
        let out = input(out)?;
        let mut operands = [out; N];
        for (operand, pointer) in operands.iter_mut().zip(inputs) {
            *operand = input(pointer)?;
        }
        eager(op, &operands, attributes, out)
    })
}
