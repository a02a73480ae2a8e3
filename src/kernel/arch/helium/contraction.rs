//! Tiles of four columns, each a vector of four rows. The last tile is predicated.

use core::arch::asm;
use core::mem::offset_of;

use crate::kernel::arguments::contraction::{Contraction, FILTER, OUT, START, Span};
use crate::kernel::arguments::strip::{Strip, TILE};

#[inline(never)]
pub(super) unsafe fn contract(contraction: &Contraction) {
    let mut strip = Strip::new(contraction);
    while strip.advance(contraction, TILE) {
        // SAFETY: it touches every row of the strip's columns and nothing else, and restores r6 and r7.
        unsafe {
            asm!(
                include_str!("contraction.s"),
                middle = const size_of::<Span>(),
                outer = const 2 * size_of::<Span>(),
                rows = const offset_of!(Contraction, rows.count),
                row_steps = const offset_of!(Contraction, rows.steps),
                first = const offset_of!(Contraction, first),
                filter = const 4 * FILTER,
                out = const 4 * OUT,
                start = const 4 * START,
                outs = const offset_of!(Strip, outs),
                count = const offset_of!(Strip, count),
                in("r11") contraction,
                inout("r12") &strip => _,
                out("r0") _, out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                out("r8") _, out("r9") _, out("r10") _, out("lr") _,
                out("q0") _, out("q1") _, out("q2") _, out("q3") _,
                out("q4") _, out("q5") _, out("q6") _, out("q7") _,
            );
        }
    }
}
