//! Products, attention and the norms.

use super::{Importer, Node, Several, Value};
use crate::host::builder::compose::Attention;
use crate::host::error::{Result, malformed, unsupported};
use crate::host::import::onnx::values::axis;
use crate::ops::binary::{ADD, DIV, MUL};
use crate::ops::reduce::MEAN;
use crate::ops::unary::SQRT;
use std::vec;
use std::vec::Vec;

const EPSILON: f32 = 1e-5;
const HEADS_FIRST: [i32; 4] = [0, 2, 1, 3];

pub(super) fn gemm<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (a, b, bias) = (to.operand(node, 0)?, to.operand(node, 1)?, to.optional_operand(node, 2)?);
    let (alpha, beta, builder) = (node.float("alpha", 1.0)?, node.float("beta", 1.0)?, &mut to.builder);
    let is_turned = node.flag("transA", false)? && builder.rank(a) > 1;
    let x = if is_turned { builder.transpose(a, [-1, -2])? } else { a };
    builder.axis(x, -1)?;
    let weight = builder.permute(b, if node.flag("transB", false)? { &[0, 1] } else { &[1, 0] })?;
    let outputs = builder.shape(weight)[0];
    let bias = bias.filter(|_| beta != 0.0).map(|bias| builder.with_number(&MUL, bias, beta)).transpose()?;
    let is_row = |&bias: &usize| {
        builder.shape(bias) == [outputs] || (builder.shape(bias) == [1, outputs] && builder.rank(x) > 1)
    };
    if let Some(bias) = bias.filter(is_row).filter(|_| alpha == 1.0) {
        let bias = builder.reshape(bias, &[outputs])?;
        return builder.linear(x, &[weight, bias]).map(Value::from);
    }
    let product = builder.linear(x, &[weight])?;
    let product = builder.with_number(&MUL, product, alpha)?;
    bias.map_or(Ok(product), |bias| builder.apply(&ADD, &[product, bias])).map(Value::from)
}

pub(super) fn matmul<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (a, b) = (to.operand(node, 0)?, to.operand(node, 1)?);
    if to.builder.rank(a) < 2 || to.builder.rank(b) != 2 {
        return to.builder.matmul(a, b).map(Value::from);
    }
    let weight = to.builder.permute(b, &[1, 0])?;
    to.builder.linear(a, &[weight]).map(Value::from)
}

pub(super) fn attention<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    if node.inputs.iter().skip(4).any(|name| !name.is_empty()) {
        return Err(unsupported("a cache of keys"));
    }
    let mut operands = [to.operand(node, 0)?, to.operand(node, 1)?, to.operand(node, 2)?];
    let is_merged = to.builder.rank(operands[0]) == 3;
    for (operand, heads) in operands.iter_mut().zip(["q_num_heads", "kv_num_heads", "kv_num_heads"]) {
        if let [batch, places, width] = *to.builder.shape(*operand) {
            let heads = node.count(heads)?;
            let split = to.builder.reshape(*operand, &[batch, places, heads, width / heads])?;
            *operand = to.builder.permute(split, &HEADS_FIRST)?;
        }
    }
    let [&[batch, heads, places, _], &[_, key_heads, keys, _], &[_, _, _, width]] =
        operands.map(|operand| to.builder.shape(operand))
    else {
        return Err(malformed("it needs 3 or 4 axes"));
    };
    if key_heads != heads && key_heads != 1 {
        return Err(unsupported("grouped queries"));
    }
    let mask = to.optional(node, 3)?.map(|mask| to.node(&mask)).transpose()?;
    if mask.is_some_and(|mask| to.builder.shape(mask).last() != Some(&keys)) {
        return Err(unsupported("a mask shorter than the keys"));
    }
    let scale = node.has("scale").then(|| node.float("scale", 1.0)).transpose()?;
    let options = Attention { mask, is_causal: node.flag("is_causal", false)?, scale, dropout: 0.0 };
    let mut result = to.builder.attention(operands, &options)?;
    if is_merged {
        result = to.builder.permute(result, &HEADS_FIRST)?;
        result = to.builder.reshape(result, &[batch, places, heads * width])?;
    }
    Ok(result.into())
}

pub(super) fn batch_norm<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, affine) = (to.operand(node, 0)?, [Some(to.operand(node, 1)?), Some(to.operand(node, 2)?)]);
    let statistics = [to.operand(node, 3)?, to.operand(node, 4)?];
    to.builder.batch_norm(x, statistics, affine, None, node.float("epsilon", EPSILON)?).map(Value::from)
}

/// The first input, and how many of its last axes are normalised.
fn with_last_axes<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<(usize, usize)> {
    let x = to.operand(node, 0)?;
    let rank = to.builder.rank(x);
    Ok((x, rank - axis(node.integer("axis", -1)?, rank)?))
}

pub(super) fn layer_norm<'a>(to: &mut Importer<'a>, node: &'a Node) -> Several {
    let ((x, axes), epsilon) = (with_last_axes(to, node)?, node.float("epsilon", EPSILON)?);
    let affine = [Some(to.operand(node, 1)?), to.optional_operand(node, 2)?];
    let mut results = vec![to.builder.layer_norm(x, axes, affine, epsilon)?];
    if node.outputs.iter().skip(1).any(|name| to.read_count(name) != 0) {
        let (builder, last) = (&mut to.builder, (-(axes as i32)..0).collect::<Vec<_>>());
        let variance = builder.variance(x, &last, 0, true)?;
        let variance = builder.with_number(&ADD, variance, epsilon)?;
        let deviation = builder.apply(&SQRT, &[variance])?;
        results.extend([builder.reduce(&MEAN, x, &last, true)?, builder.number_with(&DIV, 1.0, deviation)?]);
    }
    Ok(results.into_iter().map(|result| Some(result.into())).collect())
}

pub(super) fn rms_norm<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let ((x, axes), weight) = (with_last_axes(to, node)?, to.operand(node, 1)?);
    to.builder.rms_norm(x, axes, Some(weight), node.float("epsilon", EPSILON)?).map(Value::from)
}

/// Without a count of groups, each channel is one.
pub(super) fn group_norm<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, affine) = (to.operand(node, 0)?, [to.operand(node, 1)?, to.operand(node, 2)?]);
    let channels = to.builder.shape(x)[axis(1, to.builder.rank(x))?];
    let groups = if node.has("num_groups") { node.count("num_groups")? } else { channels };
    if affine.iter().any(|&vector| to.builder.shape(vector) != [channels]) {
        return Err(unsupported("other than a weight for each channel"));
    }
    to.builder.group_norm(x, groups, affine.map(Some), node.float("epsilon", EPSILON)?).map(Value::from)
}
