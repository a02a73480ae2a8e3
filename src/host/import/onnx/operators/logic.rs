//! Comparisons, choices and casts.

use super::{Importer, Node, Value, arithmetic, constants};
use crate::DType;
use crate::graph::op::Definition;
use crate::host::elements::is_float;
use crate::host::error::{Result, malformed, unsupported};
use crate::host::import::onnx::file::dtype;
use crate::ops::Comparison;
use crate::ops::mask::WHERE;
use std::format;

/// From here on, an f32 cannot hold every integer.
const FIRST_INEXACT: f64 = (1 << f32::MANTISSA_DIGITS) as f64;

/// Whether it compares as f32 with any other value just as it would exactly.
fn is_exact(to: &mut Importer, value: &Value) -> Result<bool> {
    Ok(match value {
        _ if to.dtype(value) == DType::F32 || to.dtype(value).size() <= 2 => true,
        Value::Constant(constant) => {
            to.budget.numbers(&constant.core())?.iter().all(|x| x.abs() < FIRST_INEXACT)
        }
        Value::Node(_) => false,
    })
}

fn compared(
    to: &mut Importer,
    pair: [Value; 2],
    how: Comparison,
    fold: fn(&f64, &f64) -> bool,
) -> Result<Value> {
    if let Some(folded) = to.fold(&pair, DType::Bool, |[a, b, _]| fold(&a, &b).into())? {
        return Ok(folded);
    }
    if !is_exact(to, &pair[0])? && !is_exact(to, &pair[1])? {
        return Err(unsupported(format!("on {}", to.dtype(&pair[0]))));
    }
    let (a, b) = (to.converted(&pair[0])?, to.converted(&pair[1])?);
    to.builder.compare(a, how, b).map(Value::from)
}

pub(super) fn compare<'a>(
    to: &mut Importer<'a>,
    node: &'a Node,
    how: Comparison,
    fold: fn(&f64, &f64) -> bool,
) -> Result<Value> {
    let pair = [to.input(node, 0)?, to.input(node, 1)?];
    compared(to, pair, how, fold)
}

pub(super) fn not<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let pair = [to.input(node, 0)?, constants::of(&[0f32], &[])?];
    compared(to, pair, Comparison::Equal, f64::eq)
}

pub(super) fn is_nan<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.input(node, 0)?;
    compared(to, [x.clone(), x], Comparison::NotEqual, f64::ne)
}

/// `And` is the smaller of two bools, and `Or` the larger.
pub(super) fn connect<'a>(
    to: &mut Importer<'a>,
    node: &'a Node,
    op: &'static Definition,
    fold: fn(f64, f64) -> f64,
) -> Result<Value> {
    let result = arithmetic::chain(to, node, op, fold)?;
    cast_to(to, &result, DType::Bool)
}

fn chosen(to: &mut Importer, inputs: [Value; 3]) -> Result<Value> {
    let pick = |[condition, a, b]: [f64; 3]| if condition != 0.0 { a } else { b };
    if let Some(folded) = to.fold(&inputs, to.dtype(&inputs[1]), pick)? {
        return Ok(folded);
    }
    let operands = [to.node(&inputs[0])?, to.float(&inputs[1])?, to.float(&inputs[2])?];
    let result = to.builder.apply(&WHERE, &operands)?;
    to.typed_like(result, &inputs[1])
}

pub(super) fn choose<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let inputs = [to.input(node, 0)?, to.input(node, 1)?, to.input(node, 2)?];
    chosen(to, inputs)
}

pub(super) fn trilu<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, diagonal) = (to.input(node, 0)?, to.number(node, 1, "k")?.unwrap_or(0.0));
    let matrix = *to.shape(&x).last_chunk().ok_or_else(|| malformed("it needs a matrix"))?;
    let keeps = constants::triangle(to, matrix, diagonal, node.flag("upper", true)?)?;
    chosen(to, [keeps, x, constants::of(&[0f32], &[])?])
}

pub(super) fn sign<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.operand(node, 0)?;
    to.builder.sign(x).map(Value::from)
}

pub(super) fn thresholded_relu<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.operand(node, 0)?;
    let passes = to.builder.compare_with(x, Comparison::Greater, node.float("alpha", 1.0)?)?;
    to.builder.or_number(passes, x, 0.0).map(Value::from)
}

/// Every float is f32. A node of integers keeps its own type, where the new one could hold any index of it.
fn cast_to(to: &mut Importer, x: &Value, dtype: DType) -> Result<Value> {
    let (from, dtype) = (to.dtype(x), if is_float(dtype) { DType::F32 } else { dtype });
    match (x, dtype) {
        _ if from == dtype => Ok(x.clone()),
        (Value::Constant(constant), _) => to.cast_constant(constant, dtype).map(Value::from),
        (&Value::Node(id), DType::F32) => to.builder.floats(id).map(Value::from),
        (&Value::Node(id), DType::Bool) => {
            to.builder.compare_with(id, Comparison::NotEqual, 0.0).map(Value::from)
        }
        (_, DType::I32 | DType::I64) if from.is_integer() => Ok(x.clone()),
        _ => Err(unsupported(format!("{from} to {dtype}"))),
    }
}

pub(super) fn cast<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.input(node, 0)?;
    cast_to(to, &x, dtype(node.integer("to", 0)?)?)
}

pub(super) fn cast_like<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, like) = (to.input(node, 0)?, to.input(node, 1)?);
    cast_to(to, &x, to.dtype(&like))
}
