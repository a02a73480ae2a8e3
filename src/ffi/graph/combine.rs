//! Graph ops that combine many elements: reductions, products and losses.

use super::{optional_node, record, record_with, tensor_graph_t, tensor_node_t};
use crate::Node;
use crate::ffi::args;

/// The sum over `count` axes, or over all if `count` is 0. With `keep_axes` they stay, with length 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sum(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| graph.sum(Node(x), axes, keep_axes))
    }
}

/// The mean over `count` axes, or over all if `count` is 0. With `keep_axes` they stay, with length 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_mean(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| graph.mean(Node(x), axes, keep_axes))
    }
}

/// The largest element over `count` axes, or over all if `count` is 0. With `keep_axes` they stay, with length 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_max(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| graph.max(Node(x), axes, keep_axes))
    }
}

/// The smallest element over `count` axes, or over all if `count` is 0. With `keep_axes` they stay, with length 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_min(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| graph.min(Node(x), axes, keep_axes))
    }
}

/// As `tensor_graph_mean`, for the variance. The divisor is the count less `correction`; PyTorch uses 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_variance(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    correction: usize,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| {
            graph.variance(Node(x), axes, correction, keep_axes)
        })
    }
}

/// Softmax along an axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_softmax(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.softmax(Node(x), axis)) }
}

/// The logarithm of softmax along an axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_log_softmax(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.log_softmax(Node(x), axis)) }
}

/// The matrix product, by NumPy's rules: leading axes broadcast, and an operand may be a vector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_matmul(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.matmul(Node(a), Node(b))) }
}

/// `x` times the transpose of `weight` (outputs by inputs), plus `bias` unless it is `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_linear(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    weight: tensor_node_t,
    bias: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.linear(Node(x), Node(weight), optional_node(bias))) }
}

/// The mean squared difference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_mse_loss(
    graph: *mut tensor_graph_t,
    prediction: tensor_node_t,
    target: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.mse_loss(Node(prediction), Node(target))) }
}

/// The mean absolute difference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_l1_loss(
    graph: *mut tensor_graph_t,
    prediction: tensor_node_t,
    target: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.l1_loss(Node(prediction), Node(target))) }
}

/// The mean Huber loss: squared below `delta`, linear above.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_huber_loss(
    graph: *mut tensor_graph_t,
    prediction: tensor_node_t,
    target: tensor_node_t,
    delta: f32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.huber_loss(Node(prediction), Node(target), delta)) }
}

/// The mean binary cross-entropy of `sigmoid(logits)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_bce_with_logits(
    graph: *mut tensor_graph_t,
    logits: tensor_node_t,
    target: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.bce_with_logits(Node(logits), Node(target))) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and integer class `labels`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_cross_entropy(
    graph: *mut tensor_graph_t,
    logits: tensor_node_t,
    labels: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.cross_entropy(Node(logits), Node(labels))) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and class `probabilities`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_soft_cross_entropy(
    graph: *mut tensor_graph_t,
    logits: tensor_node_t,
    probabilities: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.soft_cross_entropy(Node(logits), Node(probabilities))) }
}
