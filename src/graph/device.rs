//! The device that a graph runs on.

use super::RawGraph;
#[cfg(feature = "gpu")]
use super::backend::Opened;
use super::node::NO_ID;
use crate::error::Result;

/// Somewhere for graphs to run. Clones share one opened device and its compiled kernels.
///
/// ```
/// use baretensor::device::Device;
/// use baretensor::{Aligned, DType, Graph, NODE_BYTES, Tensor};
///
/// let (mut storage, mut arena) = (Aligned::<{ 2 * NODE_BYTES }>::new(), Aligned::<16>::new());
/// let mut graph = Graph::new(&mut storage.0)?;
/// let x = graph.input("x", DType::F32, &[1]);
/// let y = graph.node(-x);
/// graph.plan(&mut arena.0)?;
/// graph.set_device(&Device::open("best")?)?;
/// assert_eq!(graph.run(y, 1, &[(x, Tensor::from_slice(&[2.0f32], &[1])?)])?.scalar(y)?, -2.0);
/// # Ok::<(), baretensor::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Device {
    #[cfg(feature = "gpu")]
    pub(crate) gpu: Option<std::sync::Arc<Opened>>,
}

impl Device {
    /// The CPU, where every graph starts.
    pub const fn cpu() -> Self {
        Self {
            #[cfg(feature = "gpu")]
            gpu: None,
        }
    }

    /// The name that opens this very device, such as `cuda:0`. An adopted device is `webgpu:adopted`,
    /// which opens nothing.
    pub fn name(&self) -> &str {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            return &gpu.name;
        }
        "cpu"
    }
}

impl RawGraph<'_> {
    #[cfg_attr(not(feature = "gpu"), allow(unused_variables))]
    pub fn set_device(&mut self, device: &Device) -> Result<()> {
        self.require_idle().or_else(|error| self.fail(error, NO_ID))?;
        #[cfg(feature = "gpu")]
        self.move_to(device).or_else(|fault| self.fail_on_device(fault))?;
        Ok(())
    }

    pub fn device_name(&self) -> &str {
        #[cfg(feature = "gpu")]
        if let Some(backend) = &self.backend {
            return backend.device().name();
        }
        "cpu"
    }

    #[inline]
    pub fn download(&self) -> Result<()> {
        #[cfg(feature = "gpu")]
        if let Some(backend) = &self.backend {
            backend.download(self).map_err(|fault| fault.error)?;
        }
        Ok(())
    }

    #[inline]
    pub fn upload(&self) -> Result<()> {
        #[cfg(feature = "gpu")]
        if let Some(backend) = &self.backend {
            backend.upload(self).map_err(|fault| fault.error)?;
        }
        Ok(())
    }

    /// Brings changed parameters and states back to the caller's tensors. It does not touch the arena.
    #[inline]
    pub(crate) fn write_back(&self) -> Result<()> {
        #[cfg(feature = "gpu")]
        if let Some(backend) = &self.backend {
            backend.write_back(self).map_err(|fault| fault.error)?;
        }
        Ok(())
    }

    fn require_idle(&self) -> Result<()> {
        self.status()?;
        self.require_between_runs()
    }
}
