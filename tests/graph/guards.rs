//! A step that is stopped leaves no trace: later steps give the bits that they would have without it.

use crate::support::*;
use baretensor::{DType, Error, Graph, Node, OptimizerOptions, Parameter, Result};

/// Every kind of persistent state: weights, Adam's moments, accumulated gradients, batch-norm statistics,
/// a recurrent state and dropout's generator.
struct Learner {
    graph: Graph<'static>,
    inputs: [Node; 4],
    step: Node,
    persistent: Vec<Parameter<'static>>,
}

#[derive(Clone)]
struct Batch {
    x: Vec<f32>,
    labels: Vec<i32>,
    /// Multiplies the loss twice.
    scale: f32,
    /// The loss also gets `sqrt(|offset * weight|)`, whose gradient at 0 is NaN.
    offset: f32,
}

fn batch(seed: u64) -> Batch {
    Batch { x: noise(seed, 4 * 3), labels: vec![0, 2, 1, 1], scale: 1.0, offset: 1.0 }
}

impl Learner {
    fn new(guard_gradients: bool) -> Self {
        let persistent = vec![
            parameter(1, &[3, 3]),
            parameter(2, &[3, 3]),
            parameter(3, &[4, 3]),
            parameter(4, &[3]),
            parameter_of(vec![1.0; 3], &[3]),
        ];
        let mut graph = graph();
        let inputs = [
            graph.input("x", DType::F32, &[4, 3]),
            graph.input("labels", DType::I32, &[4]),
            graph.input("scale", DType::F32, &[]),
            graph.input("offset", DType::F32, &[]),
        ];
        let [x, labels, scale, offset] = inputs;
        let (inner, outer) =
            (graph.parameter("inner", persistent[0]), graph.parameter("outer", persistent[1]));
        let memory = graph.state("memory", persistent[2], true);
        let (mean, variance) =
            (graph.state("mean", persistent[3], false), graph.state("variance", persistent[4], false));
        let shifted = graph.mul(offset, inner);
        let size = graph.abs(shifted);
        let root = graph.sqrt(size);
        let penalty = graph.mean(root, &[], false);
        let mixed = graph.linear(x, inner, None);
        let sum = graph.add(mixed, memory);
        let hidden = graph.tanh(sum);
        graph.carry(memory, hidden);
        let normal = graph.batch_norm(hidden, mean, variance, None, None, 0.1, 1e-5);
        let dropped = graph.dropout(normal, 0.3, 5);
        let logits = graph.linear(dropped, outer, None);
        let entropy = graph.cross_entropy(logits, labels);
        let scaled = graph.mul(entropy, scale);
        let rescaled = graph.mul(scaled, scale);
        let loss = graph.add(rescaled, penalty);
        let mut options = OptimizerOptions::new(0.05);
        (options.accumulation_steps, options.guard_gradients) = (2, guard_gradients);
        let step = graph.adam(loss, &options);
        plan(&mut graph);
        Self { graph, inputs, step, persistent }
    }

    fn learn(&mut self, batch: Batch) -> Result<()> {
        let tensors = [
            tensor_of(batch.x, &[4, 3]),
            tensor_of(batch.labels, &[4]),
            tensor_of(vec![batch.scale], &[]),
            tensor_of(vec![batch.offset], &[]),
        ];
        let bindings: Vec<_> = self.inputs.into_iter().zip(tensors).collect();
        self.graph.run(self.step, 4, &bindings).map(drop)
    }
}

fn assert_leaves_no_trace(guard_gradients: bool, spoil: impl Fn(&mut Batch), error: Error, message: &str) {
    let (mut undisturbed, mut disturbed) = (Learner::new(guard_gradients), Learner::new(guard_gradients));
    let start = all_bits(&undisturbed.persistent);
    for seed in 0..6 {
        let mut bad = batch(seed + 100);
        spoil(&mut bad);
        let before = all_bits(&disturbed.persistent);
        assert_eq!(disturbed.learn(bad), Err(error));
        assert_eq!(all_bits(&disturbed.persistent), before);
        let text = disturbed.graph.error_message().to_string();
        assert!(text.contains(message), "{text}");
        undisturbed.learn(batch(seed)).unwrap();
        disturbed.learn(batch(seed)).unwrap();
    }
    let end = all_bits(&undisturbed.persistent);
    assert_eq!(all_bits(&disturbed.persistent), end);
    assert!(start.iter().zip(&end).all(|(start, end)| start != end), "every kind of state must have moved");
}

#[test]
fn a_nan_input() {
    assert_leaves_no_trace(false, |batch| batch.x[7] = f32::NAN, Error::NotFinite, "\"x\" f32[4, 3]");
}

/// Through tanh it would give a finite loss.
#[test]
fn an_infinite_input() {
    assert_leaves_no_trace(false, |batch| batch.x[11] = f32::INFINITY, Error::NotFinite, "\"x\"");
}

#[test]
fn an_infinite_loss() {
    assert_leaves_no_trace(false, |batch| batch.scale = 1e30, Error::NotFinite, "(loss");
}

#[test]
fn a_label_out_of_range() {
    for label in [3, -1, i32::MIN] {
        assert_leaves_no_trace(false, |batch| batch.labels[3] = label, Error::Label, "cross_entropy");
    }
}

#[test]
fn a_nan_gradient_under_the_gradient_guard() {
    assert_leaves_no_trace(true, |batch| batch.offset = 0.0, Error::NotFinite, "(gradient");
}

#[test]
fn without_the_gradient_guard_a_nan_gradient_stops_the_step_and_learning_goes_on() {
    let mut learner = Learner::new(false);
    for seed in 0..6 {
        assert_eq!(learner.learn(Batch { offset: 0.0, ..batch(seed) }), Err(Error::NotFinite));
        learner.learn(batch(seed)).unwrap();
    }
    let before = all_bits(&learner.persistent[..2]);
    (0..2).for_each(|seed| learner.learn(batch(seed)).unwrap());
    let after = all_bits(&learner.persistent[..2]);
    assert!(
        after.iter().zip(before).all(|(&after, before)| after != before && f32::from_bits(after).is_finite())
    );
}

#[test]
fn narrow_and_strided_float_inputs_are_checked_too() {
    let mut graph = graph();
    let samples =
        tensor_of(vec![half::f16::ONE, half::f16::NAN, half::f16::ONE, half::f16::INFINITY], &[2, 2]);
    let column = |index| samples.slice(1, index, index + 1, 1).unwrap();
    let x = graph.input_with("x", column(0).descriptor(), baretensor::InputFlags::NONE);
    let (wide, weight) = (graph.cast(x), graph.parameter("w", parameter(0, &[1])));
    let product = graph.mul(wide, weight);
    let bounded = graph.tanh(product);
    let loss = graph.sum(bounded, &[], false);
    let step = graph.sgd(loss, &OptimizerOptions::new(0.1));
    plan(&mut graph);
    assert!(graph.run(step, 2, &[(x, column(0))]).is_ok());
    assert_eq!(graph.run(step, 2, &[(x, column(1))]).err(), Some(Error::NotFinite));
}

#[test]
fn predicting_guards_a_recurrent_state_and_nothing_else() {
    let (mut graph, memory) = (graph(), parameter_of(vec![1.0], &[1]));
    let (x, state) = (graph.input("x", DType::F32, &[1]), graph.state("memory", memory, false));
    let (stateless, next) = (graph.neg(x), graph.mul(x, state));
    graph.carry(state, next);
    graph.output("", next);
    plan(&mut graph);
    let feed = |value: f32| [(x, tensor_of(vec![value], &[1]))];
    assert!(graph.run(stateless, 1, &feed(f32::NAN)).unwrap().scalar(stateless).unwrap().is_nan());
    graph.run(next, 1, &feed(1e30)).unwrap();
    for overflowing in [f32::NAN, 1e30] {
        assert_eq!(graph.run(next, 1, &feed(overflowing)).err(), Some(Error::NotFinite));
        assert_eq!(contents(memory), [1e30]);
    }
}
