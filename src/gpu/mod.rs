//! The GPU back ends.
//!
//! `kernels` holds the shaders and `lower` turns nodes into their launches. `resident` keeps a graph on
//! any `driver`, of which `webgpu` and `cuda` are the two.

mod addresses;
mod catalog;
mod cuda;
mod driver;
mod fault;
mod kernels;
mod lower;
mod resident;
mod transfer;
mod webgpu;

pub use catalog::DeviceInfo;
pub(super) use catalog::open;

use crate::error::Result;
use crate::graph::RawGraph;
use crate::graph::backend::{AnyDriver, Backend, Opened, Outcome};
use crate::graph::device::Device;
use driver::Driver;
use fault::contain;
use resident::Resident;
use std::boxed::Box;
use std::string::String;
use std::sync::Arc;

impl<D: Driver> AnyDriver for D {
    fn admit(&self, graph: &RawGraph, device: &Device) -> Outcome<Box<dyn Backend>> {
        contain(|| Ok(Box::new(Resident::new(graph, self.clone(), device.clone())?) as _))
    }

    fn is_lost(&self) -> bool {
        Driver::is_lost(self)
    }
}

impl Device {
    fn with_driver(name: String, driver: impl Driver) -> Self {
        Self { gpu: Some(Arc::new(Opened { name, driver: Box::new(driver) })) }
    }

    /// Adopts a device that the program has opened with wgpu 31, and that device's queue. Its limits, its
    /// error handler and its callback for a lost device stay as they are.
    #[cfg(any(feature = "wgpu-31", test))]
    pub fn from_wgpu_31(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let driver =
            contain(|| webgpu::WebGpu::new(device.clone(), queue.clone())).map_err(|fault| fault.error)?;
        Ok(Self::with_driver("webgpu:adopted".into(), driver))
    }
}

/// Opens a device for one graph. If the graph cannot move, this closes the device again.
pub(super) fn open_for(graph: &mut RawGraph, name: &str) -> Result<()> {
    contain(|| Ok(graph.set_device(&open(name)?))).or_else(|fault| graph.fail_on_device(fault))?
}
