//! Memory on the device, and page-locked memory on the host.

use super::context::{Context, Owned, check};
use crate::graph::backend::Outcome;
use core::ffi::c_void;
use core::ops::{Deref, DerefMut};
use cudarc::driver::sys;
use std::sync::Arc;

pub(crate) struct DeviceMemory {
    pub(super) address: Owned<sys::CUdeviceptr>,
    pub(super) bytes: usize,
}

impl DeviceMemory {
    pub(super) fn new(context: &Arc<Context>, bytes: usize) -> Outcome<Self> {
        // SAFETY: a matching pair of calls. Work that uses the memory has ended before it can be dropped.
        let address = unsafe {
            context.own(
                |address| check(sys::cuMemAlloc_v2(address, bytes)),
                |address| _ = sys::cuMemFree_v2(address),
            )
        }?;
        Ok(Self { address, bytes })
    }
}

/// Page-locked, so that copies are asynchronous and a CUDA graph can hold them.
pub(crate) struct HostMemory {
    pub(super) data: Owned<*mut c_void>,
    bytes: usize,
}

impl HostMemory {
    pub(super) fn new(context: &Arc<Context>, bytes: usize) -> Outcome<Self> {
        // SAFETY: as for `DeviceMemory`.
        let data = unsafe {
            context
                .own(|data| check(sys::cuMemHostAlloc(data, bytes, 0)), |data| _ = sys::cuMemFreeHost(data))
        }?;
        // SAFETY: those bytes have just been allocated.
        unsafe { data.raw.cast::<u8>().write_bytes(0, bytes) };
        Ok(Self { data, bytes })
    }
}

impl Deref for HostMemory {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are ours and initialised. The device writes them only while a run borrows them.
        unsafe { core::slice::from_raw_parts(self.data.raw.cast(), self.bytes) }
    }
}

impl DerefMut for HostMemory {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `deref`.
        unsafe { core::slice::from_raw_parts_mut(self.data.raw.cast(), self.bytes) }
    }
}

/// The caller's memory, page-locked until this is dropped.
pub(crate) struct Registration(#[expect(dead_code, reason = "it is there to be dropped")] Owned<*mut c_void>);

impl Registration {
    /// Fails for memory that is read-only or registered already.
    pub(super) fn new(context: &Arc<Context>, memory: &[u8]) -> Outcome<Self> {
        let start = memory.as_ptr().cast_mut().cast();
        // SAFETY: a matching pair of calls, which do not touch the memory's contents.
        unsafe {
            let register = |data: *mut *mut c_void| {
                check(sys::cuMemHostRegister_v2(start, memory.len(), 0)).map(|()| data.write(start))
            };
            context.own(register, |data| _ = sys::cuMemHostUnregister(data)).map(Self)
        }
    }
}
