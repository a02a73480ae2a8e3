use super::window::{Axis, Window};
use super::{Answers, check, noise, operand};
use fastrand::Rng;
use serde_json::json;

fn random_axis(rng: &mut Rng) -> Axis {
    loop {
        let size = rng.usize(1..6);
        let axis = Axis {
            length: rng.usize(1..10),
            size,
            stride: rng.usize(1..4),
            padding: rng.usize(..=size / 2),
            dilation: 1,
        };
        if axis.positions() > 0 {
            return axis;
        }
    }
}

fn reference(window: &Window, is_max: bool, x: &[f64], gradient: &[f64]) -> Answers {
    let (mut y, mut dx, positions) = (vec![0.0; gradient.len()], vec![0.0; x.len()], window.taps());
    for (at, share) in gradient.iter().enumerate() {
        let plane = at / positions.len() * window.area(|axis| axis.length);
        let mut elements: Vec<usize> =
            positions[at % positions.len()].iter().map(|tap| plane + tap.1).collect();
        let mut divisor = window.area(|axis| axis.size) as f64;
        if is_max {
            let largest = elements.iter().map(|&element| x[element]).fold(f64::NEG_INFINITY, f64::max);
            let last_nan = elements.iter().rfind(|&&element| x[element].is_nan());
            let first_largest = elements.iter().find(|&&element| x[element] == largest);
            (elements, divisor) = (vec![*last_nan.or(first_largest).unwrap()], 1.0);
        }
        for element in elements {
            y[at] += x[element] / divisor;
            dx[element] += share / divisor;
        }
    }
    Answers(y, vec![(0, dx)])
}

fn check_pools(seed: u64, is_max: bool, value: fn(&mut Rng) -> f32) {
    check(seed, 300, |rng| {
        let (rank, batch, channels) = (rng.usize(1..4).min(2), rng.usize(..4), rng.usize(..6));
        let window = Window((0..rank).map(|_| random_axis(rng)).collect());
        let x = operand(rng, &window.shape(batch, channels, |axis| axis.length), value);
        let gradient = noise(rng, &window.shape(batch, channels, Axis::positions));
        let (size, stride) = (window.each(|axis| axis.size), window.each(|axis| axis.stride));
        let arguments = json!([size, stride, window.each(|axis| axis.padding)]);
        let op = format!("{}_pool{rank}d", if is_max { "max" } else { "avg" });
        reference(&window, is_max, &x.doubles(), &gradient.doubles()).case(
            &op,
            vec![x],
            arguments,
            gradient,
            1e-6,
        )
    });
}

#[test]
fn averages_count_their_padding() {
    check_pools(1, false, |rng| rng.f32() - 0.5);
}

#[test]
fn maxima_ignore_their_padding() {
    check_pools(2, true, |rng| rng.f32() - 0.9);
}

#[test]
fn the_first_of_equal_maxima_or_the_last_nan_takes_the_gradient() {
    const VALUES: [f32; 9] =
        [f32::NEG_INFINITY, f32::NEG_INFINITY, -1.0, -0.0, 0.0, 1.0, f32::INFINITY, f32::NAN, -f32::NAN];
    check_pools(3, true, |rng| VALUES[rng.usize(..VALUES.len())]);
    check_pools(4, true, |rng| VALUES[rng.usize(..5)]);
}
