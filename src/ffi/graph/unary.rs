//! Element-wise graph ops of one operand.

use super::{record, tensor_graph_t, tensor_node_t};
use crate::Node;

/// `-x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_neg(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.neg(Node(x))) }
}

/// The absolute value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_abs(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.abs(Node(x))) }
}

/// The square root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sqrt(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.sqrt(Node(x))) }
}

/// `e` to the power `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_exp(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.exp(Node(x))) }
}

/// The natural logarithm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_log(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.log(Node(x))) }
}

/// The sine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sin(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.sin(Node(x))) }
}

/// The cosine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_cos(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.cos(Node(x))) }
}

/// The hyperbolic tangent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_tanh(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.tanh(Node(x))) }
}

/// `1 / (1 + exp(-x))`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sigmoid(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.sigmoid(Node(x))) }
}

/// `max(x, 0)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_relu(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.relu(Node(x))) }
}

/// `min(max(x, 0), 6)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_relu6(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.relu6(Node(x))) }
}

/// GELU, in its exact form with the error function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_gelu(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.gelu(Node(x))) }
}

/// `x * sigmoid(x)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_silu(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.silu(Node(x))) }
}

/// `x` where it is positive, else `slope * x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_leaky_relu(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    slope: f32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.leaky_relu(Node(x), slope)) }
}

/// `x`, held between `low` and `high`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_clamp(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    low: f32,
    high: f32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.clamp(Node(x), low, high)) }
}

/// `x` as f32, from any dtype but f64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_cast(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.cast(Node(x))) }
}

/// In a training run, zeroes each element with this probability and scales the rest up to match.
/// The masks follow from `seed` and the number of training runs so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_dropout(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    probability: f32,
    seed: u32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.dropout(Node(x), probability, seed)) }
}
