// Generated from src/ops/table.toml by `make ops`.

//! The graph methods and eager calls that only pass their arguments on.

use super::activations::{
    CLAMP, ELU, GELU, GELU_TANH, HARD_SIGMOID, HARD_SWISH, LEAKY_RELU, RELU, RELU6, SIGMOID, SILU, SOFTPLUS,
    TANH,
};
use super::binary::{ADD, DIV, MAXIMUM, MINIMUM, MUL, POW, SCALAR, SUB};
use super::cast::CAST;
use super::classify::{CROSS_ENTROPY, SOFT_CROSS_ENTROPY};
use super::eager::eager;
use super::lookup::{GATHER, INDEX_SELECT};
use super::loss::{BCE_WITH_LOGITS, HUBER_LOSS, L1_LOSS, MSE_LOSS};
use super::mask::WHERE;
use super::matmul::{LINEAR, MATMUL};
use super::quantized::activations::{
    QUANTIZED_CLAMP, QUANTIZED_HARD_SWISH, QUANTIZED_LEAKY_RELU, QUANTIZED_SIGMOID, QUANTIZED_TANH,
};
use super::quantized::convert::{DEQUANTIZE, QUANTIZE, WITH_SCALE};
use super::quantized::reduce::QUANTIZED_SOFTMAX;
use super::signal::{COMPLEX_MAGNITUDE, COMPLEX_POWER, RFFT};
use super::softmax::{LOG_SOFTMAX, SOFTMAX};
use super::unary::{ABS, COS, EXP, LOG, NEG, SIN, SQRT};
use super::views::{FLIP, SELECT, SLICE, STOP_GRADIENT, TRANSPOSE, WINDOWS};
use super::{Input, Quantization, attributes};
use crate::graph::RawGraph;
use crate::graph::op::{Attributes, Named};
use crate::{Node, Result, Tensor, TensorMut};

impl RawGraph<'_> {
    /// An f32 constant of rank 0.
    pub fn scalar(&mut self, value: f32) -> Node {
        self.record(&SCALAR, &[], attributes::Scalar { value }.words())
    }

    /// A view with two axes swapped.
    pub fn transpose(&mut self, x: Node, axis0: i32, axis1: i32) -> Node {
        self.record(&TRANSPOSE, &[x], attributes::Transpose { axis0, axis1 }.words())
    }

    /// A view of Python's `start:stop:step` on one axis.
    pub fn slice(&mut self, x: Node, axis: i32, start: isize, stop: isize, step: isize) -> Node {
        self.record(&SLICE, &[x], attributes::Slice { axis, start, stop, step }.words())
    }

    /// A view of one index of an axis, without that axis.
    pub fn select(&mut self, x: Node, axis: i32, index: isize) -> Node {
        self.record(&SELECT, &[x], attributes::Select { axis, index }.words())
    }

    /// A view with one axis reversed.
    pub fn flip(&mut self, x: Node, axis: i32) -> Node {
        self.record(&FLIP, &[x], attributes::Axis { axis }.words())
    }

    /// A view of windows of `size` elements, `step` apart; a new last axis runs along each.
    pub fn windows(&mut self, x: Node, axis: i32, size: usize, step: usize) -> Node {
        self.record(&WINDOWS, &[x], attributes::Windows { axis, size, step }.words())
    }

    /// A view of `x` that no gradient flows through.
    pub fn stop_gradient(&mut self, x: Node) -> Node {
        self.record(&STOP_GRADIENT, &[x], Attributes::NONE)
    }

    /// Looks `indices` up along one axis of `x`; their axes replace it. With axis 0 this is an embedding.
    pub fn index_select(&mut self, x: Node, axis: i32, indices: Node) -> Node {
        self.record(&INDEX_SELECT, &[x, indices], attributes::Axis { axis }.words())
    }

    /// PyTorch's `gather`: each element of `indices` picks from `x` along `axis`.
    pub fn gather(&mut self, x: Node, axis: i32, indices: Node) -> Node {
        self.record(&GATHER, &[x, indices], attributes::Axis { axis }.words())
    }

    /// `a` where `condition` (bool or f32) is not zero, else `b`, broadcasting.
    pub fn select_where(&mut self, condition: Node, a: Node, b: Node) -> Node {
        self.record(&WHERE, &[condition, a, b], Attributes::NONE)
    }

    /// `x` as f32, from any dtype but f64.
    pub fn cast(&mut self, x: Node) -> Node {
        self.record(&CAST, &[x], Attributes::NONE)
    }

    /// `a + b`, broadcasting.
    pub fn add(&mut self, a: Node, b: Node) -> Node {
        self.record(&ADD, &[a, b], Attributes::NONE)
    }

    /// `a - b`, broadcasting.
    pub fn sub(&mut self, a: Node, b: Node) -> Node {
        self.record(&SUB, &[a, b], Attributes::NONE)
    }

    /// `a * b`, broadcasting.
    pub fn mul(&mut self, a: Node, b: Node) -> Node {
        self.record(&MUL, &[a, b], Attributes::NONE)
    }

    /// `a / b`, broadcasting.
    pub fn div(&mut self, a: Node, b: Node) -> Node {
        self.record(&DIV, &[a, b], Attributes::NONE)
    }

    /// The smaller of `a` and `b`, broadcasting; NaN if either is.
    pub fn minimum(&mut self, a: Node, b: Node) -> Node {
        self.record(&MINIMUM, &[a, b], Attributes::NONE)
    }

    /// The larger of `a` and `b`, broadcasting; NaN if either is.
    pub fn maximum(&mut self, a: Node, b: Node) -> Node {
        self.record(&MAXIMUM, &[a, b], Attributes::NONE)
    }

    /// `a` to the power `b`, broadcasting.
    pub fn pow(&mut self, a: Node, b: Node) -> Node {
        self.record(&POW, &[a, b], Attributes::NONE)
    }

    /// `-x`.
    pub fn neg(&mut self, x: Node) -> Node {
        self.record(&NEG, &[x], Attributes::NONE)
    }

    /// The absolute value.
    pub fn abs(&mut self, x: Node) -> Node {
        self.record(&ABS, &[x], Attributes::NONE)
    }

    /// The square root.
    pub fn sqrt(&mut self, x: Node) -> Node {
        self.record(&SQRT, &[x], Attributes::NONE)
    }

    /// `e` to the power `x`.
    pub fn exp(&mut self, x: Node) -> Node {
        self.record(&EXP, &[x], Attributes::NONE)
    }

    /// The natural logarithm.
    pub fn log(&mut self, x: Node) -> Node {
        self.record(&LOG, &[x], Attributes::NONE)
    }

    /// The sine.
    pub fn sin(&mut self, x: Node) -> Node {
        self.record(&SIN, &[x], Attributes::NONE)
    }

    /// The cosine.
    pub fn cos(&mut self, x: Node) -> Node {
        self.record(&COS, &[x], Attributes::NONE)
    }

    /// The hyperbolic tangent.
    pub fn tanh(&mut self, x: Node) -> Node {
        self.record(&TANH, &[x], Attributes::NONE)
    }

    /// `1 / (1 + exp(-x))`.
    pub fn sigmoid(&mut self, x: Node) -> Node {
        self.record(&SIGMOID, &[x], Attributes::NONE)
    }

    /// `max(x, 0)`.
    pub fn relu(&mut self, x: Node) -> Node {
        self.record(&RELU, &[x], Attributes::NONE)
    }

    /// `min(max(x, 0), 6)`.
    pub fn relu6(&mut self, x: Node) -> Node {
        self.record(&RELU6, &[x], Attributes::NONE)
    }

    /// GELU, in its exact form with the error function.
    pub fn gelu(&mut self, x: Node) -> Node {
        self.record(&GELU, &[x], Attributes::NONE)
    }

    /// `x * sigmoid(x)`.
    pub fn silu(&mut self, x: Node) -> Node {
        self.record(&SILU, &[x], Attributes::NONE)
    }

    /// `x` where it is positive, else `slope * x`.
    pub fn leaky_relu(&mut self, x: Node, slope: f32) -> Node {
        self.record(&LEAKY_RELU, &[x], attributes::LeakyRelu { slope }.words())
    }

    /// `x`, held between `low` and `high`.
    pub fn clamp(&mut self, x: Node, low: f32, high: f32) -> Node {
        self.record(&CLAMP, &[x], attributes::Clamp { low, high }.words())
    }

    /// `x` where it is positive, else `alpha * (exp(x) - 1)`.
    pub fn elu(&mut self, x: Node, alpha: f32) -> Node {
        self.record(&ELU, &[x], attributes::Elu { alpha }.words())
    }

    /// `x * hard_sigmoid(x)`.
    pub fn hard_swish(&mut self, x: Node) -> Node {
        self.record(&HARD_SWISH, &[x], Attributes::NONE)
    }

    /// `x / 6 + 0.5`, held between 0 and 1.
    pub fn hard_sigmoid(&mut self, x: Node) -> Node {
        self.record(&HARD_SIGMOID, &[x], Attributes::NONE)
    }

    /// `log(1 + exp(x))`, without overflow.
    pub fn softplus(&mut self, x: Node) -> Node {
        self.record(&SOFTPLUS, &[x], Attributes::NONE)
    }

    /// GELU, in the approximate form that uses `tanh`.
    pub fn gelu_tanh(&mut self, x: Node) -> Node {
        self.record(&GELU_TANH, &[x], Attributes::NONE)
    }

    /// Softmax along an axis. A row of minus infinities gives NaN.
    pub fn softmax(&mut self, x: Node, axis: i32) -> Node {
        self.record(&SOFTMAX, &[x], attributes::Axis { axis }.words())
    }

    /// The logarithm of softmax along an axis. A row of minus infinities gives NaN.
    pub fn log_softmax(&mut self, x: Node, axis: i32) -> Node {
        self.record(&LOG_SOFTMAX, &[x], attributes::Axis { axis }.words())
    }

    /// The matrix product, by NumPy's rules: leading axes broadcast, and an operand may be a vector.
    pub fn matmul(&mut self, a: Node, b: Node) -> Node {
        self.record(&MATMUL, &[a, b], Attributes::NONE)
    }

    /// `x` times the transpose of `weight` (outputs by inputs), plus `bias`.
    pub fn linear(&mut self, x: Node, weight: Node, bias: Option<Node>) -> Node {
        self.record(
            &LINEAR,
            &[x, weight, bias.unwrap_or(x)][..2 + usize::from(bias.is_some())],
            Attributes::NONE,
        )
    }

    /// The mean squared difference.
    pub fn mse_loss(&mut self, prediction: Node, target: Node) -> Node {
        self.record(&MSE_LOSS, &[prediction, target], Attributes::NONE)
    }

    /// The mean absolute difference.
    pub fn l1_loss(&mut self, prediction: Node, target: Node) -> Node {
        self.record(&L1_LOSS, &[prediction, target], Attributes::NONE)
    }

    /// The mean Huber loss: squared below `delta`, linear above.
    pub fn huber_loss(&mut self, prediction: Node, target: Node, delta: f32) -> Node {
        self.record(&HUBER_LOSS, &[prediction, target], attributes::HuberLoss { delta }.words())
    }

    /// The mean binary cross-entropy of `sigmoid(logits)`.
    pub fn bce_with_logits(&mut self, logits: Node, target: Node) -> Node {
        self.record(&BCE_WITH_LOGITS, &[logits, target], Attributes::NONE)
    }

    /// The mean cross-entropy of `logits` (classes on axis 1) and integer class `labels`.
    pub fn cross_entropy(&mut self, logits: Node, labels: Node) -> Node {
        self.record(&CROSS_ENTROPY, &[logits, labels], Attributes::NONE)
    }

    /// The mean cross-entropy of `logits` (classes on axis 1) and class `probabilities`.
    pub fn soft_cross_entropy(&mut self, logits: Node, probabilities: Node) -> Node {
        self.record(&SOFT_CROSS_ENTROPY, &[logits, probabilities], Attributes::NONE)
    }

    /// i8 or u8 `x` unchanged, with a note of what its integers stand for, which a model file keeps.
    pub fn with_scale(&mut self, x: Node, quantization: Quantization) -> Node {
        self.record(
            &WITH_SCALE,
            &[x],
            attributes::Scaled { scale: quantization.scale, zero_point: quantization.zero_point }.words(),
        )
    }

    /// f32 `x` as the nearest i8 values. Ties go away from zero, and NaN gives the zero point.
    pub fn quantize(&mut self, x: Node, result: Quantization) -> Node {
        self.record(
            &QUANTIZE,
            &[x],
            attributes::Scaled { scale: result.scale, zero_point: result.zero_point }.words(),
        )
    }

    /// The f32 values that i8 or u8 `x` stands for.
    pub fn dequantize(&mut self, x: Node, quantization: Quantization) -> Node {
        self.record(
            &DEQUANTIZE,
            &[x],
            attributes::Scaled { scale: quantization.scale, zero_point: quantization.zero_point }.words(),
        )
    }

    /// The softmax of `beta * x` along the last axis of i8 `x`. The result has the scale 1/256 and the zero
    /// point -128.
    pub fn quantized_softmax(&mut self, x: Node, x_scale: f32, beta: f32) -> Node {
        self.record(&QUANTIZED_SOFTMAX, &[x], attributes::QuantizedSoftmax { x_scale, beta }.words())
    }

    /// The sigmoid of i8 `x`. The result has the scale 1/256 and the zero point -128.
    pub fn quantized_sigmoid(&mut self, x: Node, quantization: Quantization) -> Node {
        self.record(
            &QUANTIZED_SIGMOID,
            &[x],
            attributes::Scaled { scale: quantization.scale, zero_point: quantization.zero_point }.words(),
        )
    }

    /// The hyperbolic tangent of i8 `x`. The result has the scale 1/128 and the zero point 0.
    pub fn quantized_tanh(&mut self, x: Node, quantization: Quantization) -> Node {
        self.record(
            &QUANTIZED_TANH,
            &[x],
            attributes::Scaled { scale: quantization.scale, zero_point: quantization.zero_point }.words(),
        )
    }

    /// `x * relu6(x + 3) / 6` on i8. The result's scale is more than 1/128 of that of `x`.
    pub fn quantized_hard_swish(
        &mut self,
        x: Node,
        x_quantization: Quantization,
        result: Quantization,
    ) -> Node {
        self.record(
            &QUANTIZED_HARD_SWISH,
            &[x],
            attributes::Rescaled {
                x_scale: x_quantization.scale,
                x_zero_point: x_quantization.zero_point,
                scale: result.scale,
                zero_point: result.zero_point,
            }
            .words(),
        )
    }

    /// i8 `x` where it is positive, else `slope * x`, at the result's scale.
    pub fn quantized_leaky_relu(
        &mut self,
        x: Node,
        x_quantization: Quantization,
        result: Quantization,
        slope: f32,
    ) -> Node {
        self.record(
            &QUANTIZED_LEAKY_RELU,
            &[x],
            attributes::QuantizedLeakyRelu {
                x_scale: x_quantization.scale,
                x_zero_point: x_quantization.zero_point,
                scale: result.scale,
                zero_point: result.zero_point,
                slope,
            }
            .words(),
        )
    }

    /// i8 `x` at the result's scale, with its integers held to `bounds`.
    pub fn quantized_clamp(
        &mut self,
        x: Node,
        x_quantization: Quantization,
        result: Quantization,
        bounds: [i8; 2],
    ) -> Node {
        self.record(
            &QUANTIZED_CLAMP,
            &[x],
            attributes::QuantizedClamp {
                x_scale: x_quantization.scale,
                x_zero_point: x_quantization.zero_point,
                scale: result.scale,
                zero_point: result.zero_point,
                low: bounds[0],
                high: bounds[1],
            }
            .words(),
        )
    }

    /// The FFT of the last axis of `x`, whose length `n` is a power of two from 16 to 4,096. It becomes two axes: the
    /// `n / 2 + 1` bins, and their real and imaginary parts. `x` is first multiplied by any `window`, a vector that is
    /// centred among zeros if it is shorter.
    pub fn rfft(&mut self, x: Node, window: Option<Node>) -> Node {
        self.record(&RFFT, &[x, window.unwrap_or(x)][..1 + usize::from(window.is_some())], Attributes::NONE)
    }

    /// `sqrt(re * re + im * im)`, in place of a last axis that holds those two parts.
    pub fn complex_magnitude(&mut self, x: Node) -> Node {
        self.record(&COMPLEX_MAGNITUDE, &[x], Attributes::NONE)
    }

    /// `re * re + im * im`, in place of a last axis that holds those two parts.
    pub fn complex_power(&mut self, x: Node) -> Node {
        self.record(&COMPLEX_POWER, &[x], Attributes::NONE)
    }
}

/// `a / b`, broadcasting.
/// On f32; `out` may be an operand.
pub fn div(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&DIV, &[out.operand(&a), out.operand(&b)], Attributes::NONE, &out.raw) }
}

/// `a` to the power `b`, broadcasting.
/// On f32; `out` may be an operand.
pub fn pow(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&POW, &[out.operand(&a), out.operand(&b)], Attributes::NONE, &out.raw) }
}

/// `-x`.
/// On f32; `out` may be `x`.
pub fn neg(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&NEG, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// The absolute value.
/// On f32; `out` may be `x`.
pub fn abs(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&ABS, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// The square root.
/// On f32; `out` may be `x`.
pub fn sqrt(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&SQRT, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// `e` to the power `x`.
/// On f32; `out` may be `x`.
pub fn exp(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&EXP, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// The natural logarithm.
/// On f32; `out` may be `x`.
pub fn log(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&LOG, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// The sine.
/// On f32; `out` may be `x`.
pub fn sin(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&SIN, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// The cosine.
/// On f32; `out` may be `x`.
pub fn cos(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&COS, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// The hyperbolic tangent.
/// On f32; `out` may be `x`.
pub fn tanh(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&TANH, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// `1 / (1 + exp(-x))`.
/// On f32; `out` may be `x`.
pub fn sigmoid(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&SIGMOID, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// `max(x, 0)`.
/// On f32; `out` may be `x`.
pub fn relu(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&RELU, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// `min(max(x, 0), 6)`.
/// On f32; `out` may be `x`.
pub fn relu6(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&RELU6, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// GELU, in its exact form with the error function.
/// On f32; `out` may be `x`.
pub fn gelu(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&GELU, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// `x * sigmoid(x)`.
/// On f32; `out` may be `x`.
pub fn silu(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&SILU, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// `x` where it is positive, else `slope * x`.
/// On f32; `out` may be `x`.
pub fn leaky_relu(x: impl Input, slope: f32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&LEAKY_RELU, &[out.operand(&x)], attributes::LeakyRelu { slope }.words(), &out.raw) }
}

/// `x` where it is positive, else `alpha * (exp(x) - 1)`.
/// On f32; `out` may be `x`.
pub fn elu(x: impl Input, alpha: f32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&ELU, &[out.operand(&x)], attributes::Elu { alpha }.words(), &out.raw) }
}

/// `x * hard_sigmoid(x)`.
/// On f32; `out` may be `x`.
pub fn hard_swish(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&HARD_SWISH, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// `x / 6 + 0.5`, held between 0 and 1.
/// On f32; `out` may be `x`.
pub fn hard_sigmoid(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&HARD_SIGMOID, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// `log(1 + exp(x))`, without overflow.
/// On f32; `out` may be `x`.
pub fn softplus(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&SOFTPLUS, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// GELU, in the approximate form that uses `tanh`.
/// On f32; `out` may be `x`.
pub fn gelu_tanh(x: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&GELU_TANH, &[out.operand(&x)], Attributes::NONE, &out.raw) }
}

/// Softmax along an axis. A row of minus infinities gives NaN.
/// On f32; `out` may be `x`.
pub fn softmax(x: impl Input, axis: i32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&SOFTMAX, &[out.operand(&x)], attributes::Axis { axis }.words(), &out.raw) }
}

/// The logarithm of softmax along an axis. A row of minus infinities gives NaN.
/// On f32; `out` may be `x`.
pub fn log_softmax(x: impl Input, axis: i32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&LOG_SOFTMAX, &[out.operand(&x)], attributes::Axis { axis }.words(), &out.raw) }
}

/// The mean squared difference.
/// `out` has rank 0.
pub fn mse_loss(prediction: Tensor, target: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&MSE_LOSS, &[&prediction.raw, &target.raw], Attributes::NONE, &out.raw) }
}

/// The mean absolute difference.
/// `out` has rank 0.
pub fn l1_loss(prediction: Tensor, target: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&L1_LOSS, &[&prediction.raw, &target.raw], Attributes::NONE, &out.raw) }
}

/// The mean Huber loss: squared below `delta`, linear above.
/// `out` has rank 0.
pub fn huber_loss(prediction: Tensor, target: Tensor, delta: f32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe {
        eager(&HUBER_LOSS, &[&prediction.raw, &target.raw], attributes::HuberLoss { delta }.words(), &out.raw)
    }
}

/// The mean binary cross-entropy of `sigmoid(logits)`.
/// `out` has rank 0.
pub fn bce_with_logits(logits: Tensor, target: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&BCE_WITH_LOGITS, &[&logits.raw, &target.raw], Attributes::NONE, &out.raw) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and integer class `labels`.
/// `out` has rank 0.
pub fn cross_entropy(logits: Tensor, labels: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&CROSS_ENTROPY, &[&logits.raw, &labels.raw], Attributes::NONE, &out.raw) }
}

/// The mean cross-entropy of `logits` (classes on axis 1) and class `probabilities`.
/// `out` has rank 0.
pub fn soft_cross_entropy(logits: Tensor, probabilities: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&SOFT_CROSS_ENTROPY, &[&logits.raw, &probabilities.raw], Attributes::NONE, &out.raw) }
}
