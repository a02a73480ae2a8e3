//! RV32 with the M extension. A tile of sixteen sums needs every register, and the compiler spills them.

use crate::kernel::arguments::sums::{Rows, TILE_PIXELS};
use core::arch::naked_asm;
use core::mem::offset_of;

macro_rules! tiles {
    ($name:ident, $pixels:expr, $place:ty) => {
        #[unsafe(naked)]
        pub(crate) unsafe extern "C" fn $name(rows: &Rows, windows: *const $place) {
            naked_asm!(
                include_str!("rv32.s"),
                pixels = const $pixels,
                place = const size_of::<$place>(),
                weights = const offset_of!(Rows, weights),
                depth = const offset_of!(Rows, depth),
                outputs = const offset_of!(Rows, outputs),
                sums = const offset_of!(Rows, sums),
            )
        }
    };
}

tiles!(sum_four_pixels, TILE_PIXELS, [i32; TILE_PIXELS]);
tiles!(sum_one_pixel, 1, i8);
