//! Packs layers for the kernels in `kernel::int8::packed::helium`.

mod depthwise;
mod products;
mod strip;

use super::layer::Layer;
use super::packing::Packing;
use crate::kernel::arguments::helium::{Finish, Scales};
use crate::kernel::image::Slide;
use crate::ops::Multiplier;

/// `None` for a multiplier of 1 or more, since the loops only shift right.
pub(super) fn pack(layer: &Layer) -> Option<Packing> {
    if layer.multipliers.iter().any(|multiplier| multiplier.shift > 0) {
        return None;
    }
    let layer = &with_long_rows(layer);
    // With one input and many outputs, a depthwise layer is an ordinary convolution.
    if layer.is_depthwise && (layer.input[2] > 1 || layer.output[2] == 1) {
        depthwise::pack(layer)
    } else if is_pointwise(layer) && layer.output[1] == 1 {
        products::linear(layer)
    } else {
        products::convolution(layer)
    }
}

/// Whether each position along the axis reads only its own.
fn is_plain(layer: &Layer, axis: usize) -> bool {
    let (Slide { size, stride, padding, .. }, length) = (layer.window[axis], layer.input[axis]);
    size == 1 && padding == 0 && length == layer.output[axis] && (stride == 1 || length == 1)
}

fn is_pointwise(layer: &Layer) -> bool {
    is_plain(layer, 0) && is_plain(layer, 1)
}

/// The same layer as one row, where it can be: a block never spans rows.
fn with_long_rows(layer: &Layer) -> Layer {
    const PLAIN: Slide = Slide { size: 1, stride: 1, padding: 0, dilation: 1 };
    let mut row = layer.clone();
    let across = match is_plain(layer, 1) {
        true if is_plain(layer, 0) => PLAIN,
        true if layer.input[1] == 1 => layer.window[0],
        _ => return row,
    };
    row.window = [PLAIN, across];
    [row.input, row.output] =
        [layer.input, layer.output].map(|[rows, columns, channels]| [1, rows * columns, channels]);
    row
}

fn finish(layer: &Layer) -> Finish {
    Finish { zero_point: layer.zero_point.into(), low: layer.low.into(), high: layer.high.into() }
}

/// A lane with no output gets a multiplier of 0.
fn scales(layer: &Layer, outputs: [Option<usize>; 4]) -> Scales {
    let multipliers =
        outputs.map(|output| output.map_or(Multiplier::default(), |output| layer.multipliers[output]));
    Scales { mantissas: multipliers.map(|each| each.mantissa), shifts: multipliers.map(|each| each.shift) }
}
