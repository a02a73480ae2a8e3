//! Element-wise ops and reductions, on f32.

use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Attributes, Definition, Named};
use crate::host::builder::Builder;
use crate::host::error::{Result, malformed};
use crate::layout::broadcast_shape;
use crate::ops::Comparison;
use crate::ops::activations::{CLAMP, ELU, RELU, RELU6, SOFTPLUS, TANH};
use crate::ops::attributes::{Clamp, Elu, Reduction, Scalar};
use crate::ops::binary::{ADD, DIV, MUL, SCALAR, SUB};
use crate::ops::cast::CAST;
use crate::ops::compare::COMPARE;
use crate::ops::mask::WHERE;
use crate::ops::reduce::{MAX, SUM, VARIANCE};
use crate::ops::unary::{EXP, LOG, SQRT};
use crate::ops::views::STOP_GRADIENT;
use std::format;
use std::vec::Vec;

impl Builder {
    /// An element-wise op. A broadcast operand is replaced with its source, and what that leaves unrepeated is repeated
    /// afterwards.
    pub fn map(
        &mut self,
        op: &'static Definition,
        operands: &[usize],
        attributes: Attributes,
    ) -> Result<usize> {
        let sources: Vec<usize> = operands.iter().map(|&operand| self.unrepeated(operand)).collect();
        let layouts: Vec<_> = operands.iter().map(|&operand| &self.node(operand).layout).collect();
        match layouts.first().map(|first| broadcast_shape(first, &layouts)) {
            Some(Ok(whole)) if sources != operands => {
                let result = self.map_in_memory_order(op, &sources, attributes)?;
                self.broadcast(result, whole.shape())
            }
            _ => self.map_in_memory_order(op, operands, attributes),
        }
    }

    /// If the operands are permuted alike, the op goes before the permutation, so that the data stays
    /// in the order that the convolutions round it want.
    fn map_in_memory_order(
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

    /// An element-wise op that has no attributes.
    pub fn apply(&mut self, op: &'static Definition, operands: &[usize]) -> Result<usize> {
        self.map(op, operands, Attributes::NONE)
    }

    pub fn number(&mut self, value: f32) -> Result<usize> {
        self.push(&SCALAR, &[], Scalar { value }.words())
    }

    /// A binary op whose second operand is a number.
    pub fn with_number(&mut self, op: &'static Definition, x: usize, value: f32) -> Result<usize> {
        if value == 1.0 && matches!(op.code, Code::Mul | Code::Div) {
            return Ok(x);
        }
        let number = self.number(value)?;
        self.apply(op, &[x, number])
    }

    /// A binary op whose first operand is a number.
    pub fn number_with(&mut self, op: &'static Definition, value: f32, x: usize) -> Result<usize> {
        let number = self.number(value)?;
        self.apply(op, &[number, x])
    }

    pub fn floats(&mut self, x: usize) -> Result<usize> {
        if self.dtype(x) == DType::F32 { Ok(x) } else { self.apply(&CAST, &[x]) }
    }

    /// Either bound may be infinite.
    pub fn clamp(&mut self, x: usize, [low, high]: [f32; 2]) -> Result<usize> {
        match (low, high) {
            (f32::NEG_INFINITY, f32::INFINITY) => Ok(x),
            (0.0, f32::INFINITY) => self.apply(&RELU, &[x]),
            (0.0, 6.0) => self.apply(&RELU6, &[x]),
            _ => self.map(&CLAMP, &[x], Clamp { low, high }.words()),
        }
    }

    /// Gives bools. The operands are compared as f32.
    pub fn compare(&mut self, a: usize, comparison: Comparison, b: usize) -> Result<usize> {
        let operands = [self.floats(a)?, self.floats(b)?];
        self.map(&COMPARE, &operands, comparison.attributes())
    }

    pub fn compare_with(&mut self, x: usize, comparison: Comparison, value: f32) -> Result<usize> {
        let number = self.number(value)?;
        self.compare(x, comparison, number)
    }

    /// `a` where the condition holds, and else `value`.
    pub fn or_number(&mut self, condition: usize, a: usize, value: f32) -> Result<usize> {
        let number = self.number(value)?;
        self.apply(&WHERE, &[condition, a, number])
    }

    /// `slopes` broadcast to `x`.
    pub fn prelu(&mut self, x: usize, slopes: usize) -> Result<usize> {
        let positive = self.apply(&RELU, &[x])?;
        let scaled = self.apply(&MUL, &[x, slopes])?;
        self.apply(&WHERE, &[positive, x, scaled])
    }

    /// PyTorch's, which is `x` itself where `beta * x` is over the threshold.
    pub fn softplus(&mut self, x: usize, beta: f32, threshold: f32) -> Result<usize> {
        /// From here on, an f32 cannot tell the two apart.
        const NEGLIGIBLE: f32 = 17.0;
        let scaled = self.with_number(&MUL, x, beta)?;
        let soft = self.apply(&SOFTPLUS, &[scaled])?;
        let soft = self.with_number(&DIV, soft, beta)?;
        if threshold >= NEGLIGIBLE {
            return Ok(soft);
        }
        let is_large = self.compare_with(scaled, Comparison::Greater, threshold)?;
        self.apply(&WHERE, &[is_large, x, soft])
    }

    /// `after * elu(x / divisor)`, which covers SELU and CELU.
    pub fn scaled_elu(&mut self, x: usize, after: f32, divisor: f32, alpha: f32) -> Result<usize> {
        let x = self.with_number(&DIV, x, divisor)?;
        let result = self.map(&ELU, &[x], Elu { alpha }.words())?;
        self.with_number(&MUL, result, after)
    }

    pub fn mish(&mut self, x: usize) -> Result<usize> {
        let gate = [&SOFTPLUS, &TANH].into_iter().try_fold(x, |x, op| self.apply(op, &[x]))?;
        self.apply(&MUL, &[x, gate])
    }

    /// Zeros and NaN stay as they are.
    pub fn sign(&mut self, x: usize) -> Result<usize> {
        let mut result = self.apply(&STOP_GRADIENT, &[x])?;
        for (comparison, sign) in [(Comparison::Greater, 1.0), (Comparison::Less, -1.0)] {
            let operands = [self.compare_with(x, comparison, 0.0)?, self.number(sign)?, result];
            result = self.apply(&WHERE, &operands)?;
        }
        Ok(result)
    }

    /// Over the axes in a mask, which keep length 1.
    pub fn log_sum_exp(&mut self, x: usize, axes: usize) -> Result<usize> {
        let over = Reduction { axes, correction: 0 }.words();
        let peak = self.push(&MAX, &[x], over)?;
        // An infinite peak would give NaN.
        let peak = self.clamp(peak, [f32::MIN, f32::MAX])?;
        let peak = self.apply(&STOP_GRADIENT, &[peak])?;
        let lowered = self.apply(&SUB, &[x, peak])?;
        let powers = self.apply(&EXP, &[lowered])?;
        let sum = self.push(&SUM, &[powers], over)?;
        let terms = [self.apply(&LOG, &[sum])?, peak];
        self.apply(&ADD, &terms)
    }

    /// A bit for each of `axes`, or for all if there are none.
    pub fn axis_mask(&self, x: usize, axes: &[i32]) -> Result<u8> {
        let mut mask = if axes.is_empty() { (1 << self.rank(x)) - 1 } else { 0u8 };
        for &axis in axes.iter().filter(|_| self.rank(x) > 0) {
            let bit = 1 << self.axis(x, axis)?;
            if mask & bit != 0 {
                return Err(malformed(format!("{axes:?} names an axis twice")));
            }
            mask |= bit;
        }
        Ok(mask)
    }

    /// A square root whose gradient at 0 is 0, as in PyTorch's norms and standard deviation.
    pub fn root(&mut self, x: usize) -> Result<usize> {
        let safe = self.or_number(x, x, 1.0)?;
        let root = self.apply(&SQRT, &[safe])?;
        self.or_number(x, root, 0.0)
    }

    /// A sum, mean, maximum or minimum over `axes`, or over all if there are none.
    pub fn reduce(
        &mut self,
        op: &'static Definition,
        x: usize,
        axes: &[i32],
        keeps_axes: bool,
    ) -> Result<usize> {
        self.reduce_with(op, x, axes, 0, keeps_axes)
    }

    pub fn variance(&mut self, x: usize, axes: &[i32], correction: usize, keeps_axes: bool) -> Result<usize> {
        self.reduce_with(&VARIANCE, x, axes, correction, keeps_axes)
    }

    pub fn standard_deviation(
        &mut self,
        x: usize,
        axes: &[i32],
        correction: usize,
        keeps_axes: bool,
    ) -> Result<usize> {
        let variance = self.variance(x, axes, correction, keeps_axes)?;
        self.root(variance)
    }

    fn reduce_with(
        &mut self,
        op: &'static Definition,
        x: usize,
        axes: &[i32],
        correction: usize,
        keeps_axes: bool,
    ) -> Result<usize> {
        let mask = self.axis_mask(x, axes)?;
        let reduced = self.push(op, &[x], Reduction { axes: mask.into(), correction }.words())?;
        let kept = self.node(x).layout.without_axes(mask);
        if keeps_axes { Ok(reduced) } else { self.reshape(reduced, kept.shape()) }
    }
}
