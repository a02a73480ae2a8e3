//! Views and joins, of f32 or of quantised nodes.

use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Attributes, MAX_INPUTS, Named, size_word};
use crate::host::import::builder::{Builder, layout};
use crate::host::import::{Result, malformed};
use crate::ops::Quantization;
use crate::ops::attributes::{Axis, Pad, QuantizedPad, Requantize, Scaled, Select, Slice};
use crate::ops::join::{CONCAT, PAD};
use crate::ops::mask::WHERE;
use crate::ops::quantized::convert::{REQUANTIZE, WITH_SCALE};
use crate::ops::quantized::join::{QUANTIZED_CONCAT, QUANTIZED_PAD};
use crate::ops::reshape::{BROADCAST, RESHAPE, shape_attributes};
use crate::ops::views::{PERMUTE, SELECT, SLICE};
use std::format;
use std::vec::Vec;

impl Builder {
    /// One of a reshape starts from that one's operand, so a shape in between need not follow the batch.
    pub fn reshape(&mut self, mut x: usize, shape: &[usize]) -> Result<usize> {
        if self.shape(x) != shape && self.node(x).code() == Code::Reshape {
            x = self.node(x).operands[0];
        }
        if self.shape(x) == shape {
            return Ok(x);
        }
        let view = self.push(&RESHAPE, &[x], spelled(shape)?)?;
        let long = |shape: &[usize]| shape.iter().copied().filter(|&length| length != 1).collect::<Vec<_>>();
        match self.source_shape(x) {
            Some(own) if long(&own).is_empty() => self.reshape_source(x, &[], shape),
            Some(own) if long(self.shape(x)) == long(shape) => {
                let mut lengths = own.into_iter().zip(self.shape(x)).filter(|&(_, &whole)| whole != 1);
                let mut next =
                    |&whole: &usize| if whole == 1 { 1 } else { lengths.next().map_or(1, |(own, _)| own) };
                let source: Vec<usize> = shape.iter().map(&mut next).collect();
                self.reshape_source(x, &source, shape)
            }
            _ => Ok(view),
        }
    }

    /// For a broadcast, its operand's length on each axis.
    fn source_shape(&self, x: usize) -> Option<Vec<usize>> {
        let source = Some(self.unrepeated(x)).filter(|&source| source != x)?;
        Some((1..=self.rank(x)).rev().map(|back| self.node(source).layout.axis_from_end(back).0).collect())
    }

    fn reshape_source(&mut self, x: usize, source: &[usize], whole: &[usize]) -> Result<usize> {
        let source = self.reshape(self.unrepeated(x), source)?;
        self.broadcast(source, whole)
    }

    /// `x` with a new axis of length 1.
    pub fn unsqueeze(&mut self, x: usize, axis: usize) -> Result<usize> {
        let mut shape = self.shape(x).to_vec();
        shape.insert(axis.min(shape.len()), 1);
        self.reshape(x, &shape)
    }

    /// A vector as a view that broadcasts along one axis of a node of this rank.
    pub fn along(&mut self, vector: usize, axis: usize, rank: usize) -> Result<usize> {
        let mut shape = std::vec![1; rank.saturating_sub(axis).max(1)];
        shape[0] = self.node(vector).layout.len();
        self.reshape(vector, &shape)
    }

    /// A new length does not follow the batch, so the other views, `map` and `concat` look through this node.
    pub fn broadcast(&mut self, x: usize, shape: &[usize]) -> Result<usize> {
        match [x, self.unrepeated(x)].into_iter().find(|&node| self.shape(node) == shape) {
            Some(whole) => Ok(whole),
            None => self.push(&BROADCAST, &[self.unrepeated(x)], spelled(shape)?),
        }
    }

    /// The operand of a broadcast, or else the node.
    pub fn unrepeated(&self, x: usize) -> usize {
        if self.node(x).code() == Code::Broadcast { self.node(x).operands[0] } else { x }
    }

    /// If `x` is a broadcast, repeats its operand to the lengths of `like` instead, which follow the batch. `like` is f32
    /// and has the shape of `x`, except along `axis`.
    pub fn repeated_like(&mut self, x: usize, like: usize, axis: usize) -> Result<usize> {
        let is_alike = self.dtype(x) == DType::F32 && self.rank(x) == self.rank(like);
        let Some(mut shape) = self.source_shape(x).filter(|_| is_alike) else { return Ok(x) };
        shape[axis] = self.shape(x)[axis];
        let source = self.broadcast(self.unrepeated(x), &shape)?;
        let either = self.slice(like, axis, [0, 1, 1])?;
        self.push(&WHERE, &[either, source, source], Attributes::NONE)
    }

    pub fn transpose(&mut self, x: usize, axes: [i32; 2]) -> Result<usize> {
        let mut order: Vec<i32> = (0..self.rank(x) as i32).collect();
        order.swap(self.axis(x, axes[0])?, self.axis(x, axes[1])?);
        self.permute(x, &order)
    }

    /// One index of an axis, without that axis. A negative one counts from the end. Of a stack or a broadcast, it reads
    /// only the part that it needs.
    pub fn select(&mut self, x: usize, axis: usize, index: isize) -> Result<usize> {
        let view = self.push(&SELECT, &[x], Select { axis: axis as i32, index }.words())?;
        let (node, shape) = (self.node(x), self.shape(view).to_vec());
        let mut index = index.rem_euclid(self.shape(x)[axis] as isize) as usize;
        match node.code() {
            Code::Broadcast => {
                let mut source = node.operands[0];
                if let Some(own) = (axis + self.rank(source)).checked_sub(self.rank(x)) {
                    source = self.select(source, own, index.min(self.shape(source)[own] - 1) as isize)?;
                }
                self.broadcast(source, &shape)
            }
            Code::Concat if self.axis(x, Axis::of(&node.attributes).axis)? == axis => {
                for &part in &node.operands {
                    match self.shape(part)[axis] {
                        1 if index == 0 => return self.reshape(part, &shape),
                        length if index < length => break,
                        length => index -= length,
                    }
                }
                Ok(view)
            }
            _ => Ok(view),
        }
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
        if (0..axes.len()).all(|axis| order.0[axis] == axis as i32) {
            return Ok(x);
        }
        if before.code() == Code::Permute && (0..axes.len()).all(returns) {
            return Ok(before.operands[0]);
        }
        let view = self.push(&PERMUTE, &[x], order)?;
        let Some(own) = self.source_shape(x) else { return Ok(view) };
        let (source, shape) = (self.reshape(self.unrepeated(x), &own)?, self.shape(view).to_vec());
        let source = self.push(&PERMUTE, &[source], order)?;
        self.broadcast(source, &shape)
    }

    /// Python's `start:stop:step`.
    pub fn slice(&mut self, x: usize, axis: usize, [start, stop, step]: [isize; 3]) -> Result<usize> {
        let view = self.push(&SLICE, &[x], Slice { axis: axis as i32, start, stop, step }.words())?;
        let (source, shape) = (self.unrepeated(x), self.shape(view).to_vec());
        let is_repeated = self.source_shape(x).is_some_and(|own| own[axis] == 1);
        match step == 1 && shape == self.shape(x) {
            true => Ok(x),
            false if is_repeated => self.broadcast(source, &shape),
            false => Ok(view),
        }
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
                let (at, mut parts) = (self.axis(first, axis)?, parts.to_vec());
                if let Some(like) = parts.iter().copied().find(|&part| self.unrepeated(part) == part) {
                    parts = parts
                        .iter()
                        .map(|&part| self.repeated_like(part, like, at))
                        .collect::<Result<_>>()?;
                }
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

/// The attributes that spell out a shape.
fn spelled(shape: &[usize]) -> Result<Attributes> {
    layout(DType::U8, shape).map(|_| shape_attributes(shape.iter().map(|&length| size_word(length))))
}
