//! Mistakes that other runtimes have made. The values are TFLite's.

use crate::graphs::tensor_of;
use crate::support::{UNBOUNDED, layer, result_of, values_of};
use baretensor::ops::{Quantization, QuantizedLayer, QuantizedWindow};

fn padded(before: [u16; 2], after: [u16; 2]) -> QuantizedWindow {
    QuantizedWindow { before, after, ..Default::default() }
}

#[test]
fn a_layer_rounds_twice() {
    let values = values_of(&[1, 5, -2, -6, 6], &[1, 1, 5, 1], |graph, x| {
        let layer = layer(graph, &[1], &[1, 1, 1, 1], &[0.25]);
        graph.quantized_conv2d(x, &layer, &QuantizedWindow::default())
    });
    assert_eq!(values, [1.0, 2.0, -1.0, -2.0, 2.0]);
}

#[test]
fn padding_is_the_zero_point() {
    let values = values_of(&[-99, -98, -97], &[1, 1, 3, 1], |graph, x| {
        let layer = QuantizedLayer { x_zero_point: -100, ..layer(graph, &[1; 3], &[1, 3, 1], &[1.0]) };
        graph.quantized_depthwise_conv2d(x, &layer, &padded([0, 1], [0, 1]))
    });
    assert_eq!(values, [3.0, 6.0, 5.0]);
}

#[test]
fn padding_may_be_uneven() {
    let values = values_of(&Vec::from_iter(1..=20), &[1, 5, 4, 1], |graph, x| {
        let layer = layer(graph, &[1; 9], &[1, 3, 3, 1], &[1.0]);
        graph.quantized_conv2d(x, &layer, &QuantizedWindow { stride: [2, 2], ..padded([1, 0], [1, 1]) })
    });
    assert_eq!(values, [24.0, 22.0, 90.0, 69.0, 96.0, 70.0]);
}

#[test]
fn taps_may_be_dilated() {
    let values = values_of(&[1, 2, 3, 4, 5], &[1, 1, 5, 1], |graph, x| {
        let layer = layer(graph, &[1, 10], &[1, 1, 2, 1], &[1.0]);
        graph.quantized_conv2d(x, &layer, &QuantizedWindow { dilation: [1, 3], ..padded([0, 1], [0, 2]) })
    });
    assert_eq!(values, [30.0, 41.0, 52.0, 3.0, 4.0]);
}

#[test]
fn a_linear_layer_has_a_scale_for_each_output() {
    let values = values_of(&[4, 8], &[1, 2], |graph, x| {
        let layer = layer(graph, &[2; 4], &[2, 2], &[1.0, 0.25]);
        graph.quantized_linear(x, &layer)
    });
    assert_eq!(values, [24.0, 6.0]);
}

#[test]
fn a_linear_layer_keeps_leading_axes() {
    let result = result_of(tensor_of(vec![1i8, 2, 3, 4], &[1, 2, 2]), |graph, x| {
        let layer = layer(graph, &[1, 10], &[1, 2], &[1.0]);
        graph.quantized_linear(x, &layer)
    });
    assert_eq!(result, (vec![1, 2, 1], vec![21.0, 43.0]));
}

#[test]
fn an_average_rounds_away_from_zero_and_skips_padding() {
    let window = QuantizedWindow { stride: [1, 2], ..padded([0, 0], [0, 1]) };
    let values = values_of(&[2, 3, -2, -3, 7], &[1, 1, 5, 1], |graph, x| {
        graph.quantized_avg_pool2d(x, [1, 2], &window, UNBOUNDED)
    });
    assert_eq!(values, [3.0, -3.0, 7.0]);
}

#[test]
fn softmax_has_the_scale_of_a_probability() {
    let values = values_of(&[10, 20, 30, 30], &[4], |graph, x| graph.quantized_softmax(x, 0.1, 1.0));
    assert_eq!(values, [-114.0, -90.0, -26.0, -26.0]);
}

#[test]
fn quantising_takes_ties_away_from_zero() {
    let x = tensor_of(vec![0.25, 1.25, -0.25, 0.75, f32::NAN, f32::INFINITY, -3e38], &[7]);
    let (_, values) = result_of(x, |graph, x| graph.quantize(x, Quantization::new(0.5, 1)));
    assert_eq!(values, [2.0, 4.0, 0.0, 3.0, 1.0, 127.0, -128.0]);
}
