//! Operators that only move elements. The result's declared shape adds and drops axes of length 1.

use super::elementwise::fused_range;
use super::importer::Importer;
use super::schema::Operator;
use crate::host::error::{Result, malformed, unsupported};
use crate::{DType, MAX_RANK};
use std::format;
use std::vec;
use std::vec::Vec;

const WHOLE_REVERSED: [isize; 3] = [isize::MAX, isize::MIN, -1];

pub(super) fn reshape(to: &mut Importer, operator: &Operator) -> Result<()> {
    let x = to.operand(operator, 0)?;
    to.give(operator, x)
}

pub(super) fn transpose(to: &mut Importer, operator: &Operator) -> Result<()> {
    let x = to.operand(operator, 0)?;
    let result = to.builder.permute(x, &to.input(operator, 1)?.integers()?)?;
    to.give(operator, result)
}

pub(super) fn reverse(to: &mut Importer, operator: &Operator) -> Result<()> {
    let mut x = to.operand(operator, 0)?;
    for axis in to.input(operator, 1)?.integers()? {
        x = to.builder.slice(x, to.builder.axis(x, axis)?, WHOLE_REVERSED)?;
    }
    to.give(operator, x)
}

pub(super) fn slice(to: &mut Importer, operator: &Operator) -> Result<()> {
    let mut x = to.operand(operator, 0)?;
    let rank = to.builder.rank(x);
    let (starts, sizes) = (to.input(operator, 1)?.exactly(rank)?, to.input(operator, 2)?.exactly(rank)?);
    for (axis, (start, size)) in starts.into_iter().zip(sizes).enumerate() {
        let stop = if size == -1 { i32::MAX } else { start.saturating_add(size) };
        x = to.builder.slice(x, axis, [start as isize, stop as isize, 1])?;
    }
    to.give(operator, x)
}

pub(super) fn strided_slice(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (mut x, starts) = (to.operand(operator, 0)?, to.input(operator, 1)?.integers()?);
    let (count, rank) = (starts.len(), to.builder.rank(x));
    let (stops, steps) = (to.input(operator, 2)?.exactly(count)?, to.input(operator, 3)?.exactly(count)?);
    let [open_starts, open_stops, ellipses, new_axes, picks] =
        [0, 1, 2, 3, 4].map(|field| operator.options.number(field, 0u32));
    let (open_starts, open_stops, ellipses, new_axes, picks) =
        (open_starts?, open_stops?, ellipses?, new_axes?, picks?);
    let has = |mask: u32, entry: usize| mask.checked_shr(entry as u32).is_some_and(|bits| bits & 1 != 0);
    let entries: Vec<usize> = (0..count).filter(|&entry| !has(ellipses | new_axes, entry)).collect();
    if entries.len() > rank {
        return Err(malformed(format!("it slices {} axes of {rank}", entries.len())));
    }
    for (place, &entry) in entries.iter().enumerate() {
        let follows_ellipsis = (0..entry).any(|earlier| has(ellipses, earlier));
        let axis = if follows_ellipsis { place + rank - entries.len() } else { place };
        let (open, step) =
            (if steps[entry] < 0 { WHOLE_REVERSED } else { [0, isize::MAX, 1] }, steps[entry] as isize);
        let start = if has(open_starts, entry) { open[0] } else { starts[entry] as isize };
        let is_relative = operator.options.flag(5)?;
        let stop = stops[entry].saturating_add(if is_relative { starts[entry] } else { 0 }) as isize;
        let range = match (has(picks, entry), has(open_stops, entry)) {
            (true, _) => [start, if start == -1 { isize::MAX } else { start.saturating_add(1) }, 1],
            (false, true) => [start, open[1], step],
            (false, false) => [start, stop, step],
        };
        x = to.builder.slice(x, axis, range)?;
    }
    to.give(operator, x)
}

/// Gives the results consecutive parts of `x`. The parts of length -1 share what the others leave.
fn cut(to: &mut Importer, operator: &Operator, x: usize, axis: i32, lengths: &[i32]) -> Result<()> {
    let axis = to.builder.axis(x, axis)?;
    let whole = to.builder.shape(x)[axis];
    let given = lengths.iter().fold(0usize, |sum, &length| sum.saturating_add(length.max(0) as usize));
    let open = lengths.iter().filter(|&&length| length < 0).count();
    let Some(rest) = whole.checked_sub(given).filter(|rest| rest.is_multiple_of(open)) else {
        return Err(malformed(format!("its results do not divide an axis of {whole}")));
    };
    let mut start = 0;
    for (&output, &length) in operator.outputs.iter().zip(lengths) {
        let stop = start + if length < 0 { (rest / open) as isize } else { length as isize };
        let part = to.builder.slice(x, axis, [start, stop, 1])?;
        to.define(output, part)?;
        start = stop;
    }
    Ok(())
}

pub(super) fn split(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (x, axis) = (to.operand(operator, 1)?, to.input(operator, 0)?.exactly(1)?[0]);
    cut(to, operator, x, axis, &vec![-1; operator.outputs.len()])
}

pub(super) fn split_unevenly(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (x, axis) = (to.operand(operator, 0)?, to.input(operator, 2)?.exactly(1)?[0]);
    cut(to, operator, x, axis, &to.input(operator, 1)?.exactly(operator.outputs.len())?)
}

pub(super) fn unpack(to: &mut Importer, operator: &Operator) -> Result<()> {
    let x = to.operand(operator, 0)?;
    cut(to, operator, x, operator.options.number(1, 0)?, &vec![1; operator.outputs.len()])
}

/// TFLite Micro refuses parts whose scale is not the result's. Here they are requantised.
pub(super) fn concatenation(to: &mut Importer, operator: &Operator) -> Result<()> {
    if fused_range(operator, 1)?[0].is_finite() {
        return Err(unsupported("it has a fused activation"));
    }
    let (mut parts, result) = (Vec::new(), to.result(operator)?);
    for position in 0..operator.inputs.len() {
        let mut part = to.operand(operator, position)?;
        if to.is_int8(part) {
            let from = to.input(operator, position)?.quantization()?;
            part = to.builder.requantize(part, from, result.quantization()?, DType::I8)?;
        }
        parts.push(part);
    }
    let result = to.builder.concat(&parts, operator.options.number(0, 0)?)?;
    to.give(operator, result)
}

pub(super) fn pack(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (mut parts, axis) = (Vec::new(), operator.options.number(1, 0)?);
    for position in 0..operator.inputs.len() {
        let part = to.operand(operator, position)?;
        let mut shape = to.builder.shape(part).to_vec();
        let place = if axis < 0 { i64::from(axis) + shape.len() as i64 + 1 } else { axis.into() };
        if !(0..=shape.len() as i64).contains(&place) || shape.len() == MAX_RANK {
            return Err(malformed(format!("the shape {shape:?} can have no new axis {axis}")));
        }
        shape.insert(place as usize, 1);
        parts.push(to.builder.reshape(part, &shape)?);
    }
    let result = to.builder.concat(&parts, axis)?;
    to.give(operator, result)
}

pub(super) fn pad(to: &mut Importer, operator: &Operator) -> Result<()> {
    let mut x = to.operand(operator, 0)?;
    let sides = to.input(operator, 1)?.exactly(2 * to.builder.rank(x))?;
    let value = match operator.optional(2) {
        Some(value) => to.source(value).number()?,
        None if to.is_int8(x) => to.result(operator)?.quantization()?.zero_point as f32,
        None => 0.0,
    };
    if sides.iter().any(|&side| side < 0) {
        return Err(malformed(format!("its padding is {sides:?}")));
    }
    // The rows and columns come last, where a convolution can take them over.
    let mut axes: Vec<usize> = (0..sides.len() / 2).collect();
    axes.sort_by_key(|axis| matches!(axis, 1 | 2));
    for axis in axes {
        x = to.builder.pad(x, axis, [0, 1].map(|side| sides[2 * axis + side] as usize), value)?;
    }
    to.give(operator, x)
}
