//! Checks on pointers that come from C, or from another library.

use crate::error::{Error, Result, require};

#[inline(always)]
pub(crate) fn check_pointer<T>(pointer: *const T) -> Result<()> {
    require(!pointer.is_null(), Error::NullPointer)?;
    require(pointer.is_aligned(), Error::Misaligned)
}

/// `count` items; the pointer may be null if there are none.
///
/// # Safety
/// A pointer that is not null is valid for `count` items during `'a`.
#[inline]
pub(crate) unsafe fn list<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_pointer(pointer)?;
    require(count <= isize::MAX as usize / size_of::<T>(), Error::Overflow)?;
    // SAFETY: not null, aligned, and valid for `count` items by the contract.
    Ok(unsafe { core::slice::from_raw_parts(pointer, count) })
}
