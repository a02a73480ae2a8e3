//! Tiles of four rows by four columns in registers, or by one column where rows do not share the source.

use core::arch::asm;
use core::mem::offset_of;

use super::loops::{Loop, loops};
use super::strips::{Columns, TILE};
use super::{Contraction, FILTER, OUT, SOURCE};

/// What `cortex_m4.s` works on.
#[repr(C)]
struct Strip {
    loops: [Loop; 3],
    /// The first row of the last tile. Tiles overlap rather than reach beyond the rows.
    last_tile: usize,
    /// With fewer rows than a tile, the last is repeated.
    lanes: [usize; TILE - 1],
    filter: *mut f32,
    start: *mut f32,
    /// From one row to the next, for each operand and then for `start`.
    row_bytes: [isize; 4],
}

#[inline(never)]
pub(super) unsafe fn contract(contraction: &Contraction) {
    let Contraction { first, start, rows, depth, .. } = contraction;
    let last_lane = rows.count.min(TILE) - 1;
    let strip = Strip {
        loops: loops(depth),
        last_tile: rows.count - 1 - last_lane,
        lanes: [last_lane.min(1), last_lane.min(2), last_lane],
        filter: first[FILTER],
        start: start.data,
        row_bytes: [
            rows.strides[SOURCE] << 2,
            rows.strides[FILTER] << 2,
            rows.strides[OUT] << 2,
            start.stride << 2,
        ],
    };
    let width = if rows.strides[SOURCE] == 0 { TILE } else { 1 };
    // SAFETY: these are the contraction's columns.
    contraction.each_strip(width, |columns| unsafe { tiles(&strip, columns) });
}

#[inline(never)]
unsafe fn tiles(strip: &Strip, columns: &Columns) {
    // SAFETY: it touches every row of these columns and nothing else, and restores r6 and r7.
    unsafe {
        asm!(
            include_str!("cortex_m4.s"),
            middle = const size_of::<Loop>(),
            outer = const 2 * size_of::<Loop>(),
            last_tile = const offset_of!(Strip, last_tile),
            lanes = const offset_of!(Strip, lanes),
            filter = const offset_of!(Strip, filter),
            start = const offset_of!(Strip, start),
            source_bytes = const offset_of!(Strip, row_bytes) + 4 * SOURCE,
            filter_bytes = const offset_of!(Strip, row_bytes) + 4 * FILTER,
            out_bytes = const offset_of!(Strip, row_bytes) + 4 * OUT,
            start_bytes = const offset_of!(Strip, row_bytes) + 4 * 3,
            outs = const offset_of!(Columns, outs),
            count = const offset_of!(Columns, count),
            in("r11") strip,
            inout("r12") columns => _,
            out("r0") _, out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _,
            out("r8") _, out("r9") _, out("r10") _, out("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
            out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _, out("d13") _,
        );
    }
}
