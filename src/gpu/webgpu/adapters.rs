//! The machine's adapters.

use super::WebGpu;
use crate::error::Error;
use crate::gpu::driver::Found;
use crate::graph::backend::{Fault, Outcome};
use pollster::block_on;
use std::format;
use std::vec::Vec;
use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};

/// The best first.
pub(super) fn adapters() -> Vec<wgpu::Adapter> {
    let backends = wgpu::Backends::PRIMARY;
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty(),
        ..defaults
    });
    let mut adapters = block_on(instance.enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DiscreteGpu => 0,
        IntegratedGpu => 1,
        Cpu => 3,
        _ => 2,
    });
    adapters
}

pub(crate) fn describe_adapters() -> Outcome<Vec<Found>> {
    let describe = |(index, info): (usize, wgpu::AdapterInfo)| Found {
        index,
        description: format!("{} on {:?}", info.name, info.backend),
        is_hardware: info.device_type != Cpu,
    };
    Ok(adapters().iter().map(wgpu::Adapter::get_info).enumerate().map(describe).collect())
}

impl WebGpu {
    pub fn open(index: usize) -> Outcome<Self> {
        let adapters = adapters();
        let adapter = adapters.get(index).ok_or_else(|| {
            let count = adapters.len();
            Fault::new(Error::NoDevice, format!("Vulkan, Metal and DirectX 12 offer {count} adapters"))
        })?;
        let wanted = wgpu::DeviceDescriptor {
            label: Some("baretensor"),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&wanted))
            .map_err(|error| Fault::new(Error::DeviceFailure, error))?;
        Self::new(device, queue)
    }
}
