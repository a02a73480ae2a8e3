//! Finding devices, and opening them by name.

use super::driver::Found;
use super::fault::contain;
use super::{Opened, cuda, webgpu};
use crate::error::Error;
use crate::graph::backend::{Fault, Outcome};
use crate::graph::device::Device;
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
    fn find(self) -> Vec<Found> {
        contain(if self == Self::Cuda { cuda::describe_devices } else { webgpu::describe_adapters })
            .unwrap_or_default()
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

    /// The best device that `include` accepts and that can run the kernels. One that is only full is not
    /// passed over: its error comes back.
    fn open_best(self, tf32: bool, include: fn(&Found) -> bool) -> Option<Outcome<Device>> {
        let mut attempts = self.find().into_iter().filter(include).map(|found| self.open(found.index, tf32));
        attempts.find(|attempt| attempt.as_ref().err().is_none_or(|fault| fault.error == Error::DeviceMemory))
    }
}

const TF32: &str = "+tf32";

impl Device {
    /// The CPU, then every GPU for which a driver and libraries are installed, the best first.
    pub fn list() -> Vec<DeviceInfo> {
        let cpu = DeviceInfo { name: "cpu".into(), description: "CPU".into(), is_hardware_gpu: false };
        let gpus = Api::ALL.into_iter().flat_map(|api| {
            api.find().into_iter().map(move |found| DeviceInfo {
                name: format!("{}:{}", api.name(), found.index),
                description: found.description,
                is_hardware_gpu: found.is_hardware,
            })
        });
        core::iter::once(cpu).chain(gpus).collect()
    }
}

/// If no device of a kind opens, the error is that of the first.
pub(crate) fn open(name: &str) -> Outcome<Device> {
    let best = |include| Api::ALL.into_iter().find_map(|api| api.open_best(false, include));
    match name {
        "cpu" => Ok(Device::cpu()),
        "best" => best(|found| found.is_hardware).unwrap_or(Ok(Device::cpu())),
        "gpu" => best(|_| true).unwrap_or_else(|| Api::WebGpu.open(0, false)),
        _ => {
            let (plain, tf32) = name.strip_suffix(TF32).map_or((name, false), |plain| (plain, true));
            let (api, index) =
                plain.split_once(':').map_or((plain, None), |(api, index)| (api, Some(index.parse())));
            let api =
                Api::ALL.into_iter().find(|known| known.name() == api && (*known == Api::Cuda || !tf32));
            match (api, index) {
                (Some(api), None) => api.open_best(tf32, |_| true).unwrap_or_else(|| api.open(0, tf32)),
                (Some(api), Some(Ok(index))) => api.open(index, tf32),
                _ => Err(Fault::new(Error::NoDevice, format!("\"{name}\" is not the name of a device"))),
            }
        }
    }
}
