//! What the element-wise ops share.

use super::eager::same_dtype;
use crate::Descriptor;
use crate::error::{Error, Result};
use crate::graph::op::{Attributes, Call, all_f32};
use crate::kernel::strided;
use crate::kernel::strided::{MAX_OPERANDS, Row, Visit};
use crate::layout::broadcast_shape;

/// The shape rule of an op whose f32 operands broadcast together.
pub(super) fn broadcast_f32(inputs: &[&Descriptor], _: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let (first, others) = inputs.split_first().ok_or(Error::Argument)?;
    broadcast_shape(first, others)
}

/// As `broadcast_f32`, for operands that have any one dtype.
pub(super) fn broadcast_alike(inputs: &[&Descriptor], _: &Attributes) -> Result<Descriptor> {
    let (first, others) = inputs.split_first().ok_or(Error::Argument)?;
    others.iter().try_for_each(|other| same_dtype(first, other))?;
    broadcast_shape(first, others)
}

/// Visits rows of the result and the operands, in that order.
#[inline(always)]
pub(super) fn each_row(call: &Call, visit: &mut impl FnMut(&Row)) -> Result<()> {
    visit_operands(call, visit)
}

fn visit_operands(call: &Call, visitor: &mut dyn Visit) -> Result<()> {
    let mut operands = [call.out; MAX_OPERANDS];
    operands[1..].iter_mut().zip(call.inputs).for_each(|(operand, input)| *operand = input);
    strided::visit_rows(&operands[..MAX_OPERANDS.min(1 + call.inputs.len())], 0, visitor);
    Ok(())
}

/// A kernel that applies a formula to one, two or three f32 operands. It may start with a pattern that names the
/// attributes, such as `Clamp { low, high } =>`.
macro_rules! formula {
    ($($named:ident $fields:tt =>)? |$a:ident| $value:expr) => {
        formula!(@with unary $($named $fields)?, |$a| $value)
    };
    ($($named:ident $fields:tt =>)? |$a:ident, $b:ident| $value:expr) => {
        formula!(@with binary $($named $fields)?, |$a, $b| $value)
    };
    ($($named:ident $fields:tt =>)? |$a:ident, $b:ident, $c:ident| $value:expr) => {
        formula!(@with ternary $($named $fields)?, |$a, $b, $c| $value)
    };
    (@with $map:ident $($named:ident $fields:tt)?, |$($operand:ident),*| $value:expr) => {
        |call| {
            $(let $crate::ops::attributes::$named $fields = $crate::graph::op::Named::of(call.attributes);)?
            let formula = move |$($operand: f32),*| -> f32 { $value };
            // SAFETY: by `Call`'s promises, these are rows of f32 elements.
            $crate::ops::elementwise::each_row(call, &mut |row| unsafe { $crate::kernel::map::$map(row, formula) })
        }
    };
}
pub(super) use formula;
