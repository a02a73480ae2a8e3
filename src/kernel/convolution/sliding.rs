//! The commonest depthwise layer, 3x3 with stride 1, on scalar cores. The nine weights stay in registers
//! while the window slides along a line, so that each step loads three values and stores one.
//!
//! The input gradient is the same computation, with the weights reversed.

use super::runs::Line;
use super::{Convolution, bias};
use crate::error::Result;
use crate::kernel::arguments::contraction::{FILTER, OUT, SOURCE, START};
use crate::kernel::image::{Window, ZERO, advance};
use crate::kernel::step::Work;

const SIDE: usize = 3;

/// Helium's contraction beats it.
pub(super) const IS_FASTER: bool = cfg!(not(kernels = "helium"));

/// The pass is not the weight gradient.
pub(super) fn suits(Convolution { fixed: [rows, _, depth, _], .. }: &Convolution, window: &Window) -> bool {
    rows.count == 1
        && depth.count == 1
        && window
            .iter()
            .all(|slide| slide.size == SIDE && slide.stride | slide.dilation == 1 && slide.padding < SIDE)
}

#[inline(never)]
pub(super) unsafe fn convolve(work: &Work, Convolution { fixed, lines }: &Convolution) -> Result<()> {
    let ([_, samples, _, channels], [down, across]) = (fixed, lines);
    // Lines run along the longer axis.
    let (down, across) =
        if down.lengths[OUT] > across.lengths[OUT] { (across, down) } else { (down, across) };
    let (mut taps, mut tap_steps) = (work.f32(FILTER), [down.steps[FILTER], across.steps[FILTER]]);
    if down.tap_scale < 0 {
        taps = advance(taps, SIDE - 1, tap_steps[0].wrapping_add(tap_steps[1]));
        tap_steps = [tap_steps[0].wrapping_neg(), tap_steps[1].wrapping_neg()];
    }
    for sample in 0..samples.count {
        for channel in 0..channels.count {
            let at = |first, operand: usize| advance(first, channel, channels.steps[operand]);
            let start =
                |operand: usize| at(advance(work.f32(operand), sample, samples.steps[operand]), operand);
            // SAFETY: the sample and the channel exist, and the kernel has nine taps.
            unsafe {
                let column = |column| {
                    let top = advance(at(taps, FILTER), column, tap_steps[1]);
                    [*top, *advance(top, 1, tap_steps[0]), *advance(top, 2, tap_steps[0])]
                };
                let weights = [column(0), column(1), column(2)];
                plane(down, across, [start(SOURCE), start(OUT)], weights, *at(bias(work), START));
            }
        }
    }
    Ok(())
}

#[inline(always)]
unsafe fn plane(down: &Line, across: &Line, planes: [*mut f32; 2], weights: [[f32; SIDE]; SIDE], bias: f32) {
    let padding = |line: &Line| (line.lengths[OUT] + SIDE - 1 - line.lengths[SOURCE]) / 2;
    let (out_step, out_length) = (across.steps[OUT], across.lengths[OUT]);
    for line in 0..down.lengths[OUT] {
        let source_line = |side: usize| match (line + side).wrapping_sub(padding(down)) {
            index if index < down.lengths[SOURCE] => {
                (advance(planes[0], index, down.steps[SOURCE]), across.steps[SOURCE])
            }
            _ => (ZERO, 0),
        };
        let [mut upper, mut middle, mut lower] = [source_line(0), source_line(1), source_line(2)];
        // The result that the next step completes; at first it may come before the line.
        let mut index = padding(across).wrapping_sub(SIDE - 1);
        let mut result = advance(advance(planes[1], line, down.steps[OUT]), index, out_step);
        let mut finish = |sum: f32| {
            if index < out_length {
                // SAFETY: the result exists.
                unsafe { result.write(sum) };
            }
            (index, result) = (index.wrapping_add(1), result.wrapping_byte_offset(out_step));
        };
        // The sums of the windows that have had two of their columns, and one.
        let (mut older, mut newer) = (bias, bias);
        for _ in 0..across.lengths[SOURCE] {
            // SAFETY: each line has this many elements, or repeats the zero.
            let values = unsafe { [*upper.0, *middle.0, *lower.0] };
            upper.0 = upper.0.wrapping_byte_offset(upper.1);
            middle.0 = middle.0.wrapping_byte_offset(middle.1);
            lower.0 = lower.0.wrapping_byte_offset(lower.1);
            let add = |[first, second, third]: [f32; SIDE], side: usize| {
                let products = [
                    weights[2][side] * values[side],
                    weights[1][side] * values[side],
                    weights[0][side] * values[side],
                ];
                [first + products[0], second + products[1], third + products[2]]
            };
            let sums = add(add(add([older, newer, bias], 0), 1), 2);
            finish(sums[0]);
            (older, newer) = (sums[1], sums[2]);
        }
        finish(older);
        finish(newer);
    }
}
