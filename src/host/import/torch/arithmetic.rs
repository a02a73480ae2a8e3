//! Element-wise ops and reductions.

use super::site::{FIRST, Site};
use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Attributes, Definition, Named};
use crate::host::error::{Result, unsupported};
use crate::ops::Comparison;
use crate::ops::activations::{GELU, GELU_TANH, LEAKY_RELU, SIGMOID, SOFTPLUS};
use crate::ops::attributes::{Axis, LeakyRelu};
use crate::ops::binary::{ADD, DIV, MAXIMUM, MINIMUM, MUL, POW, SUB};
use crate::ops::mask::WHERE;
use crate::ops::quantized::reduce::ARGMAX;
use crate::ops::reduce::{MAX, MEAN, MIN, SUM};
use crate::ops::signal::COMPLEX_POWER;
use crate::ops::unary::{ABS, LOG, NEG, SQRT};
use crate::ops::views::STOP_GRADIENT;
use std::format;

pub(super) fn unary(site: &mut Site, op: &'static Definition) -> Result<usize> {
    let x = site.x()?;
    site.to.apply(op, &[x])
}

pub(super) fn binary(site: &mut Site, op: &'static Definition) -> Result<usize> {
    let operands = [site.x()?, site.floats("other")?];
    site.to.apply(op, &operands)
}

/// The second term is scaled by `alpha`.
pub(super) fn sum_of_two(site: &mut Site, op: &'static Definition, names: [&str; 2]) -> Result<usize> {
    let (first, second, alpha) = (site.floats(names[0])?, site.floats(names[1])?, site.float("alpha")?);
    let second = site.to.with_number(&MUL, second, alpha)?;
    site.to.apply(op, &[first, second])
}

pub(super) fn power(site: &mut Site, exponent: f32) -> Result<usize> {
    let x = site.x()?;
    match exponent {
        1.0 => Ok(x),
        2.0 if site.to.node(x).code() == Code::ComplexMagnitude => {
            site.to.push(&COMPLEX_POWER, &[site.to.node(x).operands[0]], Attributes::NONE)
        }
        2.0 => site.to.apply(&MUL, &[x, x]),
        0.5 => site.to.apply(&SQRT, &[x]),
        -1.0 => site.to.number_with(&DIV, 1.0, x),
        -0.5 => site.to.apply(&SQRT, &[x]).and_then(|root| site.to.number_with(&DIV, 1.0, root)),
        _ => site.to.with_number(&POW, x, exponent),
    }
}

pub(super) fn tensor_power(site: &mut Site) -> Result<usize> {
    let operands = [site.x()?, site.floats("exponent")?];
    site.to.apply(&POW, &operands)
}

pub(super) fn logarithm(site: &mut Site, factor: f32) -> Result<usize> {
    let natural = unary(site, &LOG)?;
    site.to.with_number(&MUL, natural, factor)
}

/// What `1 + x` rounds off is added back, so a small `x` keeps its digits.
pub(super) fn log_one_plus(site: &mut Site) -> Result<usize> {
    let x = site.x()?;
    let sum = site.to.with_number(&ADD, x, 1.0)?;
    let kept = site.to.with_number(&SUB, sum, 1.0)?;
    let lost = site.to.apply(&SUB, &[x, kept])?;
    let share = site.to.apply(&DIV, &[lost, sum])?;
    let is_number = site.to.compare(share, Comparison::Equal, share)?;
    let share = site.to.or_number(is_number, share, 0.0)?;
    let terms = [site.to.apply(&LOG, &[sum])?, site.to.apply(&STOP_GRADIENT, &[share])?];
    site.to.apply(&ADD, &terms)
}

pub(super) fn sign(site: &mut Site) -> Result<usize> {
    let x = site.x()?;
    site.to.sign(x)
}

pub(super) fn gelu(site: &mut Site) -> Result<usize> {
    unary(site, if site.text("approximate") == Some("tanh") { &GELU_TANH } else { &GELU })
}

pub(super) fn leaky_relu(site: &mut Site) -> Result<usize> {
    let (x, slope) = (site.x()?, site.float("negative_slope")?);
    site.to.map(&LEAKY_RELU, &[x], LeakyRelu { slope }.words())
}

pub(super) fn prelu(site: &mut Site) -> Result<usize> {
    let (x, weight) = (site.x()?, site.node("weight")?);
    let slopes = site.to.along(weight, 1, site.to.rank(x))?;
    site.to.prelu(x, slopes)
}

pub(super) fn elu(site: &mut Site) -> Result<usize> {
    let (x, alpha) = (site.x()?, site.number_or("alpha", 1.673_263_242_354_377)? as f32);
    let (after, divisor, alpha) = match &*site.call.op {
        "selu" => (1.050_701, 1.0, alpha),
        "celu" if alpha > 0.0 => (alpha, alpha, 1.0),
        "elu" if site.float("input_scale")? == 1.0 => (site.float("scale")?, 1.0, alpha),
        _ => return Err(unsupported("it has an input scale, or an alpha below 0")),
    };
    site.to.scaled_elu(x, after, divisor, alpha)
}

pub(super) fn softplus(site: &mut Site) -> Result<usize> {
    let (x, beta, threshold) = (site.x()?, site.float("beta")?, site.float("threshold")?);
    site.to.softplus(x, beta, threshold)
}

pub(super) fn log_sigmoid(site: &mut Site) -> Result<usize> {
    let x = site.x()?;
    [&NEG, &SOFTPLUS, &NEG].into_iter().try_fold(x, |x, op| site.to.apply(op, &[x]))
}

pub(super) fn mish(site: &mut Site) -> Result<usize> {
    let x = site.x()?;
    site.to.mish(x)
}

pub(super) fn glu(site: &mut Site) -> Result<usize> {
    let x = site.x()?;
    let axis = site.axis(x, "dim")?;
    let half = site.to.shape(x)[axis] as isize / 2;
    let (values, gate) =
        (site.to.slice(x, axis, [0, half, 1])?, site.to.slice(x, axis, [half, 2 * half, 1])?);
    let gate = site.to.apply(&SIGMOID, &[gate])?;
    site.to.apply(&MUL, &[values, gate])
}

pub(super) fn clamp(site: &mut Site, [low, high]: [&str; 2]) -> Result<usize> {
    let x = site.x()?;
    if let (Ok(low), Ok(high)) = (site.number_or(low, f64::NEG_INFINITY), site.number_or(high, f64::INFINITY))
    {
        return site.to.clamp(x, [low as f32, high as f32]);
    }
    [(&MAXIMUM, low), (&MINIMUM, high)].into_iter().try_fold(x, |x, (op, name)| match site.given(name) {
        Some(_) => site.floats(name).and_then(|bound| site.to.apply(op, &[x, bound])),
        None => Ok(x),
    })
}

pub(super) fn along_axis(site: &mut Site, op: &'static Definition) -> Result<usize> {
    let x = site.x()?;
    let axis = site.axis(x, "dim")? as i32;
    site.to.push(op, &[x], Axis { axis }.words())
}

pub(super) fn compare(site: &mut Site, comparison: Comparison) -> Result<usize> {
    let (a, b) = (site.node(FIRST)?, site.node("other")?);
    site.to.compare(a, comparison, b)
}

fn truth(site: &mut Site, name: &str) -> Result<usize> {
    let x = site.node(name)?;
    if site.to.dtype(x) == DType::Bool { Ok(x) } else { site.to.compare_with(x, Comparison::NotEqual, 0.0) }
}

fn require_bools(site: &Site) -> Result<()> {
    if site.result_dtype()? == DType::Bool { Ok(()) } else { Err(unsupported("it is on integers")) }
}

/// `op` combines ones and zeros.
pub(super) fn logic(site: &mut Site, op: &'static Definition) -> Result<usize> {
    require_bools(site)?;
    let (a, b) = (truth(site, FIRST)?, truth(site, "other")?);
    let operands = [site.to.floats(a)?, site.to.floats(b)?];
    let result = site.to.apply(op, &operands)?;
    site.to.compare_with(result, Comparison::NotEqual, 0.0)
}

pub(super) fn not(site: &mut Site) -> Result<usize> {
    require_bools(site)?;
    let x = site.node(FIRST)?;
    site.to.compare_with(x, Comparison::Equal, 0.0)
}

pub(super) fn choose(site: &mut Site, [condition, a, b]: [&str; 3]) -> Result<usize> {
    let operands = [truth(site, condition)?, site.floats(a)?, site.floats(b)?];
    site.to.apply(&WHERE, &operands)
}

pub(super) fn cast(site: &mut Site) -> Result<usize> {
    let x = site.node(FIRST)?;
    let is_float = site.text("source") == Some("float32");
    match (site.to.dtype(x), site.result_dtype()?) {
        (_, DType::Bool) => truth(site, FIRST),
        (_, DType::F32) | (DType::Bool, DType::I32 | DType::I64) => site.x(),
        (own, wanted) if own == wanted || (!is_float && matches!(wanted, DType::I32 | DType::I64)) => Ok(x),
        (own, wanted) => Err(unsupported(format!("it goes from {own} to {wanted}"))),
    }
}

pub(super) fn reduce(site: &mut Site, op: &'static Definition) -> Result<usize> {
    let x = site.x()?;
    reduce_node(site, op, x)
}

fn reduce_node(site: &mut Site, op: &'static Definition, x: usize) -> Result<usize> {
    let (axes, keeps_axes) = (site.axes("dim")?, site.flag("keepdim")?);
    site.to.reduce(op, x, &axes, keeps_axes)
}

/// `max` or `min`: of two tensors, of all the elements, or along an axis with the places too.
pub(super) fn extreme(site: &mut Site, is_max: bool) -> Result<usize> {
    if site.given("other").is_some() {
        return binary(site, if is_max { &MAXIMUM } else { &MINIMUM });
    }
    if site.given("dim").is_some() {
        let places = place_of_extreme(site, is_max)?;
        site.others.push(places);
    }
    reduce(site, if is_max { &MAX } else { &MIN })
}

pub(super) fn place_of_extreme(site: &mut Site, is_max: bool) -> Result<usize> {
    let x = if is_max { site.x()? } else { unary(site, &NEG)? };
    let (mut shape, keeps_axes) = (site.to.shape(x).to_vec(), site.flag("keepdim")?);
    let (x, axis) = match site.given("dim") {
        Some(_) => (x, site.axis(x, "dim")?),
        None => (site.to.reshape(x, &[shape.iter().product()])?, 0),
    };
    let places = site.to.push(&ARGMAX, &[x], Axis { axis: axis as i32 }.words())?;
    match (site.given("dim"), keeps_axes) {
        (Some(_), true) => shape[axis] = 1,
        (Some(_), false) => _ = shape.remove(axis),
        (None, true) => shape.fill(1),
        (None, false) => shape.clear(),
    }
    site.to.reshape(places, &shape)
}

/// The variance or its root, and then the mean.
pub(super) fn spread(site: &mut Site, is_root: bool) -> Result<usize> {
    let correction = site.number_or("correction", site.number_or("unbiased", 1.0)?)?;
    if correction < 0.0 || correction != libm::trunc(correction) {
        return Err(unsupported(format!("its correction is {correction}")));
    }
    let (x, mean, axes, keeps_axes) =
        (site.x()?, reduce(site, &MEAN)?, site.axes("dim")?, site.flag("keepdim")?);
    site.others.push(mean);
    match is_root {
        true => site.to.standard_deviation(x, &axes, correction as usize, keeps_axes),
        false => site.to.variance(x, &axes, correction as usize, keeps_axes),
    }
}

pub(super) fn norm(site: &mut Site) -> Result<usize> {
    match site.number("ord")? {
        1.0 => unary(site, &ABS).and_then(|sizes| reduce_node(site, &SUM, sizes)),
        2.0 => power(site, 2.0)
            .and_then(|squares| reduce_node(site, &SUM, squares))
            .and_then(|sum| site.to.root(sum)),
        f64::INFINITY => unary(site, &ABS).and_then(|sizes| reduce_node(site, &MAX, sizes)),
        order => Err(unsupported(format!("its order is {order}"))),
    }
}

pub(super) fn log_sum_exp(site: &mut Site) -> Result<usize> {
    let (x, shape) = (site.x()?, site.result_shape()?);
    let result = site.to.log_sum_exp(x, site.to.axis_mask(x, &site.axes("dim")?)?.into())?;
    site.to.reshape(result, shape)
}
