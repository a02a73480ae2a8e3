//! Convolution and pooling.

use super::{Importer, Node, Value};
use crate::host::builder::compose::{Pooling, Slide};
use crate::host::error::{Result, malformed, unsupported};
use crate::host::import::onnx::file::shown;
use crate::host::import::onnx::values::length;
use std::vec::Vec;
use std::{format, vec};

/// An attribute that has `count` lengths.
fn lengths(node: &Node, name: &str, count: usize, default: usize) -> Result<Vec<usize>> {
    match node.integers(name)? {
        None => Ok(vec![default; count]),
        Some(list) if list.len() == count => list.iter().map(|&listed| length(listed)).collect(),
        Some(list) => Err(malformed(format!("{name} needs {count} numbers, and has {}", list.len()))),
    }
}

/// With the padding that `pads` gives.
fn slides(node: &Node, sizes: &[usize]) -> Result<Vec<Slide>> {
    let axes = sizes.len();
    let (strides, dilations) = (lengths(node, "strides", axes, 1)?, lengths(node, "dilations", axes, 1)?);
    let pads = lengths(node, "pads", 2 * axes, 0)?;
    let slide = |axis: usize| Slide {
        size: sizes[axis],
        stride: strides[axis],
        dilation: dilations[axis],
        padding: [pads[axis], pads[axes + axis]],
    };
    Ok((0..axes).map(slide).collect())
}

/// If `auto_pad` keeps the size, whether an odd element of padding goes at the end.
fn same_padding(node: &Node) -> Result<Option<bool>> {
    match node.text("auto_pad", "NOTSET")? {
        "NOTSET" | "VALID" | "" => Ok(None),
        "SAME_UPPER" => Ok(Some(true)),
        "SAME_LOWER" => Ok(Some(false)),
        other => Err(unsupported(format!("auto_pad={}", shown(other)))),
    }
}

fn halves(total: usize, is_upper: bool) -> [usize; 2] {
    if is_upper { [total / 2, total.div_ceil(2)] } else { [total.div_ceil(2), total / 2] }
}

/// The axes after the channels.
fn spatial(to: &Importer, x: usize) -> Vec<usize> {
    to.builder.shape(x).iter().copied().skip(2).collect()
}

/// With `auto_pad` applied.
fn padded_slides(to: &Importer, node: &Node, x: usize, sizes: &[usize]) -> Result<Vec<Slide>> {
    let mut slides = slides(node, sizes)?;
    if let Some(is_upper) = same_padding(node)? {
        for (slide, length) in slides.iter_mut().zip(spatial(to, x)) {
            let last_start = (length - 1) / slide.stride.max(1) * slide.stride;
            slide.padding = halves(last_start.saturating_add(slide.span()).saturating_sub(length), is_upper);
        }
    }
    Ok(slides)
}

/// The input, and the weights with any bias.
fn operands<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<(usize, Vec<usize>)> {
    let (x, weight) = (to.operand(node, 0)?, to.operand(node, 1)?);
    if to.builder.rank(x) != to.builder.rank(weight) || to.builder.rank(x) < 3 {
        let shapes = [x, weight].map(|operand| to.builder.shape(operand));
        return Err(malformed(format!("the input and the weights, {shapes:?}, do not suit each other")));
    }
    Ok((x, [weight].into_iter().chain(to.optional_operand(node, 2)?).collect()))
}

fn groups(node: &Node) -> Result<usize> {
    if node.has("group") { node.count("group") } else { Ok(1) }
}

pub(super) fn convolution<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, tensors) = operands(to, node)?;
    let [channels, each] = [x, tensors[0]].map(|operand| to.builder.shape(operand)[1]);
    if each.saturating_mul(groups(node)?) != channels {
        return Err(malformed(format!("its groups of {each} channels do not make {channels}")));
    }
    let slides = padded_slides(to, node, x, &spatial(to, tensors[0]))?;
    to.builder.convolve(x, &tensors, &slides).map(Value::from)
}

pub(super) fn transposed_convolution<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, tensors) = operands(to, node)?;
    let (from, mut slides) = (spatial(to, x), slides(node, &spatial(to, tensors[0]))?);
    let (mut extra, same) = (lengths(node, "output_padding", from.len(), 0)?, same_padding(node)?);
    if node.has("output_shape") || same.is_some() {
        let listed = lengths(node, "output_shape", from.len(), 0)?;
        for (axis, slide) in slides.iter_mut().enumerate() {
            let wanted = if node.has("output_shape") { listed[axis] } else { from[axis] * slide.stride };
            let whole = ((from[axis] - 1) * slide.stride + extra[axis]).saturating_add(slide.span());
            slide.padding = halves(whole.saturating_sub(wanted), same == Some(true));
            extra[axis] += wanted.saturating_sub(whole);
        }
    }
    to.builder.convolve_transposed(x, &tensors, &slides, &extra, groups(node)?).map(Value::from)
}

pub(super) fn pool<'a>(to: &mut Importer<'a>, node: &'a Node, pooling: Pooling) -> Result<Value> {
    let x = to.operand(node, 0)?;
    let slides = padded_slides(to, node, x, &lengths(node, "kernel_shape", spatial(to, x).len(), 0)?)?;
    // With `auto_pad`, both modes give the same lengths.
    let rounds_up = node.flag("ceil_mode", false)? && matches!(node.text("auto_pad", "")?, "NOTSET" | "");
    to.builder.pool(x, pooling, &slides, rounds_up).map(Value::from)
}

pub(super) fn average_pool<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    pool(
        to,
        node,
        if node.flag("count_include_pad", false)? { Pooling::Average } else { Pooling::AverageWithin },
    )
}
