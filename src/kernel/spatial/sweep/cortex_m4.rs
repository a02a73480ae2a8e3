//! Packing on Cortex-M cores with a scalar FPU. The loop needs every integer register.

use core::arch::asm;

use super::{LANES, Sweep};
use crate::kernel::spatial::image::advance;

/// `target = source`.
#[inline(never)]
pub(crate) unsafe fn copy(sweep: &Sweep) {
    let mut lane = 0;
    loop {
        let [lanes, outer, inner] = &sweep.axes;
        // The lanes lie at 0, `next`, twice `next` and `last`. In a short band some coincide.
        let last = (lanes.count - lane).min(LANES) as isize - 1;
        let next = |side: usize| if last >= 2 { lanes.strides[side] << 2 } else { 0 };
        // SAFETY: the loops cover the band's elements, and no others.
        unsafe {
            asm!(
                "vmov s0, s1, {first}, {second}",
                "vmov s2, {left}",
                "2: ldr {first}, [{source}]",
                "ldr {second}, [{source}, {source_next}]",
                "str {first}, [{target}]",
                "str {second}, [{target}, {target_next}]",
                "ldr {first}, [{source}, {source_next}, lsl #1]",
                "ldr {second}, [{source}, {source_last}, lsl #2]",
                "str {first}, [{target}, {target_next}, lsl #1]",
                "str {second}, [{target}, {target_last}, lsl #2]",
                "add {source}, {source}, {source_step}, lsl #2",
                "add {target}, {target}, {target_step}, lsl #2",
                "subs {left}, #1",
                "bne 2b",
                "vmov {first}, {second}, s0, s1",
                "vmov {left}, s2",
                "add {source}, {source}, {first}, lsl #2",
                "add {target}, {target}, {second}, lsl #2",
                "subs {lines}, #1",
                "bne 2b",
                source = inout(reg) advance(sweep.first[0], lane, lanes.strides[0]) => _,
                target = inout(reg) advance(sweep.first[1], lane, lanes.strides[1]) => _,
                source_next = in(reg) next(0),
                target_next = in(reg) next(1),
                source_last = in(reg) lanes.strides[0].wrapping_mul(last),
                target_last = in(reg) lanes.strides[1].wrapping_mul(last),
                source_step = in(reg) inner.strides[0],
                target_step = in(reg) inner.strides[1],
                first = inout(reg) sweep.skip(0) => _,
                second = inout(reg) sweep.skip(1) => _,
                left = inout(reg) inner.count => _,
                lines = inout(reg) outer.count => _,
                out("d0") _, out("d1") _,
                options(nostack),
            );
        }
        lane += LANES;
        if lane >= sweep.axes[0].count {
            return;
        }
    }
}
