//! For plain 32-bit cores, which multiply one pair of numbers at a time. The weights keep their plain order.

use super::{Job, PackedKernel, packed_kernel};
use crate::kernel::arch::int8::scalar::{sum_four_pixels, sum_one_pixel};
use crate::kernel::arch::int8::unrolled;
use crate::kernel::arguments::sums::{Rows, TILE_PIXELS};
use crate::kernel::image::repeat;
use crate::kernel::int8::general::scaling::Tile;
use crate::kernel::int8::general::window::Cursor;
use crate::kernel::int8::general::{Tensors, depthwise};
use crate::kernel::int8::layer::Layer;
use crate::kernel::step::Numbers;

const LAYER_WORDS: usize = size_of::<Layer>() / size_of::<isize>();

/// The outputs whose sums are kept, at the start of the scratch. It is a multiple of 4.
pub(crate) const BLOCK: usize = 32;

/// Each kernel's constants are the words of a `Layer`, a bias for each output, the multipliers and the weights.
#[inline(never)]
unsafe fn open(job: &Job, layer: &mut Layer) -> Tensors {
    // SAFETY: the constants are as above, and any words are a `Layer`.
    unsafe {
        let words = job.constants.cast::<i32>();
        for index in 0..LAYER_WORDS {
            core::ptr::from_mut(layer).cast::<isize>().add(index).write(*words.add(index) as isize);
        }
        let (bias, outputs) = (words.add(LAYER_WORDS), layer.output[2]);
        let multipliers = bias.add(outputs).cast();
        let mut tensors = Tensors { x: job.x, out: job.out, weights: job.x, multipliers, bias };
        tensors.weights = multipliers.add(1 + (outputs - 1) * layer.multiplier_stride).cast();
        tensors
    }
}

pub(crate) const DEPTHWISE: PackedKernel =
    packed_kernel!(int8_scalar_depthwise, int8_scalar_depthwise_sum, convolve_channels);

unsafe fn convolve_channels(job: &Job) {
    let mut layer = Layer::zeroed();
    // SAFETY: the constants are those of a depthwise layer with a dense input.
    unsafe {
        let tensors = open(job, &mut layer);
        depthwise::compute(&layer, &tensors);
    }
}

/// Its bias has the input's zero point folded in. It reads the windows of a tile of pixels before it writes them.
/// After the sums, the scratch holds those windows as words: by tap and channel, then by pixel.
pub(crate) const CONVOLUTION: PackedKernel =
    packed_kernel!(int8_scalar_convolution, int8_scalar_convolution_sum, convolve);

unsafe fn convolve(job: &Job) {
    let mut layer = Layer::zeroed();
    // SAFETY: the constants are a convolution's, and the scratch is as above. A short tile repeats its last pixel.
    unsafe {
        let (tensors, layer) = (open(job, &mut layer), &layer);
        let windows = job.scratch.cast::<[i32; TILE_PIXELS]>().add(BLOCK);
        let (mut cursor, mut out) = (Cursor::new(layer, job.pixels.start), job.out);
        let mut left = job.pixels.end.min(layer.output[0] * layer.output[1]) - job.pixels.start;
        while left > 0 {
            for pixel in 0..TILE_PIXELS {
                gather(layer, cursor, job.x, windows.cast::<i32>().add(pixel));
                if pixel + 1 < left {
                    cursor.advance(layer);
                }
            }
            let pixels = left.min(TILE_PIXELS);
            each_block(job, layer, &tensors, out, |rows, tile| {
                sum_four_pixels(rows, windows);
                tile.finish::<TILE_PIXELS>(layer, &tensors, pixels);
            });
            (left, out) = (left - pixels, out.add(pixels * layer.output[2]));
        }
    }
}

/// Copies a window to every fourth word, with the zero point for padding.
#[inline(never)]
unsafe fn gather(layer: &Layer, cursor: Cursor, x: *const i8, words: *mut i32) {
    let pad = || {
        let (mut word, zero_point) = (words, layer.input_zero_point as i32);
        repeat(layer.weight_strides[0], || {
            // SAFETY: there is a word for each place in the window.
            unsafe { word.write(zero_point) };
            word = word.wrapping_add(TILE_PIXELS);
        });
    };
    // SAFETY: a run is inside both `x` and the window.
    cursor.each_run(layer, pad, |place, offset, length| unsafe {
        spread(x.offset(offset), words.add(place * TILE_PIXELS), length);
    });
}

#[inline(never)]
unsafe fn spread(mut from: *const i8, mut to: *mut i32, count: usize) {
    // SAFETY: the caller vouches for `count` bytes, and for a word for each.
    unsafe {
        let (fours_end, end) = (from.add(count & !3), from.add(count));
        while from != fours_end {
            unrolled!(at < 4 => to.add(at * TILE_PIXELS).write(*from.add(at) as i32));
            (from, to) = (from.add(4), to.wrapping_add(4 * TILE_PIXELS));
        }
        while from != end {
            to.write(*from as i32);
            (from, to) = (from.add(1), to.wrapping_add(TILE_PIXELS));
        }
    }
}

/// For a layer in which each pixel's window is that pixel of `x`, which it reads where it lies. Its bias has the
/// input's zero point folded in.
pub(crate) const LINEAR: PackedKernel = packed_kernel!(int8_scalar_linear, int8_scalar_linear_sum, multiply);

unsafe fn multiply(job: &Job) {
    let mut layer = Layer::zeroed();
    // SAFETY: the constants are such a layer's, and the scratch has a block of sums.
    unsafe {
        let (tensors, layer) = (open(job, &mut layer), &layer);
        for pixel in job.pixels.start..job.pixels.end.min(layer.output[0] * layer.output[1]) {
            let out = job.out.add((pixel - job.pixels.start) * layer.output[2]);
            each_block(job, layer, &tensors, out, |rows, tile| {
                sum_one_pixel(rows, job.x.add(pixel * rows.depth));
                tile.finish::<1>(layer, &tensors, 1);
            });
        }
    }
}

#[inline(always)]
fn each_block(job: &Job, layer: &Layer, tensors: &Tensors, out: *mut i8, visit: impl Fn(&Rows, &Tile)) {
    let (sums, depth, mut first) = (job.scratch.cast(), layer.weight_strides[0], 0);
    while first < layer.output[2] {
        let (outputs, weights) =
            ((layer.output[2] - first).min(BLOCK), tensors.weights.wrapping_add(first * depth));
        visit(&Rows { weights, depth, outputs, sums }, &Tile { first, outputs, sums, out });
        first += outputs;
    }
}
