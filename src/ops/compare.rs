//! Comparisons, which are eager only.

use super::eager;
use super::elementwise::broadcast_alike;
use crate::error::{Error, require};
use crate::graph::op::Attributes;
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY, for_number};
use crate::kernel::elementwise::{self, EQUAL, GREATER, LESS, NOT};
use crate::kernel::strided;
use crate::tensor::RawTensor;
use crate::{DType, Result, Tensor, TensorMut};

/// A test on two numbers. With a NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Comparison {
    /// `a == b`
    Equal,
    /// `a != b`
    NotEqual,
    /// `a < b`
    Less,
    /// `a <= b`
    LessEqual,
    /// `a > b`
    Greater,
    /// `a >= b`
    GreaterEqual,
}

pub(crate) unsafe fn compare_raw<const ALL: bool>(
    a: &RawTensor,
    comparison: Comparison,
    b: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    let apart = eager::check_tensors(&[a, b], 0b11, out)?;
    let shape = broadcast_alike(&[&a.desc, &b.desc], &Attributes::NONE)?;
    require(shape.same_shape(&out.desc), Error::ShapeMismatch).and(apart)?;
    let kernel = for_number!(ALL, a.desc.dtype(), elementwise::compare::<f32>, elementwise::compare);
    out.require_dtype(DType::Bool)?;
    let test = match comparison {
        Comparison::Equal => EQUAL,
        Comparison::NotEqual => NOT | EQUAL,
        Comparison::Less => LESS,
        Comparison::LessEqual => LESS | EQUAL,
        Comparison::Greater => GREATER,
        Comparison::GreaterEqual => GREATER | EQUAL,
    };
    // SAFETY: the rows hold elements of valid tensors, of the kernel's dtypes.
    strided::rows(&[out, a, b], 0, &mut |row| unsafe { kernel(row, test) });
    Ok(())
}

/// Writes 1 to the bool tensor `out` where the comparison holds, and 0 elsewhere, broadcasting. `a` and
/// `b` have one dtype: f32, f64 or an integer.
pub fn compare(a: Tensor, comparison: Comparison, b: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { compare_raw::<ALL_DTYPES>(&a.raw, comparison, &b.raw, &out.raw) }
}

/// As [`compare`], but links only the f32 kernel.
pub fn compare_f32(a: Tensor, comparison: Comparison, b: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { compare_raw::<F32_ONLY>(&a.raw, comparison, &b.raw, &out.raw) }
}
