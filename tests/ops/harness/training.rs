//! Whole models and optimiser settings, followed step by step.

use super::array::{Array, Tolerance};
use super::fixture::{Fixture, float, items, size, text};
use super::memory::{Buffer, Layout};
use super::models::Net;
use super::{Backend, Outcome, check_all, explained, require_value, with_graph};
use baretensor::{Graph, InputFlags, Node, OptimizerOptions, Parameter, Tensor};
use serde_json::Value;
use std::collections::BTreeMap;

/// A model's error adds up over its layers and steps, so it may be this many times one op's.
pub const LENIENCE: f32 = 10.0;

type Named = BTreeMap<String, Array>;

/// One model under one optimiser, with PyTorch's answers.
pub struct Training {
    pub name: String,
    model: String,
    algorithm: String,
    options: OptimizerOptions,
    /// Inputs and targets, used in turn. The first has the largest batch.
    pub batches: Vec<Vec<Array>>,
    /// The learning rate and the loss of each step.
    pub rates: Vec<f32>,
    pub losses: Vec<f32>,
    /// The loss on the first batch, after the last step and not training.
    predicting_loss: Array,
    before: Named,
    /// The first gradients of the tensors that are trained.
    gradients: Named,
    pub after: Named,
}

impl std::fmt::Display for Training {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}

fn options(record: &Value) -> OptimizerOptions {
    let mut options = OptimizerOptions::new(float(&record["rates"][0]));
    for (name, value) in record["options"].as_object().unwrap() {
        match name.as_str() {
            "momentum" => options.momentum = float(value),
            "beta1" => options.beta1 = float(value),
            "beta2" => options.beta2 = float(value),
            "epsilon" => options.epsilon = float(value),
            "weight_decay" => options.weight_decay = float(value),
            "max_gradient_norm" => options.max_gradient_norm = float(value),
            "accumulation_steps" => options.accumulation_steps = size(value) as u32,
            "guard_gradients" => options.guard_gradients = value == true,
            _ => panic!("no option is called {name}"),
        }
    }
    options
}

pub fn table() -> Vec<Training> {
    let fixture = Fixture::read("graph_training");
    let named = |tensors: &Value| {
        tensors
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, tensor)| (name.clone(), fixture.array(tensor)))
            .collect()
    };
    let training = |record: &Value| Training {
        name: text(&record["name"]),
        model: text(&record["model"]),
        algorithm: text(&record["algorithm"]),
        options: options(record),
        batches: items(&record["batches"]).iter().map(|batch| fixture.arrays(batch)).collect(),
        rates: items(&record["rates"]).iter().map(float).collect(),
        losses: fixture.array(&record["losses"]).floats(),
        predicting_loss: fixture.array(&record["predicting_loss"]),
        before: named(&record["before"]),
        gradients: named(&record["gradients"]),
        after: named(&record["after"]),
    };
    fixture.records.iter().map(training).collect()
}

/// Checks the first gradients, each step's loss, and the final weights and states, with the model's tensors
/// and its inputs in each layout.
pub fn check(backend: &Backend, trainings: &[Training], layouts: &[Layout]) {
    let Tolerance { relative, absolute } = backend.tolerance;
    let tolerance = Tolerance { relative: relative * LENIENCE, absolute: absolute * LENIENCE };
    let backend = &Backend { tolerance, ..*backend };
    check_all(
        trainings,
        |_| layouts.to_vec(),
        |training, &layout| {
            training.check_gradients(backend, layout)?;
            training.check_steps(backend, layout)
        },
    );
}

struct Recorded<'a> {
    inputs: [Node; 2],
    tensors: BTreeMap<&'a str, Node>,
    loss: Node,
}

impl Recorded<'_> {
    fn bind<'b>(&self, batch: &'b [Buffer; 2]) -> [(Node, Tensor<'b>); 2] {
        [0, 1].map(|position| (self.inputs[position], batch[position].tensor()))
    }
}

impl Training {
    fn lay_out_tensors(&self, layout: Layout) -> Vec<Buffer> {
        (self.before.values().zip(0..))
            .map(|(array, position)| Buffer::new(array, layout.of(position).writable()))
            .collect()
    }

    fn lay_out_batch(&self, step: usize, layout: Layout) -> (usize, [Buffer; 2]) {
        let (batch, largest) = (&self.batches[step % self.batches.len()], self.batches[0][0].shape[0]);
        let lay_out =
            |position: usize| Buffer::for_batch(&batch[position], layout.of(position + 1), Some(largest));
        (batch[0].shape[0], [0, 1].map(lay_out))
    }

    fn record<'a>(&'a self, graph: &mut Graph<'a>, shared: &[Parameter<'a>], layout: Layout) -> Recorded<'a> {
        let (_, [x, target]) = self.lay_out_batch(0, layout);
        let inputs = [("x", x), ("target", target)]
            .map(|(name, buffer)| graph.input_with(name, &buffer.largest, InputFlags::NONE));
        let leaf = |(name, &tensor): (&'a String, &Parameter<'a>)| {
            let node = match name.as_str() {
                "hidden" | "cell" => graph.state(name, tensor, true),
                _ if name.contains(".running_") => graph.state(name, tensor, false),
                _ if self.gradients.contains_key(name) => graph.parameter(name, tensor),
                _ => graph.frozen(name, tensor),
            };
            (name.as_str(), node)
        };
        let tensors = self.before.keys().zip(shared).map(leaf).collect();
        let loss = Net { graph, tensors: &tensors }.loss(&self.model, inputs[0], inputs[1]);
        Recorded { inputs, tensors, loss }
    }

    fn optimize(&self, graph: &mut Graph, loss: Node) -> Node {
        match self.algorithm.as_str() {
            "sgd" => graph.sgd(loss, &self.options),
            "adam" => graph.adam(loss, &self.options),
            _ => graph.adamw(loss, &self.options),
        }
    }

    /// Lends the graph as it is before the first step.
    #[allow(dead_code, reason = "it serves the compiler's tests")]
    pub fn with_graph<T>(&self, layout: Layout, visit: impl FnOnce(&mut Graph) -> T) -> Outcome<T> {
        let mut buffers = self.lay_out_tensors(layout);
        let shared = share(&mut buffers);
        let record = |graph: &mut _| {
            let loss = self.record(graph, &shared, layout).loss;
            self.optimize(graph, loss)
        };
        with_graph(&Backend::CPU, record, &mut Default::default(), |graph, _| Ok(visit(graph)))
    }

    fn check_gradients(&self, backend: &Backend, layout: Layout) -> Outcome {
        let mut buffers = self.lay_out_tensors(layout);
        let shared = share(&mut buffers);
        let record = |graph: &mut _| {
            let model = self.record(graph, &shared, layout);
            let backward = graph.backward(model.loss, None, true);
            let gradients: Vec<_> =
                self.gradients.keys().map(|name| graph.gradient(model.tensors[name.as_str()])).collect();
            (model, backward, gradients)
        };
        with_graph(backend, record, &mut Default::default(), |graph, (model, backward, gradients)| {
            let (rows, batch) = self.lay_out_batch(0, layout);
            let outcome = graph.run(backward, rows, &model.bind(&batch)).map(|run| {
                gradients.iter().zip(&self.gradients).try_for_each(|(&node, (name, expected))| {
                    require_value(&run, node, expected, backend.tolerance, &format!("the gradient of {name}"))
                })
            });
            explained(outcome, graph)?
        })
    }

    fn check_steps(&self, backend: &Backend, layout: Layout) -> Outcome {
        let mut buffers = self.lay_out_tensors(layout);
        let shared = share(&mut buffers);
        let record = |graph: &mut _| {
            let model = self.record(graph, &shared, layout);
            let step = self.optimize(graph, model.loss);
            (model, step)
        };
        with_graph(backend, record, &mut Default::default(), |graph, (model, step)| {
            for (index, (&rate, &expected)) in self.rates.iter().zip(&self.losses).enumerate() {
                let (rows, batch) = self.lay_out_batch(index, layout);
                graph.set_learning_rate(rate)?;
                let loss = graph.run(step, rows, &model.bind(&batch)).and_then(|run| run.scalar(model.loss));
                let loss = explained(loss, graph)?;
                if !backend.tolerance.accepts(loss, expected) {
                    return Err(format!("the loss of step {index} is {loss}, not {expected}").into());
                }
            }
            let (rows, batch) = self.lay_out_batch(0, layout);
            let outcome = graph.run(model.loss, rows, &model.bind(&batch)).map(|run| {
                require_value(
                    &run,
                    model.loss,
                    &self.predicting_loss,
                    backend.tolerance,
                    "the loss when predicting",
                )
            });
            explained(outcome, graph)??;
            explained((backend.fetch)(graph), graph)
        })?;
        buffers.iter().zip(&self.after).try_for_each(|(buffer, (name, expected))| {
            let changes = self.before[name].bytes != expected.bytes;
            buffer.read()?.require_near(
                expected,
                if changes { backend.tolerance } else { Tolerance::EXACT },
                name,
            )
        })
    }
}

fn share(buffers: &mut [Buffer]) -> Vec<Parameter<'_>> {
    buffers.iter_mut().map(|buffer| Parameter::new(buffer.tensor_mut())).collect()
}
