//! Packs a depthwise layer for a kernel of `packed::planes`.

mod lines;
mod square;

use super::layer::Layer;
use super::packing::{Overlap, Packing};
use crate::graph::op::Definition;
use crate::kernel::image::Slide;
use crate::kernel::int8::packed::planes::{Cell, Planes};
use crate::ops::Multiplier;
use bytemuck::bytes_of;
use std::vec;
use std::vec::Vec;

const CELL: usize = size_of::<Cell>();
/// A band's plane may take this many bytes, or else this fraction of the input's. Taller bands are a little quicker.
const SMALL_PLANE: usize = 2048;
const INPUT_OVER_PLANE: usize = 3;
/// A layer is not packed if one row of its result needs more than this, and more than its input.
const LARGE_PLANE: usize = 8192;

pub(super) fn pack(layer: &Layer) -> Option<Packing> {
    let layer = &with_columns(layer);
    let outputs = (0..layer.output[2]).map(|output| Output::of(layer, output)).collect::<Option<Vec<_>>>()?;
    square::pack(layer, &outputs).or_else(|| lines::pack(layer, &outputs))
}

/// Turns a single column into a single row, along which weights can be paired.
fn with_columns(layer: &Layer) -> Layer {
    let mut layer = layer.clone();
    if [layer.input[1], layer.output[1], layer.window[1].size] == [1; 3] {
        layer.input.swap(0, 1);
        layer.output.swap(0, 1);
        layer.window.swap(0, 1);
    }
    layer
}

/// The places from a window's first tap to its last.
fn span(slide: Slide) -> usize {
    (slide.size - 1) * slide.dilation + 1
}

/// One output, as a sum that can be doubled and a multiplier that shifts to the right.
struct Output {
    weights: Vec<i8>,
    /// For the input's integers as they are.
    doubled_bias: i32,
    mantissa: i32,
    shift: u8,
}

impl Output {
    fn of(layer: &Layer, output: usize) -> Option<Self> {
        if let Some(byte) = layer.constant_output(output) {
            // This mantissa takes a quarter of a doubled sum, and the shift a half.
            let doubled_bias = 8 * (i32::from(byte) - i32::from(layer.zero_point));
            return Some(Self { weights: vec![0; layer.depth()], doubled_bias, mantissa: 1 << 30, shift: 1 });
        }
        let Multiplier { mantissa, shift } = layer.multipliers[output];
        let fits = layer.sum_bounds(output).iter().all(|&sum| i32::try_from(2 * sum).is_ok());
        (fits && shift < 0).then(|| Self {
            weights: layer.weights_of(output).to_vec(),
            doubled_bias: layer.folded_bias(output).wrapping_mul(2),
            mantissa,
            shift: -shift as u8,
        })
    }
}

/// How the input is cut into planes.
struct Bands {
    /// The cells in a row.
    pitch: usize,
    shared_rows: usize,
    /// The rows of the result in each band but the last.
    rows: usize,
}

/// What one kernel adds to its `Planes`.
struct Parts {
    op: &'static Definition,
    header: Vec<u8>,
    filters: Vec<u8>,
    /// The scratch before the plane, and after it.
    margins: [usize; 2],
}

impl Bands {
    /// For windows that are read as `width` columns, and bands that are best a multiple of `tile` rows.
    fn new(layer: &Layer, width: usize, tile: usize) -> Option<Self> {
        let ([down, across], [rows, columns, _]) = (layer.window, layer.output);
        let covered = ((columns - 1) * across.stride + width).max(across.padding + layer.input[1]);
        let pitch = (across.padding % 2 + covered).div_ceil(2);
        let shared_rows = span(down).saturating_sub(down.stride);
        let (row_bytes, input_bytes) = (pitch * CELL, layer.input.iter().product::<usize>());
        let least = row_bytes.checked_mul(shared_rows + down.stride)?;
        if down.padding >= span(down) || least > LARGE_PLANE.max(input_bytes) || i32::try_from(least).is_err()
        {
            return None;
        }
        let plane_rows = SMALL_PLANE.max(input_bytes / INPUT_OVER_PLANE).max(least) / row_bytes;
        let most = (plane_rows - shared_rows) / down.stride;
        let even = rows.div_ceil(rows.div_ceil(most));
        let tiled = even.next_multiple_of(tile).min(if most < tile { most } else { most / tile * tile });
        Some(Self { pitch, shared_rows, rows: if rows <= most { rows } else { tiled } })
    }

    fn packing(&self, layer: &Layer, parts: Parts) -> Packing {
        let (word, [before, after]) = (|number: usize| number as u32, parts.margins);
        let planes = Planes {
            input: layer.input.map(word),
            output: layer.output.map(word),
            stride: layer.window.map(|slide| word(slide.stride)),
            padding: layer.window.map(|slide| word(slide.padding)),
            shared_rows: word(self.shared_rows),
            pitch: word(self.pitch),
            band_rows: word(self.rows),
            plane_offset: word(before),
            filters_offset: word(size_of::<Planes>() + parts.header.len()),
            filter_bytes: word(parts.filters.len() / layer.input[2]),
            x_zero_point: layer.x_zero_point.into(),
            bounds: [layer.low.into(), layer.high.into()],
        };
        // By the time that a row of the result is written, the input's row of that number is in the plane.
        let is_no_larger = layer.output.iter().zip(&layer.input).all(|(output, input)| output <= input);
        Packing {
            op: parts.op,
            constants: [bytes_of(&planes), &parts.header, &parts.filters].concat(),
            scratch_bytes: before
                + (self.rows * layer.window[0].stride + self.shared_rows) * self.pitch * CELL
                + after,
            overlap: if is_no_larger { Overlap::InPlace } else { Overlap::Apart },
        }
    }
}
