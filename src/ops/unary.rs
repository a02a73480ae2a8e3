//! Element-wise mathematical functions of one f32 operand.

use super::binary::{DIV, MUL};
use super::elementwise::{by_rows, formula};
use crate::graph::backward::Backward;
use crate::graph::op::{Definition, GradientRule, Prepare};
use crate::graph::{Code, Id};
use crate::kernel::arithmetic::tuned_unary;
use crate::kernel::{dense, math};

pub(super) const fn unary(code: Code, prepare: Prepare, gradient: GradientRule) -> Definition {
    Definition {
        in_place: 1,
        gradient_nodes: [1, 0, 0, 0],
        prepare: Some(prepare),
        gradient: Some(gradient),
        ..Definition::new(code)
    }
}

/// An op of (the forward operand or result, gradient).
pub(super) const fn gradient_op(code: Code, prepare: Prepare) -> Definition {
    Definition::derived(code, 0b11, prepare)
}

pub(super) fn from_operand(pass: &mut Backward, op: &'static Definition) -> Id {
    pass.emit(op, &[pass.input(0), pass.gradient], pass.result)
}

/// Preferred where it works: the operand can then be written over.
pub(super) fn from_result(pass: &mut Backward, op: &'static Definition) -> Id {
    pass.emit(op, &[pass.result, pass.gradient], pass.result)
}

/// 0 for 0 and for NaN, as in PyTorch.
pub(super) fn sign(x: f32) -> f32 {
    f32::from(x > 0.0) - f32::from(x < 0.0)
}

pub(crate) static NEG: Definition =
    unary(Code::Neg, formula!(neg: |x| -x), |pass, _| pass.emit(&NEG, &[pass.gradient], pass.result));

pub(crate) static ABS: Definition =
    unary(Code::Abs, formula!(abs: |x| x.abs()), |pass, _| from_operand(pass, &ABS_GRADIENT));
static ABS_GRADIENT: Definition =
    gradient_op(Code::AbsGradient, formula!(abs_gradient: |x, gradient| gradient * sign(x)));

pub(crate) static SQRT: Definition =
    unary(Code::Sqrt, formula!(sqrt: |x| math::sqrt(x)), |pass, _| from_result(pass, &SQRT_GRADIENT));
static SQRT_GRADIENT: Definition =
    gradient_op(Code::SqrtGradient, formula!(sqrt_gradient: |y, gradient| gradient / (2.0 * y)));

pub(crate) static EXP: Definition =
    unary(Code::Exp, by_rows!(exp: |row| tuned_unary(row, dense::exp, math::exp)), |pass, _| {
        from_result(pass, &MUL)
    });

pub(crate) static LOG: Definition =
    unary(Code::Log, by_rows!(log: |row| tuned_unary(row, dense::log, math::log)), |pass, _| {
        pass.emit(&DIV, &[pass.gradient, pass.input(0)], pass.result)
    });

pub(crate) static SIN: Definition =
    unary(Code::Sin, formula!(sin: |x| math::sin(x)), |pass, _| from_operand(pass, &SIN_GRADIENT));
static SIN_GRADIENT: Definition =
    gradient_op(Code::SinGradient, formula!(sin_gradient: |x, gradient| gradient * math::cos(x)));

pub(crate) static COS: Definition =
    unary(Code::Cos, formula!(cos: |x| math::cos(x)), |pass, _| from_operand(pass, &COS_GRADIENT));
static COS_GRADIENT: Definition =
    gradient_op(Code::CosGradient, formula!(cos_gradient: |x, gradient| gradient * -math::sin(x)));
