//! Structs that start with their own size, so that they can gain fields.
//!
//! Each has one size so far. When one grows, the earlier sizes must go on working here.

use super::args;
use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};

/// The body of an init call.
#[inline(always)]
pub(crate) unsafe fn init_options<T>(options: *mut T, size: usize, defaults: T) -> tensor_status_t {
    // SAFETY: C passes null, or room for `size` bytes.
    unsafe { args::output(options, || require(size == size_of::<T>(), Error::Argument).map(|()| defaults)) }
}

/// A struct that its init call has set up.
#[inline(always)]
pub(crate) unsafe fn sized_options<'a, T>(options: *const T) -> Result<&'a T> {
    args::check_pointer(options)?;
    // SAFETY: valid by the contract; the size is read before the rest is trusted to exist.
    unsafe {
        require(options.cast::<usize>().read() == size_of::<T>(), Error::Uninitialized).map(|()| &*options)
    }
}
