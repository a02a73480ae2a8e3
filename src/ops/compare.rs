//! Comparisons.

use super::attributes::Compare;
use super::eager;
use super::elementwise::{broadcast_alike, broadcast_f32};
use crate::error::{Error, require};
use crate::graph::op::{Attributes, Call, Definition, Named};
use crate::graph::{Code, RawGraph};
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY, for_number};
use crate::kernel::elementwise::{self, EQUAL, GREATER, LESS, NOT};
use crate::kernel::step::{Kernel, kernel};
use crate::kernel::strided;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, Node, Result, Tensor, TensorMut};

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

impl Comparison {
    /// From its number in files and in C.
    pub(crate) fn from_code(code: u32) -> Result<Self> {
        use Comparison::*;
        let all = [Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual];
        all.get((code as usize).wrapping_sub(1)).copied().ok_or(Error::Argument)
    }

    pub(crate) fn of(attributes: &Attributes) -> Result<Self> {
        Self::from_code(Compare::of(attributes).comparison)
    }

    pub(crate) fn attributes(self) -> Attributes {
        Compare { comparison: self as u32 + 1 }.words()
    }

    /// As the kernel takes it.
    pub(crate) fn test(self) -> u8 {
        match self {
            Self::Equal => EQUAL,
            Self::NotEqual => NOT | EQUAL,
            Self::Less => LESS,
            Self::LessEqual => LESS | EQUAL,
            Self::Greater => GREATER,
            Self::GreaterEqual => GREATER | EQUAL,
        }
    }
}

pub(crate) static COMPARE: Definition = Definition {
    arity: [2, 2],
    shape: |inputs, attributes| {
        Comparison::of(attributes)?;
        Descriptor::new(DType::Bool, broadcast_f32(inputs, attributes)?.shape())
    },
    prepare: Some(prepare),
    ..Definition::new(Code::Compare)
};

fn prepare(call: &Call) -> Result<()> {
    const KERNEL: Kernel<usize> = kernel!(compare, usize, |work, &test| {
        // SAFETY: the rows hold the bools of the result, and operands that the shape rule holds to f32.
        work.rows(&mut |row| unsafe { elementwise::compare::<f32>(row, test as u8) })
    });
    call.map(KERNEL.with(&Comparison::of(call.attributes)?.test().into()))
}

impl RawGraph<'_> {
    pub fn compare(&mut self, a: Node, comparison: Comparison, b: Node) -> Node {
        self.record(&COMPARE, &[a, b], comparison.attributes())
    }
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
    let test = comparison.test();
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
