use crate::support::{Array, Axis, Operand, assert_all_near, differentiate, eagerly, memory, shape, windows};
use baretensor::ops::{ConvOptions, conv1d, conv2d};
use fastrand::Rng;

#[derive(Debug)]
struct Case {
    batch: usize,
    groups: usize,
    /// Channels in each group.
    inputs: usize,
    outputs: usize,
    axes: [Axis; 2],
    is_line: bool,
}

impl Case {
    fn options<const N: usize>(&self) -> ConvOptions<N> {
        let each =
            |setting: fn(&Axis) -> usize| std::array::from_fn(|axis| setting(&self.axes[2 - N + axis]));
        ConvOptions::new()
            .stride(each(|axis| axis.stride))
            .padding(each(|axis| axis.padding))
            .dilation(each(|axis| axis.dilation))
            .groups(self.groups)
    }

    /// The value, then the gradients of `x`, the weight and the bias.
    fn reference(&self, x: &Array, weight: &Array, bias: Option<Array>, gradient: &Array) -> [Array; 4] {
        let channels = self.groups * self.outputs;
        let [mut y, mut dx, mut dw, mut db] =
            [&gradient.shape[..], &x.shape, &weight.shape, &[channels]].map(Array::zeros);
        let [down, along] = self.axes;
        let windows = windows(self.axes);
        for (at, &share) in gradient.values.iter().enumerate() {
            let (plane, window) = (at / windows.len(), &windows[at % windows.len()]);
            let (sample, output) = (plane / channels, plane % channels);
            y.values[at] = bias.as_ref().map_or(0.0, |bias| bias.values[output]);
            db.values[output] += share;
            for input in 0..self.inputs {
                let x_plane = (sample * self.groups + output / self.outputs) * self.inputs + input;
                for (tap, element) in window {
                    let x_at = x_plane * down.length * along.length + element;
                    let weight_at = (output * self.inputs + input) * down.size * along.size + tap;
                    y.values[at] += x.values[x_at] * weight.values[weight_at];
                    dx.values[x_at] += share * weight.values[weight_at];
                    dw.values[weight_at] += share * x.values[x_at];
                }
            }
        }
        [y, dx, dw, db]
    }

    fn check(&self, rng: &mut Rng) {
        let (outputs, axes, is_line) = (self.groups * self.outputs, &self.axes, self.is_line);
        let x = Operand::random(
            rng,
            &shape(self.batch, self.groups * self.inputs, axes, is_line, |axis| axis.length),
        );
        let weight = Operand::random(rng, &shape(outputs, self.inputs, axes, is_line, |axis| axis.size));
        let bias = rng.bool().then(|| Operand::random(rng, &[outputs]));
        let gradient = Operand::random(rng, &shape(self.batch, outputs, axes, is_line, Axis::positions));
        let expected =
            self.reference(&x.array(), &weight.array(), bias.as_ref().map(Operand::array), &gradient.array());
        let case = format!("{self:?} on {}, {} and {}", x.layout, weight.layout, gradient.layout);

        let operands: Vec<_> = [&x, &weight].into_iter().chain(&bias).collect();
        let got = differentiate(&operands, &gradient, false, &mut memory(), |graph, nodes| match is_line {
            true => graph.conv1d(nodes[0], nodes[1], nodes.get(2).copied(), self.options()),
            false => graph.conv2d(nodes[0], nodes[1], nodes.get(2).copied(), self.options()),
        });
        assert_all_near(&got, &expected, 1e-5, &case);

        let bias = bias.as_ref().map(Operand::view);
        let eager = eagerly(rng, gradient.layout.shape(), |out| match is_line {
            true => conv1d(x.view(), weight.view(), bias, self.options(), out),
            false => conv2d(x.view(), weight.view(), bias, self.options(), out),
        });
        eager.assert_near(&expected[0], 1e-5, &case);
    }
}

fn random_axis(rng: &mut Rng) -> Axis {
    let (stride, dilation) = (rng.usize(..4).max(1), rng.usize(..3).max(1));
    Axis { length: rng.usize(1..10), size: rng.usize(1..5), stride, padding: rng.usize(..4), dilation }
}

/// Checks `count` random cases, each changed by `adjust`.
fn check_cases(seed: u64, count: usize, adjust: impl Fn(&mut Rng, &mut Case)) {
    let (mut rng, mut checked) = (Rng::with_seed(seed), 0);
    while checked < count {
        let mut case = Case {
            batch: rng.usize(1..3),
            groups: rng.usize(..3).max(1),
            inputs: rng.usize(1..6),
            outputs: rng.usize(1..10),
            axes: [random_axis(&mut rng), random_axis(&mut rng)],
            is_line: rng.u8(..4) == 0,
        };
        adjust(&mut rng, &mut case);
        if case.is_line {
            case.axes[0] = Axis::UNIT;
        }
        if case.axes.iter().all(|axis| axis.positions() > 0) {
            case.check(&mut rng);
            checked += 1;
        }
    }
}

#[test]
fn any_geometry_and_strides_match_the_reference() {
    check_cases(1, 400, |_, _| {});
}

#[test]
fn layers_larger_than_a_panel_match_the_reference() {
    check_cases(2, 16, |rng, case| {
        (case.batch, case.groups, case.inputs, case.outputs) = (1, 1, rng.usize(12..36), rng.usize(4..7));
        case.axes.iter_mut().for_each(|axis| (axis.length, axis.size) = (rng.usize(8..14), rng.usize(3..5)));
    });
}

#[test]
fn kernels_larger_than_a_panel_match_the_reference() {
    check_cases(3, 12, |rng, case| {
        (case.batch, case.groups, case.inputs, case.outputs) = (1, 1, 2, 4);
        let size = if case.is_line { rng.usize(130..300) } else { rng.usize(12..15) };
        case.axes.iter_mut().for_each(|axis| (axis.length, axis.size) = (size + rng.usize(..6), size));
    });
}

#[test]
fn pointwise_layers_match_the_reference() {
    check_cases(4, 150, |rng, case| {
        case.axes.iter_mut().for_each(|axis| (axis.size, axis.padding) = (1, usize::from(rng.u8(..8) == 0)));
    });
}

#[test]
fn depthwise_layers_match_the_reference() {
    check_cases(5, 200, |rng, case| {
        (case.groups, case.inputs, case.outputs) = (rng.usize(1..10), 1, rng.usize(1..3))
    });
}

#[test]
fn depthwise_3x3_layers_match_the_reference() {
    check_cases(6, 300, |rng, case| {
        (case.groups, case.inputs, case.outputs, case.is_line) = (rng.usize(1..10), 1, 1, false);
        for axis in &mut case.axes {
            (axis.size, axis.dilation, axis.stride) = (3, 1, 1 + usize::from(rng.u8(..4) == 0));
        }
    });
}

#[test]
fn empty_operands_give_the_bias_and_zero_gradients() {
    check_cases(7, 100, |rng, case| match rng.u8(..4) {
        0 => case.batch = 0,
        1 => (case.groups, case.inputs) = (1, 0),
        2 => case.outputs = 0,
        _ => case.axes[1].length = 0,
    });
}

#[test]
fn the_unused_tail_of_the_input_gets_no_gradient() {
    let rng = &mut Rng::with_seed(8);
    let [x, weight, gradient] =
        [[1, 1, 7], [1, 1, 4], [1, 1, 1]].map(|shape| Operand::with_values(rng, &shape, false, |_| 1.0));
    let got = differentiate(&[&x, &weight], &gradient, false, &mut memory(), |graph, nodes| {
        graph.conv1d(nodes[0], nodes[1], None, ConvOptions::new().stride([4]))
    });
    assert_eq!(got[1].values, [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
}
