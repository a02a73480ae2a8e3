//! Accuracy, against the host's f64 functions.
extern crate std;

use super::{cos, exp, log, normal_below, sin, sqrt, tanh};

type Case = (&'static str, fn(f32) -> f32, fn(f64) -> f64, f64);

const CASES: [Case; 6] = [
    ("sin", sin, f64::sin, 2.0),
    ("cos", cos, f64::cos, 2.0),
    ("exp", exp, f64::exp, 2.0),
    ("log", log, f64::ln, 2.0),
    ("tanh", tanh, f64::tanh, 2.0),
    ("sqrt", sqrt, f64::sqrt, 0.5),
];

fn error_in_ulp(found: f32, exact: f64) -> f64 {
    let rounded = exact as f32;
    if !rounded.is_finite() || !found.is_finite() {
        let agree = found == rounded || (found.is_nan() && rounded.is_nan());
        return if agree { 0.0 } else { f64::INFINITY };
    }
    let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits()).max(f32::MIN_POSITIVE.into());
    (f64::from(found) - exact).abs() / (binade * f64::from(f32::EPSILON))
}

fn assert_accurate(inputs: impl Iterator<Item = u32> + Clone) {
    for (name, function, exact, limit) in CASES {
        let mut worst = 0f64;
        for x in inputs.clone().map(f32::from_bits) {
            let error = error_in_ulp(function(x), exact(x.into()));
            assert!(error <= limit, "{name}({x:e}) = {:e} is off by {error} ulp", function(x));
            worst = worst.max(error);
        }
        std::println!("{name}: at most {worst:.3} ulp");
    }
}

#[test]
fn inputs_across_the_whole_range_are_within_the_bound() {
    assert_accurate((0..=u32::MAX).step_by(10_007));
}

#[test]
fn inputs_beside_each_change_of_method_are_within_the_bound() {
    let edges = [1e-42, f32::MIN_POSITIVE, 0.625, 0.5f32.sqrt(), 1.0, 2f32.sqrt(), 9.01, 9.1, 6400.0];
    let exp_edges = [87.0, 87.336_55, 88.722_84, 103.972_08, 105.0, f32::MAX];
    let nearby =
        edges.into_iter().chain(exp_edges).flat_map(|edge| edge.to_bits() - 700..edge.to_bits() + 700);
    assert_accurate(nearby.flat_map(|bits| [bits, bits | 1 << 31]));
}

/// There the sine or the cosine is tiny, and shows any error in π.
#[test]
fn inputs_beside_multiples_of_a_quarter_turn_are_within_the_bound() {
    let multiples = (1..20_000).map(|count| (f64::from(count) * core::f64::consts::FRAC_PI_2) as f32);
    assert_accurate(multiples.map(f32::to_bits));
}

#[test]
fn the_normal_distribution_keeps_its_accuracy_in_the_lower_tail() {
    let inputs = (0..=u32::MAX).step_by(10_007).map(f32::from_bits);
    for x in inputs.chain((-16_000..8_000).map(|step| step as f32 / 1000.0)) {
        let error = error_in_ulp(normal_below(x), 0.5 * libm::erfc(-f64::from(x) / 2f64.sqrt()));
        // Rounding the square alone costs up to x² / 2 ulp.
        assert!(
            error <= 8.0 + 0.5 * f64::from(x.abs().min(15.0)).powi(2),
            "at {x:e} it is off by {error} ulp"
        );
    }
    assert_eq!([f32::NEG_INFINITY, 0.0, f32::INFINITY].map(normal_below), [0.0, 0.5, 1.0]);
}

#[test]
#[ignore = "takes minutes: cargo test --release --lib every_input -- --ignored --nocapture"]
fn every_input_is_within_the_bound() {
    assert_accurate(0..=u32::MAX);
}

#[test]
fn special_values_are_exact() {
    for (name, function, exact, _) in CASES {
        for x in [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN] {
            let (found, expected) = (function(x), exact(x.into()) as f32);
            assert!(
                found.to_bits() == expected.to_bits() || (found.is_nan() && expected.is_nan()),
                "{name}({x})"
            );
        }
    }
    assert_eq!(log(1.0).to_bits(), 0);
}
