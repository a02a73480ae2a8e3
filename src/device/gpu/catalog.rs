//! Finding devices, and opening them by name.

use super::fault::{Fault, Outcome, contain};
use super::{Opened, cuda, webgpu};
use crate::device::Device;
use crate::error::Error;
use std::format;
use std::string::String;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::vec::Vec;

/// A device that [`Device::open`] can open.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Such as `cuda:0`.
    pub name: String,
    /// The driver's own words, such as `NVIDIA H100 80GB HBM3`.
    pub description: String,
    /// False for the CPU, and for a driver that runs shaders on it.
    pub is_hardware_gpu: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Api {
    Cuda,
    WebGpu,
}

impl Api {
    /// The better one first.
    const ALL: [Self; 2] = [Self::Cuda, Self::WebGpu];

    fn name(self) -> &'static str {
        if self == Self::Cuda { "cuda" } else { "webgpu" }
    }

    /// In the order of their numbers, which puts the best first.
    fn list(self) -> Outcome<Vec<DeviceInfo>> {
        let found =
            contain(if self == Self::Cuda { cuda::describe_devices } else { webgpu::describe_adapters })?;
        let info = |(index, (description, is_hardware_gpu))| DeviceInfo {
            name: format!("{}:{index}", self.name()),
            description,
            is_hardware_gpu,
        };
        Ok(found.into_iter().enumerate().map(info).collect())
    }

    /// Shares a device that is open already, since its kernels take seconds to compile.
    fn open(self, index: usize, tf32: bool) -> Outcome<Device> {
        static OPEN: Mutex<Vec<Weak<Opened>>> = Mutex::new(Vec::new());
        let name = format!("{}:{index}{}", self.name(), if tf32 { TF32 } else { "" });
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|gpu| gpu.strong_count() > 0);
        contain(|| {
            let shared =
                open.iter().filter_map(Weak::upgrade).find(|gpu| gpu.name == name && !gpu.driver.is_lost());
            let device = match self {
                _ if shared.is_some() => return Ok(Device { gpu: shared }),
                Self::Cuda => Device::with_driver(name, cuda::Cuda::open(index, tf32)?),
                Self::WebGpu => Device::with_driver(name, webgpu::WebGpu::open(index)?),
            };
            open.extend(device.gpu.as_ref().map(Arc::downgrade));
            Ok(device)
        })
    }

    fn has_hardware(self) -> bool {
        self.list().is_ok_and(|devices| devices.first().is_some_and(|device| device.is_hardware_gpu))
    }
}

const TF32: &str = "+tf32";

impl Device {
    /// The CPU, then every GPU whose driver and libraries are installed, the best first.
    pub fn list() -> Vec<DeviceInfo> {
        let cpu = DeviceInfo { name: "cpu".into(), description: "CPU".into(), is_hardware_gpu: false };
        core::iter::once(cpu).chain(Api::ALL.into_iter().flat_map(Api::list).flatten()).collect()
    }
}

pub(crate) fn open(name: &str) -> Outcome<Device> {
    match name {
        "cpu" => Ok(Device::cpu()),
        "best" => Api::ALL
            .into_iter()
            .find(|api| api.has_hardware())
            .map_or(Ok(Device::cpu()), |api| api.open(0, false)),
        "gpu" => if Api::Cuda.has_hardware() { Api::Cuda } else { Api::WebGpu }.open(0, false),
        _ => {
            let (plain, tf32) = name.strip_suffix(TF32).map_or((name, false), |plain| (plain, true));
            let (api, index) = plain.split_once(':').unwrap_or((plain, "0"));
            match (Api::ALL.into_iter().find(|known| known.name() == api), index.parse()) {
                (Some(api), Ok(index)) if api == Api::Cuda || !tf32 => api.open(index, tf32),
                _ => Err(Fault::new(Error::NoDevice, format!("\"{name}\" is not the name of a device"))),
            }
        }
    }
}
