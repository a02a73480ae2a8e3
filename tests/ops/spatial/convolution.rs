use super::window::{Axis, Window};
use super::{Answers, check, noise};
use crate::harness::{Array, Case};
use fastrand::Rng;
use serde_json::json;

struct Layer {
    batch: usize,
    groups: usize,
    /// Channels in each group.
    inputs: usize,
    outputs: usize,
    axes: [Axis; 2],
    /// Whether it slides along the last axis alone.
    is_line: bool,
}

impl Layer {
    fn window(&self) -> Window {
        Window(self.axes[usize::from(self.is_line)..].to_vec())
    }

    fn reference(&self, operands: &[Array], gradient: &[f64]) -> Answers {
        let (x, weight, bias) =
            (operands[0].doubles(), operands[1].doubles(), operands.get(2).map(Array::doubles));
        let (channels, window) = (self.groups * self.outputs, self.window());
        let [mut y, mut dx, mut dw, mut db] =
            [gradient.len(), x.len(), weight.len(), channels].map(|count| vec![0.0; count]);
        let (positions, image, kernel) =
            (window.taps(), window.area(|axis| axis.length), window.area(|axis| axis.size));
        for (at, &share) in gradient.iter().enumerate() {
            let (plane, taps) = (at / positions.len(), &positions[at % positions.len()]);
            let (sample, output) = (plane / channels, plane % channels);
            y[at] = bias.as_ref().map_or(0.0, |bias| bias[output]);
            db[output] += share;
            for input in 0..self.inputs {
                let x_plane = (sample * self.groups + output / self.outputs) * self.inputs + input;
                for (tap, element) in taps {
                    let x_at = x_plane * image + element;
                    let weight_at = (output * self.inputs + input) * kernel + tap;
                    y[at] += x[x_at] * weight[weight_at];
                    dx[x_at] += share * weight[weight_at];
                    dw[weight_at] += share * x[x_at];
                }
            }
        }
        Answers(y, vec![(0, dx), (1, dw), (2, db)])
    }

    fn case(&self, rng: &mut Rng) -> Case {
        let (outputs, window) = (self.groups * self.outputs, self.window());
        let x = noise(rng, &window.shape(self.batch, self.groups * self.inputs, |axis| axis.length));
        let mut operands = vec![x, noise(rng, &window.shape(outputs, self.inputs, |axis| axis.size))];
        operands.extend(rng.bool().then(|| noise(rng, &[outputs])));
        let gradient = noise(rng, &window.shape(self.batch, outputs, Axis::positions));
        let (stride, padding) = (window.each(|axis| axis.stride), window.each(|axis| axis.padding));
        let arguments = json!([stride, padding, window.each(|axis| axis.dilation), self.groups]);
        let op = format!("conv{}d", window.0.len());
        self.reference(&operands, &gradient.doubles()).case(&op, operands, arguments, gradient, 1e-5)
    }
}

fn random_axis(rng: &mut Rng) -> Axis {
    let (stride, dilation) = (rng.usize(..4).max(1), rng.usize(..3).max(1));
    Axis { length: rng.usize(1..10), size: rng.usize(1..5), stride, padding: rng.usize(..4), dilation }
}

/// Checks `count` random layers, each changed by `adjust`.
fn check_layers(seed: u64, count: usize, adjust: impl Fn(&mut Rng, &mut Layer)) {
    check(seed, count, |rng| {
        loop {
            let mut layer = Layer {
                batch: rng.usize(1..3),
                groups: rng.usize(..3).max(1),
                inputs: rng.usize(1..6),
                outputs: rng.usize(1..10),
                axes: [random_axis(rng), random_axis(rng)],
                is_line: rng.u8(..4) == 0,
            };
            adjust(rng, &mut layer);
            if layer.window().area(Axis::positions) > 0 {
                return layer.case(rng);
            }
        }
    });
}

#[test]
fn any_geometry_and_strides_match_the_reference() {
    check_layers(1, 400, |_, _| {});
}

#[test]
fn layers_larger_than_a_panel_match_the_reference() {
    check_layers(2, 16, |rng, layer| {
        (layer.batch, layer.groups, layer.inputs, layer.outputs) = (1, 1, rng.usize(12..36), rng.usize(4..7));
        layer.axes.iter_mut().for_each(|axis| (axis.length, axis.size) = (rng.usize(8..14), rng.usize(3..5)));
    });
}

#[test]
fn kernels_larger_than_a_panel_match_the_reference() {
    check_layers(3, 12, |rng, layer| {
        (layer.batch, layer.groups, layer.inputs, layer.outputs) = (1, 1, 2, 4);
        let size = if layer.is_line { rng.usize(130..300) } else { rng.usize(12..15) };
        layer.axes.iter_mut().for_each(|axis| (axis.length, axis.size) = (size + rng.usize(..6), size));
    });
}

#[test]
fn pointwise_layers_match_the_reference() {
    check_layers(4, 150, |rng, layer| {
        layer.axes.iter_mut().for_each(|axis| (axis.size, axis.padding) = (1, usize::from(rng.u8(..8) == 0)));
    });
}

#[test]
fn depthwise_layers_match_the_reference() {
    check_layers(5, 200, |rng, layer| {
        (layer.groups, layer.inputs, layer.outputs) = (rng.usize(1..10), 1, rng.usize(1..3))
    });
}

#[test]
fn depthwise_3x3_layers_match_the_reference() {
    check_layers(6, 300, |rng, layer| {
        (layer.groups, layer.inputs, layer.outputs, layer.is_line) = (rng.usize(1..10), 1, 1, false);
        for axis in &mut layer.axes {
            (axis.size, axis.dilation, axis.stride) = (3, 1, 1 + usize::from(rng.u8(..4) == 0));
        }
    });
}

#[test]
fn empty_operands_give_the_bias_and_zero_gradients() {
    check_layers(7, 100, |rng, layer| match rng.u8(..4) {
        0 => layer.batch = 0,
        1 => (layer.groups, layer.inputs) = (1, 0),
        2 => layer.outputs = 0,
        _ => layer.axes[1].length = 0,
    });
}

#[test]
fn the_unused_tail_of_the_input_gets_no_gradient() {
    check(8, 4, |_| {
        let [x, weight, gradient] = [7, 4, 1].map(|length| Array::from_fn(&[1, 1, length], |_| 1.0));
        let answers = Answers(vec![4.0], vec![(0, vec![1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0])]);
        answers.case("conv1d", vec![x, weight], json!([[4], [0], [1], 1]), gradient, 0.0)
    });
}
