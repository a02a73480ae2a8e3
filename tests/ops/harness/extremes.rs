//! Values near the end of f32's range: in squares, and in training steps. Both are seeded, against f64.

use super::accuracy::{assert_within, evaluate};
use super::{Array, Backend, Layout, Outcome, with_graph};
use baretensor::{DType, Error, Graph, Node, OptimizerOptions, Parameter, Tensor, TensorMut};
use fastrand::Rng;

pub fn check_squares(backend: &Backend) {
    for seed in 0..20 {
        let random = &mut Rng::with_seed(seed);
        let count = random.usize(200..2000);
        // Either one square overflows, or only the sum of all of them.
        let x = Array::from_fn(&[count], |index| match seed % 2 {
            0 if index == 7 => 1e20,
            0 => random.f32(),
            _ => 3e19 * (random.f32() - 0.5),
        });
        let values = x.doubles();
        let mean_square =
            |centre: f64| values.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / count as f64;
        let (mean, what) = (values.iter().sum::<f64>() / count as f64, format!("seed {seed}"));
        let variance =
            evaluate(backend, &[&x], Layout::Dense, |graph, x| graph.variance(x[0], &[], 0, false));
        assert_within(8.0, &variance, [mean_square(mean)], &what);
        let zeros = Array::from_fn(&[count], |_| 0.0);
        let loss = evaluate(backend, &[&x, &zeros], Layout::Dense, |graph, x| graph.mse_loss(x[0], x[1]));
        assert_within(8.0, &loss, [mean_square(0.0)], &what);
    }
    let signs = Array::from_fn(&[64], |index| [1e30, -1e30][index % 2]);
    let normal =
        evaluate(backend, &[&signs], Layout::Dense, |graph, x| graph.layer_norm(x[0], 1, None, None, 1e-5));
    assert_within(4.0, &normal, signs.doubles().iter().map(|x| x.signum()), "layer norm");
    let variance =
        evaluate(backend, &[&signs], Layout::Dense, |graph, x| graph.variance(x[0], &[], 0, false));
    assert_eq!(variance, [f32::INFINITY]);
    let largest = Array::from_fn(&[100], |_| f32::MAX);
    assert_eq!(
        evaluate(backend, &[&largest], Layout::Dense, |graph, x| graph.mean(x[0], &[], false)),
        [f32::MAX]
    );
}

/// Two parameters of this many weights: a whole turn of every kernel, and a tail.
const WEIGHTS: usize = 19;
type Values = [f64; 2 * WEIGHTS];

/// PyTorch's documented formulas.
#[derive(Clone)]
struct Reference {
    options: OptimizerOptions,
    is_adam: bool,
    weights: Values,
    first: Values,
    second: Values,
    sum: Values,
    pending: u32,
    updates: i32,
}

impl Reference {
    /// Gives the largest value that an f32 would have had to hold.
    fn step(&mut self, gradient: &Values) -> f64 {
        let options = self.options;
        let steps = f64::from(options.accumulation_steps);
        let kept = if self.pending == 0 { 0.0 } else { 1.0 };
        self.sum = std::array::from_fn(|at| kept * self.sum[at] + gradient[at]);
        self.pending = (self.pending + 1) % options.accumulation_steps;
        if self.pending == 0 {
            let norm = self.sum.iter().map(|sum| (sum / steps).powi(2)).sum::<f64>().sqrt();
            let limit = f64::from(options.max_gradient_norm);
            let scale = if limit == 0.0 { 1.0 } else { (limit / (norm + 1e-6)).min(1.0) };
            self.updates += 1;
            (0..2 * WEIGHTS).for_each(|at| self.update(at, self.sum[at] / steps * scale));
        }
        let values =
            [self.weights, self.first, self.second, self.sum, gradient.map(|value| 2.0 * steps * value)];
        values.as_flattened().iter().fold(0.0, |largest, value| largest.max(value.abs()))
    }

    fn update(&mut self, at: usize, gradient: f64) {
        let OptimizerOptions { learning_rate, momentum, beta1, beta2, epsilon, .. } = self.options;
        let [rate, momentum, beta1, beta2, epsilon] =
            [learning_rate, momentum, beta1, beta2, epsilon].map(f64::from);
        let (first, second) = (&mut self.first[at], &mut self.second[at]);
        if self.is_adam {
            *first = beta1 * *first + (1.0 - beta1) * gradient;
            *second = beta2 * *second + (1.0 - beta2) * gradient * gradient;
            let size = (*second / (1.0 - beta2.powi(self.updates))).sqrt() + epsilon;
            self.weights[at] -= rate * *first / (1.0 - beta1.powi(self.updates)) / size;
        } else {
            *first = momentum * *first + gradient;
            self.weights[at] -= rate * *first;
        }
    }
}

/// Takes a step whose loss is 0 and whose gradients are `factors[0] * factors[1]`, and gives the weights too.
type Step<'s> = dyn FnMut([[f32; 2 * WEIGHTS]; 2]) -> Outcome<(Result<(), Error>, Values)> + 's;

fn with_steps(
    backend: &Backend,
    is_adam: bool,
    options: &OptimizerOptions,
    train: impl FnOnce(&mut Step) -> Outcome,
) {
    let mut weights = [[0.0f32; WEIGHTS]; 2];
    let parameters =
        weights.each_mut().map(|values| Parameter::new(TensorMut::from_slice(values, &[WEIGHTS]).unwrap()));
    let mut memory = Default::default();
    with_graph(
        backend,
        |graph| {
            let leaves = parameters.map(|parameter| graph.parameter("", parameter));
            record_step(graph, leaves, is_adam, options)
        },
        &mut memory,
        |graph, (inputs, step)| {
            train(&mut |factors| {
                let bind =
                    |at: usize| (inputs[at], Tensor::from_slice(&factors[at], &[1, 2 * WEIGHTS]).unwrap());
                let outcome = graph.run(step, 1, &[bind(0), bind(1)]).map(drop);
                (backend.fetch)(graph)?;
                let mut found = [[0.0f32; WEIGHTS]; 2];
                for (parameter, values) in parameters.iter().zip(&mut found) {
                    parameter.copy_to(&mut TensorMut::from_slice(values, &[WEIGHTS])?)?;
                }
                Ok((outcome, std::array::from_fn(|at| found.as_flattened()[at].into())))
            })
        },
    )
    .unwrap()
}

fn record_step(
    graph: &mut Graph,
    leaves: [Node; 2],
    is_adam: bool,
    options: &OptimizerOptions,
) -> ([Node; 2], Node) {
    let factors = [(); 2].map(|()| graph.input("", DType::F32, &[1, 2 * WEIGHTS]));
    let weights = graph.concat(&leaves, 0);
    let fixed = graph.stop_gradient(weights);
    let zeros = graph.sub(weights, fixed);
    let product = factors.iter().fold(zeros, |product, &factor| graph.mul(product, factor));
    let loss = graph.sum(product, &[], false);
    (factors, if is_adam { graph.adam(loss, options) } else { graph.sgd(loss, options) })
}

pub fn check_steps(backend: &Backend, seeds: u64) {
    with_steps(backend, true, &OptimizerOptions::new(0.01), |step| {
        let mut take = |gradient| step([[gradient; 2 * WEIGHTS], [1.0; 2 * WEIGHTS]]);
        assert_eq!(take(1e21)?, (Err(Error::NotFinite), [0.0; 2 * WEIGHTS]));
        take(1e20)?.0?;
        let weights = (0..10).map(|_| take(1.0).unwrap().1).last().unwrap();
        assert!(weights.iter().all(|weight| (weight + 0.04357).abs() < 1e-5), "{weights:?}");
        Ok(())
    });

    let mut refusals = 0;
    for seed in 0..seeds {
        let random = &mut Rng::with_seed(seed);
        let (is_adam, mut options) = (random.bool(), OptimizerOptions::new(0.01));
        options.momentum = if random.bool() { 0.9 } else { 0.0 };
        options.max_gradient_norm = if random.u8(..3) == 0 { 1.0 } else { 0.0 };
        (options.accumulation_steps, options.guard_gradients) = (random.u32(1..3), random.bool());
        let zeros = [0.0; 2 * WEIGHTS];
        let mut reference = Some(Reference {
            options,
            is_adam,
            weights: zeros,
            first: zeros,
            second: zeros,
            sum: zeros,
            pending: 0,
            updates: 0,
        });
        with_steps(backend, is_adam, &options, |step| {
            let mut before = zeros;
            for round in 0..10 {
                let mut factors = [std::array::from_fn(|_| 0.5 + random.f32()), [1.0; 2 * WEIGHTS]];
                if round < 6 && random.u8(..3) == 0 {
                    let at = random.usize(..2 * WEIGHTS);
                    (factors[0][at], factors[1][at]) =
                        (1e19, random.choice([5.0, 20.0, 1e3, 1e12, 1e30]).unwrap());
                }
                let (outcome, weights) = step(factors)?;
                assert!(weights.iter().all(|weight| weight.is_finite()), "seed {seed}");
                // Two ordinary batches flush whatever was accumulated.
                assert!(outcome.is_ok() || round < 8, "seed {seed}: learning has stopped");
                let gradient =
                    std::array::from_fn(|at| f64::from(factors[0][at]) * f64::from(factors[1][at]));
                reference = reference.take().and_then(|earlier| {
                    let mut next = earlier.clone();
                    let largest = next.step(&gradient);
                    if outcome.is_ok() {
                        for (found, exact) in weights.iter().zip(next.weights) {
                            assert!(
                                (found - exact).abs() <= 1e-4 * exact.abs() + 1e-7,
                                "seed {seed}: {found} {exact}"
                            );
                        }
                        return Some(next);
                    }
                    refusals += 1;
                    assert!(outcome == Err(Error::NotFinite) && largest > 3.4e38, "seed {seed}: {largest:e}");
                    assert!(!options.guard_gradients || weights == before, "seed {seed}");
                    // Under the guard, only accumulated gradients that could not be applied are lost.
                    let were_applied = gradient.iter().all(|gradient| *gradient < 1e38);
                    let pending = if were_applied { 0 } else { earlier.pending };
                    options.guard_gradients.then_some(Reference { pending, ..earlier })
                });
                before = weights;
            }
            Ok(())
        });
    }
    assert!(refusals > seeds / 4);
}
