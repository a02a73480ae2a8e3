//! A graph's inputs, tensors and outputs, and their names.

use super::{graph_mut, graph_ref, record, record_with, tensor_graph_t, tensor_node_t};
use crate::error::status::tensor_status_t;
use crate::ffi::args::{self, output};
use crate::graph::leaves::{FROZEN, PARAMETER, STATE};
use crate::graph::op::Definition;
use crate::layout::dtype::tensor_dtype_t;
use crate::tensor::RawTensor;
use crate::{Descriptor, InputFlags, Node};
use core::ffi::c_char;

/// A dense input. Axis 0 is the batch, and its length here is the largest that a run may use.
/// Here and for a parameter, a frozen tensor or a state, `name` may be NULL. The graph copies one of up to 17 bytes.
/// A longer one must outlive the graph, as those from `tensor_graph_name` do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_input(
    graph: *mut tensor_graph_t,
    name: *const c_char,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, terminated strings, and lists of the stated
    // lengths.
    unsafe { tensor_graph_input_with(graph, name, dtype, rank, shape, core::ptr::null(), 0) }
}

/// An input with these strides (NULL means dense) and `TENSOR_INPUT_` flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_input_with(
    graph: *mut tensor_graph_t,
    name: *const c_char,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, terminated strings, and lists of the stated
    // lengths.
    unsafe {
        record(graph, |graph| {
            graph.record_input(
                super::name(name),
                args::layout(dtype, rank, shape, strides, 0),
                InputFlags(flags),
            )
        })
    }
}

unsafe fn record_tensor(
    graph: *mut tensor_graph_t,
    name: *const c_char,
    tensor: *const RawTensor,
    op: &'static Definition,
    batched: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a long name and a tensor's memory that outlive it.
    unsafe { record(graph, |graph| graph.record_tensor(op, super::name(name), args::input(tensor), batched)) }
}

/// An f32 tensor that the optimiser trains, where it lies. Its buffer must outlive the graph; the
/// `tensor_t` need not. Other graphs may share it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_parameter(
    graph: *mut tensor_graph_t,
    name: *const c_char,
    tensor: *const RawTensor,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, terminated strings, and tensors over live
    // memory.
    unsafe { record_tensor(graph, name, tensor, &PARAMETER, false) }
}

/// A tensor that the graph only reads. It can stay in flash, and costs one node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_frozen(
    graph: *mut tensor_graph_t,
    name: *const c_char,
    tensor: *const RawTensor,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, terminated strings, and tensors over live
    // memory.
    unsafe { record_tensor(graph, name, tensor, &FROZEN, false) }
}

/// An f32 tensor that lasts from run to run without being trained: a recurrent state or batch-norm
/// statistics. If `batched`, axis 0 is the batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_state(
    graph: *mut tensor_graph_t,
    name: *const c_char,
    tensor: *const RawTensor,
    batched: bool,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, terminated strings, and tensors over live
    // memory.
    unsafe { record_tensor(graph, name, tensor, &STATE, batched) }
}

/// Names `node`, and keeps its value readable after any run that computes it. Returns `node`.
/// The entry of a run, a loss, and a node that nothing uses are readable without this.
/// The graph copies a name of up to 11 bytes. A longer one must outlive the graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_output(
    graph: *mut tensor_graph_t,
    name: *const c_char,
    node: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and terminated strings.
    unsafe { record(graph, |graph| graph.output(super::name(name), Node(node))) }
}

/// An entry that computes `count` nodes in one run, and keeps them readable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_group(
    graph: *mut tensor_graph_t,
    count: usize,
    nodes: *const tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and lists of the stated lengths.
    unsafe { record_with(graph, args::list(nodes.cast::<Node>(), count), |graph, nodes| graph.group(nodes)) }
}

/// Copies `name` into the graph's storage, where it takes its length and one byte more, and returns the copy. So long
/// names can be built in one buffer. A failure sticks, and gives "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_name(graph: *mut tensor_graph_t, name: *const c_char) -> *const c_char {
    // SAFETY: C passes a graph that one call at a time uses, and null or a terminated string.
    let kept = unsafe { graph_mut(graph).ok().and_then(|graph| graph.keep_name(Ok(super::name(name)))) };
    kept.map_or(c"".as_ptr(), |kept| kept.as_ptr().cast())
}

/// Finds the first node with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_find(
    graph: *const tensor_graph_t,
    name: *const c_char,
    node: *mut tensor_node_t,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, terminated strings, and room for each result.
    unsafe {
        output(node, || {
            args::check_pointer(name)?;
            Ok(graph_ref(graph)?.find(super::name(name))?.0)
        })
    }
}

/// The layout of a node's value at the largest batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_descriptor(
    graph: *const tensor_graph_t,
    node: tensor_node_t,
    desc: *mut Descriptor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and room for each result.
    unsafe { output(desc, || graph_ref(graph)?.descriptor(Node(node))) }
}
