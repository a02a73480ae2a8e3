//! The devices under test, and opening them by name.

use crate::support::*;
use baretensor::device::Device;
use baretensor::{DType, Error};
use std::io::Write;
use std::sync::LazyLock;

/// Those that `BARETENSOR_TEST_DEVICES` names, which must all open, or else every GPU.
static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let names: Vec<String> = match std::env::var("BARETENSOR_TEST_DEVICES") {
        Ok(names) => names.split(',').map(Into::into).collect(),
        Err(_) => Device::list().into_iter().skip(1).map(|info| info.name).collect(),
    };
    names.iter().map(|name| Device::open(name).unwrap_or_else(|error| panic!("{name}: {error}"))).collect()
});

pub fn on_each(check: impl Fn(&Device)) {
    if DEVICES.is_empty() {
        assert!(std::env::var_os("CI").is_none(), "CI found no adapter; `scripts/setup vulkan` installs one");
        // Unlike `eprintln`, this is shown for a test that passes.
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        _ = writeln!(std::io::stderr(), "SKIPPED {test}: no GPU was found");
    }
    for device in &*DEVICES {
        println!("on {}", device.name());
        check(device);
    }
}

#[test]
fn listed_devices_open_by_their_names() {
    let list = Device::list();
    assert_eq!(list[0].name, "cpu");
    on_each(|device| {
        assert!(list.iter().any(|info| info.name == device.name() && !info.description.is_empty()))
    });
    let best = list.iter().find(|info| info.is_hardware_gpu).unwrap_or(&list[0]);
    assert_eq!(Device::open("best").unwrap().name(), best.name);
    let any_gpu = Device::open("gpu").map(|device| device.name().to_owned());
    assert_eq!(any_gpu, list.get(1).map(|info| info.name.clone()).ok_or(Error::NoDevice));
}

#[test]
fn a_device_that_does_not_open_says_why_and_leaves_the_graph_working() {
    let mut graph = graph();
    let x = graph.input("x", DType::F32, &[1]);
    let y = graph.neg(x);
    assert_eq!(graph.set_device(&Device::cpu()), Err(Error::NotPlanned));
    plan(&mut graph);
    for name in ["", "tpu", "CPU", "cpu:0", "webgpu:", "webgpu:-1", "webgpu+tf32", "webgpu:adopted", "cuda:x"]
    {
        assert_eq!(graph.set_device_named(name), Err(Error::NoDevice));
        assert!(
            graph.error_message().to_string().ends_with(&format!("\"{name}\" is not the name of a device"))
        );
    }
    assert_eq!(graph.set_device_named("webgpu:99"), Err(Error::NoDevice));
    assert!(graph.error_message().to_string().contains("adapters"));
    assert!(matches!(graph.set_device_named("cuda:99"), Err(Error::NoDriver | Error::NoDevice)));
    let message = graph.error_message().to_string();
    assert!(["CUDA", "NVRTC", "cuBLAS"].iter().any(|part| message.contains(part)), "{message}");
    assert_eq!(graph.device_name(), "cpu");
    assert_eq!(graph.run(y, 1, &[(x, tensor_of(vec![2.0f32], &[1]))]).unwrap().scalar(y), Ok(-2.0));
}
