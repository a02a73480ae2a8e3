//! Element-wise graph ops of several operands, which broadcast by NumPy's rules.

use super::{record, tensor_graph_t, tensor_node_t};
use crate::Node;

/// An f32 constant of rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_scalar(graph: *mut tensor_graph_t, value: f32) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.scalar(value)) }
}

/// `a + b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_add(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.add(Node(a), Node(b))) }
}

/// `a - b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sub(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.sub(Node(a), Node(b))) }
}

/// `a * b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_mul(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.mul(Node(a), Node(b))) }
}

/// `a / b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_div(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.div(Node(a), Node(b))) }
}

/// The smaller of `a` and `b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_minimum(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.minimum(Node(a), Node(b))) }
}

/// The larger of `a` and `b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_maximum(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.maximum(Node(a), Node(b))) }
}

/// `a` to the power `b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_pow(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.pow(Node(a), Node(b))) }
}

/// `a` where `condition` (bool or f32) is not zero, else `b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_where(
    graph: *mut tensor_graph_t,
    condition: tensor_node_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.select_where(Node(condition), Node(a), Node(b))) }
}
