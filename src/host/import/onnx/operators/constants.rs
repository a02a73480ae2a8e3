//! Operators whose results are always constants.

use super::{Importer, Node, Value};
use crate::host::Array;
use crate::host::error::{Result, malformed, unsupported};
use crate::host::import::onnx::constant::Constant;
use crate::host::import::onnx::values::{count, length};
use crate::{DType, Element, Tensor};
use std::vec::Vec;

pub(super) fn of<T: Element + bytemuck::NoUninit>(values: &[T], shape: &[usize]) -> Result<Value> {
    Ok(Constant::from(Array::copy_of(Tensor::from_slice(values, shape)?)?).into())
}

pub(super) fn constant<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    if let Some(tensor) = node.tensor("value")? {
        to.read(tensor).map(Value::from)
    } else if let Some(values) = node.floats("value_floats")? {
        of(values, &[values.len()])
    } else if let Some(values) = node.integers("value_ints")? {
        of(values, &[values.len()])
    } else if node.has("value_float") {
        of(&[node.float("value_float", 0.0)?], &[])
    } else if node.has("value_int") {
        of(&[node.integer("value_int", 0)?], &[])
    } else {
        Err(malformed("it has no value"))
    }
}

pub(super) fn constant_of_shape<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let shape = to.short_list(node, 0, "shape")?.into_iter().map(length).collect::<Result<Vec<_>>>()?;
    let value = match node.tensor("value")? {
        Some(tensor) => to.read(tensor)?.into(),
        None => of(&[0f32], &[])?,
    };
    let value = to.reshape(&value, &[])?;
    to.expand(&value, &shape)
}

pub(super) fn shape<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.input(node, 0)?;
    let lengths: Vec<i64> = to.shape(&x).into_iter().map(|length| length as i64).collect();
    let rank = lengths.len() as i64;
    let place = |place: i64| (if place < 0 { place + rank } else { place }).clamp(0, rank) as usize;
    let part =
        lengths.get(place(node.integer("start", 0)?)..place(node.integer("end", rank)?)).unwrap_or(&[]);
    of(part, &[part.len()])
}

pub(super) fn size<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.input(node, 0)?;
    of(&[count(&to.shape(&x)) as i64], &[])
}

pub(super) fn range<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let mut number =
        |position, role| to.number(node, position, role)?.ok_or_else(|| malformed("it needs 3 inputs"));
    let (start, limit, delta) = (number(0, "start")?, number(1, "limit")?, number(2, "delta")?);
    let (first, steps) = (to.input(node, 0)?, length(((limit - start) / delta).ceil().max(0.0) as i64)?);
    let dtype = to.dtype(&first);
    to.budget.tabulate(dtype, &[steps], |step| start + step as f64 * delta).map(Value::from)
}

/// The product of a whole list, such as a shape.
pub(super) fn product<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let list = to.setting(node, 0, "data")?.filter(|list| list.layout.rank() == 1);
    let list = list.ok_or_else(|| unsupported("more than one axis"))?;
    let product = to.budget.numbers(&list)?.into_iter().product();
    let shape: &[usize] = if node.flag("keepdims", true)? { &[1] } else { &[] };
    to.budget.tabulate(list.layout.dtype(), shape, |_| product).map(Value::from)
}

/// True where `Trilu` keeps an element of a matrix.
pub(super) fn triangle(
    to: &mut Importer,
    [rows, columns]: [usize; 2],
    diagonal: f64,
    is_upper: bool,
) -> Result<Value> {
    let keeps = |index: usize| {
        let own = (index % columns) as f64 - (index / columns) as f64;
        f64::from(if is_upper { own >= diagonal } else { own <= diagonal })
    };
    to.budget.tabulate(DType::Bool, &[rows, columns], keeps).map(Value::from)
}
