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
    pub fn scalar(&mut self, value: f32) -> Node {
        self.record(&SCALAR, &[], attributes::Scalar { value }.words())
    }

    pub fn transpose(&mut self, x: Node, axis0: i32, axis1: i32) -> Node {
        self.record(&TRANSPOSE, &[x], attributes::Transpose { axis0, axis1 }.words())
    }

    pub fn slice(&mut self, x: Node, axis: i32, start: isize, stop: isize, step: isize) -> Node {
        self.record(&SLICE, &[x], attributes::Slice { axis, start, stop, step }.words())
    }

    pub fn select(&mut self, x: Node, axis: i32, index: isize) -> Node {
        self.record(&SELECT, &[x], attributes::Select { axis, index }.words())
    }

    pub fn flip(&mut self, x: Node, axis: i32) -> Node {
        self.record(&FLIP, &[x], attributes::Axis { axis }.words())
    }

    pub fn windows(&mut self, x: Node, axis: i32, size: usize, step: usize) -> Node {
        self.record(&WINDOWS, &[x], attributes::Windows { axis, size, step }.words())
    }

    pub fn stop_gradient(&mut self, x: Node) -> Node {
        self.record(&STOP_GRADIENT, &[x], Attributes::NONE)
    }

    pub fn index_select(&mut self, x: Node, axis: i32, indices: Node) -> Node {
        self.record(&INDEX_SELECT, &[x, indices], attributes::Axis { axis }.words())
    }

    pub fn gather(&mut self, x: Node, axis: i32, indices: Node) -> Node {
        self.record(&GATHER, &[x, indices], attributes::Axis { axis }.words())
    }

    pub fn select_where(&mut self, condition: Node, a: Node, b: Node) -> Node {
        self.record(&WHERE, &[condition, a, b], Attributes::NONE)
    }

    pub fn cast(&mut self, x: Node) -> Node {
        self.record(&CAST, &[x], Attributes::NONE)
    }

    pub fn add(&mut self, a: Node, b: Node) -> Node {
        self.record(&ADD, &[a, b], Attributes::NONE)
    }

    pub fn sub(&mut self, a: Node, b: Node) -> Node {
        self.record(&SUB, &[a, b], Attributes::NONE)
    }

    pub fn mul(&mut self, a: Node, b: Node) -> Node {
        self.record(&MUL, &[a, b], Attributes::NONE)
    }

    pub fn div(&mut self, a: Node, b: Node) -> Node {
        self.record(&DIV, &[a, b], Attributes::NONE)
    }

    pub fn minimum(&mut self, a: Node, b: Node) -> Node {
        self.record(&MINIMUM, &[a, b], Attributes::NONE)
    }

    pub fn maximum(&mut self, a: Node, b: Node) -> Node {
        self.record(&MAXIMUM, &[a, b], Attributes::NONE)
    }

    pub fn pow(&mut self, a: Node, b: Node) -> Node {
        self.record(&POW, &[a, b], Attributes::NONE)
    }

    pub fn neg(&mut self, x: Node) -> Node {
        self.record(&NEG, &[x], Attributes::NONE)
    }

    pub fn abs(&mut self, x: Node) -> Node {
        self.record(&ABS, &[x], Attributes::NONE)
    }

    pub fn sqrt(&mut self, x: Node) -> Node {
        self.record(&SQRT, &[x], Attributes::NONE)
    }

    pub fn exp(&mut self, x: Node) -> Node {
        self.record(&EXP, &[x], Attributes::NONE)
    }

    pub fn log(&mut self, x: Node) -> Node {
        self.record(&LOG, &[x], Attributes::NONE)
    }

    pub fn sin(&mut self, x: Node) -> Node {
        self.record(&SIN, &[x], Attributes::NONE)
    }

    pub fn cos(&mut self, x: Node) -> Node {
        self.record(&COS, &[x], Attributes::NONE)
    }

    pub fn tanh(&mut self, x: Node) -> Node {
        self.record(&TANH, &[x], Attributes::NONE)
    }

    pub fn sigmoid(&mut self, x: Node) -> Node {
        self.record(&SIGMOID, &[x], Attributes::NONE)
    }

    pub fn relu(&mut self, x: Node) -> Node {
        self.record(&RELU, &[x], Attributes::NONE)
    }

    pub fn relu6(&mut self, x: Node) -> Node {
        self.record(&RELU6, &[x], Attributes::NONE)
    }

    pub fn gelu(&mut self, x: Node) -> Node {
        self.record(&GELU, &[x], Attributes::NONE)
    }

    pub fn silu(&mut self, x: Node) -> Node {
        self.record(&SILU, &[x], Attributes::NONE)
    }

    pub fn leaky_relu(&mut self, x: Node, slope: f32) -> Node {
        self.record(&LEAKY_RELU, &[x], attributes::LeakyRelu { slope }.words())
    }

    pub fn clamp(&mut self, x: Node, low: f32, high: f32) -> Node {
        self.record(&CLAMP, &[x], attributes::Clamp { low, high }.words())
    }

    pub fn elu(&mut self, x: Node, alpha: f32) -> Node {
        self.record(&ELU, &[x], attributes::Elu { alpha }.words())
    }

    pub fn hard_swish(&mut self, x: Node) -> Node {
        self.record(&HARD_SWISH, &[x], Attributes::NONE)
    }

    pub fn hard_sigmoid(&mut self, x: Node) -> Node {
        self.record(&HARD_SIGMOID, &[x], Attributes::NONE)
    }

    pub fn softplus(&mut self, x: Node) -> Node {
        self.record(&SOFTPLUS, &[x], Attributes::NONE)
    }

    pub fn gelu_tanh(&mut self, x: Node) -> Node {
        self.record(&GELU_TANH, &[x], Attributes::NONE)
    }

    pub fn softmax(&mut self, x: Node, axis: i32) -> Node {
        self.record(&SOFTMAX, &[x], attributes::Axis { axis }.words())
    }

    pub fn log_softmax(&mut self, x: Node, axis: i32) -> Node {
        self.record(&LOG_SOFTMAX, &[x], attributes::Axis { axis }.words())
    }

    pub fn matmul(&mut self, a: Node, b: Node) -> Node {
        self.record(&MATMUL, &[a, b], Attributes::NONE)
    }

    pub fn linear(&mut self, x: Node, weight: Node, bias: Option<Node>) -> Node {
        self.record(
            &LINEAR,
            &[x, weight, bias.unwrap_or(x)][..2 + usize::from(bias.is_some())],
            Attributes::NONE,
        )
    }

    pub fn mse_loss(&mut self, prediction: Node, target: Node) -> Node {
        self.record(&MSE_LOSS, &[prediction, target], Attributes::NONE)
    }

    pub fn l1_loss(&mut self, prediction: Node, target: Node) -> Node {
        self.record(&L1_LOSS, &[prediction, target], Attributes::NONE)
    }

    pub fn huber_loss(&mut self, prediction: Node, target: Node, delta: f32) -> Node {
        self.record(&HUBER_LOSS, &[prediction, target], attributes::HuberLoss { delta }.words())
    }

    pub fn bce_with_logits(&mut self, logits: Node, target: Node) -> Node {
        self.record(&BCE_WITH_LOGITS, &[logits, target], Attributes::NONE)
    }

    pub fn cross_entropy(&mut self, logits: Node, labels: Node) -> Node {
        self.record(&CROSS_ENTROPY, &[logits, labels], Attributes::NONE)
    }

    pub fn soft_cross_entropy(&mut self, logits: Node, probabilities: Node) -> Node {
        self.record(&SOFT_CROSS_ENTROPY, &[logits, probabilities], Attributes::NONE)
    }

    pub fn with_scale(&mut self, x: Node, quantization: Quantization) -> Node {
        self.record(
            &WITH_SCALE,
            &[x],
            attributes::Scaled { scale: quantization.scale, zero_point: quantization.zero_point }.words(),
        )
    }

    pub fn quantize(&mut self, x: Node, result: Quantization) -> Node {
        self.record(
            &QUANTIZE,
            &[x],
            attributes::Scaled { scale: result.scale, zero_point: result.zero_point }.words(),
        )
    }

    pub fn dequantize(&mut self, x: Node, quantization: Quantization) -> Node {
        self.record(
            &DEQUANTIZE,
            &[x],
            attributes::Scaled { scale: quantization.scale, zero_point: quantization.zero_point }.words(),
        )
    }

    pub fn quantized_softmax(&mut self, x: Node, x_scale: f32, beta: f32) -> Node {
        self.record(&QUANTIZED_SOFTMAX, &[x], attributes::QuantizedSoftmax { x_scale, beta }.words())
    }

    pub fn quantized_sigmoid(&mut self, x: Node, quantization: Quantization) -> Node {
        self.record(
            &QUANTIZED_SIGMOID,
            &[x],
            attributes::Scaled { scale: quantization.scale, zero_point: quantization.zero_point }.words(),
        )
    }

    pub fn quantized_tanh(&mut self, x: Node, quantization: Quantization) -> Node {
        self.record(
            &QUANTIZED_TANH,
            &[x],
            attributes::Scaled { scale: quantization.scale, zero_point: quantization.zero_point }.words(),
        )
    }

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

    pub fn rfft(&mut self, x: Node, window: Option<Node>) -> Node {
        self.record(&RFFT, &[x, window.unwrap_or(x)][..1 + usize::from(window.is_some())], Attributes::NONE)
    }

    pub fn complex_magnitude(&mut self, x: Node) -> Node {
        self.record(&COMPLEX_MAGNITUDE, &[x], Attributes::NONE)
    }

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
