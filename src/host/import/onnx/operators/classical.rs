//! The operators of `ai.onnx.ml` that scikit-learn's scalers, linear models and MLPs become.

use super::{Importer, Node, Several, Value, constants, lookup, reduce};
use crate::graph::op::Named;
use crate::host::error::{Result, malformed, unsupported};
use crate::host::import::onnx::values::axis;
use crate::ops::activations::SIGMOID;
use crate::ops::attributes::Axis;
use crate::ops::binary::{MUL, SUB};
use crate::ops::softmax::SOFTMAX;
use std::vec::Vec;
use std::{format, vec};

/// These operators take numbers of any type.
fn features<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<usize> {
    let x = to.input(node, 0)?;
    to.converted(&x)
}

/// An attribute's floats as a frozen tensor, in rows of `width` if that is given.
fn weights(to: &mut Importer, node: &Node, attribute: &str, width: Option<usize>) -> Result<Option<usize>> {
    let Some(values) = node.floats(attribute)? else { return Ok(None) };
    let list = constants::of(values, &[values.len()])?;
    let mut weights =
        to.reshape(&list, &width.map_or(vec![values.len()], |width| vec![values.len() / width, width]))?;
    if let Value::Constant(constant) = &mut weights {
        *constant = constant
            .named(&format!("{}.{attribute}", if node.name.is_empty() { &node.op } else { &node.name }));
    }
    to.float(&weights).map(Some)
}

pub(super) fn scaler<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let mut x = features(to, node)?;
    for (attribute, op) in [("offset", &SUB), ("scale", &MUL)] {
        if let Some(values) = weights(to, node, attribute, None)? {
            x = to.builder.apply(op, &[x, values])?;
        }
    }
    Ok(x.into())
}

pub(super) fn normalizer<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = features(to, node)?;
    let last = axis(-1, to.builder.rank(x))?;
    let norm = match node.text("norm", "MAX")? {
        "L1" => reduce::l1,
        "L2" => reduce::l2,
        _ => reduce::largest_size,
    };
    reduce::normalized(&mut to.builder, x, 1 << last, norm).map(Value::from)
}

/// Picks columns.
pub(super) fn extractor<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, indices) = (to.input(node, 0)?, to.input(node, 1)?);
    let (rank, indices) = (to.layout(&x).rank(), to.reshape(&indices, &[to.layout(&indices).len()])?);
    if rank < 2 {
        return Err(unsupported("labels"));
    }
    lookup::index_select(to, &x, rank - 1, &indices)
}

fn scores<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<usize> {
    let x = features(to, node)?;
    let &[_, width] = to.builder.shape(x) else { return Err(unsupported("other than 2 axes")) };
    let weight =
        weights(to, node, "coefficients", Some(width))?.ok_or_else(|| malformed("it has no coefficients"))?;
    let bias = weights(to, node, "intercepts", None)?;
    let scores = to.builder.linear(x, &[Some(weight), bias].into_iter().flatten().collect::<Vec<_>>())?;
    match node.text("post_transform", "NONE")? {
        "LOGISTIC" => to.builder.apply(&SIGMOID, &[scores]),
        "SOFTMAX" => to.builder.push(&SOFTMAX, &[scores], Axis { axis: 1 }.words()),
        _ => Ok(scores),
    }
}

pub(super) fn linear_regressor<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    scores(to, node).map(Value::from)
}

/// Gives the scores, and no labels.
pub(super) fn linear_classifier<'a>(to: &mut Importer<'a>, node: &'a Node) -> Several {
    match scores(to, node)? {
        scores if to.builder.shape(scores)[1] == 1 => Err(unsupported("one score for two classes")),
        scores => Ok(vec![None, Some(scores.into())]),
    }
}
