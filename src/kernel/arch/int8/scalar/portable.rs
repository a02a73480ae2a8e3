//! Tiles of four outputs, which suit a core with 32 registers.

use crate::kernel::arch::int8::general::unrolled;
use crate::kernel::arguments::sums::{Rows, TILE_PIXELS};

#[inline(never)]
pub(crate) unsafe fn sum_four_pixels(rows: &Rows, windows: *const [i32; TILE_PIXELS]) {
    // SAFETY: the contract is the same.
    rows.each_four(|first, weights| unsafe { sum_tile(weights, rows.depth, windows, rows.sums.add(first * TILE_PIXELS)) });
}

#[inline(never)]
pub(crate) unsafe fn sum_one_pixel(rows: &Rows, x: *const i8) {
    // SAFETY: the contract is the same.
    rows.each_four(|first, weights| unsafe { sum_tile(weights, rows.depth, x.cast::<[i8; 1]>(), rows.sums.add(first)) });
}

#[inline(always)]
unsafe fn sum_tile<T: Copy + Into<i32>, const PIXELS: usize>(
    mut weights: [*const i8; 4],
    depth: usize,
    mut x: *const [T; PIXELS],
    out: *mut i32,
) {
    let mut sums = [[0i32; TILE_PIXELS]; 4];
    // SAFETY: each row and each window has `depth` places, and `out` has room for the tile.
    unsafe {
        macro_rules! take {
            ($places:literal until $end:expr) => {
                while x != $end {
                    // Volatile reads keep their order. Hoisted, they would not fit in the registers.
                    unrolled!(at < $places => {
                        let mut values = [0i32; TILE_PIXELS];
                        unrolled!(pixel < PIXELS => values[pixel] = x.add(at).cast::<T>().add(pixel).read_volatile().into());
                        unrolled!(row < 4 => {
                            let weight = weights[row].add(at).read_volatile() as i32;
                            unrolled!(pixel < PIXELS => sums[row][pixel] = sums[row][pixel].wrapping_add(values[pixel] * weight));
                        });
                    });
                    x = x.add($places);
                    unrolled!(row < 4 => weights[row] = weights[row].add($places));
                }
            };
        }
        let (fours_end, end) = (x.add(depth & !3), x.add(depth));
        take!(4 until fours_end);
        take!(1 until end);
        unrolled!(row < 4 => unrolled!(pixel < PIXELS => *out.add(row * PIXELS + pixel) = sums[row][pixel]));
    }
}
