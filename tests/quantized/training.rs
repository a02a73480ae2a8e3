//! A float head learns on top of an int8 backbone.

use crate::graphs::{self, contents, parameter, tensor_of};
use crate::support::{UNBOUNDED, layer, noise, result_of};
use baretensor::ops::{Quantization, QuantizedWindow};
use baretensor::{DType, Graph, Node, OptimizerOptions, Tensor};

fn backbone(graph: &mut Graph<'static>, x: Node) -> Node {
    let (quantization, window) = (Quantization::new(0.02, 0), QuantizedWindow::default());
    let bytes = graph.quantize(x, quantization);
    let layer = layer(graph, &noise(1, 54), &[6, 3, 3, 1], &[4e-3]);
    let convolved = graph.quantized_conv2d(bytes, &layer, &window);
    let pooled = graph.quantized_max_pool2d(convolved, [2, 2], &window, UNBOUNDED);
    let flat = graph.reshape(pooled, &[-1, 6]);
    graph.dequantize(flat, quantization)
}

/// The losses of forty steps, and the weights after them.
fn train(x: Tensor<'static>, features: fn(&mut Graph<'static>, Node) -> Node) -> (Vec<f32>, Vec<f32>) {
    let (mut graph, weight) = (graphs::graph(), parameter(2, &[2, 6]));
    let (input, labels) = (graph.input("x", DType::F32, x.shape()), graph.input("labels", DType::U8, &[4]));
    let (features, head) = (features(&mut graph, input), graph.parameter("head", weight));
    let logits = graph.linear(features, head, None);
    let loss = graph.cross_entropy(logits, labels);
    let step = graph.adam(loss, &OptimizerOptions::new(0.2));
    graphs::plan(&mut graph);
    let inputs = [(input, x), (labels, tensor_of(vec![0u8, 1, 1, 0], &[4]))];
    let losses = (0..40).map(|_| graph.run(step, 4, &inputs).unwrap().scalar(loss).unwrap()).collect();
    (losses, contents(weight))
}

#[test]
fn a_head_learns_as_it_does_on_stored_features() {
    let images = graphs::tensor(3, &[4, 4, 4, 1]);
    let (shape, features) = result_of(images, backbone);
    let (losses, weights) = train(images, backbone);
    assert!(losses[39] < losses[0] / 3.0, "{losses:?}");
    assert_eq!((losses, weights), train(tensor_of(features, &shape), |_, x| x));
}
