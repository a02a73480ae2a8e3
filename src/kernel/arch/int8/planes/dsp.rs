//! The DSP instructions.

use crate::kernel::int8::packed::planes::{Cell, SIZE, Sweep, Widen};
use core::arch::asm;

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
            in("r12") u32::from(input.x_zero_point as u8) * 0x0101_0101,
            out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("lr") _,
        );
    }
}

pub(crate) unsafe fn sweep<const SIGNED: bool>(band: &Sweep) {
    // SAFETY: the contract is the same.
    unsafe { if band.stride == 1 { columns::<1, SIGNED>(band) } else { columns::<2, SIGNED>(band) } }
}

#[inline(always)]
unsafe fn columns<const STRIDE: usize, const SIGNED: bool>(band: &Sweep) {
    let (pitch, out_row, steps) = (band.pitch * CELL, band.columns * band.channels, ROUND / STRIDE);
    // At a stride of 2 every window starts as the first does, so the other kind begins past the row's end.
    let second = if STRIDE == 1 { band.channels } else { out_row };
    let (even, odd) = if band.first == 0 { (0, second) } else { (second, 0) };
    // SAFETY: it reads the lanes' filters and windows, writes their bytes of the band, and restores r6 and r7.
    unsafe {
        asm!(
            include_str!("sweep.s"),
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
            inout("r8") band.rows * out_row - 2 / STRIDE * band.channels => _,
            inout("r9") band.out.wrapping_add(out_row) => _,
            inout("r10") band.first * CELL => _,
            inout("r11") even => _,
            inout("r12") odd => _,
            inout("lr") pitch << 16 | out_row => _,
        );
    }
}
