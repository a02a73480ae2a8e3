//! The kernels, compiled by NVRTC for the device at hand.

use super::context::{Context, Owned, check, output};
use super::toolkit::{Nvrtc, Toolkit, check_nvrtc};
use super::translate;
use crate::gpu::kernels::{Arguments, Kernel, WORKERS};
use crate::graph::backend::{Fault, Outcome};
use core::ffi::{CStr, c_char, c_void};
use core::ptr::{null, null_mut};
use cudarc::driver::sys;
use cudarc::nvrtc::sys::{nvrtcProgram, nvrtcResult};
use std::collections::btree_map::{BTreeMap, Entry};
use std::format;
use std::sync::{Arc, Mutex, PoisonError};
use std::vec::Vec;

struct Program<'a> {
    nvrtc: &'a Nvrtc,
    raw: nvrtcProgram,
}

type Getter<T> = unsafe extern "C" fn(nvrtcProgram, *mut T) -> nvrtcResult;

impl Program<'_> {
    /// # Safety
    /// The getters are a matching pair.
    unsafe fn fetch(&self, size: Getter<usize>, contents: Getter<c_char>) -> Outcome<Vec<u8>> {
        // SAFETY: the first says how many bytes the second writes.
        unsafe {
            let mut bytes = std::vec![0u8; output(|bytes| check_nvrtc(size(self.raw, bytes)))?];
            check_nvrtc(contents(self.raw, bytes.as_mut_ptr().cast())).map(|()| bytes)
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: it was created, and is destroyed once.
        unsafe { (self.nvrtc.nvrtcDestroyProgram)(&mut self.raw) };
    }
}

/// Machine code, which a driver from an earlier minor release can load too. For a device that is newer
/// than NVRTC it is PTX, which the driver finishes.
fn compile(nvrtc: &Nvrtc, device: i32) -> Outcome<Vec<u8>> {
    let nearest = nvrtc.nearest_architecture(device)?;
    let target =
        format!("--gpu-architecture={}_{nearest}\0", if nearest == device { "sm" } else { "compute" });
    let (source, options) = (translate::program() + "\0", [target.as_ptr().cast(), c"--std=c++17".as_ptr()]);
    // SAFETY: the strings are terminated and outlive the program, and the getters match.
    unsafe {
        let name = c"baretensor.cu".as_ptr();
        let create = |program| {
            check_nvrtc((nvrtc.nvrtcCreateProgram)(program, source.as_ptr().cast(), name, 0, null(), null()))
        };
        let program = Program { nvrtc, raw: output(create)? };
        if let Err(fault) =
            check_nvrtc((nvrtc.nvrtcCompileProgram)(program.raw, options.len() as i32, options.as_ptr()))
        {
            let log = program.fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)?;
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            return Err(Fault::new(fault.error, format!("{}: {}", fault.detail, log.trim())));
        }
        if nearest == device {
            program.fetch(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
        } else {
            program.fetch(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
        }
    }
}

/// Compiling takes seconds, so the process keeps the result for when a device is opened again.
pub(super) fn image_for(toolkit: &Toolkit) -> Outcome<Arc<[u8]>> {
    static IMAGES: Mutex<BTreeMap<i32, Arc<[u8]>>> = Mutex::new(BTreeMap::new());
    Ok(match IMAGES.lock().unwrap_or_else(PoisonError::into_inner).entry(toolkit.architecture) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(unknown) => {
            unknown.insert(compile(&toolkit.nvrtc, toolkit.architecture)?.into()).clone()
        }
    })
}

pub(super) struct Module {
    /// In the order of [`Kernel::ALL`].
    functions: Vec<sys::CUfunction>,
    _module: Owned<sys::CUmodule>,
}

// SAFETY: a function's handle is good on any thread while its module is loaded.
unsafe impl Send for Module {}

impl Module {
    pub fn new(context: &Arc<Context>, toolkit: &Toolkit) -> Outcome<Self> {
        let image = image_for(toolkit)?;
        // SAFETY: the image is a whole cubin or terminated PTX, and the calls are a matching pair.
        let module = unsafe {
            context.own(
                |module| check(sys::cuModuleLoadData(module, image.as_ptr().cast())),
                |module| _ = sys::cuModuleUnload(module),
            )
        }?;
        let find = |kernel| {
            let name = translate::entry_point(kernel) + "\0";
            // SAFETY: the name is terminated, and the driver writes the handle.
            unsafe {
                output(|function| check(sys::cuModuleGetFunction(function, module.raw, name.as_ptr().cast())))
            }
        };
        let functions = context.within(|| Kernel::ALL.into_iter().map(find).collect())?;
        Ok(Self { functions, _module: module })
    }

    /// # Safety
    /// The context is current, and `memory` is that of the graph whose lowering gave the other arguments.
    /// It stays allocated until the stream has done the work.
    pub unsafe fn launch(
        &self,
        stream: sys::CUstream,
        mut memory: sys::CUdeviceptr,
        kernel: Kernel,
        workgroups: u32,
        mut arguments: Arguments,
    ) -> Outcome<()> {
        let mut parameters: [*mut c_void; 2] = [(&raw mut memory).cast(), (&raw mut arguments).cast()];
        let function = self.functions[kernel as usize];
        // SAFETY: these are the kernel's two parameters, which the driver copies before it returns.
        check(unsafe {
            sys::cuLaunchKernel(
                function,
                workgroups,
                1,
                1,
                WORKERS as u32,
                1,
                1,
                0,
                stream,
                parameters.as_mut_ptr(),
                null_mut(),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    /// Machine code for an H100 and for the oldest device that NVRTC knows, and PTX for one that it does not.
    #[test]
    #[ignore = "needs NVRTC: `make check-nvrtc` runs it"]
    fn nvrtc_compiles_every_kernel() {
        let nvrtc = &Nvrtc::find(13, 90).unwrap();
        let oldest = (0..90).find(|&device| nvrtc.nearest_architecture(device).is_ok()).unwrap();
        assert_eq!(compile(nvrtc, oldest - 1).unwrap_err().error, Error::DeviceUnsupported);
        for (device, is_machine_code) in [(90, true), (oldest, true), (999, false)] {
            let image =
                compile(nvrtc, device).unwrap_or_else(|fault| panic!("sm_{device}: {}", fault.detail));
            assert_eq!(image.starts_with(b"\x7fELF"), is_machine_code);
            let text = std::string::String::from_utf8_lossy(&image);
            assert!(Kernel::ALL.into_iter().all(|kernel| text.contains(&translate::entry_point(kernel))));
        }
    }
}
