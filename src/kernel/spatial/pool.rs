//! Max and average pooling. Every window holds at least one element of `x`.
//!
//! A window is clipped once, and then taken through all the channels.

use super::convolution::ZERO;
use super::direct::fill;
use super::image::{Image, Slide, Window};
use crate::tensor::RawTensor;

/// The part of a window that is not padding, in each channel of two images with the shape of `x`.
struct Patches<'a> {
    images: [&'a Image; 2],
    /// The first element in the first channel of each.
    corners: [*mut f32; 2],
    rows: usize,
    columns: usize,
    /// The window's element of `y` in the first channel, and the stride to the next.
    result: (*mut f32, isize),
    /// The size of the whole window.
    area: f32,
    /// `y` stands for its gradient, which flows to the second image.
    backward: bool,
}

impl Patches<'_> {
    /// Calls `visit` with each channel's corners and its element of `y`.
    #[inline(always)]
    fn each_channel(&self, mut visit: impl FnMut([*mut f32; 2], *mut f32)) {
        let (mut corners, mut result) = (self.corners, self.result.0);
        repeat(self.images[0].shape[1], || {
            visit(corners, result);
            (corners, result) = (self.moved(corners, 1), result.wrapping_offset(self.result.1));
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
    fn moved(&self, [first, second]: [*mut f32; 2], axis: usize) -> [*mut f32; 2] {
        [
            first.wrapping_offset(self.images[0].strides[axis]),
            second.wrapping_offset(self.images[1].strides[axis]),
        ]
    }
}

/// A loop that tests only at its end, since `count` is not 0.
#[inline(always)]
fn repeat(mut count: usize, mut body: impl FnMut()) {
    loop {
        body();
        count -= 1;
        if count == 0 {
            return;
        }
    }
}

/// The first index of the window at `position` that is not padding, and how many follow from it.
#[inline(always)]
fn clip(slide: &Slide, position: usize, length: usize) -> (usize, usize) {
    let start = slide.source(position, 0) as isize;
    let first = start.max(0) as usize;
    (first, ((start + slide.size as isize) as usize).min(length) - first)
}

/// What a pooling does with one window in every channel, in either direction.
#[derive(Clone, Copy)]
pub(crate) struct Reduction(unsafe fn(&Patches));

pub(crate) const MAXIMUM: Reduction = Reduction(maximum);
pub(crate) const AVERAGE: Reduction = Reduction(average);

/// The first of equal values wins, and so does the last NaN.
unsafe fn maximum(patches: &Patches) {
    // SAFETY: the caller vouches for the patches and the results.
    patches.each_channel(|corners, result| unsafe {
        let (mut best, mut place) = (f32::NEG_INFINITY, corners[1]);
        patches.each_element(corners, |[element, share]| {
            if *element > best || (*element).is_nan() {
                (best, place) = (*element, share);
            }
        });
        if patches.backward { *place += *result } else { *result = best }
    });
}

/// Padding counts towards the divisor.
unsafe fn average(patches: &Patches) {
    // SAFETY: the caller vouches for the patches and the results.
    patches.each_channel(|corners, result| unsafe {
        if patches.backward {
            let term = *result / patches.area;
            patches.each_element(corners, |[_, share]| *share += term);
        } else {
            let mut sum = 0.0;
            patches.each_element(corners, |[element, _]| sum += *element);
            *result = sum / patches.area;
        }
    });
}

/// Pools `x` into `y`. Given `x_gradient`, writes that instead, and `y` stands for its own gradient.
/// The gradient of an average does not read `x`.
#[inline(never)]
pub(crate) unsafe fn pool(
    reduction: Reduction,
    window: &Window,
    [x, y]: [&RawTensor; 2],
    x_gradient: Option<&RawTensor>,
) {
    if y.desc.is_empty() {
        return;
    }
    let (shares, x, y) = (Image::new(x_gradient.unwrap_or(x)), Image::new(x), Image::new(y));
    let mut patches = Patches {
        images: [&x, &shares],
        corners: [x.data; 2],
        rows: 0,
        columns: 0,
        result: (y.data, y.strides[1]),
        area: window[0].size as f32 * window[1].size as f32,
        backward: x_gradient.is_some(),
    };
    if patches.backward {
        // SAFETY: it is the result, and not empty.
        unsafe { fill(&shares, ZERO) };
    }
    for sample in 0..y.shape[0] {
        for row in 0..y.shape[2] {
            for column in 0..y.shape[3] {
                let (top, left);
                (top, patches.rows) = clip(&window[0], row, x.shape[2]);
                (left, patches.columns) = clip(&window[1], column, x.shape[3]);
                let corner = |image: &Image| image.at(image.plane(sample, 0), top, left);
                patches.corners = [corner(&x), corner(&shares)];
                patches.result.0 = y.at(y.plane(sample, 0), row, column);
                // SAFETY: the patches are clipped to the images, and the results exist.
                unsafe { reduction.0(&patches) };
            }
        }
    }
}
