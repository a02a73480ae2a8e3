//! Max and average pooling. Every window holds at least one element of `x`.
//!
//! A window is clipped once, and then taken through all the channels.

use super::arch::{Core, Native};
use super::arguments::squares::Squares;
use super::copy;
use super::image::{Slide, Window, advance, image_axis, repeat, times};
use super::reduce::total::Total;
use super::step::{Kernel, Numbers, Steps, Work, kernel, numbers};
use super::strided::Row;
use crate::error::Result;
use crate::tensor::RawTensor;

/// The tensors of a step. `SHARES` is the gradient of `x`, or else `x` again. Going backward, `Y` stands for its
/// own gradient.
const X: usize = 0;
const SHARES: usize = 1;
const Y: usize = 2;

const SAMPLES: usize = 0;
const CHANNELS: usize = 1;
const ROWS: usize = 2;
const COLUMNS: usize = 3;

numbers! {
    /// The length and the step of each tensor, along one axis.
    struct Axis {
        lengths: [usize; 3],
        steps: [isize; 3],
    }
}

numbers! {
    pub(crate) struct Pooling {
        axes: [Axis; 4],
        window: Window,
        is_backward: usize,
        /// Whether `X` and `SHARES` have the same steps within a sample.
        lie_alike: usize,
    }
}

/// The part of one window that is not padding, in every channel.
struct Patches<'a> {
    pooling: &'a Pooling,
    /// Where the first channel's starts in `X` and `SHARES`, and its element of `Y`.
    corners: [*mut f32; 2],
    result: *mut f32,
    rows: usize,
    columns: usize,
    /// At least 1.
    channels: usize,
}

impl Patches<'_> {
    /// Calls `visit` with each channel's corners and result.
    #[inline(always)]
    fn each_channel(&self, mut visit: impl FnMut([*mut f32; 2], *mut f32)) {
        let (mut corners, mut result, channels) = (self.corners, self.result, &self.pooling.axes[CHANNELS]);
        repeat(self.channels, || {
            visit(corners, result);
            (corners, result) =
                (self.moved(corners, CHANNELS), result.wrapping_byte_offset(channels.steps[Y]));
        });
    }

    /// Visits the elements of one channel's patches in row-major order.
    #[inline(always)]
    fn each_element(&self, mut line: [*mut f32; 2], mut visit: impl FnMut([*mut f32; 2])) {
        repeat(self.rows, || {
            let mut elements = line;
            repeat(self.columns, || {
                visit(elements);
                elements = self.moved(elements, COLUMNS);
            });
            line = self.moved(line, ROWS);
        });
    }

    #[inline(always)]
    fn moved(&self, [element, share]: [*mut f32; 2], axis: usize) -> [*mut f32; 2] {
        let steps = &self.pooling.axes[axis].steps;
        [element.wrapping_byte_offset(steps[X]), share.wrapping_byte_offset(steps[SHARES])]
    }
}

/// The first index of the window at `position` that is not padding, and how many follow from it.
#[inline(always)]
fn clip(slide: &Slide, position: usize, length: usize) -> (usize, usize) {
    let start = position * slide.stride;
    let first = start.saturating_sub(slide.padding);
    (first, (start + slide.size - slide.padding).min(length) - first)
}

/// The first of equal values wins, and so does the last NaN.
unsafe fn maximum(patches: &mut Patches) {
    let Pooling { axes: [_, channels, rows, columns], lie_alike, .. } = patches.pooling;
    if patches.rows <= 2 && patches.columns <= 2 && *lie_alike != 0 {
        // A side of one element takes it twice.
        let [corner, share] = patches.corners;
        let mut squares = Squares {
            count: patches.channels,
            corner,
            share,
            result: patches.result,
            across: times(patches.columns - 1, columns.steps[X]),
            down: times(patches.rows - 1, rows.steps[X]),
            channel_step: channels.steps[X],
            result_step: channels.steps[Y],
        };
        // SAFETY: these are the caller's patches.
        unsafe { Native::max_of_squares(&mut squares) };
        if squares.count == 0 {
            return;
        }
        (patches.corners, patches.result) = ([squares.corner, squares.share], squares.result);
        patches.channels = squares.count;
    }
    // SAFETY: these are the caller's patches, or the channels that are left of them.
    unsafe { maximum_of_any(patches) }
}

#[inline(never)]
unsafe fn maximum_of_any(patches: &Patches) {
    // SAFETY: the caller vouches for the patches and the results.
    patches.each_channel(|corners, result| unsafe {
        // One test of the sum is cheaper than testing each element for NaN.
        let (mut best, mut place, mut sum) = (f32::NEG_INFINITY, corners[1], 0f32);
        patches.each_element(corners, |[element, share]| {
            sum += *element;
            if *element > best {
                (best, place) = (*element, share);
            }
        });
        if sum.is_nan()
            && let Some([element, share]) = last_nan(patches, corners)
        {
            (best, place) = (*element, share);
        }
        if patches.pooling.is_backward != 0 { *place += *result } else { *result = best }
    });
}

#[cold]
#[inline(never)]
unsafe fn last_nan(patches: &Patches, corners: [*mut f32; 2]) -> Option<[*mut f32; 2]> {
    let mut found = None;
    patches.each_element(corners, |elements| {
        // SAFETY: the caller vouches for the patch.
        if unsafe { *elements[0] }.is_nan() {
            found = Some(elements);
        }
    });
    found
}

/// The most elements that are added plainly, one after another, as PyTorch adds them.
const SMALL_WINDOW: usize = 16;

#[inline(never)]
unsafe fn total(patches: &Patches, corner: *mut f32) -> Total {
    let (mut total, mut line) = (Total::new(), Row { count: patches.columns, ..Row::SINGLE });
    (line.data[0], line.steps[0]) = (corner.cast(), patches.pooling.axes[COLUMNS].steps[X]);
    repeat(patches.rows, || {
        // SAFETY: the caller vouches for the patch.
        unsafe { total.add_row(&line) };
        line.data[0] = line.data[0].wrapping_offset(patches.pooling.axes[ROWS].steps[X]);
    });
    total
}

/// Padding counts towards the divisor.
unsafe fn average(patches: &mut Patches) {
    let [down, across] = &patches.pooling.window;
    let area = down.size as f32 * across.size as f32;
    // SAFETY: the caller vouches for the patches and the results.
    patches.each_channel(|corners, result| unsafe {
        if patches.pooling.is_backward != 0 {
            let term = *result / area;
            patches.each_element(corners, |[_, share]| *share += term);
        } else if patches.rows * patches.columns > SMALL_WINDOW {
            *result = total(patches, corners[0]).divided_by(area);
        } else {
            let mut sum = 0.0;
            patches.each_element(corners, |[element, _]| sum += *element);
            *result = sum / area;
        }
    });
}

pub(crate) const MAXIMUM: Kernel<Pooling> = kernel!(max_pool, Pooling, |work, pooling| {
    // SAFETY: the numbers are those of f32 tensors that the op's shape rule accepts.
    unsafe { pool(work, pooling, maximum) }
});
pub(crate) const AVERAGE: Kernel<Pooling> = kernel!(average_pool, Pooling, |work, pooling| {
    // SAFETY: as for `MAXIMUM`.
    unsafe { pool(work, pooling, average) }
});

/// Pools `x` into `y`. Given `x_gradient`, writes that instead, and `y` stands for its own gradient.
/// The gradient of an average does not read `x`.
pub(crate) fn prepare(
    steps: Steps,
    kernel: Kernel<Pooling>,
    window: &Window,
    [x, y]: [&RawTensor; 2],
    x_gradient: Option<&RawTensor>,
) -> Result<()> {
    if y.desc.is_empty() {
        return Ok(());
    }
    if let Some(x_gradient) = x_gradient {
        copy::prepare_fill(steps, x_gradient, 0.0)?;
    }
    let tensors = [x, x_gradient.unwrap_or(x), y];
    let mut pooling = Pooling::zeroed();
    (pooling.window, pooling.is_backward) = (*window, x_gradient.is_some().into());
    for (index, axis) in pooling.axes.iter_mut().enumerate() {
        for (place, tensor) in tensors.iter().enumerate() {
            (axis.lengths[place], axis.steps[place]) = image_axis(&tensor.desc, index);
        }
    }
    pooling.lie_alike =
        pooling.axes[CHANNELS..].iter().all(|axis| axis.steps[X] == axis.steps[SHARES]).into();
    steps.emit(kernel.with(&pooling), &tensors, &[])
}

/// `reduce` handles one window in every channel, in either direction.
#[inline(never)]
unsafe fn pool(work: &Work, pooling: &Pooling, reduce: unsafe fn(&mut Patches)) -> Result<()> {
    let Pooling { axes, window, .. } = pooling;
    let channels = axes[CHANNELS].lengths[Y];
    for sample in 0..axes[SAMPLES].lengths[Y] {
        for row in 0..axes[ROWS].lengths[Y] {
            let (top, rows) = clip(&window[0], row, axes[ROWS].lengths[X]);
            for column in 0..axes[COLUMNS].lengths[Y] {
                let (left, columns) = clip(&window[1], column, axes[COLUMNS].lengths[X]);
                let at = |tensor: usize, row, column| {
                    let moved = |from, index, axis: usize| advance(from, index, axes[axis].steps[tensor]);
                    moved(moved(moved(work.f32(tensor), sample, SAMPLES), row, ROWS), column, COLUMNS)
                };
                let (corners, result) = ([at(X, top, left), at(SHARES, top, left)], at(Y, row, column));
                // SAFETY: the patches are clipped to the images, and the results exist.
                unsafe { reduce(&mut Patches { pooling, corners, result, rows, columns, channels }) };
            }
        }
    }
    Ok(())
}
