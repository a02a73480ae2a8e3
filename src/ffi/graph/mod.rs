//! The graph's C calls.

mod custom;
pub(crate) mod device;
mod leaves;
mod lifecycle;
mod run;
pub(crate) mod train;

use super::state::{self, State};
use crate::error::{Error, Result};
use crate::graph::node::NO_ID;
use crate::graph::{Code, RawGraph};
use crate::{Graph, Node};
use core::ffi::c_char;

/// Names a node of one graph. Recording calls return one even when they fail: the first error sticks,
/// and `tensor_graph_plan` or `tensor_graph_status` reports it.
pub type tensor_node_t = u64;

/// Stands for an optional operand that is left out.
pub const TENSOR_NO_NODE: tensor_node_t = 0;

/// A graph's state. It can be `static`; its nodes and values lie in buffers of their own. It must stay
/// where it was initialised: a copy of the struct gives `TENSOR_ERR_UNINITIALIZED`.
#[repr(C)]
pub struct tensor_graph_t {
    /// Private.
    opaque: [usize; 88],
}

const _: () = assert!(size_of::<tensor_graph_t>() == crate::graph::GRAPH_WORDS * size_of::<usize>());

impl State for tensor_graph_t {
    type Contents = RawGraph<'static>;
    const SEAL: usize = 0x6772_6166;
}

/// The graph, for the length of one call.
pub(crate) unsafe fn graph_mut<'a>(graph: *mut tensor_graph_t) -> Result<&'a mut RawGraph<'static>> {
    // SAFETY: an initialised graph, which one call at a time uses, by the contract.
    unsafe { contents(graph).map(|graph| &mut *graph) }
}

pub(crate) unsafe fn graph_ref<'a>(graph: *const tensor_graph_t) -> Result<&'a RawGraph<'static>> {
    // SAFETY: an initialised graph, which nothing writes during the call, by the contract.
    unsafe { contents(graph).map(|graph| &*graph) }
}

/// One copy of the check, for all of the graph's calls.
#[inline(never)]
unsafe fn contents(graph: *const tensor_graph_t) -> Result<*mut RawGraph<'static>> {
    // SAFETY: C passes null, or a graph's struct.
    unsafe { state::contents(graph) }
}

impl Graph<'static> {
    /// Borrows the graph that C code made with `tensor_graph_init`. A run from Rust unbinds its inputs.
    ///
    /// # Safety
    /// `handle` is null or points to a `tensor_graph_t`. While the borrow lasts, C does not use the graph,
    /// and its storage, arena and tensors stay live and are used by nothing else. They also outlive any
    /// parameter or name that the graph gives out.
    pub unsafe fn from_c<'a>(handle: *mut core::ffi::c_void) -> Result<&'a mut Self> {
        // The seal comes before the graph.
        const { assert!(size_of::<usize>() + size_of::<Self>() <= size_of::<tensor_graph_t>()) };
        // SAFETY: by this function's contract, and the struct has room.
        unsafe { contents(handle.cast()).map(|raw| Self::in_place(raw)) }
    }
}

/// Runs a recording call. Without a graph there is nowhere to note the error; the next status reports it.
#[inline(always)]
pub(crate) unsafe fn record(
    graph: *mut tensor_graph_t,
    build: impl FnOnce(&mut RawGraph<'static>) -> Node,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { graph_mut(graph) }.map_or(TENSOR_NO_NODE, |graph| build(graph).0)
}

/// As `record`, with arguments that may have failed to convert.
#[inline(always)]
pub(crate) unsafe fn record_with<T>(
    graph: *mut tensor_graph_t,
    arguments: Result<T>,
    build: impl FnOnce(&mut RawGraph<'static>, T) -> Node,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe {
        record(graph, |graph| match arguments {
            Ok(arguments) => build(graph, arguments),
            Err(error) => refuse_arguments(graph, error),
        })
    }
}

/// As `record`, for a call that converts its arguments as it passes them.
#[inline(always)]
pub(crate) unsafe fn try_record(
    graph: *mut tensor_graph_t,
    build: impl FnOnce(&mut RawGraph<'static>) -> Result<Node>,
) -> tensor_node_t {
    // SAFETY: the contract is the same.
    unsafe { record(graph, |graph| build(graph).unwrap_or_else(|error| refuse_arguments(graph, error))) }
}

fn refuse_arguments(graph: &mut RawGraph, error: Error) -> Node {
    graph.refuse(error, Code::Arguments, [NO_ID; 4], None);
    graph.handle(NO_ID)
}

pub(crate) fn optional_node(node: tensor_node_t) -> Option<Node> {
    (node != TENSOR_NO_NODE).then_some(Node(node))
}

/// A NUL-terminated name; null is the empty one.
#[inline(never)]
pub(crate) unsafe fn name<'a>(name: *const c_char) -> &'a [u8] {
    if name.is_null() {
        return &[];
    }
    // SAFETY: terminated by the contract. Volatile reads keep the loop from becoming a call to `strlen`.
    unsafe {
        let mut length = 0;
        while name.add(length).read_volatile() != 0 {
            length += 1;
        }
        core::slice::from_raw_parts(name.cast(), length)
    }
}
