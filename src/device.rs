//! Devices that run graphs: the CPU and, with the feature `gpu`, WebGPU and CUDA.

use crate::error::Result;
#[cfg(feature = "gpu")]
use crate::gpu;
use crate::graph::RawGraph;
use crate::{Graph, Sharing};
#[cfg(not(feature = "gpu"))]
use crate::{
    error::{Error, require},
    graph::node::NO_ID,
};

#[cfg(feature = "gpu")]
pub use crate::gpu::DeviceInfo;
pub use crate::graph::device::Device;

impl Device {
    /// Opens a device by name. GPUs need the feature `gpu`.
    ///
    /// | Name | Device |
    /// |---|---|
    /// | `cpu` | The CPU |
    /// | `best` | The best hardware GPU that can run the kernels, or else the CPU |
    /// | `gpu` | The best GPU, even one that is software |
    /// | `cuda`, `webgpu` | The best device of that back end |
    /// | `cuda:0`, `webgpu:1` | A device from `Device::list` |
    /// | `cuda+tf32`, `cuda:0+tf32` | The same, letting cuBLAS round a product's operands to 11 bits |
    pub fn open(name: &str) -> Result<Self> {
        #[cfg(feature = "gpu")]
        return gpu::open(name).map_err(|fault| fault.error);
        #[cfg(not(feature = "gpu"))]
        require(matches!(name, "cpu" | "best"), Error::FeatureOff).map(|()| Self::cpu())
    }
}

impl<S: Sharing> Graph<'_, S> {
    /// As [`set_device`](Self::set_device), by name. The graph's error message says why a device did not open.
    pub fn set_device_named(&mut self, name: &str) -> Result<()> {
        self.raw_mut().set_device_named(name)
    }
}

impl RawGraph<'_> {
    pub fn set_device_named(&mut self, name: &str) -> Result<()> {
        #[cfg(feature = "gpu")]
        return gpu::open_for(self, name);
        #[cfg(not(feature = "gpu"))]
        Device::open(name).or_else(|error| self.fail(error, NO_ID)).and_then(|cpu| self.set_device(&cpu))
    }
}
