//! DLPack. Its calls exist in every build, so that the archive's symbols do not depend on a feature.
#![cfg_attr(not(feature = "host"), allow(unused_variables))]

use crate::error::status::tensor_status_t;
use crate::tensor::RawTensor;
use core::ffi::c_void;
#[cfg(feature = "host")]
use {crate::ffi::args, crate::ffi::args::output, crate::ffi::args::status, crate::host::dlpack};

/// Tells the owner of a buffer that a consumer has finished with it.
#[cfg(feature = "host")]
struct Loan {
    release: Option<unsafe extern "C" fn(context: *mut c_void)>,
    context: *mut c_void,
}

#[cfg(feature = "host")]
// SAFETY: `tensor_to_dlpack` says that any thread may call `release`.
unsafe impl Send for Loan {}

#[cfg(feature = "host")]
impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: C's callback takes the context that came with it, once.
            unsafe { release(self.context) };
        }
    }
}

/// Runs the body if the feature is on.
macro_rules! with_host {
    ($body:expr) => {{
        #[cfg(feature = "host")]
        // SAFETY: C passes null, or live tensors and room for each result.
        unsafe {
            $body
        }
        #[cfg(not(feature = "host"))]
        crate::Error::FeatureOff.status()
    }};
}

/// Shares a tensor's elements, with no copy, as a new `DLManagedTensorVersioned` of DLPack 1.
/// Its consumer calls its deleter once, on any thread; that calls `release(context)` unless `release` is
/// null. The buffer must be live until then. A failed call does not call `release`.
/// Needs the feature `std`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_to_dlpack(
    tensor: *const RawTensor,
    release: Option<unsafe extern "C" fn(context: *mut c_void)>,
    context: *mut c_void,
    managed: *mut *mut c_void,
) -> tensor_status_t {
    with_host!(output(managed, || Ok(dlpack::export(args::tensor(tensor)?, Loan { release, context }))))
}

/// Views the elements of a `DLManagedTensorVersioned` in host memory, with no copy. The caller still owns
/// `managed`, and the view is valid until `tensor_dlpack_release`. Needs the feature `std`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_from_dlpack(managed: *const c_void, view: *mut RawTensor) -> tensor_status_t {
    with_host!(output(view, || dlpack::import(managed)))
}

/// Calls the deleter of a `DLManagedTensorVersioned`, of any version. Needs the feature `std`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_dlpack_release(managed: *mut c_void) -> tensor_status_t {
    with_host!(status(|| dlpack::release(managed)))
}
