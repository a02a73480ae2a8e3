//! Activation functions.

use super::Input;
use super::eager::eager;
use super::elementwise::{each_row, formula};
use super::unary::{from_operand, from_result, slope, tuned, unary, unary_calls};
use crate::error::Result;
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Op, float_word};
use crate::kernel::arithmetic::{self, maximum, minimum};
use crate::kernel::{dense, math};
use crate::{Graph, Node, TensorMut};
use core::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

pub(super) fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + math::exp(-x))
}

/// The standard normal distribution's probability of a value below `x`. In the lower tail, `1 + erf` would cancel.
fn normal_below(x: f32) -> f32 {
    0.5 * libm::erfcf(-x * FRAC_1_SQRT_2)
}

fn normal_density(x: f32) -> f32 {
    math::exp(-0.5 * x * x) * (0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI)
}

pub(crate) static RELU: Op = unary(Code::Relu, relu_kernel, |pass, _| from_result(pass, &RELU_GRADIENT));
static RELU_GRADIENT: Op = slope(Code::ReluGradient, relu_gradient_kernel);

unsafe fn relu_kernel(call: &Call) -> Result<()> {
    // SAFETY: the same contract.
    unsafe { tuned(call, dense::relu, |x| if x <= 0.0 { 0.0 } else { x }) }
}

unsafe fn relu_gradient_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are rows of f32 elements.
    each_row(call, &mut |row| unsafe {
        arithmetic::tuned(row, dense::relu_gradient, |y, gradient| if y <= 0.0 { 0.0 } else { gradient })
    })
}

pub(crate) static RELU6: Op = unary(Code::Relu6, formula!(|x| minimum(maximum(x, 0.0), 6.0)), |pass, _| {
    from_result(pass, &RELU6_GRADIENT)
});
static RELU6_GRADIENT: Op =
    slope(Code::Relu6Gradient, formula!(|y, gradient| if y <= 0.0 || y >= 6.0 { 0.0 } else { gradient }));

pub(crate) static LEAKY_RELU: Op =
    unary(Code::LeakyRelu, formula!([leak] | x | if x > 0.0 { x } else { x * leak.float(0) }), |pass, _| {
        from_operand(pass, &LEAKY_RELU_GRADIENT)
    });
static LEAKY_RELU_GRADIENT: Op = slope(
    Code::LeakyReluGradient,
    formula!([leak] | x, gradient | if x > 0.0 { gradient } else { gradient * leak.float(0) }),
);

pub(crate) static CLAMP: Op = unary(
    Code::Clamp,
    formula!([bounds] | x | minimum(maximum(x, bounds.float(0)), bounds.float(1))),
    |pass, _| from_operand(pass, &CLAMP_GRADIENT),
);
static CLAMP_GRADIENT: Op = slope(
    Code::ClampGradient,
    formula!(
        [bounds] | x,
        gradient | if (bounds.float(0)..=bounds.float(1)).contains(&x) { gradient } else { 0.0 }
    ),
);

pub(crate) static TANH: Op =
    unary(Code::Tanh, formula!(|x| math::tanh(x)), |pass, _| from_result(pass, &TANH_GRADIENT));
static TANH_GRADIENT: Op = slope(Code::TanhGradient, formula!(|y, gradient| gradient * (1.0 - y * y)));

pub(crate) static SIGMOID: Op =
    unary(Code::Sigmoid, formula!(|x| logistic(x)), |pass, _| from_result(pass, &SIGMOID_GRADIENT));
static SIGMOID_GRADIENT: Op = slope(Code::SigmoidGradient, formula!(|y, gradient| gradient * (1.0 - y) * y));

pub(crate) static GELU: Op =
    unary(Code::Gelu, formula!(|x| x * normal_below(x)), |pass, _| from_operand(pass, &GELU_GRADIENT));
static GELU_GRADIENT: Op =
    slope(Code::GeluGradient, formula!(|x, gradient| gradient * (normal_below(x) + x * normal_density(x))));

pub(crate) static SILU: Op =
    unary(Code::Silu, formula!(|x| x * logistic(x)), |pass, _| from_operand(pass, &SILU_GRADIENT));
static SILU_GRADIENT: Op = slope(Code::SiluGradient, formula!(|x, gradient| gradient * silu_slope(x)));

fn silu_slope(x: f32) -> f32 {
    let gate = logistic(x);
    gate * (1.0 + x * (1.0 - gate))
}

unary_calls! {
    /// `max(x, 0)`.
    relu: RELU;
    /// `min(max(x, 0), 6)`.
    relu6: RELU6;
    /// The hyperbolic tangent.
    tanh: TANH;
    /// `1 / (1 + exp(-x))`.
    sigmoid: SIGMOID;
    /// GELU, in its exact form with the error function.
    gelu: GELU;
    /// `x * sigmoid(x)`.
    silu: SILU;
}

/// `x` where it is positive, else `slope * x`. Element-wise, on f32.
pub fn leaky_relu(x: impl Input, slope: f32, out: &mut TensorMut) -> Result<()> {
    eager(&LEAKY_RELU, &[out.operand(&x)], Attributes::new([float_word(slope)]), &out.raw)
}

impl Graph<'_> {
    /// `x` where it is positive, else `slope * x`.
    pub fn leaky_relu(&mut self, x: Node, slope: f32) -> Node {
        self.record(&LEAKY_RELU, &[x], Attributes::new([float_word(slope)]))
    }

    /// `x`, held between `low` and `high`.
    pub fn clamp(&mut self, x: Node, low: f32, high: f32) -> Node {
        self.record(&CLAMP, &[x], Attributes::new([float_word(low), float_word(high)]))
    }
}
