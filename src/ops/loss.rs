//! Losses that average a formula over a prediction and a target of the same shape.

use super::activations::logistic;
use super::attributes::HuberLoss;
use super::elementwise::each_row;
use super::unary::sign;
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, GradientRule, Kernel, Named, same_f32};
use crate::graph::{Code, Id};
use crate::kernel::reduce::total::{Squares, Total};
use crate::kernel::{arithmetic, map, math, strided};
use crate::{DType, Descriptor};

pub(super) const fn loss(code: Code, run: Kernel, gradient: GradientRule) -> Definition {
    Definition {
        arity: [2, 2],
        gradient_nodes: [1, 1, 0, 0],
        shape,
        run: Some(run),
        gradient: Some(gradient),
        ..Definition::new(code)
    }
}

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    same_f32(inputs, attributes).map(|_| Descriptor::scalar(DType::F32))
}

/// Appends `op` of (the forward operands, gradient).
pub(super) fn loss_gradient(pass: &mut Backward, op: &'static Definition, operand: usize) -> Id {
    pass.emit(op, &[pass.input(0), pass.input(1), pass.gradient], pass.input(operand))
}

/// For a loss that is the same with its operands swapped.
fn symmetric_gradient(pass: &mut Backward, op: &'static Definition, operand: usize) -> Id {
    pass.emit(op, &[pass.input(operand), pass.input(1 - operand), pass.gradient], pass.input(operand))
}

#[inline(always)]
unsafe fn mean_of(call: &Call, term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut total = Total::new();
    strided::rows(call.inputs, 0, &mut |&row| {
        // SAFETY: by `Call`'s promises, these are rows of f32 elements.
        total.add_each(row.count, |index| unsafe { term(row.get(0, index), row.get(1, index)) })
    });
    total.divided_by(call.inputs[0].desc.len() as f32)
}

#[inline(always)]
unsafe fn average(call: &Call, term: impl Fn(f32, f32) -> f32) -> Result<()> {
    // SAFETY: the contract is the same, and the result is one f32.
    unsafe { call.out.first_f32().write(mean_of(call, term)) };
    Ok(())
}

unsafe fn mean_square(call: &Call) -> Result<()> {
    let square = |x: f32| x * x;
    // SAFETY: the contract is the same, and the result is one f32.
    unsafe {
        let mean = Squares::of(|unit| mean_of(call, |a, b| square((a - b) * unit)));
        call.out.first_f32().write(mean.in_unit(1.0));
    }
    Ok(())
}

#[inline(always)]
unsafe fn spread(call: &Call, derivative: impl Fn(f32, f32) -> f32) -> Result<()> {
    // SAFETY: by `Call`'s promises, the gradient is one f32 and these are rows of f32 elements.
    unsafe {
        let share = call.inputs[2].first::<f32>().read() / call.out.desc.len() as f32;
        each_row(&Call { inputs: &call.inputs[..2], ..*call }, &mut |row| {
            map::binary(row, |a, b| derivative(a, b) * share)
        })
    }
}

/// A kernel that gives `$combine` a formula of the two operands. As in `formula`, a pattern may name the attributes.
macro_rules! kernel {
    ($combine:ident, $($named:ident $fields:tt =>)? |$a:pat_param, $b:pat_param| $value:expr) => {
        |call| {
            $(let $named $fields = Named::of(call.attributes);)?
            let formula = |$a: f32, $b: f32| $value;
            // SAFETY: the same contract.
            unsafe { $combine(call, formula) }
        }
    };
}

pub(crate) static MSE_LOSS: Definition =
    loss(Code::MseLoss, mean_square, |pass, operand| symmetric_gradient(pass, &MSE_GRADIENT, operand));
static MSE_GRADIENT: Definition =
    Definition::derived(Code::MseGradient, 0b11, kernel!(spread, |a, b| 2.0 * (a - b)));

pub(crate) static L1_LOSS: Definition =
    loss(Code::L1Loss, kernel!(average, |a, b| (a - b).abs()), |pass, operand| {
        symmetric_gradient(pass, &L1_GRADIENT, operand)
    });
static L1_GRADIENT: Definition =
    Definition::derived(Code::L1Gradient, 0b11, kernel!(spread, |a, b| sign(a - b)));

pub(crate) static HUBER_LOSS: Definition = Definition {
    shape: |inputs, attributes| {
        require(HuberLoss::of(attributes).delta > 0.0, Error::Argument).and(shape(inputs, attributes))
    },
    ..loss(
        Code::HuberLoss,
        kernel!(average, HuberLoss { delta } => |a, b| huber((a - b).abs(), delta)),
        |pass, operand| symmetric_gradient(pass, &HUBER_GRADIENT, operand),
    )
};
static HUBER_GRADIENT: Definition = Definition::derived(
    Code::HuberGradient,
    0b11,
    kernel!(spread, HuberLoss { delta } => |a, b| arithmetic::minimum(arithmetic::maximum(a - b, -delta), delta)),
);

fn huber(distance: f32, delta: f32) -> f32 {
    if distance < delta { 0.5 * distance * distance } else { delta * (distance - 0.5 * delta) }
}

pub(crate) static BCE_WITH_LOGITS: Definition = loss(
    Code::BceWithLogits,
    kernel!(average, |logit, target| binary_cross_entropy(logit, target)),
    |pass, operand| {
        loss_gradient(pass, if operand == 0 { &BCE_GRADIENT } else { &BCE_TARGET_GRADIENT }, operand)
    },
);
static BCE_GRADIENT: Definition =
    Definition::derived(Code::BceGradient, 0b11, kernel!(spread, |logit, target| logistic(logit) - target));
static BCE_TARGET_GRADIENT: Definition =
    Definition::derived(Code::BceTargetGradient, 0b11, kernel!(spread, |logit, _| -logit));

/// In this form no exponent is positive, so a saturated logit keeps its precision.
fn binary_cross_entropy(logit: f32, target: f32) -> f32 {
    let linear = if logit > 0.0 { (1.0 - target) * logit } else { -target * logit };
    linear + libm::log1pf(math::exp(-logit.abs()))
}
