//! Ops that pick or add up elements by index. Every index is checked before anything is written.

use super::attributes::Axis;
use super::eager;
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, GradientRule, Named, Prepare, ShapeRule, all_f32};
use crate::kernel::copy;
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY, for_number, for_size};
use crate::kernel::index::{self, Lookup};
use crate::kernel::step::Steps;
use crate::tensor::RawTensor;
use crate::{Descriptor, Tensor, TensorMut};

type MakeLookup = fn(&RawTensor, usize, &RawTensor) -> Result<Lookup>;

const fn lookup(code: Code, shape: ShapeRule, prepare: Prepare, gradient: GradientRule) -> Definition {
    Definition {
        arity: [2, 2],
        gradient_nodes: [1, 0, 0, 0],
        shape,
        check: Some(|call| check_indices(call.steps, call.inputs[0], call.attributes, call.inputs[1])),
        prepare: Some(prepare),
        gradient: Some(gradient),
        ..Definition::new(code)
    }
}

pub(crate) static INDEX_SELECT: Definition = lookup(
    Code::IndexSelect,
    |inputs, attributes| all_f32(&inputs[..1]).and_then(|()| select_shape(inputs, attributes)),
    |call| load(call, Lookup::select),
    |pass, _| pass.emit(&INDEX_SELECT_GRADIENT, &[pass.input(1), pass.gradient], pass.input(0)),
);
static INDEX_SELECT_GRADIENT: Definition =
    Definition::derived(Code::IndexSelectGradient, 0, |call| scatter(call, Lookup::select));

pub(crate) static GATHER: Definition = lookup(
    Code::Gather,
    |inputs, attributes| all_f32(&inputs[..1]).and_then(|()| gather_shape(inputs, attributes)),
    |call| load(call, Lookup::gather),
    |pass, _| pass.emit(&GATHER_GRADIENT, &[pass.input(1), pass.gradient], pass.input(0)),
);
static GATHER_GRADIENT: Definition =
    Definition::derived(Code::GatherGradient, 0, |call| scatter(call, Lookup::gather));

fn table_axis(table: &Descriptor, attributes: &Attributes) -> Result<usize> {
    table.axis(Axis::of(attributes).axis)
}

fn select_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    index::select_shape(inputs[0], table_axis(inputs[0], attributes)?, inputs[1])
}

fn gather_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    index::gather_shape(inputs[0], table_axis(inputs[0], attributes)?, inputs[1])
}

fn check_indices(
    steps: Steps,
    table: &RawTensor,
    attributes: &Attributes,
    indices: &RawTensor,
) -> Result<()> {
    index::prepare_check(
        steps,
        index::CHECK_INDICES,
        indices,
        table.desc.shape[table_axis(&table.desc, attributes)?],
    )
}

fn load(call: &Call, make: MakeLookup) -> Result<()> {
    let lookup = make(call.inputs[0], table_axis(&call.inputs[0].desc, call.attributes)?, call.inputs[1])?;
    lookup.prepare(call.steps, index::GATHER, call.out)
}

/// The forward node has checked these indices against this shape.
fn scatter(call: &Call, make: MakeLookup) -> Result<()> {
    let lookup = make(call.out, table_axis(&call.out.desc, call.attributes)?, call.inputs[0])?;
    copy::prepare_fill(call.steps, call.out, 0.0)?;
    lookup.prepare(call.steps, index::SCATTER_ADD, call.inputs[1])
}

/// A lookup in a table of any dtype.
unsafe fn look_up(
    x: &RawTensor,
    axis: i32,
    indices: &RawTensor,
    out: &RawTensor,
    (shape, make): (ShapeRule, MakeLookup),
) -> Result<()> {
    let attributes = Axis { axis }.words();
    eager::validate(&[x, indices], &attributes, out, shape, 0)?;
    let lookup = make(x, x.desc.axis(axis)?, indices)?;
    // SAFETY: the tensors are valid and apart, and the kernel runs only if every index is in range.
    unsafe {
        check_indices(Steps::eager(), x, &attributes, indices)?;
        lookup.run(for_size!(out.desc.size_shift(), index::gather), out);
    }
    Ok(())
}

pub(crate) unsafe fn index_select_raw(
    x: &RawTensor,
    axis: i32,
    indices: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    // SAFETY: the caller vouches for the buffers.
    unsafe { look_up(x, axis, indices, out, (select_shape, Lookup::select)) }
}

pub(crate) unsafe fn gather_raw(
    x: &RawTensor,
    axis: i32,
    indices: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    // SAFETY: the caller vouches for the buffers.
    unsafe { look_up(x, axis, indices, out, (gather_shape, Lookup::gather)) }
}

pub(crate) unsafe fn scatter_add_raw<const ALL: bool>(
    source: &RawTensor,
    axis: i32,
    indices: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    eager::validate_tensors(&[source, indices], 0, out)?;
    eager::same_dtype(&source.desc, &out.desc)?;
    let kernel = for_number!(wrapping ALL, out.desc.dtype(), index::scatter_add::<f32>, index::scatter_add);
    let axis = out.desc.axis(axis)?;
    let lookup = Lookup::gather(out, axis, indices)?;
    let fits = indices.desc.shape().iter().zip(source.desc.shape()).all(|(used, length)| used <= length);
    require(source.desc.rank == indices.desc.rank && fits, Error::ShapeMismatch)?;
    let used = source.with(Descriptor { shape: indices.desc.shape, ..source.desc });
    // SAFETY: the lookup found that `indices` holds integers. The tensors are valid and apart, `used` is
    // a corner of `source`, and the kernel runs only if every index is in range.
    unsafe {
        index::prepare_check(Steps::eager(), index::CHECK_INDICES, indices, out.desc.shape[axis])?;
        lookup.run(kernel, &used);
    }
    Ok(())
}

/// Takes the slices of `x` at `indices` on one axis; `out` has the axes of `indices` in place of that one.
/// `x` has any dtype, and `indices` any integer one. A negative index is out of range.
pub fn index_select(x: Tensor, axis: i32, indices: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { index_select_raw(&x.raw, axis, &indices.raw, &out.raw) }
}

/// PyTorch's `gather`: on axis 1, `out[i][j] = x[i][indices[i][j]]`. `out` has the shape of `indices`, which
/// is no longer than `x` on the other axes. The dtypes are as for [`index_select`].
pub fn gather(x: Tensor, axis: i32, indices: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { gather_raw(&x.raw, axis, &indices.raw, &out.raw) }
}

/// PyTorch's `scatter_add_`: on axis 1, `out[i][indices[i][j]] += source[i][j]`, in rising order of `j`.
/// `indices` is no longer than `source` on any axis, nor than `out` on the others. Integers wrap.
pub fn scatter_add(source: Tensor, axis: i32, indices: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { scatter_add_raw::<ALL_DTYPES>(&source.raw, axis, &indices.raw, &out.raw) }
}

/// As [`scatter_add`], but links only the f32 kernel.
pub fn scatter_add_f32(source: Tensor, axis: i32, indices: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { scatter_add_raw::<F32_ONLY>(&source.raw, axis, &indices.raw, &out.raw) }
}
