//! Depthwise layers, as `Taps`.

use super::{finish, scales, strip};
use crate::host::passes::int8::layer::Layer;
use crate::host::passes::int8::packing::{Overlap, Packing, packed_op};
use crate::kernel::arguments::helium::{LANES, Link, Taps, VECTOR};
use crate::kernel::int8::packed::helium::DEPTHWISE;
use bytemuck::bytes_of;
use std::vec::Vec;

/// The most channels that the weights are repeated to, so that neighbouring pixels fill whole vectors.
const REPEATED_CHANNELS: usize = 3 * VECTOR;

/// Whether the output's sum keeps within what `Taps` promises.
fn is_exact(layer: &Layer, output: usize) -> bool {
    let weights = layer.weights_of(output);
    let reach: i64 = weights.iter().map(|&weight| 128 * i64::from(weight).abs()).sum();
    i32::try_from(i64::from(layer.folded_bias(output)).abs() + reach).is_ok()
        && weights[1..].chunks(2).all(|pair| pair != [i8::MIN; 2])
}

pub(super) fn pack(layer: &Layer) -> Option<Packing> {
    let (outputs, columns) = (layer.output[2], layer.window[1].size);
    if !(0..outputs).all(|output| is_exact(layer, output)) {
        return None;
    }
    let (strips, scratch_bytes) = strip::plan(layer, true)?;
    let column_step = if strips.phases == 1 { strips.slot_step } else { strips.phase_step };
    // An even number of taps takes its last again, with no weight.
    let taps = layer.depth() | 1;
    let offset = |tap: usize| {
        let tap = tap.min(layer.depth() - 1);
        ((tap / columns) as u32 * strips.row_step + (tap % columns) as u32 * column_step) as i32
    };
    let is_three_by_three = layer.window.iter().all(|slide| slide.size == 3).into();
    let mut constants =
        [bytes_of(&strips), bytes_of(&Taps { pairs: (taps / 2) as u32, is_three_by_three })].concat();
    constants.extend((1..taps).flat_map(|tap| (offset(tap) - offset(tap - 1)).to_le_bytes()));
    constants.extend(bytes_of(&finish(layer)));

    let fills_vectors = |pixels: &usize| strips.pixel_slots == 1 && (pixels * outputs).is_multiple_of(VECTOR);
    let pixels = (1..=REPEATED_CHANNELS / outputs).find(fills_vectors).unwrap_or(1);
    let (channels, ring) = (pixels * outputs, constants.len());
    for first in (0..channels).step_by(VECTOR) {
        constants
            .extend(group(layer, taps, |lane| (first + lane < channels).then_some((first + lane) % outputs)));
        let (x, group) = match first + VECTOR < channels {
            true => (VECTOR, 0),
            false => {
                (pixels * strips.patch_step as usize - first, constants.len() + size_of::<Link>() - ring)
            }
        };
        let out = VECTOR.min(channels - first) as i32;
        constants.extend(bytes_of(&Link {
            x: x as i32 - offset(taps - 1),
            out,
            group: -i32::try_from(group).ok()?,
        }));
    }
    Some(Packing {
        op: packed_op!(DEPTHWISE),
        constants,
        scratch_bytes,
        overlap: Overlap::Lead(layer.lead(0)),
    })
}

/// A group without its link, given the output in each byte of a vector.
fn group(layer: &Layer, taps: usize, output: impl Fn(usize) -> Option<usize>) -> Vec<u8> {
    let vectors = [0, 1, 2, 3].map(|vector| [0, 1, 2, 3].map(|lane| output(vector + LANES * lane)));
    let biases =
        vectors.as_flattened().iter().map(|output| output.map_or(0, |output| layer.folded_bias(output)));
    let mut bytes: Vec<u8> = biases.flat_map(i32::to_le_bytes).collect();
    for tap in 0..taps {
        let weight = |lane| layer.weights_of(output(lane)?).get(tap).copied();
        bytes.extend((0..VECTOR).map(|lane| weight(lane).unwrap_or(0) as u8));
    }
    vectors.into_iter().for_each(|lanes| bytes.extend(bytes_of(&scales(layer, lanes))));
    bytes
}
