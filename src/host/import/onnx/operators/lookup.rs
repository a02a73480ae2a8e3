//! Operators that pick elements by index. A negative index must be a constant, since a run refuses one.

use super::{Importer, Node, Value, shapes};
use crate::graph::op::{Definition, Named};
use crate::host::error::{Result, malformed};
use crate::host::import::onnx::constant::Constant;
use crate::host::import::onnx::values::{axis, require_rank};
use crate::ops::attributes::Axis;
use crate::ops::lookup::{GATHER, INDEX_SELECT};
use crate::{DType, ops};
use std::format;

/// The same places among `length`, none negative.
fn places(to: &mut Importer, indices: &Constant, length: usize) -> Result<Constant> {
    let (listed, length) = (to.budget.integers(indices)?, length as i64);
    if let Some(index) = listed.iter().find(|index| !(-length..length).contains(index)) {
        return Err(malformed(format!("the index {index} is outside an axis of length {length}")));
    }
    let place = |at: usize| listed[at].rem_euclid(length) as f64;
    Ok(to.budget.tabulate(DType::I32, indices.layout.shape(), place)?.named(&indices.name))
}

fn look_up(
    to: &mut Importer,
    op: &'static Definition,
    x: &Value,
    axis: usize,
    indices: &Value,
) -> Result<Value> {
    let indices = match indices {
        Value::Constant(indices) => places(to, indices, to.shape(x)[axis])?.into(),
        node => node.clone(),
    };
    let operands = [to.float(x)?, to.node(&indices)?];
    let id = to.builder.push(op, &operands, Axis { axis: axis as i32 }.words())?;
    to.typed_like(id, x)
}

/// The axes of `indices` take the place of `axis`.
pub(super) fn index_select(to: &mut Importer, x: &Value, axis: usize, indices: &Value) -> Result<Value> {
    let mut shape = to.shape(x);
    let length = shape[axis];
    shape.splice(axis..=axis, to.shape(indices));
    require_rank(shape.len())?;
    match (x, indices) {
        (_, Value::Constant(indices)) if indices.layout.len() == 1 => {
            let place: i32 = places(to, indices, length)?.tensor()?.iter::<i32>()?.sum();
            let selected = shapes::select(to, x, axis, place as usize)?;
            to.reshape(&selected, &shape)
        }
        (Value::Constant(table), Value::Constant(indices)) => {
            let (places, mut result) = (places(to, indices, length)?, to.budget.zeros(to.dtype(x), &shape)?);
            ops::index_select(table.tensor()?, axis as i32, places.tensor()?, &mut result.view_mut())?;
            Ok(Constant::from(result).into())
        }
        _ => look_up(to, &INDEX_SELECT, x, axis, indices),
    }
}

pub(super) fn gather<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, indices) = (to.input(node, 0)?, to.input(node, 1)?);
    index_select(to, &x, axis(node.integer("axis", 0)?, to.layout(&x).rank())?, &indices)
}

pub(super) fn gather_elements<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, indices) = (to.input(node, 0)?, to.input(node, 1)?);
    look_up(to, &GATHER, &x, axis(node.integer("axis", 0)?, to.layout(&x).rank())?, &indices)
}
