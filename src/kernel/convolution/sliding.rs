//! The commonest depthwise layer, 3x3 with stride 1, on scalar cores. The nine weights stay in registers
//! while the window slides along a line, so that each step loads three values and stores one.
//!
//! The input gradient is the same computation, with the weights reversed.

use crate::kernel::image::{Frame, Image, Vector, Window, advance};

const SIDE: usize = 3;

/// Helium's contraction beats it.
pub(super) const IS_FASTER: bool = cfg!(not(kernels = "helium"));

/// The frames are the source, the weight and the result.
pub(super) fn suits([source, weight, out]: &[Frame; 3], window: &Window) -> bool {
    weight.shape[1] == 1
        && source.shape[1] == out.shape[1]
        && window
            .iter()
            .all(|slide| slide.size == SIDE && slide.stride | slide.dilation == 1 && slide.padding < SIDE)
}

#[inline(never)]
pub(super) unsafe fn convolve(images: &mut [Image; 3], bias: Vector, is_reversed: bool) {
    // Lines run along the longer axis.
    if images[2].shape[2] > images[2].shape[3] {
        for image in &mut *images {
            image.shape.swap(2, 3);
            image.steps.swap(2, 3);
        }
    }
    let [source, weight, out] = images;
    if is_reversed {
        weight.data = weight.at(weight.data, SIDE - 1, SIDE - 1);
        (weight.steps[2], weight.steps[3]) = (-weight.steps[2], -weight.steps[3]);
    }
    for sample in 0..out.shape[0] {
        for channel in 0..out.shape[1] {
            let planes = [source.plane(sample, channel), out.plane(sample, channel)];
            let taps = weight.plane(channel, 0);
            // SAFETY: the sample and the channel exist, and the kernel has nine taps.
            unsafe {
                let column = |column| {
                    [*weight.at(taps, 0, column), *weight.at(taps, 1, column), *weight.at(taps, 2, column)]
                };
                plane(source, out, planes, [column(0), column(1), column(2)], *bias.at(channel));
            }
        }
    }
}

#[inline(always)]
unsafe fn plane(source: &Image, out: &Image, planes: [*mut f32; 2], weights: [[f32; SIDE]; SIDE], bias: f32) {
    let padding = |axis: usize| (out.shape[axis] + SIDE - 1 - source.shape[axis]) / 2;
    let (out_step, out_length) = (out.steps[3], out.shape[3]);
    for line in 0..out.shape[2] {
        let source_line = |side: usize| match (line + side).wrapping_sub(padding(2)) {
            index if index < source.shape[2] => (advance(planes[0], index, source.steps[2]), source.steps[3]),
            _ => (Vector::ZERO.data, 0),
        };
        let [mut upper, mut middle, mut lower] = [source_line(0), source_line(1), source_line(2)];
        // The result that the next step completes; at first it may come before the line.
        let mut index = padding(3).wrapping_sub(SIDE - 1);
        let mut result = advance(advance(planes[1], line, out.steps[2]), index, out_step);
        let mut finish = |sum: f32| {
            if index < out_length {
                // SAFETY: the result exists.
                unsafe { result.write(sum) };
            }
            (index, result) = (index.wrapping_add(1), result.wrapping_byte_offset(out_step));
        };
        // The sums of the windows that have had two of their columns, and one.
        let (mut older, mut newer) = (bias, bias);
        for _ in 0..source.shape[3] {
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
