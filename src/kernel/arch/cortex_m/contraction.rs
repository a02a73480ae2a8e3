//! Tiles of four rows by four, two or one columns, in registers. Rows that do not share the source take one.

use core::arch::asm;
use core::mem::offset_of;

use crate::kernel::arguments::contraction::{Contraction, FILTER, OUT, SOURCE, START, Span};
use crate::kernel::arguments::strip::{Strip, TILE};

#[inline(never)]
pub(super) unsafe fn contract(contraction: &Contraction) {
    let mut strip = Strip::new(contraction);
    while strip.advance(contraction, if contraction.rows.steps[SOURCE] == 0 { TILE } else { 1 }) {
        // SAFETY: it touches every row of the strip's columns and nothing else, and restores r6 and r7.
        unsafe {
            asm!(
                include_str!("contraction.s"),
                middle = const size_of::<Span>(),
                outer = const 2 * size_of::<Span>(),
                rows = const offset_of!(Contraction, rows.count),
                row_steps = const offset_of!(Contraction, rows.steps),
                first = const offset_of!(Contraction, first),
                source = const 4 * SOURCE,
                filter = const 4 * FILTER,
                out = const 4 * OUT,
                start = const 4 * START,
                outs = const offset_of!(Strip, outs),
                count = const offset_of!(Strip, count),
                in("r11") contraction,
                inout("r12") &strip => _,
                out("r0") _, out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                out("r8") _, out("r9") _, out("r10") _, out("lr") _,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _, out("d13") _,
            );
        }
    }
}
