//! What the element-wise ops share.

use super::eager::same_dtype;
use crate::Descriptor;
use crate::error::{Error, Result};
use crate::graph::op::{Attributes, all_f32};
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

/// Prepares a kernel, with this name, whose rows are of the result and the operands. `$row` is an unsafe function of
/// one, for the dtypes that the op's shape rule gives them.
macro_rules! by_rows {
    ($name:ident: $row:expr) => {
        |call| {
            const KERNEL: $crate::kernel::step::Kernel<()> = $crate::kernel::step::kernel!($name, (), |work, ()| {
                // SAFETY: `Call::map` gives rows of the result and the operands, in the dtypes that `$row` is for.
                work.rows(&mut |row| unsafe { $row(row) })
            });
            call.map(KERNEL.with(&()))
        }
    };
}
pub(super) use by_rows;

/// Prepares a kernel, with this name, that applies a formula to one, two or three f32 operands. The formula may start
/// with a pattern that names the attributes, such as `Clamp { low, high } =>`.
macro_rules! formula {
    ($name:ident: $($named:ident $fields:tt =>)? |$a:ident| $value:expr) => {
        formula!(@with $name unary $($named $fields)?, |$a| $value)
    };
    ($name:ident: $($named:ident $fields:tt =>)? |$a:ident, $b:ident| $value:expr) => {
        formula!(@with $name binary $($named $fields)?, |$a, $b| $value)
    };
    ($name:ident: $($named:ident $fields:tt =>)? |$a:ident, $b:ident, $c:ident| $value:expr) => {
        formula!(@with $name ternary $($named $fields)?, |$a, $b, $c| $value)
    };
    (@with $name:ident $map:ident, |$($operand:ident),*| $value:expr) => {
        $crate::ops::elementwise::by_rows!($name: |row| $crate::kernel::map::$map(row, |$($operand: f32),*| -> f32 { $value }))
    };
    (@with $name:ident $map:ident $named:ident $fields:tt, |$($operand:ident),*| $value:expr) => {
        |call| {
            use $crate::graph::op::{Attributes, Named};
            const KERNEL: $crate::kernel::step::Kernel<[isize; 6]> =
                $crate::kernel::step::kernel!($name, [isize; 6], |work, numbers| {
                    let $crate::ops::attributes::$named $fields = Named::of(&Attributes::from_numbers(numbers));
                    let formula = move |$($operand: f32),*| -> f32 { $value };
                    // SAFETY: `Call::map` gives rows of the result and the operands, which the shape rule holds to f32.
                    work.rows(&mut |row| unsafe { $crate::kernel::map::$map(row, formula) })
                });
            call.map(KERNEL.with(&call.attributes.to_numbers()))
        }
    };
}
pub(super) use formula;
