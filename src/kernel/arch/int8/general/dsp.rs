//! The DSP instructions: two pixels, or one, by two outputs.

use crate::kernel::arguments::sums::{Dots, WINDOW_BYTES};
use core::arch::asm;
use core::mem::offset_of;

#[inline(always)]
pub(crate) unsafe fn add_dots(dots: &Dots) {
    let paired = dots.outputs & !1;
    // SAFETY: an odd output is paired with itself, and the sums have room for its partner.
    unsafe {
        if paired > 0 {
            add_pairs(dots, dots.weights, dots.weight_stride, dots.sums, paired);
        }
        if paired < dots.outputs {
            add_pairs(dots, dots.weights.add(paired * dots.weight_stride), 0, dots.sums.add(paired), 2);
        }
    }
}

/// Does `dots` for these rows instead of its own. Their number is even.
#[inline(never)]
unsafe fn add_pairs(dots: &Dots, weights: *const i8, stride: usize, sums: *mut [i32; 2], outputs: usize) {
    // SAFETY: it reads `depth` bytes of each row and window, writes only the sums, and restores r6 and r7.
    unsafe {
        asm!(
            include_str!("dots.s"),
            windows = const offset_of!(Dots, windows),
            pixels = const offset_of!(Dots, pixels),
            depth = const offset_of!(Dots, depth),
            zero_point = const offset_of!(Dots, zero_point),
            second = const WINDOW_BYTES,
            inout("r0") dots => _, inout("r1") weights => _, inout("r2") stride => _,
            inout("r3") sums => _, inout("r12") sums.add(outputs) => _,
            out("r4") _, out("r5") _, out("r8") _, out("r9") _, out("r10") _, out("r11") _, out("lr") _,
        );
    }
}
