//! Each kind of network keeps its results, and converts only at its ends.

use super::net::{Float, Net};
use crate::chain::frozen;
use baretensor::exchange::compiler::Board;
use baretensor::ops::{ConvOptions, PoolOptions};

#[track_caller]
fn check(float: &Float, ops: &str) -> super::net::Quantized {
    let quantized = float.quantize(&[]);
    assert_eq!(quantized.ops(), ops);
    float.check(&quantized, 0.04);
    quantized.check_packed();
    quantized
}

#[test]
fn a_separable_network_with_norms_and_dropout() {
    for batch in [1, 3] {
        let mut net = Net::new(&[batch, 3, 7, 6]);
        let mut x = net.x;
        for (name, outputs, size, groups) in [("stem", 8, 3, 1), ("depth", 8, 3, 8), ("point", 12, 1, 1)] {
            x = net.conv(name, x, outputs, size, groups);
            x = net.norm(&format!("{name}_norm"), x);
            x = if groups == 1 { net.graph.relu(x) } else { net.graph.relu6(x) };
            x = net.graph.dropout(x, 0.3, 1);
        }
        x = net.graph.avg_pool2d(x, PoolOptions::new([7, 6]));
        x = net.flatten(x);
        x = net.linear("head", x, 5);
        x = net.graph.softmax(x, -1);
        let ops = "quantize qconv2d qdepthwise_conv2d qconv2d qmean qlinear dequantize softmax";
        let report = check(&net.finish(x), ops).report;
        let names: Vec<&str> = report.layers.iter().map(|layer| &layer.name[..]).collect();
        assert_eq!(names, ["stem", "depth", "point", "head"]);
        assert!(
            report.layers.iter().all(|layer| layer.is_int8 && (0.001..0.03).contains(&layer.error)),
            "{report}"
        );
    }
}

#[test]
fn a_flatten_moves_into_the_weights_and_a_relu_before_a_pool() {
    let mut net = Net::new(&[2, 1, 8, 6]);
    let x = net.conv("conv", net.x, 4, 3, 1);
    let x = net.graph.max_pool2d(x, PoolOptions::new([2, 2]));
    let x = net.graph.relu(x);
    let x = net.flatten(x);
    let y = net.linear("head", x, 6);
    check(&net.finish(y), "quantize qconv2d qmax_pool2d qlinear dequantize");
}

#[test]
fn an_inverted_residual_with_squeeze_and_excitation() {
    let mut net = Net::new(&[2, 4, 5, 5]);
    let x = net.conv("expand", net.x, 8, 1, 1);
    let x = net.graph.hard_swish(x);
    let x = net.conv("depth", x, 16, 3, 8);
    let x = net.graph.silu(x);
    let gate = net.graph.mean(x, &[2, 3], true);
    let gate = net.conv("excite", gate, 16, 1, 1);
    let gate = net.graph.hard_sigmoid(gate);
    let x = net.graph.mul(gate, x);
    let x = net.conv("project", x, 4, 1, 1);
    let x = net.graph.add(x, net.x);
    let x = net.graph.relu(x);
    let y = net.conv("last", x, 3, 1, 1);
    let ops = "quantize qconv2d qhard_swish qdepthwise_conv2d qsigmoid qmul qmean qconv2d qclamp qmul qconv2d qadd \
               qconv2d dequantize";
    assert!(check(&net.finish(y), ops).source(Board::M4).contains("dsp_conv_add"));
}

#[test]
fn a_causal_network_over_one_axis() {
    let mut net = Net::new(&[3, 4, 20]);
    let padded = net.graph.pad(net.x, &[0, 0, 4], &[0; 3], 0.0);
    let (weight, bias) = net.tensors("first", &[8, 4, 3]);
    let x = net.graph.conv1d(padded, weight, bias, ConvOptions::new().dilation([2]));
    let skip = net.graph.leaky_relu(x, 0.2);
    let (weight, bias) = net.tensors("second", &[8, 8, 3]);
    let x = net.graph.conv1d(skip, weight, bias, ConvOptions::new().padding([2]));
    let x = net.graph.slice(x, 2, 0, -2, 1);
    let x = net.graph.relu(x);
    let x = net.graph.sub(x, skip);
    let (weight, bias) = net.tensors("third", &[8, 1, 5]);
    let x = net.graph.conv1d(x, weight, bias, ConvOptions::new().stride([2]).groups(8));
    let x = net.graph.avg_pool1d(x, PoolOptions::new([3]).stride([2]).padding([1]));
    let x = net.graph.max(x, &[2], false);
    let y = net.linear("head", x, 4);
    let ops = "quantize qconv2d qleaky_relu qconv2d qsub qdepthwise_conv2d qpad qavg_pool2d qmax_pool2d qlinear dequantize";
    check(&net.finish(y), ops);
}

#[test]
fn branches_share_the_scale_of_their_join() {
    let mut net = Net::new(&[2, 2, 4, 4]);
    let wide = net.conv("wide", net.x, 4, 3, 1);
    let wide = net.graph.relu(wide);
    let small = net.graph.pad(net.x, &[0; 4], &[0, 0, 1, 1], 0.0);
    let (weight, bias) = net.tensors("small", &[4, 2, 3, 3]);
    let small = net.graph.conv2d(small, weight, bias, ConvOptions::new().stride([2, 2]));
    let small = net.graph.reshape(small, &[2, 4, 2, 1, 2, 1]);
    let large = net.graph.broadcast(small, &[2, 4, 2, 2, 2, 2]);
    let large = net.graph.reshape(large, &[2, 4, 4, 4]);
    let x = net.graph.concat(&[wide, large, net.x], 1);
    let x = net.graph.pad(x, &[0; 4], &[0, 0, 1, 1], f32::NEG_INFINITY);
    let x = net.graph.max_pool2d(x, PoolOptions::new([2, 2]).stride([1, 1]));
    let half = net.graph.slice(x, 1, 2, 10, 1);
    let y = net.conv("last", half, 3, 3, 1);
    let ops = "quantize qconv2d qconv2d reshape requantize qconcat qmax_pool2d qconcat qconv2d dequantize";
    check(&net.finish(y), ops);
}

#[test]
fn upsampling_and_padding_with_copies_stay_int8() {
    let mut net = Net::new(&[2, 2, 3, 4]);
    let mut x = net.conv("first", net.x, 4, 3, 1);
    let lookups: [(i32, &[i32]); 3] =
        [(2, &[0, 0, 1, 1, 2, 2]), (3, &[2, 1, 0, 1, 2, 3, 2, 1]), (-2, &[0, 0, 0, 1, 2, 3, 4, 5, 5, 5])];
    for (axis, indices) in lookups {
        let indices = frozen(&mut net.graph, format!("indices{axis}"), indices, &[indices.len()]);
        x = net.graph.index_select(x, axis, indices);
    }
    let y = net.conv("last", x, 2, 3, 1);
    check(&net.finish(y), "quantize qconv2d reshape qconcat qconcat qconv2d dequantize");
}

#[test]
fn products_gains_curves_and_a_norm_after_the_activation() {
    let mut net = Net::new(&[4, 12]);
    let (matrix, shift) =
        (net.parameter("coefficient", &[12, 16], 0.6), net.parameter("intercepts", &[1, 16], 0.3));
    let x = net.graph.matmul(net.x, matrix);
    let x = net.graph.add(x, shift);
    let x = net.graph.tanh(x);
    let x = net.norm("norm", x);
    let three = net.graph.scalar(3.0);
    let x = net.graph.div(x, three);
    let x = net.linear("hidden", x, 16);
    let x = net.graph.sigmoid(x);
    let x = net.graph.clamp(x, 0.3, 0.6);
    let y = net.linear("head", x, 3);
    let y = net.graph.sigmoid(y);
    check(
        &net.finish(y),
        "quantize qlinear qtanh qdepthwise_conv2d qlinear qsigmoid qclamp qlinear dequantize sigmoid",
    );
}

#[test]
fn other_ops_stay_float_and_the_outputs_keep_their_order() {
    let mut net = Net::new(&[2, 5, 8]);
    let x = net.linear("in", net.x, 8);
    net.graph.output("early", x);
    let scores = net.graph.transpose(x, 1, 2);
    let scores = net.graph.matmul(x, scores);
    let scores = net.graph.softmax(scores, -1);
    let x = net.graph.matmul(scores, x);
    let x = net.linear("out", x, 8);
    net.graph.output("middle", x);
    let x = net.graph.add(x, net.x);
    let y = net.graph.layer_norm(x, 1, None, None, 1e-5);
    let ops = "quantize qlinear dequantize matmul softmax matmul quantize qlinear dequantize add layer_norm";
    check(&net.finish(y), ops);
}

#[test]
fn a_grouped_convolution() {
    let mut net = Net::new(&[1, 6, 5, 4]);
    let y = net.conv("conv", net.x, 9, 3, 3);
    let float = net.finish(y);
    let quantized = float.quantize(&[]);
    assert_eq!(quantized.ops(), "quantize qconv2d dequantize");
    float.check(&quantized, 0.02);
}

#[test]
fn shared_weights_are_stored_once() {
    let mut net = Net::new(&[1, 16]);
    let (weight, bias) = net.tensors("cell", &[16, 16]);
    let x = net.graph.linear(net.x, weight, bias);
    let x = net.graph.relu(x);
    let y = net.graph.linear(x, weight, bias);
    let file = check(&net.finish(y), "quantize qlinear qlinear dequantize").file;
    assert_eq!(file.tensors().filter(|(_, tensor)| tensor.shape() == [16, 16]).count(), 1);
}

#[test]
fn a_state_carries_through_the_samples() {
    let mut net = Net::new(&[1, 6]);
    let zeros = net.uniform(&[1, 8], 0.0, 0.0);
    let state = net.graph.state("state", zeros, true);
    let (fresh, old) = (net.linear("input", net.x, 8), net.linear("hidden", state, 8));
    let sum = net.graph.add(fresh, old);
    let y = net.graph.tanh(sum);
    net.graph.carry(state, y);
    let float = net.finish(y);
    let quantized = float.quantize(&[]);
    float.check(&quantized, 0.04);
}

#[test]
fn a_model_that_needs_a_full_batch() {
    let mut net = Net::new(&[4, 6]);
    let x = net.graph.reshape(net.x, &[3, 8]);
    let y = net.linear("mix", x, 4);
    let float = net.finish(y);
    let quantized = float.quantize_on(&float.samples(1, 202), &[]).unwrap();
    float.check(&quantized, 0.04);
    assert_eq!(quantized.report.samples, 200);
    assert!(quantized.report.notes[0].contains("the last 2 samples"));
    assert!(float.quantize_on(&float.samples(1, 3), &[]).err().unwrap().contains("needs 4"));
}
