//! The driver library: its devices, its errors, a device's primary context, and things that live in one.

use crate::device::gpu::fault::{Fault, Outcome, contain};
use crate::error::Error;
use core::ffi::CStr;
use core::mem::MaybeUninit;
use cudarc::driver::sys::{self, CUresult};
use std::format;
use std::string::String;
use std::sync::{Arc, LazyLock};
use std::vec::Vec;

pub(super) fn check(result: CUresult) -> Outcome<()> {
    use CUresult::*;
    let error = match result {
        CUDA_SUCCESS => return Ok(()),
        CUDA_ERROR_OUT_OF_MEMORY => Error::DeviceMemory,
        CUDA_ERROR_NO_DEVICE | CUDA_ERROR_INVALID_DEVICE => Error::NoDevice,
        CUDA_ERROR_STUB_LIBRARY
        | CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
        | CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE
        | CUDA_ERROR_JIT_COMPILER_NOT_FOUND
        | CUDA_ERROR_UNSUPPORTED_PTX_VERSION => Error::NoDriver,
        // After any of these, every call in the context fails.
        CUDA_ERROR_DEINITIALIZED
        | CUDA_ERROR_CONTEXT_IS_DESTROYED
        | CUDA_ERROR_ECC_UNCORRECTABLE
        | CUDA_ERROR_NVLINK_UNCORRECTABLE
        | CUDA_ERROR_CONTAINED
        | CUDA_ERROR_ILLEGAL_ADDRESS
        | CUDA_ERROR_LAUNCH_TIMEOUT
        | CUDA_ERROR_ASSERT
        | CUDA_ERROR_HARDWARE_STACK_ERROR
        | CUDA_ERROR_ILLEGAL_INSTRUCTION
        | CUDA_ERROR_MISALIGNED_ADDRESS
        | CUDA_ERROR_INVALID_ADDRESS_SPACE
        | CUDA_ERROR_INVALID_PC
        | CUDA_ERROR_MPS_CLIENT_TERMINATED
        | CUDA_ERROR_EXTERNAL_DEVICE
        | CUDA_ERROR_LAUNCH_FAILED => Error::DeviceLost,
        _ => Error::DeviceFailure,
    };
    Err(Fault::new(error, format!("{result:?}")))
}

/// The value that a call gives through a pointer.
///
/// # Safety
/// If `call` succeeds, it has written the value.
pub(super) unsafe fn output<T>(call: impl FnOnce(*mut T) -> Outcome<()>) -> Outcome<T> {
    let mut value = MaybeUninit::uninit();
    // SAFETY: by this function's contract.
    call(value.as_mut_ptr()).map(|()| unsafe { value.assume_init() })
}

/// cudarc panics at the first call into a library that is missing, so this comes before all of them.
fn initialize() -> Outcome<()> {
    static OUTCOME: LazyLock<Outcome<()>> = LazyLock::new(|| contain(load_libraries));
    OUTCOME.clone()
}

fn load_libraries() -> Outcome<()> {
    let need = |present, what| if present { Ok(()) } else { Err(Fault::new(Error::NoDriver, what)) };
    // SAFETY: loading NVIDIA's libraries has no preconditions, and the calls take only an output.
    unsafe {
        need(sys::is_culib_present(), "the CUDA driver was not found")?;
        check(sys::cuInit(0))?;
        let version = output(|version| check(sys::cuDriverGetVersion(version)))?;
        need(version >= 12_000, "the driver is older than CUDA 12")?;
        need(cudarc::nvrtc::sys::is_culib_present(), "NVRTC was not found")?;
        let nvrtc = super::module::nvrtc_major_version()?;
        need(nvrtc >= 12, "NVRTC is older than CUDA 12")?;
        need(nvrtc <= version / 1000, "NVRTC is from a later major release than the driver")?;
        need(cudarc::cublas::sys::is_culib_present(), "cuBLAS was not found")
    }
}

/// Each device's description, and that it is hardware.
pub(crate) fn describe_devices() -> Outcome<Vec<(String, bool)>> {
    initialize()?;
    let describe = |ordinal| {
        let mut name = [0u8; 256];
        // SAFETY: the driver writes a device, then at most that many bytes.
        unsafe {
            let device = output(|device| check(sys::cuDeviceGet(device, ordinal)))?;
            check(sys::cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
        }
        Ok((CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(), true))
    };
    // SAFETY: the driver writes the count.
    (0..unsafe { output(|count| check(sys::cuDeviceGetCount(count))) }?).map(describe).collect()
}

/// A share in a device's primary context, the one that cuBLAS and other libraries in the process use.
pub(super) struct Context {
    device: sys::CUdevice,
    raw: sys::CUcontext,
}

// SAFETY: the driver's calls can be made from any thread.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub fn retain(index: usize) -> Outcome<Arc<Self>> {
        initialize()?;
        let ordinal = i32::try_from(index).unwrap_or(i32::MAX);
        // SAFETY: each call writes its output.
        unsafe {
            let device = output(|device| check(sys::cuDeviceGet(device, ordinal)))?;
            Ok(Arc::new(Self {
                device,
                raw: output(|raw| check(sys::cuDevicePrimaryCtxRetain(raw, device)))?,
            }))
        }
    }

    /// Such as 90 for compute capability 9.0.
    pub fn architecture(&self) -> Outcome<i32> {
        use sys::CUdevice_attribute::*;
        // SAFETY: the driver writes the value.
        let read =
            |which| unsafe { output(|value| check(sys::cuDeviceGetAttribute(value, which, self.device))) };
        Ok(10 * read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)
    }

    /// Makes this the thread's context for the length of `work`. The program's own then comes back.
    pub fn within<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        struct Pop;
        impl Drop for Pop {
            fn drop(&mut self) {
                // SAFETY: it undoes the push below.
                unsafe { sys::cuCtxPopCurrent_v2(&mut core::ptr::null_mut()) };
            }
        }
        // SAFETY: the context is retained.
        check(unsafe { sys::cuCtxPushCurrent_v2(self.raw) })?;
        let _pop = Pop;
        work()
    }

    /// Makes something in this context.
    ///
    /// # Safety
    /// If `create` succeeds, it has written a handle that `destroy` can take once, on any thread.
    pub unsafe fn own<T: Copy>(
        self: &Arc<Self>,
        create: impl FnOnce(*mut T) -> Outcome<()>,
        destroy: fn(T),
    ) -> Outcome<Owned<T>> {
        // SAFETY: by this function's contract.
        let raw = self.within(|| unsafe { output(create) })?;
        Ok(Owned { raw, destroy, context: self.clone() })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it was retained once, and nothing of ours lives in it any more.
        unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

/// A handle that is destroyed with its context current, and keeps that context alive until then.
pub(super) struct Owned<T: Copy> {
    pub raw: T,
    destroy: fn(T),
    context: Arc<Context>,
}

// SAFETY: by the contract of `Context::own`.
unsafe impl<T: Copy> Send for Owned<T> {}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // A context that cannot be entered has taken its contents with it.
        let _ = self.context.within(|| {
            (self.destroy)(self.raw);
            Ok(())
        });
    }
}
