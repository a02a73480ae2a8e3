//! The eager forms of the graph's f32 ops.

mod unary;

use super::args::{self, status};
use crate::error::status::tensor_status_t;
use crate::graph::op::{Attributes, Op};
use crate::ops::eager::eager;
use crate::tensor::RawTensor;

#[inline(always)]
pub(super) unsafe fn run_eager<const N: usize>(
    op: &'static Op,
    inputs: [*const RawTensor; N],
    attributes: Attributes,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe {
        let out = args::input(out)?;
        let mut operands = [out; N];
        for (operand, input) in operands.iter_mut().zip(inputs) {
            *operand = args::input(input)?;
        }
        eager(op, &operands, attributes, out)
    })
}
