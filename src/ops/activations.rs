//! Activation functions.

use super::attributes::Clamp;
use super::elementwise::{broadcast_alike, by_rows, formula};
use super::unary::{from_operand, from_result, gradient_op, unary};
use super::{Input, eager};
use crate::error::Result;
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, Named};
use crate::kernel::arithmetic::{maximum, minimum, tuned, tuned_unary};
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY, for_number};
use crate::kernel::step::{Float, Kernel, kernel};
use crate::kernel::{clamp, dense, elementwise, math, strided};
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;
use crate::{Element, TensorMut};
use core::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

pub(crate) static RELU: Definition = unary(
    Code::Relu,
    by_rows!(relu: |row| tuned_unary(row, dense::relu, |x| if x <= 0.0 { 0.0 } else { x })),
    |pass, _| from_result(pass, &RELU_GRADIENT),
);
static RELU_GRADIENT: Definition = gradient_op(
    Code::ReluGradient,
    by_rows!(relu_gradient: |row| tuned(row, dense::relu_gradient, |y, gradient| if y <= 0.0 { 0.0 } else { gradient })),
);

pub(crate) static RELU6: Definition =
    unary(Code::Relu6, by_rows!(relu6: clamp::relu6), |pass, _| from_result(pass, &RELU6_GRADIENT));
static RELU6_GRADIENT: Definition = gradient_op(
    Code::Relu6Gradient,
    formula!(relu6_gradient: |y, gradient| if y <= 0.0 || y >= 6.0 { 0.0 } else { gradient }),
);

pub(crate) static LEAKY_RELU: Definition = unary(
    Code::LeakyRelu,
    formula!(leaky_relu: LeakyRelu { slope } => |x| if x > 0.0 { x } else { x * slope }),
    |pass, _| from_operand(pass, &LEAKY_RELU_GRADIENT),
);
static LEAKY_RELU_GRADIENT: Definition = gradient_op(
    Code::LeakyReluGradient,
    formula!(leaky_relu_gradient: LeakyRelu { slope } => |x, gradient| if x > 0.0 { gradient } else { gradient * slope }),
);

pub(crate) static ELU: Definition = unary(
    Code::Elu,
    formula!(elu: Elu { alpha } => |x| if x > 0.0 { x } else { alpha * libm::expm1f(x) }),
    |pass, _| from_operand(pass, &ELU_GRADIENT),
);
static ELU_GRADIENT: Definition = gradient_op(
    Code::EluGradient,
    formula!(elu_gradient: Elu { alpha } => |x, gradient| if x <= 0.0 { gradient * alpha * math::exp(x) } else { gradient }),
);

pub(crate) static CLAMP: Definition =
    unary(Code::Clamp, prepare_clamp, |pass, _| from_operand(pass, &CLAMP_GRADIENT));
static CLAMP_GRADIENT: Definition = gradient_op(
    Code::ClampGradient,
    formula!(clamp_gradient: Clamp { low, high } => |x, gradient| if (low..=high).contains(&x) { gradient } else { 0.0 }),
);

fn prepare_clamp(call: &Call) -> Result<()> {
    const KERNEL: Kernel<[Float; 2]> = kernel!(clamp, [Float; 2], |work, [low, high]| {
        // SAFETY: the rows hold f32 elements of the result and the operand.
        work.rows(&mut |row| unsafe { clamp::clamp(row, low.get(), high.get()) })
    });
    let Clamp { low, high } = Named::of(call.attributes);
    call.map(KERNEL.with(&[low, high].map(Float::new)))
}

pub(crate) static TANH: Definition =
    unary(Code::Tanh, formula!(tanh: |x| math::tanh(x)), |pass, _| from_result(pass, &TANH_GRADIENT));
static TANH_GRADIENT: Definition =
    gradient_op(Code::TanhGradient, formula!(tanh_gradient: |y, gradient| gradient * (1.0 - y * y)));

pub(crate) static SIGMOID: Definition = unary(
    Code::Sigmoid,
    by_rows!(sigmoid: |row| tuned_unary(row, dense::sigmoid, math::sigmoid)),
    |pass, _| from_result(pass, &SIGMOID_GRADIENT),
);
static SIGMOID_GRADIENT: Definition =
    gradient_op(Code::SigmoidGradient, formula!(sigmoid_gradient: |y, gradient| gradient * (1.0 - y) * y));

pub(crate) static GELU: Definition =
    unary(Code::Gelu, formula!(gelu: |x| x * math::normal_below(x)), |pass, _| {
        from_operand(pass, &GELU_GRADIENT)
    });
static GELU_GRADIENT: Definition = gradient_op(
    Code::GeluGradient,
    formula!(gelu_gradient: |x, gradient| gradient * (math::normal_below(x) + x * math::normal_density(x))),
);

pub(crate) static SILU: Definition =
    unary(Code::Silu, formula!(silu: |x| x * math::sigmoid(x)), |pass, _| from_operand(pass, &SILU_GRADIENT));
static SILU_GRADIENT: Definition =
    gradient_op(Code::SiluGradient, formula!(silu_gradient: |x, gradient| gradient * silu_derivative(x)));

fn silu_derivative(x: f32) -> f32 {
    let gate = math::sigmoid(x);
    gate * (1.0 + x * (1.0 - gate))
}

fn hard_gate(x: f32) -> f32 {
    minimum(maximum(x + 3.0, 0.0), 6.0) * (1.0 / 6.0)
}

pub(crate) static HARD_SIGMOID: Definition =
    unary(Code::HardSigmoid, formula!(hard_sigmoid: |x| hard_gate(x)), |pass, _| {
        from_operand(pass, &HARD_SIGMOID_GRADIENT)
    });
static HARD_SIGMOID_GRADIENT: Definition = gradient_op(
    Code::HardSigmoidGradient,
    formula!(hard_sigmoid_gradient: |x, gradient| if x.abs() < 3.0 { gradient * (1.0 / 6.0) } else { 0.0 }),
);

pub(crate) static HARD_SWISH: Definition =
    unary(Code::HardSwish, formula!(hard_swish: |x| x * hard_gate(x)), |pass, _| {
        from_operand(pass, &HARD_SWISH_GRADIENT)
    });
static HARD_SWISH_GRADIENT: Definition = gradient_op(
    Code::HardSwishGradient,
    formula!(hard_swish_gradient: |x, gradient| {
        if x <= -3.0 { 0.0 } else if x < 3.0 { gradient * (x * (1.0 / 3.0) + 0.5) } else { gradient }
    }),
);

pub(crate) static SOFTPLUS: Definition = unary(
    Code::Softplus,
    formula!(softplus: |x| maximum(x, 0.0) + libm::log1pf(math::exp(-x.abs()))),
    |pass, _| from_operand(pass, &SOFTPLUS_GRADIENT),
);
static SOFTPLUS_GRADIENT: Definition = gradient_op(
    Code::SoftplusGradient,
    formula!(softplus_gradient: |x, gradient| gradient * math::sigmoid(x)),
);

/// Twice the argument of `tanh` is `x * (GELU_LINEAR + GELU_CUBIC * x * x)`.
const GELU_LINEAR: f32 = 2.0 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI;
const GELU_CUBIC: f32 = 0.044715 * GELU_LINEAR;

/// `(1 + tanh) / 2` as a sigmoid, which does not cancel in the lower tail.
fn tanh_gate(x: f32) -> f32 {
    math::sigmoid(x * (GELU_LINEAR + GELU_CUBIC * x * x))
}

pub(crate) static GELU_TANH: Definition =
    unary(Code::GeluTanh, formula!(gelu_tanh: |x| x * tanh_gate(x)), |pass, _| {
        from_operand(pass, &GELU_TANH_GRADIENT)
    });
static GELU_TANH_GRADIENT: Definition = gradient_op(
    Code::GeluTanhGradient,
    formula!(gelu_tanh_gradient: |x, gradient| {
        let gate = tanh_gate(x);
        gradient * (gate + gate * (1.0 - gate) * x * (GELU_LINEAR + 3.0 * GELU_CUBIC * x * x))
    }),
);

/// The bounds have the dtype of `out`, or are f32 in the twin.
pub(crate) unsafe fn clamp_raw<const ALL: bool>(
    x: &RawTensor,
    bounds: [Scalar; 2],
    out: &RawTensor,
) -> Result<()> {
    eager::validate(&[x], &Attributes::NONE, out, broadcast_alike, 1)?;
    let kernel = for_number!(ALL, x.desc.dtype(), elementwise::clamp_f32, elementwise::clamp);
    // SAFETY: the rows hold elements of valid tensors, of the kernel's dtype.
    strided::rows(&[out, x], 0, &mut |row| unsafe { kernel(row, &bounds) });
    Ok(())
}

/// `minimum(maximum(x, low), high)`, so NaN stays NaN. The bounds are converted as by [`fill`](super::fill).
pub fn clamp<T: Element>(x: impl Input, low: T, high: T, out: &mut TensorMut) -> Result<()> {
    let bounds = [low, high].map(|bound| Scalar::argument(bound.to_number(), out.raw.desc.dtype()));
    // SAFETY: the views borrow their elements.
    unsafe { clamp_raw::<ALL_DTYPES>(out.operand(&x), bounds, &out.raw) }
}

/// As [`clamp`], but links only the f32 kernel.
pub fn clamp_f32(x: impl Input, low: f32, high: f32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { clamp_raw::<F32_ONLY>(out.operand(&x), [low, high].map(Scalar::new), &out.raw) }
}
