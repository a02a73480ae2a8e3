//! A convolution of one group, or a linear layer: two pixels at a time, from copies of their windows.

use super::Tensors;
use super::scaling::Tile;
use super::window::Cursor;
use crate::kernel::arch::int8::general::add_dots;
use crate::kernel::arch::int8::unrolled;
use crate::kernel::arguments::sums::{Dots, WINDOW_BYTES, Windows};
use crate::kernel::copy::copy_bytes;
use crate::kernel::int8::layer::Layer;
use core::mem::MaybeUninit;
use core::ops::Range;

/// The outputs whose sums are kept. Windows that are too long to be held whole are copied again for each such block.
const BLOCK: usize = 16;

/// # Safety
/// The tensors are the layer's, and the channels of `x` are consecutive.
pub(super) unsafe fn compute(layer: &Layer, tensors: &Tensors) {
    let (outputs, depth) = (layer.output[2], layer.weight_strides[0]);
    let (mut windows, mut sums) = (MaybeUninit::<Windows>::uninit(), [[0; 2]; BLOCK]);
    let (windows, sums) = (windows.as_mut_ptr(), &raw mut sums);
    let mut dots = Dots {
        windows,
        pixels: 0,
        depth: 0,
        weights: tensors.weights,
        weight_stride: depth,
        outputs: 0,
        sums: sums.cast(),
        zero_point: layer.input_zero_point as i32,
    };
    let (mut left, mut cursor) = (layer.output[0] * layer.output[1], Cursor::new(layer, 0));
    let mut tile = Tile { first: 0, outputs: 0, sums: sums.cast(), out: tensors.out };
    while left > 0 {
        let mut cursors = [cursor; 2];
        cursor.advance(layer);
        cursors[1] = cursor;
        cursor.advance(layer);
        (dots.pixels, tile.first) = (left.min(2), 0);
        while tile.first < outputs {
            tile.outputs = (outputs - tile.first).min(BLOCK);
            let mut start = 0;
            // SAFETY: the block is within the outputs, each part within the depth, and each cursor used is at a pixel.
            unsafe {
                while start < depth {
                    (dots.depth, dots.outputs) = ((depth - start).min(WINDOW_BYTES), tile.outputs);
                    if tile.first == 0 || depth > WINDOW_BYTES {
                        for (pixel, &cursor) in cursors.iter().enumerate().take(dots.pixels) {
                            let copy = windows.cast::<i8>().add(pixel * WINDOW_BYTES);
                            gather(layer, cursor, tensors.x, &(start..start + dots.depth), copy);
                        }
                    }
                    dots.weights = tensors.weights.add(tile.first * depth + start);
                    add_dots(&dots);
                    start += dots.depth;
                }
                tile.finish::<2>(layer, tensors, dots.pixels);
                *sums = [[0; 2]; BLOCK];
            }
            tile.first += tile.outputs;
        }
        (left, tile.out) = (left - dots.pixels, tile.out.wrapping_add(dots.pixels * outputs));
    }
}

/// Copies this part of a window to `copy`, with the zero point for padding.
#[inline(never)]
unsafe fn gather(layer: &Layer, cursor: Cursor, x: *const i8, part: &Range<usize>, copy: *mut i8) {
    let pad = || {
        let word = u32::from_ne_bytes([layer.input_zero_point as u8; 4]);
        for sixteen in 0..(part.end - part.start).div_ceil(16) {
            // SAFETY: `copy` is aligned, and its room is a multiple of 16 bytes. Volatile stores cannot become a call
            // of `memset`, which may go a byte at a time.
            unsafe { unrolled!(at < 4 => copy.cast::<u32>().add(4 * sixteen + at).write_volatile(word)) };
        }
    };
    cursor.each_run(layer, pad, |place, offset, length| {
        let (start, end) = (place.max(part.start), (place + length).min(part.end));
        if start < end {
            // SAFETY: these bytes are in the run, which is inside `x`, and in the part.
            unsafe {
                copy_bytes(x.offset(offset).add(start - place), copy.add(start - part.start), end - start)
            };
        }
    });
}
