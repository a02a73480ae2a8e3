//! Convolutions and linear layers, as `Filters`.

use super::{finish, scales, strip};
use crate::host::passes::int8::layer::Layer;
use crate::host::passes::int8::packing::{Overlap, Packing, packed_op};
use crate::kernel::arguments::helium::{DOT_OUTPUTS, Filters, LANES, Scales, VECTOR};
use crate::kernel::int8::packed::helium::{CONVOLUTION, LINEAR};
use bytemuck::bytes_of;
use std::vec::Vec;

pub(super) fn convolution(layer: &Layer) -> Option<Packing> {
    let (strips, scratch_bytes) = strip::plan(layer, false)?;
    let constants = [bytes_of(&strips), &filters(layer, LANES)?].concat();
    Some(Packing {
        op: packed_op!(CONVOLUTION),
        constants,
        scratch_bytes,
        overlap: Overlap::Lead(layer.lead(0)),
    })
}

pub(super) fn linear(layer: &Layer) -> Option<Packing> {
    let (scratch_bytes, overlap) = match layer.depth() % VECTOR {
        0 => (0, Overlap::Apart),
        _ => (layer.depth().next_multiple_of(VECTOR), Overlap::Lead(0)),
    };
    Some(Packing { op: packed_op!(LINEAR), constants: filters(layer, DOT_OUTPUTS)?, scratch_bytes, overlap })
}

/// In groups of `width` outputs.
fn filters(layer: &Layer, width: usize) -> Option<Vec<u8>> {
    let (outputs, depth, channels) = (layer.output[2], layer.depth(), layer.input[2]);
    let [rows, columns] = layer.window.map(|slide| slide.size);
    let weight = |output: usize, at: usize| {
        let (column, row) = (at / channels / rows, at / channels % rows);
        let exists = output < outputs && at < depth;
        if exists {
            layer.weights_of(output)[(row * columns + column) * channels + at % channels] as u8
        } else {
            0
        }
    };
    let mut groups = Vec::new();
    for first in (0..outputs).step_by(width) {
        let members = first..first + width;
        let biases =
            members.clone().map(|output| if output < outputs { layer.folded_bias(output) } else { 0 });
        groups.extend(biases.flat_map(i32::to_le_bytes));
        for start in (0..depth).step_by(VECTOR) {
            for output in members.clone() {
                groups.extend((start..start + VECTOR).map(|at| weight(output, at)));
            }
        }
    }
    let (vectors, is_uniform) =
        (width / LANES, layer.multipliers.iter().all(|&each| each == layer.multipliers[0]));
    let header = Filters {
        finish: finish(layer),
        outputs: outputs as u32,
        depth: depth as u32,
        scales_offset: u32::try_from(size_of::<Filters>() + groups.len()).ok()?,
        scales_step: if is_uniform { 0 } else { (vectors * size_of::<Scales>()) as u32 },
    };
    let mut bytes = [bytes_of(&header), &groups].concat();
    for first in (0..if is_uniform { 1 } else { outputs }).step_by(width) {
        for vector in 0..vectors {
            let lanes =
                [0, 1, 2, 3].map(|lane| Some(first + vector + lane * vectors).filter(|&at| at < outputs));
            bytes.extend(bytes_of(&scales(layer, lanes)));
        }
    }
    Some(bytes)
}
