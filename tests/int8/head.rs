//! Training the last layers of an int8 model in f32, against softmax regression worked out in f64.

use crate::chain::{frozen, memory, saved};
use baretensor::exchange::Array;
use baretensor::exchange::compiler::{Board, CompileOptions, Instance, Program, Sources, TrainingOptions};
use baretensor::format::Model;
use baretensor::ops::{Multiplier, Quantization, QuantizedLayer, QuantizedWindow};
use baretensor::{DType, Graph, NODE_BYTES, Node, Tensor};
use fastrand::Rng;

const INPUT: [usize; 4] = [1, 3, 3, 2];
const FEATURES: usize = 8;
const CLASSES: usize = 3;
const RATE: f64 = 0.05;
const SCALES: [Quantization; 3] = [
    Quantization { scale: 0.02, zero_point: 3 },
    Quantization { scale: 0.01, zero_point: -128 },
    Quantization { scale: 0.05, zero_point: -10 },
];
const WEIGHT_SCALES: [f64; FEATURES] = [0.004, 0.002, 0.003, 0.001, 0.004, 0.002, 0.003, 0.005];

fn bytes(seed: u64, count: usize) -> Vec<i8> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| rng.i8(-127..)).collect()
}

fn layer(
    graph: &mut Graph<'static>,
    name: &str,
    shape: &[usize],
    [x, result]: [Quantization; 2],
) -> QuantizedLayer {
    let factor = |scale: &f64| Multiplier::new(f64::from(x.scale) * scale / f64::from(result.scale));
    let table: Vec<i32> =
        WEIGHT_SCALES[..shape[0]].iter().map(factor).flat_map(|each| [each.mantissa, each.shift]).collect();
    let bias: Vec<i32> = bytes(2, shape[0]).iter().map(|&byte| i32::from(byte) * 50).collect();
    QuantizedLayer {
        weight: frozen(graph, format!("{name}.weight"), &bytes(1, shape.iter().product()), shape),
        multipliers: frozen(graph, format!("{name}.multipliers"), &table, &[shape[0], 2]),
        bias: Some(frozen(graph, format!("{name}.bias"), &bias, &[shape[0]])),
        x_zero_point: x.zero_point as i8,
        result,
        bounds: [-128, 127],
    }
}

/// The head is a linear layer, or a convolution that does the same.
fn classifier(head_convolves: bool) -> Model<'static> {
    let (mut graph, window) = (Graph::new(memory(32 * NODE_BYTES)).unwrap(), QuantizedWindow::default());
    let x = graph.input("x", DType::I8, &INPUT);
    let x = graph.with_scale(x, SCALES[0]);
    let body = layer(&mut graph, "body", &[FEATURES, 3, 3, 2], [SCALES[0], SCALES[1]]);
    let features = graph.quantized_conv2d(x, &body, &window);
    let shape: &[usize] = if head_convolves { &[CLASSES, 1, 1, FEATURES] } else { &[CLASSES, FEATURES] };
    let head = layer(&mut graph, "head", shape, [SCALES[1], SCALES[2]]);
    let logits: Node = match head_convolves {
        true => graph.quantized_conv2d(features, &head, &window),
        false => graph.quantized_linear(features, &head),
    };
    let logits = graph.reshape(logits, &[1, CLASSES as isize]);
    let scores = graph.quantized_softmax(logits, SCALES[2].scale, 1.0);
    graph.output("scores", scores);
    saved(&mut graph)
}

fn training(file: &Model, only: &[&str], board: Board, batch: usize) -> Result<Program, String> {
    let only = only.iter().map(|&name| name.into()).collect();
    let training =
        Some(TrainingOptions { only, learning_rate: Some(RATE as f32), ..TrainingOptions::default() });
    let options = CompileOptions { board, training, batch: Some(batch), ..CompileOptions::default() };
    Program::compile(file, &options).map_err(|error| error.to_string())
}

/// Each class's weights, and then its bias.
struct Regression([[f64; FEATURES + 1]; CLASSES]);

impl Regression {
    fn new() -> Self {
        let (weights, bias) = (bytes(1, CLASSES * FEATURES), bytes(2, CLASSES));
        Self(std::array::from_fn(|class| {
            std::array::from_fn(|at| match at {
                FEATURES => f64::from(bias[class]) * 50.0 * WEIGHT_SCALES[class] * f64::from(SCALES[1].scale),
                _ => f64::from(weights[class * FEATURES + at]) * WEIGHT_SCALES[class],
            })
        }))
    }

    fn values(features: &[i8]) -> Vec<f64> {
        features
            .iter()
            .map(|&byte| (f64::from(byte) + 128.0) * f64::from(SCALES[1].scale))
            .chain([1.0])
            .collect()
    }

    fn probabilities(&self, features: &[i8]) -> [f64; CLASSES] {
        let powers =
            self.0.map(|row| row.iter().zip(Self::values(features)).map(|(w, x)| w * x).sum::<f64>().exp());
        powers.map(|power| power / powers.iter().sum::<f64>())
    }

    fn step(&mut self, features: &[i8], labels: &[u8]) -> f64 {
        let (before, share, mut loss) = (Self(self.0), 1.0 / labels.len() as f64, 0.0);
        for (features, &label) in features.chunks(FEATURES).zip(labels) {
            let probabilities = before.probabilities(features);
            loss -= probabilities[usize::from(label)].ln() * share;
            for (class, row) in self.0.iter_mut().enumerate() {
                let error = probabilities[class] - f64::from(class == usize::from(label));
                row.iter_mut().zip(Self::values(features)).for_each(|(w, x)| *w -= RATE * share * error * x);
            }
        }
        loss
    }
}

fn batch_of<'a>(values: &'a [i8], each: &[usize]) -> Tensor<'a> {
    Tensor::from_slice(values, &[&[values.len() / each.iter().product::<usize>()], each].concat()).unwrap()
}

fn only_output(outputs: baretensor::Result<Vec<Array>>) -> Vec<i8> {
    outputs.unwrap()[0].view().as_slice().unwrap().to_vec()
}

#[test]
fn the_head_learns_as_softmax_regression_does_whole_or_from_kept_features() {
    for (head_convolves, board, batch) in
        [(false, Board::M4, 4), (true, Board::M55, 3), (false, Board::M0, 1)]
    {
        let program = training(&classifier(head_convolves), &["head"], board, batch).unwrap();
        let [mut whole, mut apart] = [(); 2].map(|()| Instance::new(&program).unwrap());
        let mut expected = Regression::new();
        for step in 0..10 {
            let samples = batch - usize::from(batch > 1 && step % 3 == 2);
            let (x, labels) = (
                bytes(100 + step, samples * 18),
                Vec::from_iter((0..samples).map(|at| ((step as usize + at) % CLASSES) as u8)),
            );
            let features = x
                .chunks(18)
                .flat_map(|x| only_output(apart.call("features", 1, &[batch_of(x, &INPUT[1..])])));
            let (features, given) =
                (features.collect::<Vec<_>>(), Tensor::from_slice(&labels, &[samples]).unwrap());
            let loss = whole.train(samples, &[batch_of(&x, &INPUT[1..]), given]).unwrap();
            let head_loss =
                apart.call("train_head", samples, &[batch_of(&features, &[1, 1, FEATURES]), given]).unwrap();
            assert_eq!(head_loss[0].as_bytes(), loss.to_le_bytes());
            assert!((f64::from(loss) - expected.step(&features, &labels)).abs() < 1e-5, "step {step}");

            let scores = only_output(whole.predict(&[batch_of(&x[..18], &INPUT[1..])]));
            let first = batch_of(&features[..FEATURES], &[1, 1, FEATURES]);
            assert_eq!(scores, only_output(apart.call("predict_head", 1, &[first])));
            for (score, probability) in scores.iter().zip(expected.probabilities(&features[..FEATURES])) {
                assert!((f64::from(*score) + 128.0 - probability * 256.0).abs() <= 0.51);
            }
        }
        assert!(whole.read("head.bias").is_ok() && whole.read("body.weight").is_err());
    }
}

#[test]
fn the_backbone_is_in_flash_once() {
    let file = classifier(false);
    let predicting =
        Program::compile(&file, &CompileOptions { board: Board::M4, ..CompileOptions::default() }).unwrap();
    let learning = training(&file, &["head"], Board::M4, 1).unwrap();
    assert!(
        learning.weight_bytes() <= predicting.weight_bytes() + CLASSES * (FEATURES + 1) * size_of::<f32>()
    );
}

#[test]
fn training_without_a_layer_names_the_last_ones() {
    for only in [&[][..], &["tail"]] {
        let message = training(&classifier(false), only, Board::M4, 1).err().unwrap();
        assert!(message.ends_with(r#"the last are "body", "head""#), "{message}");
    }
}

#[test]
fn a_model_whose_every_layer_trains_has_no_backbone() {
    let program = training(&classifier(false), &["body", "head"], Board::M4, 2).unwrap();
    let header = Sources::new(&program, "net", false).unwrap().c().remove(0).1;
    assert!(header.contains("net_train(") && !header.contains("net_features("));
    assert!(Instance::new(&program).unwrap().read("body.weight").is_ok());
}

/// The model that boards.c trains, as the name and the text of each file.
pub fn sources(board: Board) -> Vec<(String, String)> {
    Sources::new(&training(&classifier(false), &["head"], board, 2).unwrap(), "learner", true).unwrap().c()
}
