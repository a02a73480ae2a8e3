//! Packs a filter of any size.

use super::{Bands, CELL, Output, Parts, span};
use crate::host::passes::int8::layer::Layer;
use crate::host::passes::int8::packing::{Packing, packed_op};
use crate::kernel::int8::packed::planes::lines::{Filter, Header, LINES, Pair, TILE};
use bytemuck::bytes_of;
use std::vec::Vec;

/// `None` for a filter so dilated that its pairs would be mostly zeros.
pub(super) fn pack(layer: &Layer, outputs: &[Output]) -> Option<Packing> {
    let ([down, across], columns) = (layer.window, layer.output[1]);
    let kinds = 1 + across.stride % 2;
    let has_odd_starts = across.padding % 2 == 1 || kinds.min(columns) == 2;
    let row_pairs = (span(across) + usize::from(has_odd_starts)).div_ceil(2);
    if row_pairs > across.size + 1 {
        return None;
    }
    let (bands, pairs) = (Bands::new(layer, 2 * row_pairs, TILE)?, down.size * row_pairs);
    // Lines go whichever way needs fewer tiles.
    let tiles_across: usize = (0..kinds).map(|kind| (columns - kind).div_ceil(kinds).div_ceil(TILE)).sum();
    let is_across = tiles_across * bands.rows <= bands.rows.div_ceil(TILE) * columns;
    let overrun = match is_across {
        true => (TILE - 1) * kinds * across.stride / 2,
        false => (bands.rows.next_multiple_of(TILE) - bands.rows) * down.stride * bands.pitch,
    };
    let output_bytes = (size_of::<Filter>() + 1 + 2 * pairs).next_multiple_of(align_of::<Filter>());
    let mut filters = Vec::new();
    for output in outputs {
        let (start, shift) =
            (filters.len(), u32::from_le_bytes([output.shift, layer.zero_point as u8, 0, 0]));
        filters.extend(bytes_of(&Filter { bias: output.doubled_bias, mantissa: output.mantissa, shift }));
        let first = filters.len() + 1;
        filters.resize(start + output_bytes, 0);
        for (tap, &weight) in output.weights.iter().enumerate() {
            filters[first + tap / across.size * 2 * row_pairs + tap % across.size * across.dilation] =
                weight as u8;
        }
    }
    let header = Header {
        rows: down.size as u32,
        row_pairs: row_pairs as u32,
        row_dilation: down.dilation as u32,
        multiplier: (outputs.len() / layer.input[2]) as u32,
        output_bytes: output_bytes as u32,
        is_across: is_across.into(),
    };
    let (header, margins) = (bytes_of(&header).to_vec(), [pairs * size_of::<Pair>(), overrun * CELL]);
    Some(bands.packing(layer, Parts { op: packed_op!(LINES), header, filters, margins }))
}
