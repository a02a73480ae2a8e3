//! Activations, arithmetic, padding and joins.

use super::{Bytes, Rewriter};
use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Definition, Named};
use crate::host::error::Result;
use crate::host::quantize::plan::{clamp_bounds, gain};
use crate::ops::Quantization;
use crate::ops::attributes::{Axis, LeakyRelu, Pad};
use crate::ops::quantized::activations::{QUANTIZED_SIGMOID, QUANTIZED_TANH};
use crate::ops::quantized::binary::{QUANTIZED_ADD, QUANTIZED_MUL, QUANTIZED_SUB};
use std::vec::Vec;

/// A result's scale is at least this share of its operand's, which keeps every kernel's products in range.
pub(super) const FINEST: f32 = 1.0 / 64.0;
/// With these, the integers from -127 to 127 stand for -3 to 3, and also for the hard sigmoid of that.
const RAMP: [Quantization; 2] = [Quantization::new(6.0 / 254.0, 0), Quantization::new(1.0 / 254.0, -127)];

impl Rewriter<'_> {
    pub(super) fn elementwise(&mut self, old: usize) -> Result<Bytes> {
        let (node, order) = (&self.model.nodes[old], self.natural_order(old)?);
        if let Some((x, factor)) = gain(self.model, node) {
            let x = self.bytes(x, &[])?;
            let quantization = Quantization { scale: x.quantization.scale * factor, ..x.quantization };
            return Ok(Bytes { node: self.builder.with_scale(x.node, quantization)?, quantization, ..x });
        }
        let operands = node.operands.iter().map(|&operand| self.bytes(operand, &order));
        let operands: Vec<Bytes> = operands.collect::<Result<_>>()?;
        let x = operands[0];
        let result = match node.code() {
            Code::Add => self.binary(old, &QUANTIZED_ADD, x, operands[1])?,
            Code::Sub => self.binary(old, &QUANTIZED_SUB, x, operands[1])?,
            Code::Mul => self.binary(old, &QUANTIZED_MUL, x, operands[1])?,
            Code::Sigmoid => self.squash(&QUANTIZED_SIGMOID, x)?,
            Code::Tanh => self.squash(&QUANTIZED_TANH, x)?,
            Code::Silu => {
                let gate = self.squash(&QUANTIZED_SIGMOID, x)?;
                self.binary(old, &QUANTIZED_MUL, x, gate)?
            }
            Code::HardSigmoid => {
                let held = self.rescale(x, Bytes { bounds: [-127, 127], ..Bytes::new(x.node, RAMP[0]) })?;
                Bytes { node: self.builder.with_scale(held.node, RAMP[1])?, quantization: RAMP[1], ..held }
            }
            Code::HardSwish | Code::LeakyRelu => self.curve(old, x)?,
            Code::Pad => {
                let Pad { axis, before, after, value } = Named::of(&node.attributes);
                let axis = self.axis_in_order(old, axis, &order)?;
                self.pad(x, axis, [before, after], value)?
            }
            Code::Concat => {
                let axis = self.axis_in_order(old, Axis::of(&node.attributes).axis, &order)?;
                self.concat(old, &operands, axis)?
            }
            _ => self.clamp(old, x)?,
        };
        self.out_of_order(result, &order)
    }

    fn binary(&mut self, old: usize, op: &'static Definition, a: Bytes, b: Bytes) -> Result<Bytes> {
        let [a_scale, b_scale] = [a, b].map(|each| each.quantization.scale);
        let step = if op.code == Code::QuantizedMul { a_scale * b_scale } else { a_scale.max(b_scale) };
        let result = self.result(old, FINEST * step)?;
        let scales = [a, b, result].map(|each| each.quantization);
        Ok(Bytes {
            node: self.builder.quantized_pair(op, [a.node, b.node], scales, result.bounds)?,
            ..result
        })
    }

    /// An op whose result has a scale of its own.
    fn squash(&mut self, op: &'static Definition, x: Bytes) -> Result<Bytes> {
        let node = self.builder.scaled(op, x.node, x.quantization)?;
        Ok(Bytes::new(node, self.builder.quantization(node).unwrap_or(Quantization::PROBABILITY)))
    }

    fn curve(&mut self, old: usize, x: Bytes) -> Result<Bytes> {
        let (source, result) =
            (&self.model.nodes[old], self.quantization(old, FINEST * x.quantization.scale)?);
        let scales = [x.quantization, result];
        let node = match source.code() {
            Code::HardSwish => self.builder.quantized_hard_swish(x.node, scales)?,
            _ => {
                self.builder.quantized_leaky_relu(x.node, scales, LeakyRelu::of(&source.attributes).slope)?
            }
        };
        Ok(Bytes::new(node, result))
    }

    /// It takes no node if the op before it has the bounds already.
    fn clamp(&mut self, old: usize, x: Bytes) -> Result<Bytes> {
        let [low, high] = clamp_bounds(&self.model.nodes[old]).unwrap_or(self.plan.limits[old]);
        let [least, most] = x.quantization.bounds(low, high);
        let is_reachable = low <= x.value(i8::MAX) && x.value(i8::MIN) <= high;
        if is_reachable && least <= x.bounds[0] && x.bounds[1] <= most {
            return Ok(x);
        }
        let quantization = self.quantization(old, FINEST * x.quantization.scale)?;
        self.rescale(x, Bytes { node: x.node, quantization, bounds: quantization.bounds(low, high) })
    }

    /// `x`, with the scale and the bounds of `result`.
    fn rescale(&mut self, x: Bytes, result: Bytes) -> Result<Bytes> {
        let scales = [x.quantization, result.quantization];
        Ok(Bytes { node: self.builder.quantized_clamp(x.node, scales, result.bounds)?, ..result })
    }

    pub(super) fn pad(&mut self, x: Bytes, axis: usize, sides: [usize; 2], value: f32) -> Result<Bytes> {
        let [byte, _] = x.quantization.bounds(value, value);
        // Minus infinity is only ever read by a maximum, which never gives it.
        let bounds = if value == 0.0 { [x.bounds[0].min(byte), x.bounds[1].max(byte)] } else { x.bounds };
        Ok(Bytes { node: self.builder.pad(x.node, axis, sides, byte.into())?, bounds, ..x })
    }

    fn concat(&mut self, old: usize, parts: &[Bytes], axis: usize) -> Result<Bytes> {
        let first = parts[0];
        let result = if parts.iter().all(|part| part.quantization == first.quantization) {
            let widen =
                |[low, high]: [i8; 2], part: &Bytes| [low.min(part.bounds[0]), high.max(part.bounds[1])];
            Bytes { bounds: parts.iter().fold(first.bounds, widen), ..first }
        } else {
            let coarsest = parts.iter().fold(0.0, |most: f32, part| most.max(part.quantization.scale));
            Bytes::new(first.node, self.quantization(old, FINEST * coarsest)?)
        };
        let alike = parts.iter().map(|part| {
            self.builder.requantize(part.node, part.quantization, result.quantization, DType::I8)
        });
        let alike: Vec<usize> = alike.collect::<Result<_>>()?;
        Ok(Bytes { node: self.builder.concat(&alike, axis as i32)?, ..result })
    }
}
