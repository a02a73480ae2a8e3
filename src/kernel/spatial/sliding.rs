//! The commonest depthwise layer, 3x3 with stride 1, on scalar cores. The nine weights stay in registers
//! while the window slides down a line, so that each step loads three values and stores one.
//!
//! The input gradient is the same computation, with the weights reversed.

use super::convolution::{Convolution, Pass, ZERO};
use super::image::{Image, advance};

const SIDE: usize = 3;

pub(super) fn suits(convolution: &Convolution) -> bool {
    let Convolution { pass, window, group_outputs, weight, .. } = convolution;
    cfg!(not(kernels = "helium"))
        && *pass != Pass::WeightGradient
        && group_outputs | weight.shape[1] == 1
        && window
            .iter()
            .all(|slide| slide.size == SIDE && slide.stride | slide.dilation == 1 && slide.padding < SIDE)
}

#[inline(never)]
pub(super) unsafe fn convolve(convolution: &Convolution) {
    let Convolution { pass, bias, x, weight, y, .. } = convolution;
    let (source, out) = if *pass == Pass::Forward { (x, y) } else { (y, x) };
    // Lines run along the longer axis.
    let along = 2 + usize::from(out.shape[3] >= out.shape[2]);
    let across = 5 - along;
    let (mut corner, mut tap_strides) = (weight.data, [weight.strides[along], weight.strides[across]]);
    if *pass != Pass::Forward {
        (corner, tap_strides) = (weight.at(corner, SIDE - 1, SIDE - 1), [-tap_strides[0], -tap_strides[1]]);
    }
    for sample in 0..out.shape[0] {
        for channel in 0..out.shape[1] {
            let planes = [source.plane(sample, channel), out.plane(sample, channel)];
            let taps = advance(corner, channel, weight.strides[0]);
            // SAFETY: the sample and the channel exist, and the kernel has nine taps.
            unsafe {
                let tap = |step, side| *advance(advance(taps, step, tap_strides[0]), side, tap_strides[1]);
                let row = |step| [tap(step, 0), tap(step, 1), tap(step, 2)];
                plane(source, out, planes, [along, across], [row(0), row(1), row(2)], *bias.at(channel));
            }
        }
    }
}

#[inline(always)]
unsafe fn plane(
    source: &Image,
    out: &Image,
    planes: [*mut f32; 2],
    [along, across]: [usize; 2],
    weights: [[f32; SIDE]; SIDE],
    bias: f32,
) {
    let padding = |axis: usize| (out.shape[axis] + SIDE - 1 - source.shape[axis]) / 2;
    let (out_step, out_length) = (out.strides[along], out.shape[along]);
    for line in 0..out.shape[across] {
        let source_line = |side: usize| match (line + side).wrapping_sub(padding(across)) {
            index if index < source.shape[across] => {
                (advance(planes[0], index, source.strides[across]), source.strides[along])
            }
            _ => (ZERO.data, 0),
        };
        let [mut left, mut middle, mut right] = [source_line(0), source_line(1), source_line(2)];
        // The result that the next step completes; at first it may come before the line.
        let mut index = padding(along).wrapping_sub(SIDE - 1);
        let mut result = advance(advance(planes[1], line, out.strides[across]), index, out_step);
        let mut finish = |sum: f32| {
            if index < out_length {
                // SAFETY: the result exists.
                unsafe { result.write(sum) };
            }
            (index, result) = (index.wrapping_add(1), result.wrapping_offset(out_step));
        };
        // The sums of the windows that have had two of their rows, and one.
        let (mut older, mut newer) = (bias, bias);
        for _ in 0..source.shape[along] {
            // SAFETY: each line has this many elements, or repeats the zero.
            let values = unsafe { [*left.0, *middle.0, *right.0] };
            left.0 = left.0.wrapping_offset(left.1);
            middle.0 = middle.0.wrapping_offset(middle.1);
            right.0 = right.0.wrapping_offset(right.1);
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
