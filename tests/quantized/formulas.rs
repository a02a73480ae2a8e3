//! Each op against its formula on real numbers, with seeded scales.

use crate::graphs::tensor_of;
use crate::support::{UNBOUNDED, noise, result_of, values_of};
use baretensor::ops::Quantization;
use baretensor::{Graph, Node};

const PROBABILITY: Quantization = Quantization::new(1.0 / 256.0, -128);

/// Pairs of an operand's and a result's.
fn quantizations() -> impl Iterator<Item = (Quantization, Quantization)> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut next = move || Quantization::new(0.2 * 0.05f32.powf(random.f32()), random.i8(..).into());
    (0..30).map(move |_| (next(), next()))
}

fn real(x: i8, from: Quantization) -> f64 {
    f64::from(from.scale) * f64::from(i32::from(x) - from.zero_point)
}

/// Rounding twice can add a quarter of a step to the usual half.
#[track_caller]
fn assert_near(actual: &[f32], expected: impl IntoIterator<Item = f64>, to: Quantization, steps: f64) {
    let exact = |value: f64| (value / f64::from(to.scale) + f64::from(to.zero_point)).clamp(-128.0, 127.0);
    let expected: Vec<_> = expected.into_iter().map(exact).collect();
    assert_eq!(actual.len(), expected.len());
    for (at, (&actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (f64::from(actual) - expected).abs() <= steps,
            "{actual} for {expected} at {at}, with {to:?}"
        );
    }
}

#[test]
fn curves_follow_their_formulas_on_every_byte() {
    type Record = fn(&Graph<'static>, Node, Quantization, Quantization) -> Node;
    type Curve = (Record, fn(f64) -> f64, Option<Quantization>, f64);
    let curves: [Curve; 9] = [
        (|graph, x, from, to| graph.requantize(x, from, to, false), |x| x, None, 0.76),
        (Graph::quantized_relu, |x| x.max(0.0), None, 0.76),
        (Graph::quantized_relu6, |x| x.clamp(0.0, 6.0), None, 0.76),
        (
            |graph, x, from, to| graph.quantized_clamp(x, from, to, to.bounds(-1.0, 1.0)),
            |x| x.clamp(-1.0, 1.0),
            None,
            0.76,
        ),
        (|graph, x, from, to| graph.quantized_leaky_relu(x, from, to, 0.2), |x| x.max(0.2 * x), None, 0.76),
        (|graph, x, from, to| graph.quantized_leaky_relu(x, from, to, -1.0), f64::abs, None, 0.76),
        (Graph::quantized_hard_swish, |x| x * (x + 3.0).clamp(0.0, 6.0) / 6.0, None, 1.0),
        (
            |graph, x, from, _| graph.quantized_sigmoid(x, from),
            |x| 1.0 / (1.0 + (-x).exp()),
            Some(PROBABILITY),
            0.51,
        ),
        (
            |graph, x, from, _| graph.quantized_tanh(x, from),
            f64::tanh,
            Some(Quantization::new(1.0 / 128.0, 0)),
            0.51,
        ),
    ];
    for ((from, to), repeats) in quantizations().zip([1, 3].into_iter().cycle()) {
        let x = Vec::from_iter(-128..=127).repeat(repeats);
        for (record, formula, own, steps) in curves {
            let values = values_of(&x, &[x.len()], |graph, x| record(graph, x, from, to));
            assert_near(&values, x.iter().map(|&x| formula(real(x, from))), own.unwrap_or(to), steps);
        }
    }
}

#[test]
fn bytes_survive_a_trip_through_floats_or_unsigned_ones() {
    let x = Vec::from_iter(-128..=127);
    for (signed, _) in quantizations() {
        let unsigned = Quantization::new(signed.scale, signed.zero_point + 128);
        let floats = values_of(&x, &[256], |graph, x| {
            let shifted = graph.requantize(x, signed, unsigned, true);
            let noted = graph.with_scale(shifted, unsigned);
            graph.dequantize(noted, unsigned)
        });
        assert_eq!(floats, Vec::from_iter(x.iter().map(|&x| real(x, signed) as f32)));
        let (_, bytes) = result_of(tensor_of(floats, &[256]), |graph, x| graph.quantize(x, signed));
        assert_eq!(bytes, Vec::from_iter(x.iter().map(|&x| f32::from(x))));
    }
}

#[test]
fn pairs_broadcast_and_follow_their_formulas() {
    type Record = fn(&Graph<'static>, Node, Quantization, Node, Quantization, Quantization, [i8; 2]) -> Node;
    type Pair = (Record, fn(f64, f64) -> f64);
    let ops: [Pair; 3] = [
        (Graph::quantized_add, |a, b| a + b),
        (Graph::quantized_sub, |a, b| a - b),
        (Graph::quantized_mul, |a, b| a * b),
    ];
    let (a, b) = (noise(1, 23), noise(2, 19));
    for ((from_a, from_b), (_, to)) in quantizations().zip(quantizations().skip(1)) {
        for (record, formula) in ops {
            let values = values_of(&a, &[23, 1], |graph, a| {
                let b = graph.frozen("b", tensor_of(b.clone(), &[19]));
                record(graph, a, from_a, b, from_b, to, UNBOUNDED)
            });
            let row = |&a: &i8| b.iter().map(move |&b| formula(real(a, from_a), real(b, from_b)));
            assert_near(&values, a.iter().flat_map(row), to, 0.76);
        }
    }
}

#[test]
fn a_mean_takes_any_axes() {
    const SHAPE: [usize; 5] = [3, 2, 5, 2, 7];
    let x = noise(3, SHAPE.iter().product());
    for (mask, (from, to)) in (1..32).zip(quantizations().chain(quantizations())) {
        let is_reduced = |axis: usize| mask >> axis & 1 != 0;
        let kept = Vec::from_iter((0..5).filter(|&axis| !is_reduced(axis)).map(|axis| SHAPE[axis]));
        let mut sums = vec![0.0; kept.iter().product()];
        for (at, &value) in x.iter().enumerate() {
            let index = |axis: usize| at / SHAPE[axis + 1..].iter().product::<usize>() % SHAPE[axis];
            let group =
                (0..5).filter(|&axis| !is_reduced(axis)).fold(0, |at, axis| at * SHAPE[axis] + index(axis));
            sums[group] += real(value, from);
        }
        let axes = Vec::from_iter((0..5).filter(|&axis| is_reduced(axis)).map(|axis| axis as i32 - 5));
        let (shape, values) = result_of(tensor_of(x.clone(), &SHAPE), |graph, x| {
            graph.quantized_mean(x, from, to, &axes, false)
        });
        assert_eq!(shape, kept);
        assert_near(&values, sums.iter().map(|sum| sum / (x.len() / sums.len()) as f64), to, 0.76);
    }
}

#[test]
fn softmax_follows_its_formula_on_lanes_of_any_length() {
    for ((from, _), length) in quantizations().zip((1..28).chain([100, 1000, 9000])) {
        let (x, beta) = (noise(length as u64, length), if length < 9000 { 1.5 } else { 1e-3 });
        let powers = Vec::from_iter(x.iter().map(|&x| (f64::from(beta) * real(x, from)).exp()));
        let sum: f64 = powers.iter().sum();
        let values = values_of(&x, &[length], |graph, x| graph.quantized_softmax(x, from.scale, beta));
        assert_near(&values, powers.iter().map(|power| power / sum), PROBABILITY, 0.51);
    }
}

#[test]
fn argmax_gives_the_first_largest() {
    let x = tensor_of(vec![1i8, 7, 7, -3, -128, 9], &[2, 3]);
    assert_eq!(result_of(x, |graph, x| graph.argmax(x, -1, false)), (vec![2], vec![1.0, 2.0]));
    assert_eq!(result_of(x, |graph, x| graph.argmax(x, 0, true)), (vec![1, 3], vec![0.0, 0.0, 1.0]));
    let floats = tensor_of(vec![1.0, f32::NAN, f32::INFINITY, f32::NAN], &[4]);
    assert_eq!(result_of(floats, |graph, x| graph.argmax(x, 0, false)), (vec![], vec![1.0]));
}

#[test]
fn pad_and_concat_only_move_bytes() {
    let x = tensor_of(vec![1i8, 2], &[1, 2]);
    let padded = result_of(x, |graph, x| graph.quantized_pad(x, &[1, 0], &[0, 1], -9));
    assert_eq!(padded, (vec![2, 3], vec![-9.0, -9.0, -9.0, 1.0, 2.0, -9.0]));
    let joined = result_of(x, |graph, x| {
        let flipped = graph.flip(x, 1);
        graph.quantized_concat(&[x, flipped, x, x, flipped], -1)
    });
    assert_eq!(joined, (vec![1, 10], vec![1.0, 2.0, 2.0, 1.0, 1.0, 2.0, 1.0, 2.0, 2.0, 1.0]));
}
