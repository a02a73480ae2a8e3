//! Element-wise graph ops of two f32 operands, and constants to use in them.

use super::Input;
use super::eager::eager;
use super::elementwise::{broadcast_f32, each_row, formula};
use super::unary::NEG;
use crate::error::Result;
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, GradientRule, Kernel, Op, float_word};
use crate::graph::{Code, Id, builtin};
use crate::kernel::{arithmetic, math};
use crate::{DType, Descriptor, Graph, Node, TensorMut};

/// `nodes` is what each gradient rule appends; undoing a broadcast may take one more.
const fn binary(code: Code, run: Kernel, nodes: [u8; 2], gradient: GradientRule) -> Op {
    Op {
        arity: [2, 2],
        in_place: 0b11,
        gradient_nodes: [nodes[0] + 1, nodes[1] + 1, 0, 0],
        shape: broadcast_f32,
        run: Some(run),
        gradient: Some(gradient),
        ..Op::new(code)
    }
}

/// Appends `op` of (first, second, gradient).
fn with_gradient(pass: &mut Backward, op: &'static Op, first: Id, second: Id) -> Id {
    pass.emit(op, &[first, second, pass.gradient], pass.result)
}

pub(crate) static SCALAR: Op = Op {
    arity: [0, 0],
    shape: |_, _| Ok(Descriptor::scalar(DType::F32)),
    run: Some(scalar_kernel),
    ..Op::new(Code::Scalar)
};

unsafe fn scalar_kernel(call: &Call) -> Result<()> {
    // SAFETY: the result is one f32.
    unsafe { call.out.first::<f32>().write(call.attributes.float(0)) };
    Ok(())
}

pub(crate) static ADD: Op = binary(Code::Add, builtin::add, [0, 0], |pass, _| pass.gradient);

pub(crate) static SUB: Op = binary(Code::Sub, sub_kernel, [0, 1], |pass, operand| match operand {
    0 => pass.gradient,
    _ => pass.emit(&NEG, &[pass.gradient], pass.result),
});

unsafe fn sub_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are rows of f32 elements.
    each_row(call, &mut |row| unsafe { arithmetic::sub(row) })
}

pub(crate) static MUL: Op = binary(Code::Mul, mul_kernel, [1, 1], |pass, operand| {
    pass.emit(&MUL, &[pass.gradient, pass.input(1 - operand)], pass.result)
});

unsafe fn mul_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are rows of f32 elements.
    each_row(call, &mut |row| unsafe { arithmetic::mul(row) })
}

pub(crate) static DIV: Op =
    binary(Code::Div, formula!(|a, b| a / b), [1, 1], |pass, operand| match operand {
        0 => pass.emit(&DIV, &[pass.gradient, pass.input(1)], pass.result),
        _ => with_gradient(pass, &DIV_GRADIENT, pass.result, pass.input(1)),
    });
static DIV_GRADIENT: Op = Op::derived(
    Code::DivGradient,
    0b111,
    formula!(|quotient, divisor, gradient| -gradient * (quotient / divisor)),
);

pub(crate) static MINIMUM: Op =
    binary(Code::Minimum, formula!(|a, b| arithmetic::minimum(a, b)), [1, 1], |pass, operand| {
        with_gradient(pass, &MAXIMUM_GRADIENT, pass.input(1 - operand), pass.input(operand))
    });
pub(crate) static MAXIMUM: Op =
    binary(Code::Maximum, formula!(|a, b| arithmetic::maximum(a, b)), [1, 1], |pass, operand| {
        with_gradient(pass, &MAXIMUM_GRADIENT, pass.input(operand), pass.input(1 - operand))
    });
static MAXIMUM_GRADIENT: Op =
    Op::derived(Code::MaximumGradient, 0b111, formula!(|a, b, gradient| winner_share(a, b, gradient)));

/// A tie splits the gradient evenly.
fn winner_share(a: f32, b: f32, gradient: f32) -> f32 {
    match a.partial_cmp(&b) {
        Some(core::cmp::Ordering::Less) => 0.0,
        Some(core::cmp::Ordering::Equal) => 0.5 * gradient,
        _ => gradient,
    }
}

pub(crate) static POW: Op =
    binary(Code::Pow, formula!(|base, exponent| power(base, exponent)), [1, 1], |pass, operand| {
        let op = if operand == 0 { &POW_BASE_GRADIENT } else { &POW_EXPONENT_GRADIENT };
        with_gradient(pass, op, pass.input(0), pass.input(1))
    });
static POW_BASE_GRADIENT: Op = Op::derived(
    Code::PowBaseGradient,
    0b111,
    formula!(|base, exponent, gradient| if exponent == 0.0 {
        0.0
    } else {
        gradient * (exponent * power(base, exponent - 1.0))
    }),
);
static POW_EXPONENT_GRADIENT: Op = Op::derived(
    Code::PowExponentGradient,
    0b111,
    formula!(|base, exponent, gradient| if base == 0.0 && exponent >= 0.0 {
        0.0
    } else {
        gradient * (power(base, exponent) * math::log(base))
    }),
);

/// Squares, the usual case, and their gradients skip the general routine.
fn power(base: f32, exponent: f32) -> f32 {
    match exponent {
        1.0 => base,
        2.0 => base * base,
        _ => libm::powf(base, exponent),
    }
}

/// `a / b` on f32, broadcasting.
pub fn div(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
    eager(&DIV, &[out.operand(&a), out.operand(&b)], Attributes::NONE, &out.raw)
}

/// `a` to the power `b` on f32, broadcasting.
pub fn pow(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
    eager(&POW, &[out.operand(&a), out.operand(&b)], Attributes::NONE, &out.raw)
}

macro_rules! binary_methods {
    ($($(#[$doc:meta])* $name:ident: $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, a: Node, b: Node) -> Node {
            self.record(&$op, &[a, b], Attributes::NONE)
        }
    )*};
}

impl Graph<'_> {
    /// An f32 constant of rank 0.
    pub fn scalar(&mut self, value: f32) -> Node {
        self.record(&SCALAR, &[], Attributes::new([float_word(value)]))
    }

    binary_methods! {
        /// `a + b`, broadcasting.
        add: ADD;
        /// `a - b`, broadcasting.
        sub: SUB;
        /// `a * b`, broadcasting.
        mul: MUL;
        /// `a / b`, broadcasting.
        div: DIV;
        /// The smaller of `a` and `b`, broadcasting; NaN if either is.
        minimum: MINIMUM;
        /// The larger of `a` and `b`, broadcasting; NaN if either is.
        maximum: MAXIMUM;
        /// `a` to the power `b`, broadcasting.
        pow: POW;
    }
}
