//! Seeded cases of convolution, pooling and normalisation, whose answers come from naive f64 formulas.

mod bad_input;
mod convolution;
mod norm;
mod pool;
mod window;

use crate::harness::{Array, Backend, Case, Expected, Layout, Precision, ops};
use fastrand::Rng;
use serde_json::Value;

/// Now and then the values repeat along an axis, so that a layout can give it stride 0.
fn operand(rng: &mut Rng, shape: &[usize], value: impl Fn(&mut Rng) -> f32) -> Array {
    let array = Array::from_fn(shape, |_| value(rng));
    let repeating = (0..shape.len()).filter(|_| rng.u8(..24) == 0);
    repeating.fold(array, |array, axis| array.repeated_along(axis))
}

/// Values between -1 and 1.
fn noise(rng: &mut Rng, shape: &[usize]) -> Array {
    operand(rng, shape, |rng| 2.0 * rng.f32() - 1.0)
}

fn expected(shape: &[usize], values: &[f64], tolerance: f32) -> Expected {
    Expected(Array::from_fn(shape, |at| values[at] as f32), Precision::Scaled(tolerance))
}

/// What a formula gives: the result, and the gradients of the operands at these positions.
struct Answers(Vec<f64>, Vec<(usize, Vec<f64>)>);

impl Answers {
    /// `seed` is the result's gradient. The gradients of operands that were left out are dropped.
    fn case(self, op: &str, operands: Vec<Array>, arguments: Value, seed: Array, tolerance: f32) -> Case {
        let gradient = |(position, values): &(usize, Vec<f64>)| {
            Some((*position, expected(&operands.get(*position)?.shape, values, tolerance)))
        };
        let gradients = self.1.iter().filter_map(gradient).collect();
        let result = expected(&seed.shape, &self.0, tolerance);
        Case { seed: Some(seed), gradients, ..Case::new(op, operands, &arguments, result) }
    }
}

/// Checks `count` cases in a graph and eagerly, on common strides and on odd ones.
fn check(seed: u64, count: usize, generate: impl Fn(&mut Rng) -> Case) {
    let rng = &mut Rng::with_seed(seed);
    let cases: Vec<_> = (0..count).map(|number| Case { number, ..generate(rng) }).collect();
    let layouts = [Layout::Random(seed), Layout::scrambled(seed)];
    ops::check_graph(&Backend::CPU, &cases, &layouts);
    // An op with states has no eager form.
    if cases[0].states.is_empty() {
        ops::check_eager(&cases, &layouts);
    }
}
