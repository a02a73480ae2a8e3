//! Convolution one pair of channels at a time, for depthwise layers and others with few outputs a group.
//!
//! Each tap sees the input, and not the padding, over a rectangle of positions. A pass is one loop over
//! each of those rectangles.

use super::convolution::{Convolution, Pass};
use super::image::{Slide, advance, divide};
use super::lines::{self, Lines, Rectangle};

pub(super) unsafe fn fill_with_bias(convolution: &Convolution) {
    let Convolution { bias, y, .. } = convolution;
    for sample in 0..y.shape[0] {
        for output in 0..y.shape[1] {
            // SAFETY: the indices are in range.
            unsafe {
                let (plane, value) = (y.plane(sample, output), *advance(bias.0, output, bias.1));
                for row in 0..y.shape[2] {
                    (0..y.shape[3]).for_each(|column| y.at(plane, row, column).write(value));
                }
            }
        }
    }
}

/// The first position whose `tap` lies in an input of this length, and how many in a row do.
#[inline(never)]
fn reach(slide: &Slide, tap: usize, length: usize, positions: usize) -> (usize, usize) {
    let before = |edge: usize| {
        let distance = edge.saturating_sub(tap * slide.dilation);
        divide(distance + (slide.stride - 1), slide.stride).0.min(positions)
    };
    let first = before(slide.padding);
    (first, before(slide.padding + length) - first)
}

#[inline(never)]
pub(super) unsafe fn convolve(convolution: &Convolution) {
    let Convolution { pass, window, x, weight, y, .. } = convolution;
    // SAFETY: by the module's contract.
    unsafe {
        if *pass == Pass::Forward {
            fill_with_bias(convolution);
        }
    }
    for tap_row in 0..window[0].size {
        let (row, rows) = reach(&window[0], tap_row, x.shape[2], y.shape[2]);
        for tap_column in 0..window[1].size {
            let (column, columns) = reach(&window[1], tap_column, x.shape[3], y.shape[3]);
            let step = |axis: usize| x.strides[axis + 2].wrapping_mul(window[axis].stride as isize);
            let source = x.at(x.data, window[0].source(row, tap_row), window[1].source(column, tap_column));
            let mut rectangle = Rectangle {
                lines: rows,
                length: columns,
                x: Lines { data: source, line_stride: step(0), stride: step(1) },
                y: Lines { data: y.at(y.data, row, column), line_stride: y.strides[2], stride: y.strides[3] },
            };
            if rows > columns {
                rectangle.transpose();
            }
            // SAFETY: the rectangle holds only positions where this tap lies in `x`.
            unsafe { all_channels(convolution, rectangle, weight.at(weight.data, tap_row, tap_column)) };
        }
    }
}

/// Applies one tap, given its rectangle and weight in the first channels, to every pair of channels.
#[inline(always)]
unsafe fn all_channels(convolution: &Convolution, mut rectangle: Rectangle, tap: *mut f32) {
    let Convolution { pass, group_outputs, x, weight, y, .. } = convolution;
    let (x_corner, y_corner, channels) = (rectangle.x.data, rectangle.y.data, weight.shape[1]);
    for output in 0..y.shape[1] {
        let first_input = divide(output, *group_outputs).0 * channels;
        for channel in 0..channels {
            let tap = advance(advance(tap, output, weight.strides[0]), channel, weight.strides[1]);
            rectangle.x.data = advance(x_corner, first_input + channel, x.strides[1]);
            rectangle.y.data = advance(y_corner, output, y.strides[1]);
            let mut total = 0.0;
            // SAFETY: the rectangle lies in this sample's pair of channels, and `tap` is their weight.
            unsafe {
                for _ in 0..y.shape[0] {
                    match pass {
                        Pass::Forward => lines::add_scaled(&rectangle, &rectangle.x, &rectangle.y, *tap),
                        Pass::InputGradient => {
                            lines::add_scaled(&rectangle, &rectangle.y, &rectangle.x, *tap)
                        }
                        Pass::WeightGradient => total += lines::dot(&rectangle),
                    }
                    rectangle.x.data = rectangle.x.data.wrapping_offset(x.strides[0]);
                    rectangle.y.data = rectangle.y.data.wrapping_offset(y.strides[0]);
                }
                if *pass == Pass::WeightGradient {
                    *tap = total;
                }
            }
        }
    }
}
