//! The driver library: its devices, its errors, a device's primary context, and things that live in one.

use super::toolkit::{OLDEST_RELEASE, Toolkit};
use crate::error::Error;
use crate::gpu::driver::Found;
use crate::gpu::fault::contain;
use crate::graph::backend::{Fault, Outcome};
use core::ffi::CStr;
use core::mem::MaybeUninit;
use cudarc::driver::sys::{self, CUresult};
use std::format;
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
    // SAFETY: the call succeeded, so it has written the value.
    call(value.as_mut_ptr()).map(|()| unsafe { value.assume_init() })
}

/// The driver's major release. cudarc panics at the first call into a driver that is missing, so this comes
/// before all of them.
pub(super) fn driver_release() -> Outcome<i32> {
    static OUTCOME: LazyLock<Outcome<i32>> = LazyLock::new(|| contain(load_driver));
    OUTCOME.clone()
}

fn load_driver() -> Outcome<i32> {
    let need = |present, what| if present { Ok(()) } else { Err(Fault::new(Error::NoDriver, what)) };
    // SAFETY: loading NVIDIA's driver has no preconditions, and the calls take only an output.
    let release = unsafe {
        need(sys::is_culib_present(), "the CUDA driver was not found")?;
        check(sys::cuInit(0))?;
        output(|version| check(sys::cuDriverGetVersion(version)))? / 1000
    };
    need(release >= OLDEST_RELEASE, "the driver is older than CUDA 12").map(|()| release)
}

fn device(index: usize) -> Outcome<sys::CUdevice> {
    driver_release()?;
    let ordinal = i32::try_from(index).unwrap_or(i32::MAX);
    // SAFETY: the driver writes the device.
    unsafe { output(|device| check(sys::cuDeviceGet(device, ordinal))) }
}

/// The libraries that suit a device.
pub(super) fn toolkit(index: usize) -> Outcome<Arc<Toolkit>> {
    use sys::CUdevice_attribute::*;
    let device = device(index)?;
    // SAFETY: the driver writes the value.
    let read = |which| unsafe { output(|value| check(sys::cuDeviceGetAttribute(value, which, device))) };
    let (major, minor) =
        (CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    Toolkit::for_architecture(10 * read(major)? + read(minor)?)
}

/// The devices for which there are libraries.
pub(crate) fn describe_devices() -> Outcome<Vec<Found>> {
    driver_release()?;
    let describe = |index| {
        let (mut name, device) = ([0u8; 256], device(index)?);
        // SAFETY: the driver writes at most that many bytes.
        check(unsafe { sys::cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device) })?;
        let description = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into();
        Ok(Found { index, description, is_hardware: true })
    };
    // SAFETY: the driver writes the count.
    let count = unsafe { output(|count| check(sys::cuDeviceGetCount(count))) }?;
    (0..count as usize).filter(|&index| toolkit(index).is_ok()).map(describe).collect()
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
        let device = device(index)?;
        // SAFETY: the driver writes the context.
        let raw = unsafe { output(|raw| check(sys::cuDevicePrimaryCtxRetain(raw, device))) }?;
        Ok(Arc::new(Self { device, raw }))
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
        // SAFETY: `create` writes the handle if it succeeds.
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

// SAFETY: `Context::own` takes only a handle that any thread may destroy.
unsafe impl<T: Copy> Send for Owned<T> {}
// SAFETY: a reference only copies the handle, which the driver takes on any thread.
unsafe impl<T: Copy> Sync for Owned<T> {}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // A context that cannot be entered has taken its contents with it.
        let _ = self.context.within(|| {
            (self.destroy)(self.raw);
            Ok(())
        });
    }
}
