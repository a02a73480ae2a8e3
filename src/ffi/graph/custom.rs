//! Ops of the caller's own.

use super::{record_with, tensor_graph_t, tensor_node_t};
use crate::Node;
use crate::error::status::tensor_status_t;
use crate::ffi::args;
use crate::ffi::options::{init_options, sized_options};
use crate::ops::custom::tensor_custom_op_t;

/// Sets every callback and the context to NULL. `size` is `sizeof *op`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_custom_op_init(op: *mut tensor_custom_op_t, size: usize) -> tensor_status_t {
    let empty = tensor_custom_op_t {
        size,
        context: core::ptr::null_mut(),
        shape: None,
        forward: None,
        backward: None,
    };
    // SAFETY: C passes null, or room for each result.
    unsafe { init_options(op, size, empty) }
}

/// Records `op` on `count` operands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_custom(
    graph: *mut tensor_graph_t,
    op: *const tensor_custom_op_t,
    count: usize,
    inputs: *const tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, whole structs, and lists of the stated lengths.
    unsafe {
        let arguments = sized_options(op).and_then(|op| Ok((op, args::list(inputs.cast::<Node>(), count)?)));
        record_with(graph, arguments, |graph, (op, inputs)| graph.custom(op, inputs))
    }
}
