// Generated from src/ops/table.toml by `make ops`.

//! The ops, with operands that nest.

use super::{Graph, Operand, OptionalOperand, Sharing};
use crate::Node;
use crate::ops::{Quantization, QuantizedLayer, QuantizedWindow};

#[expect(clippy::too_many_arguments, reason = "they are those of the C calls")]
impl<S: Sharing> Graph<'_, S> {
    /// An f32 constant of rank 0.
    #[must_use]
    pub fn scalar(&self, value: f32) -> Node {
        self.record(|raw| raw.scalar(value))
    }

    /// Makes `value` the next contents of `state`, after each successful run that reads `state`.
    /// `value` stays readable. No gradient flows from one run to another. Record it before the optimiser.
    pub fn carry(&self, state: impl Operand, value: impl Operand) -> Node {
        let state = self.node(state);
        let value = self.node(value);
        self.record(|raw| raw.carry(state, value))
    }

    /// `x` under another shape; one length may be -1. It is a view where possible, and a copy otherwise.
    #[must_use]
    pub fn reshape(&self, x: impl Operand, shape: &[isize]) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.reshape(x, shape))
    }

    /// `gradient`, laid out in the shape of `input`: the gradient of a reshape of `input`.
    #[must_use]
    pub fn reshape_gradient(&self, gradient: impl Operand, input: impl Operand) -> Node {
        let gradient = self.node(gradient);
        let input = self.node(input);
        self.record(|raw| raw.reshape_gradient(gradient, input))
    }

    /// A view with two axes swapped.
    #[must_use]
    pub fn transpose(&self, x: impl Operand, axis0: i32, axis1: i32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.transpose(x, axis0, axis1))
    }

    /// A view whose axis `i` is axis `axes[i]` of `x`.
    #[must_use]
    pub fn permute(&self, x: impl Operand, axes: &[i32]) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.permute(x, axes))
    }

    /// A view of Python's `start:stop:step` on one axis.
    #[must_use]
    pub fn slice(&self, x: impl Operand, axis: i32, start: isize, stop: isize, step: isize) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.slice(x, axis, start, stop, step))
    }

    /// A view of one index of an axis, without that axis.
    #[must_use]
    pub fn select(&self, x: impl Operand, axis: i32, index: isize) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.select(x, axis, index))
    }

    /// A view with one axis reversed.
    #[must_use]
    pub fn flip(&self, x: impl Operand, axis: i32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.flip(x, axis))
    }

    /// A view that repeats axes of length 1, and adds leading ones.
    #[must_use]
    pub fn broadcast(&self, x: impl Operand, shape: &[usize]) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.broadcast(x, shape))
    }

    /// A view of windows of `size` elements, `step` apart; a new last axis runs along each.
    #[must_use]
    pub fn windows(&self, x: impl Operand, axis: i32, size: usize, step: usize) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.windows(x, axis, size, step))
    }

    /// A view of `x` that no gradient flows through.
    #[must_use]
    pub fn stop_gradient(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.stop_gradient(x))
    }

    /// Joins `parts` along an axis.
    #[must_use]
    pub fn concat(&self, parts: &[Node], axis: i32) -> Node {
        self.record(|raw| raw.concat(parts, axis))
    }

    /// Looks `indices` up along one axis of `x`; their axes replace it. With axis 0 this is an embedding.
    #[must_use]
    pub fn index_select(&self, x: impl Operand, axis: i32, indices: impl Operand) -> Node {
        let x = self.node(x);
        let indices = self.node(indices);
        self.record(|raw| raw.index_select(x, axis, indices))
    }

    /// PyTorch's `gather`: each element of `indices` picks from `x` along `axis`.
    #[must_use]
    pub fn gather(&self, x: impl Operand, axis: i32, indices: impl Operand) -> Node {
        let x = self.node(x);
        let indices = self.node(indices);
        self.record(|raw| raw.gather(x, axis, indices))
    }

    /// `a` where `condition` (bool or f32) is not zero, else `b`, broadcasting.
    #[must_use]
    pub fn select_where(&self, condition: impl Operand, a: impl Operand, b: impl Operand) -> Node {
        let condition = self.node(condition);
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.select_where(condition, a, b))
    }

    /// `x` as f32, from any dtype but f64.
    #[must_use]
    pub fn cast(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.cast(x))
    }

    /// In a training run, zeroes each element with this probability and scales the rest up to match.
    /// The masks follow from `seed` and the number of training runs so far.
    #[must_use]
    pub fn dropout(&self, x: impl Operand, probability: f32, seed: u32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.dropout(x, probability, seed))
    }

    /// `a + b`, broadcasting.
    #[must_use]
    pub fn add(&self, a: impl Operand, b: impl Operand) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.add(a, b))
    }

    /// `a - b`, broadcasting.
    #[must_use]
    pub fn sub(&self, a: impl Operand, b: impl Operand) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.sub(a, b))
    }

    /// `a * b`, broadcasting.
    #[must_use]
    pub fn mul(&self, a: impl Operand, b: impl Operand) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.mul(a, b))
    }

    /// `a / b`, broadcasting.
    #[must_use]
    pub fn div(&self, a: impl Operand, b: impl Operand) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.div(a, b))
    }

    /// The smaller of `a` and `b`, broadcasting; NaN if either is.
    #[must_use]
    pub fn minimum(&self, a: impl Operand, b: impl Operand) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.minimum(a, b))
    }

    /// The larger of `a` and `b`, broadcasting; NaN if either is.
    #[must_use]
    pub fn maximum(&self, a: impl Operand, b: impl Operand) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.maximum(a, b))
    }

    /// `a` to the power `b`, broadcasting.
    #[must_use]
    pub fn pow(&self, a: impl Operand, b: impl Operand) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.pow(a, b))
    }

    /// `-x`.
    #[must_use]
    pub fn neg(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.neg(x))
    }

    /// The absolute value.
    #[must_use]
    pub fn abs(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.abs(x))
    }

    /// The square root.
    #[must_use]
    pub fn sqrt(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.sqrt(x))
    }

    /// `e` to the power `x`.
    #[must_use]
    pub fn exp(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.exp(x))
    }

    /// The natural logarithm.
    #[must_use]
    pub fn log(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.log(x))
    }

    /// The sine.
    #[must_use]
    pub fn sin(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.sin(x))
    }

    /// The cosine.
    #[must_use]
    pub fn cos(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.cos(x))
    }

    /// The hyperbolic tangent.
    #[must_use]
    pub fn tanh(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.tanh(x))
    }

    /// `1 / (1 + exp(-x))`.
    #[must_use]
    pub fn sigmoid(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.sigmoid(x))
    }

    /// `max(x, 0)`.
    #[must_use]
    pub fn relu(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.relu(x))
    }

    /// `min(max(x, 0), 6)`.
    #[must_use]
    pub fn relu6(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.relu6(x))
    }

    /// GELU, in its exact form with the error function.
    #[must_use]
    pub fn gelu(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.gelu(x))
    }

    /// `x * sigmoid(x)`.
    #[must_use]
    pub fn silu(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.silu(x))
    }

    /// `x` where it is positive, else `slope * x`.
    #[must_use]
    pub fn leaky_relu(&self, x: impl Operand, slope: f32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.leaky_relu(x, slope))
    }

    /// `x`, held between `low` and `high`.
    #[must_use]
    pub fn clamp(&self, x: impl Operand, low: f32, high: f32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.clamp(x, low, high))
    }

    /// `x` where it is positive, else `alpha * (exp(x) - 1)`.
    #[must_use]
    pub fn elu(&self, x: impl Operand, alpha: f32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.elu(x, alpha))
    }

    /// `x * hard_sigmoid(x)`.
    #[must_use]
    pub fn hard_swish(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.hard_swish(x))
    }

    /// `x / 6 + 0.5`, held between 0 and 1.
    #[must_use]
    pub fn hard_sigmoid(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.hard_sigmoid(x))
    }

    /// `log(1 + exp(x))`, without overflow.
    #[must_use]
    pub fn softplus(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.softplus(x))
    }

    /// GELU, in the approximate form that uses `tanh`.
    #[must_use]
    pub fn gelu_tanh(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.gelu_tanh(x))
    }

    /// The sum over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
    #[must_use]
    pub fn sum(&self, x: impl Operand, axes: &[i32], keep_axes: bool) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.sum(x, axes, keep_axes))
    }

    /// The mean over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
    #[must_use]
    pub fn mean(&self, x: impl Operand, axes: &[i32], keep_axes: bool) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.mean(x, axes, keep_axes))
    }

    /// The variance over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
    /// The divisor is the count less `correction`; PyTorch uses 1.
    #[must_use]
    pub fn variance(&self, x: impl Operand, axes: &[i32], correction: usize, keep_axes: bool) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.variance(x, axes, correction, keep_axes))
    }

    /// The largest element over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
    /// Ties share the gradient.
    #[must_use]
    pub fn max(&self, x: impl Operand, axes: &[i32], keep_axes: bool) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.max(x, axes, keep_axes))
    }

    /// The smallest element over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
    /// Ties share the gradient.
    #[must_use]
    pub fn min(&self, x: impl Operand, axes: &[i32], keep_axes: bool) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.min(x, axes, keep_axes))
    }

    /// Softmax along an axis. A row of minus infinities gives NaN.
    #[must_use]
    pub fn softmax(&self, x: impl Operand, axis: i32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.softmax(x, axis))
    }

    /// The logarithm of softmax along an axis. A row of minus infinities gives NaN.
    #[must_use]
    pub fn log_softmax(&self, x: impl Operand, axis: i32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.log_softmax(x, axis))
    }

    /// The matrix product, by NumPy's rules: leading axes broadcast, and an operand may be a vector.
    #[must_use]
    pub fn matmul(&self, a: impl Operand, b: impl Operand) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.matmul(a, b))
    }

    /// `x` times the transpose of `weight` (outputs by inputs), plus `bias`.
    #[must_use]
    pub fn linear(&self, x: impl Operand, weight: impl Operand, bias: impl OptionalOperand) -> Node {
        let x = self.node(x);
        let weight = self.node(weight);
        let bias = self.optional_node(bias);
        self.record(|raw| raw.linear(x, weight, bias))
    }

    /// Gives `x` a mean of 0 and a variance of 1 over its last `axes` axes, then multiplies by `weight` and adds
    /// `bias`, which have the shape of those axes. A bias needs a weight. PyTorch's `epsilon` is 1e-5.
    #[must_use]
    pub fn layer_norm(
        &self,
        x: impl Operand,
        axes: usize,
        weight: impl OptionalOperand,
        bias: impl OptionalOperand,
        epsilon: f32,
    ) -> Node {
        let x = self.node(x);
        let weight = self.optional_node(weight);
        let bias = self.optional_node(bias);
        self.record(|raw| raw.layer_norm(x, axes, weight, bias, epsilon))
    }

    /// Normalises each channel of `x`, `[batch, channels, ...]`, then multiplies by `weight` and adds `bias`. A bias
    /// needs a weight. Every operand but `x` has a value for each channel.
    /// `mean` and `variance` are states. A training run uses the batch's statistics, and moves the states towards them
    /// by `momentum`; it fails if a channel has only one value. Other runs use the states.
    /// PyTorch's `momentum` is 0.1, and its `epsilon` 1e-5.
    #[must_use]
    pub fn batch_norm(
        &self,
        x: impl Operand,
        mean: impl Operand,
        variance: impl Operand,
        weight: impl OptionalOperand,
        bias: impl OptionalOperand,
        momentum: f32,
        epsilon: f32,
    ) -> Node {
        let x = self.node(x);
        let mean = self.node(mean);
        let variance = self.node(variance);
        let weight = self.optional_node(weight);
        let bias = self.optional_node(bias);
        self.record(|raw| raw.batch_norm(x, mean, variance, weight, bias, momentum, epsilon))
    }

    /// As `batch_norm`, but every run uses `mean` and `variance`, which can be any nodes. They take no gradient and
    /// never change.
    #[must_use]
    pub fn frozen_batch_norm(
        &self,
        x: impl Operand,
        mean: impl Operand,
        variance: impl Operand,
        weight: impl OptionalOperand,
        bias: impl OptionalOperand,
        epsilon: f32,
    ) -> Node {
        let x = self.node(x);
        let mean = self.node(mean);
        let variance = self.node(variance);
        let weight = self.optional_node(weight);
        let bias = self.optional_node(bias);
        self.record(|raw| raw.frozen_batch_norm(x, mean, variance, weight, bias, epsilon))
    }

    /// One layer and one direction of PyTorch's LSTM, over `x`, `[batch, time, features]`. It gives the hidden state
    /// after each step, `[batch, time, units]`. With `last_only` it gives the last, `[batch, units]`, and stores no others.
    /// The weights and biases are PyTorch's. `hidden` and `cell`, `[batch, units]`, are the first state, or else zeros.
    /// With `reverse` it starts from the end of `x`.
    #[must_use]
    pub fn lstm(
        &self,
        x: impl Operand,
        weight_ih: impl Operand,
        weight_hh: impl Operand,
        bias_ih: impl OptionalOperand,
        bias_hh: impl OptionalOperand,
        hidden: impl OptionalOperand,
        cell: impl OptionalOperand,
        reverse: bool,
        last_only: bool,
    ) -> Node {
        let x = self.node(x);
        let weight_ih = self.node(weight_ih);
        let weight_hh = self.node(weight_hh);
        let bias_ih = self.optional_node(bias_ih);
        let bias_hh = self.optional_node(bias_hh);
        let hidden = self.optional_node(hidden);
        let cell = self.optional_node(cell);
        self.record(|raw| {
            raw.lstm(x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, cell, reverse, last_only)
        })
    }

    /// As `lstm`, for a GRU. With `reset_first`, the reset gate scales the hidden state before its product
    /// with the weights, as ONNX's does without `linear_before_reset`. PyTorch's scales the product.
    #[must_use]
    pub fn gru(
        &self,
        x: impl Operand,
        weight_ih: impl Operand,
        weight_hh: impl Operand,
        bias_ih: impl OptionalOperand,
        bias_hh: impl OptionalOperand,
        hidden: impl OptionalOperand,
        reverse: bool,
        last_only: bool,
        reset_first: bool,
    ) -> Node {
        let x = self.node(x);
        let weight_ih = self.node(weight_ih);
        let weight_hh = self.node(weight_hh);
        let bias_ih = self.optional_node(bias_ih);
        let bias_hh = self.optional_node(bias_hh);
        let hidden = self.optional_node(hidden);
        self.record(|raw| {
            raw.gru(x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, reverse, last_only, reset_first)
        })
    }

    /// As `lstm`, for PyTorch's plain RNN, with a tanh or a `relu`.
    #[must_use]
    pub fn rnn(
        &self,
        x: impl Operand,
        weight_ih: impl Operand,
        weight_hh: impl Operand,
        bias_ih: impl OptionalOperand,
        bias_hh: impl OptionalOperand,
        hidden: impl OptionalOperand,
        reverse: bool,
        last_only: bool,
        relu: bool,
    ) -> Node {
        let x = self.node(x);
        let weight_ih = self.node(weight_ih);
        let weight_hh = self.node(weight_hh);
        let bias_ih = self.optional_node(bias_ih);
        let bias_hh = self.optional_node(bias_hh);
        let hidden = self.optional_node(hidden);
        self.record(|raw| {
            raw.rnn(x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, reverse, last_only, relu)
        })
    }

    /// The last hidden state, `[batch, units]`, of the recurrent layer that gave `y`.
    #[must_use]
    pub fn last_hidden(&self, y: impl Operand) -> Node {
        let y = self.node(y);
        self.record(|raw| raw.last_hidden(y))
    }

    /// The last cell state, `[batch, units]`, of the LSTM that gave `y`.
    #[must_use]
    pub fn last_cell(&self, y: impl Operand) -> Node {
        let y = self.node(y);
        self.record(|raw| raw.last_cell(y))
    }

    /// The mean squared difference.
    #[must_use]
    pub fn mse_loss(&self, prediction: impl Operand, target: impl Operand) -> Node {
        let prediction = self.node(prediction);
        let target = self.node(target);
        self.record(|raw| raw.mse_loss(prediction, target))
    }

    /// The mean absolute difference.
    #[must_use]
    pub fn l1_loss(&self, prediction: impl Operand, target: impl Operand) -> Node {
        let prediction = self.node(prediction);
        let target = self.node(target);
        self.record(|raw| raw.l1_loss(prediction, target))
    }

    /// The mean Huber loss: squared below `delta`, linear above.
    #[must_use]
    pub fn huber_loss(&self, prediction: impl Operand, target: impl Operand, delta: f32) -> Node {
        let prediction = self.node(prediction);
        let target = self.node(target);
        self.record(|raw| raw.huber_loss(prediction, target, delta))
    }

    /// The mean binary cross-entropy of `sigmoid(logits)`.
    #[must_use]
    pub fn bce_with_logits(&self, logits: impl Operand, target: impl Operand) -> Node {
        let logits = self.node(logits);
        let target = self.node(target);
        self.record(|raw| raw.bce_with_logits(logits, target))
    }

    /// The mean cross-entropy of `logits` (classes on axis 1) and integer class `labels`.
    #[must_use]
    pub fn cross_entropy(&self, logits: impl Operand, labels: impl Operand) -> Node {
        let logits = self.node(logits);
        let labels = self.node(labels);
        self.record(|raw| raw.cross_entropy(logits, labels))
    }

    /// The mean cross-entropy of `logits` (classes on axis 1) and class `probabilities`.
    #[must_use]
    pub fn soft_cross_entropy(&self, logits: impl Operand, probabilities: impl Operand) -> Node {
        let logits = self.node(logits);
        let probabilities = self.node(probabilities);
        self.record(|raw| raw.soft_cross_entropy(logits, probabilities))
    }

    /// i8 or u8 `x` unchanged, with a note of what its integers stand for, which a model file keeps.
    #[must_use]
    pub fn with_scale(&self, x: impl Operand, quantization: Quantization) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.with_scale(x, quantization))
    }

    /// f32 `x` as the nearest i8 values. Ties go away from zero, and NaN gives the zero point.
    #[must_use]
    pub fn quantize(&self, x: impl Operand, result: Quantization) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantize(x, result))
    }

    /// The f32 values that i8 or u8 `x` stands for.
    #[must_use]
    pub fn dequantize(&self, x: impl Operand, quantization: Quantization) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.dequantize(x, quantization))
    }

    /// i8 or u8 `x` at another scale and zero point, as u8 with `to_u8` and otherwise as i8.
    #[must_use]
    pub fn requantize(
        &self,
        x: impl Operand,
        x_quantization: Quantization,
        result: Quantization,
        to_u8: bool,
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.requantize(x, x_quantization, result, to_u8))
    }

    /// Convolves i8 `x`, `[batch, height, width, channels]`, with weights of
    /// `[outputs, rows, columns, channels / groups]`.
    #[must_use]
    pub fn quantized_conv2d(
        &self,
        x: impl Operand,
        layer: &QuantizedLayer,
        window: &QuantizedWindow,
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_conv2d(x, layer, window))
    }

    /// Convolves each channel of i8 `x` alone, with weights of `[rows, columns, outputs]`. The outputs are a
    /// multiple of the channels, and those of one channel are consecutive.
    #[must_use]
    pub fn quantized_depthwise_conv2d(
        &self,
        x: impl Operand,
        layer: &QuantizedLayer,
        window: &QuantizedWindow,
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_depthwise_conv2d(x, layer, window))
    }

    /// Multiplies the last axis of i8 `x` by weights of `[outputs, inputs]`.
    #[must_use]
    pub fn quantized_linear(&self, x: impl Operand, layer: &QuantizedLayer) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_linear(x, layer))
    }

    /// `a + b` on i8, with broadcasting.
    /// `bounds` is the lowest and the highest integer in the result.
    #[must_use]
    pub fn quantized_add(
        &self,
        a: impl Operand,
        a_quantization: Quantization,
        b: impl Operand,
        b_quantization: Quantization,
        result: Quantization,
        bounds: [i8; 2],
    ) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.quantized_add(a, a_quantization, b, b_quantization, result, bounds))
    }

    /// `a - b` on i8, with broadcasting.
    /// `bounds` is the lowest and the highest integer in the result.
    #[must_use]
    pub fn quantized_sub(
        &self,
        a: impl Operand,
        a_quantization: Quantization,
        b: impl Operand,
        b_quantization: Quantization,
        result: Quantization,
        bounds: [i8; 2],
    ) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.quantized_sub(a, a_quantization, b, b_quantization, result, bounds))
    }

    /// `a * b` on i8, with broadcasting.
    /// `bounds` is the lowest and the highest integer in the result.
    #[must_use]
    pub fn quantized_mul(
        &self,
        a: impl Operand,
        a_quantization: Quantization,
        b: impl Operand,
        b_quantization: Quantization,
        result: Quantization,
        bounds: [i8; 2],
    ) -> Node {
        let a = self.node(a);
        let b = self.node(b);
        self.record(|raw| raw.quantized_mul(a, a_quantization, b, b_quantization, result, bounds))
    }

    /// The largest value in each window of i8 `x`, `[batch, height, width, channels]`, at the scale of `x`.
    /// `size` is the window's rows and columns, and the padding is less than that.
    /// `bounds` is the lowest and the highest integer in the result.
    #[must_use]
    pub fn quantized_max_pool2d(
        &self,
        x: impl Operand,
        size: [u16; 2],
        window: &QuantizedWindow,
        bounds: [i8; 2],
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_max_pool2d(x, size, window, bounds))
    }

    /// The mean of each window of i8 `x`, `[batch, height, width, channels]`, at the scale of `x`. It leaves the
    /// padding out.
    /// `size` is the window's rows and columns, and the padding is less than that.
    /// `bounds` is the lowest and the highest integer in the result.
    #[must_use]
    pub fn quantized_avg_pool2d(
        &self,
        x: impl Operand,
        size: [u16; 2],
        window: &QuantizedWindow,
        bounds: [i8; 2],
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_avg_pool2d(x, size, window, bounds))
    }

    /// The mean of i8 `x` over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
    #[must_use]
    pub fn quantized_mean(
        &self,
        x: impl Operand,
        x_quantization: Quantization,
        result: Quantization,
        axes: &[i32],
        keep_axes: bool,
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_mean(x, x_quantization, result, axes, keep_axes))
    }

    /// The softmax of `beta * x` along the last axis of i8 `x`. The result has the scale 1/256 and the zero
    /// point -128.
    #[must_use]
    pub fn quantized_softmax(&self, x: impl Operand, x_scale: f32, beta: f32) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_softmax(x, x_scale, beta))
    }

    /// The sigmoid of i8 `x`. The result has the scale 1/256 and the zero point -128.
    #[must_use]
    pub fn quantized_sigmoid(&self, x: impl Operand, quantization: Quantization) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_sigmoid(x, quantization))
    }

    /// The hyperbolic tangent of i8 `x`. The result has the scale 1/128 and the zero point 0.
    #[must_use]
    pub fn quantized_tanh(&self, x: impl Operand, quantization: Quantization) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_tanh(x, quantization))
    }

    /// `x * relu6(x + 3) / 6` on i8. The result's scale is more than 1/128 of that of `x`.
    #[must_use]
    pub fn quantized_hard_swish(
        &self,
        x: impl Operand,
        x_quantization: Quantization,
        result: Quantization,
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_hard_swish(x, x_quantization, result))
    }

    /// i8 `x` where it is positive, else `slope * x`, at the result's scale.
    #[must_use]
    pub fn quantized_leaky_relu(
        &self,
        x: impl Operand,
        x_quantization: Quantization,
        result: Quantization,
        slope: f32,
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_leaky_relu(x, x_quantization, result, slope))
    }

    /// i8 `x` at the result's scale, with its integers held to `bounds`.
    /// `bounds` is the lowest and the highest integer in the result.
    #[must_use]
    pub fn quantized_clamp(
        &self,
        x: impl Operand,
        x_quantization: Quantization,
        result: Quantization,
        bounds: [i8; 2],
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_clamp(x, x_quantization, result, bounds))
    }

    /// `max(x, 0)` on i8, at the result's scale.
    #[must_use]
    pub fn quantized_relu(
        &self,
        x: impl Operand,
        x_quantization: Quantization,
        result: Quantization,
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_relu(x, x_quantization, result))
    }

    /// i8 `x` held between 0 and 6, at the result's scale.
    #[must_use]
    pub fn quantized_relu6(
        &self,
        x: impl Operand,
        x_quantization: Quantization,
        result: Quantization,
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.quantized_relu6(x, x_quantization, result))
    }

    /// Joins i8 `parts`, which all have one scale and zero point, along an axis.
    #[must_use]
    pub fn quantized_concat(&self, parts: &[Node], axis: i32) -> Node {
        self.record(|raw| raw.quantized_concat(parts, axis))
    }

    /// The i32 index of the first largest element along an axis of f32 or i8 `x`. With `keep_axes` the axis
    /// stays, with length 1.
    #[must_use]
    pub fn argmax(&self, x: impl Operand, axis: i32, keep_axes: bool) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.argmax(x, axis, keep_axes))
    }

    /// The FFT of the last axis of `x`, whose length `n` is a power of two from 16 to 4,096. It becomes two axes: the
    /// `n / 2 + 1` bins, and their real and imaginary parts. `x` is first multiplied by any `window`, a vector that is
    /// centred among zeros if it is shorter.
    #[must_use]
    pub fn rfft(&self, x: impl Operand, window: impl OptionalOperand) -> Node {
        let x = self.node(x);
        let window = self.optional_node(window);
        self.record(|raw| raw.rfft(x, window))
    }

    /// The `rfft` of each frame of `size` samples along the last axis, `hop` apart and with no padding. That axis becomes
    /// three: the frames, the bins, and their two parts.
    #[must_use]
    pub fn stft(&self, x: impl Operand, size: usize, hop: usize, window: impl OptionalOperand) -> Node {
        let x = self.node(x);
        let window = self.optional_node(window);
        self.record(|raw| raw.stft(x, size, hop, window))
    }

    /// `sqrt(re * re + im * im)`, in place of a last axis that holds those two parts.
    #[must_use]
    pub fn complex_magnitude(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.complex_magnitude(x))
    }

    /// `re * re + im * im`, in place of a last axis that holds those two parts.
    #[must_use]
    pub fn complex_power(&self, x: impl Operand) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.complex_power(x))
    }

    /// A Hann window of 2 to 65,536 taps: `periodic` as PyTorch's, or else symmetric as NumPy's.
    #[must_use]
    pub fn hann_window(&self, length: usize, periodic: bool) -> Node {
        self.record(|raw| raw.hann_window(length, periodic))
    }

    /// A Hamming window of 2 to 65,536 taps: `periodic` as PyTorch's, or else symmetric as NumPy's.
    #[must_use]
    pub fn hamming_window(&self, length: usize, periodic: bool) -> Node {
        self.record(|raw| raw.hamming_window(length, periodic))
    }

    /// Sums the last axis, whose bins run from 0 to half the sample rate, into triangular `bands` between `low` and `high`
    /// hertz. They are evenly spaced on HTK's mel scale, or on Slaney's. Each has a peak of 1, or with `equal_area` an area
    /// of 1.
    #[must_use]
    pub fn mel(
        &self,
        x: impl Operand,
        bands: usize,
        sample_rate: f32,
        low: f32,
        high: f32,
        slaney: bool,
        equal_area: bool,
    ) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.mel(x, bands, sample_rate, low, high, slaney, equal_area))
    }

    /// The first `count` coefficients of the DCT-II of the last axis: `orthonormal`, as MFCCs have it, or else twice the
    /// plain sums.
    #[must_use]
    pub fn dct(&self, x: impl Operand, count: usize, orthonormal: bool) -> Node {
        let x = self.node(x);
        self.record(|raw| raw.dct(x, count, orthonormal))
    }
}
