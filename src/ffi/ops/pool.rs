//! Pooling.

use crate::Node;
use crate::error::Result;
use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, optional, status};
use crate::ffi::graph::{record, record_with, tensor_graph_t, tensor_node_t};
use crate::ops::eager::eager;
use crate::ops::pool::{AVG_POOL1D, AVG_POOL2D, EAGER_MAX_POOL2D, MAX_POOL1D, PoolOptions};
use crate::tensor::RawTensor;

fn line(size: usize, stride: usize, padding: usize) -> PoolOptions<1> {
    PoolOptions::new([size]).stride([stride]).padding([padding])
}

unsafe fn rectangle(
    size: *const usize,
    stride: *const usize,
    padding: *const usize,
) -> Result<PoolOptions<2>> {
    // SAFETY: each is null or points to two values, by the contract.
    let (size, stride, padding) =
        unsafe { (input(size.cast())?, optional(stride.cast())?, optional(padding.cast())?) };
    Ok(PoolOptions::new(*size).stride(*stride.unwrap_or(size)).padding(*padding.unwrap_or(&[0; 2])))
}

/// The largest value in each window of `x`, [batch, channels, length], or NaN if there is one. The first of
/// equal values takes the gradient. `padding` is at most half of `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_max_pool1d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    size: usize,
    stride: usize,
    padding: usize,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.max_pool1d(Node(x), line(size, stride, padding))) }
}

/// As `tensor_graph_max_pool1d`, on [batch, channels, height, width]. Each setting is two values.
/// A null `stride` is the size, and a null `padding` is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_max_pool2d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    size: *const usize,
    stride: *const usize,
    padding: *const usize,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and lists of the stated lengths.
    unsafe {
        record_with(graph, rectangle(size, stride, padding), |graph, window| {
            graph.max_pool2d(Node(x), window)
        })
    }
}

/// As `tensor_graph_max_pool1d`, with each window's mean. Padding counts as zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_avg_pool1d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    size: usize,
    stride: usize,
    padding: usize,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.avg_pool1d(Node(x), line(size, stride, padding))) }
}

/// As `tensor_graph_max_pool2d`, with each window's mean. Padding counts as zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_avg_pool2d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    size: *const usize,
    stride: *const usize,
    padding: *const usize,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and lists of the stated lengths.
    unsafe {
        record_with(graph, rectangle(size, stride, padding), |graph, window| {
            graph.avg_pool2d(Node(x), window)
        })
    }
}

/// The eager form of `tensor_graph_max_pool1d`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_max_pool1d(
    x: *const RawTensor,
    size: usize,
    stride: usize,
    padding: usize,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        eager(&MAX_POOL1D, &[input(x)?], line(size, stride, padding).attributes(), input(out)?)
    })
}

/// The eager form of `tensor_graph_max_pool2d`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_max_pool2d(
    x: *const RawTensor,
    size: *const usize,
    stride: *const usize,
    padding: *const usize,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe {
        eager(&EAGER_MAX_POOL2D, &[input(x)?], rectangle(size, stride, padding)?.attributes(), input(out)?)
    })
}

/// The eager form of `tensor_graph_avg_pool1d`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_avg_pool1d(
    x: *const RawTensor,
    size: usize,
    stride: usize,
    padding: usize,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        eager(&AVG_POOL1D, &[input(x)?], line(size, stride, padding).attributes(), input(out)?)
    })
}

/// The eager form of `tensor_graph_avg_pool2d`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_avg_pool2d(
    x: *const RawTensor,
    size: *const usize,
    stride: *const usize,
    padding: *const usize,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths.
    status(|| unsafe {
        eager(&AVG_POOL2D, &[input(x)?], rectangle(size, stride, padding)?.attributes(), input(out)?)
    })
}
