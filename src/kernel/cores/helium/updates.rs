//! The optimisers' updates, by the formulas in `formulas.rs`.

use core::arch::asm;

use crate::kernel::cores::formulas::Sgd;
use crate::kernel::dense::Update;

#[inline(never)]
pub(super) unsafe fn sgd(count: usize, update: &Update, gradient: *const f32, weight: *mut f32) {
    let Sgd { step, decay, .. } = Sgd::new(update, gradient, weight);
    // SAFETY: the loop covers `count` elements.
    unsafe {
        vector_loop!(
            count, [],
            [
                "vldrw.u32 q0, [{gradient}], #16; vmul.f32 q0, q0, {step}",
                "vldrw.u32 q1, [{weight}]; vfma.f32 q0, q1, {decay}",
                "vsub.f32 q1, q1, q0; vstrw.32 q1, [{weight}], #16"
            ],
            [],
            gradient = inout(reg) gradient => _, weight = inout(reg) weight => _,
            step = in(reg) step, decay = in(reg) decay,
        );
    }
}

#[inline(never)]
pub(super) unsafe fn momentum(
    count: usize,
    update: &Update,
    gradient: *const f32,
    weight: *mut f32,
    velocity: *mut f32,
) {
    // SAFETY: the loop covers `count` elements.
    unsafe {
        vector_loop!(
            count, [],
            [
                "vldrw.u32 q0, [{gradient}], #16; vmul.f32 q0, q0, {scale}",
                "vldrw.u32 q1, [{weight}]; vfma.f32 q0, q1, {decay}",
                "vldrw.u32 q2, [{velocity}]; vfma.f32 q0, q2, {beta}",
                "vstrw.32 q0, [{velocity}], #16; vfma.f32 q1, q0, {descent}",
                "vstrw.32 q1, [{weight}], #16"
            ],
            [],
            gradient = inout(reg) gradient => _, weight = inout(reg) weight => _,
            velocity = inout(reg) velocity => _,
            scale = in(reg) update.gradient_scale, decay = in(reg) update.weight_decay,
            beta = in(reg) update.beta1, descent = in(reg) -update.rate,
        );
    }
}

/// Helium has no vector root or division, so those two go lane by lane. There are more coefficients than
/// registers, so each turn loads them in pairs.
#[inline(never)]
pub(super) unsafe fn adam(
    count: usize,
    update: &Update,
    gradient: *const f32,
    weight: *mut f32,
    [mean, square]: [*mut f32; 2],
) {
    let pairs = [
        [update.gradient_scale, update.weight_decay],
        [1.0 - update.beta1, update.beta1],
        [1.0 - update.beta2, update.beta2],
        [update.weight_scale, -update.rate],
    ];
    // SAFETY: the loop covers `count` elements.
    unsafe {
        vector_loop!(
            count, [],
            [
                "ldrd {first}, {second}, [{pairs}]",
                "vldrw.u32 q0, [{gradient}], #16; vmul.f32 q0, q0, {first}",
                "vldrw.u32 q1, [{weight}]; vfma.f32 q0, q1, {second}",
                "ldrd {first}, {second}, [{pairs}, #8]",
                "vmul.f32 q2, q0, {first}; vldrw.u32 q3, [{mean}]; vfma.f32 q2, q3, {second}",
                "vstrw.32 q2, [{mean}], #16; vmul.f32 q0, q0, q0",
                "ldrd {first}, {second}, [{pairs}, #16]",
                "vmul.f32 q0, q0, {first}; vldrw.u32 q3, [{square}]; vfma.f32 q0, q3, {second}",
                "vstrw.32 q0, [{square}], #16",
                "vsqrt.f32 s0, s0; vsqrt.f32 s1, s1; vsqrt.f32 s2, s2; vsqrt.f32 s3, s3",
                "vadd.f32 q0, q0, {epsilon}",
                "vdiv.f32 s0, s8, s0; vdiv.f32 s1, s9, s1; vdiv.f32 s2, s10, s2; vdiv.f32 s3, s11, s3",
                "ldrd {first}, {second}, [{pairs}, #24]",
                "vmul.f32 q1, q1, {first}; vfma.f32 q1, q0, {second}",
                "vstrw.32 q1, [{weight}], #16"
            ],
            [],
            gradient = inout(reg) gradient => _, weight = inout(reg) weight => _,
            mean = inout(reg) mean => _, square = inout(reg) square => _,
            pairs = in(reg) &pairs, epsilon = in(reg) update.epsilon,
            first = out(reg) _, second = out(reg) _,
        );
    }
}
