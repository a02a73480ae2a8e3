//! The ops whose Rust arguments the op table cannot spell.

use super::{Graph, Operand, OptionalOperand, Sharing};
use crate::Node;
use crate::ops::{Comparison, ConvOptions, PoolOptions};

impl<S: Sharing> Graph<'_, S> {
    /// The bools that say where the comparison holds between f32 `a` and `b`, broadcasting. No gradient flows through it.
    #[must_use]
    pub fn compare(&self, a: impl Operand, comparison: Comparison, b: impl Operand) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.compare(a, comparison, b))
    }

    /// Convolves `x`, `[batch, channels, length]`, with `weight`, `[outputs, channels / groups, size]`, and
    /// adds `bias`, `[outputs]`.
    #[must_use]
    pub fn conv1d(
        &self,
        x: impl Operand,
        weight: impl Operand,
        bias: impl OptionalOperand,
        options: ConvOptions<1>,
    ) -> Node {
        let x = self.node(x);
        let weight = self.node(weight);
        let bias = self.optional_node(bias);
        self.record(|raw| raw.conv1d(x, weight, bias, options))
    }

    /// Convolves `x`, `[batch, channels, height, width]`, with `weight`,
    /// `[outputs, channels / groups, rows, columns]`, and adds `bias`, `[outputs]`.
    #[must_use]
    pub fn conv2d(
        &self,
        x: impl Operand,
        weight: impl Operand,
        bias: impl OptionalOperand,
        options: ConvOptions<2>,
    ) -> Node {
        let x = self.node(x);
        let weight = self.node(weight);
        let bias = self.optional_node(bias);
        self.record(|raw| raw.conv2d(x, weight, bias, options))
    }

    /// Surrounds `x` with `value`: `before[i]` and `after[i]` more elements on axis `i`.
    #[must_use]
    pub fn pad(&self, x: impl Operand, before: &[usize], after: &[usize], value: f32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.pad(x, before, after, value))
    }

    /// The largest value in each window of `x`, `[batch, channels, length]`, or NaN if there is one. The
    /// first of equal values takes the gradient.
    #[must_use]
    pub fn max_pool1d(&self, x: impl Operand, options: PoolOptions<1>) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.max_pool1d(x, options))
    }

    /// As [`max_pool1d`](Self::max_pool1d), on `[batch, channels, height, width]`.
    #[must_use]
    pub fn max_pool2d(&self, x: impl Operand, options: PoolOptions<2>) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.max_pool2d(x, options))
    }

    /// The mean of each window of `x`, `[batch, channels, length]`.
    #[must_use]
    pub fn avg_pool1d(&self, x: impl Operand, options: PoolOptions<1>) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.avg_pool1d(x, options))
    }

    /// As [`avg_pool1d`](Self::avg_pool1d), on `[batch, channels, height, width]`.
    #[must_use]
    pub fn avg_pool2d(&self, x: impl Operand, options: PoolOptions<2>) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.avg_pool2d(x, options))
    }

    /// Surrounds i8 `x` with `value`, which is the zero point for zeros: `before[i]` and `after[i]` more elements on
    /// axis `i`.
    #[must_use]
    pub fn quantized_pad(&self, x: impl Operand, before: &[usize], after: &[usize], value: i8) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_pad(x, before, after, value))
    }

    /// Spreads each pixel of `x`, `[batch, channels, height, width]`, through `weight`,
    /// `[channels, outputs / groups, rows, columns]`, and adds `bias`, `[outputs]`. The padding is taken off both ends of
    /// the result. `output_padding` adds to its last rows and columns, and is less than the stride or the dilation.
    #[must_use]
    pub fn conv_transpose2d(
        &self,
        x: impl Operand,
        weight: impl Operand,
        bias: impl OptionalOperand,
        options: ConvOptions<2>,
        output_padding: [usize; 2],
    ) -> Node {
        let x = self.node(x);
        let weight = self.node(weight);
        let bias = self.optional_node(bias);
        self.record(|raw| raw.conv_transpose2d(x, weight, bias, options, output_padding))
    }
}
