//! Float networks with seeded weights, and what a test asks of their quantised forms.

use crate::chain::{memory, saved};
use baretensor::exchange::compiler::{Board, CompileOptions, Instance, Program, Sources};
use baretensor::exchange::inspection::Inspection;
use baretensor::exchange::{self, QuantizeReport};
use baretensor::format::{LoadOptions, Model, Op};
use baretensor::ops::ConvOptions;
use baretensor::{DType, Graph, NODE_BYTES, Node, Parameter, Tensor, TensorMut};
use fastrand::Rng;
use std::ops::ControlFlow;

pub const SAMPLES: usize = 40;

pub struct Net {
    pub graph: Graph<'static>,
    pub x: Node,
    rng: Rng,
    shape: Vec<usize>,
}

/// A float model, and the shape of its input `x`.
pub struct Float {
    pub file: Model<'static>,
    shape: Vec<usize>,
}

pub struct Quantized {
    pub file: Model<'static>,
    pub report: QuantizeReport,
}

impl Net {
    pub fn new(shape: &[usize]) -> Self {
        let graph = Graph::new(memory(512 * NODE_BYTES)).unwrap();
        let x = graph.input("x", DType::F32, shape);
        Self { graph, x, rng: Rng::with_seed(7), shape: shape.into() }
    }

    pub fn uniform(&mut self, shape: &[usize], low: f32, high: f32) -> Parameter<'static> {
        let values: Vec<f32> =
            (0..shape.iter().product()).map(|_| low + (high - low) * self.rng.f32()).collect();
        Parameter::new(TensorMut::from_slice(values.leak(), shape).unwrap())
    }

    pub fn parameter(&mut self, name: &str, shape: &[usize], reach: f32) -> Node {
        let values = self.uniform(shape, -reach, reach);
        self.graph.parameter(name.to_string().leak(), values)
    }

    pub fn given(&mut self, name: &'static str, shape: &[usize], values: Vec<f32>) -> Node {
        self.graph.parameter(name, Parameter::new(TensorMut::from_slice(values.leak(), shape).unwrap()))
    }

    pub fn tensors(&mut self, name: &str, shape: &[usize]) -> (Node, Option<Node>) {
        let reach = (5.0 / shape[1..].iter().product::<usize>() as f32).sqrt();
        let weight = self.parameter(&format!("{name}.weight"), shape, reach);
        (weight, Some(self.parameter(&format!("{name}.bias"), &shape[..1], 0.2)))
    }

    fn shape(&self, x: Node) -> Vec<usize> {
        self.graph.descriptor(x).unwrap_or_else(|_| panic!("{}", self.graph.error_message())).shape().into()
    }

    /// It keeps the image's size.
    pub fn conv(&mut self, name: &str, x: Node, outputs: usize, size: usize, groups: usize) -> Node {
        let (weight, bias) = self.tensors(name, &[outputs, self.shape(x)[1] / groups, size, size]);
        self.graph.conv2d(x, weight, bias, ConvOptions::new().padding([size / 2; 2]).groups(groups))
    }

    pub fn linear(&mut self, name: &str, x: Node, outputs: usize) -> Node {
        let (weight, bias) = self.tensors(name, &[outputs, *self.shape(x).last().unwrap()]);
        self.graph.linear(x, weight, bias)
    }

    pub fn norm(&mut self, name: &str, x: Node) -> Node {
        let channels = [self.shape(x)[1]];
        let [mean, variance, weight] =
            [[-0.3, 0.3], [0.5, 2.0], [0.7, 1.4]].map(|[low, high]| self.uniform(&channels, low, high));
        let mean = self.graph.state(format!("{name}.running_mean").leak(), mean, false);
        let variance = self.graph.state(format!("{name}.running_var").leak(), variance, false);
        let weight = self.graph.parameter(format!("{name}.weight").leak(), weight);
        let bias = self.parameter(&format!("{name}.bias"), &channels, 0.3);
        self.graph.batch_norm(x, mean, variance, Some(weight), Some(bias), 0.1, 1e-5)
    }

    pub fn flatten(&mut self, x: Node) -> Node {
        self.graph.reshape(x, &[self.shape[0] as isize, -1])
    }

    /// Its last output is `y`.
    pub fn finish(mut self, y: Node) -> Float {
        self.graph.output("y", y);
        Float { file: saved(&mut self.graph), shape: self.shape }
    }
}

impl Float {
    /// Values from -1 to 1.
    pub fn samples(&self, seed: u64, count: usize) -> Vec<f32> {
        let mut rng = Rng::with_seed(seed);
        (0..count * self.each()).map(|_| 2.0 * rng.f32() - 1.0).collect()
    }

    pub fn each(&self) -> usize {
        self.shape[1..].iter().product()
    }

    pub fn tensor<'a>(&self, samples: &'a [f32]) -> Tensor<'a> {
        Tensor::from_slice(samples, &[&[samples.len() / self.each()], &self.shape[1..]].concat()).unwrap()
    }

    pub fn quantize_on(&self, samples: &[f32], keep: &[&str]) -> Result<Quantized, String> {
        quantize(&self.file, &[self.tensor(samples)], keep)
    }

    pub fn quantize(&self, keep: &[&str]) -> Quantized {
        self.quantize_on(&self.samples(1, SAMPLES), keep).unwrap()
    }

    /// Each output, for all the samples.
    pub fn predict(&self, file: &Model, board: Board, samples: &[f32]) -> Vec<Vec<f32>> {
        let program = crate::compile(file, board, false);
        let (inputs, outputs) = program.predict_ports().unwrap();
        let (mut instance, mut results) = (Instance::new(&program).unwrap(), vec![Vec::new(); outputs.len()]);
        for run in samples.chunks(inputs[0].layout.len()) {
            for (all, one) in results.iter_mut().zip(instance.predict(&[self.tensor(run)]).unwrap()) {
                all.extend(one.view().as_slice::<f32>().unwrap());
            }
        }
        results
    }

    /// The interface must be the same, and each output within `error` on fresh samples, as the Cortex-M4 has it.
    #[track_caller]
    pub fn check(&self, quantized: &Quantized, error: f64) {
        let ports = |file: &Model| {
            let program = Program::compile(file, &CompileOptions::default()).unwrap();
            let (inputs, outputs) = program.predict_ports().unwrap();
            let ports =
                inputs.iter().chain(outputs).map(|port| (port.name.clone(), port.layout, port.is_batched));
            (file.largest_batch(), ports.collect::<Vec<_>>())
        };
        assert_eq!(ports(&self.file), ports(&quantized.file));
        let samples = self.samples(2, 8);
        let expected = self.predict(&self.file, Board::Host, &samples);
        for (expected, found) in expected.iter().zip(self.predict(&quantized.file, Board::M4, &samples)) {
            let measured = relative_error(expected, &found);
            assert!(measured < error, "{measured}\n{}", quantized.report);
        }
    }
}

pub fn relative_error(expected: &[f32], found: &[f32]) -> f64 {
    let squares = |(a, b): (&f32, &f32)| f64::from(a - b).powi(2);
    let size: f64 = expected.iter().map(|value| squares((value, &0.0))).sum();
    (expected.iter().zip(found).map(squares).sum::<f64>() / size).sqrt()
}

pub fn quantize(file: &Model, samples: &[Tensor], keep: &[&str]) -> Result<Quantized, String> {
    let (bytes, report) = exchange::quantize(file, samples, keep, |_, _| ControlFlow::Continue(()))
        .map_err(|error| error.to_string())?;
    let aligned = memory(bytes.len());
    aligned.copy_from_slice(&bytes);
    Ok(Quantized { file: Model::open(aligned).unwrap(), report })
}

impl Quantized {
    /// The ops that predicting runs, in order and without views. The int8 ones lose their prefix for a `q`.
    pub fn ops(&self) -> String {
        let nodes = Inspection::new(&self.file, &LoadOptions::predict(&[Op::ALL])).unwrap().nodes;
        let running = nodes.iter().filter(|node| node.is_op() && !node.arena.is_empty());
        running.map(|node| node.op.replace("quantized_", "q")).collect::<Vec<_>>().join(" ")
    }

    /// The C for this board.
    pub fn source(&self, board: Board) -> String {
        Sources::new(&crate::compile(&self.file, board, false), "net", false).unwrap().c().remove(1).1
    }

    #[track_caller]
    pub fn check_packed(&self) {
        let is_plain =
            |board| ["int8_general", "int8_layer"].iter().any(|name| self.source(board).contains(name));
        assert!(is_plain(Board::Host));
        [Board::M0, Board::M4, Board::M55]
            .into_iter()
            .for_each(|board| assert!(!is_plain(board), "{board:?}"));
    }
}
