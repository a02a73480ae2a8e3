//! Element-wise arithmetic, which folds on constants of any type, and activations.

use super::{Importer, Node, Value};
use crate::graph::Code;
use crate::graph::op::{Definition, Named};
use crate::host::error::{Result, unsupported};
use crate::ops::Comparison;
use crate::ops::activations::{GELU, GELU_TANH, HARD_SIGMOID, HARD_SWISH, LEAKY_RELU, SIGMOID, SILU};
use crate::ops::attributes::LeakyRelu;
use crate::ops::binary::{ADD, DIV, MAXIMUM, MINIMUM, MUL, POW, SUB};
use crate::ops::mask::WHERE;
use crate::ops::unary::{ABS, COS, SIN};
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, SQRT_2};
use std::vec::Vec;

/// NaN if either is.
pub(super) fn larger(a: f64, b: f64) -> f64 {
    if a > b || a.is_nan() { a } else { b }
}

pub(super) fn smaller(a: f64, b: f64) -> f64 {
    -larger(-a, -b)
}

/// An integer result drops its fraction.
pub(super) fn pair(
    to: &mut Importer,
    pair: [Value; 2],
    op: &'static Definition,
    fold: fn(f64, f64) -> f64,
) -> Result<Value> {
    if let Some(folded) = to.fold(&pair, to.dtype(&pair[0]), |[a, b, _]| fold(a, b))? {
        return Ok(folded);
    }
    let operands = [to.float(&pair[0])?, to.float(&pair[1])?];
    to.builder.apply(op, &operands).map(Value::from)
}

/// A binary op, on any number of inputs.
pub(super) fn chain<'a>(
    to: &mut Importer<'a>,
    node: &'a Node,
    op: &'static Definition,
    fold: fn(f64, f64) -> f64,
) -> Result<Value> {
    let inputs = to.inputs(node)?;
    inputs[1..].iter().try_fold(inputs[0].clone(), |so_far, next| pair(to, [so_far, next.clone()], op, fold))
}

/// A constant that is added to a product becomes that layer's bias, and so trains with it.
pub(super) fn add<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let inputs = [to.input(node, 0)?, to.input(node, 1)?];
    for (product, bias) in [(0, 1), (1, 0)] {
        let (Some(id), Value::Constant(constant)) = (inputs[product].id(), &inputs[bias]) else { continue };
        let (layer, layout) = (to.builder.node(id), constant.layout);
        let (Code::Linear, &[x, weight]) = (layer.code(), &layer.operands[..]) else { continue };
        let outputs = to.builder.shape(weight)[0];
        let is_row = layout.rank() <= layer.layout.rank() && layout.shape().last() == Some(&outputs);
        if is_row && layout.len() == outputs && to.read_count(&node.inputs[product]) == 1 {
            let bias = to.float(&inputs[bias])?;
            let bias = to.builder.reshape(bias, &[outputs])?;
            return to.builder.linear(x, &[weight, bias]).map(Value::from);
        }
    }
    pair(to, inputs, &ADD, |a, b| a + b)
}

pub(super) fn mul<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let product = chain(to, node, &MUL, |a, b| a * b)?;
    let Some((inner, order)) = product.id().map(|product| unpermuted(to, product)) else {
        return Ok(product);
    };
    let Some((op, x)) = activation(to, inner) else { return Ok(product) };
    let result = to.builder.apply(op, &[x])?;
    order.map_or(Ok(result), |order| to.builder.permute(result, &order)).map(Value::from)
}

/// The builder puts an element-wise op before its operands' permutation. This gives the op, and any such order.
fn unpermuted(to: &Importer, node: usize) -> (usize, Option<Vec<i32>>) {
    match to.builder.node(node) {
        outer if outer.code() == Code::Permute => {
            (outer.operands[0], Some(outer.attributes.0[..outer.layout.rank()].into()))
        }
        _ => (node, None),
    }
}

/// The operands of a binary op, in both orders.
fn either_way(to: &Importer, node: usize, code: Code) -> impl Iterator<Item = [usize; 2]> + use<> {
    let node = to.builder.node(node);
    let operands = <[usize; 2]>::try_from(&node.operands[..]).ok().filter(|_| node.code() == code);
    operands.into_iter().flat_map(|[a, b]| [[a, b], [b, a]])
}

/// The other operand of a binary op that has this number.
fn beside(to: &Importer, node: usize, code: Code, number: f32) -> Option<usize> {
    let is_number = |node| to.scalar_value(node).is_some_and(|value| (value / number - 1.0).abs() < 1e-6);
    let mut orders = either_way(to, node, code).take(if code == Code::Div { 1 } else { 2 });
    orders.find(|&[_, other]| is_number(other)).map(|[operand, _]| operand)
}

/// The one op, and its operand, that an exporter has spelled out as this product.
fn activation(to: &Importer, product: usize) -> Option<(&'static Definition, usize)> {
    let half = |node| beside(to, node, Code::Mul, 0.5);
    // For `1 + erf(x / √2)`, that `x`.
    let gated = |node| to.gaussians.get(&beside(to, node, Code::Add, 1.0)?).copied();
    let doubled = half(product).into_iter().flat_map(|doubled| either_way(to, doubled, Code::Mul));
    let halved_last = doubled.filter(|&[x, gate]| gated(gate) == Some(x)).map(|[x, _]| (&GELU, x));
    let others = either_way(to, product, Code::Mul).filter_map(|[x, gate]| {
        let (code, reads_x) = (to.builder.node(gate).code(), to.builder.node(gate).operands == [x]);
        match code {
            Code::Sigmoid if reads_x => Some((&SILU, x)),
            Code::HardSigmoid if reads_x => Some((&HARD_SWISH, x)),
            _ if half(gate).and_then(gated) == Some(x) => Some((&GELU, x)),
            _ => half(x).filter(|&whole| gated(gate) == Some(whole)).map(|whole| (&GELU, whole)),
        }
    });
    halved_last.chain(others).next()
}

/// From GELU, which is `u / 2 * (1 + erf(u / √2))`. Near 0 that quotient gives way to the function's tangent.
pub(super) fn erf<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    const SATURATED: f32 = 8.0;
    const SMALL: f32 = 0.01;
    let x = to.operand(node, 0)?;
    let (inner, order) = unpermuted(to, x);
    let source = beside(to, inner, Code::Div, SQRT_2).or_else(|| beside(to, inner, Code::Mul, FRAC_1_SQRT_2));
    let builder = &mut to.builder;
    let u = builder.clamp(x, [-SATURATED, SATURATED])?;
    let u = builder.with_number(&MUL, u, SQRT_2)?;
    let size = builder.apply(&ABS, &[u])?;
    let is_large = builder.compare_with(size, Comparison::Greater, SMALL)?;
    let u = builder.or_number(is_large, u, 1.0)?;
    let gelu = builder.apply(&GELU, &[u])?;
    let share = builder.apply(&DIV, &[gelu, u])?;
    let share = builder.with_number(&SUB, share, 0.5)?;
    let (far, near) = (builder.with_number(&MUL, share, 2.0)?, builder.with_number(&MUL, x, FRAC_2_SQRT_PI)?);
    let result = builder.apply(&WHERE, &[is_large, far, near])?;
    let (own, own_order) = unpermuted(to, result);
    to.gaussians.extend(source.filter(|_| own_order == order).map(|source| (own, source)));
    Ok(result.into())
}

pub(super) fn mean<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let sum = chain(to, node, &ADD, |a, b| a + b)?;
    let sum = to.float(&sum)?;
    to.builder.with_number(&DIV, sum, node.inputs.len() as f32).map(Value::from)
}

pub(super) fn pow<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let inputs = [to.input(node, 0)?, to.input(node, 1)?];
    if let Some(folded) = to.fold(&inputs, to.dtype(&inputs[0]), |[a, b, _]| libm::pow(a, b))? {
        return Ok(folded);
    }
    let (base, exponent) = (to.float(&inputs[0])?, to.converted(&inputs[1])?);
    let (op, other) = if to.scalar_value(exponent) == Some(2.0) { (&MUL, base) } else { (&POW, exponent) };
    to.builder.apply(op, &[base, other]).map(Value::from)
}

fn folded(to: &mut Importer, inputs: &[Value], function: impl Fn([f64; 3]) -> f64) -> Result<Value> {
    to.fold(inputs, to.dtype(&inputs[0]), function)?.ok_or_else(|| unsupported("input not constant"))
}

pub(super) fn remainder<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (inputs, truncates) = ([to.input(node, 0)?, to.input(node, 1)?], node.flag("fmod", false)?);
    folded(to, &inputs, |[a, b, _]| if truncates || a % b * b >= 0.0 { a % b } else { a % b + b })
}

/// A function that only shape arithmetic may use.
pub(super) fn fold_only<'a>(
    to: &mut Importer<'a>,
    node: &'a Node,
    function: fn(f64) -> f64,
) -> Result<Value> {
    let inputs = [to.input(node, 0)?];
    folded(to, &inputs, |[x, ..]| function(x))
}

pub(super) fn function<'a>(
    to: &mut Importer<'a>,
    node: &'a Node,
    op: &'static Definition,
    fold: fn(f64) -> f64,
) -> Result<Value> {
    if to.input(node, 0)?.constant().is_some() { fold_only(to, node, fold) } else { plain(to, node, op) }
}

pub(super) fn plain<'a>(to: &mut Importer<'a>, node: &'a Node, op: &'static Definition) -> Result<Value> {
    let x = to.operand(node, 0)?;
    to.builder.apply(op, &[x]).map(Value::from)
}

pub(super) fn reciprocal<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let inputs = [super::constants::of(&[1f32], &[])?, to.input(node, 0)?];
    pair(to, inputs, &DIV, |a, b| a / b)
}

pub(super) fn tan<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let inputs = [plain(to, node, &SIN)?, plain(to, node, &COS)?];
    pair(to, inputs, &DIV, |a, b| a / b)
}

pub(super) fn clip<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (mut x, bounds) = (to.input(node, 0)?, [to.optional(node, 1)?, to.optional(node, 2)?]);
    if x.id().is_some() && bounds.iter().flatten().all(|bound| bound.constant().is_some()) {
        let low = to.number(node, 1, "min")?.unwrap_or(f64::NEG_INFINITY) as f32;
        let high = to.number(node, 2, "max")?.unwrap_or(f64::INFINITY) as f32;
        let x = to.float(&x)?;
        return to.builder.clamp(x, [low.min(high), high]).map(Value::from);
    }
    let [low, high] = bounds;
    if let Some(low) = low {
        x = pair(to, [x, low], &MAXIMUM, larger)?;
    }
    high.map_or(Ok(x.clone()), |high| pair(to, [x, high], &MINIMUM, smaller))
}

pub(super) fn hard_sigmoid<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (alpha, beta) = (node.float("alpha", 0.2)?, node.float("beta", 0.5)?);
    if (alpha - 1.0 / 6.0).abs() < 1e-7 && beta == 0.5 {
        return plain(to, node, &HARD_SIGMOID);
    }
    let x = to.operand(node, 0)?;
    let scaled = to.builder.with_number(&MUL, x, alpha)?;
    let shifted = to.builder.with_number(&ADD, scaled, beta)?;
    to.builder.clamp(shifted, [0.0, 1.0]).map(Value::from)
}

pub(super) fn gelu<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    plain(to, node, if node.text("approximate", "none")? == "tanh" { &GELU_TANH } else { &GELU })
}

pub(super) fn leaky_relu<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, slope) = (to.operand(node, 0)?, node.float("alpha", 0.01)?);
    to.builder.map(&LEAKY_RELU, &[x], LeakyRelu { slope }.words()).map(Value::from)
}

pub(super) fn prelu<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, slopes) = (to.operand(node, 0)?, to.operand(node, 1)?);
    to.builder.prelu(x, slopes).map(Value::from)
}

fn scaled_elu<'a>(to: &mut Importer<'a>, node: &'a Node, gain: f32, width: f32, alpha: f32) -> Result<Value> {
    let x = to.operand(node, 0)?;
    to.builder.scaled_elu(x, gain, width, alpha).map(Value::from)
}

pub(super) fn elu<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    scaled_elu(to, node, 1.0, 1.0, node.float("alpha", 1.0)?)
}

pub(super) fn selu<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    scaled_elu(to, node, node.float("gamma", 1.050_701)?, 1.0, node.float("alpha", 1.673_263_2)?)
}

pub(super) fn celu<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    match node.float("alpha", 1.0)? {
        alpha if alpha > 0.0 => scaled_elu(to, node, alpha, alpha, 1.0),
        _ => Err(unsupported("alpha not above 0")),
    }
}

pub(super) fn swish<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, alpha) = (to.operand(node, 0)?, node.float("alpha", 1.0)?);
    if alpha == 1.0 {
        return plain(to, node, &SILU);
    }
    let scaled = to.builder.with_number(&MUL, x, alpha)?;
    let gate = to.builder.apply(&SIGMOID, &[scaled])?;
    to.builder.apply(&MUL, &[x, gate]).map(Value::from)
}

pub(super) fn mish<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.operand(node, 0)?;
    to.builder.mish(x).map(Value::from)
}

pub(super) fn softsign<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.operand(node, 0)?;
    let size = to.builder.apply(&ABS, &[x])?;
    let divisor = to.builder.with_number(&ADD, size, 1.0)?;
    to.builder.apply(&DIV, &[x, divisor]).map(Value::from)
}
