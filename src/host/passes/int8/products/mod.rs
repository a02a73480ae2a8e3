//! Packs convolutions and linear layers for the DSP instructions.

mod filter;
mod windows;

use super::layer::Layer;
use super::packing::{Overlap, Packing, packed_op};
use crate::kernel::int8::packed::products::{
    CONVOLUTION, Filters, GROUP, LINEAR, Scale, WIDE_CONVOLUTION, WIDE_LINEAR,
};
use bytemuck::{bytes_of, cast_slice};
use filter::Filter;
use std::vec::Vec;
use windows::Gathering;

/// The layer is not depthwise. `None` if even the wide form would not be exact.
pub(super) fn pack(layer: &Layer) -> Option<Packing> {
    let (mut gathering, outputs) = (Gathering::new(layer)?, layer.output[2]);
    let (is_wide, mut filters) = [false, true].into_iter().find_map(|is_wide| {
        let filters = (0..outputs).map(|output| Filter::new(layer, output, &gathering.order, is_wide));
        Some((is_wide, filters.collect::<Option<Vec<_>>>()?))
    })?;
    gathering.windows.is_signed |= u32::from(is_wide);
    let is_linear = gathering.is_whole_input;
    let geometry = if is_linear {
        Vec::new()
    } else {
        [bytes_of(&gathering.windows), cast_slice(&gathering.offsets)].concat()
    };
    let shares_scales =
        gathering.windows.is_tiled == 0 && filters.iter().all(|filter| filter.scale == filters[0].scale);
    for (channel, filter) in filters.iter_mut().enumerate() {
        filter.scale.shift_and_channel |= u32::try_from(channel.checked_mul(1 << 8)?).ok()?;
    }

    // An odd filter makes a pair with itself.
    let mut words = Vec::new();
    for pair in filters.chunks(2).map(|pair| [&pair[0], &pair[pair.len() - 1]]) {
        words.extend((0..pair[0].words.len()).flat_map(|index| pair.map(|filter| filter.words[index])));
        words.extend(pair.iter().filter(|_| !shares_scales).flat_map(|filter| scale_words(filter.scale)));
    }
    let (pairs, pair_bytes) = (size_of::<Filters>() + geometry.len(), size_of_val(&words[..]));
    if shares_scales {
        words.extend(scale_words(filters[0].scale));
    }
    u32::try_from(pairs + pair_bytes).ok()?;
    let header = Filters {
        outputs: outputs as u32,
        groups: (gathering.order.len() / GROUP) as u32,
        pairs: pairs as u32,
        pair_step: (pair_bytes / outputs.div_ceil(2)) as u32,
        shared_scale: if shares_scales { (pairs + pair_bytes) as u32 } else { 0 },
        low: layer.low.into(),
        high: layer.high.into(),
    };
    Some(Packing {
        op: match (is_linear, is_wide) {
            (false, false) => packed_op!(CONVOLUTION),
            (false, true) => packed_op!(WIDE_CONVOLUTION),
            (true, false) => packed_op!(LINEAR),
            (true, true) => packed_op!(WIDE_LINEAR),
        },
        constants: [bytes_of(&header), &geometry, cast_slice(&words)].concat(),
        scratch_bytes: if is_linear { 0 } else { gathering.scratch_bytes },
        overlap: if is_linear { Overlap::Apart } else { Overlap::Lead(layer.lead(0)) },
    })
}

fn scale_words(scale: Scale) -> [u32; 3] {
    [scale.mantissa as u32, scale.addend as u32, scale.shift_and_channel]
}
