//! A graph with every kind of persistent state: weights, Adam's moments, accumulated gradients, batch-norm
//! statistics, a recurrent state and dropout's generator.

use crate::support::*;
use baretensor::device::Device;
use baretensor::format::{LoadOptions, Model, ModelWriter, Op};
use baretensor::{DType, Graph, OptimizerOptions, Parameter, Result};

const PERSISTENT: [&str; 5] = ["inner", "outer", "memory", "mean", "variance"];

#[derive(Clone)]
pub struct Batch {
    pub x: Vec<f32>,
    /// The graph reads these through a reshape that copies, so that only the device can check them.
    pub labels: Vec<i64>,
    pub order: Vec<i8>,
    /// Multiplies the loss twice.
    pub scale: f32,
    /// Multiplies what batch norm sees.
    pub spread: f32,
    /// Multiplies the carried value twice.
    pub gain: f32,
    /// The loss also gets `sqrt(|offset * weight|)`, whose gradient at 0 is NaN.
    pub offset: f32,
}

pub fn batch(seed: u64) -> Batch {
    let (labels, order) = (vec![0, 2, 1, 1], vec![3, 0, 0, 2]);
    Batch { x: noise(seed, 4 * 3), labels, order, scale: 1.0, spread: 1.0, gain: 1.0, offset: 1.0 }
}

pub struct Learner(pub Graph<'static>);

impl Learner {
    pub fn new(device: &Device) -> Self {
        let mut graph = graph();
        let x = graph.input("x", DType::F32, &[4, 3]);
        let [labels, order] = [("labels", DType::I64), ("order", DType::I8)].map(|(name, dtype)| {
            let square = graph.input(name, dtype, &[1, 2, 2]);
            let turned = graph.transpose(square, 1, 2);
            graph.reshape(turned, &[4])
        });
        let [scale, spread, gain, offset] =
            ["scale", "spread", "gain", "offset"].map(|name| graph.input(name, DType::F32, &[]));
        let inner = graph.parameter("inner", parameter(1, &[3, 3]));
        let outer = graph.parameter("outer", parameter(2, &[3, 3]));
        let memory = graph.state("memory", parameter(3, &[4, 3]), true);
        let mean = graph.state("mean", parameter(4, &[3]), false);
        let variance = graph.state("variance", parameter_of(vec![1.0; 3], &[3]), false);

        let shifted = graph.mul(offset, inner);
        let size = graph.abs(shifted);
        let root = graph.sqrt(size);
        let penalty = graph.mean(root, &[], false);
        let mixed = graph.linear(x, inner, None);
        let sum = graph.add(mixed, memory);
        let hidden = graph.tanh(sum);
        let carried = (0..2).fold(hidden, |value, _| graph.mul(value, gain));
        graph.carry(memory, carried);
        let wide = graph.mul(hidden, spread);
        let normal = graph.batch_norm(wide, mean, variance, None, None, 0.1, 1e-5);
        let shuffled = graph.index_select(normal, 0, order);
        let dropped = graph.dropout(shuffled, 0.3, 5);
        let logits = graph.linear(dropped, outer, None);
        graph.output("logits", logits);
        let entropy = graph.cross_entropy(logits, labels);
        let scaled = (0..2).fold(entropy, |value, _| graph.mul(value, scale));
        let loss = graph.add(scaled, penalty);
        let mut options = OptimizerOptions::new(0.05);
        (options.accumulation_steps, options.guard_gradients) = (2, true);
        graph.adam(loss, &options);
        plan(&mut graph);
        graph.set_device(device).unwrap();
        Self(graph)
    }

    pub fn save(&mut self) -> &'static [u8] {
        let writer = ModelWriter::graph(&mut self.0).unwrap();
        let file = dirty(writer.size().unwrap());
        writer.write(file).unwrap();
        file
    }

    pub fn load(file: &'static [u8], device: &Device) -> Self {
        let mut graph = graph();
        let options = LoadOptions::train(&[Op::ALL]).device(device);
        Model::open(file).unwrap().load(&mut graph, &options, dirty(1 << 10), dirty(1 << 12)).unwrap();
        assert_eq!(graph.device_name(), device.name());
        Self(graph)
    }

    pub fn learn(&mut self, batch: Batch) -> Result<()> {
        let scalar = |value| tensor_of(vec![value], &[]);
        let inputs = [
            ("x", tensor_of(batch.x, &[4, 3])),
            ("labels", tensor_of(batch.labels, &[1, 2, 2])),
            ("order", tensor_of(batch.order, &[1, 2, 2])),
            ("scale", scalar(batch.scale)),
            ("spread", scalar(batch.spread)),
            ("gain", scalar(batch.gain)),
            ("offset", scalar(batch.offset)),
        ];
        let inputs = inputs.map(|(name, tensor)| (self.0.find(name).unwrap(), tensor));
        let (step, _) = self.0.step_and_loss()?;
        self.0.run(step, 4, &inputs).map(drop)
    }

    pub fn train(&mut self, seeds: std::ops::Range<u64>) {
        for seed in seeds {
            self.learn(batch(seed)).unwrap_or_else(|_| panic!("{}", self.0.error_message()));
        }
    }

    pub fn shared(&self, name: &str) -> Parameter<'static> {
        self.0.shared(self.0.find(name).unwrap()).unwrap()
    }

    pub fn on_host(&self) -> Vec<f32> {
        PERSISTENT.iter().flat_map(|name| contents(self.shared(name))).collect()
    }

    pub fn downloaded(&self) -> Vec<f32> {
        self.0.download().unwrap();
        self.on_host()
    }
}
