//! Finding an NVRTC and a cuBLAS that suit the driver and a device.
//!
//! A machine may have several releases. cudarc would take the first that loads, so these two are loaded here.

use super::context::{driver_release, output};
use crate::error::Error;
use crate::graph::backend::{Fault, Outcome};
use core::ffi::{c_char, c_int, c_longlong, c_void};
use cudarc::cublas::sys::{
    cublasHandle_t, cublasMath_t, cublasOperation_t, cublasStatus_t, cudaStream_t, libraryPropertyType,
};
use cudarc::nvrtc::sys::{nvrtcProgram, nvrtcResult};
use libloading::Library;
use std::collections::BTreeMap;
use std::format;
use std::string::String;
use std::sync::{Arc, Mutex, PoisonError};
use std::vec::Vec;

/// The oldest major release of CUDA that has every call which the back end makes.
pub(super) const OLDEST_RELEASE: i32 = 12;

/// Defines a struct that holds a loaded library and its functions, which all return one type.
macro_rules! functions {
    ($name:ident -> $status:ty { $($function:ident($($argument:ty),*);)* }) => {
        #[allow(non_snake_case)]
        pub(super) struct $name {
            $(pub $function: unsafe extern "C" fn($($argument),*) -> $status,)*
            _library: Library,
        }

        impl $name {
            /// `None` if there is no such file, or it lacks a function.
            fn load(file: &str) -> Option<Self> {
                // SAFETY: loading NVIDIA's libraries has no preconditions. The signatures are those of its
                // headers, and the struct keeps the library loaded.
                unsafe {
                    let library = Library::new(file).ok()?;
                    Some(Self { $($function: *library.get(stringify!($function)).ok()?,)* _library: library })
                }
            }
        }
    };
}

functions!(Nvrtc -> nvrtcResult {
    nvrtcVersion(*mut c_int, *mut c_int);
    nvrtcGetNumSupportedArchs(*mut c_int);
    nvrtcGetSupportedArchs(*mut c_int);
    nvrtcCreateProgram(
        *mut nvrtcProgram, *const c_char, *const c_char, c_int, *const *const c_char, *const *const c_char
    );
    nvrtcDestroyProgram(*mut nvrtcProgram);
    nvrtcCompileProgram(nvrtcProgram, c_int, *const *const c_char);
    nvrtcGetProgramLogSize(nvrtcProgram, *mut usize);
    nvrtcGetProgramLog(nvrtcProgram, *mut c_char);
    nvrtcGetCUBINSize(nvrtcProgram, *mut usize);
    nvrtcGetCUBIN(nvrtcProgram, *mut c_char);
    nvrtcGetPTXSize(nvrtcProgram, *mut usize);
    nvrtcGetPTX(nvrtcProgram, *mut c_char);
});

functions!(Cublas -> cublasStatus_t {
    cublasGetProperty(libraryPropertyType, *mut c_int);
    cublasCreate_v2(*mut cublasHandle_t);
    cublasDestroy_v2(cublasHandle_t);
    cublasSetStream_v2(cublasHandle_t, cudaStream_t);
    cublasSetWorkspace_v2(cublasHandle_t, *mut c_void, usize);
    cublasSetMathMode(cublasHandle_t, cublasMath_t);
    cublasSgemm_v2(
        cublasHandle_t, cublasOperation_t, cublasOperation_t, c_int, c_int, c_int,
        *const f32, *const f32, c_int, *const f32, c_int, *const f32, *mut f32, c_int
    );
    cublasSgemmStridedBatched(
        cublasHandle_t, cublasOperation_t, cublasOperation_t, c_int, c_int, c_int,
        *const f32, *const f32, c_int, c_longlong, *const f32, c_int, c_longlong,
        *const f32, *mut f32, c_int, c_longlong, c_int
    );
});

pub(super) fn check_nvrtc(result: nvrtcResult) -> Outcome<()> {
    let error = match result {
        nvrtcResult::NVRTC_SUCCESS => return Ok(()),
        nvrtcResult::NVRTC_ERROR_BUILTIN_OPERATION_FAILURE => Error::NoDriver,
        _ => Error::DeviceFailure,
    };
    Err(Fault::new(error, format!("{result:?}")))
}

pub(super) fn check_cublas(status: cublasStatus_t) -> Outcome<()> {
    let error = match status {
        cublasStatus_t::CUBLAS_STATUS_SUCCESS => return Ok(()),
        cublasStatus_t::CUBLAS_STATUS_ALLOC_FAILED => Error::DeviceMemory,
        _ => Error::DeviceFailure,
    };
    Err(Fault::new(error, format!("{status:?}")))
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Nvrtc,
    Cublas,
}

impl Part {
    fn title(self) -> &'static str {
        if self == Self::Nvrtc { "NVRTC" } else { "cuBLAS" }
    }

    /// The files to try: the one that the machine has made its default, then the newest that a driver of
    /// this major release can run.
    fn files(self, driver: i32, on_windows: bool) -> Vec<String> {
        let stem = if self == Self::Nvrtc { "nvrtc" } else { "cublas" };
        let numbered = |major| match self {
            _ if !on_windows => format!("lib{stem}.so.{major}"),
            Self::Nvrtc => format!("{stem}64_{major}0_0.dll"),
            Self::Cublas => format!("{stem}64_{major}.dll"),
        };
        let default = if on_windows { format!("{stem}.dll") } else { format!("lib{stem}.so") };
        core::iter::once(default).chain((OLDEST_RELEASE..=driver).rev().map(numbered)).collect()
    }

    /// The first library that loads and `suits`, or else why the last that loaded does not.
    fn find<T>(
        self,
        driver: i32,
        load: fn(&str) -> Option<T>,
        suits: impl Fn(&T) -> Outcome<()>,
    ) -> Outcome<T> {
        let files = self.files(driver, cfg!(windows));
        let absent = format!("{} was not found as any of {}", self.title(), files.join(", "));
        let mut refusal = Fault::new(Error::NoDriver, absent);
        for library in files.iter().filter_map(|file| load(file)) {
            match suits(&library) {
                Ok(()) => return Ok(library),
                Err(fault) => refusal = fault,
            }
        }
        Err(refusal)
    }

    fn require_release(self, major: i32, driver: i32) -> Outcome<()> {
        let problem = match major {
            _ if major < OLDEST_RELEASE => "is older than CUDA 12",
            _ if major > driver => "is from a later major release than the driver",
            _ => return Ok(()),
        };
        Err(Fault::new(Error::NoDriver, format!("{} {problem}", self.title())))
    }
}

impl Nvrtc {
    /// `driver` is a major release, and `device` an architecture.
    pub fn find(driver: i32, device: i32) -> Outcome<Self> {
        Part::Nvrtc.find(driver, Self::load, |nvrtc| {
            // SAFETY: the call writes both numbers.
            let major = unsafe { output(|major| check_nvrtc((nvrtc.nvrtcVersion)(major, &mut 0))) }?;
            Part::Nvrtc.require_release(major, driver)?;
            nvrtc.nearest_architecture(device).map(drop)
        })
    }

    /// The newest architecture that it knows and the device can run.
    pub fn nearest_architecture(&self, device: i32) -> Outcome<i32> {
        // SAFETY: each call writes its outputs, and the count says how many the last has.
        let known = unsafe {
            let count = output(|count| check_nvrtc((self.nvrtcGetNumSupportedArchs)(count)))?;
            let mut known = std::vec![0; count as usize];
            check_nvrtc((self.nvrtcGetSupportedArchs)(known.as_mut_ptr())).map(|()| known)?
        };
        let too_old =
            || Fault::new(Error::DeviceUnsupported, format!("this NVRTC no longer compiles for sm_{device}"));
        known.into_iter().filter(|&architecture| architecture <= device).max().ok_or_else(too_old)
    }
}

impl Cublas {
    fn find(driver: i32, device: i32) -> Outcome<Self> {
        Part::Cublas.find(driver, Self::load, |cublas| {
            let property = libraryPropertyType::MAJOR_VERSION;
            // SAFETY: the call needs no handle, and writes the number.
            let major = unsafe { output(|major| check_cublas((cublas.cublasGetProperty)(property, major))) }?;
            Part::Cublas.require_release(major, driver)?;
            // cuBLAS cannot be asked what it runs on. CUDA 13 dropped the devices before sm_75.
            if major >= 13 && device < 75 {
                let detail = format!("cuBLAS {major} no longer runs on sm_{device}");
                return Err(Fault::new(Error::DeviceUnsupported, detail));
            }
            Ok(())
        })
    }
}

/// The libraries for one architecture. They stay loaded until the process ends.
pub(super) struct Toolkit {
    /// Such as 90 for compute capability 9.0.
    pub architecture: i32,
    pub nvrtc: Nvrtc,
    pub cublas: Cublas,
}

impl Toolkit {
    pub fn for_architecture(architecture: i32) -> Outcome<Arc<Self>> {
        static FOUND: Mutex<BTreeMap<i32, Outcome<Arc<Toolkit>>>> = Mutex::new(BTreeMap::new());
        let driver = driver_release()?;
        let find = || {
            let (nvrtc, cublas) = (Nvrtc::find(driver, architecture)?, Cublas::find(driver, architecture)?);
            Ok(Arc::new(Self { architecture, nvrtc, cublas }))
        };
        FOUND.lock().unwrap_or_else(PoisonError::into_inner).entry(architecture).or_insert_with(find).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::Part::{Cublas, Nvrtc};

    #[test]
    fn files_have_nvidias_names_and_are_never_newer_than_the_driver() {
        assert_eq!(Nvrtc.files(12, true), ["nvrtc.dll", "nvrtc64_120_0.dll"]);
        assert_eq!(Nvrtc.files(13, true), ["nvrtc.dll", "nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]);
        assert_eq!(Cublas.files(13, true), ["cublas.dll", "cublas64_13.dll", "cublas64_12.dll"]);
        assert_eq!(Nvrtc.files(12, false), ["libnvrtc.so", "libnvrtc.so.12"]);
        assert_eq!(Cublas.files(13, false), ["libcublas.so", "libcublas.so.13", "libcublas.so.12"]);
    }
}
