//! Recording a pad.

use crate::Node;
use crate::ffi::args;
use crate::ffi::graph::{record_with, tensor_graph_t, tensor_node_t, try_record};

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
    // SAFETY: C passes null, or a graph that one call at a time uses and lists of the stated lengths.
    unsafe {
        let widths =
            args::per_axis(before, rank).and_then(|before| Ok((before, args::per_axis(after, rank)?)));
        record_with(graph, widths, |graph, (before, after)| graph.pad(Node(x), before, after, value))
    }
}

/// As `tensor_graph_pad`, on i8. For zeros, `value` is the zero point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_pad(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    rank: usize,
    before: *const usize,
    after: *const usize,
    value: i8,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and lists of the stated length.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_pad(
                Node(x),
                args::per_axis(before, rank)?,
                args::per_axis(after, rank)?,
                value,
            ))
        })
    }
}
