//! Batches of small products, as 3x3 register tiles. Each tile is set up once, and then taken through the batch.

use core::arch::asm;
use core::mem::offset_of;

use crate::kernel::arguments::product::{Batch, Product};

/// Beyond these, the loops of `matmul` make up for what they take to start.
const LONGEST_SIDE: usize = 6;
const DEEPEST: usize = 12;
const TILE: usize = 3;

/// Gives false, and does nothing, if the products do not suit it.
#[inline(always)]
pub(super) unsafe fn multiply(batch: &Batch) -> bool {
    let Product { rows, columns, depth, start, .. } = batch.first;
    let is_small = rows.max(columns) <= LONGEST_SIDE && (1..=DEEPEST).contains(&depth);
    // A 4x4 product is one tile of `matmul`, and four of these.
    if !is_small | (rows.wrapping_mul(columns) == 16) | !start.data.is_null() {
        return false;
    }
    let (mut row, mut column) = (0, 0);
    loop {
        // SAFETY: the tile's first element is in range, it touches none beyond the last, and it restores r6 and r7.
        unsafe {
            asm!(
                include_str!("small.s"),
                a = const offset_of!(Batch, first.a),
                b = const offset_of!(Batch, first.b),
                out = const offset_of!(Batch, first.out),
                depth = const offset_of!(Batch, first.depth),
                count = const offset_of!(Batch, count),
                steps = const offset_of!(Batch, steps),
                inout("r0") row << 2 => _, inout("r1") column << 2 => _,
                inout("r2") batch.first.rows - row => _, inout("r3") batch.first.columns - column => _,
                inout("r11") batch => _,
                out("r4") _, out("r5") _, out("r8") _, out("r9") _, out("r10") _, out("r12") _, out("lr") _,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _,
            );
        }
        column += TILE;
        if column >= batch.first.columns {
            (row, column) = (row + TILE, 0);
            if row >= batch.first.rows {
                return true;
            }
        }
    }
}
