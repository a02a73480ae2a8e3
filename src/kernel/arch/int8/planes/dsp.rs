//! The DSP instructions.

use crate::kernel::arch::int8::in_each_byte;
use crate::kernel::int8::packed::planes::lines::Lines;
use crate::kernel::int8::packed::planes::square::SIZE;
use crate::kernel::int8::packed::planes::{Band, Cell, Widen};
use core::arch::asm;
use core::mem::offset_of;

const CELL: usize = size_of::<Cell>();
/// The rows of a plane that one round of a column's loop takes.
const ROUND: usize = 6;

#[inline(always)]
pub(crate) unsafe fn widen(input: &Widen) {
    // SAFETY: it reads four channels of each pixel of the rows, and writes their cells.
    unsafe {
        asm!(
            include_str!("widen.s"),
            inout("r0") input.x => _,
            inout("r1") input.cells => _,
            in("r8") input.channels,
            in("r9") input.columns,
            inout("r10") input.rows => _,
            in("r11") (input.pitch - input.columns.div_ceil(2)) * CELL,
            in("r12") in_each_byte(input.x_zero_point),
            out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("lr") _,
        );
    }
}

#[inline(never)]
pub(crate) unsafe fn square<const SIGNED: bool>(band: &Band) {
    // SAFETY: the caller vouches for the band's cells and results, and its stride is 1 or 2.
    unsafe { if band.stride[0] == 1 { columns::<1, SIGNED>(band) } else { columns::<2, SIGNED>(band) } }
}

#[inline(always)]
unsafe fn columns<const STRIDE: usize, const SIGNED: bool>(band: &Band) {
    let (pitch, out_row, steps) = (band.pitch * CELL, band.columns * band.outputs, ROUND / STRIDE);
    // At a stride of 2 every window starts as the first does, so the other kind begins past the row's end.
    let second = if STRIDE == 1 { band.outputs } else { out_row };
    let (even, odd) = if band.first == 0 { (0, second) } else { (second, 0) };
    // SAFETY: it reads the lanes' filters and windows, writes their bytes of the band, and restores r6 and r7.
    unsafe {
        asm!(
            include_str!("square.s"),
            stride = const STRIDE,
            signed = const SIGNED as u8,
            steps = const ROUND / STRIDE,
            cell = const CELL,
            inout("r0") band.filters => _,
            inout("r1") band.lanes => _,
            inout("r2") band.cells => _,
            inout("r3") band.out => _,
            inout("r4") steps - 1 - (band.rows - 1) % steps => _,
            inout("r5") ((band.rows - 1) * STRIDE + SIZE) * pitch - CELL => _,
            inout("r8") band.rows * out_row - 2 / STRIDE * band.outputs => _,
            inout("r9") band.out.wrapping_add(out_row) => _,
            inout("r10") band.first * CELL => _,
            inout("r11") even => _,
            inout("r12") odd => _,
            inout("lr") pitch << 16 | out_row => _,
        );
    }
}

const _: () = assert!(size_of::<Lines>() == 12 * size_of::<u32>(), "the assembly copies it through r0-r11");

#[inline(always)]
pub(crate) unsafe fn lines(work: &Lines) {
    // SAFETY: it reads whole tiles, for which the scratch has room, writes only the lines, and restores r6 and r7.
    unsafe {
        asm!(
            include_str!("lines.s"),
            size = const size_of::<Lines>(),
            cell = const CELL,
            pairs = const offset_of!(Lines, pairs),
            bias = const offset_of!(Lines, filter.bias),
            mantissa = const offset_of!(Lines, filter.mantissa),
            shift = const offset_of!(Lines, filter.shift),
            lines = const offset_of!(Lines, lines),
            pixels = const offset_of!(Lines, pixels),
            cells = const offset_of!(Lines, cells),
            cell_step = const offset_of!(Lines, cell_steps),
            cell_line_step = const offset_of!(Lines, cell_steps) + size_of::<usize>(),
            out = const offset_of!(Lines, out),
            out_step = const offset_of!(Lines, out_steps),
            out_line_step = const offset_of!(Lines, out_steps) + size_of::<usize>(),
            inout("r0") work => _,
            out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r8") _, out("r9") _,
            out("r10") _, out("r11") _, out("r12") _, out("lr") _,
        );
    }
}

#[inline(never)]
pub(crate) fn clamp(values: &mut [i8], low: i8, high: i8) {
    let (words, rest) = values.as_chunks_mut::<4>();
    for word in words {
        // SAFETY: it reads and writes these four bytes.
        unsafe {
            asm!(
                "ldr {value}, [{word}]",
                "ssub8 {spare}, {value}, {low}; sel {value}, {value}, {low}",
                "ssub8 {spare}, {value}, {high}; sel {value}, {high}, {value}",
                "str {value}, [{word}]",
                word = in(reg) word, low = in(reg) in_each_byte(low), high = in(reg) in_each_byte(high),
                value = out(reg) _, spare = out(reg) _,
                options(nostack),
            );
        }
    }
    rest.iter_mut().for_each(|value| *value = low.max(*value).min(high));
}
