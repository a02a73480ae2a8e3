use super::{Answers, check, expected, noise};
use crate::harness::{Array, Backend, Case, groups, with_graph};
use baretensor::ops::{self, InPlace};
use baretensor::{DType, Error, Graph, OptimizerOptions, Parameter, Result, Tensor, TensorMut};
use fastrand::Rng;
use serde_json::{Value, json};

/// Large enough that groups of equal values do not amplify rounding errors.
const EPSILON: f32 = 0.01;

/// An input, its gradient, and none, one or both of a weight and a bias.
struct Norm {
    x: Array,
    gradient: Array,
    /// A batch norm's running mean and variance.
    running: Vec<Array>,
    affine: Vec<Array>,
    /// For each element, its group and its weight.
    members: Vec<(usize, usize)>,
}

impl Norm {
    /// Each group spans `group_axes`, and the weights vary along `affine_axes`.
    fn new(rng: &mut Rng, shape: &[usize], group_axes: &[i32], affine_axes: &[i32]) -> Self {
        let affine_shape: Vec<_> = affine_axes.iter().map(|&axis| shape[axis as usize]).collect();
        let affine = (0..rng.usize(..3)).map(|_| noise(rng, &affine_shape)).collect();
        let places = groups(shape, &axes_but(shape, affine_axes));
        let members = groups(shape, group_axes).into_iter().zip(places).collect();
        Self { x: noise(rng, shape), gradient: noise(rng, shape), running: Vec::new(), affine, members }
    }

    fn of_channels(rng: &mut Rng) -> Self {
        let shape = random_shape(rng, 2);
        let running = (0..2).map(|_| Array::from_fn(&shape[1..2], |_| rng.f32())).collect();
        Self { running, ..Self::new(rng, &shape, &axes_but(&shape, &[1]), &[1]) }
    }

    fn elements(&self, group: usize) -> Vec<usize> {
        (0..self.members.len()).filter(|&at| self.members[at].0 == group).collect()
    }

    /// The value and the gradients, through the whole Jacobian of each group. The moments come from `x` if it
    /// `measures` them, and are otherwise the running ones.
    fn reference(&self, measures: bool) -> Answers {
        let (x, gradient) = (self.x.doubles(), self.gradient.doubles());
        let [running, affine]: [Vec<_>; 2] =
            [&self.running, &self.affine].map(|list| list.iter().map(Array::doubles).collect());
        let weights = affine.first().map_or(x.len(), Vec::len);
        let [mut y, mut dx, mut dw, mut db] =
            [x.len(), x.len(), weights, weights].map(|count| vec![0.0; count]);
        for (at, &(group, place)) in self.members.iter().enumerate() {
            let elements = self.elements(group);
            let [mean, variance] =
                if measures { moments(&x, &elements) } else { [running[0][group], running[1][group]] };
            let deviation = (variance + f64::from(EPSILON)).sqrt();
            let standard = |at: usize| (x[at] - mean) / deviation;
            let weight = affine.first().map_or(1.0, |weight| weight[place]);
            y[at] = standard(at) * weight + affine.get(1).map_or(0.0, |bias| bias[place]);
            dw[place] += gradient[at] * standard(at);
            db[place] += gradient[at];
            let share = gradient[at] * weight / deviation;
            dx[at] += share;
            for &other in elements.iter().filter(|_| measures) {
                dx[other] -= share * (1.0 + standard(at) * standard(other)) / elements.len() as f64;
            }
        }
        Answers(y, vec![(0, dx), (running.len() + 1, dw), (running.len() + 2, db)])
    }

    fn case(self, op: &str, arguments: Value, measures: bool) -> Case {
        let answers = self.reference(measures);
        answers.case(op, [vec![self.x], self.running, self.affine].concat(), arguments, self.gradient, 2e-5)
    }
}

fn moments(x: &[f64], elements: &[usize]) -> [f64; 2] {
    let mean_of = |term: &dyn Fn(f64) -> f64| {
        elements.iter().map(|&at| term(x[at])).sum::<f64>() / elements.len() as f64
    };
    let mean = mean_of(&|value| value);
    [mean, mean_of(&|value| (value - mean).powi(2))]
}

fn axes_but(shape: &[usize], axes: &[i32]) -> Vec<i32> {
    (0..shape.len() as i32).filter(|axis| !axes.contains(axis)).collect()
}

fn random_shape(rng: &mut Rng, least_rank: usize) -> Vec<usize> {
    (0..rng.usize(least_rank..5)).map(|_| if rng.u8(..24) == 0 { 0 } else { rng.usize(1..5) }).collect()
}

#[test]
fn layer_norm_matches_the_reference_over_any_last_axes() {
    check(1, 200, |rng| {
        let shape = random_shape(rng, 1);
        let axes: Vec<_> = (rng.i32(0..shape.len() as i32)..shape.len() as i32).collect();
        Norm::new(rng, &shape, &axes, &axes).case("layer_norm", json!([axes.len(), EPSILON]), true)
    });
}

#[test]
fn frozen_batch_norm_uses_its_moments_even_in_training() {
    check(2, 150, |rng| Case {
        training: true,
        ..Norm::of_channels(rng).case("frozen_batch_norm", json!([EPSILON]), false)
    });
}

#[test]
fn batch_norm_measures_the_batch_and_updates_its_states_only_in_training() {
    check(3, 250, |rng| {
        let norm = Norm::of_channels(rng);
        let count = norm.elements(0).len();
        let training = count != 1 && rng.bool();
        let mut running = [0, 1].map(|state| norm.running[state].doubles());
        for channel in (0..norm.x.shape[1]).filter(|_| training && count > 0) {
            let [mean, variance] = moments(&norm.x.doubles(), &norm.elements(channel));
            for (state, new) in running.iter_mut().zip([mean, variance * count as f64 / (count - 1) as f64]) {
                state[channel] += 0.25 * (new - state[channel]);
            }
        }
        let states = (1..).zip(running.map(|state| expected(&[state.len()], &state, 1e-6))).collect();
        Case { training, states, ..norm.case("batch_norm", json!([0.25, EPSILON]), training) }
    });
}

/// One optimiser step on up to three values of one channel. Gives the running mean and variance too.
fn train_on(values: &[f32]) -> (Result<()>, [f32; 2]) {
    let mut tensors = [[0f32], [1.0], [1.0]];
    let [mean, variance, weight] =
        tensors.each_mut().map(|value| Parameter::new(TensorMut::from_slice(value, &[1]).unwrap()));
    let record = |graph: &mut _| {
        let x = Graph::input(graph, "x", DType::F32, &[3, 1]);
        let (mean, variance) = (graph.state("mean", mean, false), graph.state("variance", variance, false));
        let weight = graph.parameter("weight", weight);
        let normalized = graph.batch_norm(x, mean, variance, Some(weight), None, 0.5, EPSILON);
        let loss = graph.mean(normalized, &[], false);
        (x, graph.sgd(loss, &OptimizerOptions::new(0.1)))
    };
    let batch = Tensor::from_slice(values, &[values.len(), 1]).unwrap();
    let outcome = with_graph(&Backend::CPU, record, &mut Default::default(), |graph, (x, step)| {
        Ok(graph.run(step, values.len(), &[(x, batch)]).map(drop))
    });
    (outcome.unwrap(), [tensors[0][0], tensors[1][0]])
}

#[test]
fn a_short_batch_has_its_own_statistics() {
    assert_eq!(train_on(&[1.0, 5.0]), (Ok(()), [1.5, 4.5]));
}

#[test]
fn one_value_a_channel_cannot_train() {
    assert_eq!(train_on(&[3.0]), (Err(Error::Batch), [0.0, 1.0]));
}

#[test]
fn statistics_that_overflow_stop_the_step() {
    assert_eq!(train_on(&[1e30, -1e30, 0.0]), (Err(Error::NotFinite), [0.0, 1.0]));
}

#[test]
fn a_large_mean_does_not_swamp_the_variance() {
    let mut values = [4095f32, 4097.0];
    ops::layer_norm(InPlace, 1, None, None, 0.0, &mut TensorMut::from_slice(&mut values, &[2]).unwrap())
        .unwrap();
    assert_eq!(values, [-1.0, 1.0]);
}
