//! The loops in assembly. Each needs every register, so it works on a copy of its arguments on the stack.

use super::{Pixel, Tiles};
use crate::kernel::arch::int8::in_each_byte;
use core::arch::asm;
use core::mem::offset_of;

/// The groups in a turn of an inner loop, as a power of two. Few layers are wide, so those loops are kept small.
const fn unrolling(wide: bool) -> u32 {
    if wide { 2 } else { 4 }
}

#[inline(never)]
pub(crate) unsafe fn tiles<const WIDE: bool>(tiles: &Tiles) {
    // SAFETY: it touches only what `Tiles` describes, and restores r6, r7 and the stack.
    unsafe {
        asm!(
            include_str!("scale.s"),
            include_str!("tiles.s"),
            ".purgem scale_product",
            wide = const WIDE as u32,
            unrolling = const unrolling(WIDE),
            size = const size_of::<Tiles>(),
            source = const offset_of!(Tiles, source),
            pixel_step = const offset_of!(Tiles, pixel_step),
            row_skip = const offset_of!(Tiles, row_skip),
            rest_of_row = const offset_of!(Tiles, rest_of_row),
            width = const offset_of!(Tiles, width),
            offsets = const offset_of!(Tiles, offsets),
            pieces = const offset_of!(Tiles, pieces),
            pairs = const offset_of!(Tiles, pairs),
            pairs_end = const offset_of!(Tiles, pairs_end),
            groups = const offset_of!(Tiles, groups),
            unpacked = const offset_of!(Tiles, unpacked),
            out = const offset_of!(Tiles, out),
            outputs = const offset_of!(Tiles, outputs),
            count = const offset_of!(Tiles, count),
            is_signed = const offset_of!(Tiles, is_signed),
            inout("r0") tiles => _,
            out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r8") _,
            out("r9") _, out("r10") _, out("r11") _, out("r12") _, out("lr") _,
        );
    }
}

#[inline(never)]
pub(crate) unsafe fn one_pixel<const WIDE: bool>(pixel: &Pixel) {
    // SAFETY: it touches only what `Pixel` describes, and restores r6, r7 and the stack.
    unsafe {
        asm!(
            include_str!("scale.s"),
            include_str!("pixel.s"),
            ".purgem scale_product",
            wide = const WIDE as u32,
            unrolling = const unrolling(WIDE),
            size = const size_of::<Pixel>(),
            x = const offset_of!(Pixel, x),
            groups = const offset_of!(Pixel, groups),
            pairs = const offset_of!(Pixel, pairs),
            pair_step = const offset_of!(Pixel, pair_step),
            shared_scale = const offset_of!(Pixel, shared_scale),
            out = const offset_of!(Pixel, out),
            out_end = const offset_of!(Pixel, out_end),
            inout("r0") pixel => _,
            out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r8") _,
            out("r9") _, out("r10") _, out("r11") _, out("r12") _, out("lr") _,
        );
    }
}

#[inline(always)]
pub(crate) fn clamp_four(values: [i8; 4], low: i8, high: i8) -> [i8; 4] {
    let mut word: u32 = bytemuck::cast(values);
    // SAFETY: it uses only the registers that it names, and the flags.
    unsafe {
        asm!(
            "ssub8 {spare}, {word}, {low}",
            "sel {word}, {word}, {low}",
            "ssub8 {spare}, {high}, {word}",
            "sel {word}, {word}, {high}",
            word = inout(reg) word, low = in(reg) in_each_byte(low), high = in(reg) in_each_byte(high), spare = out(reg) _,
            options(pure, nomem, nostack),
        );
    }
    bytemuck::cast(word)
}
