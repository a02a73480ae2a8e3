//! Plain Rust, for hosts that execute a board's program, and for other cores.

use crate::kernel::arch::int8::unrolled;
use crate::kernel::arguments::sums::{Rows, TILE_PIXELS};

pub(crate) unsafe fn sum_four_pixels(rows: &Rows, windows: *const [i32; TILE_PIXELS]) {
    // SAFETY: the caller vouches for the rows, and for a tile of values for each weight of one.
    unsafe { sum(rows, windows) }
}

pub(crate) unsafe fn sum_one_pixel(rows: &Rows, x: *const i8) {
    // SAFETY: the caller vouches for the rows, and for a value for each weight of one.
    unsafe { sum(rows, x.cast::<[i8; 1]>()) }
}

unsafe fn sum<T: Copy + Into<i32>, const PIXELS: usize>(rows: &Rows, windows: *const [T; PIXELS]) {
    for output in 0..rows.outputs {
        let mut sums = [0i32; PIXELS];
        // SAFETY: each row and each window has `depth` places, and each output has its sums.
        unsafe {
            for at in 0..rows.depth {
                let (weight, values) = (*rows.weights.add(output * rows.depth + at) as i32, *windows.add(at));
                unrolled!(pixel < PIXELS => sums[pixel] = sums[pixel].wrapping_add(values[pixel].into() * weight));
            }
            *rows.sums.cast::<[i32; PIXELS]>().add(output) = sums;
        }
    }
}
