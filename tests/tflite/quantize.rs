//! Quantising float `.tflite` models, beside what TensorFlow's converter makes of them.

use crate::case::{converted, fixture, public_file};
use baretensor::exchange::compiler::{Board, CompileOptions, Program};
use baretensor::exchange::{Array, QuantizeReport, quantize};
use baretensor::format::Model;
use baretensor::{Random, Tensor};
use std::ops::ControlFlow;

fn compiled(file: &Array) -> Program {
    let options = CompileOptions { board: Board::M4, keeps_channels: true, ..CompileOptions::default() };
    Program::compile(&Model::open(file.as_bytes()).unwrap(), &options).unwrap()
}

fn quantized(file: &[u8], count: usize) -> (Program, QuantizeReport) {
    let (file, mut random) = (converted(file).unwrap(), Random::new(1));
    let float = compiled(&file);
    let samples = float.predict_ports().unwrap().0.iter().map(|port| {
        let mut samples =
            Array::zeros(port.layout.dtype(), &[&[count], &port.layout.shape()[1..]].concat()).unwrap();
        random.uniform(-1.0, 1.0, &mut samples.view_mut()).unwrap();
        samples
    });
    let samples: Vec<Array> = samples.collect();
    let (model, samples) =
        (Model::open(file.as_bytes()).unwrap(), Vec::from_iter(samples.iter().map(Array::view)));
    let (bytes, report) = quantize(&model, &samples, &[], |_, _| ControlFlow::Continue(())).unwrap();
    (compiled(&Array::copy_of(Tensor::from_slice(&bytes, &[bytes.len()]).unwrap()).unwrap()), report)
}

/// Beside TensorFlow's, it may need room for an f32 input where that has an int8 one.
#[track_caller]
fn check_size(ours: &Program, theirs: &[u8]) {
    let theirs = compiled(&converted(theirs).unwrap());
    let new_floats = ours.predict_ports().unwrap().0.iter().zip(theirs.predict_ports().unwrap().0);
    let input_bytes: usize = new_floats
        .filter(|(ours, theirs)| ours.layout.dtype() != theirs.layout.dtype())
        .map(|(port, _)| port.layout.required_bytes())
        .sum();
    let [ours, theirs] = [ours, &theirs].map(|program| [program.weight_bytes(), program.ram_bytes()]);
    let fits = ours[0] <= theirs[0] * 21 / 20 && ours[1] <= theirs[1] + input_bytes;
    assert!(fits, "weights and RAM are {ours:?}, beside {theirs:?}");
}

#[test]
fn float_fixtures_stay_near_their_results() {
    let layers = (0..4).map(|number| format!("layers_float32_{number}"));
    for name in layers.chain(["batched_float32_0".into(), "keras_images_float16_weights".into()]) {
        let (_, report) = quantized(&fixture(&name), 4);
        assert!(report.layers.iter().any(|layer| layer.is_int8), "{name}");
        assert!(report.outputs.iter().all(|output| output.error < 0.05), "{name}\n{report}");
    }
}

#[test]
fn keras_models_are_as_small_as_the_converter_makes_them() {
    for (float, int8) in [("images_float32", "images_int8_ends"), ("signals_float32", "signals_float32_ends")]
    {
        let (ours, report) = quantized(&fixture(&format!("keras_{float}")), 4);
        assert!(report.outputs.iter().all(|output| output.error < 0.05), "{float}\n{report}");
        check_size(&ours, &fixture(&format!("keras_{int8}")));
    }
}

#[test]
fn so_is_the_public_keyword_model() {
    if let Some((float, int8)) = public_file("kws_ref_model_float32").zip(public_file("kws_ref_model")) {
        check_size(&quantized(&float, 1).0, &int8);
    }
}
