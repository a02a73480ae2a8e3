//! What other tools have as one op, from several of ours.

use super::builder::Builder;
use super::{Result, malformed};
use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Attributes, Definition, MAX_INPUTS, Named, size_word};
use crate::ops::activations::{CLAMP, RELU, RELU6};
use crate::ops::attributes::{Axis, Clamp, Pad, QuantizedPad, Requantize, Scalar, Scaled, Slice};
use crate::ops::binary::{ADD, MUL, SCALAR};
use crate::ops::convolution::CONV2D;
use crate::ops::join::{CONCAT, PAD};
use crate::ops::pool::{AVG_POOL2D, MAX_POOL2D};
use crate::ops::quantized::convert::{REQUANTIZE, WITH_SCALE};
use crate::ops::quantized::join::{QUANTIZED_CONCAT, QUANTIZED_PAD};
use crate::ops::reshape::{RESHAPE, shape_attributes};
use crate::ops::views::{PERMUTE, SLICE};
use crate::ops::{Quantization, QuantizedWindow};
use std::format;
use std::vec::Vec;

pub(super) const CHANNELS_FIRST: [i32; 4] = [0, 3, 1, 2];
pub(super) const CHANNELS_LAST: [i32; 4] = [0, 2, 3, 1];

/// Views and joins, of f32 or of quantised nodes.
impl Builder {
    pub fn reshape(&mut self, x: usize, shape: &[usize]) -> Result<usize> {
        if self.shape(x) == shape {
            return Ok(x);
        }
        self.push(&RESHAPE, &[x], shape_attributes(shape.iter().map(|&length| size_word(length))))
    }

    /// Two in a row that undo each other leave no node.
    pub fn permute(&mut self, x: usize, axes: &[i32]) -> Result<usize> {
        if axes.len() != self.shape(x).len() {
            return Err(malformed(format!("{axes:?} is no order of the axes of {:?}", self.shape(x))));
        }
        let mut order = Attributes::NONE;
        for (word, &axis) in order.0.iter_mut().zip(axes) {
            *word = self.axis(x, axis)? as i32;
        }
        let before = self.node(x);
        let returns = |axis: usize| before.attributes.0[order.0[axis] as usize] == axis as i32;
        if before.code() == Code::Permute && (0..axes.len()).all(returns) {
            return Ok(before.operands[0]);
        }
        self.push(&PERMUTE, &[x], order)
    }

    /// Python's `start:stop:step`.
    pub fn slice(&mut self, x: usize, axis: usize, [start, stop, step]: [isize; 3]) -> Result<usize> {
        let view = self.push(&SLICE, &[x], Slice { axis: axis as i32, start, stop, step }.words())?;
        Ok(if step == 1 && self.shape(view) == self.shape(x) { x } else { view })
    }

    /// For an i8 node, `value` is the integer.
    pub fn pad(&mut self, x: usize, axis: usize, [before, after]: [usize; 2], value: f32) -> Result<usize> {
        let axis = axis as i32;
        match self.dtype(x) {
            _ if before == 0 && after == 0 => Ok(x),
            DType::I8 => self.push(
                &QUANTIZED_PAD,
                &[x],
                QuantizedPad { axis, before, after, value: value as i8 }.words(),
            ),
            _ => self.push(&PAD, &[x], Pad { axis, before, after, value }.words()),
        }
    }

    /// Joins any number of parts.
    pub fn concat(&mut self, parts: &[usize], axis: i32) -> Result<usize> {
        match *parts {
            [] => Err(malformed("there is nothing to join")),
            [whole] => Ok(whole),
            [first, ..] => {
                let op = if self.dtype(first) == DType::I8 { &QUANTIZED_CONCAT } else { &CONCAT };
                let joined = parts.chunks(MAX_INPUTS).map(|chunk| match *chunk {
                    [alone] => Ok(alone),
                    _ => self.push(op, chunk, Axis { axis }.words()),
                });
                let joined: Vec<usize> = joined.collect::<Result<_>>()?;
                self.concat(&joined, axis)
            }
        }
    }

    /// The same integers, standing for other values.
    pub fn with_scale(&mut self, x: usize, to: Quantization) -> Result<usize> {
        if self.quantization(x) == Some(to) {
            return Ok(x);
        }
        self.push(&WITH_SCALE, &[x], Scaled { scale: to.scale, zero_point: to.zero_point }.words())
    }

    /// The same values, as other integers.
    pub fn requantize(
        &mut self,
        x: usize,
        from: Quantization,
        to: Quantization,
        dtype: DType,
    ) -> Result<usize> {
        if from == to && self.dtype(x) == dtype {
            return Ok(x);
        }
        let attributes = Requantize {
            x_scale: from.scale,
            x_zero_point: from.zero_point,
            scale: to.scale,
            zero_point: to.zero_point,
            unsigned: (dtype == DType::U8).into(),
        };
        self.push(&REQUANTIZE, &[x], attributes.words())
    }
}

/// Ops on f32.
impl Builder {
    /// An element-wise op. If its operands are permuted alike, it goes before the permutation, so that the data stays
    /// in the order that the convolutions round it want.
    pub fn map(
        &mut self,
        op: &'static Definition,
        operands: &[usize],
        attributes: Attributes,
    ) -> Result<usize> {
        let has_axes = |&&operand: &&usize| !self.shape(operand).is_empty();
        let mut orders = operands.iter().filter(has_axes).map(|&operand| {
            let node = self.node(operand);
            (node.code() == Code::Permute).then_some((node.attributes, node.layout.rank()))
        });
        let Some((order, rank)) =
            orders.next().flatten().filter(|&first| orders.all(|order| order == Some(first)))
        else {
            return self.push(op, operands, attributes);
        };
        let beneath = |operand| if has_axes(&operand) { self.node(*operand).operands[0] } else { *operand };
        let result = self.push(op, &operands.iter().map(beneath).collect::<Vec<_>>(), attributes)?;
        self.permute(result, &order.0[..rank])
    }

    /// A binary op whose second operand is a number.
    pub fn with_number(&mut self, op: &'static Definition, x: usize, value: f32) -> Result<usize> {
        let number = self.push(&SCALAR, &[], Scalar { value }.words())?;
        self.map(op, &[x, number], Attributes::NONE)
    }

    pub fn hard_swish(&mut self, x: usize) -> Result<usize> {
        let gate = self.with_number(&MUL, x, 1.0 / 6.0)?;
        let gate = self.with_number(&ADD, gate, 0.5)?;
        let gate = self.clamp(gate, [0.0, 1.0])?;
        self.map(&MUL, &[x, gate], Attributes::NONE)
    }

    /// Either bound may be infinite.
    pub fn clamp(&mut self, x: usize, [low, high]: [f32; 2]) -> Result<usize> {
        match (low, high) {
            (f32::NEG_INFINITY, f32::INFINITY) => Ok(x),
            (0.0, f32::INFINITY) => self.map(&RELU, &[x], Attributes::NONE),
            (0.0, 6.0) => self.map(&RELU6, &[x], Attributes::NONE),
            _ => self.map(&CLAMP, &[x], Clamp { low, high }.words()),
        }
    }

    /// Pads an image, which has its channels first, with what one side has more than the other. Gives the rest.
    fn pad_evenly(
        &mut self,
        mut x: usize,
        window: &QuantizedWindow,
        value: f32,
    ) -> Result<(usize, [u16; 2])> {
        let even = [0, 1].map(|axis| window.before[axis].min(window.after[axis]));
        for (axis, even) in even.into_iter().enumerate() {
            let more = [window.before[axis], window.after[axis]].map(|side| usize::from(side - even));
            x = self.pad(x, 2 + axis, more, value)?;
        }
        Ok((x, even))
    }

    /// `tensors` are the weights and any bias. The padding may be uneven.
    pub fn conv2d(&mut self, x: usize, tensors: &[usize], window: &QuantizedWindow) -> Result<usize> {
        let (x, padding) = self.pad_evenly(x, window, 0.0)?;
        self.push(&CONV2D, &[&[x], tensors].concat(), pairs([window.stride, padding, window.dilation]))
    }

    /// The padding may be uneven.
    pub fn max_pool2d(&mut self, x: usize, size: [u16; 2], window: &QuantizedWindow) -> Result<usize> {
        let (x, padding) = self.pad_evenly(x, window, f32::NEG_INFINITY)?;
        self.push(&MAX_POOL2D, &[x], pairs([size, window.stride, padding]))
    }

    /// An average that leaves the padding out, which may be uneven. No window is all padding.
    pub fn avg_pool2d(&mut self, x: usize, size: [u16; 2], window: &QuantizedWindow) -> Result<usize> {
        let (padded, padding) = self.pad_evenly(x, window, 0.0)?;
        let average = self.push(&AVG_POOL2D, &[padded], pairs([size, window.stride, padding]))?;
        if window.before == [0; 2] && window.after == [0; 2] {
            return Ok(average);
        }
        let [lengths, places] = [x, average].map(|image| [2, 3].map(|axis| self.shape(image)[axis]));
        let gain = |axis: usize, place: usize| {
            let (start, before) =
                (place * usize::from(window.stride[axis]), usize::from(window.before[axis]));
            let end = (start + usize::from(size[axis])).min(before + lengths[axis]);
            f32::from(size[axis]) / end.saturating_sub(start.max(before)) as f32
        };
        let name = format!("{}.gains", self.names.claim("", "average"));
        let gains = self.constant(name, DType::F32, &places, |values| {
            for (index, value) in bytemuck::cast_slice_mut(values.as_bytes_mut()).iter_mut().enumerate() {
                *value = gain(0, index / places[1]) * gain(1, index % places[1]);
            }
            Ok(())
        })?;
        self.push(&MUL, &[average, gains], Attributes::NONE)
    }
}

fn pairs(settings: [[u16; 2]; 3]) -> Attributes {
    Attributes(core::array::from_fn(|word| settings[word / 2][word % 2].into()))
}
