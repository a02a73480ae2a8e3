//! `exp`, `sigmoid` and `log`, four lanes at a time.

use core::arch::asm;
use core::f32::consts::FRAC_1_SQRT_2;

use crate::kernel::math;

/// `math::exp`'s method, with no branches.
#[inline(never)]
pub(super) unsafe fn exp(count: usize, x: *const f32, out: *mut f32) {
    /// The largest and the smallest arguments whose results are normal numbers.
    const LAST_FINITE: f32 = 88.722_83;
    const LAST_NORMAL: f32 = -87.336_54;
    let [c4, c3, c2, c1, c0] = math::EXP_SERIES;
    let spread = [core::f32::consts::LOG2_E, -math::LN_2_HIGH, -math::LN_2_LOW, c4];
    // SAFETY: the loop covers `count` elements, and reads each before it writes it.
    unsafe {
        vector_loop!(
            count,
            [
                "ldr lr, [{spread}]; vdup.32 q4, lr; ldr lr, [{spread}, #4]; vdup.32 q5, lr",
                "ldr lr, [{spread}, #8]; vdup.32 q6, lr; ldr lr, [{spread}, #12]; vdup.32 q7, lr",
                "mov {spread}, #0x3F800000" // From here on it holds 1.
            ],
            [
                "vldrw.u32 q0, [{x}], #16",
                // q1 becomes the power of two, q3 the rest, and q2 the factor.
                "vmul.f32 q1, q0, q4; vmov q3, q0; vrintn.f32 q1, q1",
                "vfma.f32 q3, q1, q5; vmov q2, q7; vfma.f32 q3, q1, q6",
                "vfmas.f32 q2, q3, {c3}; vcvt.s32.f32 q1, q1",
                "vfmas.f32 q2, q3, {c2}; vshl.i32 q1, q1, #23",
                "vfmas.f32 q2, q3, {c1}; vfmas.f32 q2, q3, {c0}",
                "vfmas.f32 q2, q3, {spread}; vfmas.f32 q2, q3, {spread}",
                "vadd.i32 q2, q2, q1",
                // Neither comparison is true of NaN, whose power is 0.
                "vpt.f32 gt, q0, {overflow}; vdupt.32 q2, {infinity}",
                "vneg.f32 q0, q0; vpt.f32 gt, q0, {underflow}; vmovt.i32 q2, #0",
                "vstrw.32 q2, [{out}], #16"
            ],
            [],
            x = inout(reg) x => _, out = inout(reg) out => _, spread = inout(reg) &spread => _,
            overflow = in(reg) LAST_FINITE, underflow = in(reg) -LAST_NORMAL, infinity = in(reg) f32::INFINITY,
            c3 = in(reg) c3, c2 = in(reg) c2, c1 = in(reg) c1, c0 = in(reg) c0,
            out("q4") _, out("q5") _, out("q6") _, out("q7") _,
        );
    }
}

/// Nothing is fused, so it has `math::sigmoid`'s bits. That takes the tail, and any four that hold an extreme value.
#[inline(never)]
pub(super) unsafe fn sigmoid(mut count: usize, mut x: *const f32, mut out: *mut f32) {
    use math::{EXP_NORMAL_LIMIT, EXP_SERIES as SERIES, LN_2_HIGH, LN_2_LOW, ROUNDER};
    /// There are more constants than registers, so each turn loads one row and then the other.
    const CONSTANTS: [[f32; 6]; 2] = [
        [0.0, EXP_NORMAL_LIMIT, core::f32::consts::LOG2_E, ROUNDER, LN_2_HIGH, LN_2_LOW],
        [SERIES[0], SERIES[1], SERIES[2], SERIES[3], SERIES[4], 1.0],
    ];
    while count != 0 {
        // SAFETY: the two loops take no more than `count` elements, and read each before they write it.
        unsafe {
            asm!(
                "2: cmp {count}, #4; blo 3f",
                "vldrw.u32 q0, [{x}]; ldm {first}, {{r2-r5, r8, r9}}",
                // As integers, NaN is the largest size.
                "vabs.f32 q1, q0; vmaxv.u32 r2, q1; cmp r2, r3; bhi 3f",
                // q1 becomes the power of two, q0 the rest, and q2 the factor.
                "vneg.f32 q0, q0; vmul.f32 q1, q0, r4; vadd.f32 q1, q1, r5; vsub.f32 q2, q1, r5",
                "vmul.f32 q3, q2, r8; vsub.f32 q0, q0, q3; vmul.f32 q3, q2, r9; vsub.f32 q0, q0, q3",
                "ldm {second}, {{r2-r5, r8, r9}}; vmul.f32 q2, q0, r2; vadd.f32 q2, q2, r3",
                r".irp term, r4, r5, r8; vmul.f32 q2, q2, q0; vadd.f32 q2, q2, \term; .endr",
                "vmul.f32 q3, q0, q0; vmul.f32 q2, q2, q3; vadd.f32 q2, q2, q0; vadd.f32 q2, q2, r9",
                "vshl.i32 q1, q1, #23; vadd.i32 q0, q2, q1; vadd.f32 q0, q0, r9; vmov s4, r9",
                r".irp lane, s0, s1, s2, s3; vdiv.f32 \lane, s4, \lane; .endr",
                "vstrw.32 q0, [{out}], #16; add {x}, #16; subs {count}, #4; b 2b",
                "3:",
                count = inout(reg) count, x = inout(reg) x, out = inout(reg) out,
                first = in(reg) &CONSTANTS[0], second = in(reg) &CONSTANTS[1],
                out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r8") _, out("r9") _,
                out("q0") _, out("q1") _, out("q2") _, out("q3") _,
                options(nostack),
            );
            for _ in 0..count.min(4) {
                *out = math::sigmoid(*x);
                (count, x, out) = (count - 1, x.add(1), out.add(1));
            }
        }
    }
}

/// `math::log`'s reduction. Helium has no vector division, so a longer polynomial follows it.
#[inline(never)]
pub(super) unsafe fn log(count: usize, x: *const f32, out: *mut f32) {
    /// A minimax fit of `(log(1 + e) - e) / e²` over the reduced range, highest power first.
    const SERIES: [f32; 8] = [
        0.087_004_38,
        -0.142_674_92,
        0.149_147_69,
        -0.165_775_84,
        0.199_630_63,
        -0.250_013_38,
        0.333_339_1,
        -0.5,
    ];
    /// There are more constants than registers, so each turn loads one row and then the other.
    const CONSTANTS: [[f32; 7]; 2] = [
        [FRAC_1_SQRT_2, 1.0, SERIES[0], SERIES[1], SERIES[2], SERIES[3], SERIES[4]],
        [SERIES[5], SERIES[6], SERIES[7], math::LN_2_LOW, math::LN_2_HIGH, f32::INFINITY, f32::NEG_INFINITY],
    ];
    // SAFETY: the loop covers `count` elements, and reads each before it writes it.
    unsafe {
        vector_loop!(
            count,
            ["mov lr, #0x7F000000; orr lr, lr, #0xC00000; vdup.32 q4, lr"],
            [
                "vldrw.u32 q0, [{x}], #16; ldm {constants}!, {{r2-r5, r8-r10}}",
                // q1 becomes the power of two, q2 the excess over 1, and q3 the series.
                "vsub.i32 q1, q0, r2; vshr.s32 q1, q1, #23; vshl.i32 q2, q1, #23; vsub.i32 q2, q0, q2",
                "vsub.f32 q2, q2, r3; vdup.32 q3, r4; vcvt.f32.s32 q1, q1",
                "vfmas.f32 q3, q2, r5; vfmas.f32 q3, q2, r8; vfmas.f32 q3, q2, r9; vfmas.f32 q3, q2, r10",
                "ldm {constants}, {{r2-r5, r8-r10}}; subs {constants}, #28",
                "vfmas.f32 q3, q2, r2; vfmas.f32 q3, q2, r3; vfmas.f32 q3, q2, r4",
                "vmul.f32 q5, q2, q2; vmul.f32 q6, q1, r5; vfma.f32 q6, q5, q3",
                "vadd.f32 q6, q6, q2; vfma.f32 q6, q1, r8",
                // As unsigned integers, negative numbers lie above the NaN in q4, and infinity below it.
                "vpt.u32 cs, q0, r9; vmint.u32 q6, q0, q4",
                "vpt.f32 eq, q0, zr; vdupt.32 q6, r10",
                "vstrw.32 q6, [{out}], #16"
            ],
            [],
            x = inout(reg) x => _, out = inout(reg) out => _, constants = inout(reg) &CONSTANTS => _,
            out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r8") _, out("r9") _, out("r10") _,
            out("q4") _, out("q5") _, out("q6") _,
        );
    }
}
