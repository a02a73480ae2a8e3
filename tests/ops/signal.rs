//! Spectra and features against f64 formulas, with the tolerances of docs/signals.md.

use crate::graphs::{bits, graph, noise, parameter, plan, tensor, tensor_of, values};
use baretensor::{DType, Error, Graph, Node, OptimizerOptions, Result, Tensor, TensorMut, ops};
use std::f64::consts::{PI, TAU};

/// The same values, with the last axis backwards and every other element skipped.
fn scattered(values: &[f32]) -> Tensor<'static> {
    let spread = values.iter().rev().flat_map(|&value| [f32::NAN, value]).collect();
    tensor_of(spread, &[2 * values.len()]).slice(0, -1, isize::MIN, -2).unwrap()
}

/// A call's result, which must have the same bits when its axes are in the other order in memory, and backwards.
fn result(shape: &[usize], call: impl Fn(&mut TensorMut) -> Result<()>) -> Vec<f32> {
    let (mut dense, mut other) =
        (vec![f32::NAN; shape.iter().product()], vec![f32::NAN; shape.iter().product()]);
    call(&mut TensorMut::from_slice(&mut dense, shape).unwrap()).unwrap();
    let mut turned = shape.to_vec();
    turned.swap(0, shape.len() - 1);
    let mut out =
        TensorMut::from_slice(&mut other, &turned).unwrap().transpose(0, -1).unwrap().flip(0).unwrap();
    call(&mut out).unwrap();
    assert_eq!(bits(values(out.view())), bits(dense.clone()));
    dense
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f64], share: f64) {
    let slack = share * expected.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    assert_eq!(found.len(), expected.len());
    for (at, (&found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((f64::from(found) - expected).abs() <= slack, "{found} at {at} is not {expected}");
    }
}

fn fourier(x: &[f32]) -> Vec<f64> {
    let circle: Vec<_> = (0..x.len()).map(|at| (-TAU * at as f64 / x.len() as f64).sin_cos()).collect();
    let bin = |bin: usize| {
        x.iter().enumerate().fold([0.0; 2], |[re, im], (at, &value)| {
            let (sin, cos) = circle[at * bin % x.len()];
            [re + f64::from(value) * cos, im + f64::from(value) * sin]
        })
    };
    (0..=x.len() / 2).flat_map(bin).collect()
}

#[test]
fn each_length_gives_the_fourier_sums_on_any_strides() {
    for size in (4..=12).map(|power| 1 << power) {
        let (x, shape) = (noise(size as u64, size), [size / 2 + 1, 2]);
        let bins = result(&shape, |out| ops::rfft(Tensor::from_slice(&x, &[size])?, None, out));
        assert_near(&bins, &fourier(&x), 1e-6);
        assert_eq!(bins, result(&shape, |out| ops::rfft(scattered(&x), None, out)));
        let window = noise(1, size);
        let product: Vec<f32> = x.iter().zip(&window).map(|(x, tap)| x * tap).collect();
        let windowed =
            result(&shape, |out| ops::rfft(tensor_of(x.clone(), &[size]), Some(tensor(1, &[size])), out));
        assert_eq!(windowed, result(&shape, |out| ops::rfft(scattered(&product), None, out)));
        assert_eq!(windowed, result(&shape, |out| ops::rfft(scattered(&x), Some(scattered(&window)), out)));
    }
}

#[test]
fn nyquist_has_a_bin_of_its_own() {
    let x: Vec<f32> = [1.0, 2.0, 3.0, 5.0].repeat(4);
    let bins = result(&[9, 2], |out| ops::rfft(Tensor::from_slice(&x, &[16])?, None, out));
    assert_eq!(
        [0, 4, 8].map(|bin| [bins[2 * bin], bins[2 * bin + 1]]),
        [[44.0, 0.0], [-8.0, 12.0], [-12.0, 0.0]]
    );
    let complex = tensor_of(bins, &[9, 2]);
    assert_eq!(result(&[9], |out| ops::complex_power(complex, out))[4], 208.0);
    assert_eq!(result(&[9], |out| ops::complex_magnitude(complex, out))[4], 208f32.sqrt());
}

#[test]
fn a_short_window_is_centred_in_each_frame() {
    let x = tensor_of((1..=21).map(|value| value as f32).collect(), &[21]);
    for (taps, sums) in [(4, [34.0, 42.0, 50.0]), (3, [24.0, 30.0, 36.0])] {
        let bins =
            result(&[3, 9, 2], |out| ops::stft(x, 16, 2, Some(tensor_of(vec![1f32; taps], &[taps])), out));
        assert_eq!([bins[0], bins[18], bins[36]], sums);
    }
}

#[test]
fn windows_are_periodic_or_symmetric() {
    for (length, periodic) in
        [(2, true), (3, false), (400, true), (401, false), (4096, true), (65_536, false)]
    {
        let period = (length - usize::from(!periodic)) as f64;
        let raised = |mean: f64| {
            Vec::from_iter((0..length).map(|at| mean - (1.0 - mean) * (TAU * at as f64 / period).cos()))
        };
        assert_near(&result(&[length], |out| ops::hann_window(periodic, out)), &raised(0.5), 2e-7);
        assert_near(&result(&[length], |out| ops::hamming_window(periodic, out)), &raised(0.54), 2e-7);
    }
}

fn mels(hertz: f64, slaney: bool) -> f64 {
    match slaney {
        false => 2595.0 * (1.0 + hertz / 700.0).log10(),
        true if hertz < 1000.0 => hertz * 3.0 / 200.0,
        true => 15.0 + 27.0 * (hertz / 1000.0).log(6.4),
    }
}

#[test]
fn mel_bands_are_triangles_on_either_scale() {
    let known = [mels(500.0, false), mels(4000.0, false), mels(500.0, true), mels(4000.0, true)];
    assert_near(&[607.446, 2146.065, 7.5, 35.1638], &known, 1e-6);
    // In the last, some bands are too narrow to hold a bin.
    for (bins, bands, low, high) in
        [(257, 40, 0.0, 8000.0), (513, 23, 125.0, 7500.0), (9, 1, 0.0, 900.0), (33, 64, 20.0, 8000.0)]
    {
        for (slaney, equal_area) in [(false, false), (false, true), (true, false), (true, true)] {
            let edge = |number: usize| {
                let wanted = mels(low, slaney)
                    + (mels(high, slaney) - mels(low, slaney)) * number as f64 / (bands + 1) as f64;
                (0..50).fold(0.0, |hertz, bit| {
                    let next = hertz + 8192.0 / (1u64 << bit) as f64;
                    if mels(next, slaney) <= wanted { next } else { hertz }
                })
            };
            let x: Vec<f32> = noise(2, bins).iter().map(|value| value * value).collect();
            let band = |band: usize| {
                let [left, peak, right] = [0, 1, 2].map(|more| edge(band + more));
                let weight = |hertz: f64| {
                    ((hertz - left) / (peak - left)).min((right - hertz) / (right - peak)).max(0.0)
                };
                let terms = x
                    .iter()
                    .enumerate()
                    .map(|(bin, &x)| f64::from(x) * weight(8000.0 * bin as f64 / (bins - 1) as f64));
                terms.sum::<f64>() * if equal_area { 2.0 / (right - left) } else { 1.0 }
            };
            let found = result(&[bands], |out| {
                ops::mel(scattered(&x), 16000.0, low as f32, high as f32, slaney, equal_area, out)
            });
            assert_near(&found, &Vec::from_iter((0..bands).map(band)), 1e-4);
        }
    }
}

#[test]
fn the_dct_gives_its_sums_at_odd_and_even_lengths() {
    for (length, count) in [(1, 1), (2, 2), (23, 13), (40, 40), (129, 129), (1000, 30)] {
        for orthonormal in [true, false] {
            let x = noise(3, length);
            let coefficient = |order: usize| {
                let term = |(at, &x): (usize, &f32)| {
                    f64::from(x) * (PI * (at as f64 + 0.5) * order as f64 / length as f64).cos()
                };
                let scale =
                    if orthonormal { ((1 + order.min(1)) as f64 / length as f64).sqrt() } else { 2.0 };
                scale * x.iter().enumerate().map(term).sum::<f64>()
            };
            let found = result(&[count], |out| ops::dct(scattered(&x), orthonormal, out));
            assert_near(&found, &Vec::from_iter((0..count).map(coefficient)), 2e-6);
        }
    }
}

fn cepstra(graph: &mut Graph, x: Node) -> Node {
    let window = graph.hamming_window(24, true);
    let bins = graph.stft(x, 32, 8, Some(window));
    let power = graph.complex_power(bins);
    let bands = graph.mel(power, 6, 8000.0, 50.0, 4000.0, true, false);
    graph.dct(bands, 4, true)
}

#[test]
fn a_graph_gives_the_eager_bits_at_each_batch() {
    let mut graph = graph();
    let input = graph.input("x", DType::F32, &[3, 48]);
    let features = cepstra(&mut graph, input);
    plan(&mut graph);
    for batch in 1..=3 {
        let x = tensor(4, &[batch, 48]);
        let eagerly = |shape: &[usize], call: &dyn Fn(&mut TensorMut) -> Result<()>| {
            tensor_of(result(shape, call), shape)
        };
        let window = eagerly(&[24], &|out| ops::hamming_window(true, out));
        let bins = eagerly(&[batch, 3, 17, 2], &|out| ops::stft(x, 32, 8, Some(window), out));
        let power = eagerly(&[batch, 3, 17], &|out| ops::complex_power(bins, out));
        let bands = eagerly(&[batch, 3, 6], &|out| ops::mel(power, 8000.0, 50.0, 4000.0, true, false, out));
        let found = graph.run(features, batch, &[(input, x)]).map(|run| values(run.read(features).unwrap()));
        assert_eq!(found, Ok(result(&[batch, 3, 4], |out| ops::dct(bands, true, out))));
    }
}

#[test]
fn a_gradient_through_a_feature_is_refused_by_name() {
    let mut graph = graph();
    let x = graph.parameter("x", parameter(5, &[48]));
    let features = cepstra(&mut graph, x);
    let loss = graph.sum(features, &[], false);
    assert_eq!(graph.status(), Ok(()));
    graph.sgd(loss, &OptimizerOptions::new(0.1));
    assert_eq!(graph.status(), Err(Error::NoGradient));
    let message = graph.error_message().to_string();
    assert!(message.contains("(dct)") && message.contains("this op has none"), "{message}");
}
