//! The lanes as one Helium vector. Where fewer than four are left, the last is repeated.

use core::arch::asm;

use super::{LANES, Sweep};
use crate::kernel::spatial::image::{Vector, advance};

/// Runs `$step` at each place of each band, between that band's `$before` and `$after`. They find the
/// lanes' offsets in q0 for `source`, in q1 for `target` and in q2 for `weights`. q3 to q5 are free to use.
macro_rules! sweep {
    ($sweep:ident, $weights:expr, $before:literal, [$($step:literal),*], $after:literal) => {{
        let ([lanes, outer, inner], weights) = (&$sweep.axes, $weights);
        let mut lane = 0;
        while lane < lanes.count {
            asm!(
                "vdup.32 q3, lr; mov lr, #0; vidup.u32 q2, lr, #1; vmin.u32 q2, q2, q3",
                "ldr lr, [{lane_strides}]; vmul.i32 q0, q2, lr",
                "ldr lr, [{lane_strides}, #4]; vmul.i32 q1, q2, lr",
                "vmul.i32 q2, q2, {weight_stride} // {weights}",
                $before,
                "2: dls lr, {length}",
                "3:",
                $($step,)*
                "add {source}, {source}, {source_step}, lsl #2",
                "add {target}, {target}, {target_step}, lsl #2",
                "le lr, 3b",
                "add {source}, {source}, {source_skip}, lsl #2",
                "add {target}, {target}, {target_skip}, lsl #2",
                "subs {lines}, #1",
                "bne 2b",
                $after,
                source = inout(reg) advance($sweep.first[0], lane, lanes.strides[0]) => _,
                target = inout(reg) advance($sweep.first[1], lane, lanes.strides[1]) => _,
                weights = in(reg) weights.at(lane),
                lane_strides = in(reg) &lanes.strides,
                weight_stride = in(reg) weights.stride,
                source_step = in(reg) inner.strides[0],
                target_step = in(reg) inner.strides[1],
                source_skip = in(reg) $sweep.skip(0),
                target_skip = in(reg) $sweep.skip(1),
                length = in(reg) inner.count,
                lines = inout(reg) outer.count => _,
                inout("lr") lanes.count - 1 - lane => _,
                out("q0") _, out("q1") _, out("q2") _, out("q3") _, out("q4") _, out("q5") _,
                options(nostack),
            );
            lane += LANES;
        }
    }};
}

/// `target = source`.
#[inline(never)]
pub(crate) unsafe fn copy(sweep: &Sweep) {
    // SAFETY: the loops cover the box's elements, and no others.
    unsafe {
        sweep!(
            sweep,
            Vector::constant(&0.0),
            "",
            ["vldrw.u32 q3, [{source}, q0, uxtw #2]", "vstrw.32 q3, [{target}, q1, uxtw #2]"],
            ""
        );
    }
}

/// `target += weight * source`.
#[inline(never)]
pub(crate) unsafe fn add_scaled(sweep: &Sweep, weights: Vector) {
    // SAFETY: the loops cover the box's elements and the lanes' weights, and no others.
    unsafe {
        sweep!(
            sweep,
            weights,
            "vldrw.u32 q5, [{weights}, q2, uxtw #2]",
            [
                "vldrw.u32 q3, [{source}, q0, uxtw #2]",
                "vldrw.u32 q4, [{target}, q1, uxtw #2]",
                "vfma.f32 q4, q3, q5",
                "vstrw.32 q4, [{target}, q1, uxtw #2]"
            ],
            ""
        );
    }
}

/// `weight += source * target`.
#[inline(never)]
pub(crate) unsafe fn add_products(sweep: &Sweep, weights: Vector) {
    // SAFETY: the loops cover the box's elements and the lanes' weights, and no others.
    unsafe {
        sweep!(
            sweep,
            weights,
            "vldrw.u32 q5, [{weights}, q2, uxtw #2]",
            ["vldrw.u32 q3, [{source}, q0, uxtw #2]", "vldrw.u32 q4, [{target}, q1, uxtw #2]", "vfma.f32 q5, q3, q4"],
            "vstrw.32 q5, [{weights}, q2, uxtw #2]"
        );
    }
}
