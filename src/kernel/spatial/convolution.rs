//! A convolution's three passes. They are one computation with the tensors in different roles: a filter
//! slides over a source to give a result.
//!
//! | Pass | Source | Filter | Result |
//! |---|---|---|---|
//! | Forward | `x` | weight | `y` |
//! | Input gradient | `y`'s gradient | weight | `x`'s gradient |
//! | Weight gradient | `x` | `y`'s gradient | the weight's gradient |
//!
//! The result is cut into rectangles whose sums skip the same padding, and each is one contraction. Nothing
//! is copied. The order of each sum follows from the shapes and strides alone, so it is the same on every core.

use super::contraction::{Axis, Contraction, FILTER, OUT, SOURCE};
use super::image::{Image, Slide, Vector, Window, advance};
use super::runs::{Line, Run};
use super::sliding;
use crate::kernel::reduce;
use crate::tensor::RawTensor;

/// Which of `x`, the weight and `y` is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    InputGradient,
    WeightGradient,
    Forward,
}

/// `tensors` are the source, the filter and the result. Only the forward pass takes a bias.
pub(crate) unsafe fn convolve(
    pass: Pass,
    tensors: [&RawTensor; 3],
    bias: Option<&RawTensor>,
    window: &Window,
) {
    if tensors[OUT].desc.is_empty() {
        return;
    }
    let mut images = [Image::new(tensors[SOURCE]), Image::new(tensors[FILTER]), Image::new(tensors[OUT])];
    let bias = bias.map_or(Vector::ZERO, Vector::of);
    // SAFETY: by the module's contract.
    unsafe {
        if pass != Pass::WeightGradient && sliding::suits(&images, window) {
            sliding::convolve(&mut images, bias, pass == Pass::InputGradient);
        } else {
            by_rectangles(pass, &images, bias, window);
        }
    }
}

/// The axes that the window does not slide along: the groups, and then the rows, the columns and the depth
/// of one group's contraction.
#[inline(always)]
fn fixed_axes(pass: Pass, images: &[Image; 3]) -> [Axis; 4] {
    let mut tensors = images.each_ref();
    tensors.swap(pass as usize, OUT);
    let [x, weight, y] = tensors;
    let inputs = weight.shape[1];
    let groups = (x.shape[1] / inputs.max(1)).max(1);
    let outputs = y.shape[1] / groups;
    let times = |stride: isize, count: usize| stride.wrapping_mul(count as isize);
    let group_strides =
        [times(x.strides[1], inputs), times(weight.strides[0], outputs), times(y.strides[1], outputs)];
    // After the groups come the axes that `x`, the weight and `y` lack.
    let mut axes = [
        Axis { count: groups, strides: group_strides },
        Axis { count: outputs, strides: [0, weight.strides[0], y.strides[1]] },
        Axis { count: x.shape[0], strides: [x.strides[0], 0, y.strides[0]] },
        Axis { count: inputs, strides: [x.strides[1], weight.strides[1], 0] },
    ];
    axes.swap(1 + pass as usize, 1 + OUT);
    axes.iter_mut().for_each(|axis| axis.strides.swap(pass as usize, OUT));
    axes
}

/// An index of `x` is `position * stride + tap * dilation - padding`. This solves that for the source's index.
#[inline(never)]
fn line(pass: Pass, [source, filter, out]: &[Image; 3], slide: &Slide, is_across: bool) -> Line {
    let axis = 2 + usize::from(is_across);
    let (dilation, padding) = (slide.dilation as isize, slide.padding as isize);
    let (out_scale, tap_scale, shift, period) = match pass {
        Pass::Forward => (slide.stride, dilation, -padding, 1),
        Pass::InputGradient => (1, -dilation, padding, slide.stride),
        Pass::WeightGradient => (slide.dilation, slide.stride as isize, -padding, 1),
    };
    let lengths = [source.shape[axis], filter.shape[axis], out.shape[axis]];
    let strides = [source.strides[axis], filter.strides[axis], out.strides[axis]];
    Line { out_scale, tap_scale, shift, period, lengths, strides }
}

#[inline(never)]
unsafe fn by_rectangles(pass: Pass, images: &[Image; 3], bias: Vector, window: &Window) {
    let [mut outer, mut rows, columns, depth] = fixed_axes(pass, images);
    let mut bias_strides = [bias.stride.wrapping_mul(rows.count as isize), bias.stride];
    // Where groups are too small to fill a tile, as in a depthwise layer, each row is another group.
    if rows.count <= 2 && outer.count > rows.count {
        (outer, rows) = (rows, outer);
        bias_strides.swap(0, 1);
    }
    let lines = [line(pass, images, &window[0], false), line(pass, images, &window[1], true)];
    let mut down = Run::default();
    while down.advance(&lines[0]) {
        let mut across = Run::default();
        while across.advance(&lines[1]) {
            for step in 0..outer.count {
                let first = |operand: usize| {
                    let corner = down.offsets[operand].wrapping_add(across.offsets[operand]);
                    advance(images[operand].data, step, outer.strides[operand]).wrapping_offset(corner)
                };
                let mut contraction = Contraction {
                    first: [first(SOURCE), first(FILTER), first(OUT)],
                    start: Vector {
                        data: advance(bias.data, step, bias_strides[0]),
                        stride: bias_strides[1],
                    },
                    rows,
                    columns: [columns, down.results, across.results],
                    depth: [depth, down.taps, across.taps],
                };
                // SAFETY: runs hold only elements that exist.
                unsafe { contraction.compute() };
            }
        }
    }
}

/// A vector with one value a channel, as a view that broadcasts to `x`.
pub(crate) fn per_channel(vector: &RawTensor, x: &RawTensor) -> RawTensor {
    let mut view = *vector;
    view.desc.rank = x.desc.rank - 1;
    view.desc.shape[1..].fill(1);
    view
}

/// Sums over every axis but the channels.
pub(crate) unsafe fn channel_sum(x: &RawTensor, out: &RawTensor) {
    // SAFETY: the view has the elements of `out`.
    unsafe { reduce::sum(x, &per_channel(out, x)) }
}
