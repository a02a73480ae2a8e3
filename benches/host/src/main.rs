//! Times a square matrix product in baretensor and in ndarray, taking turns, and prints the best of each.

use std::time::Instant;

use baretensor::{Tensor, TensorMut, ops};
use ndarray::Array2;
use ndarray::linalg::general_mat_mul;

const SIDE: usize = 256;
const SAMPLES: usize = 200;

fn microseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

fn main() -> baretensor::Result<()> {
    // Small integers make every sum exact, so the two results must be equal.
    let matrix =
        |period| Array2::from_shape_fn((SIDE, SIDE), |(row, column)| ((row * 3 + column) % period) as f32);
    let (a, b) = (matrix(7), matrix(11));
    let (mut ours, mut theirs) = (vec![0f32; SIDE * SIDE], Array2::zeros((SIDE, SIDE)));
    let [left, right] =
        [&a, &b].map(|array| Tensor::from_slice(array.as_slice().expect("dense"), &[SIDE, SIDE]));
    let (left, right, mut out) = (left?, right?, TensorMut::from_slice(&mut ours, &[SIDE, SIDE])?);

    let (mut our_best, mut their_best) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..SAMPLES {
        our_best =
            our_best.min(microseconds(|| ops::matmul(left, right, &mut out).expect("the shapes agree")));
        their_best = their_best.min(microseconds(|| general_mat_mul(1.0, &a, &b, 0.0, &mut theirs)));
    }
    assert!(theirs.iter().eq(&ours), "the results differ");
    println!("matmul {SIDE}x{SIDE}x{SIDE}|baretensor={our_best}|ndarray={their_best}");
    Ok(())
}
