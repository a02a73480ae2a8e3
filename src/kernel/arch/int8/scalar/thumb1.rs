//! Cortex-M0 and M23. Only eight registers can load or multiply, so the sums live in r8 to r11, which can add.

use crate::kernel::arguments::sums::{Rows, TILE_PIXELS};
use core::arch::naked_asm;
use core::mem::offset_of;

/// `fixed::multiply` for a mantissa that is not negative, from products of halves: there is no long multiply.
#[inline(always)]
pub(crate) fn multiply(value: i32, mantissa: i32) -> i32 {
    let (value_high, value_low) = (value >> 16, value as u32 & 0xFFFF);
    let (high, low) = (mantissa as u32 >> 16, mantissa as u32 & 0xFFFF);
    // Both are in units of 2^16. Their sum may not fit, so the signed one gives up its upper bits first.
    let (unsigned, signed) =
        (value_low * high + ((value_low * low) >> 16) + (1 << 14), value_high * low as i32);
    let middle = (signed >> 15) + ((unsigned + (signed as u32 & 0x7FFF)) >> 15) as i32;
    (value_high * high as i32 * 2).wrapping_add(middle)
}

/// Wraps a body in the saving and restoring of r4 to r11.
macro_rules! function {
    ($($line:literal,)* ; $($operands:tt)*) => {
        naked_asm!(
            "push {{r4-r7, lr}}; mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11; push {{r4-r7}}",
            $($line,)*
            "pop {{r4-r7}}; mov r8, r4; mov r9, r5; mov r10, r6; mov r11, r7; pop {{r4-r7, pc}}",
            $($operands)*
        )
    };
}

/// r0 is the end of the row, r1 the windows, and r2 an index that rises to 0. r12 is the next sums, and lr their end.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn sum_four_pixels(rows: &Rows, windows: *const [i32; TILE_PIXELS]) {
    function!(
        "ldr r2, [r0, #{depth}]",
        "ldr r3, [r0, #{outputs}]",
        "ldr r4, [r0, #{sums}]",
        "ldr r0, [r0, #{weights}]",
        "lsls r3, r3, #4; adds r3, r3, r4; mov lr, r3; mov r12, r4",
        "push {{r1, r2}}",
        ".macro take_place",
        "    ldrsb r3, [r0, r2]",
        "    ldm r1!, {{r4-r7}}",
        "    muls r4, r3, r4; muls r5, r3, r5; muls r6, r3, r6; muls r7, r3, r7",
        "    add r8, r4; add r9, r5; add r10, r6; add r11, r7",
        "    adds r2, #1",
        ".endm",
        "2: ldr r1, [sp]; ldr r2, [sp, #4]",
        "adds r0, r0, r2; rsbs r2, r2, #0",
        "movs r3, #0; mov r8, r3; mov r9, r3; mov r10, r3; mov r11, r3",
        // An odd depth starts halfway through a turn.
        "lsrs r3, r2, #1; bcs 4f",
        "3: take_place",
        "4: take_place",
        "bne 3b",
        "mov r3, r12; mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11",
        "stm r3!, {{r4-r7}}",
        "mov r12, r3; cmp r12, lr; bne 2b",
        "add sp, #8",
        ".purgem take_place",;
        weights = const offset_of!(Rows, weights),
        depth = const offset_of!(Rows, depth),
        outputs = const offset_of!(Rows, outputs),
        sums = const offset_of!(Rows, sums),
    )
}

#[inline(never)]
pub(crate) unsafe fn sum_one_pixel(rows: &Rows, x: *const i8) {
    let row = |output: usize| rows.weights.wrapping_add(output.min(rows.outputs - 1) * rows.depth);
    let mut first = 0;
    while first < rows.outputs {
        let weights = [row(first), row(first + 1), row(first + 2), row(first + 3)];
        // SAFETY: the last row stands in for any beyond it, and the sums have room for those.
        unsafe { sum_four_rows(&weights, x, rows.depth, rows.sums.add(first)) };
        first += 4;
    }
}

/// r1 is the end of `x`, r4 to r7 are the ends of the rows, and r2 is an index that rises to 0.
#[unsafe(naked)]
unsafe extern "C" fn sum_four_rows(weights: &[*const i8; 4], x: *const i8, depth: usize, sums: *mut i32) {
    function!(
        "mov r12, r3",
        "ldm r0!, {{r4-r7}}",
        ".irp pointer, r1, r4, r5, r6, r7",
        "    adds \\pointer, \\pointer, r2",
        ".endr",
        "rsbs r2, r2, #0",
        "movs r3, #0; mov r8, r3; mov r9, r3; mov r10, r3; mov r11, r3",
        "2: ldrsb r0, [r1, r2]",
        "ldrsb r3, [r4, r2]; muls r3, r0, r3; add r8, r3",
        "ldrsb r3, [r5, r2]; muls r3, r0, r3; add r9, r3",
        "ldrsb r3, [r6, r2]; muls r3, r0, r3; add r10, r3",
        "ldrsb r3, [r7, r2]; muls r3, r0, r3; add r11, r3",
        "adds r2, #1; bne 2b",
        "mov r3, r12; mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11",
        "stm r3!, {{r4-r7}}",;
    )
}
