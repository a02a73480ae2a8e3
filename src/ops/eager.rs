//! The one path that eager calls are validated on. An op's shape rule serves it and the graph alike.

use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, MAX_INPUTS, Prepare, ShapeRule};
use crate::kernel::step::Steps;
use crate::tensor::RawTensor;

/// Validates everything, then runs `op`. Inlined so that only the fields that it reads are linked, and not the
/// op's gradient rule.
///
/// # Safety
/// The tensors' memory is live, and nothing else uses `out` or writes an input meanwhile.
#[inline(always)]
pub(crate) unsafe fn eager(
    op: &'static Definition,
    inputs: &[&RawTensor],
    attributes: Attributes,
    out: &RawTensor,
) -> Result<()> {
    // SAFETY: the memory is live, and `run` validates the rest before it prepares anything.
    let call = Call { inputs, out, attributes: &attributes, steps: unsafe { Steps::eager() } };
    run(&call, op.shape, op.in_place, [op.check, op.prepare])
}

fn run(call: &Call, shape: ShapeRule, in_place: u8, [check, prepare]: [Option<Prepare>; 2]) -> Result<()> {
    validate(call.inputs, call.attributes, call.out, shape, in_place)?;
    check.map_or(Ok(()), |check| check(call))?;
    prepare.map_or(Ok(()), |prepare| prepare(call))
}

/// Fails unless the tensors are valid, `out` is what `shape` gives, and it overlaps no input but an identical one
/// with a bit in `in_place`. An op's form on other dtypes calls it with a shape rule of its own.
#[inline(never)]
pub(crate) fn validate(
    inputs: &[&RawTensor],
    attributes: &Attributes,
    out: &RawTensor,
    shape: ShapeRule,
    in_place: u8,
) -> Result<()> {
    let apart = check_tensors(inputs, in_place, out)?;
    let mut layouts = [&out.desc; MAX_INPUTS];
    layouts.iter_mut().zip(inputs).for_each(|(layout, input)| *layout = &input.desc);
    let result = shape(&layouts[..inputs.len().min(MAX_INPUTS)], attributes)?;
    require(result.dtype == out.desc.dtype, Error::DTypeMismatch)?;
    require(result.same_shape(&out.desc), Error::ShapeMismatch)?;
    apart
}

/// As `validate`, for a call that takes its shape or its dtype from `out`, and so checks those itself.
#[inline(always)]
pub(crate) fn validate_tensors(inputs: &[&RawTensor], in_place: u8, out: &RawTensor) -> Result<()> {
    check_tensors(inputs, in_place, out)?
}

/// The inner result says whether they overlap, which is reported after a wrong shape.
pub(super) fn check_tensors(inputs: &[&RawTensor], in_place: u8, out: &RawTensor) -> Result<Result<()>> {
    let (out, mut apart) = (out.check_output()?, Ok(()));
    for (position, input) in inputs.iter().enumerate() {
        let input = input.check()?;
        apart = apart.and(match in_place >> position & 1 {
            0 => out.require_apart(&input),
            _ => out.require_apart_or_identical(&input),
        });
    }
    Ok(apart)
}

/// As `validate`, for a source that broadcasts to whatever shape `out` has. The dtypes are not checked.
pub(crate) fn validate_broadcast(source: &RawTensor, out: &RawTensor) -> Result<()> {
    let apart = check_tensors(&[source], 1, out)?;
    let mut lengths = source.desc.shape().iter().rev().zip(out.desc.shape().iter().rev());
    let fits = lengths.all(|(&length, &wanted)| length == wanted || length == 1);
    require(fits && source.desc.rank <= out.desc.rank, Error::ShapeMismatch).and(apart)
}

/// Fails unless the two have one dtype.
pub(crate) fn same_dtype(a: &Descriptor, b: &Descriptor) -> Result<()> {
    require(a.dtype == b.dtype, Error::DTypeMismatch)
}

/// Fails unless two layouts have one rank, and the same lengths on every axis but one.
pub(crate) fn same_shape_beside(axis: usize, a: &Descriptor, b: &Descriptor) -> Result<()> {
    let agree = (0..a.rank()).all(|other| other == axis || a.shape[other] == b.shape[other]);
    require(a.rank == b.rank && agree, Error::ShapeMismatch)
}
