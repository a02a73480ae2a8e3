//! Conversions, arithmetic and activation functions.

use super::importer::Importer;
use super::schema::Operator;
use crate::DType;
use crate::graph::op::{Attributes, Definition, Named};
use crate::host::error::{Result, unsupported};
use crate::ops::Quantization;
use crate::ops::activations::{ELU, HARD_SWISH, LEAKY_RELU};
use crate::ops::attributes::{Elu, LeakyRelu};
use crate::ops::binary::{MAXIMUM, MINIMUM, MUL, POW, SUB};
use crate::ops::cast::CAST;
use crate::ops::quantized::convert::DEQUANTIZE;
use std::format;
use std::vec::Vec;

const INFINITY: f32 = f32::INFINITY;

/// The values that the fused activation in this field of the options lets through.
pub(super) fn fused_range(operator: &Operator, field: u16) -> Result<[f32; 2]> {
    match operator.options.number(field, 0u8)? {
        0 => Ok([-INFINITY, INFINITY]),
        1 => Ok([0.0, INFINITY]),
        2 => Ok([-1.0, 1.0]),
        3 => Ok([0.0, 6.0]),
        other => Err(unsupported(format!("its fused activation is number {other}, and not a ReLU"))),
    }
}

pub(super) fn integer_bounds(range: [f32; 2], Quantization { scale, zero_point }: Quantization) -> [i8; 2] {
    range.map(|bound| (libm::roundf(bound / scale) + zero_point as f32) as i8)
}

pub(super) fn quantize(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (x, result) = (to.operand(operator, 0)?, to.result(operator)?);
    let (wanted, dtype) = (result.quantization()?, result.dtype()?);
    let result = match to.builder.dtype(x) {
        DType::F32 => to.builder.quantize(x, wanted, dtype)?,
        _ => to.builder.requantize(x, to.input(operator, 0)?.quantization()?, wanted, dtype)?,
    };
    to.give(operator, result)
}

pub(super) fn dequantize(to: &mut Importer, operator: &Operator) -> Result<()> {
    let tensor = to.input(operator, 0)?;
    if tensor.is_constant() {
        return to.define_dequantized(operator.output()?, operator.input(0)?);
    }
    let x = to.operand(operator, 0)?;
    let result = match tensor.dtype()? {
        DType::F16 => to.builder.push(&CAST, &[x], Attributes::NONE)?,
        _ => to.builder.scaled(&DEQUANTIZE, x, tensor.quantization()?)?,
    };
    to.give(operator, result)
}

pub(super) fn cast(to: &mut Importer, operator: &Operator) -> Result<()> {
    let mut x = to.operand(operator, 0)?;
    if to.builder.dtype(x) != to.result(operator)?.dtype()? {
        x = to.builder.push(&CAST, &[x], Attributes::NONE)?;
    }
    to.give(operator, x)
}

/// An f32 op on as many inputs as it takes.
fn apply(to: &mut Importer, operator: &Operator, op: &'static Definition) -> Result<usize> {
    let operands = (0..op.arity[0].into()).map(|position| to.operand(operator, position));
    let operands: Vec<usize> = operands.collect::<Result<_>>()?;
    to.builder.apply(op, &operands)
}

pub(super) fn plain(to: &mut Importer, operator: &Operator, op: &'static Definition) -> Result<()> {
    let result = apply(to, operator, op)?;
    to.give(operator, result)
}

pub(super) fn float_arithmetic(
    to: &mut Importer,
    operator: &Operator,
    op: &'static Definition,
) -> Result<()> {
    let result = apply(to, operator, op)?;
    let result = to.builder.clamp(result, fused_range(operator, 0)?)?;
    to.give(operator, result)
}

pub(super) fn arithmetic(
    to: &mut Importer,
    operator: &Operator,
    float: &'static Definition,
    quantized: &'static Definition,
) -> Result<()> {
    let operands = [to.operand(operator, 0)?, to.operand(operator, 1)?];
    if !to.is_int8(operands[0]) {
        return float_arithmetic(to, operator, float);
    }
    let ([a, result], b) = (to.scales(operator)?, to.input(operator, 1)?.quantization()?);
    let bounds = integer_bounds(fused_range(operator, 0)?, result);
    let result = to.builder.quantized_pair(quantized, operands, [a, b, result], bounds)?;
    to.give(operator, result)
}

/// On i8, one operand is a number, and the integers are compared as they are.
pub(super) fn extreme(to: &mut Importer, operator: &Operator, is_maximum: bool) -> Result<()> {
    if to.input(operator, 0)?.dtype()? != DType::I8 {
        return plain(to, operator, if is_maximum { &MAXIMUM } else { &MINIMUM });
    }
    let position = usize::from(to.input(operator, 1)?.number().is_ok());
    let (x, number) = (to.operand(operator, 1 - position)?, to.input(operator, position)?.number()? as i8);
    let bounds = if is_maximum { [number, i8::MAX] } else { [i8::MIN, number] };
    let result = to.builder.quantized_clamp(x, [to.result(operator)?.quantization()?; 2], bounds)?;
    to.give(operator, result)
}

pub(super) fn clamp(to: &mut Importer, operator: &Operator, range: [f32; 2]) -> Result<()> {
    let x = to.operand(operator, 0)?;
    let result = if to.is_int8(x) {
        let scales = to.scales(operator)?;
        to.builder.quantized_clamp(x, scales, integer_bounds(range, scales[1]))?
    } else {
        to.builder.clamp(x, range)?
    };
    to.give(operator, result)
}

/// TFLite Micro keeps the input's integers, whatever scale the result declares.
pub(super) fn relu6(to: &mut Importer, operator: &Operator) -> Result<()> {
    let x = to.operand(operator, 0)?;
    if !to.is_int8(x) {
        return clamp(to, operator, [0.0, 6.0]);
    }
    let scale = to.input(operator, 0)?.quantization()?;
    let result = to.builder.quantized_clamp(x, [scale; 2], integer_bounds([0.0, 6.0], scale))?;
    to.give(operator, result)
}

pub(super) fn leaky_relu(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (x, slope) = (to.operand(operator, 0)?, operator.options.number(0, 0.0)?);
    let result = if to.is_int8(x) {
        to.builder.quantized_leaky_relu(x, to.scales(operator)?, slope)?
    } else {
        to.builder.map(&LEAKY_RELU, &[x], LeakyRelu { slope }.words())?
    };
    to.give(operator, result)
}

pub(super) fn hard_swish(to: &mut Importer, operator: &Operator) -> Result<()> {
    let x = to.operand(operator, 0)?;
    let result = if to.is_int8(x) {
        to.builder.quantized_hard_swish(x, to.scales(operator)?)?
    } else {
        to.builder.apply(&HARD_SWISH, &[x])?
    };
    to.give(operator, result)
}

/// The logistic function or tanh.
pub(super) fn squash(
    to: &mut Importer,
    operator: &Operator,
    float: &'static Definition,
    quantized: &'static Definition,
) -> Result<()> {
    let x = to.operand(operator, 0)?;
    if !to.is_int8(x) {
        return plain(to, operator, float);
    }
    let result = to.builder.scaled(quantized, x, to.input(operator, 0)?.quantization()?)?;
    to.give(operator, result)
}

pub(super) fn elu(to: &mut Importer, operator: &Operator) -> Result<()> {
    let x = to.operand(operator, 0)?;
    let result = to.builder.map(&ELU, &[x], Elu { alpha: 1.0 }.words())?;
    to.give(operator, result)
}

pub(super) fn prelu(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (x, slopes) = (to.operand(operator, 0)?, to.operand(operator, 1)?);
    let result = to.builder.prelu(x, slopes)?;
    to.give(operator, result)
}

pub(super) fn rsqrt(to: &mut Importer, operator: &Operator) -> Result<()> {
    let x = to.operand(operator, 0)?;
    let result = to.builder.with_number(&POW, x, -0.5)?;
    to.give(operator, result)
}

pub(super) fn square(to: &mut Importer, operator: &Operator) -> Result<()> {
    let x = to.operand(operator, 0)?;
    let result = to.builder.apply(&MUL, &[x, x])?;
    to.give(operator, result)
}

pub(super) fn squared_difference(to: &mut Importer, operator: &Operator) -> Result<()> {
    let difference = apply(to, operator, &SUB)?;
    let result = to.builder.apply(&MUL, &[difference, difference])?;
    to.give(operator, result)
}
