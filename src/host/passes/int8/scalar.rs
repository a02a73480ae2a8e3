//! Packs layers for plain 32-bit cores.

use super::layer::Layer;
use super::packing::{Overlap, Packing, packed_op};
use crate::kernel::arguments::sums::TILE_PIXELS;
use crate::kernel::int8::fixed::Output;
use crate::kernel::int8::layer as plain;
use crate::kernel::int8::packed::scalar::{BLOCK, CONVOLUTION, DEPTHWISE, LINEAR};
use crate::kernel::step::words_of;
use std::vec::Vec;

/// A tile's windows take 16 bytes of scratch for each place. Beyond this, speed is not worth the RAM.
const MAX_DEPTH: usize = 1152;

pub(super) fn pack(layer: &Layer) -> Option<Packing> {
    let ([rows, columns, outputs], depth) = (layer.output, layer.depth());
    if layer.is_depthwise {
        return Some(Packing {
            op: packed_op!(DEPTHWISE),
            constants: constants(layer, layer.bias.iter().copied(), layer.weights_by_tap())?,
            scratch_bytes: 0,
            overlap: Overlap::Lead(layer.lead(1)),
        });
    }
    let bias = (0..outputs).map(|output| layer.folded_bias(output));
    let constants = constants(layer, bias, layer.weights.iter().copied())?;
    let is_pointwise = layer.input[..2] == [rows, columns]
        && layer.window.iter().all(|slide| (slide.size, slide.stride, slide.padding) == (1, 1, 0));
    if is_pointwise && (rows * columns < TILE_PIXELS || depth > MAX_DEPTH) {
        let overlap = if rows * columns == 1 { Overlap::Apart } else { Overlap::Lead(layer.lead(1)) };
        return Some(Packing {
            op: packed_op!(LINEAR),
            constants,
            scratch_bytes: size_of::<[i32; BLOCK]>(),
            overlap,
        });
    }
    (depth <= MAX_DEPTH).then(|| Packing {
        op: packed_op!(CONVOLUTION),
        constants,
        scratch_bytes: (BLOCK + depth) * size_of::<[i32; TILE_PIXELS]>(),
        overlap: Overlap::Lead(layer.lead(0)),
    })
}

fn constants(
    layer: &Layer,
    bias: impl Iterator<Item = i32>,
    weights: impl Iterator<Item = i8>,
) -> Option<Vec<u8>> {
    let ([_, columns, channels], outputs) = (layer.input, layer.output[2]);
    let is_shared = layer.multipliers.iter().all(|&each| each == layer.multipliers[0]);
    let (group_inputs, weight_strides) =
        if layer.is_depthwise { (1, [1, outputs]) } else { (channels, [layer.depth(), channels]) };
    let numbers = plain::Layer {
        input: layer.input,
        input_strides: [(columns * channels) as isize, channels as isize, 1],
        output: layer.output,
        window: layer.window,
        group_inputs,
        group_outputs: outputs / (channels / group_inputs),
        weight_strides,
        multiplier_stride: (!is_shared).into(),
        input_zero_point: layer.x_zero_point.into(),
        result: Output::new(layer.zero_point, layer.low, layer.high),
    };
    let header: Vec<i32> =
        words_of(&numbers).iter().map(|&word| word.try_into().ok()).collect::<Option<_>>()?;
    let multipliers = &layer.multipliers[..if is_shared { 1 } else { outputs }];
    let words =
        header.into_iter().chain(bias).chain(multipliers.iter().flat_map(|each| [each.mantissa, each.shift]));
    Some(words.flat_map(i32::to_le_bytes).chain(weights.map(i8::cast_unsigned)).collect())
}
