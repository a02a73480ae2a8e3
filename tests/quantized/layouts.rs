//! Every op gives the bytes that it gives on a dense constant: on views, in place, on short batches and from a file.

use crate::files::{PREDICT, TRAIN, load, save};
use crate::graphs::{self, tensor_of};
use crate::support::{byte_input, layer, noise, numbers, result_of};
use baretensor::ops::{Quantization, QuantizedLayer, QuantizedWindow};
use baretensor::{Error, Graph, Node, Tensor};
use std::collections::BTreeSet;

const SHAPE: [usize; 4] = [3, 4, 5, 6];
const FROM: Quantization = Quantization::new(0.05, -9);
const TO: Quantization = Quantization::new(0.07, 21);
const BOUNDS: [i8; 2] = [-100, 110];
const WINDOW: QuantizedWindow =
    QuantizedWindow { stride: [1, 1], dilation: [1, 1], before: [1, 0], after: [0, 2] };

fn any_layer(graph: &mut Graph<'static>, shape: &[usize]) -> QuantizedLayer {
    let bias = Some(graph.frozen("bias", tensor_of(vec![500, -900, 0, 70, 3000, -4], &[6])));
    let plain = layer(graph, &noise(5, shape.iter().product()), shape, &[1e-3, 2e-3, 3e-3, 4e-3, 5e-3, 6e-3]);
    QuantizedLayer { bias, x_zero_point: -9, result: TO, bounds: BOUNDS, ..plain }
}

/// Each keeps the length of every axis, or else works along the last.
const OPS: [fn(&mut Graph<'static>, Node) -> Node; 20] = [
    |graph, x| {
        let noted = graph.with_scale(x, FROM);
        let floats = graph.dequantize(noted, FROM);
        graph.quantize(floats, TO)
    },
    |graph, x| graph.requantize(x, FROM, TO, true),
    |graph, x| {
        let layer = any_layer(graph, &[6, 2, 3, 3]);
        graph.quantized_conv2d(x, &layer, &WINDOW)
    },
    |graph, x| {
        let layer = any_layer(graph, &[2, 3, 6]);
        graph.quantized_depthwise_conv2d(x, &layer, &WINDOW)
    },
    |graph, x| {
        let layer = any_layer(graph, &[6, 6]);
        graph.quantized_linear(x, &layer)
    },
    |graph, x| graph.quantized_add(x, FROM, x, TO, TO, BOUNDS),
    |graph, x| {
        let row = graph.frozen("row", tensor_of(noise(6, 6), &[6]));
        graph.quantized_sub(row, FROM, x, TO, TO, BOUNDS)
    },
    |graph, x| graph.quantized_mul(x, FROM, x, TO, TO, BOUNDS),
    |graph, x| graph.quantized_max_pool2d(x, [2, 3], &WINDOW, BOUNDS),
    |graph, x| graph.quantized_avg_pool2d(x, [2, 3], &WINDOW, BOUNDS),
    |graph, x| graph.quantized_mean(x, FROM, TO, &[1, 2], true),
    |graph, x| graph.quantized_softmax(x, 0.05, 0.7),
    |graph, x| graph.quantized_sigmoid(x, FROM),
    |graph, x| graph.quantized_tanh(x, FROM),
    |graph, x| graph.quantized_hard_swish(x, FROM, TO),
    |graph, x| graph.quantized_leaky_relu(x, FROM, TO, 0.1),
    |graph, x| graph.quantized_clamp(x, FROM, TO, BOUNDS),
    |graph, x| graph.quantized_pad(x, &[0, 0, 0, 1], &[0, 0, 0, 2], -9),
    |graph, x| graph.quantized_concat(&[x, x], 3),
    |graph, x| graph.argmax(x, 3, true),
];

fn image(shape: &[usize]) -> Tensor<'static> {
    tensor_of(noise(1, shape.iter().product()), shape)
}

fn dense(view: Tensor) -> Tensor<'static> {
    tensor_of(view.iter::<i8>().unwrap().collect(), view.shape())
}

fn run(graph: &mut Graph<'static>, x: Tensor<'static>) -> Result<(Vec<usize>, Vec<f32>), Error> {
    let [input, result] = ["x", "result"].map(|name| graph.find(name).unwrap());
    let run = graph.run(result, x.shape()[0], &[(input, x)])?;
    run.read(result).map(|tensor| (tensor.shape().to_vec(), numbers(tensor)))
}

#[test]
fn operands_may_have_any_strides() {
    let views = [
        image(&[6, 5, 4, 3]).permute(&[3, 2, 1, 0]),
        image(&[3, 5, 4, 6]).transpose(1, 2),
        image(&SHAPE).flip(1).and_then(|view| view.flip(2)),
        image(&SHAPE).flip(3),
        image(&[3, 4, 5, 9]).slice(3, 2, 8, 1),
        image(&[3, 1, 5, 1]).broadcast(&SHAPE),
        image(&[4, 1, 6]).broadcast(&SHAPE),
    ];
    for (index, op) in OPS.into_iter().enumerate() {
        for view in views.map(Result::unwrap) {
            assert_eq!(
                result_of(view, op),
                result_of(dense(view), op),
                "op {index} on {:?}",
                view.descriptor()
            );
        }
    }
}

#[test]
fn results_may_replace_their_operands() {
    for (index, op) in OPS.into_iter().enumerate() {
        let on_a_copy = result_of(image(&SHAPE), |graph, x| {
            let copy = graph.quantized_concat(&[x], 0);
            op(graph, copy)
        });
        assert_eq!(on_a_copy, result_of(image(&SHAPE), op), "op {index}");
    }
}

#[test]
fn no_images_give_no_results() {
    for (index, op) in OPS.into_iter().enumerate() {
        let (shape, values) = result_of(image(&[0, 4, 5, 6]), op);
        assert_eq!((shape[0], values), (0, vec![]), "op {index}");
    }
}

#[test]
fn a_short_batch_on_any_axis_gives_the_same_bytes_or_is_refused() {
    for (index, op) in OPS.into_iter().enumerate() {
        for axis in 0..4 {
            let (mut graph, mut shape) = (graphs::graph(), SHAPE);
            shape.swap(0, axis);
            let x = byte_input(&mut graph, &shape);
            let moved = graph.transpose(x, 0, axis as i32);
            let result = op(&mut graph, moved);
            graph.output("result", result);
            graphs::plan(&mut graph);
            shape[0] -= 1;
            let short = image(&shape);
            match run(&mut graph, short) {
                Ok(actual) => {
                    let expected = result_of(dense(short.transpose(0, axis as i32).unwrap()), op);
                    assert_eq!(actual, expected, "op {index}, axis {axis}");
                }
                Err(error) => assert!(error == Error::Batch && axis >= 2, "op {index}, axis {axis}: {error}"),
            }
        }
    }
}

#[test]
fn every_op_goes_through_a_file_and_loads_with_a_lower_batch() {
    let mut stored = BTreeSet::new();
    for (index, op) in OPS.into_iter().enumerate() {
        let mut graph = graphs::graph();
        let x = byte_input(&mut graph, &SHAPE);
        let result = op(&mut graph, x);
        graph.output("result", result);
        graphs::plan(&mut graph);
        let model = save(&mut graph);
        assert!(save(&mut load(model, &TRAIN)).as_bytes() == model.as_bytes(), "op {index}");
        let two = image(&[2, 4, 5, 6]);
        assert_eq!(run(&mut load(model, &PREDICT.batch(2)), two), Ok(result_of(two, op)), "op {index}");
        stored.extend(model.ops(false));
    }
    let rows = include_str!("../../src/ops/table.toml").matches("module = \"quantized::").count();
    assert_eq!(stored.len(), rows, "{stored:?}");
}
