//! Statuses as text.

use crate::error::status::tensor_status_t;
use core::ffi::c_char;

/// A sentence that explains `status`. The text is static, and never null.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_status_message(status: tensor_status_t) -> *const c_char {
    crate::error::status_message(status).as_ptr()
}
