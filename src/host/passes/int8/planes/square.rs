//! Packs a 3x3 filter at a stride of 1 or 2.

use super::{Bands, CELL, Output, Parts};
use crate::host::passes::int8::layer::Layer;
use crate::host::passes::int8::packing::{Packing, packed_op};
use crate::kernel::int8::packed::planes::square::{Filter, RECTIFIED, SIGNED, SIZE};
use std::vec::Vec;

fn filter(output: &Output, zero_point: i8) -> Filter {
    let weight = |row: usize, column: usize| 2 * i16::from(output.weights[row * SIZE + column]);
    Filter {
        shift: output.shift,
        zero_point,
        corner: weight(2, 2),
        pairs: [0, 1, 2].map(|row| [weight(row, 0), weight(row, 1)]),
        singles: [weight(0, 2), weight(1, 2)],
        mantissa: output.mantissa,
        bias: output.doubled_bias,
    }
}

pub(super) fn pack(layer: &Layer, outputs: &[Output]) -> Option<Packing> {
    let stride = layer.window[0].stride;
    let is_square =
        layer.window.iter().all(|slide| (slide.size, slide.dilation, slide.stride) == (SIZE, 1, stride));
    if !is_square || stride > 2 {
        return None;
    }
    let bands = Bands::new(layer, SIZE, 1)?;
    u16::try_from((bands.pitch * CELL).max(layer.output[1] * outputs.len())).ok()?;
    let filters: Vec<Filter> = outputs.iter().map(|output| filter(output, layer.zero_point)).collect();
    let op = if layer.zero_point == i8::MIN { packed_op!(RECTIFIED) } else { packed_op!(SIGNED) };
    let filters = bytemuck::cast_slice(&filters).to_vec();
    Some(bands.packing(layer, Parts { op, header: Vec::new(), filters, margins: [0; 2] }))
}
