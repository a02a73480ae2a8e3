//! Adopted devices, whose limits and life a test controls.

use super::adapters::adapters;
use crate::graph::device::Device;
use crate::{Aligned, DType, Error, Graph, NODE_BYTES, OptimizerOptions, Parameter, Tensor, TensorMut};
use std::boxed::Box;
use std::io::Write;
use std::string::ToString;
use std::vec::Vec;

/// tests/gpu is what fails CI if there is no adapter.
fn open(required_limits: wgpu::Limits) -> Option<(wgpu::Device, wgpu::Queue)> {
    let Some(adapter) = adapters().into_iter().next() else {
        _ = writeln!(std::io::stderr(), "SKIPPED a test of an adopted device: no adapter was found");
        return None;
    };
    let wanted = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    Some(pollster::block_on(adapter.request_device(&wanted)).unwrap())
}

fn leaked<const N: usize>() -> &'static mut [u8] {
    &mut Box::leak(Box::new(Aligned::<N>::new())).0
}

/// Negates 0, 1, 2... on the device, and checks the result.
fn negate(device: &Device, count: usize) -> Result<(), (Error, std::string::String)> {
    let values: Vec<_> = (0..count).map(|value| value as f32).collect();
    let mut graph = Graph::new(leaked::<{ 2 * NODE_BYTES }>()).unwrap();
    let x = graph.input("x", DType::F32, &[count]);
    let y = graph.neg(x);
    graph.plan(leaked::<{ 1 << 15 }>()).unwrap();
    let outcome = graph.set_device(device).and_then(|()| {
        let run = graph.run(y, count, &[(x, Tensor::from_slice(&values, &[count])?)])?;
        assert!(run.read(y)?.as_slice::<f32>()?.iter().zip(&values).all(|(&y, &x)| y == -x));
        Ok(())
    });
    outcome.map_err(|error| (error, graph.error_message().to_string()))
}

#[test]
fn an_adopted_device_is_used_within_its_limits() {
    let limits = wgpu::Limits {
        max_compute_workgroups_per_dimension: 4,
        max_storage_buffer_binding_size: 1 << 16,
        max_storage_buffers_per_shader_stage: 2,
        ..Default::default()
    };
    let Some((device, queue)) = open(limits) else { return };
    let adopted = Device::from_wgpu_31(&device, &queue).unwrap();
    assert_eq!(adopted.name(), "webgpu:adopted");
    for count in [1, 1025, 3333, 4096] {
        assert_eq!(negate(&adopted, count), Ok(()));
    }
    for (count, cause) in [(4097, "cannot dispatch 17 workgroups"), (8192, "the adapter allows 65536")] {
        let (error, message) = negate(&adopted, count).unwrap_err();
        assert!(error == Error::DeviceMemory && message.contains(cause), "{message}");
    }
    assert_eq!(negate(&adopted, 7), Ok(()));
}

#[test]
fn a_device_with_small_workgroups_is_refused() {
    let limits = wgpu::Limits { max_compute_invocations_per_workgroup: 128, ..Default::default() };
    let Some((device, queue)) = open(limits) else { return };
    assert_eq!(Device::from_wgpu_31(&device, &queue).err(), Some(Error::DeviceUnsupported));
}

#[test]
fn a_lost_device_leaves_the_host_with_the_last_download() {
    let Some((device, queue)) = open(Default::default()) else { return };
    let adopted = Device::from_wgpu_31(&device, &queue).unwrap();
    let mut value = [3.0f32];
    let weight = Parameter::new(TensorMut::from_slice(&mut value, &[]).unwrap());
    let mut graph = Graph::new(leaked::<{ 8 * NODE_BYTES }>()).unwrap();
    let w = graph.parameter("w", weight);
    let loss = graph.neg(w);
    let step = graph.sgd(loss, &OptimizerOptions::new(1.0));
    graph.plan(leaked::<256>()).unwrap();
    graph.set_device(&adopted).unwrap();
    graph.defer_downloads();
    graph.run(step, 1, &[]).unwrap();
    graph.download().unwrap();
    graph.run(step, 1, &[]).unwrap();

    device.destroy();
    for entry in [step, step, loss] {
        assert_eq!(graph.run(entry, 1, &[]).err(), Some(Error::DeviceLost), "{}", graph.error_message());
    }
    assert_eq!(
        [graph.download(), graph.upload(), graph.set_device(&Device::cpu())],
        [Err(Error::DeviceLost); 3]
    );
    assert_eq!(weight.get::<f32>(&[]), Ok(4.0));
    assert_eq!(negate(&adopted, 1).unwrap_err().0, Error::DeviceLost);
}

/// Mesa's software driver allocates from the process's address space, so a limit on that fills the device.
#[cfg(target_os = "linux")]
mod full_device {
    use super::super::WebGpu;
    use super::*;
    use std::process::Command;
    use std::{env, format, vec};

    const COUNT: usize = 20 << 20;

    fn with_little_memory<T>(work: impl FnOnce() -> T) -> T {
        let limit = |bytes: &str| {
            let options = [format!("--pid={}", std::process::id()), format!("--as={bytes}:")];
            assert!(Command::new("prlimit").args(options).status().unwrap().success());
        };
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let size = status.lines().find_map(|line| line.strip_prefix("VmSize:")?.strip_suffix("kB")).unwrap();
        limit(&(size.trim().parse::<usize>().unwrap() * 1024 + COUNT).to_string());
        let result = work();
        limit("unlimited");
        result
    }

    /// Runs `test` in a process of its own, since the limit would starve the other tests.
    fn alone(test: impl FnOnce(wgpu::Device, wgpu::Queue)) {
        let name = std::thread::current().name().unwrap().to_string();
        let is_software = |adapter: &wgpu::Adapter| adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        if env::var_os("BARETENSOR_TEST_ALONE").is_none() {
            let mut child = Command::new(env::current_exe().unwrap());
            let output = child.args(["--exact", &name]).env("BARETENSOR_TEST_ALONE", "1").output().unwrap();
            let report = std::string::String::from_utf8_lossy(&output.stdout);
            assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
        } else if let Some(adapter) = adapters().into_iter().find(is_software) {
            let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
            test(device, queue);
        } else {
            assert!(env::var_os("CI").is_none(), "CI found no software adapter");
        }
    }

    #[test]
    fn a_step_whose_input_does_not_fit_changes_nothing_and_can_be_tried_again() {
        alone(|device, queue| {
            let (samples, mut value) = (vec![1.0f32; COUNT], [0.0f32]);
            let weight = Parameter::new(TensorMut::from_slice(&mut value, &[]).unwrap());
            let mut graph = Graph::new(leaked::<{ 16 * NODE_BYTES }>()).unwrap();
            let (x, w) = (graph.input("x", DType::F32, &[1, COUNT]), graph.parameter("w", weight));
            let last = graph.select(x, 1, -1);
            let loss = graph.mul(last, w);
            let step = graph.sgd(loss, &OptimizerOptions::new(1.0));
            graph.plan(leaked::<256>()).unwrap();
            graph.set_device(&Device::from_wgpu_31(&device, &queue).unwrap()).unwrap();
            let inputs = [(x, Tensor::from_slice(&samples, &[1, COUNT]).unwrap())];
            let mut learn = || graph.run(step, 1, &inputs).map(drop);
            assert_eq!(
                [learn(), with_little_memory(&mut learn), learn()],
                [Ok(()), Err(Error::DeviceMemory), Ok(())]
            );
            assert_eq!(weight.get::<f32>(&[]), Ok(-2.0));
        });
    }

    /// `write_buffer` stands for the calls in which a lack of memory is fatal.
    #[test]
    fn a_lack_of_memory_that_loses_the_device_is_reported_as_that() {
        alone(|device, queue| {
            let (gpu, bytes) = (WebGpu::new(device, queue).unwrap(), vec![0; 4 * COUNT]);
            let buffer = gpu.buffer(bytes.len(), wgpu::BufferUsages::STORAGE).unwrap();
            let write = || {
                gpu.queue.write_buffer(&buffer, 0, &bytes);
                Ok(())
            };
            assert_eq!(with_little_memory(|| gpu.checked(write)).unwrap_err().error, Error::DeviceLost);
        });
    }
}
