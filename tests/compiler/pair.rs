//! A compiled program beside a loaded graph. Both get the same seeded inputs, and must give the same answers.

use crate::files::{PREDICT, TRAIN, load};
use crate::graphs::contents;
use crate::harness::{self, Outcome, Tolerance};
use crate::net::without_passes;
use baretensor::exchange::Array;
use baretensor::exchange::compiler::{CompileOptions, Instance, Port, Program};
use baretensor::format::Model;
use baretensor::{DType, Descriptor, Error, Graph, Node, Tensor, TensorMut, ops};
use fastrand::Rng;

/// How far the passes may move any output, loss, parameter or state, in the few steps that these tests take.
/// The worst in 2,500 random graphs is a fifteenth of it.
pub const PASSES: Tolerance = Tolerance { relative: 1e-5, absolute: 1e-5 };
/// A model with several outputs has a group of this name, so that one run of its graph gives them all.
pub const ALL_OUTPUTS: &str = "all";
/// Integer inputs are drawn below this.
pub const CLASSES: usize = 3;

/// An input's whole buffer, and the rows of it that a run uses.
pub struct Input {
    pub name: String,
    pub buffer: Array,
    layout: Descriptor,
    rows: Option<usize>,
}

impl Input {
    /// The buffer that firmware passes to predict.
    pub fn bytes_for(&self, port: &Port) -> Vec<u8> {
        let mut bytes = Array::zeros(DType::U8, &[port.layout.required_bytes()]).unwrap();
        ops::copy(self.tensor(), &mut TensorMut::wrap(bytes.as_bytes_mut(), port.layout).unwrap()).unwrap();
        bytes.as_bytes().to_vec()
    }

    pub fn tensor(&self) -> Tensor<'_> {
        let whole = Tensor::wrap(self.buffer.as_bytes(), self.layout).unwrap();
        self.rows.map_or(whole, |rows| whole.slice(0, 0, rows as isize, 1).unwrap())
    }
}

pub struct Pair {
    pub graph: Graph<'static>,
    pub program: &'static Program,
    pub instance: Instance<&'static Program>,
    /// The graph's file.
    reference: Model<'static>,
    /// `None` asks for the same bits.
    tolerance: Option<Tolerance>,
    random: Rng,
}

pub fn plain(tensor: Tensor) -> harness::Array {
    let bytes = Array::copy_of(tensor).unwrap().as_bytes().to_vec();
    harness::Array { dtype: tensor.descriptor().dtype(), shape: tensor.shape().to_vec(), bytes }
}

impl Pair {
    /// The graph is loaded from the same file, with the same choices.
    pub fn new(file: Model<'static>, options: &CompileOptions) -> Outcome<Self> {
        let only = options.training.iter().flat_map(|training| &training.only);
        let only: Vec<&str> = only.map(String::as_str).collect();
        let mut loading = if options.training.is_some() { TRAIN } else { PREDICT };
        loading = options.batch.map_or(loading, |batch| loading.batch(batch));
        loading = if only.is_empty() { loading } else { loading.only(&only) };
        let tolerance = (!options.without_passes).then_some(PASSES);
        Self::of(Program::compile(&file, options)?, file, load(file, &loading), tolerance)
    }

    /// The graph is that of `by_hand`, which records what the options ask for.
    pub fn against(by_hand: Model<'static>, file: Model, options: &CompileOptions) -> Outcome<Self> {
        let is_exact = options.without_passes && options.batch.is_none();
        Self::of(
            Program::compile(&file, options)?,
            by_hand,
            load(by_hand, &TRAIN),
            (!is_exact).then_some(PASSES),
        )
    }

    fn of(
        program: Program,
        reference: Model<'static>,
        graph: Graph<'static>,
        tolerance: Option<Tolerance>,
    ) -> Outcome<Self> {
        let program = &*Box::leak(Box::new(program));
        Ok(Self {
            graph,
            program,
            instance: Instance::new(program)?,
            reference,
            tolerance,
            random: Rng::with_seed(1),
        })
    }

    fn node(&self, name: &str) -> Node {
        self.graph.find(name).unwrap_or_else(|_| panic!("the graph has no {name:?}"))
    }

    /// Fresh values for these ports, in the layouts that the graph has for them.
    pub fn draw(&mut self, ports: &[Port], samples: usize) -> Vec<Input> {
        let draw = |port: &Port| {
            let layout = self.graph.descriptor(self.node(&port.name)).unwrap();
            let (dtype, random) = (layout.dtype(), &mut self.random);
            let value = |_| match dtype {
                DType::Bool => f32::from(random.bool()),
                DType::F16 | DType::BF16 | DType::F32 | DType::F64 => 2.0 * random.f32() - 1.0,
                _ => random.usize(..CLASSES) as f32,
            };
            let values: Vec<f32> = (0..layout.required_bytes() / dtype.size()).map(value).collect();
            let values = Array::copy_of(Tensor::from_slice(&values, &[values.len()]).unwrap()).unwrap();
            let rows = (port.is_batched && layout.shape()[0] > samples).then_some(samples);
            Input { name: port.name.clone(), buffer: values.cast(dtype).unwrap(), layout, rows }
        };
        ports.iter().map(draw).collect()
    }

    pub fn draw_batch(&mut self, samples: usize) -> Vec<Input> {
        self.draw(self.program.train_inputs().unwrap().0, samples)
    }

    /// The values of `results` after the graph has run `entry`.
    fn run(
        &mut self,
        entry: Node,
        samples: usize,
        inputs: &[Input],
        results: &[Node],
    ) -> baretensor::Result<Vec<harness::Array>> {
        let bound: Vec<_> = inputs.iter().map(|input| (self.node(&input.name), input.tensor())).collect();
        let layouts: Vec<_> = results.iter().map(|&node| self.graph.descriptor(node).unwrap()).collect();
        let run = self.graph.run(entry, samples, &bound)?;
        let value = |(&node, layout): (&Node, Descriptor)| {
            // A view of a parameter or a state can only be copied. It has all of its rows, or those of the samples.
            run.read(node).map(plain).or_else(|_| {
                let (mut shape, mut out) =
                    (layout.shape().to_vec(), Array::zeros(layout.dtype(), layout.shape())?);
                if run.copy_to(node, &mut out.view_mut()).is_err() {
                    shape[0] = samples;
                    out = Array::zeros(layout.dtype(), &shape)?;
                    run.copy_to(node, &mut out.view_mut())?;
                }
                Ok(plain(out.view()))
            })
        };
        results.iter().zip(layouts).map(value).collect()
    }

    fn require_same(&self, actual: &harness::Array, expected: &harness::Array, what: &str) -> Outcome {
        match self.tolerance {
            Some(tolerance) => actual.require_near(expected, tolerance, what),
            None => actual.require_bits(expected, what),
        }
    }

    /// The names of the graph's parameters and states that the program has too.
    pub fn persistents(&self) -> Vec<&'static str> {
        self.reference
            .tensors()
            .map(|(name, _)| name)
            .filter(|name| self.instance.read(name).is_ok())
            .collect()
    }

    /// Every parameter and state agrees. One that the program has left out must not have changed in the graph.
    pub fn require_same_tensors(&self) -> Outcome {
        for (name, first) in self.reference.tensors() {
            let Ok(shared) = self.graph.find(name).and_then(|node| self.graph.shared(node)) else { continue };
            let values = contents(shared);
            let expected = harness::Array::from_fn(shared.descriptor().shape(), |index| values[index]);
            match self.instance.read(name) {
                Ok(actual) => self.require_same(&plain(actual), &expected, name)?,
                Err(_) if plain(first).bytes.starts_with(&expected.bytes) => {}
                Err(_) => return Err(format!("{name} has changed only in the graph").into()),
            }
        }
        Ok(())
    }

    /// Takes a step in both, and gives the program's loss, or the error that both gave.
    pub fn train_on(&mut self, samples: usize, inputs: &[Input]) -> Outcome<baretensor::Result<f32>> {
        let (step, loss) = self.graph.step_and_loss()?;
        let expected = self.run(step, samples, inputs, &[loss]);
        let actual = self.instance.train(samples, &inputs.iter().map(Input::tensor).collect::<Vec<_>>());
        match (actual, expected) {
            (Ok(actual), Ok(expected)) => {
                let actual = harness::Array::from_fn(&expected[0].shape, |_| actual);
                self.require_same(&actual, &expected[0], &format!("the loss of {samples} samples"))?;
            }
            (actual, expected) if actual.err() == expected.as_ref().err().copied() => {}
            (actual, expected) => {
                return Err(
                    format!("{samples} samples give {actual:?}, and in the graph {expected:?}").into()
                );
            }
        }
        Ok(actual)
    }

    pub fn train(&mut self, samples: usize) -> Outcome<baretensor::Result<f32>> {
        let inputs = self.draw_batch(samples);
        let loss = self.train_on(samples, &inputs)?;
        self.require_same_tensors().map(|()| loss)
    }

    /// One sample to predict, unless the graph needs a full batch for that.
    pub fn draw_sample(&mut self) -> (usize, Vec<Input>) {
        let (ports, entry) = (self.program.predict_ports().unwrap().0, self.predicting_entry());
        let samples = if self.takes(entry, 1) { 1 } else { self.largest(entry) };
        (samples, self.draw(ports, samples))
    }

    fn predicting_entry(&self) -> Node {
        let first = &self.program.predict_ports().unwrap().1[0].name;
        self.graph.find(ALL_OUTPUTS).unwrap_or_else(|_| self.node(first))
    }

    /// The graph's largest batch for this entry.
    fn largest(&mut self, entry: Node) -> usize {
        (1..=self.reference.largest_batch()).rev().find(|&batch| self.takes(entry, batch)).unwrap_or(1)
    }

    /// Nothing runs, since the batch is checked before an input is found to be unbound.
    fn takes(&mut self, entry: Node, batch: usize) -> bool {
        self.graph.run(entry, batch, &[]).err() != Some(Error::Batch)
    }

    /// Predicts in both, and gives the program's outputs, or the error that both gave.
    pub fn predict_on(
        &mut self,
        samples: usize,
        inputs: &[Input],
    ) -> Outcome<baretensor::Result<Vec<Array>>> {
        let ports = self.program.predict_ports().unwrap().1;
        let results: Vec<Node> = ports.iter().map(|port| self.node(&port.name)).collect();
        let expected = self.run(self.predicting_entry(), samples, inputs, &results);
        let actual = self.instance.predict(&inputs.iter().map(Input::tensor).collect::<Vec<_>>());
        let errors = (actual.as_ref().err(), expected.as_ref().err());
        if errors.0 != errors.1 {
            return Err(format!("predicting gives {:?}, and in the graph {:?}", errors.0, errors.1).into());
        }
        for ((actual, expected), port) in actual.iter().flatten().zip(expected.iter().flatten()).zip(ports) {
            self.require_same(&plain(actual.view()), expected, &port.name)?;
        }
        self.require_same_tensors().map(|()| actual)
    }

    fn predict(&mut self) -> Outcome {
        if self.program.predict_ports().is_some() {
            let (samples, inputs) = self.draw_sample();
            self.predict_on(samples, &inputs)??;
        }
        Ok(())
    }

    /// Predicts, trains on a full batch and on every batch from 1 up, and predicts again. Only a short batch may fail.
    pub fn exercise(&mut self) -> Outcome {
        self.predict()?;
        if let Some((_, batches)) = self.program.train_inputs() {
            let (most, (step, _)) = (*batches.end(), self.graph.step_and_loss()?);
            if most != self.largest(step) {
                return Err(format!("a step takes {most} samples, unlike the graph's").into());
            }
            for samples in [most].into_iter().chain(1..=most) {
                match self.train(samples)? {
                    Err(Error::Batch) if !batches.contains(&samples) => {}
                    outcome => _ = outcome?,
                }
            }
        }
        self.predict()
    }
}

/// Exercises the file with the passes off and on, and gives those two programs.
#[track_caller]
pub fn agree(file: Model<'static>, options: &CompileOptions) -> [&'static Program; 2] {
    let exercised = |options: &CompileOptions| {
        let outcome = Pair::new(file, options).and_then(|mut pair| pair.exercise().map(|()| pair.program));
        outcome.map_err(|error| format!("{options:?}: {error}"))
    };
    [exercised(&without_passes(options)).unwrap(), exercised(options).unwrap()]
}
