// Generated from src/ops/table.toml by `make ops`.

//! The calls that record an op. A negative axis counts from the end.

use crate::Node;
use crate::ffi::args;
use crate::ffi::graph::{optional_node, record, record_with, tensor_graph_t, tensor_node_t, try_record};
use crate::ffi::ops::quantized::{self, tensor_quantized_layer_t};
use crate::ops::{Quantization, QuantizedWindow};

/// An f32 constant of rank 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_scalar(graph: *mut tensor_graph_t, value: f32) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.scalar(value)) }
}

/// Makes `value` the next contents of `state`, after each successful run that reads `state`.
/// `value` stays readable. No gradient flows from one run to another. Record it before the optimiser.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_carry(
    graph: *mut tensor_graph_t,
    state: tensor_node_t,
    value: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.carry(Node(state), Node(value))) }
}

/// `x` under another shape; one length may be -1. It is a view where possible, and a copy otherwise.
/// `shape` has `rank` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_reshape(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    rank: usize,
    shape: *const isize,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
    unsafe { record_with(graph, args::per_axis(shape, rank), |graph, shape| graph.reshape(Node(x), shape)) }
}

/// `gradient`, laid out in the shape of `input`: the gradient of a reshape of `input`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_reshape_gradient(
    graph: *mut tensor_graph_t,
    gradient: tensor_node_t,
    input: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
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
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.transpose(Node(x), axis0, axis1)) }
}

/// A view whose axis `i` is axis `axes[i]` of `x`.
/// `axes` has `rank` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_permute(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    rank: usize,
    axes: *const i32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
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
    // SAFETY: C passes a graph that one call at a time uses.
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
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.select(Node(x), axis, index)) }
}

/// A view with one axis reversed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_flip(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.flip(Node(x), axis)) }
}

/// A view that repeats axes of length 1, and adds leading ones.
/// `shape` has `rank` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_broadcast(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    rank: usize,
    shape: *const usize,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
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
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.windows(Node(x), axis, size, step)) }
}

/// A view of `x` that no gradient flows through.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_stop_gradient(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.stop_gradient(Node(x))) }
}

/// Joins `parts` along an axis.
/// `parts` has `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_concat(
    graph: *mut tensor_graph_t,
    count: usize,
    parts: *const tensor_node_t,
    axis: i32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
    unsafe {
        record_with(graph, args::list(parts.cast::<Node>(), count), |graph, parts| graph.concat(parts, axis))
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
    // SAFETY: C passes a graph that one call at a time uses.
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
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.gather(Node(x), axis, Node(indices))) }
}

/// `a` where `condition` (bool or f32) is not zero, else `b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_where(
    graph: *mut tensor_graph_t,
    condition: tensor_node_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.select_where(Node(condition), Node(a), Node(b))) }
}

/// `x` as f32, from any dtype but f64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_cast(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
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
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.dropout(Node(x), probability, seed)) }
}

/// `a + b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_add(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.add(Node(a), Node(b))) }
}

/// `a - b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sub(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.sub(Node(a), Node(b))) }
}

/// `a * b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_mul(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.mul(Node(a), Node(b))) }
}

/// `a / b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_div(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.div(Node(a), Node(b))) }
}

/// The smaller of `a` and `b`, broadcasting; NaN if either is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_minimum(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.minimum(Node(a), Node(b))) }
}

/// The larger of `a` and `b`, broadcasting; NaN if either is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_maximum(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.maximum(Node(a), Node(b))) }
}

/// `a` to the power `b`, broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_pow(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.pow(Node(a), Node(b))) }
}

/// `-x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_neg(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.neg(Node(x))) }
}

/// The absolute value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_abs(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.abs(Node(x))) }
}

/// The square root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sqrt(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.sqrt(Node(x))) }
}

/// `e` to the power `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_exp(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.exp(Node(x))) }
}

/// The natural logarithm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_log(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.log(Node(x))) }
}

/// The sine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sin(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.sin(Node(x))) }
}

/// The cosine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_cos(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.cos(Node(x))) }
}

/// The hyperbolic tangent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_tanh(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.tanh(Node(x))) }
}

/// `1 / (1 + exp(-x))`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sigmoid(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.sigmoid(Node(x))) }
}

/// `max(x, 0)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_relu(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.relu(Node(x))) }
}

/// `min(max(x, 0), 6)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_relu6(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.relu6(Node(x))) }
}

/// GELU, in its exact form with the error function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_gelu(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.gelu(Node(x))) }
}

/// `x * sigmoid(x)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_silu(graph: *mut tensor_graph_t, x: tensor_node_t) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.silu(Node(x))) }
}

/// `x` where it is positive, else `slope * x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_leaky_relu(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    slope: f32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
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
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.clamp(Node(x), low, high)) }
}

/// `x` where it is positive, else `alpha * (exp(x) - 1)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_elu(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    alpha: f32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.elu(Node(x), alpha)) }
}

/// `x * hard_sigmoid(x)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_hard_swish(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.hard_swish(Node(x))) }
}

/// `x / 6 + 0.5`, held between 0 and 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_hard_sigmoid(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.hard_sigmoid(Node(x))) }
}

/// `log(1 + exp(x))`, without overflow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_softplus(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.softplus(Node(x))) }
}

/// GELU, in the approximate form that uses `tanh`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_gelu_tanh(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.gelu_tanh(Node(x))) }
}

/// The sum over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
/// `axes` has `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sum(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| graph.sum(Node(x), axes, keep_axes))
    }
}

/// The mean over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
/// `axes` has `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_mean(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| graph.mean(Node(x), axes, keep_axes))
    }
}

/// The variance over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
/// The divisor is the count less `correction`; PyTorch uses 1.
/// `axes` has `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_variance(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    correction: usize,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| {
            graph.variance(Node(x), axes, correction, keep_axes)
        })
    }
}

/// The largest element over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
/// Ties share the gradient.
/// `axes` has `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_max(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| graph.max(Node(x), axes, keep_axes))
    }
}

/// The smallest element over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
/// Ties share the gradient.
/// `axes` has `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_min(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    axes: *const i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
    unsafe {
        record_with(graph, args::per_axis(axes, count), |graph, axes| graph.min(Node(x), axes, keep_axes))
    }
}

/// Softmax along an axis. A row of minus infinities gives NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_softmax(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.softmax(Node(x), axis)) }
}

/// The logarithm of softmax along an axis. A row of minus infinities gives NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_log_softmax(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.log_softmax(Node(x), axis)) }
}

/// The matrix product, by NumPy's rules: leading axes broadcast, and an operand may be a vector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_matmul(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.matmul(Node(a), Node(b))) }
}

/// `x` times the transpose of `weight` (outputs by inputs), plus `bias`.
/// `bias` may be `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_linear(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    weight: tensor_node_t,
    bias: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.linear(Node(x), Node(weight), optional_node(bias))) }
}

/// Gives `x` a mean of 0 and a variance of 1 over its last `axes` axes, then multiplies by `weight` and adds
/// `bias`, which have the shape of those axes. A bias needs a weight. PyTorch's `epsilon` is 1e-5.
/// `weight` and `bias` may be `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_layer_norm(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axes: usize,
    weight: tensor_node_t,
    bias: tensor_node_t,
    epsilon: f32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe {
        record(graph, |graph| {
            graph.layer_norm(Node(x), axes, optional_node(weight), optional_node(bias), epsilon)
        })
    }
}

/// Normalises each channel of `x`, `[batch, channels, ...]`, then multiplies by `weight` and adds `bias`. A bias
/// needs a weight. Every operand but `x` has a value for each channel.
/// `mean` and `variance` are states. A training run uses the batch's statistics, and moves the states towards them
/// by `momentum`; it fails if a channel has only one value. Other runs use the states.
/// PyTorch's `momentum` is 0.1, and its `epsilon` 1e-5.
/// `weight` and `bias` may be `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_batch_norm(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    mean: tensor_node_t,
    variance: tensor_node_t,
    weight: tensor_node_t,
    bias: tensor_node_t,
    momentum: f32,
    epsilon: f32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe {
        record(graph, |graph| {
            graph.batch_norm(
                Node(x),
                Node(mean),
                Node(variance),
                optional_node(weight),
                optional_node(bias),
                momentum,
                epsilon,
            )
        })
    }
}

/// As `batch_norm`, but every run uses `mean` and `variance`, which can be any nodes. They take no gradient and
/// never change.
/// `weight` and `bias` may be `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_frozen_batch_norm(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    mean: tensor_node_t,
    variance: tensor_node_t,
    weight: tensor_node_t,
    bias: tensor_node_t,
    epsilon: f32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe {
        record(graph, |graph| {
            graph.frozen_batch_norm(
                Node(x),
                Node(mean),
                Node(variance),
                optional_node(weight),
                optional_node(bias),
                epsilon,
            )
        })
    }
}

/// One layer and one direction of PyTorch's LSTM, over `x`, `[batch, time, features]`. It gives the hidden state
/// after each step, `[batch, time, units]`. With `last_only` it gives the last, `[batch, units]`, and stores no others.
/// The weights and biases are PyTorch's. `hidden` and `cell`, `[batch, units]`, are the first state, or else zeros.
/// With `reverse` it starts from the end of `x`.
/// `bias_ih` and `bias_hh` and `hidden` and `cell` may be `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_lstm(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    weight_ih: tensor_node_t,
    weight_hh: tensor_node_t,
    bias_ih: tensor_node_t,
    bias_hh: tensor_node_t,
    hidden: tensor_node_t,
    cell: tensor_node_t,
    reverse: bool,
    last_only: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe {
        record(graph, |graph| {
            graph.lstm(
                Node(x),
                Node(weight_ih),
                Node(weight_hh),
                optional_node(bias_ih),
                optional_node(bias_hh),
                optional_node(hidden),
                optional_node(cell),
                reverse,
                last_only,
            )
        })
    }
}

/// As `lstm`, for a GRU. With `reset_first`, the reset gate scales the hidden state before its product
/// with the weights, as ONNX's does without `linear_before_reset`. PyTorch's scales the product.
/// `bias_ih` and `bias_hh` and `hidden` may be `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_gru(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    weight_ih: tensor_node_t,
    weight_hh: tensor_node_t,
    bias_ih: tensor_node_t,
    bias_hh: tensor_node_t,
    hidden: tensor_node_t,
    reverse: bool,
    last_only: bool,
    reset_first: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe {
        record(graph, |graph| {
            graph.gru(
                Node(x),
                Node(weight_ih),
                Node(weight_hh),
                optional_node(bias_ih),
                optional_node(bias_hh),
                optional_node(hidden),
                reverse,
                last_only,
                reset_first,
            )
        })
    }
}

/// As `lstm`, for PyTorch's plain RNN, with a tanh or a `relu`.
/// `bias_ih` and `bias_hh` and `hidden` may be `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_rnn(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    weight_ih: tensor_node_t,
    weight_hh: tensor_node_t,
    bias_ih: tensor_node_t,
    bias_hh: tensor_node_t,
    hidden: tensor_node_t,
    reverse: bool,
    last_only: bool,
    relu: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe {
        record(graph, |graph| {
            graph.rnn(
                Node(x),
                Node(weight_ih),
                Node(weight_hh),
                optional_node(bias_ih),
                optional_node(bias_hh),
                optional_node(hidden),
                reverse,
                last_only,
                relu,
            )
        })
    }
}

/// The last hidden state, `[batch, units]`, of the recurrent layer that gave `y`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_last_hidden(
    graph: *mut tensor_graph_t,
    y: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.last_hidden(Node(y))) }
}

/// The last cell state, `[batch, units]`, of the LSTM that gave `y`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_last_cell(
    graph: *mut tensor_graph_t,
    y: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.last_cell(Node(y))) }
}

/// The mean squared difference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_mse_loss(
    graph: *mut tensor_graph_t,
    prediction: tensor_node_t,
    target: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.mse_loss(Node(prediction), Node(target))) }
}

/// The mean absolute difference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_l1_loss(
    graph: *mut tensor_graph_t,
    prediction: tensor_node_t,
    target: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.l1_loss(Node(prediction), Node(target))) }
}

/// The mean Huber loss: squared below `delta`, linear above.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_huber_loss(
    graph: *mut tensor_graph_t,
    prediction: tensor_node_t,
    target: tensor_node_t,
    delta: f32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.huber_loss(Node(prediction), Node(target), delta)) }
}

/// The mean binary cross-entropy of `sigmoid(logits)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_bce_with_logits(
    graph: *mut tensor_graph_t,
    logits: tensor_node_t,
    target: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.bce_with_logits(Node(logits), Node(target))) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and integer class `labels`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_cross_entropy(
    graph: *mut tensor_graph_t,
    logits: tensor_node_t,
    labels: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.cross_entropy(Node(logits), Node(labels))) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and class `probabilities`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_soft_cross_entropy(
    graph: *mut tensor_graph_t,
    logits: tensor_node_t,
    probabilities: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.soft_cross_entropy(Node(logits), Node(probabilities))) }
}

/// i8 or u8 `x` unchanged, with a note of what its integers stand for, which a model file keeps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_with_scale(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    quantization: *const Quantization,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe { try_record(graph, |graph| Ok(graph.with_scale(Node(x), *args::input(quantization)?))) }
}

/// f32 `x` as the nearest i8 values. Ties go away from zero, and NaN gives the zero point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantize(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    result: *const Quantization,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe { try_record(graph, |graph| Ok(graph.quantize(Node(x), *args::input(result)?))) }
}

/// The f32 values that i8 or u8 `x` stands for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_dequantize(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    quantization: *const Quantization,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe { try_record(graph, |graph| Ok(graph.dequantize(Node(x), *args::input(quantization)?))) }
}

/// i8 or u8 `x` at another scale and zero point, as u8 with `to_u8` and otherwise as i8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_requantize(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    x_quantization: *const Quantization,
    result: *const Quantization,
    to_u8: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.requantize(Node(x), *args::input(x_quantization)?, *args::input(result)?, to_u8))
        })
    }
}

/// Convolves i8 `x`, `[batch, height, width, channels]`, with weights of
/// `[outputs, rows, columns, channels / groups]`.
/// A null `window` has strides of 1 and no padding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_conv2d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    layer: *const tensor_quantized_layer_t,
    window: *const QuantizedWindow,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_conv2d(Node(x), &quantized::layer(layer)?, &quantized::window(window)?))
        })
    }
}

/// Convolves each channel of i8 `x` alone, with weights of `[rows, columns, outputs]`. The outputs are a
/// multiple of the channels, and those of one channel are consecutive.
/// A null `window` has strides of 1 and no padding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_depthwise_conv2d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    layer: *const tensor_quantized_layer_t,
    window: *const QuantizedWindow,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_depthwise_conv2d(
                Node(x),
                &quantized::layer(layer)?,
                &quantized::window(window)?,
            ))
        })
    }
}

/// Multiplies the last axis of i8 `x` by weights of `[outputs, inputs]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_linear(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    layer: *const tensor_quantized_layer_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe { try_record(graph, |graph| Ok(graph.quantized_linear(Node(x), &quantized::layer(layer)?))) }
}

/// `a + b` on i8, with broadcasting.
/// `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_add(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    a_quantization: *const Quantization,
    b: tensor_node_t,
    b_quantization: *const Quantization,
    result: *const Quantization,
    bounds: *const i8,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_add(
                Node(a),
                *args::input(a_quantization)?,
                Node(b),
                *args::input(b_quantization)?,
                *args::input(result)?,
                quantized::bounds(bounds)?,
            ))
        })
    }
}

/// `a - b` on i8, with broadcasting.
/// `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_sub(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    a_quantization: *const Quantization,
    b: tensor_node_t,
    b_quantization: *const Quantization,
    result: *const Quantization,
    bounds: *const i8,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_sub(
                Node(a),
                *args::input(a_quantization)?,
                Node(b),
                *args::input(b_quantization)?,
                *args::input(result)?,
                quantized::bounds(bounds)?,
            ))
        })
    }
}

/// `a * b` on i8, with broadcasting.
/// `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_mul(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    a_quantization: *const Quantization,
    b: tensor_node_t,
    b_quantization: *const Quantization,
    result: *const Quantization,
    bounds: *const i8,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_mul(
                Node(a),
                *args::input(a_quantization)?,
                Node(b),
                *args::input(b_quantization)?,
                *args::input(result)?,
                quantized::bounds(bounds)?,
            ))
        })
    }
}

/// The largest value in each window of i8 `x`, `[batch, height, width, channels]`, at the scale of `x`.
/// `size` is the window's rows and columns, and the padding is less than that.
/// A null `window` has strides of 1 and no padding.
/// `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_max_pool2d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    size: *const u16,
    window: *const QuantizedWindow,
    bounds: *const i8,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_max_pool2d(
                Node(x),
                *args::input(size.cast())?,
                &quantized::window(window)?,
                quantized::bounds(bounds)?,
            ))
        })
    }
}

/// The mean of each window of i8 `x`, `[batch, height, width, channels]`, at the scale of `x`. It leaves the
/// padding out.
/// `size` is the window's rows and columns, and the padding is less than that.
/// A null `window` has strides of 1 and no padding.
/// `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_avg_pool2d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    size: *const u16,
    window: *const QuantizedWindow,
    bounds: *const i8,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_avg_pool2d(
                Node(x),
                *args::input(size.cast())?,
                &quantized::window(window)?,
                quantized::bounds(bounds)?,
            ))
        })
    }
}

/// The mean of i8 `x` over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
/// `axes` has `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_mean(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    x_quantization: *const Quantization,
    result: *const Quantization,
    count: usize,
    axes: *const i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            let axes = args::per_axis(axes, count)?;
            Ok(graph.quantized_mean(
                Node(x),
                *args::input(x_quantization)?,
                *args::input(result)?,
                axes,
                keep_axes,
            ))
        })
    }
}

/// The softmax of `beta * x` along the last axis of i8 `x`. The result has the scale 1/256 and the zero
/// point -128.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_softmax(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    x_scale: f32,
    beta: f32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.quantized_softmax(Node(x), x_scale, beta)) }
}

/// The sigmoid of i8 `x`. The result has the scale 1/256 and the zero point -128.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_sigmoid(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    quantization: *const Quantization,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe { try_record(graph, |graph| Ok(graph.quantized_sigmoid(Node(x), *args::input(quantization)?))) }
}

/// The hyperbolic tangent of i8 `x`. The result has the scale 1/128 and the zero point 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_tanh(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    quantization: *const Quantization,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe { try_record(graph, |graph| Ok(graph.quantized_tanh(Node(x), *args::input(quantization)?))) }
}

/// `x * relu6(x + 3) / 6` on i8. The result's scale is more than 1/128 of that of `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_hard_swish(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    x_quantization: *const Quantization,
    result: *const Quantization,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_hard_swish(Node(x), *args::input(x_quantization)?, *args::input(result)?))
        })
    }
}

/// i8 `x` where it is positive, else `slope * x`, at the result's scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_leaky_relu(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    x_quantization: *const Quantization,
    result: *const Quantization,
    slope: f32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_leaky_relu(
                Node(x),
                *args::input(x_quantization)?,
                *args::input(result)?,
                slope,
            ))
        })
    }
}

/// i8 `x` at the result's scale, with its integers held to `bounds`.
/// `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_clamp(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    x_quantization: *const Quantization,
    result: *const Quantization,
    bounds: *const i8,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_clamp(
                Node(x),
                *args::input(x_quantization)?,
                *args::input(result)?,
                quantized::bounds(bounds)?,
            ))
        })
    }
}

/// `max(x, 0)` on i8, at the result's scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_relu(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    x_quantization: *const Quantization,
    result: *const Quantization,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_relu(Node(x), *args::input(x_quantization)?, *args::input(result)?))
        })
    }
}

/// i8 `x` held between 0 and 6, at the result's scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_relu6(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    x_quantization: *const Quantization,
    result: *const Quantization,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and pointers that are null or valid.
    unsafe {
        try_record(graph, |graph| {
            Ok(graph.quantized_relu6(Node(x), *args::input(x_quantization)?, *args::input(result)?))
        })
    }
}

/// Joins i8 `parts`, which all have one scale and zero point, along an axis.
/// `parts` has `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_quantized_concat(
    graph: *mut tensor_graph_t,
    count: usize,
    parts: *const tensor_node_t,
    axis: i32,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses, and a list of the stated length.
    unsafe {
        record_with(graph, args::list(parts.cast::<Node>(), count), |graph, parts| {
            graph.quantized_concat(parts, axis)
        })
    }
}

/// The i32 index of the first largest element along an axis of f32 or i8 `x`. With `keep_axes` the axis
/// stays, with length 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_argmax(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    axis: i32,
    keep_axes: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.argmax(Node(x), axis, keep_axes)) }
}

/// The FFT of the last axis of `x`, whose length `n` is a power of two from 16 to 4,096. It becomes two axes: the
/// `n / 2 + 1` bins, and their real and imaginary parts. `x` is first multiplied by any `window`, a vector that is
/// centred among zeros if it is shorter.
/// `window` may be `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_rfft(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    window: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.rfft(Node(x), optional_node(window))) }
}

/// The `rfft` of each frame of `size` samples along the last axis, `hop` apart and with no padding. That axis becomes
/// three: the frames, the bins, and their two parts.
/// `window` may be `TENSOR_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_stft(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    size: usize,
    hop: usize,
    window: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.stft(Node(x), size, hop, optional_node(window))) }
}

/// `sqrt(re * re + im * im)`, in place of a last axis that holds those two parts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_complex_magnitude(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.complex_magnitude(Node(x))) }
}

/// `re * re + im * im`, in place of a last axis that holds those two parts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_complex_power(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.complex_power(Node(x))) }
}

/// A Hann window of 2 to 65,536 taps: `periodic` as PyTorch's, or else symmetric as NumPy's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_hann_window(
    graph: *mut tensor_graph_t,
    length: usize,
    periodic: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.hann_window(length, periodic)) }
}

/// A Hamming window of 2 to 65,536 taps: `periodic` as PyTorch's, or else symmetric as NumPy's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_hamming_window(
    graph: *mut tensor_graph_t,
    length: usize,
    periodic: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.hamming_window(length, periodic)) }
}

/// Sums the last axis, whose bins run from 0 to half the sample rate, into triangular `bands` between `low` and `high`
/// hertz. They are evenly spaced on HTK's mel scale, or on Slaney's. Each has a peak of 1, or with `equal_area` an area
/// of 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_mel(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    bands: usize,
    sample_rate: f32,
    low: f32,
    high: f32,
    slaney: bool,
    equal_area: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.mel(Node(x), bands, sample_rate, low, high, slaney, equal_area)) }
}

/// The first `count` coefficients of the DCT-II of the last axis: `orthonormal`, as MFCCs have it, or else twice the
/// plain sums.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_dct(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    count: usize,
    orthonormal: bool,
) -> tensor_node_t {
    // SAFETY: C passes a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.dct(Node(x), count, orthonormal)) }
}
