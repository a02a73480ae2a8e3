//! Operators that move elements, and compute nothing.

use super::{Importer, Node, Several, Value};
use crate::DType;
use crate::graph::op::Named;
use crate::host::builder::compose::Border;
use crate::host::error::{Result, malformed, unsupported};
use crate::host::import::onnx::values::{axis, axis_mask, count, length, require_rank};
use crate::ops::attributes::Select;
use crate::ops::views::SELECT;
use std::vec::Vec;
use std::{format, vec};

pub(super) fn identity<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    to.input(node, 0)
}

pub(super) fn dropout<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    match to.number(node, 2, "training_mode")? {
        None | Some(0.0) => to.input(node, 0),
        Some(_) => Err(unsupported("training_mode=1")),
    }
}

/// The condition must fold, as one on a shape does.
pub(super) fn branch<'a>(to: &mut Importer<'a>, node: &'a Node) -> Several {
    let condition = to.number(node, 0, "the condition")?.ok_or_else(|| malformed("it has no condition"))?;
    to.inline(node.graph(if condition != 0.0 { "then_branch" } else { "else_branch" })?)
}

pub(super) fn reshape<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, wanted) = (to.input(node, 0)?, to.short_list(node, 1, "shape")?);
    let (from, copies) = (to.shape(&x), !node.flag("allowzero", false)?);
    let lengths = wanted.iter().enumerate().map(|(axis, &wanted)| match (wanted, from.get(axis)) {
        (0, Some(&length)) if copies => Ok(length),
        (-1, _) => Ok(1),
        _ => length(wanted),
    });
    let mut shape = lengths.collect::<Result<Vec<_>>>()?;
    if let Some(open) = wanted.iter().position(|&length| length == -1) {
        shape[open] = count(&from).checked_div(count(&shape)).unwrap_or(0);
    }
    to.reshape(&x, &shape)
}

pub(super) fn flatten<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, cut) = (to.input(node, 0)?, node.integer("axis", 1)?);
    let shape = to.shape(&x);
    let (rows, columns) =
        shape.split_at(if cut == shape.len() as i64 { shape.len() } else { axis(cut, shape.len())? });
    to.reshape(&x, &[count(rows), count(columns)])
}

pub(super) fn squeeze<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let x = to.input(node, 0)?;
    let from = to.shape(&x);
    let mask = to.list(node, 1, "axes")?.map(|axes| axis_mask(&axes, from.len())).transpose()?;
    let stays = |&axis: &usize| mask.map_or(from[axis] != 1, |mask| mask >> axis & 1 == 0);
    to.reshape(&x, &(0..from.len()).filter(stays).map(|axis| from[axis]).collect::<Vec<_>>())
}

pub(super) fn unsqueeze<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, axes) = (to.input(node, 0)?, to.short_list(node, 1, "axes")?);
    let mut shape = to.shape(&x);
    let rank = shape.len() + axes.len();
    let mask = axis_mask(&axes, rank)?;
    if mask.count_ones() as usize != axes.len() {
        return Err(malformed(format!("the axes {axes:?} repeat")));
    }
    (0..rank).filter(|axis| mask >> axis & 1 != 0).for_each(|axis| shape.insert(axis, 1));
    to.reshape(&x, &shape)
}

pub(super) fn transpose<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let mut x = to.input(node, 0)?;
    let layout = to.layout(&x);
    let order: Vec<i32> = match node.integers("perm")? {
        Some(axes) if axes.len() != layout.rank() => return Err(malformed("perm must list each axis")),
        Some(axes) => {
            axes.iter().map(|&listed| Ok(axis(listed, axes.len())? as i32)).collect::<Result<_>>()?
        }
        None => (0..layout.rank() as i32).rev().collect(),
    };
    // A layer's weights keep their name and their shape.
    if layout.dtype() == DType::F32 && layout.rank() == 2 && layout.is_dense() && !layout.is_empty() {
        x = to.node(&x)?.into();
    }
    to.permute(&x, &order)
}

pub(super) fn expand<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (x, wanted) = (to.input(node, 0)?, to.short_list(node, 1, "shape")?);
    let (from, mut shape) = (to.shape(&x), wanted.into_iter().map(length).collect::<Result<Vec<_>>>()?);
    shape.splice(..0, vec![1; from.len().saturating_sub(shape.len())]);
    for (length, &own) in shape.iter_mut().rev().zip(from.iter().rev()).filter(|(length, _)| **length == 1) {
        *length = own;
    }
    to.expand(&x, &shape)
}

pub(super) fn tile<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (mut x, repeats) = (to.input(node, 0)?, to.short_list(node, 1, "repeats")?);
    if repeats.len() != to.layout(&x).rank() {
        return Err(malformed("repeats must have a count for each axis"));
    }
    for (axis, repeats) in repeats.into_iter().enumerate().filter(|&(_, repeats)| repeats != 1) {
        let (mut shape, mut whole) = (to.shape(&x), to.shape(&x));
        whole[axis] = length(repeats.saturating_mul(shape[axis] as i64))?;
        if shape[axis] != 1 {
            shape.insert(axis, 1);
            x = to.reshape(&x, &shape)?;
        }
        shape[axis] = length(repeats)?;
        x = to.expand(&x, &shape)?;
        x = to.reshape(&x, &whole)?;
    }
    Ok(x)
}

pub(super) fn slice<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let mut x = to.input(node, 0)?;
    let (starts, ends) = (to.short_list(node, 1, "starts")?, to.short_list(node, 2, "ends")?);
    let axes = to.list(node, 3, "axes")?.unwrap_or_else(|| (0..starts.len() as i64).collect());
    let steps = to.list(node, 4, "steps")?.unwrap_or_else(|| vec![1; starts.len()]);
    if [&ends, &axes, &steps].iter().any(|list| list.len() != starts.len()) || steps.contains(&0) {
        return Err(malformed("each axis needs a start, an end and a step that is not 0"));
    }
    for (index, &listed) in axes.iter().enumerate() {
        let shape = to.shape(&x);
        let axis = axis(listed, shape.len())?;
        let length = shape[axis] as i64;
        let [start, end] =
            [starts[index], ends[index]].map(|place| if place < 0 { place + length } else { place });
        let step = steps[index].clamp(-length.max(1), length.max(1));
        let range = match step {
            1.. => [start.clamp(0, length), end.clamp(0, length), step],
            // To go on past index 0, a Python slice needs an end that is before the start from either side.
            _ => [start.min(length).max(0), if end < 0 { -length - 1 } else { end.min(length) }, step],
        };
        x = to.slice(&x, axis, range.map(|number| number as isize))?;
    }
    Ok(x)
}

pub(super) fn split<'a>(to: &mut Importer<'a>, node: &'a Node) -> Several {
    let x = to.input(node, 0)?;
    let shape = to.shape(&x);
    let (axis, parts) = (axis(node.integer("axis", 0)?, shape.len())?, node.outputs.len().max(1));
    let (total, each) = (shape[axis], shape[axis].div_ceil(parts));
    let lengths = match to.list(node, 1, "split")? {
        Some(lengths) => lengths.into_iter().map(length).collect::<Result<Vec<_>>>()?,
        None => (0..parts).map(|part| each.min(total.saturating_sub(part * each))).collect(),
    };
    if lengths.len() != parts || lengths.iter().sum::<usize>() != total {
        return Err(malformed(format!("its {parts} parts do not add up to {total}")));
    }
    let mut end = 0;
    let part = |length: usize| {
        end += length as isize;
        to.slice(&x, axis, [end - length as isize, end, 1]).map(Some)
    };
    lengths.into_iter().map(part).collect()
}

pub(super) fn concat<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let parts = to.inputs(node)?;
    to.concat(&parts, axis(node.integer("axis", 0)?, to.layout(&parts[0]).rank())?)
}

/// One index of an axis, without that axis.
pub(super) fn select(to: &mut Importer, x: &Value, axis: usize, index: usize) -> Result<Value> {
    to.view(x, &SELECT, Select { axis: axis as i32, index: index as isize }.words())
}

/// `DepthToSpace` with `spreads`, and otherwise `SpaceToDepth`.
pub(super) fn blocks<'a>(to: &mut Importer<'a>, node: &'a Node, spreads: bool) -> Result<Value> {
    let (x, size) = (to.input(node, 0)?, node.count("blocksize")?);
    let [batch, channels, height, width] = to.shape(&x)[..] else { return Err(malformed("it needs 4 axes")) };
    let (area, is_depth_first) = (size.saturating_mul(size), node.text("mode", "DCR")? == "DCR");
    let (depth, rows, columns) = (channels / area, height / size, width / size);
    let (parts, order) = match (spreads, is_depth_first) {
        (true, true) => ([batch, size, size, depth, height, width], [0, 3, 4, 1, 5, 2]),
        (true, false) => ([batch, depth, size, size, height, width], [0, 1, 4, 2, 5, 3]),
        (false, true) => ([batch, channels, rows, size, columns, size], [0, 3, 5, 1, 2, 4]),
        (false, false) => ([batch, channels, rows, size, columns, size], [0, 1, 3, 5, 2, 4]),
    };
    let x = to.reshape(&x, &parts)?;
    let x = to.permute(&x, &order)?;
    let shape = match spreads {
        true => [batch, depth, height.saturating_mul(size), width.saturating_mul(size)],
        false => [batch, channels.saturating_mul(area), rows, columns],
    };
    to.reshape(&x, &shape)
}

pub(super) fn pad<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let (mut x, pads) = (to.operand(node, 0)?, to.short_list(node, 1, "pads")?);
    let (rank, value) = (to.builder.rank(x), to.number(node, 2, "constant_value")?.unwrap_or(0.0));
    let axes = to.list(node, 3, "axes")?.unwrap_or_else(|| (0..rank as i64).collect());
    require_rank(axes.len())?;
    if pads.len() != 2 * axes.len() {
        return Err(malformed("pads must have two lengths for each axis"));
    }
    for (index, &listed) in axes.iter().enumerate() {
        let (axis, sides) = (axis(listed, rank)?, [pads[index], pads[axes.len() + index]]);
        let [before, after] = sides.map(|side| length(side.min(0).saturating_neg()));
        if sides.iter().any(|&side| side < 0) {
            let end = to.builder.shape(x)[axis].saturating_sub(after?);
            let kept = to.slice(&x.into(), axis, [before? as isize, end as isize, 1])?;
            x = to.node(&kept)?;
        }
        let added = [length(sides[0].max(0))?, length(sides[1].max(0))?];
        x = match node.text("mode", "constant")? {
            "reflect" => to.builder.extend(x, axis, added, Border::Reflect)?,
            "edge" => to.builder.extend(x, axis, added, Border::Replicate)?,
            "wrap" => to.builder.extend(x, axis, added, Border::Wrap)?,
            _ => to.builder.pad(x, axis, added, value as f32)?,
        };
    }
    Ok(x.into())
}
