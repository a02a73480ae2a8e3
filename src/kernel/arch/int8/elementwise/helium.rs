//! Cores with Helium. A loop with a predicate is never inlined, since `asm!` cannot declare that it changes one.
//!
//! Loads and stores that change the width take only r0 to r7 for their addresses.

use super::{Loops, four_totals};
use crate::kernel::arguments::bytes::{Estimate, Pairs, Taps, Totals};
use crate::kernel::int8::fixed::{Multiplier, Output};
use core::arch::asm;

pub(crate) struct Helium;

impl Loops for Helium {
    #[inline(never)]
    unsafe fn add(pairs: &Pairs, estimate: &Estimate, result: &Output) -> usize {
        let mut out = pairs.out;
        // SAFETY: the loop covers whole groups of four within `count`, and reads each before it writes it.
        unsafe {
            asm!(
                "vdup.32 q2, {a_gain}",
                "vdup.32 q3, r3",
                "vdup.32 q4, {low}",
                "vdup.32 q5, {high}",
                "wls lr, lr, 3f",
                "2: vldrb.s32 q0, [r0], #4",
                "vmlas.s32 q0, q2, {offset}",
                "vldrb.s32 q1, [r1], #4",
                "vmla.s32 q0, q1, {b_gain}",
                "vand q1, q0, q3",
                "vminv.u32 r3, q1",
                "vshr.s32 q0, q0, #{fraction}",
                "cbz r3, 3f",
                "vmax.s32 q0, q0, q4",
                "vmin.s32 q0, q0, q5",
                "vstrb.32 q0, [r2], #4",
                "le lr, 2b",
                "3:",
                fraction = const Estimate::FRACTION_BITS,
                a_gain = in(reg) estimate.gains[0], b_gain = in(reg) estimate.gains[1],
                offset = in(reg) estimate.offset, low = in(reg) result.low, high = in(reg) result.high,
                inout("r0") pairs.a => _, inout("r1") pairs.b => _, inout("r2") out,
                inout("r3") Estimate::SURE => _, inout("lr") pairs.count / 4 => _,
                out("q0") _, out("q1") _, out("q2") _, out("q3") _, out("q4") _, out("q5") _,
                options(nostack),
            );
        }
        out.addr() - pairs.out.addr()
    }

    #[inline(never)]
    unsafe fn multiply(pairs: &Pairs, zero_points: [i32; 2], factor: Multiplier, result: &Output) -> usize {
        // SAFETY: the loop covers `count` elements, and reads each before it writes it.
        unsafe {
            asm!(
                "vdup.32 q2, {low}",
                "vdup.32 q3, {high}",
                "wlstp.32 lr, lr, 3f",
                "2: vldrb.s32 q0, [r0], #4",
                "vsub.i32 q0, q0, {a_zero_point}",
                "vldrb.s32 q1, [r1], #4",
                "vsub.i32 q1, q1, {b_zero_point}",
                "vmul.i32 q0, q0, q1",
                "vqrdmulh.s32 q0, q0, {mantissa}",
                // One less for a negative value turns ties that go up into ties that go away from zero.
                "vshr.s32 q1, q0, #31",
                "vadd.i32 q0, q0, q1",
                "vrshl.s32 q0, {shift}",
                "vadd.i32 q0, q0, {zero_point}",
                "vmax.s32 q0, q0, q2",
                "vmin.s32 q0, q0, q3",
                "vstrb.32 q0, [r2], #4",
                "letp lr, 2b",
                "3:",
                a_zero_point = in(reg) zero_points[0], b_zero_point = in(reg) zero_points[1],
                mantissa = in(reg) factor.mantissa, shift = in(reg) factor.shift,
                zero_point = in(reg) result.zero_point, low = in(reg) result.low, high = in(reg) result.high,
                inout("r0") pairs.a => _, inout("r1") pairs.b => _, inout("r2") pairs.out => _,
                inout("lr") pairs.count => _,
                out("q0") _, out("q1") _, out("q2") _, out("q3") _,
                options(nostack),
            );
        }
        pairs.count
    }

    #[inline(never)]
    unsafe fn look_up(count: usize, x: *const u8, table: &[i8; 256], out: *mut i8) -> usize {
        // SAFETY: the loop covers `count` elements, and a byte cannot index past the table.
        unsafe {
            asm!(
                "wlstp.8 lr, lr, 3f",
                "2: vldrb.u8 q0, [{x}], #16",
                "vldrb.u8 q1, [{table}, q0]",
                "vstrb.8 q1, [{out}], #16",
                "letp lr, 2b",
                "3:",
                x = inout(reg) x => _, table = in(reg) table, out = inout(reg) out => _,
                inout("lr") count => _, out("q0") _, out("q1") _,
                options(nostack),
            );
        }
        count
    }

    #[inline(always)]
    unsafe fn totals(taps: &Taps, channels: usize, totals: &mut Totals) -> usize {
        if channels < 16 {
            // SAFETY: the caller vouches for `channels` bytes at each tap.
            return unsafe { four_totals(taps, channels, totals) };
        }
        // SAFETY: the caller offers at least sixteen channels, and `totals` has room for as many.
        unsafe {
            asm!(
                ".irp sums, q0, q1, q2, q3",
                "vmov.i32 \\sums, #0",
                ".endr",
                "2: mov r0, {row}",
                "dls lr, {columns}",
                "3:",
                ".irp quarter, 0, 1, 2, 3",
                "vldrb.s32 q4, [r0, #4 * \\quarter]",
                "vadd.i32 q\\quarter, q\\quarter, q4",
                ".endr",
                "add r0, {column_step}",
                "le lr, 3b",
                "add {row}, {row_step}",
                "subs {rows}, #1",
                "bne 2b",
                ".irp quarter, 0, 1, 2, 3",
                "vstrw.32 q\\quarter, [{totals}, #16 * \\quarter]",
                ".endr",
                row = inout(reg) taps.first => _, totals = in(reg) totals,
                columns = in(reg) taps.counts[0], rows = inout(reg) taps.counts[1] => _,
                column_step = in(reg) taps.steps[0], row_step = in(reg) taps.steps[1],
                out("r0") _, out("lr") _, out("q0") _, out("q1") _, out("q2") _, out("q3") _, out("q4") _,
                options(nostack),
            );
        }
        16
    }

    #[inline(never)]
    unsafe fn largest(taps: &Taps, channels: usize, result: &Output, out: *mut i8) -> usize {
        let mut done = 0;
        while done < channels {
            // SAFETY: the predicate leaves out the channels past the last.
            unsafe {
                asm!(
                    "vctp.8 {tap}",
                    "vdup.8 q0, {low}",
                    "2: mov {tap}, {row}",
                    "dls lr, {columns}",
                    "3: vpst",
                    "vldrbt.u8 q1, [{tap}]",
                    "add {tap}, {column_step}",
                    "vmax.s8 q0, q0, q1",
                    "le lr, 3b",
                    "add {row}, {row_step}",
                    "subs {rows}, #1",
                    "bne 2b",
                    "vdup.8 q1, {high}",
                    "vmin.s8 q0, q0, q1",
                    "vpst",
                    "vstrbt.8 q0, [{out}]",
                    tap = inout(reg) channels - done => _, row = inout(reg) taps.first.add(done) => _,
                    columns = in(reg) taps.counts[0], rows = inout(reg) taps.counts[1] => _,
                    column_step = in(reg) taps.steps[0], row_step = in(reg) taps.steps[1],
                    low = in(reg) result.low, high = in(reg) result.high, out = in(reg) out.add(done),
                    out("lr") _, out("q0") _, out("q1") _,
                    options(nostack),
                );
            }
            done += 16;
        }
        channels
    }
}
