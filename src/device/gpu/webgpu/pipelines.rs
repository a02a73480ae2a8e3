//! The kernels as WebGPU pipelines, each built once for a device, when a graph first needs it.
#![allow(unsafe_code)]

use super::WebGpu;
use crate::device::gpu::fault::Outcome;
use crate::device::gpu::kernels::{Arguments, Kernel, shared_source};
use std::sync::OnceLock;

pub(super) struct Pipelines {
    /// A graph's memory and one launch's arguments. With a single storage buffer, no two bindings can
    /// alias, and no adapter allows too few.
    pub bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    built: [OnceLock<wgpu::ComputePipeline>; Kernel::ALL.len()],
}

pub(super) const ARGUMENT_BYTES: Option<wgpu::BufferSize> =
    wgpu::BufferSize::new(size_of::<Arguments>() as u64);

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let entry = |binding, ty, has_dynamic_offset, min_binding_size| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size },
            count: None,
        };
        let entries = &[
            entry(0, wgpu::BufferBindingType::Storage { read_only: false }, false, None),
            entry(1, wgpu::BufferBindingType::Uniform, true, ARGUMENT_BYTES),
        ];
        let bindings =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let layout = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 0,
        };
        Self { layout: device.create_pipeline_layout(&layout), bindings, built: Default::default() }
    }
}

impl WebGpu {
    pub(super) fn pipeline(&self, kernel: Kernel) -> Outcome<wgpu::ComputePipeline> {
        let built = &self.pipelines.built[kernel as usize];
        if let Some(pipeline) = built.get() {
            return Ok(pipeline.clone());
        }
        let source =
            [&shared_source(), include_str!("functions.wgsl"), include_str!("main.wgsl"), &kernel.source()]
                .concat();
        let pipeline = self.checked(|| {
            let shader =
                wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.into()) };
            // A counter in each loop would keep the driver from unrolling the tiles.
            let checks = wgpu::ShaderRuntimeChecks {
                force_loop_bounding: false,
                ..wgpu::ShaderRuntimeChecks::checked()
            };
            // SAFETY: every loop in the kernels counts up or halves towards a fixed bound.
            let module = &unsafe { self.device.create_shader_module_trusted(shader, checks) };
            Ok(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&self.pipelines.layout),
                module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            }))
        })?;
        Ok(built.get_or_init(|| pipeline).clone())
    }
}
