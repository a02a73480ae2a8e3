use crate::support::{Array, Axis, Operand, assert_all_near, differentiate, eagerly, memory, shape, windows};
use baretensor::ops::{self, PoolOptions};
use fastrand::Rng;

fn options<const N: usize>(axes: &[Axis; 2]) -> PoolOptions<N> {
    let each = |setting: fn(&Axis) -> usize| std::array::from_fn(|axis| setting(&axes[2 - N + axis]));
    PoolOptions::new(each(|axis| axis.size))
        .stride(each(|axis| axis.stride))
        .padding(each(|axis| axis.padding))
}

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

/// The value and the gradient.
fn reference(axes: [Axis; 2], is_max: bool, x: &Array, gradient: &Array) -> [Array; 2] {
    let [mut y, mut dx] = [&gradient.shape[..], &x.shape].map(Array::zeros);
    let windows = windows(axes);
    for (at, share) in gradient.values.iter().enumerate() {
        let plane = at / windows.len() * axes[0].length * axes[1].length;
        let mut elements: Vec<usize> = windows[at % windows.len()].iter().map(|tap| plane + tap.1).collect();
        let mut divisor = (axes[0].size * axes[1].size) as f64;
        if is_max {
            let largest = elements.iter().map(|&element| x.values[element]).fold(f64::NEG_INFINITY, f64::max);
            let last_nan = elements.iter().rfind(|&&element| x.values[element].is_nan());
            let first_largest = elements.iter().find(|&&element| x.values[element] == largest);
            (elements, divisor) = (vec![*last_nan.or(first_largest).unwrap()], 1.0);
        }
        for element in elements {
            y.values[at] += x.values[element] / divisor;
            dx.values[element] += share / divisor;
        }
    }
    [y, dx]
}

fn check_cases(seed: u64, is_max: bool, value: fn(&mut Rng) -> f32) {
    let rng = &mut Rng::with_seed(seed);
    for _ in 0..300 {
        let (is_line, batch, channels) = (rng.u8(..3) == 0, rng.usize(..4), rng.usize(..6));
        let axes = [if is_line { Axis::UNIT } else { random_axis(rng) }, random_axis(rng)];
        let x = Operand::with_values(
            rng,
            &shape(batch, channels, &axes, is_line, |axis| axis.length),
            true,
            value,
        );
        let gradient = Operand::random(rng, &shape(batch, channels, &axes, is_line, Axis::positions));
        let expected = reference(axes, is_max, &x.array(), &gradient.array());
        let case = format!("{axes:?} on {}", x.layout);

        let got =
            differentiate(&[&x], &gradient, false, &mut memory(), |graph, nodes| match (is_max, is_line) {
                (true, true) => graph.max_pool1d(nodes[0], options(&axes)),
                (true, false) => graph.max_pool2d(nodes[0], options(&axes)),
                (false, true) => graph.avg_pool1d(nodes[0], options(&axes)),
                (false, false) => graph.avg_pool2d(nodes[0], options(&axes)),
            });
        assert_all_near(&got, &expected, 1e-6, &case);

        let eager = eagerly(rng, gradient.layout.shape(), |out| match (is_max, is_line) {
            (true, true) => ops::max_pool1d(x.view(), options(&axes), out),
            (true, false) => ops::max_pool2d(x.view(), options(&axes), out),
            (false, true) => ops::avg_pool1d(x.view(), options(&axes), out),
            (false, false) => ops::avg_pool2d(x.view(), options(&axes), out),
        });
        eager.assert_near(&expected[0], 1e-6, &case);
    }
}

#[test]
fn averages_count_their_padding() {
    check_cases(1, false, |rng| rng.f32() - 0.5);
}

#[test]
fn maxima_ignore_their_padding() {
    check_cases(2, true, |rng| rng.f32() - 0.9);
}

#[test]
fn the_first_of_equal_maxima_or_the_last_nan_takes_the_gradient() {
    const VALUES: [f32; 9] =
        [f32::NEG_INFINITY, f32::NEG_INFINITY, -1.0, -0.0, 0.0, 1.0, f32::INFINITY, f32::NAN, -f32::NAN];
    check_cases(3, true, |rng| VALUES[rng.usize(..VALUES.len())]);
    check_cases(4, true, |rng| VALUES[rng.usize(..5)]);
}
