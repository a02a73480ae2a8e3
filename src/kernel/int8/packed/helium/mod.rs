//! The kernels for cores with Helium, whose vectors take sixteen products at once.

pub(crate) mod strip;

use super::{Job, PackedKernel, packed_kernel};
use crate::kernel::arch::int8::helium as loops;
use crate::kernel::arguments::helium::{Channels, Dots, Filters, Runs, Tiles, VECTOR};
use strip::Strips;

/// Its constants are `Strips` and then `Filters` in groups of four.
pub(crate) const CONVOLUTION: PackedKernel =
    packed_kernel!(int8_helium_convolution, int8_helium_convolution_add, convolution);
/// A layer of one pixel. Its constants are `Filters` in groups of eight, and its scratch holds the input in whole
/// vectors unless it is so already.
pub(crate) const LINEAR: PackedKernel = packed_kernel!(int8_helium_linear, int8_helium_linear_add, linear);
/// Its constants are `Strips` and then `Taps`.
pub(crate) const DEPTHWISE: PackedKernel =
    packed_kernel!(int8_helium_depthwise, int8_helium_depthwise_add, depthwise);

unsafe fn convolution(job: &Job) {
    // SAFETY: the constants start with `Strips`.
    unsafe {
        strip::each_block(job, |strips, x, out, pixels| {
            let (filters, pairs) = (strips.add(1).cast(), pixels / 2);
            let (x_step, out_step) = ((*strips).patch_step as usize, (*strips).outputs as usize);
            if pairs != 0 {
                loops::tiles(&Tiles { filters, pairs, x, out, x_step, out_step });
            }
            if pixels % 2 != 0 {
                let (x, out) = (x.add((pixels - 1) * x_step), out.add((pixels - 1) * out_step));
                loops::tiles(&Tiles { filters, pairs: 1, x, out, x_step: 0, out_step: 0 });
            }
        });
    }
}

unsafe fn linear(job: &Job) {
    let (filters, mut x) = (job.constants.cast::<Filters>(), job.x);
    // SAFETY: the loop reads whole vectors, which the input or else the scratch has.
    unsafe {
        let bytes = (*filters).depth as usize;
        if !bytes.is_multiple_of(VECTOR) {
            let to = job.scratch.cast();
            loops::copy(&Runs { from: x, to, bytes, count: 1, rows: 1, steps: [0; 2], row_steps: [0; 2] });
            x = to;
        }
        loops::dots(&Dots { filters, x, out: job.out });
    }
}

unsafe fn depthwise(job: &Job) {
    // SAFETY: the constants start with `Strips`, and the taps' distances are those of its strip.
    unsafe {
        strip::each_block(job, |strips: *const Strips, x, out, pixels| {
            let count = pixels * (*strips).outputs as usize;
            loops::channels(&Channels { taps: strips.add(1).cast(), x, out, count });
        });
    }
}
