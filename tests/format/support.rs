//! Saving and loading into leaked memory, and a network that has every kind of persistent state.

use crate::graphs::{self, DIRT, dirty, parameter, parameter_of, tensor, tensor_of};
use baretensor::format::{LoadOptions, Model, ModelWriter, Op};
use baretensor::{DType, Error, Graph, NODE_BYTES, Node, OptimizerOptions};

pub const TRAIN: LoadOptions = LoadOptions::train(&[Op::ALL]);
pub const PREDICT: LoadOptions = LoadOptions::predict(&[Op::ALL]);

pub fn aligned(bytes: &[u8]) -> &'static [u8] {
    let copy = dirty(bytes.len());
    copy.copy_from_slice(bytes);
    copy
}

pub fn fixture(name: &str) -> &'static [u8] {
    aligned(&std::fs::read(format!("{}/tests/fixtures/format/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap())
}

pub fn open(bytes: &[u8]) -> Result<Model<'static>, Error> {
    Model::open(aligned(bytes))
}

pub fn written(writer: ModelWriter) -> Model<'static> {
    let file = dirty(writer.size().unwrap());
    assert_eq!(writer.write(file), Ok(file.len()));
    Model::open(file).unwrap()
}

/// The file holds all persistent state, so graphs with equal files have equal futures.
pub fn save(graph: &mut Graph) -> Model<'static> {
    written(ModelWriter::graph(graph).unwrap())
}

/// Loads into dirty buffers of exactly the reported sizes.
pub fn load(model: Model<'static>, options: &LoadOptions) -> Graph<'static> {
    let storage = dirty(model.sizes(options, &mut []).unwrap().storage_bytes);
    let sizes = model.sizes(options, storage).unwrap();
    let mut graph = Graph::new(storage).unwrap();
    let loaded =
        model.load(&mut graph, options, dirty(sizes.weight_bytes), dirty(sizes.arena_bytes.unwrap()));
    loaded.unwrap_or_else(|_| panic!("{}", graph.error_message()));
    graph
}

/// The error and message of a load that must fail, stick, and leave these buffers alone.
pub fn refusal_in(model: Model, options: &LoadOptions, sizes: [usize; 3]) -> (Error, String) {
    let [storage, weights, arena] = sizes.map(dirty);
    let (error, message) = {
        let mut graph = Graph::new(storage).unwrap();
        let error = model.load(&mut graph, options, weights, arena).expect_err("the load fails");
        assert_eq!(graph.status(), Err(error));
        assert_eq!(graph.plan(dirty(4096)), Err(error));
        assert_eq!(graph.find("x"), Err(error));
        (error, graph.error_message().to_string())
    };
    assert!(weights.iter().chain(&*arena).all(|&byte| byte == DIRT), "a failed load wrote: {message}");
    (error, message)
}

pub fn refusal(model: Model, options: &LoadOptions) -> (Error, String) {
    refusal_in(model, options, [128 * NODE_BYTES, 4096, 4096])
}

/// A frozen scale, a linear layer, batch norm, a recurrent state, dropout and a linear head.
#[derive(Clone, Copy)]
pub struct Network {
    pub optimize: fn(&mut Graph, Node, &OptimizerOptions) -> Node,
    pub options: OptimizerOptions,
    pub batch: usize,
    pub classes: usize,
    pub scale: f32,
    pub dropout: f32,
    /// Seeds the first weights.
    pub seed: u64,
}

impl Network {
    pub fn new() -> Self {
        let (optimize, options) =
            (|graph: &mut Graph, loss, options: &_| graph.adam(loss, options), OptimizerOptions::new(0.01));
        Self { optimize, options, batch: 4, classes: 2, scale: 0.5, dropout: 0.25, seed: 0 }
    }

    /// One for each thing that an optimiser can keep.
    pub fn with_each_optimizer() -> [Self; 5] {
        let mut all = [Self::new(); 5];
        let [sgd, momentum, _, adamw, accumulating] = &mut all;
        sgd.optimize = |graph, loss, options| graph.sgd(loss, options);
        (momentum.optimize, momentum.options.momentum) = (sgd.optimize, 0.9);
        adamw.optimize = |graph, loss, options| graph.adamw(loss, options);
        (adamw.options.weight_decay, adamw.options.beta1, adamw.options.beta2) = (0.1, 0.8, 0.9);
        (accumulating.options.accumulation_steps, accumulating.options.max_gradient_norm) = (3, 0.1);
        accumulating.options.guard_gradients = true;
        all
    }

    pub fn record(&self) -> Graph<'static> {
        let mut graph = graphs::graph();
        let x = graph.input("x", DType::F32, &[self.batch, 3]);
        let labels = graph.input("labels", DType::U8, &[self.batch]);
        let scale = graph.frozen("scale", tensor_of(vec![1.0, 2.0, self.scale], &[3]));
        let mut transposed =
            baretensor::TensorMut::from_slice(graphs::noise(self.seed, 15).leak(), &[3, 5]).unwrap();
        transposed = transposed.transpose(0, 1).unwrap();
        let body = graph.parameter("body.weight", baretensor::Parameter::new(transposed));
        let mean = graph.state("norm.mean", parameter_of(vec![0.0; 5], &[5]), false);
        let variance = graph.state("norm.variance", parameter_of(vec![1.0; 5], &[5]), false);
        let memory = graph.state("memory", parameter_of(vec![0.0; self.batch * 5], &[self.batch, 5]), true);
        let weight = graph.parameter("head.weight", parameter(self.seed + 1, &[self.classes, 5]));
        let bias = graph.parameter("head.bias", parameter(self.seed + 2, &[self.classes]));
        let scaled = graph.mul(x, scale);
        let features = graph.linear(scaled, body, None);
        let normal = graph.batch_norm(features, mean, variance, None, None, 0.1, 1e-5);
        let recalled = graph.add(normal, memory);
        let hidden = graph.tanh(recalled);
        graph.carry(memory, hidden);
        let dropped = graph.dropout(hidden, self.dropout, 7);
        let logits = graph.linear(dropped, weight, Some(bias));
        graph.output("logits", logits);
        let loss = graph.cross_entropy(logits, labels);
        (self.optimize)(&mut graph, loss, &self.options);
        graph
    }

    pub fn planned(&self) -> Graph<'static> {
        let mut graph = self.record();
        graphs::plan(&mut graph);
        graph
    }

    pub fn trained(&self, steps: u64) -> Graph<'static> {
        let mut graph = self.planned();
        train(&mut graph, 0..steps);
        graph
    }
}

fn batch(graph: &Graph) -> usize {
    graph.descriptor(graph.find("x").unwrap()).unwrap().shape()[0]
}

/// Takes these steps of a `Network`, and returns the bits of their losses.
pub fn train(graph: &mut Graph, steps: std::ops::Range<u64>) -> Vec<u32> {
    let ((step, loss), batch) = (graph.step_and_loss().unwrap(), batch(graph));
    let [x, labels] = ["x", "labels"].map(|name| graph.find(name).unwrap());
    let classes = tensor_of((0..batch as u8).map(|row| row % 2).collect(), &[batch]);
    let run = |seed| {
        let inputs = [(x, tensor(100 + seed, &[batch, 3])), (labels, classes)];
        graph.run(step, batch, &inputs).unwrap().scalar(loss).unwrap().to_bits()
    };
    steps.map(run).collect()
}

/// The bits of a `Network`'s logits. It moves the recurrent state on.
pub fn predict(graph: &mut Graph) -> Vec<u32> {
    let ([x, logits], batch) = (["x", "logits"].map(|name| graph.find(name).unwrap()), batch(graph));
    let run = graph.run(logits, batch, &[(x, tensor(99, &[batch, 3]))]).unwrap();
    graphs::bits(graphs::values(run.read(logits).unwrap()))
}

pub fn values_of(graph: &Graph, name: &str) -> Vec<f32> {
    graphs::contents(graph.shared(graph.find(name).unwrap()).unwrap())
}

pub fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}
