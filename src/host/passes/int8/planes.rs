//! Packs a 3x3 depthwise layer for `packed::planes`.

use super::layer::Layer;
use super::packing::{Overlap, Packing, packed_op};
use crate::kernel::int8::packed::planes::{Cell, Filter, Planes, RECTIFIED, SIGNED, SIZE};
use crate::ops::Multiplier;
use bytemuck::{Zeroable, bytes_of};

/// A plane may take this many bytes, or else this fraction of the input's. Taller bands are a little quicker.
const SMALL_SCRATCH: usize = 2048;
const INPUT_OVER_SCRATCH: usize = 3;

/// `None` if a doubled sum could overflow, or if the multiplier has no shift to the right.
fn filter(layer: &Layer, output: usize) -> Option<Filter> {
    let zero_point = layer.zero_point;
    if let Some(byte) = layer.constant_output(output) {
        // This mantissa takes a quarter, and the shift a half.
        let bias = 8 * (i32::from(byte) - i32::from(zero_point));
        return Some(Filter { shift: 1, zero_point, mantissa: 1 << 30, bias, ..Filter::zeroed() });
    }
    let Multiplier { mantissa, shift } = layer.multipliers[output];
    let fits = layer.sum_bounds(output).iter().all(|&sum| i32::try_from(2 * sum).is_ok());
    let weight = |row: usize, column: usize| 2 * i16::from(layer.weights_of(output)[row * SIZE + column]);
    (fits && shift < 0).then(|| Filter {
        shift: -shift as u8,
        zero_point,
        corner: weight(2, 2),
        pairs: [0, 1, 2].map(|row| [weight(row, 0), weight(row, 1)]),
        singles: [weight(0, 2), weight(1, 2)],
        mantissa,
        bias: layer.folded_bias(output).wrapping_mul(2),
    })
}

pub(super) fn pack(layer: &Layer) -> Option<Packing> {
    let ([height, width, channels], [rows, columns, outputs]) = (layer.input, layer.output);
    let ([top, left], stride) = (layer.window.map(|slide| slide.padding), layer.window[0].stride);
    let is_usual = layer.window.iter().all(|slide| {
        slide.size == SIZE && slide.dilation == 1 && slide.stride == stride && slide.padding < SIZE
    });
    if !is_usual || stride > 2 || outputs != channels {
        return None;
    }
    let span = |positions: usize| (positions - 1) * stride + SIZE;
    let pitch = (left % 2 + span(columns).max(left + width)).div_ceil(2);
    let (row_bytes, input_bytes) = (pitch * size_of::<Cell>(), height * width * channels);
    u16::try_from(row_bytes.max(columns * channels)).ok()?;
    let plane_rows = SMALL_SCRATCH.max(input_bytes / INPUT_OVER_SCRATCH) / row_bytes;
    let band_rows = rows.div_ceil(rows.div_ceil(plane_rows.checked_sub(SIZE)? / stride + 1));
    let word = |number: usize| number as u32;
    let header = Planes {
        channels: word(channels),
        input: [height, width].map(word),
        output: [rows, columns].map(word),
        stride: word(stride),
        padding: [top, left].map(word),
        pitch: word(pitch),
        band_rows: word(band_rows),
        x_zero_point: layer.x_zero_point.into(),
        bounds: [layer.low.into(), layer.high.into()],
    };
    let mut constants = bytes_of(&header).to_vec();
    for output in 0..outputs {
        constants.extend(bytes_of(&filter(layer, output)?));
    }
    let is_rectified = [layer.zero_point, layer.low, layer.high] == [i8::MIN, i8::MIN, i8::MAX];
    Some(Packing {
        op: if is_rectified { packed_op!(RECTIFIED) } else { packed_op!(SIGNED) },
        constants,
        scratch_bytes: span(band_rows) * row_bytes,
        // By the time that a row of the result is written, the input's row of that number is in the plane.
        overlap: if rows <= height && columns <= width { Overlap::InPlace } else { Overlap::Apart },
    })
}
