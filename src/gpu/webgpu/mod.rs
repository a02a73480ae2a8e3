//! The WebGPU driver, on wgpu: Vulkan, Metal and DirectX 12.

mod adapters;
mod pipelines;
#[cfg(test)]
mod tests;

pub(super) use adapters::describe_adapters;

use super::driver::Driver;
use super::fault::contain;
use super::kernels::{Arguments, WORKERS, WORKGROUP_BYTES};
use super::lower::Step;
use crate::error::Error;
use crate::graph::backend::{Fault, Outcome};
use core::ops::{Deref, DerefMut, Range};
use pipelines::{ARGUMENT_BYTES, Pipelines};
use std::format;
use std::sync::{Arc, mpsc};
use std::vec::Vec;
use wgpu::BufferUsages as Usage;

#[derive(Clone)]
pub(super) struct WebGpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: Arc<wgpu::Limits>,
    pipelines: Arc<Pipelines>,
}

struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    /// Where its arguments lie in their buffer.
    offset: u32,
    grid: [u32; 2],
}

pub(super) struct Replay {
    memory: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    dispatches: Vec<Dispatch>,
    results: Vec<Range<usize>>,
    readback: wgpu::Buffer,
}

pub(super) struct Staging(Vec<u64>);

impl Deref for Staging {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Staging {
    fn deref_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

fn failure(detail: impl core::fmt::Display) -> Fault {
    Fault::new(Error::DeviceFailure, detail)
}

/// Runs `work`, and collects the errors that wgpu would otherwise panic with.
fn scoped<T>(device: &wgpu::Device, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let [invalid, internal, exhausted] =
        [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let outcome = contain(work);
    match [exhausted, internal, invalid].map(|scope| pollster::block_on(scope.pop())) {
        [Some(error), ..] => Err(Fault::new(Error::DeviceMemory, error)),
        [_, Some(error), _] | [.., Some(error)] => Err(failure(error)),
        _ => outcome,
    }
}

impl WebGpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Outcome<Self> {
        let limits = Arc::new(device.limits());
        let workers = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        if (workers as usize) < WORKERS
            || (limits.max_compute_workgroup_storage_size as usize) < WORKGROUP_BYTES
        {
            return Err(Fault::new(
                Error::DeviceUnsupported,
                "its limits on workgroups are below WebGPU's defaults",
            ));
        }
        let pipelines = Arc::new(scoped(&device, || Ok(Pipelines::new(&device)))?);
        Ok(Self { device, queue, limits, pipelines })
    }

    /// As `scoped`. A lost device fails in many ways, so any failure leads to a test for that. So does a lack
    /// of memory: wgpu survives that in `create_buffer`, but gives the device up in most other calls.
    fn checked<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        scoped(&self.device, work).map_err(|fault| match fault.error {
            Error::DeviceFailure | Error::DeviceMemory if self.is_lost() => {
                Fault { error: Error::DeviceLost, ..fault }
            }
            _ => fault,
        })
    }

    fn buffer(&self, bytes: usize, usage: Usage) -> Outcome<wgpu::Buffer> {
        let bindable = if usage.contains(Usage::STORAGE) {
            self.limits.max_storage_buffer_binding_size
        } else {
            u64::MAX
        };
        let (size, limit) = (bytes as u64, self.limits.max_buffer_size.min(bindable));
        if size > limit {
            let detail = format!("the graph needs a buffer of {size} bytes, and the adapter allows {limit}");
            return Err(Fault::new(Error::DeviceMemory, detail));
        }
        let mapped_at_creation = usage.contains(Usage::MAP_WRITE);
        let usage = usage | if mapped_at_creation { Usage::COPY_SRC } else { Usage::COPY_DST };
        Ok(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation,
        }))
    }

    /// An encoder that starts by copying each part to its address in `target`. `Queue::write_buffer` would
    /// lose the device, with all that it has learned, if there were no memory to stage them in.
    fn send(&self, target: &wgpu::Buffer, parts: &[(usize, &[u8])]) -> Outcome<wgpu::CommandEncoder> {
        let staged = self.buffer(parts.iter().map(|(_, bytes)| bytes.len()).sum(), Usage::MAP_WRITE)?;
        let mut view = staged.get_mapped_range_mut(..).map_err(failure)?;
        let (mut encoder, mut end) = (self.device.create_command_encoder(&Default::default()), 0);
        for &(address, bytes) in parts {
            view.slice(end..end + bytes.len()).copy_from_slice(bytes);
            encoder.copy_buffer_to_buffer(&staged, end as u64, target, address as u64, bytes.len() as u64);
            end += bytes.len();
        }
        drop(view);
        staged.unmap();
        Ok(encoder)
    }

    /// Waits for the work that writes `buffer`, and shows `receive` its contents.
    fn read(
        &self,
        buffer: &wgpu::Buffer,
        submission: Option<wgpu::SubmissionIndex>,
        receive: &mut dyn FnMut(&[u8]),
    ) -> Outcome<()> {
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        self.device
            .poll(wgpu::PollType::Wait { submission_index: submission, timeout: None })
            .map_err(failure)?;
        // Another thread's poll may have taken the callback, and be about to call it.
        mapped.recv().map_err(failure)?.map_err(failure)?;
        let outcome = buffer.get_mapped_range(..).map(|view| receive(&view));
        buffer.unmap();
        outcome.map_err(failure)
    }

    /// The most nearly exact rectangle of workgroups that the adapter allows.
    fn grid(&self, workgroups: u32) -> Outcome<[u32; 2]> {
        let longest = self.limits.max_compute_workgroups_per_dimension.max(1);
        let rows = workgroups.div_ceil(longest);
        if rows > longest {
            return Err(Fault::new(
                Error::DeviceMemory,
                format!("the adapter cannot dispatch {workgroups} workgroups"),
            ));
        }
        Ok([workgroups.div_ceil(rows), rows])
    }
}

impl Driver for WebGpu {
    const HAS_BLAS: bool = false;
    type Memory = wgpu::Buffer;
    type Staging = Staging;
    type Replay = Replay;
    type Lock = core::convert::Infallible;

    fn allocate(&self, bytes: usize, smaller: Option<&wgpu::Buffer>) -> Outcome<wgpu::Buffer> {
        let memory = self.checked(|| self.buffer(bytes, Usage::STORAGE | Usage::COPY_SRC))?;
        let Some(smaller) = smaller else { return Ok(memory) };
        self.checked(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(smaller, 0, &memory, 0, smaller.size());
            self.queue.submit([encoder.finish()]);
            Ok(memory)
        })
    }

    fn staging(&self, bytes: usize) -> Outcome<Staging> {
        let (mut words, count) = (Vec::new(), bytes.div_ceil(size_of::<u64>()));
        words.try_reserve_exact(count).map_err(|error| Fault::new(Error::DeviceMemory, error))?;
        words.resize(count, 0);
        Ok(Staging(words))
    }

    fn lock(&self, _: &[u8]) -> Option<Self::Lock> {
        None
    }

    fn prepare(
        &self,
        memory: &wgpu::Buffer,
        steps: Vec<Step>,
        results: Vec<Range<usize>>,
    ) -> Outcome<Replay> {
        let pitch =
            size_of::<Arguments>().next_multiple_of(self.limits.min_storage_buffer_offset_alignment as usize);
        let (mut table, mut dispatches) = (std::vec![0; pitch * steps.len().max(1)], Vec::new());
        for (step, offset) in steps.iter().zip((0..).step_by(pitch)) {
            let Step::Launch { kernel, workgroups, arguments } = step else {
                return Err(Fault::new(Error::DeviceUnsupported, "WebGPU has no BLAS"));
            };
            table[offset..][..size_of::<Arguments>()].copy_from_slice(bytemuck::bytes_of(arguments));
            let offset = u32::try_from(offset).map_err(|error| Fault::new(Error::DeviceMemory, error))?;
            dispatches.push(Dispatch {
                pipeline: self.pipeline(*kernel, arguments.formula)?,
                offset,
                grid: self.grid(*workgroups)?,
            });
        }
        self.checked(|| {
            let buffer = &self.buffer(table.len(), Usage::STORAGE)?;
            self.queue.submit([self.send(buffer, &[(0, &table)])?.finish()]);
            let arguments = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: 0,
                size: ARGUMENT_BYTES,
            });
            let entries = &[
                wgpu::BindGroupEntry { binding: 0, resource: memory.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: arguments },
            ];
            let layout = &self.pipelines.bindings;
            let bindings =
                self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
            let readback = self.buffer(results.iter().map(Range::len).sum(), Usage::MAP_READ)?;
            Ok(Replay { memory: memory.clone(), bindings, dispatches, results, readback })
        })
    }

    fn run(
        &self,
        replay: &mut Replay,
        sends: &[(usize, &[u8])],
        receive: &mut dyn FnMut(&[u8]),
    ) -> Outcome<()> {
        let submission = self.checked(|| {
            let mut encoder = self.send(&replay.memory, sends)?;
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for Dispatch { pipeline, offset, grid } in &replay.dispatches {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &replay.bindings, &[*offset]);
                pass.dispatch_workgroups(grid[0], grid[1], 1);
            }
            drop(pass);
            let mut end = 0;
            for range in &replay.results {
                encoder.copy_buffer_to_buffer(
                    &replay.memory,
                    range.start as u64,
                    &replay.readback,
                    end,
                    range.len() as u64,
                );
                end += range.len() as u64;
            }
            Ok(self.queue.submit([encoder.finish()]))
        })?;
        self.checked(|| self.read(&replay.readback, submission, receive))
    }

    /// wgpu has one callback for a lost device, which is an adopted device's owner's. So this tries it.
    fn is_lost(&self) -> bool {
        let trial = scoped(&self.device, || self.read(&self.buffer(4, Usage::MAP_READ)?, None, &mut |_| ()));
        trial.is_err_and(|fault| fault.error != Error::DeviceMemory)
    }
}
