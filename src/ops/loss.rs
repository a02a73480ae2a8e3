//! Losses that average a formula over a prediction and a target of the same shape.

use super::attributes::HuberLoss;
use super::unary::sign;
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, GradientRule, Named, Prepare, same_f32};
use crate::graph::{Code, Id};
use crate::kernel::reduce::total::{Squares, Total};
use crate::kernel::step::{Kernel, Work, kernel, numbers};
use crate::kernel::{arithmetic, map, math};
use crate::{DType, Descriptor};

pub(super) const fn loss(code: Code, prepare: Prepare, gradient: GradientRule) -> Definition {
    Definition {
        arity: [2, 2],
        gradient_nodes: [1, 1, 0, 0],
        shape,
        prepare: Some(prepare),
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

numbers! {
    /// The numbers of a step on (prediction, target, loss), or (result, prediction, target, the loss's gradient).
    struct Pairs {
        count: usize,
        /// The op's first attribute, which is the only one that any has.
        attribute: isize,
    }
}

#[inline(never)]
fn prepare(call: &Call, kernel: Kernel<Pairs>) -> Result<()> {
    let pairs = Pairs { count: call.inputs[0].desc.len(), attribute: call.attributes.0[0] as isize };
    match call.inputs {
        [prediction, target] => call.steps.walk(kernel.with(&pairs), &[prediction, target, call.out]),
        _ => call.map(kernel.with(&pairs)),
    }
}

#[inline(always)]
unsafe fn mean_of(work: &Work, pairs: &Pairs, term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut total = Total::new();
    let _ = work.rows(&mut |&row| {
        // SAFETY: the rows hold f32 elements.
        total.add_each(row.count, |index| unsafe { term(row.get(0, index), row.get(1, index)) })
    });
    total.divided_by(pairs.count as f32)
}

#[inline(always)]
unsafe fn average(work: &Work, pairs: &Pairs, term: impl Fn(f32, f32) -> f32) -> Result<()> {
    // SAFETY: the contract is the same, and the loss is one f32.
    unsafe { work.f32(2).write(mean_of(work, pairs, term)) };
    Ok(())
}

/// As `average`, for the squares of `term`, which may overflow where their mean does not.
#[inline(always)]
unsafe fn mean_square(work: &Work, pairs: &Pairs, term: impl Fn(f32, f32) -> f32) -> Result<()> {
    let square = |x: f32| x * x;
    // SAFETY: the contract is the same, and the loss is one f32.
    unsafe {
        let mean = Squares::of(|unit| mean_of(work, pairs, |a, b| square(term(a, b) * unit)));
        work.f32(2).write(mean.in_unit(1.0));
    }
    Ok(())
}

#[inline(always)]
unsafe fn spread(work: &Work, pairs: &Pairs, derivative: impl Fn(f32, f32) -> f32) -> Result<()> {
    // SAFETY: the gradient is one f32, and the rows hold f32 elements.
    unsafe {
        let share = work.f32(3).read() / pairs.count as f32;
        work.rows(&mut |row| map::binary(row, |a, b| derivative(a, b) * share))
    }
}

/// Prepares a kernel, with this name, that gives `$combine` a formula of the two operands. As in `formula`, a pattern
/// may name the attributes.
macro_rules! pairwise {
    ($name:ident: $combine:ident, $($named:ident $fields:tt =>)? |$a:pat_param, $b:pat_param| $value:expr) => {
        |call| {
            const KERNEL: Kernel<Pairs> = kernel!($name, Pairs, |work, pairs| {
                $(let $named $fields = Named::of(&Attributes::new([pairs.attribute as i32]));)?
                let formula = |$a: f32, $b: f32| $value;
                // SAFETY: `prepare` passes the tensors that `$combine` takes.
                unsafe { $combine(work, pairs, formula) }
            });
            prepare(call, KERNEL)
        }
    };
}

pub(crate) static MSE_LOSS: Definition =
    loss(Code::MseLoss, pairwise!(mse_loss: mean_square, |a, b| a - b), |pass, operand| {
        symmetric_gradient(pass, &MSE_GRADIENT, operand)
    });
static MSE_GRADIENT: Definition =
    Definition::derived(Code::MseGradient, 0b11, pairwise!(mse_gradient: spread, |a, b| 2.0 * (a - b)));

pub(crate) static L1_LOSS: Definition =
    loss(Code::L1Loss, pairwise!(l1_loss: average, |a, b| (a - b).abs()), |pass, operand| {
        symmetric_gradient(pass, &L1_GRADIENT, operand)
    });
static L1_GRADIENT: Definition =
    Definition::derived(Code::L1Gradient, 0b11, pairwise!(l1_gradient: spread, |a, b| sign(a - b)));

pub(crate) static HUBER_LOSS: Definition = Definition {
    shape: |inputs, attributes| {
        require(HuberLoss::of(attributes).delta > 0.0, Error::Argument).and(shape(inputs, attributes))
    },
    ..loss(
        Code::HuberLoss,
        pairwise!(huber_loss: average, HuberLoss { delta } => |a, b| huber((a - b).abs(), delta)),
        |pass, operand| symmetric_gradient(pass, &HUBER_GRADIENT, operand),
    )
};
static HUBER_GRADIENT: Definition = Definition::derived(
    Code::HuberGradient,
    0b11,
    pairwise!(huber_gradient: spread, HuberLoss { delta } => |a, b| arithmetic::minimum(arithmetic::maximum(a - b, -delta), delta)),
);

fn huber(distance: f32, delta: f32) -> f32 {
    if distance < delta { 0.5 * distance * distance } else { delta * (distance - 0.5 * delta) }
}

pub(crate) static BCE_WITH_LOGITS: Definition = loss(
    Code::BceWithLogits,
    pairwise!(bce_with_logits: average, |logit, target| binary_cross_entropy(logit, target)),
    |pass, operand| {
        loss_gradient(pass, if operand == 0 { &BCE_GRADIENT } else { &BCE_TARGET_GRADIENT }, operand)
    },
);
static BCE_GRADIENT: Definition = Definition::derived(
    Code::BceGradient,
    0b11,
    pairwise!(bce_gradient: spread, |logit, target| math::sigmoid(logit) - target),
);
static BCE_TARGET_GRADIENT: Definition = Definition::derived(
    Code::BceTargetGradient,
    0b11,
    pairwise!(bce_target_gradient: spread, |logit, _| -logit),
);

/// In this form no exponent is positive, so a saturated logit keeps its precision.
fn binary_cross_entropy(logit: f32, target: f32) -> f32 {
    let linear = if logit > 0.0 { (1.0 - target) * logit } else { -target * logit };
    linear + libm::log1pf(math::exp(-logit.abs()))
}
