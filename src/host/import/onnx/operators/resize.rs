//! `Resize`, an axis at a time.

use super::{Importer, Node, Value};
use crate::host::error::{Result, malformed, unsupported};
use crate::host::import::onnx::values::{axis, length, require_rank};
use std::vec::Vec;

/// How one axis changes.
#[derive(Clone, Copy)]
struct Stretch {
    from: f64,
    to: f64,
    /// The length that the scale would give, before it is rounded down.
    unrounded: f64,
}

impl Stretch {
    /// The fractional index that a place of the result stands for.
    fn source(&self, transformation: &str, place: usize) -> f64 {
        let (Self { from, to, unrounded }, place) = (*self, place as f64);
        let centred = (place + 0.5) * from / unrounded - 0.5;
        match transformation {
            "asymmetric" => place * from / unrounded,
            "align_corners" | "pytorch_half_pixel" if to == 1.0 => 0.0,
            "align_corners" => place * (from - 1.0) / (to - 1.0),
            "half_pixel_symmetric" => centred + from / 2.0 * (1.0 - to / unrounded),
            _ => centred,
        }
    }
}

fn nearest(rounding: &str, source: f64) -> usize {
    (match rounding {
        "floor" => source.floor(),
        "ceil" => source.ceil(),
        "round_prefer_ceil" => (source + 0.5).floor(),
        _ => (source - 0.5).ceil(),
    }) as usize
}

/// Keys's kernel.
fn cubic(a: f64, distance: f64) -> f64 {
    match distance.abs() {
        near @ ..=1.0 => ((a + 2.0) * near - (a + 3.0)) * near * near + 1.0,
        far => a * (((far - 5.0) * far + 8.0) * far - 4.0),
    }
}

pub(super) fn resize<'a>(to: &mut Importer<'a>, node: &'a Node) -> Result<Value> {
    let mut x = to.operand(node, 0)?;
    let rank = to.builder.rank(x);
    let axes = node.integers("axes")?.map_or_else(|| (0..rank as i64).collect(), Vec::from);
    require_rank(axes.len())?;
    let scales =
        to.setting(node, 2, "scales")?.map_or(Ok(Vec::new()), |scales| to.budget.numbers(&scales))?;
    let sizes = to.list(node, 3, "sizes")?.unwrap_or_default();
    if scales.len().max(sizes.len()) != axes.len() || scales.len().min(sizes.len()) != 0 {
        return Err(malformed("it needs a scale or a size for each axis"));
    }
    let transformation = node.text("coordinate_transformation_mode", "half_pixel")?;
    let (rounding, a) = (node.text("nearest_mode", "")?, f64::from(node.float("cubic_coeff_a", -0.75)?));
    let excludes = node.flag("exclude_outside", false)?;
    for (index, &listed) in axes.iter().enumerate() {
        let axis = axis(listed, rank)?;
        let from = to.builder.shape(x)[axis] as f64;
        // In f32, 0.7 times 10 is 7.
        let unrounded =
            scales.get(index).map_or_else(|| sizes[index] as f64, |&scale| f64::from((from * scale) as f32));
        let places = length(unrounded as i64)?;
        let stretch = Stretch { from, to: places as f64, unrounded };
        let source = |place| stretch.source(transformation, place);
        x = match node.text("mode", "nearest")? {
            _ if places == 0 => return Err(unsupported("empty tensors")),
            _ if unrounded == from => x,
            "nearest" => to.builder.pick(x, axis, &[places], |place| nearest(rounding, source(place)))?,
            "linear" => to.builder.interpolate(x, axis, places, |place| source(place) as f32)?,
            _ => to.builder.blend(x, axis, places, 4, |place, tap| {
                let source = source(place);
                let index = |tap: usize| source.floor() - 1.0 + tap as f64;
                let counts = |tap: usize| !excludes || (0.0..from).contains(&index(tap));
                let weight = |tap: usize| if counts(tap) { cubic(a, source - index(tap)) } else { 0.0 };
                (index(tap) as usize, (weight(tap) / (0..4).map(weight).sum::<f64>()) as f32)
            })?,
        };
    }
    Ok(x.into())
}
