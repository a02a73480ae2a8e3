//! Running a planned graph, and reading its values.

use super::{graph_mut, tensor_graph_t, tensor_node_t};
use crate::Node;
use crate::error::status::tensor_status_t;
use crate::ffi::args::{self, output, status};
use crate::tensor::RawTensor;

/// Points an input of a planned graph at `tensor`, with no copy. It has the declared dtype, shape and
/// strides, but may have fewer samples. Its buffer must stay live until the input is bound anew.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_bind(
    graph: *mut tensor_graph_t,
    input: tensor_node_t,
    tensor: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and tensors over live memory.
    status(|| unsafe {
        // A copy, since the graph is about to be borrowed exclusively.
        let tensor = *args::input(tensor)?;
        graph_mut(graph)?.bind(Node(input), &tensor)
    })
}

/// Computes `entry` for the first `batch` samples of the bound inputs. If no input has a batch axis,
/// `batch` is 1. A run that fails leaves all persistent state as it was, except that without
/// `TENSOR_GUARD_GRADIENTS` a step that gives `TENSOR_ERR_NOT_FINITE` may keep updates that were finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_run(
    graph: *mut tensor_graph_t,
    entry: tensor_node_t,
    batch: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    status(|| unsafe {
        let graph = graph_mut(graph)?;
        graph.begin(Node(entry), batch)?;
        graph.proceed(usize::MAX).map(drop)
    })
}

/// As `tensor_graph_run`, but computes nothing until `tensor_graph_advance`. The inputs must not change
/// until the run has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_start(
    graph: *mut tensor_graph_t,
    entry: tensor_node_t,
    batch: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    status(|| unsafe { graph_mut(graph)?.begin(Node(entry), batch) })
}

/// Runs at most `nodes` more nodes, and says whether the run has finished. An error ends it too. Slices
/// give the same bits as a whole run. Until a training step ends, its parameters are part old and part new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_advance(
    graph: *mut tensor_graph_t,
    nodes: usize,
    finished: *mut bool,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and room for each result.
    unsafe { output(finished, || graph_mut(graph)?.proceed(nodes)) }
}

/// A read-only view of a value of the last run, valid until the next one starts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_read(
    graph: *mut tensor_graph_t,
    node: tensor_node_t,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and room for each result.
    unsafe { output(view, || graph_mut(graph)?.value(Node(node))) }
}

/// Reads a value of the last run that holds one f32, such as a loss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_read_f32(
    graph: *mut tensor_graph_t,
    node: tensor_node_t,
    value: *mut f32,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and room for each result.
    unsafe { output(value, || graph_mut(graph)?.value(Node(node))?.only_f32()) }
}
