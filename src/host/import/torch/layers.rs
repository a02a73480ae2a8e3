//! Products, windows, norms, dropout and embeddings.

use super::signal;
use super::site::{FIRST, Site};
use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Attributes, Named};
use crate::host::builder::compose::{Attention, Pooling, Slide};
use crate::host::error::{Result, unsupported};
use crate::ops::Comparison;
use crate::ops::attributes::Axis;
use crate::ops::binary::{ADD, DIV, MUL};
use crate::ops::lookup::INDEX_SELECT;
use crate::ops::mask::WHERE;
use crate::ops::reduce::{MAX, MEAN, SUM};
use crate::ops::views::STOP_GRADIENT;
use std::vec::Vec;

fn weight_and_bias(site: &mut Site) -> Result<[Option<usize>; 2]> {
    Ok([site.optional("weight")?, site.optional("bias")?])
}

/// The weights and any bias.
fn tensors(site: &mut Site) -> Result<Vec<usize>> {
    Ok([Some(site.node("weight")?), site.optional("bias")?].into_iter().flatten().collect())
}

pub(super) fn linear(site: &mut Site) -> Result<usize> {
    let (x, tensors) = (site.x()?, tensors(site)?);
    site.to.linear(x, &tensors)
}

/// The product of the arguments at `first` and after it, whose names vary.
fn product(site: &mut Site, first: usize) -> Result<usize> {
    let name = |at: usize| site.call.arguments.get(at).map_or("other", |(name, _)| name);
    let (a, b) = (name(first), name(first + 1));
    let a = site.floats(a)?;
    match signal::known_product(site, a, b)? {
        Some(product) => Ok(product),
        None => site.floats(b).and_then(|b| site.to.matmul(a, b)),
    }
}

pub(super) fn matmul(site: &mut Site) -> Result<usize> {
    product(site, 0)
}

pub(super) fn matmul_and_add(site: &mut Site) -> Result<usize> {
    let (start, product, [alpha, beta]) =
        (site.x()?, product(site, 1)?, [site.float("alpha")?, site.float("beta")?]);
    let product = site.to.with_number(&MUL, product, alpha)?;
    if beta == 0.0 {
        return Ok(product);
    }
    let start = site.to.with_number(&MUL, start, beta)?;
    site.to.apply(&ADD, &[product, start])
}

pub(super) fn attention(site: &mut Site) -> Result<usize> {
    site.refuse(&["enable_gqa"])?;
    let operands = [site.x()?, site.floats("key")?, site.floats("value")?];
    let options = Attention {
        mask: site.optional("attn_mask")?,
        is_causal: site.flag("is_causal")?,
        scale: site.float("scale").ok(),
        dropout: site.float("dropout_p")?,
    };
    site.to.attention(operands, &options)
}

/// The N of an op whose name ends in `Nd`.
fn window_axes(site: &Site) -> usize {
    site.call.op.bytes().nth_back(1).map_or(0, |digit| usize::from(digit.wrapping_sub(b'0')))
}

/// A setting for each axis of the window. One number serves them all.
fn each_axis(site: &Site, name: &str, default: impl Fn(usize) -> usize) -> Result<Vec<usize>> {
    let given = site.numbers(name)?;
    let at = |axis: usize| {
        given.get(axis).or(given.first()).map_or_else(|| default(axis), |&value| value as usize)
    };
    Ok((0..window_axes(site)).map(at).collect())
}

/// Without a stride, the windows lie side by side.
fn slides(site: &Site, sizes: &[usize]) -> Result<Vec<Slide>> {
    let size = |axis: usize| sizes.get(axis).copied().unwrap_or(0);
    let (strides, dilations) = (each_axis(site, "stride", size)?, each_axis(site, "dilation", |_| 1)?);
    let paddings =
        if site.text("padding").is_some() { Vec::new() } else { each_axis(site, "padding", |_| 0)? };
    let slide = |axis: usize| {
        let padding = [paddings.get(axis).copied().unwrap_or(0); 2];
        let mut slide = Slide { size: size(axis), stride: strides[axis], dilation: dilations[axis], padding };
        if site.text("padding") == Some("same") {
            slide.padding = [(slide.span() - 1) / 2, slide.span() / 2];
        }
        slide
    };
    Ok((0..window_axes(site)).map(slide).collect())
}

fn filter_slides(site: &Site, weight: usize) -> Result<Vec<Slide>> {
    slides(site, site.to.shape(weight).get(2..).unwrap_or_default())
}

pub(super) fn convolution(site: &mut Site) -> Result<usize> {
    let (x, tensors) = (site.x()?, tensors(site)?);
    let slides = filter_slides(site, tensors[0])?;
    site.to.convolve(x, &tensors, &slides)
}

pub(super) fn transposed_convolution(site: &mut Site) -> Result<usize> {
    let (x, tensors, groups) = (site.x()?, tensors(site)?, site.size("groups")?);
    let (slides, extra) = (filter_slides(site, tensors[0])?, each_axis(site, "output_padding", |_| 0)?);
    site.to.convolve_transposed(x, &tensors, &slides, &extra, groups)
}

pub(super) fn pool(site: &mut Site, is_max: bool) -> Result<usize> {
    site.refuse(&["divisor_override"])?;
    let (mut x, rounds_up, shape) = (site.x()?, site.flag("ceil_mode")?, site.result_shape()?);
    let slides = slides(site, &each_axis(site, "kernel_size", |_| 0)?)?;
    let average = if site.flag("count_include_pad")? { Pooling::Average } else { Pooling::AverageWithin };
    if site.to.rank(x) == 1 + slides.len() {
        x = site.to.unsqueeze(x, 1)?;
    }
    let result = site.to.pool(x, if is_max { Pooling::Max } else { average }, &slides, rounds_up)?;
    site.to.reshape(result, shape)
}

pub(super) fn adaptive_pool(site: &mut Site, is_max: bool) -> Result<usize> {
    let (x, shape, axes) = (site.x()?, site.result_shape()?, window_axes(site));
    site.to.pool_adaptively(x, is_max, &shape[shape.len().saturating_sub(axes)..])
}

/// It is linear, unless `nearest` gives the point within a pixel that picks its source.
pub(super) fn upsample(site: &mut Site, nearest: Option<f32>) -> Result<usize> {
    let (mut x, factors, aligns_corners) =
        (site.x()?, site.numbers("scale_factors")?, site.flag("align_corners")?);
    for (axis, &length) in site.result_shape()?.iter().enumerate().skip(2) {
        let own = site.to.shape(x)[axis];
        let step = factors.get(axis - 2).map_or(own as f32 / length as f32, |factor| (1.0 / factor) as f32);
        let between_corners = (own - 1) as f32 / (length.max(2) - 1) as f32;
        x = match nearest {
            _ if own == length => Ok(x),
            Some(0.0) if length == 2 * own => site.to.pick(x, axis, &[length], |place| place / 2),
            Some(point) => site.to.pick(x, axis, &[length], |place| ((place as f32 + point) * step) as usize),
            None if aligns_corners => {
                site.to.interpolate(x, axis, length, |place| between_corners * place as f32)
            }
            None => site.to.interpolate(x, axis, length, |place| step * (place as f32 + 0.5) - 0.5),
        }?;
    }
    Ok(x)
}

pub(super) fn batch_norm(site: &mut Site) -> Result<usize> {
    let (x, affine, epsilon) = (site.x()?, weight_and_bias(site)?, site.float("eps")?);
    let (Some(mean), Some(variance)) = (site.optional("running_mean")?, site.optional("running_var")?) else {
        return Err(unsupported("it keeps no running statistics"));
    };
    let momentum = site.flag("training")?.then_some(site.float("momentum")?);
    for statistic in [mean, variance].into_iter().filter(|_| momentum.is_some()) {
        if site.to.node(statistic).code() != Code::Frozen {
            return Err(unsupported("it trains statistics that are not its own alone"));
        }
        site.to.make_state(statistic, false);
    }
    site.to.batch_norm(x, [mean, variance], affine, momentum, epsilon)
}

pub(super) fn layer_norm(site: &mut Site) -> Result<usize> {
    let (x, affine, epsilon) = (site.x()?, weight_and_bias(site)?, site.float("eps")?);
    let axes = site.numbers("normalized_shape")?.len();
    site.to.layer_norm(x, axes, affine, epsilon)
}

pub(super) fn group_norm(site: &mut Site) -> Result<usize> {
    let (x, affine, epsilon) = (site.x()?, weight_and_bias(site)?, site.float("eps")?);
    if site.given("running_mean").is_some() {
        return if site.flag("use_input_stats")? {
            Err(unsupported("it trains running statistics"))
        } else {
            batch_norm(site)
        };
    }
    let groups = site.size("num_groups").unwrap_or(site.to.shape(x).get(1).copied().unwrap_or(0));
    site.to.group_norm(x, groups, affine, epsilon)
}

pub(super) fn rms_norm(site: &mut Site) -> Result<usize> {
    let (x, weight, epsilon) =
        (site.x()?, site.optional("weight")?, site.number_or("eps", f32::EPSILON.into())?);
    let axes = site.numbers("normalized_shape")?.len();
    site.to.rms_norm(x, axes, weight, epsilon as f32)
}

/// The norm is over every axis but `dim`, or over all if that is -1.
pub(super) fn weight_norm(site: &mut Site) -> Result<usize> {
    let (direction, length, kept) = (site.x()?, site.floats("g")?, site.number("dim")? as i32);
    let axes: Vec<i32> = (0..site.to.rank(direction) as i32).filter(|&axis| axis != kept).collect();
    let squares = site.to.apply(&MUL, &[direction, direction])?;
    let sum = site.to.reduce(&SUM, squares, &axes, true)?;
    let norm = site.to.root(sum)?;
    let factor = site.to.apply(&DIV, &[length, norm])?;
    site.to.apply(&MUL, &[direction, factor])
}

fn probability(site: &Site) -> Result<f32> {
    if site.flag("train")? { site.float("p") } else { Ok(0.0) }
}

pub(super) fn dropout(site: &mut Site) -> Result<usize> {
    let (x, probability) = (site.x()?, probability(site)?);
    site.to.dropout(x, probability)
}

pub(super) fn channel_dropout(site: &mut Site) -> Result<usize> {
    let (x, probability) = (site.x()?, probability(site)?);
    if probability == 0.0 {
        return Ok(x);
    }
    let corner = (2..site.to.rank(x)).try_fold(x, |x, axis| site.to.slice(x, axis, [0, 1, 1]))?;
    let one = site.to.number(1.0)?;
    let ones = site.to.push(&WHERE, &[corner, one, one], Attributes::NONE)?;
    let gates = site.to.dropout(ones, probability)?;
    site.to.apply(&MUL, &[x, gates])
}

/// The row of `padding_idx` takes no gradient.
pub(super) fn embedding(site: &mut Site) -> Result<usize> {
    site.refuse(&["scale_grad_by_freq"])?;
    let (table, indices, padding) = (site.x()?, site.node("indices")?, site.float("padding_idx")?);
    let (indices, shape) = (site.to.unrepeated(indices), site.result_shape()?);
    let rows = site.to.push(&INDEX_SELECT, &[table, indices], Axis { axis: 0 }.words())?;
    if padding < 0.0 || site.to.node(table).code() == Code::Frozen {
        return site.to.broadcast(rows, shape);
    }
    let places = site.to.unsqueeze(indices, site.to.rank(indices))?;
    let is_padding = site.to.compare_with(places, Comparison::Equal, padding)?;
    let stopped = site.to.apply(&STOP_GRADIENT, &[rows])?;
    let rows = site.to.apply(&WHERE, &[is_padding, stopped, rows])?;
    site.to.broadcast(rows, shape)
}

/// Only for bags of one size, as a matrix of indices gives.
pub(super) fn embedding_bag(site: &mut Site) -> Result<usize> {
    site.refuse(&["scale_grad_by_freq", "per_sample_weights"])?;
    let (table, indices, offsets) = (site.floats(FIRST)?, site.node("indices")?, site.node("offsets")?);
    let bags = site.result_shape()?[0];
    let size = site.to.node(indices).layout.len() / bags;
    let offsets = site
        .to
        .node(site.to.unrepeated(offsets))
        .values
        .as_ref()
        .map(|values| values.cast(DType::I64))
        .transpose()?;
    let is_even = |offsets: &[i64]| offsets.iter().copied().eq((0..bags).map(|bag| (bag * size) as i64));
    if site.given("padding_idx").is_some()
        || !offsets.is_some_and(|offsets| offsets.view().as_slice().is_ok_and(is_even))
    {
        return Err(unsupported("its bags may differ in size"));
    }
    let indices = site.to.reshape(indices, &[bags, size])?;
    let rows = site.to.push(&INDEX_SELECT, &[table, indices], Axis { axis: 0 }.words())?;
    let op = [&SUM, &MEAN, &MAX][site.size("mode")?.min(2)];
    site.to.reduce(op, rows, &[1], false)
}
