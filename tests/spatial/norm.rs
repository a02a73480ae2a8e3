use crate::support::{Array, Dirty, Operand, assert_all_near, differentiate, eagerly, indices, memory};
use baretensor::ops::{self, InPlace};
use baretensor::{DType, Error, Graph, OptimizerOptions, Parameter, Result, Tensor, TensorMut};
use fastrand::Rng;

/// Large enough that groups of equal values do not amplify rounding errors.
const EPSILON: f32 = 0.01;

/// An input, its gradient, and none, one or both of a weight and a bias.
struct Case {
    x: Operand,
    gradient: Operand,
    affine: Vec<Operand>,
    affine_shape: Vec<usize>,
    /// For each element, its group and its weight.
    members: Vec<(usize, usize)>,
}

impl Case {
    fn new(rng: &mut Rng, shape: &[usize], affine_shape: &[usize], members: Vec<(usize, usize)>) -> Self {
        let affine = (0..rng.usize(..3)).map(|_| Operand::random(rng, affine_shape)).collect();
        let (x, gradient) = (Operand::random(rng, shape), Operand::random(rng, shape));
        Self { x, gradient, affine, affine_shape: affine_shape.to_vec(), members }
    }

    fn of_channels(rng: &mut Rng) -> Self {
        let shape = random_shape(rng, 2);
        Self::new(rng, &shape, &shape[1..2], indices(&shape).map(|index| (index[1], index[1])).collect())
    }

    fn operands(&self) -> Vec<&Operand> {
        [&self.x].into_iter().chain(&self.affine).collect()
    }

    fn view(&self, number: usize) -> Option<Tensor<'_>> {
        self.affine.get(number).map(Operand::view)
    }

    fn elements(&self, group: usize) -> Vec<usize> {
        (0..self.members.len()).filter(|&at| self.members[at].0 == group).collect()
    }

    /// The value and the gradients, through the whole Jacobian of each group. `given` are the moments, if
    /// they do not come from `x`.
    fn reference(&self, given: Option<&[Array; 2]>) -> [Array; 4] {
        let (x, gradient) = (self.x.array(), self.gradient.array());
        let affine: Vec<_> = self.affine.iter().map(Operand::array).collect();
        let [mut y, mut dx, mut dw, mut db] =
            [&x.shape[..], &x.shape, &self.affine_shape, &self.affine_shape].map(Array::zeros);
        for (at, &(group, place)) in self.members.iter().enumerate() {
            let elements = self.elements(group);
            let [mean, variance] = given.map_or_else(
                || moments(&x, &elements),
                |given| given.each_ref().map(|row| row.values[group]),
            );
            let deviation = (variance + f64::from(EPSILON)).sqrt();
            let standard = |at: usize| (x.values[at] - mean) / deviation;
            let weight = affine.first().map_or(1.0, |weight| weight.values[place]);
            y.values[at] = standard(at) * weight + affine.get(1).map_or(0.0, |bias| bias.values[place]);
            dw.values[place] += gradient.values[at] * standard(at);
            db.values[place] += gradient.values[at];
            let share = gradient.values[at] * weight / deviation;
            dx.values[at] += share;
            for &other in elements.iter().filter(|_| given.is_none()) {
                dx.values[other] -= share * (1.0 + standard(at) * standard(other)) / elements.len() as f64;
            }
        }
        [y, dx, dw, db]
    }
}

fn moments(x: &Array, elements: &[usize]) -> [f64; 2] {
    let mean_of = |term: &dyn Fn(f64) -> f64| {
        elements.iter().map(|&at| term(x.values[at])).sum::<f64>() / elements.len() as f64
    };
    let mean = mean_of(&|value| value);
    [mean, mean_of(&|value| (value - mean).powi(2))]
}

fn random_shape(rng: &mut Rng, least_rank: usize) -> Vec<usize> {
    (0..rng.usize(least_rank..5)).map(|_| if rng.u8(..24) == 0 { 0 } else { rng.usize(1..5) }).collect()
}

fn running_moments(rng: &mut Rng, case: &Case) -> [Operand; 2] {
    [(); 2].map(|()| Operand::with_values(rng, &case.affine_shape, false, Rng::f32))
}

#[test]
fn layer_norm_matches_the_reference_over_any_last_axes() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let shape = random_shape(rng, 1);
        let axes = rng.usize(1..=shape.len());
        let layer = &shape[shape.len() - axes..];
        let size: usize = layer.iter().product();
        let case = Case::new(
            rng,
            &shape,
            layer,
            (0..shape.iter().product()).map(|at| (at / size, at % size)).collect(),
        );
        let (expected, name) = (case.reference(None), format!("{axes} axes of {}", case.x.layout));
        let got = differentiate(&case.operands(), &case.gradient, false, &mut memory(), |graph, nodes| {
            graph.layer_norm(nodes[0], axes, nodes.get(1).copied(), nodes.get(2).copied(), EPSILON)
        });
        assert_all_near(&got, &expected, 2e-5, &name);
        let in_place = eagerly(rng, &shape, |out| {
            ops::copy(case.x.view(), out)?;
            ops::layer_norm(InPlace, axes, case.view(0), case.view(1), EPSILON, out)
        });
        in_place.assert_near(&expected[0], 2e-5, &name);
    }
}

#[test]
fn frozen_batch_norm_uses_its_moments_even_in_training() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..150 {
        let case = Case::of_channels(rng);
        let [mean, variance] = &running_moments(rng, &case);
        let (expected, name) =
            (case.reference(Some(&[mean.array(), variance.array()])), case.x.layout.to_string());
        let got = differentiate(&case.operands(), &case.gradient, true, &mut memory(), |graph, nodes| {
            let (mean, variance) = (graph.frozen("", mean.view()), graph.frozen("", variance.view()));
            graph.frozen_batch_norm(
                nodes[0],
                mean,
                variance,
                nodes.get(1).copied(),
                nodes.get(2).copied(),
                EPSILON,
            )
        });
        assert_all_near(&got, &expected, 2e-5, &name);
        let eager = eagerly(rng, case.x.layout.shape(), |out| {
            ops::frozen_batch_norm(
                case.x.view(),
                mean.view(),
                variance.view(),
                case.view(0),
                case.view(1),
                EPSILON,
                out,
            )
        });
        eager.assert_near(&expected[0], 2e-5, &name);
    }
}

#[test]
fn batch_norm_measures_the_batch_and_updates_its_states_only_in_training() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..250 {
        let case = Case::of_channels(rng);
        let count = case.elements(0).len();
        let (training, name) = (count != 1 && rng.bool(), case.x.layout.to_string());
        let mut states = running_moments(rng, &case);
        let mut running = states.each_ref().map(Operand::array);
        let expected = case.reference((!training).then_some(&running));
        let got = differentiate(&case.operands(), &case.gradient, training, &mut memory(), |graph, nodes| {
            let [mean, variance] =
                states.each_mut().map(|state| graph.state("", Parameter::new(state.view_mut()), false));
            graph.batch_norm(
                nodes[0],
                mean,
                variance,
                nodes.get(1).copied(),
                nodes.get(2).copied(),
                0.25,
                EPSILON,
            )
        });
        assert_all_near(&got, &expected, 2e-5, &name);
        for channel in (0..case.affine_shape[0]).filter(|_| training && count > 0) {
            let [mean, variance] = moments(&case.x.array(), &case.elements(channel));
            for (state, new) in running.iter_mut().zip([mean, variance * count as f64 / (count - 1) as f64]) {
                state.values[channel] += 0.25 * (new - state.values[channel]);
            }
        }
        assert_all_near(&states.each_ref().map(Operand::array), &running, 1e-6, &name);
    }
}

/// One optimiser step on up to three values of one channel. Gives the running mean and variance too.
fn train_on(values: &[f32]) -> (Result<()>, [f32; 2]) {
    let (mut storage, mut arena) = (Dirty::for_nodes(), Dirty::new(1024));
    let mut tensors = [[0f32], [1.0], [1.0]];
    let [mean, variance, weight] =
        tensors.each_mut().map(|value| Parameter::new(TensorMut::from_slice(value, &[1]).unwrap()));
    let mut graph = Graph::new(storage.bytes()).unwrap();
    let x = graph.input("x", DType::F32, &[3, 1]);
    let (mean, variance) = (graph.state("mean", mean, false), graph.state("variance", variance, false));
    let weight = graph.parameter("weight", weight);
    let normalized = graph.batch_norm(x, mean, variance, Some(weight), None, 0.5, EPSILON);
    let loss = graph.mean(normalized, &[], false);
    let step = graph.sgd(loss, &OptimizerOptions::new(0.1));
    graph.plan(arena.bytes()).unwrap();
    let batch = Tensor::from_slice(values, &[values.len(), 1]).unwrap();
    let outcome = graph.run(step, values.len(), &[(x, batch)]).map(|_| ());
    #[allow(clippy::drop_non_drop, reason = "with the feature std, a graph has a destructor")]
    drop(graph);
    (outcome, [tensors[0][0], tensors[1][0]])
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
