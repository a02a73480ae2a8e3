//! Devices that run graphs: the CPU and, with the feature `std`, WebGPU and CUDA.

use crate::error::{Error, Result, require};
use crate::graph::node::NO_ID;
use crate::graph::{Graph, Phase};

/// Somewhere for graphs to run. Clones share one opened device and its compiled kernels.
#[derive(Clone, Debug, Default)]
pub struct Device {}

impl Device {
    /// The CPU, where every graph starts.
    pub const fn cpu() -> Self {
        Self {}
    }

    /// Opens a device by name.
    pub fn open(name: &str) -> Result<Self> {
        require(matches!(name, "cpu" | "best"), Error::FeatureOff).map(|()| Self::cpu())
    }

    /// The name that opens this very device, such as `cuda:0`.
    pub fn name(&self) -> &str {
        "cpu"
    }
}

impl Graph<'_> {
    /// Moves a planned graph to `device`, with its parameters, states and optimiser state.
    pub fn set_device(&mut self, _device: &Device) -> Result<()> {
        self.require_idle().or_else(|error| self.fail(error, NO_ID))
    }

    /// Brings what runs on a GPU have changed back to the caller's tensors. On the CPU it does nothing.
    #[inline]
    pub fn download(&self) -> Result<()> {
        Ok(())
    }

    /// Sends the caller's tensors to the GPU again. On the CPU it does nothing.
    #[inline]
    pub fn upload(&self) -> Result<()> {
        Ok(())
    }

    fn require_idle(&self) -> Result<()> {
        self.status()?;
        require(self.is_planned(), Error::NotPlanned)?;
        require(self.phase != Phase::Running, Error::Running)
    }
}
