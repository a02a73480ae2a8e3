//! The same arithmetic in plain Rust, for any core.

use super::{GROUP, Pixel, Scale, TILE, Tiles};

/// A group's values as two words of two halves.
fn unpack<const WIDE: bool>(values: [i8; GROUP]) -> [[i16; 2]; 2] {
    let [x0, x1, x2, x3] = values.map(i16::from);
    [[x0, x2], if WIDE { [x1, x3] } else { [256 * x1 + (127 - x0), 256 * x3 + (127 - x2)] }]
}

/// The sum of filter `index` of the pair.
unsafe fn sum<const WIDE: bool>(
    pair: *const u32,
    index: usize,
    groups: usize,
    values: impl Fn(usize) -> [[i16; 2]; 2],
) -> i32 {
    // SAFETY: a pair has two biases and two words for each group.
    let word = |row: usize| unsafe { *pair.add(2 * row + index) };
    (0..groups).fold(word(0) as i32, |sum, group| {
        let word = word(1 + group);
        let [w0, w1, w2, w3] = word.to_le_bytes().map(|byte| i16::from(byte as i8));
        let weights = if WIDE { [w0, w2, w1, w3] } else { [word as i16, (word >> 16) as i16, w0, w2] };
        let values = values(group);
        let products = weights.iter().zip(values.as_flattened());
        products.fold(sum, |sum, (&weight, &value)| sum.wrapping_add(i32::from(weight) * i32::from(value)))
    })
}

fn finish<const WIDE: bool>(sum: i32, scale: Scale, is_signed: bool) -> i8 {
    let product = i64::from(sum) * i64::from(scale.mantissa);
    let (high, unit) = if WIDE { ((2 * product + (1 << 31)) >> 32, 1) } else { (product >> 32, 128) };
    let addend = scale.addend - if is_signed && sum < 0 { unit } else { 0 };
    ((high as i32 + addend) >> scale.shift_and_channel as u8).clamp(-128, 127) as i8
}

pub(crate) unsafe fn tiles<const WIDE: bool>(tiles: &Tiles) {
    let (mut source, mut rest_of_row, groups) = (tiles.source, tiles.rest_of_row, tiles.groups);
    let unpacked = tiles.unpacked.cast::<[[i16; 2]; 2]>();
    // SAFETY: the offsets lie within each window, the channels within each pixel, and `unpacked` has room for a tile.
    unsafe {
        let whole = tiles.pieces.offset_from_unsigned(tiles.offsets);
        for first in (0..tiles.count * TILE).step_by(TILE) {
            for pixel in 0..TILE {
                for group in 0..groups {
                    let offset = |index| match group.checked_sub(whole) {
                        None => *tiles.offsets.add(group) as usize + index,
                        Some(pieced) => *tiles.pieces.add(pieced * GROUP + index) as usize,
                    };
                    let values = core::array::from_fn(|index| *source.add(offset(index)));
                    unpacked.add(group * TILE + pixel).write(unpack::<WIDE>(values));
                }
                (source, rest_of_row) = (source.wrapping_add(tiles.pixel_step), rest_of_row - 1);
                if rest_of_row == 0 {
                    (source, rest_of_row) = (source.wrapping_offset(tiles.row_skip), tiles.width);
                }
            }
            let mut pair = tiles.pairs;
            while pair != tiles.pairs_end {
                let scales = pair.add(2 + 2 * groups).cast::<Scale>();
                for (index, pixel) in (0..2 * TILE).map(|each| (each / TILE, each % TILE)) {
                    let scale = *scales.add(index);
                    let sum = sum::<WIDE>(pair, index, groups, |group| *unpacked.add(group * TILE + pixel));
                    let at = (first + pixel) * tiles.outputs + (scale.shift_and_channel >> 8) as usize;
                    *tiles.out.add(at) = finish::<WIDE>(sum, scale, tiles.is_signed != 0);
                }
                pair = scales.add(2).cast();
            }
        }
    }
}

pub(crate) unsafe fn one_pixel<const WIDE: bool>(pixel: &Pixel) {
    // SAFETY: there is a pair with its scales for every two outputs, and `x` has every group.
    unsafe {
        for output in 0..pixel.out_end.offset_from_unsigned(pixel.out) {
            let (pair, index) = (pixel.pairs.add(output / 2 * pixel.pair_step).cast::<u32>(), output % 2);
            let values = |group| unpack::<WIDE>(*pixel.x.cast::<[i8; GROUP]>().add(group));
            let sum = sum::<WIDE>(pair, index, pixel.groups, values);
            let own = || *pair.add(2 + 2 * pixel.groups).cast::<Scale>().add(index);
            let scale = pixel.shared_scale.as_ref().map_or_else(own, |&shared| shared);
            *pixel.out.add(output) = finish::<WIDE>(sum, scale, true);
        }
    }
}

pub(crate) fn clamp_four(values: [i8; 4], low: i8, high: i8) -> [i8; 4] {
    values.map(|value| value.max(low).min(high))
}
