//! Graph ops that rearrange elements. A negative axis counts from the end.

use super::{record, record_with, tensor_graph_t, tensor_node_t};
use crate::Node;
use crate::ffi::args;

/// `x` under another shape; one length may be -1. It is a view where possible, and a copy otherwise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_reshape(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    rank: usize,
    shape: *const isize,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record_with(graph, args::per_axis(shape, rank), |graph, shape| graph.reshape(Node(x), shape)) }
}

/// `gradient`, laid out in the shape of `input`: the gradient of a reshape of `input`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_reshape_gradient(
    graph: *mut tensor_graph_t,
    gradient: tensor_node_t,
    input: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.reshape_gradient(Node(gradient), Node(input))) }
}

/// A view with two axes swapped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_transpose(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis0: i32,
    axis1: i32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.transpose(Node(x), axis0, axis1)) }
}

/// A view whose axis `i` is axis `axes[i]` of `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_permute(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    rank: usize,
    axes: *const i32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record_with(graph, args::per_axis(axes, rank), |graph, axes| graph.permute(Node(x), axes)) }
}

/// A view of Python's `start:stop:step` on one axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_slice(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
    start: isize,
    stop: isize,
    step: isize,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.slice(Node(x), axis, start, stop, step)) }
}

/// A view of one index of an axis, without that axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_select(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
    index: isize,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.select(Node(x), axis, index)) }
}

/// A view with one axis reversed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_flip(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.flip(Node(x), axis)) }
}

/// A view that repeats axes of length 1, and adds leading ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_broadcast(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    rank: usize,
    shape: *const usize,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record_with(graph, args::per_axis(shape, rank), |graph, shape| graph.broadcast(Node(x), shape)) }
}

/// A view of windows of `size` elements, `step` apart; a new last axis runs along each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_windows(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
    size: usize,
    step: usize,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.windows(Node(x), axis, size, step)) }
}

/// A view of `x` that no gradient flows through.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_stop_gradient(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.stop_gradient(Node(x))) }
}

/// Joins `count` nodes along an axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_concat(
    graph: *mut tensor_graph_t,
    count: usize,
    parts: *const tensor_node_t,
    axis: i32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe {
        record_with(graph, args::list(parts.cast::<Node>(), count), |graph, parts| graph.concat(parts, axis))
    }
}

/// Surrounds `x` with `value`: `before[i]` and `after[i]` more elements on axis `i`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_pad(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    rank: usize,
    before: *const usize,
    after: *const usize,
    value: f32,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe {
        let widths =
            args::per_axis(before, rank).and_then(|before| Ok((before, args::per_axis(after, rank)?)));
        record_with(graph, widths, |graph, (before, after)| graph.pad(Node(x), before, after, value))
    }
}

/// Looks `indices` up along one axis of `x`; their axes replace it. With axis 0 this is an embedding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_index_select(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
    indices: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.index_select(Node(x), axis, Node(indices))) }
}

/// PyTorch's `gather`: each element of `indices` picks from `x` along `axis`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_gather(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
    indices: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: by the contract.
    unsafe { record(graph, |graph| graph.gather(Node(x), axis, Node(indices))) }
}
