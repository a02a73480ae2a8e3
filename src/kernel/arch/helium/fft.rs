//! The passes of `signal::fft`, two points to a vector. Angles that are finer than the table's take the scalar loops.

use core::arch::asm;

use crate::kernel::signal::circle::{COSINES, QUARTER};
use crate::kernel::signal::fft::{self, Bins};

/// `asm!` with every vector register, a loop count in lr, and these macros:
/// - `turn_back` multiplies by the conjugate of an angle, and `product` by the angle itself.
/// - `finish` stores a transform of four points, given the sum and difference of the even ones in q4 and q0, and of
///   the odd ones in q1 and q2.
macro_rules! complex_loop {
    ($turns:expr, [$($line:literal),* $(,)?], $($operand:tt)*) => {
        asm!(
            r".macro turn_back out, angle, x; vcmul.f32 \out, \angle, \x, #0; vcmla.f32 \out, \angle, \x, #270; .endm",
            r".macro product out, angle, x; vcmul.f32 \out, \angle, \x, #0; vcmla.f32 \out, \angle, \x, #90; .endm",
            ".macro finish first, second, third, fourth",
            r"vcadd.f32 q3, q0, q2, #270; vstrw.32 q3, \second",
            r"vsub.f32 q3, q4, q1; vstrw.32 q3, \third",
            r"vcadd.f32 q3, q0, q2, #90; vstrw.32 q3, \fourth",
            r"vadd.f32 q3, q4, q1; vstrw.32 q3, \first",
            ".endm",
            $($line,)*
            ".purgem turn_back; .purgem product; .purgem finish",
            $($operand)*
            inout("lr") $turns => _,
            out("q0") _, out("q1") _, out("q2") _, out("q3") _, out("q4") _, out("q5") _, out("q6") _, out("q7") _,
            options(nostack),
        )
    };
}

/// The table's indices for two angles, `first` and `step` more, and what moves them on to the next two.
#[inline(always)]
fn angles(first: usize, step: usize) -> [usize; 8] {
    let (second, ahead) = (first + step, 2 * step);
    [
        first,
        QUARTER - first,
        second,
        QUARTER - second,
        ahead,
        ahead.wrapping_neg(),
        ahead,
        ahead.wrapping_neg(),
    ]
}

/// Its blocks have two points or four.
#[inline(always)]
pub(super) unsafe fn first_pass(
    points: usize,
    x: *const f32,
    window: Option<*const f32>,
    out: *mut f32,
) -> usize {
    // SAFETY: each holds `2 * points` floats; `x` stands in for a window that is not read.
    unsafe {
        match (points.trailing_zeros() % 2, window) {
            (0, None) => first_blocks::<4, false>(points, x, x, out),
            (0, Some(window)) => first_blocks::<4, true>(points, x, window, out),
            (_, None) => first_blocks::<2, false>(points, x, x, out),
            (_, Some(window)) => first_blocks::<2, true>(points, x, window, out),
        }
    }
}

#[inline(never)]
unsafe fn first_blocks<const LENGTH: usize, const WINDOWED: bool>(
    points: usize,
    x: *const f32,
    window: *const f32,
    out: *mut f32,
) -> usize {
    // The blocks of two neighbouring points are half the result apart.
    let places = [out, out.wrapping_add(1), out.wrapping_add(points), out.wrapping_add(points + 1)];
    let quarter = |floats: *const f32, count: usize| floats.wrapping_add(count * (points / 2));
    // SAFETY: it reads each point once, and writes each block once. The bits of r9, reversed, are a block's
    // offset in bytes.
    unsafe {
        complex_loop!(
            points / (2 * LENGTH),
            [
                ".macro fetch to, x, taps",
                r"vldrw.u32 \to, [\x], #16",
                r".if {windowed}; vldrw.u32 q5, [\taps], #16; vmul.f32 \to, \to, q5; .endif",
                ".endm",
                "vldrw.u32 q6, [r8]",
                "dls lr, lr",
                "2: rbit r8, r9; add r9, r10; vadd.i32 q7, q6, r8",
                "fetch q0, r0, r4; fetch q2, r2, r11",
                "vadd.f32 q4, q0, q2; vsub.f32 q0, q0, q2",
                ".if {length} == 2",
                "vstrw.32 q4, [q7]; vstrw.32 q0, [q7, #8]",
                ".else",
                "fetch q2, r1, r5; fetch q3, r3, r12",
                "vadd.f32 q1, q2, q3; vsub.f32 q2, q2, q3",
                r#"finish "[q7]", "[q7, #8]", "[q7, #16]", "[q7, #24]""#,
                ".endif",
                "le lr, 2b",
                ".purgem fetch",
            ],
            length = const LENGTH, windowed = const WINDOWED as u8,
            inout("r0") x => _, inout("r1") quarter(x, 1) => _, inout("r2") quarter(x, 2) => _,
            inout("r3") quarter(x, 3) => _,
            inout("r4") window => _, inout("r5") quarter(window, 1) => _, inout("r11") quarter(window, 2) => _,
            inout("r12") quarter(window, 3) => _,
            inout("r8") places.as_ptr() => _, inout("r9") 0 => _, in("r10") (1usize << 30) >> points.trailing_zeros(),
        );
    }
    LENGTH
}

#[inline(always)]
pub(super) unsafe fn pass(points: usize, length: usize, bins: *mut f32) {
    // SAFETY: there are `points` bins, and each loop is given the length that it is for.
    unsafe {
        match length {
            2 => short_blocks::<2>(points, bins),
            4 => short_blocks::<4>(points, bins),
            8 => short_blocks::<8>(points, bins),
            16 => short_blocks::<16>(points, bins),
            ..=QUARTER => long_blocks(points, length, bins),
            _ => fft::pass(points, length, Bins::dense(bins)),
        }
    }
}

/// Keeps the powers of two angles in q5 to q7, while it takes the same two places of every block.
#[inline(never)]
unsafe fn short_blocks<const LENGTH: usize>(points: usize, bins: *mut f32) {
    let mut angles = angles(0, QUARTER / LENGTH);
    // SAFETY: it touches each bin once, and its angles are below a right angle.
    unsafe {
        complex_loop!(
            0,
            [
                "2: vldrw.u32 q0, [{angles}]; vldrw.u32 q1, [{angles}, #16]",
                "vldrw.u32 q5, [{table}, q0, uxtw #2]; vadd.i32 q0, q0, q1; vstrw.32 q0, [{angles}]",
                "product q6, q5, q5; product q7, q5, q6",
                "mov {at}, {bins}; add {bins}, #16; dls lr, {groups}",
                "3: vldrw.u32 q0, [{at}, #{block}]; turn_back q1, q6, q0",
                "vldrw.u32 q0, [{at}]; vadd.f32 q4, q0, q1; vsub.f32 q0, q0, q1",
                "vldrw.u32 q1, [{at}, #2 * {block}]; turn_back q2, q5, q1",
                "vldrw.u32 q1, [{at}, #3 * {block}]; turn_back q3, q7, q1",
                "vadd.f32 q1, q2, q3; vsub.f32 q2, q2, q3",
                ".if 4 * {block} < 512",
                r#"finish "[{at}], #4 * {block}", "[{at}, #{block}]", "[{at}, #2 * {block}]", "[{at}, #3 * {block}]""#,
                ".else",
                r#"finish "[{at}]", "[{at}, #{block}]", "[{at}, #2 * {block}]", "[{at}, #3 * {block}]""#,
                "add {at}, {at}, #4 * {block}",
                ".endif",
                "le lr, 3b",
                "subs {pairs}, #1; bne 2b",
            ],
            block = const 8 * LENGTH,
            angles = in(reg) angles.as_mut_ptr(), table = in(reg) COSINES.as_ptr(),
            groups = in(reg) points / (4 * LENGTH), pairs = inout(reg) LENGTH / 2 => _,
            bins = inout(reg) bins => _, at = out(reg) _,
        );
    }
}

/// Goes along four blocks at a time, and works each angle's powers out as it comes.
#[inline(never)]
unsafe fn long_blocks(points: usize, length: usize, bins: *mut f32) {
    let (angles, mut start) = (angles(0, QUARTER >> length.trailing_zeros()), 0);
    while start < points {
        let block = |number: usize| bins.wrapping_add(2 * (start + number * length));
        // SAFETY: it touches each bin of the four blocks once, and its angles are below a right angle.
        unsafe {
            complex_loop!(
                length / 2,
                [
                    "vldrw.u32 q6, [{angles}]; vldrw.u32 q7, [{angles}, #16]",
                    "dls lr, lr",
                    "2: vldrw.u32 q5, [{table}, q6, uxtw #2]; vadd.i32 q6, q6, q7",
                    "product q4, q5, q5; product q3, q5, q4",
                    "vldrw.u32 q0, [{d}]; turn_back q2, q3, q0",
                    "vldrw.u32 q0, [{c}]; turn_back q3, q5, q0",
                    "vadd.f32 q1, q3, q2; vsub.f32 q2, q3, q2",
                    "vldrw.u32 q0, [{b}]; turn_back q3, q4, q0",
                    "vldrw.u32 q0, [{a}]; vadd.f32 q4, q0, q3; vsub.f32 q0, q0, q3",
                    r#"finish "[{a}], #16", "[{b}], #16", "[{c}], #16", "[{d}], #16""#,
                    "le lr, 2b",
                ],
                angles = in(reg) angles.as_ptr(), table = in(reg) COSINES.as_ptr(),
                a = inout(reg) block(0) => _, b = inout(reg) block(1) => _,
                c = inout(reg) block(2) => _, d = inout(reg) block(3) => _,
            );
        }
        start += 4 * length;
    }
}

#[inline(never)]
pub(super) unsafe fn last_pass(points: usize, bins: *mut f32) {
    static CONJUGATE: [f32; 4] = [1.0, -1.0, 1.0, -1.0];
    let step = (2 * QUARTER) >> points.trailing_zeros();
    if step == 0 {
        // SAFETY: there are `points` consecutive bins.
        return unsafe { fft::last_pass(points, Bins::dense(bins)) };
    }
    // The last two points, from the back, before the first step down.
    let end = bins.wrapping_add(2 * points);
    let (angles, back) =
        (angles(step, step), [end.wrapping_add(2), end.wrapping_add(3), end, end.wrapping_add(1)]);
    // SAFETY: the two pairs meet in the middle of the bins, where the angle is a right angle.
    unsafe {
        complex_loop!(
            points / 4,
            [
                "vldrw.u32 q6, [{angles}]; vldrw.u32 q5, [{angles}, #16]",
                "vldrw.u32 q7, [{back}]; vldrw.u32 q4, [{conjugate}]",
                "dls lr, lr",
                "2: vldrw.u32 q1, [q7, #-16]!; vmul.f32 q1, q1, q4",
                "vldrw.u32 q0, [{front}]; vadd.f32 q1, q0, q1; vmul.f32 q1, q1, {half}; vsub.f32 q0, q0, q1",
                "vldrw.u32 q2, [{table}, q6, uxtw #2]; vadd.i32 q6, q6, q5; turn_back q3, q2, q0",
                "vcadd.f32 q0, q1, q3, #270; vstrw.32 q0, [{front}], #16",
                "vcadd.f32 q0, q1, q3, #90; vmul.f32 q0, q0, q4; vstrw.32 q0, [q7]",
                "le lr, 2b",
            ],
            angles = in(reg) angles.as_ptr(), table = in(reg) COSINES.as_ptr(), back = in(reg) back.as_ptr(),
            conjugate = in(reg) CONJUGATE.as_ptr(), half = in(reg) 0.5f32.to_bits(),
            front = inout(reg) bins.wrapping_add(2) => _,
        );
    }
}
