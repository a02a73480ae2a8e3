//! The eager form of a graph op: the same shape rule and kernel, on the caller's tensors.
#![allow(unsafe_code)]

use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Context, Kernel, MAX_INPUTS, Op, ShapeRule};
use crate::tensor::RawTensor;

/// Validates everything, then runs `op`. The tensors' memory must be live.
///
/// Inlined so that only the fields that it reads are linked, and not the op's gradient rule.
#[inline(always)]
pub(crate) fn eager(
    op: &'static Op,
    inputs: &[&RawTensor],
    attributes: Attributes,
    out: &RawTensor,
) -> Result<()> {
    let call = Call { inputs, out, attributes: &attributes, context: &Context::PREDICTING };
    validate_and_run(&call, op.shape, op.in_place, [op.check, op.run])
}

fn validate_and_run(call: &Call, shape: ShapeRule, in_place: u8, kernels: [Option<Kernel>; 2]) -> Result<()> {
    let out = call.out.check_output()?;
    let mut layouts = [&call.out.desc; MAX_INPUTS];
    let mut apart = Ok(());
    for (position, (layout, input)) in layouts.iter_mut().zip(call.inputs).enumerate() {
        let checked = input.check()?;
        *layout = &input.desc;
        let may_be_out = in_place >> position & 1 != 0 && input.desc.same_shape(&call.out.desc);
        apart = apart.and(if may_be_out {
            out.require_apart_or_identical(&checked)
        } else {
            out.require_apart(&checked)
        });
    }
    let result = shape(&layouts[..call.inputs.len().min(MAX_INPUTS)], call.attributes)?;
    require(result.dtype == call.out.desc.dtype, Error::DTypeMismatch)?;
    require(result.same_shape(&call.out.desc), Error::ShapeMismatch)?;
    apart?;
    // SAFETY: the checks above are what `Call` promises.
    kernels.into_iter().flatten().try_for_each(|kernel| unsafe { kernel(call) })
}
