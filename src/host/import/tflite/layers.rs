//! Convolutions, fully connected layers and pooling.

use super::elementwise::{fused_range, integer_bounds};
use super::importer::Importer;
use super::names;
use super::operators::{CONV_2D, DEPTHWISE_CONV_2D};
use super::schema::{Operator, Tensor};
use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Attributes, Named};
use crate::host::builder::compose::{CHANNELS_FIRST, CHANNELS_LAST, Pooling, Slide};
use crate::host::error::{Result, malformed, unsupported};
use crate::ops::attributes::{QuantizedLinear, QuantizedPad, Transpose};
use crate::ops::matmul::{LINEAR, MATMUL};
use crate::ops::quantized::layers::{
    QUANTIZED_CONV2D, QUANTIZED_DEPTHWISE_CONV2D, QUANTIZED_LINEAR, conv_attributes,
};
use crate::ops::quantized::pool::{QUANTIZED_AVG_POOL2D, QUANTIZED_MAX_POOL2D, pool_attributes};
use crate::ops::views::TRANSPOSE;
use crate::ops::{Multiplier, QuantizedWindow};
use std::format;
use std::vec;
use std::vec::Vec;

/// The options of a convolution or a pooling. Each pair is for the rows, then the columns.
pub(super) struct WindowOptions {
    pub is_same: bool,
    pub stride: [u16; 2],
    pub dilation: [u16; 2],
    range: [f32; 2],
}

/// Two fields of the options, of which the columns' comes first.
fn pair(operator: &Operator, field: u16, default: i32) -> Result<[u16; 2]> {
    let read = |field| {
        let value = operator.options.number(field, default)?;
        let checked = u16::try_from(value).ok().filter(|&value| value != 0);
        checked.ok_or_else(|| malformed(format!("a size, stride or dilation is {value}, and not 1 to 65535")))
    };
    Ok([read(field + 1)?, read(field)?])
}

impl WindowOptions {
    pub fn of(operator: &Operator) -> Result<Self> {
        // Each starts with the padding and the strides. Any dilations follow the activation.
        let (activation, dilation) = match operator.number {
            CONV_2D => (3, pair(operator, 4, 1)?),
            DEPTHWISE_CONV_2D => (4, pair(operator, 5, 1)?),
            _ => (5, [1; 2]),
        };
        let is_same = match operator.options.number(0, 0u8)? {
            padding @ 2.. => return Err(malformed(format!("it has the unknown padding {padding}"))),
            padding => padding == 0,
        };
        Ok(Self {
            is_same,
            stride: pair(operator, 1, 0)?,
            dilation,
            range: fused_range(operator, activation)?,
        })
    }

    /// SAME padding puts the odd row or column last.
    fn window(&self, image: &[usize], size: [usize; 2]) -> Result<QuantizedWindow> {
        if image.len() != 4 {
            return Err(malformed(format!("its input is {image:?}, and needs 4 axes")));
        }
        let mut window =
            QuantizedWindow { stride: self.stride, dilation: self.dilation, ..Default::default() };
        for axis in (0..2).filter(|_| self.is_same) {
            let (length, stride) = (image[1 + axis], usize::from(self.stride[axis]));
            let last_tap = size[axis].saturating_sub(1).saturating_mul(self.dilation[axis].into());
            let total = last_tap.saturating_sub((length - 1) % stride);
            let total = u16::try_from(total).map_err(|_| unsupported("its padding is over 65535"))?;
            (window.before[axis], window.after[axis]) = (total / 2, total - total / 2);
        }
        Ok(window)
    }
}

/// How the file's weights become ours.
struct Weights {
    /// The name of a layer that the file gives none.
    kind: &'static str,
    /// The file's axis of outputs.
    axis: usize,
    shape: Vec<usize>,
    order: Option<[i32; 4]>,
}

/// A layer's operands after `x`: the weights, the multipliers if `dtype` is i8, and any bias.
fn constants(to: &mut Importer, operator: &Operator, dtype: DType, form: &Weights) -> Result<Vec<usize>> {
    let key = (operator.input(1)?, operator.number, dtype.code());
    let weight = to.source(key.0);
    let layer = to.builder.names.claim(&names::layer(weight, to.result(operator)?), form.kind);
    let mut nodes = vec![match to.weights.get(&key) {
        Some(&shared) => shared,
        None => to.frozen(format!("{layer}.weight"), weight, dtype, &form.shape, form.order)?,
    }];
    to.weights.insert(key, nodes[0]);
    if dtype == DType::I8 {
        let table = multipliers(to, operator, weight, form.axis)?;
        nodes.push(to.builder.constant(
            format!("{layer}.multipliers"),
            DType::I32,
            &[table.len(), 2],
            |values| {
                values.as_bytes_mut().copy_from_slice(bytemuck::cast_slice(&table));
                Ok(())
            },
        )?);
    }
    if let Some(bias) = operator.optional(2).map(|bias| to.source(bias)) {
        let dtype = if dtype == DType::I8 { DType::I32 } else { dtype };
        nodes.push(to.frozen(format!("{layer}.bias"), bias, dtype, &[weight.shape[form.axis]], None)?);
    }
    Ok(nodes)
}

fn multipliers(to: &Importer, operator: &Operator, weight: &Tensor, axis: usize) -> Result<Vec<[i32; 2]>> {
    let ([x, result], scales) = (to.scales(operator)?, weight.weight_scales(axis)?);
    if weight.zero_points.iter().take(scales.len()).any(|zero_point| zero_point != 0) {
        return Err(unsupported("weights need a zero point of 0").in_tensor(&weight.name()));
    }
    // TFLite Micro rounds the product to f32 for a fully connected layer that has one scale, and for no other.
    let is_rounded = weight.shape.len() == 2 && scales.len() == 1;
    let multiplier = |scale: f32| {
        let product =
            if is_rounded { f64::from(x.scale * scale) } else { f64::from(x.scale) * f64::from(scale) };
        let Multiplier { mantissa, shift } = Multiplier::new(product / f64::from(result.scale));
        if product.is_finite() && shift <= 30 {
            Ok([mantissa, shift])
        } else {
            Err(weight.fault(format!("its scale {scale:?} is too large for the result's")))
        }
    };
    scales.iter().map(multiplier).collect()
}

fn settings(to: &Importer, operator: &Operator, range: [f32; 2]) -> Result<QuantizedLinear> {
    let [x, result] = to.scales(operator)?;
    let ([low, high], zero_point) = (integer_bounds(range, result), result.zero_point as i8);
    Ok(QuantizedLinear { x_zero_point: x.zero_point as i8, zero_point, low, high, scale: result.scale })
}

pub(super) fn convolution(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (x, options) = (to.operand(operator, 0)?, WindowOptions::of(operator)?);
    let (weight, is_depthwise) = (to.source(operator.input(1)?), operator.number == DEPTHWISE_CONV_2D);
    let (first, rows, columns, last) = match *weight.shape {
        [first, rows, columns, last] if first == 1 || !is_depthwise => (first, rows, columns, last),
        _ => return Err(weight.fault(format!("{:?} is not the shape of such weights", weight.shape))),
    };
    let window = options.window(to.builder.shape(x), [rows, columns])?;
    let mut window = operator.window.unwrap_or(window);
    let (shape, order) = match (to.is_int8(x), is_depthwise) {
        (true, false) => (weight.shape.clone(), None),
        (true, true) => (vec![rows, columns, last], None),
        (false, false) => (vec![first, last, rows, columns], Some(CHANNELS_FIRST)),
        (false, true) => (vec![last, 1, rows, columns], Some([3, 0, 1, 2])),
    };
    let (kind, axis) = if is_depthwise { ("depthwise", 3) } else { ("conv", 0) };
    let tensors = constants(to, operator, to.builder.dtype(x), &Weights { kind, axis, shape, order })?;
    let result = if to.is_int8(x) {
        let settings = settings(to, operator, options.range)?;
        let x = absorb_padding(to, x, settings.x_zero_point, &mut window);
        let op = if is_depthwise { &QUANTIZED_DEPTHWISE_CONV2D } else { &QUANTIZED_CONV2D };
        to.builder.push(op, &[&[x], &tensors[..]].concat(), conv_attributes(&window, settings).words())?
    } else {
        let x = to.builder.permute(x, &CHANNELS_FIRST)?;
        let result = to.builder.convolve(x, &tensors, &Slide::of(&window, [1; 2]))?;
        let result = to.builder.clamp(result, options.range)?;
        to.builder.permute(result, &CHANNELS_LAST)?
    };
    to.give(operator, result)
}

/// If `x` is an image with rows or columns of its zero point round it, moves those to `window` and gives the image.
fn absorb_padding(to: &Importer, mut x: usize, zero_point: i8, window: &mut QuantizedWindow) -> usize {
    while to.builder.node(x).code() == Code::QuantizedPad {
        let QuantizedPad { axis, before, after, value } = Named::of(&to.builder.node(x).attributes);
        if value != zero_point || !matches!(axis, 1 | 2) {
            break;
        }
        let axis = axis as usize - 1;
        let sum = |own: u16, more: usize| u16::try_from(usize::from(own) + more).ok();
        let Some(sides) = sum(window.before[axis], before).zip(sum(window.after[axis], after)) else { break };
        (window.before[axis], window.after[axis]) = sides;
        x = to.builder.node(x).operands[0];
    }
    x
}

pub(super) fn fully_connected(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (mut x, weight) = (to.operand(operator, 0)?, to.source(operator.input(1)?));
    if operator.options.flag(1)? {
        return Err(unsupported("its weights are shuffled"));
    }
    let (range, layout) = (fused_range(operator, 0)?, to.builder.node(x).layout);
    let depth = match *weight.shape {
        [_, depth] if layout.len().is_multiple_of(depth) => depth,
        _ => {
            return Err(weight.fault(format!(
                "{:?} does not suit an input of {:?}",
                weight.shape,
                layout.shape()
            )));
        }
    };
    let keeps_axes = operator.options.flag(2)? && layout.shape().last() == Some(&depth);
    if !keeps_axes {
        x = to.builder.reshape(x, &[layout.len() / depth, depth])?;
    }
    let form = Weights { kind: "dense", axis: 0, shape: weight.shape.clone(), order: None };
    let operands = [vec![x], constants(to, operator, layout.dtype(), &form)?].concat();
    let result = if to.is_int8(x) {
        to.builder.push(&QUANTIZED_LINEAR, &operands, settings(to, operator, range)?.words())?
    } else {
        let result = to.builder.push(&LINEAR, &operands, Attributes::NONE)?;
        to.builder.clamp(result, range)?
    };
    to.give(operator, result)
}

pub(super) fn batch_matmul(to: &mut Importer, operator: &Operator) -> Result<()> {
    let mut operands = [to.operand(operator, 0)?, to.operand(operator, 1)?];
    for (field, operand) in (0..).zip(&mut operands) {
        if operator.options.flag(field)? {
            *operand =
                to.builder.push(&TRANSPOSE, &[*operand], Transpose { axis0: -1, axis1: -2 }.words())?;
        }
    }
    let result = to.builder.push(&MATMUL, &operands, Attributes::NONE)?;
    to.give(operator, result)
}

pub(super) fn pool(to: &mut Importer, operator: &Operator, is_average: bool) -> Result<()> {
    let (x, options, size) = (to.operand(operator, 0)?, WindowOptions::of(operator)?, pair(operator, 3, 0)?);
    let window = options.window(to.builder.shape(x), size.map(usize::from))?;
    let result = if to.is_int8(x) {
        let [from, declared] = to.scales(operator)?;
        // TFLite Micro takes scales this near as one, and refuses others.
        let is_near = (from.scale - declared.scale).abs() <= 1e-6 && from.zero_point == declared.zero_point;
        let bounds = integer_bounds(options.range, if is_near { declared } else { from });
        let op = if is_average { &QUANTIZED_AVG_POOL2D } else { &QUANTIZED_MAX_POOL2D };
        let result = to.builder.push(op, &[x], pool_attributes(size, &window, bounds))?;
        if is_near { result } else { to.builder.requantize(result, from, declared, DType::I8)? }
    } else {
        let x = to.builder.permute(x, &CHANNELS_FIRST)?;
        let pooling = if is_average { Pooling::AverageWithin } else { Pooling::Max };
        let result = to.builder.pool(x, pooling, &Slide::of(&window, size), false)?;
        let result = to.builder.clamp(result, options.range)?;
        to.builder.permute(result, &CHANNELS_LAST)?
    };
    to.give(operator, result)
}
