//! The optimisers' updates, by the formulas in `arch/updates.rs`. They stop at the first four weights among
//! which one would not be finite.

use core::arch::asm;

use crate::kernel::arch::updates::Sgd;
use crate::kernel::arguments::update::Update;

/// Runs `$compute`, which leaves +0 in each lane of q0 whose results are finite, and then `$store` if they all
/// are. Gives whether it came to the end.
macro_rules! update_loop {
    ($count:expr, [$($compute:literal),*], [$($store:literal),*], $($operand:tt)*) => {{
        let spoiled: u32;
        vector_loop!(
            $count, [], [$($compute,)* "vaddv.u32 r0, q0; cbnz r0, 6f", $($store),*], ["6: lctp"],
            $($operand)* inout("r0") 0 => spoiled,
        );
        spoiled == 0
    }};
}

#[inline(never)]
pub(super) unsafe fn sgd(count: usize, update: &Update, gradient: *const f32, weight: *mut f32) -> bool {
    let Sgd { step, decay, .. } = Sgd::new(update, gradient, weight);
    // SAFETY: each loop covers `count` elements.
    unsafe {
        if decay == 0.0 {
            return update_loop!(
                count,
                [
                    "vldrw.u32 q0, [{gradient}], #16; vldrw.u32 q1, [{weight}]; vfma.f32 q1, q0, {descent}",
                    "vsub.f32 q0, q1, q1"
                ],
                ["vstrw.32 q1, [{weight}], #16"],
                gradient = inout(reg) gradient => _, weight = inout(reg) weight => _, descent = in(reg) -step,
            );
        }
        update_loop!(
            count,
            [
                "vldrw.u32 q0, [{gradient}], #16; vmul.f32 q0, q0, {step}",
                "vldrw.u32 q1, [{weight}]; vfma.f32 q0, q1, {decay}",
                "vsub.f32 q1, q1, q0; vsub.f32 q0, q1, q1"
            ],
            ["vstrw.32 q1, [{weight}], #16"],
            gradient = inout(reg) gradient => _, weight = inout(reg) weight => _,
            step = in(reg) step, decay = in(reg) decay,
        )
    }
}

#[inline(never)]
pub(super) unsafe fn momentum(
    count: usize,
    update: &Update,
    gradient: *const f32,
    weight: *mut f32,
    velocity: *mut f32,
) -> bool {
    // SAFETY: the loop covers `count` elements.
    unsafe {
        update_loop!(
            count,
            [
                "vldrw.u32 q2, [{gradient}], #16; vmul.f32 q2, q2, {scale}",
                "vldrw.u32 q1, [{weight}]; vfma.f32 q2, q1, {decay}",
                "vldrw.u32 q0, [{velocity}]; vfma.f32 q2, q0, {beta}",
                "vfma.f32 q1, q2, {descent}; vsub.f32 q0, q1, q1"
            ],
            ["vstrw.32 q2, [{velocity}], #16; vstrw.32 q1, [{weight}], #16"],
            gradient = inout(reg) gradient => _, weight = inout(reg) weight => _,
            velocity = inout(reg) velocity => _,
            scale = in(reg) update.gradient_scale, decay = in(reg) update.weight_decay,
            beta = in(reg) update.beta1, descent = in(reg) -update.rate,
        )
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
) -> bool {
    let pairs = [
        [update.gradient_scale, update.weight_decay],
        [1.0 - update.beta1, update.beta1],
        [1.0 - update.beta2, update.beta2],
        [update.weight_scale, -update.rate],
    ];
    // SAFETY: the loop covers `count` elements.
    unsafe {
        update_loop!(
            count,
            [
                "ldrd r0, {second}, [{pairs}]",
                "vldrw.u32 q0, [{gradient}], #16; vmul.f32 q0, q0, r0",
                "vldrw.u32 q1, [{weight}]; vfma.f32 q0, q1, {second}",
                "ldrd r0, {second}, [{pairs}, #8]",
                "vmul.f32 q2, q0, r0; vldrw.u32 q3, [{mean}]; vfma.f32 q2, q3, {second}",
                "ldrd r0, {second}, [{pairs}, #16]",
                "vmul.f32 q3, q0, r0; vmul.f32 q3, q3, q0; vldrw.u32 q0, [{square}]; vfma.f32 q3, q0, {second}",
                "vsqrt.f32 s0, s12; vsqrt.f32 s1, s13; vsqrt.f32 s2, s14; vsqrt.f32 s3, s15",
                "vadd.f32 q0, q0, {epsilon}",
                "vdiv.f32 s0, s8, s0; vdiv.f32 s1, s9, s1; vdiv.f32 s2, s10, s2; vdiv.f32 s3, s11, s3",
                "ldrd r0, {second}, [{pairs}, #24]",
                "vmul.f32 q1, q1, r0; vfma.f32 q1, q0, {second}",
                "vsub.f32 q0, q1, q1; vfma.f32 q0, q0, q3"
            ],
            ["vstrw.32 q2, [{mean}], #16; vstrw.32 q3, [{square}], #16; vstrw.32 q1, [{weight}], #16"],
            gradient = inout(reg) gradient => _, weight = inout(reg) weight => _,
            mean = inout(reg) mean => _, square = inout(reg) square => _,
            pairs = in(reg) &pairs, epsilon = in(reg) update.epsilon, second = out(reg) _,
        )
    }
}
