//! Convolution.

use crate::Node;
use crate::error::Result;
use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, optional, status};
use crate::ffi::graph::{optional_node, record_with, tensor_graph_t, tensor_node_t};
use crate::ffi::options::{init_options, sized_options};
use crate::ops::convolution::{CONV1D, CONV2D, ConvOptions, convolve_raw};
use crate::ops::transposed_convolution::{attributes, conv_transpose_raw};
use crate::tensor::RawTensor;

/// A convolution's settings, with PyTorch's meanings. Start from `tensor_conv_options_init`.
/// Each pair is for the height and the width; a one-dimensional convolution reads only the first.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tensor_conv_options_t {
    /// The size of this struct; the init call sets it.
    size: usize,
    /// The step from one window to the next; 1 by default.
    stride: [usize; 2],
    /// The zeros added at both ends; 0 by default.
    padding: [usize; 2],
    /// The step between a window's taps; 1 by default.
    dilation: [usize; 2],
    /// 1 by default. A depthwise convolution has a group for each input channel.
    groups: usize,
}

/// Sets the defaults. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_conv_options_init(
    options: *mut tensor_conv_options_t,
    size: usize,
) -> tensor_status_t {
    let defaults =
        tensor_conv_options_t { size, stride: [1; 2], padding: [0; 2], dilation: [1; 2], groups: 1 };
    // SAFETY: C passes null, or room for each result.
    unsafe { init_options(options, size, defaults) }
}

unsafe fn read_options<const N: usize>(options: *const tensor_conv_options_t) -> Result<ConvOptions<N>> {
    if options.is_null() {
        return Ok(ConvOptions::new());
    }
    // SAFETY: C passes null, or options of the size that they state.
    let tensor_conv_options_t { stride, padding, dilation, groups, .. } = *unsafe { sized_options(options) }?;
    let first = |pair: [usize; 2]| core::array::from_fn(|axis| pair[axis]);
    Ok(ConvOptions::new()
        .stride(first(stride))
        .padding(first(padding))
        .dilation(first(dilation))
        .groups(groups))
}

/// Convolves `x`, [batch, channels, length], with `weight`, [outputs, channels / groups, size], and adds
/// `bias`, [outputs], unless it is `TENSOR_NO_NODE`. Null `options` are the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_conv1d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    weight: tensor_node_t,
    bias: tensor_node_t,
    options: *const tensor_conv_options_t,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and whole structs.
    unsafe {
        record_with(graph, read_options(options), |graph, options| {
            graph.conv1d(Node(x), Node(weight), optional_node(bias), options)
        })
    }
}

/// As `tensor_graph_conv1d`, on [batch, channels, height, width] and [outputs, channels / groups, rows, columns].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_conv2d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    weight: tensor_node_t,
    bias: tensor_node_t,
    options: *const tensor_conv_options_t,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and whole structs.
    unsafe {
        record_with(graph, read_options(options), |graph, options| {
            graph.conv2d(Node(x), Node(weight), optional_node(bias), options)
        })
    }
}

/// The eager form of `tensor_graph_conv1d`. `bias` and `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_conv1d(
    x: *const RawTensor,
    weight: *const RawTensor,
    bias: *const RawTensor,
    options: *const tensor_conv_options_t,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and whole structs.
    status(|| unsafe {
        convolve_raw::<1>(
            &CONV1D,
            [input(x)?, input(weight)?],
            optional(bias)?,
            read_options(options)?,
            input(out)?,
        )
    })
}

/// The eager form of `tensor_graph_conv2d`. `bias` and `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_conv2d(
    x: *const RawTensor,
    weight: *const RawTensor,
    bias: *const RawTensor,
    options: *const tensor_conv_options_t,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and whole structs.
    status(|| unsafe {
        convolve_raw::<2>(
            &CONV2D,
            [input(x)?, input(weight)?],
            optional(bias)?,
            read_options(options)?,
            input(out)?,
        )
    })
}

/// Reads two sizes, or zeros from a null pointer.
unsafe fn output_padding_of(pair: *const usize) -> Result<[usize; 2]> {
    // SAFETY: the C caller's pointer is null, or points at two sizes.
    Ok(unsafe { optional(pair.cast::<[usize; 2]>()) }?.copied().unwrap_or_default())
}

/// Spreads each pixel of `x`, [batch, channels, height, width], through `weight`, [channels, outputs / groups, rows,
/// columns], and adds `bias`, [outputs], unless it is `TENSOR_NO_NODE`. The padding is taken off both ends of the result.
/// `output_padding` is null, or the rows and the columns to add at its end, each less than the stride or the dilation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_conv_transpose2d(
    graph: *mut tensor_graph_t,
    x: tensor_node_t,
    weight: tensor_node_t,
    bias: tensor_node_t,
    options: *const tensor_conv_options_t,
    output_padding: *const usize,
) -> tensor_node_t {
    // SAFETY: each pointer is null or points at its type, and is checked before it is read.
    unsafe {
        let settings =
            read_options(options).and_then(|options| Ok((options, output_padding_of(output_padding)?)));
        record_with(graph, settings, |graph, (options, output_padding)| {
            graph.conv_transpose2d(Node(x), Node(weight), optional_node(bias), options, output_padding)
        })
    }
}

/// The eager form of `tensor_graph_conv_transpose2d`. `bias`, `options` and `output_padding` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_conv_transpose2d(
    x: *const RawTensor,
    weight: *const RawTensor,
    bias: *const RawTensor,
    options: *const tensor_conv_options_t,
    output_padding: *const usize,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: each pointer is null or points at its type, and the C caller keeps the tensors' buffers live.
    status(|| unsafe {
        let attributes = attributes(read_options(options)?, output_padding_of(output_padding)?)?;
        conv_transpose_raw([input(x)?, input(weight)?], optional(bias)?, attributes, input(out)?)
    })
}
