//! The int8 loops without weights.
//!
//! Each does as many leading elements or channels as suit the core, which may be none, and gives their number. The
//! kernel does the rest one at a time.
//!
//! # Safety
//! The caller vouches for all the elements that it offers. They may have any alignment.

use crate::kernel::arguments::bytes::{Estimate, Pairs, Taps, Totals};
use crate::kernel::int8::fixed::{Multiplier, Output};

cfg_select! {
    integers = "helium" => {
        mod helium;
        pub(crate) use helium::Helium as Native;
    }
    integers = "dsp" => {
        mod dsp;
        pub(crate) use dsp::Dsp as Native;
    }
    _ => {
        pub(crate) struct Native;

        impl Loops for Native {}
    }
}

/// A core's loops. The defaults are the portable ones.
pub(crate) trait Loops {
    /// Stops at or before the first pair of which `estimate` is not sure. It does not use the result's zero point.
    #[inline(never)]
    unsafe fn add(pairs: &Pairs, estimate: &Estimate, result: &Output) -> usize {
        let (Pairs { count, a, b, out }, estimate) = (*pairs, *estimate);
        let (low, high) = (result.low as i32, result.high as i32);
        for at in 0..count {
            // SAFETY: the pairs have `count` elements.
            unsafe {
                let Some(sum) = estimate.of(*a.add(at), *b.add(at)) else { return at };
                *out.add(at) = sum.max(low).min(high) as i8;
            }
        }
        count
    }

    /// Products of the operands less their zero points. The factor is in its range, and its shift is negative.
    #[inline(always)]
    unsafe fn multiply(_: &Pairs, _zero_points: [i32; 2], _: Multiplier, _: &Output) -> usize {
        0
    }

    /// Replaces each byte with the table's. `out` is `x`, or apart from it.
    #[inline(always)]
    unsafe fn look_up(count: usize, x: *const u8, table: &[i8; 256], out: *mut i8) -> usize {
        for at in (0..count / 4).map(|group| 4 * group) {
            // SAFETY: the group is within `count` elements.
            unsafe {
                let bytes = [*x.add(at), *x.add(at + 1), *x.add(at + 2), *x.add(at + 3)];
                let entry = |lane: usize| table[usize::from(bytes[lane])];
                let values = [entry(0), entry(1), entry(2), entry(3)];
                (*out.add(at), *out.add(at + 1)) = (values[0], values[1]);
                (*out.add(at + 2), *out.add(at + 3)) = (values[2], values[3]);
            }
        }
        count & !3
    }

    /// The wrapping sums of one group of channels.
    #[inline(always)]
    unsafe fn totals(taps: &Taps, channels: usize, totals: &mut Totals) -> usize {
        // SAFETY: the caller vouches for `channels` bytes at each tap.
        unsafe { four_totals(taps, channels, totals) }
    }

    /// The largest value of each channel, within the result's bounds.
    #[inline(always)]
    unsafe fn largest(taps: &Taps, channels: usize, result: &Output, out: *mut i8) -> usize {
        let (mut taps, high) = (*taps, result.high as i32);
        for at in (0..channels / 2).map(|pair| 2 * pair) {
            let [mut even, mut odd] = [result.low as i32; 2];
            // SAFETY: both channels are among those offered.
            unsafe {
                taps.each(|tap| (even, odd) = (even.max((*tap).into()), odd.max((*tap.add(1)).into())));
                (*out.add(at), *out.add(at + 1)) = (even.min(high) as i8, odd.min(high) as i8);
            }
            taps.first = taps.first.wrapping_add(2);
        }
        channels & !1
    }
}

#[inline(always)]
unsafe fn four_totals(taps: &Taps, channels: usize, totals: &mut Totals) -> usize {
    if channels < 4 {
        return 0;
    }
    let [mut a, mut b, mut c, mut d] = [0i32; 4];
    taps.each(|tap| {
        // SAFETY: the caller offers at least four channels.
        let add = |sum: i32, channel: usize| sum.wrapping_add(unsafe { *tap.add(channel) }.into());
        (a, b, c, d) = (add(a, 0), add(b, 1), add(c, 2), add(d, 3));
    });
    (totals[0], totals[1], totals[2], totals[3]) = (a, b, c, d);
    4
}
