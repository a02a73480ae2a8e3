//! This build's kernels against the portable ones, on every tail size. `tests/c/kernels.c` does the same
//! on the boards.
extern crate std;

use std::vec::Vec;

use super::{Core, Native, Portable};
use crate::kernel::arguments::product::{Matrix, Product};
use crate::kernel::arguments::update::Update;
use crate::kernel::dense;

fn values(random: &mut fastrand::Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| random.f32() * 8.0 - 4.0).collect()
}

fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| if value.is_nan() { u32::MAX } else { value.to_bits() }).collect()
}

/// A matrix in a buffer of its own, with gaps, either order, and axes that may be reversed.
struct Operand {
    buffer: Vec<f32>,
    origin: usize,
    strides: [isize; 2],
}

impl Operand {
    fn new(random: &mut fastrand::Rng, shape: [usize; 2], may_broadcast: bool) -> Self {
        let inner = random.usize(..2);
        let mut strides = [random.choice([1, 1, 1, 2]).unwrap(); 2];
        strides[1 - inner] *= (shape[inner] + random.usize(..3)) as isize;
        let span = |axis: usize, stride: isize| shape[axis].saturating_sub(1) * stride.unsigned_abs();
        let buffer = values(random, span(0, strides[0]) + span(1, strides[1]) + 33);
        let mut origin = 16;
        for (axis, stride) in strides.iter_mut().enumerate() {
            match random.u8(..10) {
                0 => (origin, *stride) = (origin + span(axis, *stride), -*stride),
                1 if may_broadcast => *stride = 0,
                _ => {}
            }
        }
        Self { buffer, origin, strides }
    }

    fn matrix(&mut self) -> Matrix {
        let [row_stride, column_stride] = self.strides;
        Matrix { data: self.buffer.as_mut_ptr().wrapping_add(self.origin), row_stride, column_stride }
    }
}

fn random_product<C: Core>(seed: u64, rows: usize, columns: usize, depth: usize) -> Vec<u32> {
    let random = &mut fastrand::Rng::with_seed(seed);
    let (mut a, mut b) =
        (Operand::new(random, [rows, depth], true), Operand::new(random, [depth, columns], true));
    let mut bias = Operand::new(random, [rows, columns], true);
    let mut result = Operand::new(random, [rows, columns], false);
    let out = result.matrix();
    let start = [Matrix::NONE, bias.matrix(), out][random.usize(..3)];
    // SAFETY: each buffer spans its matrix.
    unsafe { C::multiply(&Product { rows, columns, depth, a: a.matrix(), b: b.matrix(), start, out }) };
    bits(&result.buffer)
}

#[test]
fn products_have_the_portable_bits_for_every_tail_and_layout() {
    let mut seed = 0;
    for rows in (0..10).chain([37]) {
        for columns in 0..35 {
            for depth in [0, 1, 2, 3, 5, 8, 17, 128, 131] {
                seed += 1;
                let expected = random_product::<Portable>(seed, rows, columns, depth);
                assert_eq!(random_product::<Native>(seed, rows, columns, depth), expected, "seed {seed}");
            }
        }
    }
}

/// These take AVX-512 on a processor that has it.
#[test]
fn large_products_have_the_portable_bits_for_every_tail() {
    for columns in 32..=65 {
        let (seed, rows, depth) = (columns as u64, 30 + columns % 7, 140);
        assert_eq!(
            random_product::<Native>(seed, rows, columns, depth),
            random_product::<Portable>(seed, rows, columns, depth)
        );
    }
}

/// Runs every element-wise kernel in turn, some in place, and gives all the buffers after each.
fn element_wise_results<C: Core>(count: usize, weight_decay: f32) -> Vec<Vec<u32>> {
    let special = [0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e-40, -95.0, 88.5];
    let update = &Update {
        gradient_scale: 0.7,
        weight_decay,
        weight_scale: 0.99,
        rate: 0.01,
        beta1: 0.9,
        beta2: 0.999,
        epsilon: 1e-8,
    };
    let run = |kernel: usize| {
        let random = &mut fastrand::Rng::with_seed((count * 100 + kernel) as u64);
        let mut buffers: [_; 4] = core::array::from_fn(|_| values(random, count + 16));
        for value in buffers.iter_mut().flatten() {
            *value = special.get(random.usize(..100)).copied().unwrap_or(*value);
        }
        buffers[3].iter_mut().for_each(|square| *square = square.abs());
        let [a, b, c, d] = buffers.each_mut().map(|buffer| buffer.as_mut_ptr());
        // SAFETY: each buffer has 16 elements more than `count`.
        unsafe {
            let report = |finished: bool| *a = finished.into();
            match kernel {
                0 => C::add(count, a, b, c),
                1 => C::sub(count, a, b, a),
                2 => C::mul(count, a, b, b),
                3 => C::relu(count, a, a),
                4 => C::relu_gradient(count, a, b, b),
                5 => C::exp(count, a, a),
                6 => report(C::sgd(count, update, a, b)),
                7 => report(C::momentum(count, update, a, b, c)),
                8 => report(C::adam(count, update, a, b, c, d)),
                9 => *c = C::block_sum(count, a),
                10 => *c = C::block_dot(count, a, b),
                11 => C::descend(count, update.rate, a, b),
                12 => C::sigmoid(count, a, a),
                _ => C::sum_rows(count, 1 + count % 5, a.add(12), -3, b),
            }
        }
        bits(&buffers.concat())
    };
    (0..14).map(run).collect()
}

#[test]
fn element_wise_kernels_have_the_portable_bits_for_every_tail() {
    for count in (0..70).chain([1000]) {
        for decay in [0.0, 0.1] {
            let expected = element_wise_results::<Portable>(count, decay);
            assert_eq!(element_wise_results::<Native>(count, decay), expected, "count {count}");
        }
    }
}

#[test]
fn transposing_moves_each_element_and_leaves_the_gaps() {
    let source: Vec<u32> = (1..=200).collect();
    for (rows, columns) in (0..11).flat_map(|rows| (0..11).map(move |columns| (rows, columns))) {
        let mut out = [0; 200];
        // SAFETY: both buffers span ten lines.
        unsafe { dense::transpose(rows, columns, source.as_ptr(), 13, out.as_mut_ptr(), 12) };
        for (index, &found) in out.iter().enumerate() {
            let (row, column) = (index / 12, index % 12);
            assert_eq!(found, if row < rows && column < columns { source[column * 13 + row] } else { 0 });
        }
    }
}

#[test]
fn a_dot_of_millions_stays_accurate() {
    let tenths = std::vec![0.1f32; 4_000_003];
    // SAFETY: the pointers and the count come from one slice.
    let dot = unsafe { dense::dot(tenths.len(), tenths.as_ptr(), tenths.as_ptr()) };
    assert!((f64::from(dot) / (f64::from(0.1f32).powi(2) * tenths.len() as f64) - 1.0).abs() < 2e-6, "{dot}");
}

#[test]
fn only_nan_and_infinity_count_as_not_finite() {
    // SAFETY: the pointer and the count come from one slice.
    let all_finite = |values: &[f32]| unsafe { dense::all_finite(values.len(), values.as_ptr()) };
    assert!(all_finite(&[]) && all_finite(&[f32::MAX; 21]));
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for index in 0..21 {
            let mut values = [1.0; 21];
            values[index] = bad;
            assert!(!all_finite(&values));
        }
    }
}
