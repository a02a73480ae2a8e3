//! Max and average pooling. Every window holds at least one element of `x`.
//!
//! A window is clipped once, and then taken through all the channels.

use super::copy;
use super::image::{Frame, Image, Slide, Window, advance, repeat};
use super::reduce::total::Total;
use super::step::{Kernel, Steps, Work, kernel, numbers};
use super::strided::Row;
use crate::error::Result;
use crate::tensor::RawTensor;

/// The part of one window that is not padding, in every channel.
struct Patches {
    /// These start at the window. `shares` is the gradient of `x`, or else `x` again.
    x: Image,
    shares: Image,
    /// It stands for its gradient if `is_backward`.
    y: Image,
    rows: usize,
    columns: usize,
    /// The size of the whole window.
    area: f32,
    is_backward: bool,
}

impl Patches {
    /// Calls `visit` with each channel's corners in `x` and `shares`, and its element of `y`.
    #[inline(always)]
    fn each_channel(&self, mut visit: impl FnMut([*mut f32; 2], *mut f32)) {
        let (mut corners, mut result) = ([self.x.data, self.shares.data], self.y.data);
        repeat(self.y.shape[1], || {
            visit(corners, result);
            (corners, result) = (self.moved(corners, 1), result.wrapping_byte_offset(self.y.steps[1]));
        });
    }

    /// Visits the elements of one channel's patches in row-major order.
    #[inline(always)]
    fn each_element(&self, mut line: [*mut f32; 2], mut visit: impl FnMut([*mut f32; 2])) {
        repeat(self.rows, || {
            let mut elements = line;
            repeat(self.columns, || {
                visit(elements);
                elements = self.moved(elements, 3);
            });
            line = self.moved(line, 2);
        });
    }

    #[inline(always)]
    fn moved(&self, [element, share]: [*mut f32; 2], axis: usize) -> [*mut f32; 2] {
        [
            element.wrapping_byte_offset(self.x.steps[axis]),
            share.wrapping_byte_offset(self.shares.steps[axis]),
        ]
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
unsafe fn maximum(patches: &Patches) {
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
        if patches.is_backward { *place += *result } else { *result = best }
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
    (line.data[0], line.steps[0]) = (corner.cast(), patches.x.steps[3]);
    repeat(patches.rows, || {
        // SAFETY: the caller vouches for the patch.
        unsafe { total.add_row(&line) };
        line.data[0] = line.data[0].wrapping_offset(patches.x.steps[2]);
    });
    total
}

/// Padding counts towards the divisor.
unsafe fn average(patches: &Patches) {
    // SAFETY: the caller vouches for the patches and the results.
    patches.each_channel(|corners, result| unsafe {
        if patches.is_backward {
            let term = *result / patches.area;
            patches.each_element(corners, |[_, share]| *share += term);
        } else if patches.rows * patches.columns > SMALL_WINDOW {
            *result = total(patches, corners[0]).divided_by(patches.area);
        } else {
            let mut sum = 0.0;
            patches.each_element(corners, |[element, _]| sum += *element);
            *result = sum / patches.area;
        }
    });
}

numbers! {
    /// The numbers of a step on `x`, `shares` and `y`, as `Patches` has them.
    pub(crate) struct Pooling {
        frames: [Frame; 3],
        window: Window,
        is_backward: usize,
    }
}

// SAFETY: the frames are those of f32 tensors that the op's shape rule accepts.
pub(crate) const MAXIMUM: Kernel<Pooling> =
    kernel!(max_pool, Pooling, |work, pooling| unsafe { pool(work, pooling, maximum) });
// SAFETY: as above.
pub(crate) const AVERAGE: Kernel<Pooling> =
    kernel!(average_pool, Pooling, |work, pooling| unsafe { pool(work, pooling, average) });

/// Pools `x` into `y`. Given `x_gradient`, writes that instead, and `y` stands for its own gradient.
/// The gradient of an average does not read `x`.
#[inline(always)]
pub(crate) fn prepare(
    steps: Steps,
    kernel: Kernel<Pooling>,
    window: Window,
    [x, y]: [&RawTensor; 2],
    x_gradient: Option<&RawTensor>,
) -> Result<()> {
    if y.desc.is_empty() {
        return Ok(());
    }
    if let Some(x_gradient) = x_gradient {
        copy::prepare_fill(steps, x_gradient, 0.0)?;
    }
    let shares = x_gradient.unwrap_or(x);
    let frames = [Frame::of(&x.desc), Frame::of(&shares.desc), Frame::of(&y.desc)];
    steps.emit(
        kernel.with(&Pooling { frames, window, is_backward: x_gradient.is_some().into() }),
        &[x, shares, y],
        &[],
    )
}

/// `reduce` handles one window in every channel, in either direction.
#[inline(never)]
unsafe fn pool(
    work: &Work,
    Pooling { frames, window, is_backward }: &Pooling,
    reduce: unsafe fn(&Patches),
) -> Result<()> {
    let mut patches = Patches {
        x: Image::new(work.f32(0), &frames[0]),
        shares: Image::new(work.f32(1), &frames[1]),
        y: Image::new(work.f32(2), &frames[2]),
        rows: 0,
        columns: 0,
        area: window[0].size as f32 * window[1].size as f32,
        is_backward: *is_backward != 0,
    };
    let firsts = [patches.x.data, patches.shares.data, patches.y.data];
    for sample in 0..patches.y.shape[0] {
        for row in 0..patches.y.shape[2] {
            for column in 0..patches.y.shape[3] {
                let Patches { x, shares, y, rows, columns, .. } = &mut patches;
                let (top, left);
                (top, *rows) = clip(&window[0], row, x.shape[2]);
                (left, *columns) = clip(&window[1], column, x.shape[3]);
                x.data = x.at(advance(firsts[0], sample, x.steps[0]), top, left);
                shares.data = shares.at(advance(firsts[1], sample, shares.steps[0]), top, left);
                y.data = y.at(advance(firsts[2], sample, y.steps[0]), row, column);
                // SAFETY: the patches are clipped to the images, and the results exist.
                unsafe { reduce(&patches) };
            }
        }
    }
    Ok(())
}
