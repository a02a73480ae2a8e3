//! Views and joins, of f32 or of quantised nodes.

use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Attributes, MAX_INPUTS, Named};
use crate::host::builder::{Builder, layout};
use crate::host::error::{Result, malformed};
use crate::host::model::spelled;
use crate::ops::attributes::{Axis, Pad, QuantizedPad, Select, Slice};
use crate::ops::join::{CONCAT, PAD};
use crate::ops::quantized::join::{QUANTIZED_CONCAT, QUANTIZED_PAD};
use crate::ops::reshape::RESHAPE;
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
        let view = self.push(&RESHAPE, &[x], checked_shape(shape)?)?;
        let long = |shape: &[usize]| shape.iter().copied().filter(|&length| length != 1).collect::<Vec<_>>();
        self.before_broadcast(x, view, |to, source, own| {
            if long(own).is_empty() {
                return Some(to.reshape(source, &[]));
            }
            (long(to.shape(x)) == long(shape)).then(|| {
                let mut lengths = own.iter().zip(to.shape(x)).filter(|&(_, &whole)| whole != 1);
                let next =
                    |&whole: &usize| if whole == 1 { 1 } else { lengths.next().map_or(1, |(&own, _)| own) };
                let lengths: Vec<usize> = shape.iter().map(next).collect();
                to.reshape(source, &lengths)
            })
        })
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
        if node.code() == Code::Concat && self.axis(x, Axis::of(&node.attributes).axis)? == axis {
            for &part in &node.operands {
                match self.shape(part)[axis] {
                    1 if index == 0 => return self.reshape(part, &shape),
                    length if index < length => break,
                    length => index -= length,
                }
            }
        }
        self.before_broadcast(x, view, |to, source, lengths| {
            let own = (axis + to.rank(source)).checked_sub(lengths.len());
            Some(own.map_or(Ok(source), |own| to.select(source, own, index.min(lengths[axis] - 1) as isize)))
        })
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
        self.before_broadcast(x, view, |to, source, lengths| {
            Some(to.reshape(source, lengths).and_then(|source| to.push(&PERMUTE, &[source], order)))
        })
    }

    /// Python's `start:stop:step`.
    pub fn slice(&mut self, x: usize, axis: usize, [start, stop, step]: [isize; 3]) -> Result<usize> {
        let view = self.push(&SLICE, &[x], Slice { axis: axis as i32, start, stop, step }.words())?;
        if step == 1 && self.shape(view) == self.shape(x) {
            return Ok(x);
        }
        self.before_broadcast(x, view, |_, source, lengths| (lengths[axis] == 1).then_some(Ok(source)))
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
}

/// As `spelled`, for a shape that is within the limit.
pub(super) fn checked_shape(shape: &[usize]) -> Result<Attributes> {
    layout(DType::U8, shape).map(|_| spelled(shape))
}
