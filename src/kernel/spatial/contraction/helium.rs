//! Tiles of four columns, each a vector of four rows. The last tile is predicated.

use core::arch::asm;
use core::mem::offset_of;

use super::loops::{Loop, loops};
use super::strips::{Columns, TILE};
use super::{Contraction, FILTER, OUT, SOURCE};

/// What `helium.s` works on. It loads the fields from `rows` on together, in this order.
#[repr(C)]
struct Strip {
    loops: [Loop; 3],
    rows: usize,
    filter: *mut f32,
    start: *mut f32,
    start_bytes: isize,
    /// From one row to the next, for each operand.
    row_bytes: [isize; 3],
}

#[inline(never)]
pub(super) unsafe fn contract(contraction: &Contraction) {
    let Contraction { first, start, rows, depth, .. } = contraction;
    let strip = Strip {
        loops: loops(depth),
        rows: rows.count,
        filter: first[FILTER],
        start: start.data,
        start_bytes: start.stride << 2,
        row_bytes: [rows.strides[SOURCE] << 2, rows.strides[FILTER] << 2, rows.strides[OUT] << 2],
    };
    // SAFETY: these are the contraction's columns.
    contraction.each_strip(TILE, |columns| unsafe { tiles(&strip, columns) });
}

#[inline(never)]
unsafe fn tiles(strip: &Strip, columns: &Columns) {
    // SAFETY: it touches every row of these columns and nothing else, and restores r6 and r7.
    unsafe {
        asm!(
            include_str!("helium.s"),
            middle = const size_of::<Loop>(),
            outer = const 2 * size_of::<Loop>(),
            rows = const offset_of!(Strip, rows),
            out_bytes = const offset_of!(Strip, row_bytes) + 4 * OUT,
            outs = const offset_of!(Columns, outs),
            count = const offset_of!(Columns, count),
            in("r11") strip,
            inout("r12") columns => _,
            out("r0") _, out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _,
            out("r8") _, out("r9") _, out("r10") _, out("lr") _,
            out("q0") _, out("q1") _, out("q2") _, out("q3") _,
            out("q4") _, out("q5") _, out("q6") _, out("q7") _,
        );
    }
}
