//! Views, joins, padding and lookups.

use super::site::{FIRST, Site};
use crate::DType;
use crate::graph::op::{Attributes, Named};
use crate::host::builder::compose::Border;
use crate::host::error::{Result, unsupported};
use crate::ops::Comparison;
use crate::ops::attributes::{Axis, Windows};
use crate::ops::lookup::{GATHER, INDEX_SELECT};
use crate::ops::views::{FLIP, STOP_GRADIENT, WINDOWS};
use std::vec::Vec;

pub(super) fn reshape(site: &mut Site) -> Result<usize> {
    let (x, shape) = (site.node(FIRST)?, site.result_shape()?);
    site.to.reshape(x, shape)
}

pub(super) fn detach(site: &mut Site) -> Result<usize> {
    let x = site.node(FIRST)?;
    site.to.apply(&STOP_GRADIENT, &[x])
}

pub(super) fn permute(site: &mut Site) -> Result<usize> {
    let (x, axes) = (site.node(FIRST)?, site.axes("dims")?);
    site.to.permute(x, &axes)
}

/// Without axes, it swaps the last two.
pub(super) fn transpose(site: &mut Site) -> Result<usize> {
    let x = site.node(FIRST)?;
    let axis = |names: [&str; 2], default| {
        Ok::<_, crate::host::FileError>(site.number_or(names[0], site.number_or(names[1], default)?)? as i32)
    };
    let axes = [axis(["dim0", "axis0"], -2.0)?, axis(["dim1", "axis1"], -1.0)?];
    if site.to.rank(x) < 2 { Ok(x) } else { site.to.transpose(x, axes) }
}

pub(super) fn slice(site: &mut Site) -> Result<usize> {
    let x = site.node(FIRST)?;
    let (axis, start) = (site.axis(x, "dim")?, site.number_or("start", 0.0)? as isize);
    let end = match site.size("length") {
        Ok(length) => start.rem_euclid(site.to.shape(x)[axis] as isize) + length as isize,
        Err(_) => site.number_or("end", f64::INFINITY)? as isize,
    };
    let step = site.number_or("step", 1.0)? as isize;
    site.to.slice(x, axis, [start, end, step])
}

pub(super) fn select(site: &mut Site) -> Result<usize> {
    let x = site.node(FIRST)?;
    let (axis, index) = (site.axis(x, "dim")?, site.number("index")? as isize);
    site.to.select(x, axis, index)
}

pub(super) fn split(site: &mut Site) -> Result<usize> {
    let x = site.node(FIRST)?;
    let axis = site.axis(x, "dim")?;
    let (length, count) = (site.to.shape(x)[axis], site.call.results.len());
    let sizes = match &*site.call.op {
        "unbind" => {
            let parts =
                (0..count).map(|index| site.to.select(x, axis, index as isize)).collect::<Result<_>>()?;
            return site.give_all(parts);
        }
        "chunk" => std::vec![length.div_ceil(site.size("chunks")?.max(1)) as f64],
        "split" => site.numbers("split_size")?,
        _ => site.numbers("split_sizes")?,
    };
    let mut end = 0;
    let parts = sizes.iter().cycle().take(count).map(|&size| {
        end += size as isize;
        site.to.slice(x, axis, [end - size as isize, end, 1])
    });
    let parts = parts.collect::<Result<_>>()?;
    site.give_all(parts)
}

pub(super) fn join(site: &mut Site) -> Result<usize> {
    let (mut parts, axis) = (site.nodes(FIRST)?, site.number("dim")? as i32);
    let axis = axis.rem_euclid(site.result_shape()?.len() as i32);
    for part in &mut parts {
        *part = site.to.floats(*part)?;
        if site.call.op == "stack" {
            *part = site.to.unsqueeze(*part, axis as usize)?;
        }
    }
    site.to.concat(&parts, axis)
}

pub(super) fn broadcast(site: &mut Site, name: &str) -> Result<usize> {
    let (mut x, shape) = (site.node(name)?, site.result_shape()?);
    if site.result_dtype()? == DType::F32 {
        x = site.to.floats(x)?;
    }
    site.to.broadcast(x, shape)
}

pub(super) fn broadcast_all(site: &mut Site) -> Result<usize> {
    let (parts, results) = (site.nodes(FIRST)?, &site.call.results);
    let shape = results.iter().flatten().next().map_or(&[][..], |(_, shape)| shape);
    let parts = parts.into_iter().map(|part| site.to.broadcast(part, shape)).collect::<Result<_>>()?;
    site.give_all(parts)
}

/// A copy with one index or one range of an axis replaced, which is what writing to a view becomes.
pub(super) fn replace_part(site: &mut Site) -> Result<usize> {
    let (x, mut part) = (site.x()?, site.floats("src")?);
    let axis = site.axis(x, "dim")?;
    if site.given("index").is_some() {
        part = site.to.unsqueeze(part, axis)?;
    } else if site.number("step")? != 1.0 {
        return Err(unsupported("it writes to a slice with a step"));
    }
    let (length, start) =
        (site.to.shape(x)[axis] as isize, site.number_or("index", site.number_or("start", 0.0)?)? as isize);
    let start = if start < 0 { (start + length).max(0) } else { start };
    let (end, mut parts) = (start + site.to.shape(part)[axis] as isize, std::vec![part]);
    if start > 0 {
        parts.insert(0, site.to.slice(x, axis, [0, start, 1])?);
    }
    if end < length {
        parts.push(site.to.slice(x, axis, [end, length, 1])?);
    }
    site.to.concat(&parts, axis as i32)
}

pub(super) fn repeat(site: &mut Site) -> Result<usize> {
    let (mut x, shape) = (site.node(FIRST)?, site.result_shape()?);
    while site.to.rank(x) < shape.len() {
        x = site.to.unsqueeze(x, 0)?;
    }
    for (axis, &length) in shape.iter().enumerate() {
        let own = site.to.shape(x)[axis];
        if own != 1 && own != length {
            x = site.to.pick(x, axis, &[length], |place| place % own)?;
        }
    }
    site.to.broadcast(x, shape)
}

pub(super) fn repeat_each(site: &mut Site) -> Result<usize> {
    let (x, count) = (site.x()?, site.size("repeats")?);
    let axis = site.axis(x, "dim")?;
    let length = site.result_shape()?[axis];
    site.to.pick(x, axis, &[length], |place| place / count)
}

pub(super) fn flip(site: &mut Site) -> Result<usize> {
    let x = site.node(FIRST)?;
    site.axes("dims")?.into_iter().try_fold(x, |x, axis| site.to.push(&FLIP, &[x], Axis { axis }.words()))
}

pub(super) fn roll(site: &mut Site) -> Result<usize> {
    let (mut x, axes) = (site.x()?, site.axes("dims")?);
    if axes.is_empty() {
        return Err(unsupported("it has no dims"));
    }
    for (axis, shift) in axes.into_iter().zip(site.numbers("shifts")?) {
        let axis = site.to.axis(x, axis)?;
        let length = site.to.shape(x)[axis];
        x = site.to.pick(x, axis, &[length], |place| {
            (place as i64 - shift as i64).rem_euclid(length as i64) as usize
        })?;
    }
    Ok(x)
}

pub(super) fn windows(site: &mut Site) -> Result<usize> {
    let x = site.node(FIRST)?;
    let windows = Windows {
        axis: site.axis(x, "dimension")? as i32,
        size: site.size("size")?,
        step: site.size("step")?,
    };
    site.to.push(&WINDOWS, &[x], windows.words())
}

pub(super) fn pixel_shuffle(site: &mut Site) -> Result<usize> {
    let (x, factor) = (site.node(FIRST)?, site.size("upscale_factor")?);
    let shape @ &[batch, channels, rows, columns] = site.result_shape()? else {
        return Err(unsupported("its input does not have 4 axes"));
    };
    let split = site.to.reshape(x, &[batch, channels, factor, factor, rows / factor, columns / factor])?;
    let woven = site.to.permute(split, &[0, 1, 4, 2, 5, 3])?;
    site.to.reshape(woven, shape)
}

/// The amounts are in pairs from the last axis back, and a negative one cuts.
pub(super) fn pad(site: &mut Site) -> Result<usize> {
    let (mut x, value) = (site.x()?, site.number_or("value", 0.0)? as f32);
    for (axis, sides) in (0..site.to.rank(x)).rev().zip(site.numbers("pad")?.as_chunks::<2>().0) {
        let (added, [front, back]) =
            (sides.map(|side| side as usize), sides.map(|side| (-side).max(0.0) as isize));
        x = match site.text("mode") {
            Some("reflect") => site.to.extend(x, axis, added, Border::Reflect),
            Some("replicate") => site.to.extend(x, axis, added, Border::Replicate),
            Some("circular") => site.to.extend(x, axis, added, Border::Wrap),
            _ => site.to.pad(x, axis, added, value),
        }?;
        x = site.to.slice(x, axis, [front, site.to.shape(x)[axis] as isize - back, 1])?;
    }
    Ok(x)
}

pub(super) fn look_up(site: &mut Site) -> Result<usize> {
    let (x, indices, shape) = (site.x()?, site.node("index")?, site.result_shape()?);
    let (op, axis) =
        (if site.call.op == "gather" { &GATHER } else { &INDEX_SELECT }, site.axis(x, "dim")? as i32);
    let result = site.to.push(op, &[x, indices], Axis { axis }.words())?;
    site.to.reshape(result, shape)
}

/// `x[:, indices]`, on one axis. Known indices may count from the end.
pub(super) fn index(site: &mut Site) -> Result<usize> {
    let (x, lists) = (site.x()?, site.optional_nodes("indices")?);
    let given: Vec<(usize, usize)> =
        lists.into_iter().enumerate().filter_map(|(axis, list)| Some((axis, list?))).collect();
    let &[(axis, indices)] = &given[..] else { return Err(unsupported("it has indices for several axes")) };
    let node = site.to.node(indices);
    if node.layout.dtype() == DType::Bool {
        return Err(unsupported("it selects by a mask"));
    }
    let Some(known) = node.values.as_ref().map(|values| values.cast(DType::I64)).transpose()? else {
        return site.to.push(&INDEX_SELECT, &[x, indices], Attributes::new([axis as i32]));
    };
    let (known, length) = (known.view(), site.to.shape(x)[axis] as i64);
    let values = known.as_slice::<i64>()?;
    site.to.pick(x, axis, known.shape(), |place| values[place].rem_euclid(length) as usize)
}

pub(super) fn one_hot(site: &mut Site) -> Result<usize> {
    let (labels, classes) = (site.node(FIRST)?, site.result_shape()?.last().copied().unwrap_or(0));
    let (column, row) = (
        site.to.unsqueeze(labels, site.to.rank(labels))?,
        site.to.table("classes", &[classes], |class| class as f32)?,
    );
    let is_own = site.to.compare(column, Comparison::Equal, row)?;
    site.to.floats(is_own)
}
