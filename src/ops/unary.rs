//! Element-wise mathematical functions of one f32 operand.

use super::binary::{DIV, MUL};
use super::elementwise::{each_row, formula};
use crate::error::Result;
use crate::graph::backward::Backward;
use crate::graph::op::{Call, Definition, GradientRule, Kernel};
use crate::graph::{Code, Id};
use crate::kernel::{dense, map, math};

pub(super) const fn unary(code: Code, run: Kernel, gradient: GradientRule) -> Definition {
    Definition {
        in_place: 1,
        gradient_nodes: [1, 0, 0, 0],
        run: Some(run),
        gradient: Some(gradient),
        ..Definition::new(code)
    }
}

/// An op of (the forward operand or result, gradient).
pub(super) const fn gradient_op(code: Code, run: Kernel) -> Definition {
    Definition::derived(code, 0b11, run)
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

/// A kernel with a tuned loop for dense rows.
#[inline(always)]
pub(super) unsafe fn tuned(
    call: &Call,
    dense_loop: unsafe fn(usize, *const f32, *mut f32),
    formula: fn(f32) -> f32,
) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are rows of f32 elements.
    each_row(call, &mut |row| unsafe {
        if row.is_dense::<f32>(2) {
            dense_loop(row.count, row.at(1, 0), row.at(0, 0))
        } else {
            map::unary(row, formula)
        }
    })
}

pub(crate) static NEG: Definition =
    unary(Code::Neg, formula!(|x| -x), |pass, _| pass.emit(&NEG, &[pass.gradient], pass.result));

pub(crate) static ABS: Definition =
    unary(Code::Abs, formula!(|x| x.abs()), |pass, _| from_operand(pass, &ABS_GRADIENT));
static ABS_GRADIENT: Definition = gradient_op(Code::AbsGradient, formula!(|x, gradient| gradient * sign(x)));

pub(crate) static SQRT: Definition =
    unary(Code::Sqrt, formula!(|x| math::sqrt(x)), |pass, _| from_result(pass, &SQRT_GRADIENT));
static SQRT_GRADIENT: Definition =
    gradient_op(Code::SqrtGradient, formula!(|y, gradient| gradient / (2.0 * y)));

pub(crate) static EXP: Definition = unary(Code::Exp, exp_kernel, |pass, _| from_result(pass, &MUL));

unsafe fn exp_kernel(call: &Call) -> Result<()> {
    // SAFETY: the same contract.
    unsafe { tuned(call, dense::exp, math::exp) }
}

pub(crate) static LOG: Definition =
    unary(Code::Log, log_kernel, |pass, _| pass.emit(&DIV, &[pass.gradient, pass.input(0)], pass.result));

unsafe fn log_kernel(call: &Call) -> Result<()> {
    // SAFETY: the same contract.
    unsafe { tuned(call, dense::log, math::log) }
}

pub(crate) static SIN: Definition =
    unary(Code::Sin, formula!(|x| libm::sinf(x)), |pass, _| from_operand(pass, &SIN_GRADIENT));
static SIN_GRADIENT: Definition =
    gradient_op(Code::SinGradient, formula!(|x, gradient| gradient * libm::cosf(x)));

pub(crate) static COS: Definition =
    unary(Code::Cos, formula!(|x| libm::cosf(x)), |pass, _| from_operand(pass, &COS_GRADIENT));
static COS_GRADIENT: Definition =
    gradient_op(Code::CosGradient, formula!(|x, gradient| gradient * -libm::sinf(x)));
