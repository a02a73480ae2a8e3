//! Helium: two pixels by two outputs, sixteen bytes at a time.

use crate::kernel::arch::int8::unrolled;
use crate::kernel::arguments::sums::{Dots, WINDOW_BYTES};
use core::arch::asm;

#[inline(never)]
pub(crate) unsafe fn add_dots(dots: &Dots) {
    let mut output = 0;
    while output < dots.outputs {
        // An odd output is paired with itself.
        let partner = (output + 1).min(dots.outputs - 1);
        // SAFETY: the loop's predicate keeps it to `depth` bytes of each row and window, and the sums come in pairs.
        // It reads the room of a second window even if there is none, for sums that nobody asked for.
        unsafe {
            let sums = &mut *dots.sums.add(output).cast::<[i32; 4]>();
            let mut totals = [0i32; 2];
            asm!(
                "dlstp.8 lr, lr",
                "2: vldrb.u8 q1, [r1, #{second_half}]",
                "vldrb.u8 q2, [r3], #16",
                "vmladava.s8 r2, q1, q2",
                "vldrb.u8 q0, [r1, #-{second_half}]",
                "vmladava.s8 r0, q0, q2",
                "vldrb.u8 q3, [r5], #16",
                "vmladava.s8 r4, q0, q3",
                "vmladava.s8 r8, q1, q3",
                "adds r1, #16",
                "vaddva.s8 r10, q2",
                "vaddva.s8 r12, q3",
                "letp lr, 2b",
                second_half = const WINDOW_BYTES / 2,
                inout("lr") dots.depth => _,
                inout("r1") dots.windows.byte_add(WINDOW_BYTES / 2) => _,
                inout("r3") dots.weights.add(output * dots.weight_stride) => _,
                inout("r5") dots.weights.add(partner * dots.weight_stride) => _,
                inout("r0") sums[0], inout("r2") sums[1], inout("r4") sums[2], inout("r8") sums[3],
                inout("r10") totals[0], inout("r12") totals[1],
                out("d0") _, out("d1") _, out("d2") _, out("d3") _,
                out("d4") _, out("d5") _, out("d6") _, out("d7") _,
                options(nostack, readonly),
            );
            unrolled!(at < 4 => sums[at] = sums[at].wrapping_sub(totals[at / 2] * dots.zero_point));
        }
        output += 2;
    }
}
