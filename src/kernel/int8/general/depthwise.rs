//! A depthwise convolution: one pixel at a time, over the taps that are inside the image.

use super::Tensors;
use super::scaling::Tile;
use super::window::Inside;
use crate::kernel::arch::int8::general::{sum_taps, try_depthwise};
use crate::kernel::arguments::sums::Taps;
use crate::kernel::int8::layer::Layer;
use core::mem::MaybeUninit;

/// The outputs whose sums are kept.
const BLOCK: usize = 64;

/// Takes the pixels in order, and writes some of a pixel before it has read all of that pixel's window.
///
/// # Safety
/// The tensors are the layer's, and the channels of `x` are consecutive.
pub(crate) unsafe fn compute(layer: &Layer, tensors: &Tensors) {
    // SAFETY: the tensors are the layer's, with consecutive channels, as both loops need.
    unsafe {
        if !try_depthwise(layer, tensors) {
            by_blocks(layer, tensors);
        }
    }
}

#[inline(never)]
unsafe fn by_blocks(layer: &Layer, tensors: &Tensors) {
    let ([rows, columns, outputs], width) = (layer.output, layer.window[1].size);
    let mut sums = MaybeUninit::<[i32; BLOCK]>::uninit();
    let sums = sums.as_mut_ptr().cast::<i32>();
    // A stretch of outputs either reads consecutive channels or shares one.
    let (stretch, channel_step) =
        if layer.group_outputs == 1 { (outputs, 1) } else { (layer.group_outputs, 0) };
    let mut taps = Taps {
        x: tensors.x,
        weights: tensors.weights,
        counts: [0; 2],
        x_steps: [0; 2],
        weight_steps: [(width * outputs) as isize, outputs as isize],
        channel_step,
        outputs: 0,
        sums,
        zero_point: layer.input_zero_point as i32,
    };
    let mut tile = Tile { first: 0, outputs: 0, sums, out: tensors.out };
    for row in 0..rows {
        let down = Inside::new(layer, 0, row);
        for column in 0..columns {
            let across = Inside::new(layer, 1, column);
            (taps.counts, taps.x_steps) = ([down.count, across.count], [down.step, across.step]);
            let mut x = tensors.x.wrapping_offset(down.offset).wrapping_offset(across.offset);
            let weights =
                tensors.weights.wrapping_add((down.first * width + across.first).wrapping_mul(outputs));
            let mut stretch_end = stretch;
            tile.first = 0;
            while tile.first < outputs {
                tile.outputs = (stretch_end - tile.first).min(BLOCK);
                (taps.x, taps.outputs) = (x.wrapping_add(tile.first * channel_step), tile.outputs);
                taps.weights = weights.wrapping_add(tile.first);
                // SAFETY: the taps are inside the image, and the block is within the outputs and fits in `sums`.
                unsafe {
                    if down.count == 0 || across.count == 0 {
                        sums.write_bytes(0, tile.outputs);
                    } else {
                        sum_taps(&taps);
                    }
                    tile.finish::<1>(layer, tensors, 1);
                }
                tile.first += tile.outputs;
                if tile.first == stretch_end {
                    (x, stretch_end) = (x.wrapping_add(1), stretch_end + stretch);
                }
            }
            tile.out = tile.out.wrapping_add(outputs);
        }
    }
}
