//! The device that a graph runs on.

#[cfg(feature = "gpu")]
use super::backend::Opened;
use super::node::NO_ID;
use super::{Phase, RawGraph};
use crate::error::{Error, Result, require};

/// Somewhere for graphs to run. Clones share one opened device and its compiled kernels.
///
/// ```
/// use baretensor::device::Device;
/// use baretensor::{Aligned, DType, Graph, NODE_BYTES, Tensor};
///
/// let (mut storage, mut arena) = (Aligned::<{ 2 * NODE_BYTES }>::new(), Aligned::<16>::new());
/// let mut graph = Graph::new(&mut storage.0)?;
/// let x = graph.input("x", DType::F32, &[1]);
/// let y = graph.neg(x);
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
    /// Moves a planned graph to `device`, with its parameters, states and optimiser state. If that fails,
    /// the graph stays where it was.
    ///
    /// On a GPU, a run writes the parameters and states that it changes back to the caller's tensors, so
    /// dropping the graph loses nothing. [`defer_downloads`](Self::defer_downloads) saves that copy.
    #[cfg_attr(not(feature = "gpu"), allow(unused_variables))]
    pub fn set_device(&mut self, device: &Device) -> Result<()> {
        self.require_idle().or_else(|error| self.fail(error, NO_ID))?;
        #[cfg(feature = "gpu")]
        self.move_to(device).or_else(|fault| self.fail_on_device(fault))?;
        Ok(())
    }

    /// The name of the device that the graph is on.
    pub fn device_name(&self) -> &str {
        #[cfg(feature = "gpu")]
        if let Some(backend) = &self.backend {
            return backend.device().name();
        }
        "cpu"
    }

    /// From now on, runs on a GPU leave the parameters and states that they change there, which is faster.
    /// Call [`download`](Self::download) before reading those tensors or dropping the graph.
    #[inline]
    pub fn defer_downloads(&mut self) {
        #[cfg(feature = "gpu")]
        {
            self.write_back.is_deferred = true;
        }
    }

    /// Brings all that runs on a GPU have changed back to the caller's tensors and arena. On the CPU it
    /// does nothing.
    #[inline]
    pub fn download(&self) -> Result<()> {
        #[cfg(feature = "gpu")]
        if let Some(backend) = &self.backend {
            backend.download(self).map_err(|fault| fault.error)?;
        }
        Ok(())
    }

    /// Sends parameters, states and frozen tensors from the caller's memory to the GPU again, in place of
    /// what it holds. If that undoes steps that were never downloaded, the optimiser's state goes back with
    /// them. On the CPU it does nothing.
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
        require(self.is_planned(), Error::NotPlanned)?;
        require(self.phase != Phase::Running, Error::Running)
    }
}
