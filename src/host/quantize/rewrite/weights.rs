//! A layer's weights and biases as integers, with a scale for each output.

use crate::ops::Multiplier;
use std::vec::Vec;

/// The furthest that an input's integer lies from its zero point.
const INPUT_REACH: f64 = 255.0;
/// No sum is planned to go beyond this. Rounding the weights may double it, and a kernel may double that.
const LARGEST_SUM: f64 = (1 << 28) as f64;
/// With a multiplier of this or more, a bias within the result's range suits the quickest kernels.
const COARSE: f64 = 1.0 / (1 << 14) as f64;
/// The error, in the result's integers, that is worth those kernels.
const HARMLESS: f64 = 0.25;

#[derive(Default)]
pub(super) struct Integers {
    pub weights: Vec<i8>,
    pub bias: Vec<i32>,
    pub multipliers: Vec<[i32; 2]>,
}

impl Integers {
    /// `weights` has a row for each bias. All are finite. The scales are the input's and the result's.
    pub fn new(weights: &[f64], bias: &[f64], scales: [f32; 2]) -> Self {
        let ([x_scale, scale], mut integers) = (scales.map(f64::from), Self::default());
        for (row, bias) in weights.chunks(weights.len() / bias.len()).zip(bias) {
            integers.push(&Vec::from_iter(row.iter().map(|weight| weight * x_scale / scale)), bias / scale);
        }
        integers
    }

    /// Adds one output, which is given in the result's integers, for each integer of the input.
    fn push(&mut self, weights: &[f64], bias: f64) {
        let sizes = || weights.iter().map(|weight| weight.abs());
        let reach = bias.abs() + INPUT_REACH * sizes().sum::<f64>();
        // Tiny weights get a coarser step than they would like, so that a large bias fits.
        let mut step = (sizes().fold(0.0, f64::max) / 127.0).max(reach / LARGEST_SUM);
        let coarse_error: f64 = sizes().map(|size| (size - (size / COARSE).round() * COARSE).abs()).sum();
        if step < COARSE && INPUT_REACH * coarse_error <= HARMLESS {
            step = COARSE;
        }
        self.weights.extend(weights.iter().map(|weight| (weight / step).round() as i8));
        self.bias.push((bias / step).round() as i32);
        // An output that reaches so far is nearly always at a bound, and must not wrap round to the other.
        let Multiplier { mantissa, shift } = Multiplier::new(step * (LARGEST_SUM / reach).min(1.0));
        self.multipliers.push([mantissa, shift]);
    }
}

/// Transposes each of the matrices that lie one after another in `values`.
pub(super) fn transposed<T: Copy>(values: &[T], rows: usize, columns: usize) -> Vec<T> {
    let matrices = values.chunks(rows * columns);
    matrices
        .flat_map(|matrix| (0..columns).flat_map(|column| matrix[column..].iter().step_by(columns)))
        .copied()
        .collect()
}
