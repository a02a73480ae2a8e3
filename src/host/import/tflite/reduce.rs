//! Operators that look along axes. Ours keep those axes, and the result's declared shape drops them.

use super::importer::Importer;
use super::schema::Operator;
use crate::DType;
use crate::graph::op::{Definition, Named};
use crate::host::error::{Result, unsupported};
use crate::ops::attributes::{Axis, QuantizedSoftmax, Reduction};
use crate::ops::binary::MUL;
use crate::ops::quantized::pool::{QUANTIZED_MAX_POOL2D, pool_attributes};
use crate::ops::quantized::reduce::{ARGMAX, QUANTIZED_SOFTMAX};
use crate::ops::reduce::{MAX, MEAN};
use crate::ops::softmax::{LOG_SOFTMAX, SOFTMAX};
use crate::ops::{Quantization, QuantizedWindow};

/// The first input, and a bit for each axis that the second lists.
fn operand_and_axes(to: &mut Importer, operator: &Operator) -> Result<(usize, usize)> {
    let (x, axes) = (to.operand(operator, 0)?, to.input(operator, 1)?.integers()?);
    axes.into_iter().try_fold((x, 0), |(x, mask), axis| Ok((x, mask | 1 << to.builder.axis(x, axis)?)))
}

pub(super) fn floats(to: &mut Importer, operator: &Operator, op: &'static Definition) -> Result<()> {
    let (x, axes) = operand_and_axes(to, operator)?;
    let result = to.builder.push(op, &[x], Reduction { axes, correction: 0 }.words())?;
    to.give(operator, result)
}

pub(super) fn mean(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (x, axes) = operand_and_axes(to, operator)?;
    if !to.is_int8(x) {
        return floats(to, operator, &MEAN);
    }
    let result = to.builder.quantized_mean(x, to.scales(operator)?, axes)?;
    to.give(operator, result)
}

/// On i8 it is a max pooling for each axis.
pub(super) fn max(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (mut x, axes) = operand_and_axes(to, operator)?;
    if !to.is_int8(x) {
        return floats(to, operator, &MAX);
    }
    let mut shape = to.builder.shape(x).to_vec();
    for axis in (0..shape.len()).filter(|axis| axes >> axis & 1 != 0) {
        let length = core::mem::replace(&mut shape[axis], 1);
        let rows = u16::try_from(length).map_err(|_| unsupported("an axis is longer than 65535"))?;
        x = to
            .builder
            .reshape(x, &[shape[..axis].iter().product(), length, 1, shape[axis..].iter().product()])?;
        let attributes = pool_attributes([rows, 1], &QuantizedWindow::default(), [i8::MIN, i8::MAX]);
        x = to.builder.push(&QUANTIZED_MAX_POOL2D, &[x], attributes)?;
    }
    let [from, declared] = to.scales(operator)?;
    let result = to.builder.requantize(x, from, declared, DType::I8)?;
    to.give(operator, result)
}

pub(super) fn softmax(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (x, beta) = (to.operand(operator, 0)?, operator.options.number(0, 0.0)?);
    let result = if to.is_int8(x) {
        let [from, declared] = to.scales(operator)?;
        let attributes = QuantizedSoftmax { x_scale: from.scale, beta };
        let result = to.builder.push(&QUANTIZED_SOFTMAX, &[x], attributes.words())?;
        to.builder.requantize(result, Quantization::PROBABILITY, declared, DType::I8)?
    } else {
        let x = to.builder.with_number(&MUL, x, beta)?;
        to.builder.push(&SOFTMAX, &[x], Axis { axis: -1 }.words())?
    };
    to.give(operator, result)
}

pub(super) fn log_softmax(to: &mut Importer, operator: &Operator) -> Result<()> {
    let x = to.operand(operator, 0)?;
    let result = to.builder.push(&LOG_SOFTMAX, &[x], Axis { axis: -1 }.words())?;
    to.give(operator, result)
}

pub(super) fn argmax(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (x, axis) = (to.operand(operator, 0)?, to.input(operator, 1)?.exactly(1)?[0]);
    let result = to.builder.push(&ARGMAX, &[x], Axis { axis }.words())?;
    to.give(operator, result)
}
