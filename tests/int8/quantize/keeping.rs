//! Layers that stay f32, and training them.

use super::net::{Float, Net, SAMPLES, quantize};
use baretensor::exchange::compiler::{Board, CompileOptions, Instance, Loss, Program, TrainingOptions};
use baretensor::format::Model;
use baretensor::{DType, OptimizerOptions, Tensor};

fn network(has_loss: bool) -> Float {
    let mut net = Net::new(&[4, 2, 4, 4]);
    let x = net.conv("stem", net.x, 4, 3, 1);
    let x = net.norm("stem_norm", x);
    let x = net.graph.relu(x);
    let x = net.conv("body", x, 4, 3, 1);
    let x = net.graph.relu(x);
    let x = net.flatten(x);
    let x = net.graph.dropout(x, 0.5, 1);
    let x = net.linear("head.0", x, 8);
    let x = net.norm("head.1", x);
    let x = net.graph.relu(x);
    let x = net.graph.dropout(x, 0.1, 1);
    let y = net.linear("head.4", x, 3);
    if has_loss {
        let labels = net.graph.input("labels", DType::U8, &[4]);
        let loss = net.graph.cross_entropy(y, labels);
        net.graph.output("loss", loss);
        net.graph.adam(loss, &OptimizerOptions::new(0.02));
    }
    net.finish(y)
}

fn training(file: &Model, loss: Option<Loss>) -> Program {
    let training = Some(TrainingOptions { only: vec!["head".into()], loss, ..TrainingOptions::default() });
    Program::compile(file, &CompileOptions { board: Board::M4, training, ..CompileOptions::default() })
        .unwrap()
}

fn values(file: &Model, prefix: &str) -> Vec<(String, Vec<f32>)> {
    let named = file.tensors().filter(|(name, _)| name.starts_with(prefix));
    named.map(|(name, tensor)| (name.into(), tensor.as_slice().unwrap().to_vec())).collect()
}

#[test]
fn a_kept_head_has_its_values_and_learns_from_int8_features() {
    for has_loss in [true, false] {
        let float = network(has_loss);
        let quantized = float.quantize(&["head"]);
        float.check(&quantized, 0.04);
        assert_eq!(values(&quantized.file, "head"), values(&float.file, "head"));
        assert_eq!(quantized.file.optimizer(), float.file.optimizer());
        assert_eq!(Vec::from_iter(quantized.file.outputs()), Vec::from_iter(float.file.outputs()));
        assert_eq!(quantized.ops().matches("dropout").count(), usize::from(has_loss));
        assert!(quantized.report.notes.is_empty());

        let program = training(&quantized.file, (!has_loss).then_some(Loss::CrossEntropy));
        let (mut model, mut features) = (Instance::new(&program).unwrap(), Vec::<i8>::new());
        for sample in float.samples(3, 4).chunks(float.each()) {
            features.extend(
                model.call("features", 1, &[float.tensor(sample)]).unwrap()[0]
                    .view()
                    .as_slice::<i8>()
                    .unwrap(),
            );
        }
        let batch = [
            Tensor::from_slice(&features, &[4, 64]).unwrap(),
            Tensor::from_slice(&[0u8, 1, 2, 1], &[4]).unwrap(),
        ];
        let mut step =
            |_| model.call("train_head", 4, &batch).unwrap()[0].view().as_slice::<f32>().unwrap()[0];
        let losses: Vec<f32> = (0..150).map(&mut step).collect();
        assert!(losses[149] < losses[0] / 3.0, "{losses:?}");
        let mean = model.read("head.1.running_mean").unwrap();
        assert_ne!(mean.as_slice::<f32>().unwrap(), values(&float.file, "head.1.running_mean")[0].1);
    }
}

#[test]
fn a_kept_layer_before_an_int8_one_keeps_its_values_but_not_the_optimiser() {
    let float = network(true);
    let quantized = float.quantize(&["stem"]);
    float.check(&quantized, 0.05);
    assert_eq!(values(&quantized.file, "stem."), values(&float.file, "stem."));
    assert!(quantized.file.optimizer().is_none() && quantized.report.notes[0].contains("cannot train"));
    assert!(!quantized.report.layers[0].is_int8);
    // The norm after it stays too, with its statistics stacked. Those must not pass for the module's own.
    let names =
        Vec::from_iter(values(&quantized.file, "stem_norm.running").into_iter().map(|(name, _)| name));
    assert_eq!(names, ["stem_norm.running_mean.constant"]);
}

#[test]
fn quantising_again_takes_the_layers_that_are_left() {
    let float = network(true);
    let samples = float.samples(1, SAMPLES);
    let again = |file: &Model, keep: &[&str]| quantize(file, &[float.tensor(&samples)], keep);
    let half = float.quantize(&["head"]).file;
    assert!(again(&half, &["body"]).err().unwrap().contains("\"body\" is int8 already"));
    let whole = again(&half, &[]).unwrap();
    float.check(&whole, 0.05);
    assert_eq!(whole.ops(), "quantize qconv2d qconv2d reshape qlinear qlinear dequantize");
    assert!(again(&whole.file, &[]).err().unwrap().contains("quantised already"));
}

#[test]
fn bad_names_are_refused() {
    let float = network(true);
    let refusal = |keep: &[&str]| float.quantize_on(&float.samples(1, 2), keep).err().unwrap();
    for name in ["hea", "tail", "", "x", "y"] {
        assert!(refusal(&["head", name]).starts_with(&format!("{name:?} names no layer")));
    }
    assert!(refusal(&["stem", "body", "head"]).contains("no convolution or linear layer"));
}
