//! What the element-wise graph ops share.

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

/// A kernel that applies a formula to one, two or three f32 operands. A name in brackets before the
/// formula stands for the attributes.
macro_rules! formula {
    ($([$attributes:ident])? |$a:ident| $value:expr) => {
        formula!(@with unary $([$attributes])? |$a: f32| -> f32 { $value })
    };
    ($([$attributes:ident])? |$a:ident, $b:ident| $value:expr) => {
        formula!(@with binary $([$attributes])? |$a: f32, $b: f32| -> f32 { $value })
    };
    ($([$attributes:ident])? |$a:ident, $b:ident, $c:ident| $value:expr) => {
        formula!(@with ternary $([$attributes])? |$a: f32, $b: f32, $c: f32| -> f32 { $value })
    };
    (@with $map:ident $([$attributes:ident])? |$($operand:ident: f32),*| -> f32 $value:block) => {
        |call| {
            $(let $attributes = *call.attributes;)?
            let formula = move |$($operand: f32),*| -> f32 { $value };
            // SAFETY: by `Call`'s promises, these are rows of f32 elements.
            $crate::ops::elementwise::each_row(call, &mut |row| unsafe { $crate::kernel::map::$map(row, formula) })
        }
    };
}
pub(super) use formula;
