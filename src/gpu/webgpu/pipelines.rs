//! The kernels as WebGPU pipelines, each built once for a device, when a graph first needs it.
#![allow(unsafe_code)]

use super::WebGpu;
use crate::gpu::kernels::{Arguments, Kernel, shared_source};
use crate::graph::backend::Outcome;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

pub(super) struct Pipelines {
    /// A graph's memory and one launch's arguments. With a single buffer to write, no two bindings can
    /// alias, and no adapter allows too few.
    pub bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    /// Each formula has a pipeline of its own, since some drivers run every branch of a switch.
    built: Mutex<HashMap<(Kernel, Option<i32>), wgpu::ComputePipeline>>,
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
            entry(1, wgpu::BufferBindingType::Storage { read_only: true }, true, ARGUMENT_BYTES),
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
    pub(super) fn pipeline(&self, kernel: Kernel, formula: i32) -> Outcome<wgpu::ComputePipeline> {
        let formula = kernel.has_formula().then_some(formula);
        let mut built = self.pipelines.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = built.get(&(kernel, formula)) {
            return Ok(pipeline.clone());
        }
        let source = [
            &shared_source(),
            include_str!("functions.wgsl"),
            include_str!("main.wgsl"),
            &kernel.source(formula),
        ]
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
        Ok(built.entry((kernel, formula)).or_insert(pipeline).clone())
    }
}
