//! Reductions over any axes: those on f32 here, and those on every number type in `numbers`. No axes means all of them.

use super::attributes::Reduction;
use super::binary::{DIV, MUL, SUB};
use super::eager::eager;
use super::elementwise::formula;
use super::reshape::BROADCAST;
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, GradientRule, Named, Prepare, same_f32};
use crate::graph::{Code, Id, RawGraph, builtin};
use crate::kernel::step::{Kernel, kernel};
use crate::kernel::{map, reduce};
use crate::tensor::RawTensor;
use crate::{Descriptor, Node, Tensor, TensorMut};

pub(crate) mod numbers;

const fn reduction(code: Code, prepare: Prepare, nodes: u8, gradient: GradientRule) -> Definition {
    Definition {
        gradient_nodes: [nodes, 0, 0, 0],
        shape: reduced_shape,
        prepare: Some(prepare),
        gradient: Some(gradient),
        ..Definition::new(code)
    }
}

fn reduced_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let (mut result, Reduction { axes: mask, .. }) =
        (same_f32(inputs, attributes)?, Named::checked(attributes)?);
    require(mask >> result.rank() == 0, Error::Axis)?;
    (0..result.rank()).filter(|axis| mask >> axis & 1 != 0).for_each(|axis| result.shape[axis] = 1);
    Ok(result)
}

/// An axis of length 0 has no largest element.
fn extreme_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let result = reduced_shape(inputs, attributes)?;
    let loses_nothing =
        inputs[0].shape().iter().zip(result.shape()).all(|(&length, &kept)| length != 0 || kept == 0);
    require(loses_nothing, Error::ShapeMismatch).map(|()| result)
}

pub(crate) static SUM: Definition = reduction(Code::Sum, prepare_sum, 1, |pass, _| {
    pass.emit_broadcast(&BROADCAST, pass.gradient, pass.input(0))
});

pub(crate) static MEAN: Definition = reduction(Code::Mean, prepare_mean, 1, |pass, _| {
    pass.emit(&MEAN_GRADIENT, &[pass.gradient], pass.input(0))
});
static MEAN_GRADIENT: Definition = Definition::derived(Code::MeanGradient, 0, prepare_mean_gradient);

fn prepare_sum(call: &Call) -> Result<()> {
    reduce::prepare_any_sum(call.steps, call.inputs[0], call.out)
}

fn prepare_mean(call: &Call) -> Result<()> {
    reduce::prepare_mean(call.steps, call.inputs[0], call.out)
}

fn prepare_mean_gradient(call: &Call) -> Result<()> {
    const KERNEL: Kernel<usize> = kernel!(mean_gradient, usize, |work, &count| {
        let share = 1.0 / count as f32;
        // SAFETY: the rows hold f32 elements of the result and the gradient.
        work.rows(&mut |row| unsafe { map::unary(row, |gradient: f32| gradient * share) })
    });
    call.map(KERNEL.with(&reduce::group_size(call.out, call.inputs[0])))
}

pub(crate) static VARIANCE: Definition = reduction(Code::Variance, prepare_variance, 3, |pass, _| {
    let x = pass.input(0);
    let mean = pass.emit(&MEAN, &[x], pass.result);
    let centred = pass.emit(&SUB, &[x, mean], x);
    pass.emit(&VARIANCE_GRADIENT, &[centred, pass.gradient], x)
});
static VARIANCE_GRADIENT: Definition =
    Definition::derived(Code::VarianceGradient, 1, prepare_variance_gradient);

fn prepare_variance(call: &Call) -> Result<()> {
    reduce::prepare_variance(call.steps, call.inputs[0], Reduction::of(call.attributes).correction, call.out)
}

fn prepare_variance_gradient(call: &Call) -> Result<()> {
    const KERNEL: Kernel<[usize; 2]> =
        kernel!(variance_gradient, [usize; 2], |work, &[count, correction]| {
            let share = 2.0 / (count as f32 - correction as f32);
            // SAFETY: the rows hold f32 elements of the result and both operands.
            work.rows(&mut |row| unsafe {
                map::binary(row, |centred: f32, gradient: f32| share * gradient * centred)
            })
        });
    call.map(
        KERNEL
            .with(&[reduce::group_size(call.out, call.inputs[1]), Reduction::of(call.attributes).correction]),
    )
}

pub(crate) static MAX: Definition =
    Definition { shape: extreme_shape, ..reduction(Code::Max, prepare_max, 4, extreme_gradient) };
pub(crate) static MIN: Definition =
    Definition { shape: extreme_shape, ..reduction(Code::Min, prepare_min, 4, extreme_gradient) };
static EQUAL: Definition = Definition::derived(Code::Equal, 1, formula!(equal: |a, b| f32::from(a == b)));

fn prepare_max(call: &Call) -> Result<()> {
    reduce::prepare_max(call.steps, call.inputs[0], call.out)
}

fn prepare_min(call: &Call) -> Result<()> {
    reduce::prepare_min(call.steps, call.inputs[0], call.out)
}

/// Ties share the gradient evenly, as in PyTorch's `amax`.
fn extreme_gradient(pass: &mut Backward, _: usize) -> Id {
    let (x, result) = (pass.input(0), pass.result);
    let winners = pass.emit(&EQUAL, &[x, result], x);
    let count = pass.emit(&builtin::SUM_TO_SHAPE, &[winners], result);
    let share = pass.emit(&DIV, &[pass.gradient, count], result);
    pass.emit(&MUL, &[winners, share], x)
}

fn reduced_axes(x: &Descriptor, axes: &[i32]) -> Result<u8> {
    if axes.is_empty() { Ok((1 << x.rank()) - 1) } else { x.axis_mask(axes) }
}

/// A view of `out` with the rank of `x`, and length 1 on the axes in `mask`. `out` has that shape, or lacks
/// all of those axes.
fn with_kept_axes(x: &Descriptor, mask: u8, out: &RawTensor) -> Result<RawTensor> {
    let mut kept = *x;
    for (axis, length) in kept.shape.iter_mut().enumerate() {
        *length = if mask >> axis & 1 == 0 { *length } else { 1 };
    }
    require(out.desc.same_shape(&kept) || out.desc.same_shape(&x.without_axes(mask)), Error::ShapeMismatch)?;
    Ok(out.with(out.desc.reshape_like(&kept)?))
}

#[inline(always)]
pub(crate) unsafe fn reduce_raw(
    op: &'static Definition,
    x: &RawTensor,
    axes: &[i32],
    correction: usize,
    out: &RawTensor,
) -> Result<()> {
    let mask = reduced_axes(&x.check()?.tensor.desc, axes)?;
    let out = with_kept_axes(&x.desc, mask, out.check_output()?.tensor)?;
    // SAFETY: the caller vouches for the buffers.
    unsafe { eager(op, &[x], Reduction { axes: mask.into(), correction }.words(), &out) }
}

/// The mean of f32 `x` over `axes`, or over all if there are none. `out` may keep or drop those axes.
pub fn mean(x: Tensor, axes: &[i32], out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { reduce_raw(&MEAN, &x.raw, axes, 0, &out.raw) }
}

/// As [`mean`], for the variance. The divisor is the count less `correction`; PyTorch uses 1.
pub fn variance(x: Tensor, axes: &[i32], correction: usize, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { reduce_raw(&VARIANCE, &x.raw, axes, correction, &out.raw) }
}

/// As [`mean`], for the largest element; NaN if any is.
pub fn max(x: Tensor, axes: &[i32], out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { reduce_raw(&MAX, &x.raw, axes, 0, &out.raw) }
}

/// As [`mean`], for the smallest element; NaN if any is.
pub fn min(x: Tensor, axes: &[i32], out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { reduce_raw(&MIN, &x.raw, axes, 0, &out.raw) }
}

impl RawGraph<'_> {
    pub fn sum(&mut self, x: Node, axes: &[i32], keep_axes: bool) -> Node {
        self.reduce(&SUM, x, axes, 0, keep_axes)
    }

    pub fn mean(&mut self, x: Node, axes: &[i32], keep_axes: bool) -> Node {
        self.reduce(&MEAN, x, axes, 0, keep_axes)
    }

    pub fn variance(&mut self, x: Node, axes: &[i32], correction: usize, keep_axes: bool) -> Node {
        self.reduce(&VARIANCE, x, axes, correction, keep_axes)
    }

    pub fn max(&mut self, x: Node, axes: &[i32], keep_axes: bool) -> Node {
        self.reduce(&MAX, x, axes, 0, keep_axes)
    }

    pub fn min(&mut self, x: Node, axes: &[i32], keep_axes: bool) -> Node {
        self.reduce(&MIN, x, axes, 0, keep_axes)
    }

    fn reduce(
        &mut self,
        op: &'static Definition,
        x: Node,
        axes: &[i32],
        correction: usize,
        keep_axes: bool,
    ) -> Node {
        self.reduce_with(op, x, axes, keep_axes, |axes| Reduction { axes, correction }.words())
    }

    /// `attributes` is given a bit for each reduced axis.
    #[inline(always)]
    pub(super) fn reduce_with(
        &mut self,
        op: &'static Definition,
        x: Node,
        axes: &[i32],
        keep_axes: bool,
        attributes: impl FnOnce(usize) -> Attributes,
    ) -> Node {
        let checked_mask = self.descriptor(x).and_then(|layout| reduced_axes(&layout, axes));
        let mask = checked_mask.unwrap_or(0);
        let kept = self.record_if(checked_mask.map(drop), op, &[x], attributes(mask.into()));
        if keep_axes {
            kept
        } else {
            self.reshape_to(kept, self.descriptor(kept).map(|layout| layout.without_axes(mask)))
        }
    }
}
