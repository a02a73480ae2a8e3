//! Ops that lay tensors out inside a larger one: concat and pad. The first attribute of both is the axis.

use super::attributes::{Axis, Pad, Slice};
use super::eager;
use super::views::SLICE;
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, MAX_INPUTS, Named, all_f32, size_word};
use crate::graph::{Code, Id, RawGraph};
use crate::kernel::copy;
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;
use crate::{Descriptor, Element, MAX_RANK, Node, Tensor, TensorMut};

pub(crate) static CONCAT: Definition = Definition {
    arity: [1, MAX_INPUTS as u8],
    gradient_nodes: [1; MAX_INPUTS],
    shape: |inputs, attributes| all_f32(inputs).and_then(|()| concat_shape(inputs, attributes)),
    prepare: Some(|call| call.inputs.iter().try_fold(0, |start, part| place(call, part, start)).map(drop)),
    gradient: Some(|pass, operand| {
        let start = pass.inputs()[..operand].iter().map(|&earlier| joined_length(pass, earlier)).sum();
        cut_gradient(pass, operand, start)
    }),
    ..Definition::new(Code::Concat)
};

pub(crate) static PAD: Definition = Definition {
    gradient_nodes: [1, 0, 0, 0],
    shape: |inputs, attributes| all_f32(inputs).and_then(|()| pad_shape(inputs, attributes)),
    prepare: Some(prepare_pad),
    gradient: Some(|pass, _| cut_gradient(pass, 0, size_word(Pad::of(&pass.attributes()).before))),
    ..Definition::new(Code::Pad)
};

fn joined_length(pass: &Backward, id: Id) -> i32 {
    let layout = pass.layout(id);
    layout.axis(Axis::of(&pass.attributes()).axis).map_or(0, |axis| size_word(layout.shape[axis]))
}

fn cut_gradient(pass: &mut Backward, operand: usize, start: i32) -> Id {
    let stop = start + joined_length(pass, pass.input(operand));
    let (axis, start, stop) = (Axis::of(&pass.attributes()).axis, start as isize, stop as isize);
    pass.emit_inferred(&SLICE, &[pass.gradient], &Slice { axis, start, stop, step: 1 }.words())
}

#[inline(always)]
pub(super) fn concat_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let (mut result, mut total) = (*inputs[0], 0usize);
    let axis = result.axis(Axis::of(attributes).axis)?;
    for input in inputs {
        eager::same_shape_beside(axis, &result, input)?;
        total = total.saturating_add(input.shape[axis]);
    }
    result.shape[axis] = total;
    Ok(result)
}

#[inline(always)]
pub(super) fn pad_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let (mut result, Pad { axis, before, after, .. }) = (*inputs[0], Named::checked(attributes)?);
    let length = &mut result.shape[inputs[0].axis(axis)?];
    *length = length.saturating_add(before + after);
    Ok(result)
}

/// Copies `part` into the result from `start` on the joined axis, and returns where it ends.
pub(super) fn place(call: &Call, part: &RawTensor, start: usize) -> Result<usize> {
    let Axis { axis } = Named::of(call.attributes);
    let stop = start + part.desc.shape[part.desc.axis(axis)?];
    let slice = call.out.with(call.out.desc.slice(axis, start as isize, stop as isize, 1)?);
    copy::prepare_copy(call.steps, part, &slice).map(|()| stop)
}

fn prepare_pad(call: &Call) -> Result<()> {
    let Pad { before, value, .. } = Named::of(call.attributes);
    copy::prepare_fill(call.steps, call.out, value)?;
    place(call, call.inputs[0], before).map(drop)
}

impl RawGraph<'_> {
    pub fn concat(&mut self, parts: &[Node], axis: i32) -> Node {
        self.record_chain(&CONCAT, parts, Axis { axis }.words())
    }

    pub fn pad(&mut self, x: Node, before: &[usize], after: &[usize], value: f32) -> Node {
        self.pad_each_axis(&PAD, x, [before, after], |axis, before, after| {
            Pad { axis, before, after, value }.words()
        })
    }

    /// A node for each axis that grows. `attributes` is given the axis and its two widths.
    #[inline(always)]
    pub(super) fn pad_each_axis(
        &mut self,
        op: &'static Definition,
        x: Node,
        [before, after]: [&[usize]; 2],
        attributes: impl Fn(i32, usize, usize) -> Attributes,
    ) -> Node {
        let one_each = self.descriptor(x).and_then(|layout| {
            require(before.len() == layout.rank() && after.len() == layout.rank(), Error::Axis)
        });
        let mut padded = None;
        for (axis, (&before, &after)) in (0..MAX_RANK as i32).zip(before.iter().zip(after)) {
            if before != 0 || after != 0 {
                let attributes = attributes(axis, before, after);
                padded = Some(self.record_if(one_each, op, &[padded.unwrap_or(x)], attributes));
            }
        }
        padded.unwrap_or_else(|| self.reshape_to(x, one_each.and(self.descriptor(x))))
    }
}

/// Validates the whole of `out` against `source`, which may lie in its own `place` there already.
fn check_placement(source: &RawTensor, place: &RawTensor, out: &RawTensor) -> Result<()> {
    let read = source.check()?;
    require(
        read.is_same_sequence(&place.check()?) || read.require_apart(&out.check()?).is_ok(),
        Error::Overlap,
    )
}

pub(crate) unsafe fn concat_raw<'a>(
    parts: impl Iterator<Item = &'a RawTensor> + Clone,
    axis: i32,
    out: &RawTensor,
) -> Result<()> {
    let axis = out.check_output()?.tensor.desc.axis(axis)?;
    let place =
        |start: usize, part: &RawTensor| out.with(out.desc.narrow(axis, start, part.desc.shape[axis]));
    let mut end = 0;
    for part in parts.clone() {
        eager::same_dtype(&part.check()?.tensor.desc, &out.desc)?;
        eager::same_shape_beside(axis, &part.desc, &out.desc)?;
        require(part.desc.shape[axis] <= out.desc.shape[axis] - end, Error::ShapeMismatch)?;
        check_placement(part, &place(end, part), out)?;
        end += part.desc.shape[axis];
    }
    require(end == out.desc.shape[axis], Error::ShapeMismatch)?;
    let mut start = 0;
    for part in parts {
        // SAFETY: the place is a view of `out` with the part's shape and dtype, apart from it or identical.
        unsafe { copy::copy(part, &place(start, part)) };
        start += part.desc.shape[axis];
    }
    Ok(())
}

pub(crate) unsafe fn pad_raw(
    x: &RawTensor,
    before: &[usize],
    after: &[usize],
    value: Scalar,
    out: &RawTensor,
) -> Result<()> {
    eager::same_dtype(&x.check()?.tensor.desc, &out.check_output()?.tensor.desc)?;
    out.require_dtype(value.dtype)?;
    let rank = x.desc.rank();
    require([before.len(), after.len(), out.desc.rank()] == [rank; 3], Error::ShapeMismatch)?;
    let mut interior = *out;
    for (axis, ((&length, &before), &after)) in x.desc.shape().iter().zip(before).zip(after).enumerate() {
        require(
            length.saturating_add(before).saturating_add(after) == out.desc.shape[axis],
            Error::ShapeMismatch,
        )?;
        interior.desc = interior.desc.narrow(axis, before, length);
    }
    check_placement(x, &interior, out)?;
    // Each axis in turn has its two margins filled and cut off, so no element is written twice.
    let mut rest = out.desc;
    for (axis, (&length, &start)) in x.desc.shape().iter().zip(before).enumerate() {
        let end = start + length;
        for margin in [rest.narrow(axis, 0, start), rest.narrow(axis, end, rest.shape[axis] - end)] {
            // SAFETY: a margin is a view of `out`, which has the value's dtype.
            unsafe { copy::fill(&out.with(margin), &value) };
        }
        rest = rest.narrow(axis, start, length);
    }
    // SAFETY: the interior is a view of `out` with the shape and dtype of `x`, apart from it or identical.
    unsafe { copy::copy(x, &interior) };
    Ok(())
}

/// Joins `parts` along an axis. They have the dtype of `out`, and its length on every other axis.
pub fn concat(parts: &[Tensor], axis: i32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { concat_raw(parts.iter().map(|part| &part.raw), axis, &out.raw) }
}

/// Surrounds `x` with `value`: `before[i]` and `after[i]` elements on axis `i`. The value is converted as
/// by [`fill`](super::fill).
pub fn pad(
    x: Tensor,
    before: &[usize],
    after: &[usize],
    value: impl Element,
    out: &mut TensorMut,
) -> Result<()> {
    let value = Scalar::argument(value.to_number(), out.raw.desc.dtype());
    // SAFETY: the views borrow their elements.
    unsafe { pad_raw(&x.raw, before, after, value, &out.raw) }
}

/// As [`pad`] on f32, without linking the value's conversions.
pub fn pad_f32(x: Tensor, before: &[usize], after: &[usize], value: f32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { pad_raw(&x.raw, before, after, Scalar::new(value), &out.raw) }
}
