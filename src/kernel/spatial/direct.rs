//! Convolution one tap at a time, for depthwise layers and others with many small groups.
//!
//! A tap sees the input, and not the padding, over a rectangle of positions. One sweep takes that
//! rectangle through all the groups.

use super::convolution::{Convolution, Pass};
use super::image::{Image, Vector, clip, divide};
use super::sweep::{self, Axis, Sweep};

/// Puts the longer of the two last axes innermost.
#[inline(always)]
fn ordered(lanes: Axis, down: Axis, along: Axis) -> [Axis; 3] {
    if down.count > along.count { [lanes, along, down] } else { [lanes, down, along] }
}

/// Sets each channel of `image`, which is not empty, to its own value.
#[inline(never)]
pub(super) unsafe fn fill(image: &Image, values: Vector) {
    let axis =
        |axis: usize, stride| Axis { count: image.shape[axis], strides: [stride, image.strides[axis]] };
    let mut sweep =
        Sweep { first: [values.data; 2], axes: ordered(axis(1, values.stride), axis(2, 0), axis(3, 0)) };
    for sample in 0..image.shape[0] {
        sweep.first[1] = image.plane(sample, 0);
        // SAFETY: the box is one sample, and there is a value for each channel.
        unsafe { sweep::copy(&sweep) };
    }
}

/// Adds to the written tensor.
#[inline(never)]
pub(super) unsafe fn convolve(convolution: &Convolution) {
    let Convolution { pass, window, group_outputs, x, weight, y, .. } = convolution;
    let channels = weight.shape[1];
    let groups = Axis {
        count: divide(y.shape[1], *group_outputs).0,
        strides: [
            x.strides[1].wrapping_mul(channels as isize),
            y.strides[1].wrapping_mul(*group_outputs as isize),
        ],
    };
    let weight_stride = weight.strides[0].wrapping_mul(*group_outputs as isize);
    for offset in 0..weight.area() {
        let (tap_row, tap_column) = divide(offset, weight.shape[3]);
        let (row, down) = reach(convolution, 0, tap_row);
        let (column, along) = reach(convolution, 1, tap_column);
        if down.count == 0 || along.count == 0 {
            continue;
        }
        let mut sweep = Sweep { first: [x.data; 2], axes: ordered(groups, down, along) };
        let (source_row, source_column) =
            (window[0].source(row, tap_row), window[1].source(column, tap_column));
        let side = usize::from(*pass == Pass::InputGradient);
        if side == 1 {
            sweep.reverse();
        }
        for pair in 0..group_outputs * channels {
            let (output, channel) = divide(pair, channels);
            let data = weight.at(weight.plane(output, channel), tap_row, tap_column);
            let weights = Vector { data, stride: weight_stride };
            for sample in 0..y.shape[0] {
                sweep.first[side] = x.at(x.plane(sample, channel), source_row, source_column);
                sweep.first[1 - side] = y.at(y.plane(sample, output), row, column);
                // SAFETY: the box holds only positions where this tap lies in `x`.
                unsafe {
                    match pass {
                        Pass::WeightGradient => sweep::add_products(&sweep, weights),
                        _ => sweep::add_scaled(&sweep, weights),
                    }
                }
            }
        }
    }
}

/// The first position on an axis whose `tap` lies in `x`, and the steps in `x` and `y` through all that do.
#[inline(never)]
fn reach(Convolution { window, x, y, .. }: &Convolution, axis: usize, tap: usize) -> (usize, Axis) {
    let (axis, slide) = (axis % 2, &window[axis % 2]);
    let (first, count) = clip(slide.source(0, tap), slide.stride, y.shape[2 + axis], x.shape[2 + axis]);
    (first, Axis { count, strides: [x.step(axis, slide.stride), y.strides[2 + axis]] })
}
