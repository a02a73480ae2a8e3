//! Cores with Arm's DSP extension, which take four bytes to a word.

use super::{Loops, four_totals};
use crate::kernel::arch::int8::in_each_byte;
use crate::kernel::arguments::bytes::{Estimate, Pairs, Taps, Totals};
use crate::kernel::int8::fixed::Output;
use core::arch::asm;

pub(crate) struct Dsp;

/// The most bytes whose sum always fits in 16 bits.
const HALFWORD_TAPS: usize = 256;

/// Each signed byte of `yes` where that of `a` is at least that of `b`, and otherwise of `no`.
macro_rules! select_bytes {
    ($a:expr, $b:expr, $yes:literal, $no:literal) => {{
        let chosen: u32;
        asm!(
            "ssub8 {chosen}, {a}, {b}", concat!("sel {chosen}, ", $yes, ", ", $no),
            chosen = out(reg) chosen, a = in(reg) $a, b = in(reg) $b,
            options(pure, nomem, nostack),
        );
        chosen
    }};
}

impl Loops for Dsp {
    #[inline(never)]
    unsafe fn add(pairs: &Pairs, estimate: &Estimate, result: &Output) -> usize {
        let mut out = pairs.out;
        if pairs.count >= 4 {
            // SAFETY: the loop covers whole groups of four within `count`, and reads each before it writes it.
            unsafe {
                asm!(
                    "2:",
                    ".irp lane, 0, 1, 2, 3",
                    "ldrsb r0, [r2], #1",
                    "ldrsb r1, [r3], #1",
                    "mla r0, r0, r8, r10",
                    "mla r0, r1, r9, r0",
                    "ubfx r1, r0, #{doubtful}, #{fraction} - {doubtful}",
                    "cbz r1, 3f",
                    ".if \\lane == 0",
                    "ssat r5, #8, r0, asr #{fraction}",
                    ".else",
                    "ssat r0, #8, r0, asr #{fraction}",
                    "bfi r5, r0, #8 * \\lane, #8",
                    ".endif",
                    ".endr",
                    "ssub8 r0, r5, r11",
                    "sel r5, r5, r11",
                    "ssub8 r0, r5, r12",
                    "sel r5, r12, r5",
                    "str r5, [r4], #4",
                    "cmp r4, lr",
                    "bne 2b",
                    "3:",
                    fraction = const Estimate::FRACTION_BITS, doubtful = const Estimate::DOUBTFUL_BITS,
                    out("r0") _, out("r1") _, inout("r2") pairs.a => _, inout("r3") pairs.b => _,
                    inout("r4") out, out("r5") _,
                    in("r8") estimate.gains[0], in("r9") estimate.gains[1], in("r10") estimate.offset,
                    in("r11") in_each_byte(result.low as i8), in("r12") in_each_byte(result.high as i8),
                    in("lr") pairs.out.add(pairs.count & !3),
                    options(nostack),
                );
            }
        }
        out.addr() - pairs.out.addr()
    }

    #[inline(always)]
    unsafe fn totals(taps: &Taps, channels: usize, totals: &mut Totals) -> usize {
        if channels < 8 || taps.count() > HALFWORD_TAPS {
            // SAFETY: the caller vouches for `channels` bytes at each tap.
            return unsafe { four_totals(taps, channels, totals) };
        }
        // Each holds the sums of two channels: 0 and 2, 1 and 3, 4 and 6, 5 and 7.
        let [mut a, mut b, mut c, mut d] = [0i32; 4];
        // SAFETY: the caller offers at least eight channels.
        taps.each(|tap| unsafe {
            asm!(
                "ldr {low}, [{tap}]",
                "ldr {high}, [{tap}, #4]",
                "sxtab16 {a}, {a}, {low}",
                "sxtab16 {b}, {b}, {low}, ror #8",
                "sxtab16 {c}, {c}, {high}",
                "sxtab16 {d}, {d}, {high}, ror #8",
                tap = in(reg) tap, low = out(reg) _, high = out(reg) _,
                a = inout(reg) a, b = inout(reg) b, c = inout(reg) c, d = inout(reg) d,
                options(readonly, nostack, preserves_flags),
            );
        });
        let halves = |sums: i32| (i32::from(sums as i16), sums >> 16);
        ((totals[0], totals[2]), (totals[1], totals[3])) = (halves(a), halves(b));
        ((totals[4], totals[6]), (totals[5], totals[7])) = (halves(c), halves(d));
        8
    }

    #[inline(always)]
    unsafe fn largest(taps: &Taps, channels: usize, result: &Output, out: *mut i8) -> usize {
        let (mut taps, low, high) = (*taps, in_each_byte(result.low as i8), in_each_byte(result.high as i8));
        for group in 0..channels / 4 {
            let mut most = low;
            // SAFETY: the group's channels are among those offered.
            unsafe {
                taps.each(|tap| most = select_bytes!(tap.cast::<u32>().read_unaligned(), most, "{a}", "{b}"));
                out.cast::<u32>().add(group).write_unaligned(select_bytes!(most, high, "{b}", "{a}"));
            }
            taps.first = taps.first.wrapping_add(4);
        }
        channels & !3
    }
}
