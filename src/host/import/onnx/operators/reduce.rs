//! Operators that look along axes. Ours keep those axes, and a reshape drops them.

use super::{Importer, Node, Value};
use crate::graph::op::{Definition, Named};
use crate::host::builder::Builder;
use crate::host::error::Result;
use crate::host::import::onnx::values::{axis, axis_mask};
use crate::ops::attributes::{Axis, Reduction};
use crate::ops::binary::{DIV, MAXIMUM, MUL};
use crate::ops::quantized::reduce::ARGMAX;
use crate::ops::reduce::{MAX, SUM};
use crate::ops::unary::{ABS, LOG, NEG};
use std::vec::Vec;

/// Reduces the axes of a node whose bits are set.
type Reduce = fn(&mut Builder, usize, usize) -> Result<usize>;

pub(super) fn over(to: &mut Builder, op: &'static Definition, x: usize, axes: usize) -> Result<usize> {
    if axes == 0 { Ok(x) } else { to.push(op, &[x], Reduction { axes, correction: 0 }.words()) }
}

pub(super) fn sum_of_squares(to: &mut Builder, x: usize, axes: usize) -> Result<usize> {
    let squares = to.apply(&MUL, &[x, x])?;
    over(to, &SUM, squares, axes)
}

pub(super) fn l1(to: &mut Builder, x: usize, axes: usize) -> Result<usize> {
    let sizes = to.apply(&ABS, &[x])?;
    over(to, &SUM, sizes, axes)
}

pub(super) fn largest_size(to: &mut Builder, x: usize, axes: usize) -> Result<usize> {
    let sizes = to.apply(&ABS, &[x])?;
    over(to, &MAX, sizes, axes)
}

pub(super) fn l2(to: &mut Builder, x: usize, axes: usize) -> Result<usize> {
    let sum = sum_of_squares(to, x, axes)?;
    to.root(sum)
}

pub(super) fn log_sum(to: &mut Builder, x: usize, axes: usize) -> Result<usize> {
    let sum = over(to, &SUM, x, axes)?;
    to.apply(&LOG, &[sum])
}

/// `x` over its norm. Zeros stay zeros.
pub(super) fn normalized(to: &mut Builder, x: usize, axes: usize, norm: Reduce) -> Result<usize> {
    let norm = norm(to, x, axes)?;
    let divisor = to.with_number(&MAXIMUM, norm, f32::MIN_POSITIVE)?;
    to.apply(&DIV, &[x, divisor])
}

fn unless_kept(to: &mut Importer, node: &Node, result: usize, axes: usize) -> Result<usize> {
    if node.flag("keepdims", true)? {
        return Ok(result);
    }
    let others = to.builder.shape(result).iter().enumerate().filter(|(axis, _)| axes >> axis & 1 == 0);
    let shape: Vec<usize> = others.map(|(_, &length)| length).collect();
    to.builder.reshape(result, &shape)
}

pub(super) fn reduce<'a>(
    to: &mut Importer<'a>,
    node: &'a Node,
    reduce: impl Fn(&mut Builder, usize, usize) -> Result<usize>,
) -> Result<Value> {
    let value = to.input(node, 0)?;
    let (x, rank) = (to.float(&value)?, to.layout(&value).rank());
    let axes = match axis_mask(&to.list(node, 1, "axes")?.unwrap_or_default(), rank)? {
        0 if !node.flag("noop_with_empty_axes", false)? => (1 << rank) - 1,
        axes => axes,
    };
    let result = reduce(&mut to.builder, x, axes)?;
    let result = unless_kept(to, node, result, axes)?;
    to.typed_like(result, &value)
}

pub(super) fn plain<'a>(to: &mut Importer<'a>, node: &'a Node, op: &'static Definition) -> Result<Value> {
    reduce(to, node, |to, x, axes| over(to, op, x, axes))
}

/// Reduces every axis after the channels.
pub(super) fn global_pool<'a>(
    to: &mut Importer<'a>,
    node: &'a Node,
    op: &'static Definition,
) -> Result<Value> {
    let x = to.operand(node, 0)?;
    let axes = ((1 << to.builder.rank(x)) - 1) & !0b11;
    over(&mut to.builder, op, x, axes).map(Value::from)
}

pub(super) fn place_of_extreme<'a>(to: &mut Importer<'a>, node: &'a Node, is_largest: bool) -> Result<Value> {
    let x = to.operand(node, 0)?;
    let axis = axis(node.integer("axis", 0)?, to.builder.rank(x))?;
    let x = if is_largest { x } else { to.builder.apply(&NEG, &[x])? };
    let result = to.builder.push(&ARGMAX, &[x], Axis { axis: axis as i32 }.words())?;
    unless_kept(to, node, result, 1 << axis).map(Value::from)
}

pub(super) fn softmax<'a>(to: &mut Importer<'a>, node: &'a Node, op: &'static Definition) -> Result<Value> {
    let x = to.operand(node, 0)?;
    let axis = axis(node.integer("axis", -1)?, to.builder.rank(x))? as i32;
    to.builder.push(op, &[x], Axis { axis }.words()).map(Value::from)
}

pub(super) fn lp_normalization<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.operand(node, 0)?;
    let axis = axis(node.integer("axis", -1)?, to.builder.rank(x))?;
    normalized(&mut to.builder, x, 1 << axis, if node.integer("p", 2)? == 1 { l1 } else { l2 })
        .map(Value::from)
}
