//! Turns a tile of sums into results.

use super::Tensors;
use crate::kernel::arch::int8::scalar::multiply;
use crate::kernel::arch::int8::unrolled;
use crate::kernel::image::repeat;
use crate::kernel::int8::fixed::Multiplier;
use crate::kernel::int8::layer::Layer;

/// Consecutive outputs, of which there is at least one, at consecutive pixels.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    pub first: usize,
    pub outputs: usize,
    /// Without the bias: by output, then by pixel.
    pub sums: *const i32,
    /// Where the first pixel's output 0 goes.
    pub out: *mut i8,
}

#[cold]
#[inline(never)]
fn apply_any(multiplier: Multiplier, sum: i32) -> i32 {
    multiplier.apply(sum)
}

impl Tile {
    /// Writes `pixels` pixels, where each output has `ROOM` sums.
    #[inline(always)]
    pub unsafe fn finish<const ROOM: usize>(&self, layer: &Layer, tensors: &Tensors, pixels: usize) {
        // SAFETY: the caller vouches for the sums and the results of each of the pixels.
        unsafe {
            if pixels == ROOM {
                return self.write::<ROOM>(layer, tensors, ROOM);
            }
            for pixel in 0..pixels {
                let (sums, out) = (self.sums.add(pixel), self.out.add(pixel * layer.output[2]));
                Self { sums, out, ..*self }.write::<1>(layer, tensors, ROOM);
            }
        }
    }

    #[inline(never)]
    unsafe fn write<const PIXELS: usize>(&self, layer: &Layer, tensors: &Tensors, room: usize) {
        let (zero_point, pixel_step) = (layer.result.zero_point as i32, layer.output[2]);
        let (low, high) = (layer.result.low as i32 - zero_point, layer.result.high as i32 - zero_point);
        let byte = |scaled: i32| {
            let raised = if scaled < low { low } else { scaled };
            ((if raised > high { high } else { raised }) + zero_point) as i8
        };
        // SAFETY: the tile's outputs are among the layer's, and each has its sums and its place in the result.
        unsafe {
            let (mut bias, bias_step) = if tensors.bias.is_null() {
                (&0 as *const i32, 0)
            } else {
                (tensors.bias.add(self.first), 1)
            };
            let multiplier_step = layer.multiplier_stride;
            let mut multiplier = tensors.multipliers.add(self.first * multiplier_step);
            let (mut sums, mut out) = (self.sums, self.out.add(self.first));
            repeat(self.outputs, || {
                let (Multiplier { mantissa, shift }, start) = (*multiplier, *bias);
                if mantissa >= 0 && (!shift as u32) < 31 {
                    // Shifts by one bit too few, and rounds on that bit. Taking 1 off a negative sends ties down.
                    unrolled!(pixel < PIXELS => {
                        let product = multiply((*sums.add(pixel)).wrapping_add(start), mantissa);
                        *out.add(pixel * pixel_step) = byte((((product + (product >> 31)) >> !shift) + 1) >> 1);
                    });
                } else {
                    for pixel in 0..PIXELS {
                        let sum = (*sums.add(pixel)).wrapping_add(start);
                        *out.add(pixel * pixel_step) = byte(apply_any(*multiplier, sum));
                    }
                }
                (bias, multiplier) = (bias.add(bias_step), multiplier.add(multiplier_step));
                (sums, out) = (sums.wrapping_add(room), out.add(1));
            });
        }
    }
}
