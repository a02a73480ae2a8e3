//! Loading, saving and checkpoints on a named device.

use crate::graphs::{self, parameter, tensor, values};
use crate::nor::Serial;
use crate::support::{PREDICT, TRAIN, load, save, train};
use baretensor::device::Device;
use baretensor::{DType, Error, InputFlags, OptimizerOptions};

fn device() -> Device {
    Device::open("gpu").unwrap_or_else(|error| {
        println!("skipped the GPU, and named the CPU instead: {error}");
        Device::cpu()
    })
}

#[test]
fn a_lone_reshape_gradient_loads_on_the_default_device_or_a_named_one() {
    let mut graph = graphs::graph();
    let source = tensor(1, &[2, 3]).transpose(0, 1).unwrap();
    let gradient = graph.input_with("gradient", source.descriptor(), InputFlags::UNBATCHED);
    let x = graph.input_with("x", tensor(2, &[6, 1]).descriptor(), InputFlags::UNBATCHED);
    let result = graph.reshape_gradient(gradient, x);
    graph.output("result", result);
    let (model, device) = (save(&mut graph), device());
    for (options, name) in [(PREDICT, "cpu"), (PREDICT.device(&device), device.name())] {
        let mut loaded = load(model, &options);
        assert_eq!(loaded.device_name(), name);
        let [gradient, result] = ["gradient", "result"].map(|name| loaded.find(name).unwrap());
        let run = loaded.run(result, 1, &[(gradient, source)]).unwrap();
        assert_eq!(
            (run.read(result).unwrap().shape(), values(run.read(result).unwrap())),
            (&[6, 1][..], values(source))
        );
    }
    assert_eq!(model.record(&mut graphs::graph(), &PREDICT.device(&device), &mut []), Err(Error::NotPlanned));
}

#[test]
fn a_device_takes_training_over_and_resumes_it() {
    // Few ops, since each costs the driver a compilation.
    let (mut on_cpu, device) = (graphs::graph(), device());
    let (x, labels) = (on_cpu.input("x", DType::F32, &[4, 3]), on_cpu.input("labels", DType::U8, &[4]));
    let weight = on_cpu.parameter("weight", parameter(1, &[2, 3]));
    let logits = on_cpu.linear(x, weight, None);
    let loss = on_cpu.cross_entropy(logits, labels);
    on_cpu.adam(loss, &OptimizerOptions::new(0.1));
    graphs::plan(&mut on_cpu);
    train(&mut on_cpu, 0..2);
    let model = save(&mut on_cpu);
    let mut straight = load(model, &TRAIN.device(&device));
    for (actual, expected) in train(&mut straight, 2..4).into_iter().zip(train(&mut on_cpu, 2..4)) {
        assert!((f32::from_bits(actual) - f32::from_bits(expected)).abs() < 1e-4);
    }
    let mut flash = Serial::new(2048);
    flash.checkpoints().save(&mut straight, &[]).unwrap();
    let mut restored = load(model, &TRAIN.device(&device));
    flash.checkpoints().restore(&mut restored, &mut []).unwrap();
    let losses = train(&mut straight, 4..6);
    assert_eq!(train(&mut restored, 4..6), losses);

    let mut reloaded = load(save(&mut straight), &TRAIN.device(&device));
    assert_eq!(train(&mut reloaded, 6..8), train(&mut straight, 6..8));
}
