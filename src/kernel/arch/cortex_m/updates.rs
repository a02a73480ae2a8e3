//! The optimisers' updates, by the formulas in `arch/updates.rs`.
//!
//! A loop adds up a turn's results before it stores them. If that sum is not finite, the formula takes over.

use core::arch::asm;

use crate::kernel::arch::formulas::apply;
use crate::kernel::arch::updates::{Adam, Descend, Sgd};
use crate::kernel::arguments::update::Update;

/// The exponent field, which is all ones in NaN and the infinities.
const EXPONENT: u32 = f32::INFINITY.to_bits();

/// An assembler macro that takes `s24` times the next eight gradients off eight registers.
macro_rules! define_descend {
    () => {
        concat!(
            ".macro descend a, b, c, d, e, f, g, h",
            "\n",
            "vldmia {gradient}!, {{s16-s23}}",
            "\n",
            r".irp term, s16, s17, s18, s19, s20, s21, s22, s23; vmul.f32 \term, \term, s24; .endr",
            "\n",
            r"vsub.f32 \a, \a, s16; vsub.f32 \b, \b, s17; vsub.f32 \c, \c, s18; vsub.f32 \d, \d, s19",
            "\n",
            r"vsub.f32 \e, \e, s20; vsub.f32 \f, \f, s21; vsub.f32 \g, \g, s22; vsub.f32 \h, \h, s23",
            "\n",
            ".endm",
            "\n",
        )
    };
}

#[inline(always)]
pub(super) unsafe fn descend(count: usize, step: f32, mut gradient: *const f32, mut weight: *mut f32) {
    // SAFETY: the two loops cover `count` elements, and read each before they write it.
    unsafe {
        if count >= 16 {
            asm!(
                define_descend!(),
                "vmov s24, {step}",
                "2: vldmia {weight}, {{s0-s15}}",
                "descend s0, s1, s2, s3, s4, s5, s6, s7",
                "descend s8, s9, s10, s11, s12, s13, s14, s15",
                "vstmia {weight}!, {{s0-s15}}",
                "cmp {weight}, {end}; bne 2b",
                ".purgem descend",
                gradient = inout(reg) gradient, end = in(reg) weight.add(count - count % 16),
                weight = inout(reg) weight, step = in(reg) step, out("s24") _,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _,
                options(nostack),
            );
        }
        apply::<f32>(count % 16, Descend { step, gradient, weight });
    }
}

pub(super) unsafe fn sgd(count: usize, update: &Update, gradient: *const f32, weight: *mut f32) -> bool {
    let mut sgd = Sgd::new(update, gradient, weight);
    // SAFETY: the two loops cover `count` elements, and read each before they write it.
    unsafe {
        if sgd.decay == 0.0 && count >= 16 {
            asm!(
                define_descend!(),
                ".macro gather a, b",
                r"vadd.f32 s16, s16, \a; vadd.f32 s17, s17, \b",
                ".endm",
                "vmov s24, {word}",
                "2: vldmia {weight}, {{s0-s15}}",
                "descend s0, s1, s2, s3, s4, s5, s6, s7",
                "descend s8, s9, s10, s11, s12, s13, s14, s15",
                "vadd.f32 s16, s0, s1; vadd.f32 s17, s2, s3",
                "gather s4, s5; gather s6, s7; gather s8, s9; gather s10, s11; gather s12, s13; gather s14, s15",
                "vadd.f32 s16, s16, s17; vmov {word}, s16; bics {word}, {exponent}, {word}; beq 3f",
                "vstmia {weight}!, {{s0-s15}}",
                "cmp {weight}, {end}; bne 2b",
                "3: .purgem descend; .purgem gather",
                gradient = inout(reg) gradient => _, weight = inout(reg) sgd.weight,
                end = in(reg) weight.add(count - count % 16),
                word = inout(reg) sgd.step => _, exponent = in(reg) EXPONENT,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("s24") _,
                options(nostack),
            );
        }
        let done = sgd.weight.offset_from_unsigned(weight);
        apply::<f32>(count - done, Sgd { gradient: gradient.add(done), ..sgd })
    }
}

pub(super) unsafe fn adam(
    count: usize,
    update: &Update,
    mut gradient: *const f32,
    mut weight: *mut f32,
    [mut mean, mut square]: [*mut f32; 2],
) -> bool {
    let Update { gradient_scale, weight_scale, rate, beta1, beta2, epsilon, .. } = *update;
    let coefficients = [gradient_scale, beta1, 1.0 - beta1, beta2, 1.0 - beta2, rate, epsilon, weight_scale];
    // SAFETY: the two loops cover `count` elements, and read each before they write it.
    unsafe {
        let end = weight.add(count);
        if update.weight_decay == 0.0 && count >= 4 {
            asm!(
                ".macro step weight, mean, square, gradient",
                r"vmul.f32 \gradient, \gradient, s16",
                r"vmul.f32 \mean, \mean, s17; vmul.f32 s24, \gradient, s18; vadd.f32 \mean, \mean, s24",
                r"vmul.f32 s24, \gradient, s20; vmul.f32 \square, \square, s19; vmul.f32 s24, s24, \gradient",
                r"vadd.f32 \square, \square, s24; vmul.f32 \gradient, \mean, s21",
                r"vsqrt.f32 s24, \square; vadd.f32 s24, s24, s22; vdiv.f32 s24, \gradient, s24",
                r"vmul.f32 \weight, \weight, s23; vsub.f32 \weight, \weight, s24",
                r"vadd.f32 \gradient, \weight, \square",
                ".endm",
                "vldmia {word}, {{s16-s23}}",
                "2: vldmia {weight}, {{s0-s3}}; vldmia {mean}, {{s4-s7}}; vldmia {square}, {{s8-s11}}",
                "vldmia {gradient}, {{s12-s15}}",
                "step s0, s4, s8, s12; step s1, s5, s9, s13; step s2, s6, s10, s14; step s3, s7, s11, s15",
                "vadd.f32 s12, s12, s13; vadd.f32 s14, s14, s15; vadd.f32 s12, s12, s14",
                "vmov {word}, s12; bics {word}, {exponent}, {word}; beq 3f",
                "vstmia {weight}!, {{s0-s3}}; vstmia {mean}!, {{s4-s7}}; vstmia {square}!, {{s8-s11}}",
                "adds {gradient}, #16; cmp {weight}, {end}; bne 2b",
                "3: .purgem step",
                gradient = inout(reg) gradient, weight = inout(reg) weight,
                mean = inout(reg) mean, square = inout(reg) square, end = in(reg) end.sub(count % 4),
                word = inout(reg) &coefficients => _, exponent = in(reg) EXPONENT,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("s24") _,
                options(nostack),
            );
        }
        apply::<f32>(
            end.offset_from_unsigned(weight),
            Adam { update: *update, gradient, weight, mean, square },
        )
    }
}
