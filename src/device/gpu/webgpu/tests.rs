//! Adopted devices, whose limits and life a test controls.

use super::adapters::adapters;
use crate::device::Device;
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
