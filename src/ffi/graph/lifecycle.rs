//! Making a graph, sizing and planning its memory, and its errors.

use super::{graph_mut, graph_ref, tensor_graph_t};
use crate::error::status::tensor_status_t;
use crate::ffi::args::{self, output, status};
use crate::ffi::state;
use crate::graph::RawGraph;
use core::ffi::{c_char, c_void};

/// Starts an empty graph that keeps its nodes in `storage`, which must be aligned for a pointer and
/// outlive the graph. With too little storage, or NULL and 0, recording still works out
/// `tensor_graph_storage_bytes`. It never reads `graph`, so deinit one that is on a GPU before reusing it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_init(
    graph: *mut tensor_graph_t,
    storage: *mut c_void,
    bytes: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and buffers of the stated sizes.
    status(|| unsafe {
        args::check_pointer(graph)?;
        state::install(graph, RawGraph::from_raw(storage.cast(), bytes)?);
        Ok(())
    })
}

/// Ends the graph, whose buffers are then the caller's again. On a GPU, it first writes the parameters and
/// states that runs have changed back to their tensors; it does not touch the arena. If that fails, it
/// returns the error, and the graph is released all the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_deinit(graph: *mut tensor_graph_t) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses; `graph_ref` has found the graph.
    status(|| unsafe {
        let written = graph_ref(graph)?.write_back();
        state::end(graph);
        written
    })
}

/// The error that recording stuck on, or `TENSOR_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_status(graph: *const tensor_graph_t) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    status(|| unsafe { graph_ref(graph) }?.status())
}

/// Writes the graph's latest error, with the node and the shapes, as NUL-terminated text. `needed`, unless
/// NULL, gets the bytes that it takes. A NULL `buffer` with 0 `bytes` only asks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_error_message(
    graph: *const tensor_graph_t,
    buffer: *mut c_char,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, buffers of the stated sizes, and room for each
    // result.
    status(|| unsafe {
        let graph = graph_ref(graph)?;
        args::text(buffer, bytes, needed, &|text| graph.write_error(text))
    })
}

/// The node storage that the calls so far need, gradient nodes included, whatever storage was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_storage_bytes(
    graph: *const tensor_graph_t,
    bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and room for each result.
    unsafe { output(bytes, || Ok(graph_ref(graph)?.storage_bytes())) }
}

/// The size of the arena that `tensor_graph_plan` needs. It is the same on every target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_arena_bytes(
    graph: *mut tensor_graph_t,
    bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and room for each result.
    unsafe { output(bytes, || graph_mut(graph)?.arena_bytes()) }
}

/// Ends recording, and lays the values out in `arena`, which must be aligned to `TENSOR_ARENA_ALIGN` and
/// outlive the graph; its contents do not matter. `needed`, unless NULL, gets the arena's size, also when
/// `bytes` is too few. The graph can then be planned again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_plan(
    graph: *mut tensor_graph_t,
    arena: *mut c_void,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, buffers of the stated sizes, and room for each
    // result.
    status(|| unsafe {
        let graph = graph_mut(graph)?;
        args::report(needed, graph.arena_bytes()?)?;
        graph.plan(arena.cast(), bytes)
    })
}

/// Keeps every value readable and reuses no memory, for debugging. Call it before planning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_keep_values(graph: *mut tensor_graph_t) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    status(|| unsafe { graph_mut(graph) }?.keep_values())
}
