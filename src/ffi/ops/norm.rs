//! Normalisation.

use crate::Node;
use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, optional, status};
use crate::ffi::graph::{optional_node, record, tensor_graph_t, tensor_node_t};
use crate::ops::spatial::batch_norm::frozen_batch_norm_raw;
use crate::ops::spatial::layer_norm::layer_norm_raw;
use crate::tensor::RawTensor;

/// Gives `x` a mean of 0 and a variance of 1 over its last `axes` axes, then multiplies by `weight` and adds
/// `bias`, which have the shape of those axes. `bias`, or both, may be `TENSOR_NO_NODE`.
/// PyTorch's `epsilon` is 1e-5.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_layer_norm(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axes: usize,
    weight: tensor_node_t,
    bias: tensor_node_t,
    epsilon: f32,
) -> tensor_node_t {
    let (weight, bias) = (optional_node(weight), optional_node(bias));
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.layer_norm(Node(x), axes, weight, bias, epsilon)) }
}

/// Normalises each channel of `x`, [batch, channels, ...], then multiplies by `weight` and adds `bias`.
/// `bias`, or both, may be `TENSOR_NO_NODE`. Every operand but `x` has a value for each channel.
/// `mean` and `variance` come from `tensor_graph_state`. A training run uses the batch's statistics, and moves
/// the states towards them by `momentum`; it fails if a channel has only one value. Other runs use the states.
/// PyTorch's `momentum` is 0.1, and its `epsilon` 1e-5.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_batch_norm(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    mean: tensor_node_t,
    variance: tensor_node_t,
    weight: tensor_node_t,
    bias: tensor_node_t,
    momentum: f32,
    epsilon: f32,
) -> tensor_node_t {
    let (weight, bias) = (optional_node(weight), optional_node(bias));
    // SAFETY: by the contract.
    unsafe {
        record(graph, |graph| {
            graph.batch_norm(Node(x), Node(mean), Node(variance), weight, bias, momentum, epsilon)
        })
    }
}

/// As `tensor_graph_batch_norm`, but every run uses `mean` and `variance`, which can be any nodes.
/// They take no gradient and never change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_frozen_batch_norm(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    mean: tensor_node_t,
    variance: tensor_node_t,
    weight: tensor_node_t,
    bias: tensor_node_t,
    epsilon: f32,
) -> tensor_node_t {
    let (weight, bias) = (optional_node(weight), optional_node(bias));
    // SAFETY: by the contract.
    unsafe {
        record(graph, |graph| {
            graph.frozen_batch_norm(Node(x), Node(mean), Node(variance), weight, bias, epsilon)
        })
    }
}

/// The eager form of `tensor_graph_layer_norm`. `bias`, or both it and `weight`, may be null.
/// `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_layer_norm(
    x: *const RawTensor,
    axes: usize,
    weight: *const RawTensor,
    bias: *const RawTensor,
    epsilon: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe {
        layer_norm_raw(input(x)?, axes, [optional(weight)?, optional(bias)?], epsilon, input(out)?)
    })
}

/// The eager form of `tensor_graph_frozen_batch_norm`. `bias`, or both it and `weight`, may be null.
/// `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_frozen_batch_norm(
    x: *const RawTensor,
    mean: *const RawTensor,
    variance: *const RawTensor,
    weight: *const RawTensor,
    bias: *const RawTensor,
    epsilon: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe {
        let required = [input(x)?, input(mean)?, input(variance)?];
        frozen_batch_norm_raw(required, [optional(weight)?, optional(bias)?], epsilon, input(out)?)
    })
}
