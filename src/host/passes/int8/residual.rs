//! Lets a packed layer add another tensor to its result as it goes, so that the result is never stored whole.

use super::layer::Layer;
use super::packing::Packing;
use crate::graph::Code;
use crate::graph::op::Named;
use crate::host::model::HostModel;
use crate::kernel::step::words_of;
use crate::ops::attributes::QuantizedPair;
use crate::ops::quantized::binary;
use std::vec;
use std::vec::Vec;

/// A band is about this many bytes, in whole tiles of any kernel.
const BAND_BYTES: usize = 1024;
const TILE_PIXELS: usize = 4;

/// For each node, the sum that alone reads it, if the other term is dense, has its shape and comes earlier.
pub(super) fn sums(model: &HostModel) -> Vec<Option<usize>> {
    let (uses, mut sums) = (model.uses(), vec![None; model.nodes.len()]);
    for (index, node) in model.nodes.iter().enumerate().filter(|(_, node)| node.code() == Code::QuantizedAdd)
    {
        let is_whole = |&term: &usize| {
            let layout = &model.nodes[term].layout;
            layout.same_shape(&node.layout) && layout.measure().is_ok_and(|extent| extent.row_major)
        };
        let later = node.operands[0].max(node.operands[1]);
        if uses[later] == 1 && node.operands.iter().all(is_whole) {
            sums[later] = Some(index);
        }
    }
    sums
}

/// Puts a `Residual` before the constants, and gives the other term.
pub(super) fn fuse(model: &HostModel, own: usize, sum: usize, layer: &Layer, packing: &mut Packing) -> usize {
    let (terms, mut numbers) =
        (&model.nodes[sum].operands, binary::sum(&QuantizedPair::of(&model.nodes[sum].attributes), 1));
    if terms[0] != own {
        numbers.swap_terms();
    }
    let (pixels, channels) = (layer.output[0] * layer.output[1], layer.output[2]);
    let band_pixels = (BAND_BYTES / channels).max(1).next_multiple_of(TILE_PIXELS).min(pixels);
    let band_offset = packing.scratch_bytes.next_multiple_of(size_of::<u64>());
    let sizes = [pixels, channels, band_pixels, band_offset].map(|size| size as isize);
    let words = sizes.iter().chain(words_of(&numbers));
    packing.constants.splice(..0, words.flat_map(|&word| (word as i32).to_le_bytes()));
    packing.scratch_bytes = band_offset + band_pixels * channels;
    terms[usize::from(terms[0] == own)]
}
