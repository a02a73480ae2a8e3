//! One output's weights and scaling, with the proof that a form of the kernel is exact for them.

use crate::host::passes::int8::layer::Layer;
use crate::kernel::int8::packed::products::{GROUP, Scale};
use crate::ops::Multiplier;
use std::vec;
use std::vec::Vec;

pub(super) struct Filter {
    /// The bias, then a word for each group.
    pub words: Vec<u32>,
    /// Without its channel.
    pub scale: Scale,
}

impl Filter {
    /// `order` has the index of the weight for each value that the kernel gathers. `None` if it would not be exact.
    pub fn new(layer: &Layer, output: usize, order: &[Option<usize>], is_wide: bool) -> Option<Self> {
        let as_given = || {
            Some(Self { scale: scale(layer, output, is_wide)?, words: words(layer, output, order, is_wide)? })
        };
        as_given().or_else(|| {
            let scale =
                Scale { mantissa: 0, addend: layer.constant_output(output)?.into(), shift_and_channel: 0 };
            Some(Self { words: vec![0; 1 + order.len() / GROUP], scale })
        })
    }
}

fn words(layer: &Layer, output: usize, order: &[Option<usize>], is_wide: bool) -> Option<Vec<u32>> {
    let own = layer.weights_of(output);
    let weights: Vec<i8> = order.iter().map(|index| index.map_or(0, |index| own[index])).collect();
    let (mut bias, mut bytes) = (layer.folded_bias(output), Vec::new());
    if is_wide {
        bytes.extend(weights.iter().map(|&weight| weight as u8));
    } else {
        bias = bias.wrapping_mul(256);
        for &[even, odd] in weights.as_chunks().0 {
            bytes.extend((256 * i16::from(even)).checked_add(odd.into())?.to_le_bytes());
            bias = bias.wrapping_sub(127 * i32::from(odd));
        }
    }
    let groups = bytes.as_chunks().0.iter().map(|&group| u32::from_le_bytes(group));
    Some([bias as u32].into_iter().chain(groups).collect())
}

fn scale(layer: &Layer, output: usize, is_wide: bool) -> Option<Scale> {
    let Multiplier { mantissa, shift } = layer.multipliers[output];
    // The kernel multiplies 2^`scaling` times the sum, so its high word has `extra` bits below TFLite's product.
    let (scaling, extra) = if is_wide { (1, 0) } else { (8, 7) };
    let shift = extra - shift;
    if shift <= extra || shift > 31 {
        return None;
    }
    let addend = (1i64 << extra >> 1) + (1 << (shift - 1)) + (i64::from(layer.zero_point) << shift);
    i32::try_from(addend - (1 << extra)).ok()?;
    for sum in layer.sum_bounds(output) {
        let high = (i64::from(i32::try_from(sum << scaling).ok()?) * i64::from(mantissa)) >> 32;
        // What the sign takes, and what rounding adds.
        for margin in [-(1 << extra), 1] {
            i32::try_from(high + addend + margin).ok()?;
        }
    }
    Some(Scale { mantissa, addend: addend.try_into().ok()?, shift_and_channel: shift as u32 })
}
