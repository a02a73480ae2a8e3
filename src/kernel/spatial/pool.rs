//! Max and average pooling. Every window holds at least one element of `x`.

use super::image::{Image, Slide, Window};
use crate::kernel::copy;
use crate::tensor::RawTensor;

/// The part of a window that is not padding.
#[derive(Clone, Copy)]
struct Patch {
    first: *mut f32,
    rows: usize,
    columns: usize,
    row_stride: isize,
    column_stride: isize,
}

impl Patch {
    /// Visits the elements in row-major order.
    #[inline(always)]
    fn each(&self, mut visit: impl FnMut(*mut f32)) {
        let (mut line, mut rows) = (self.first, self.rows);
        loop {
            let (mut element, mut columns) = (line, self.columns);
            loop {
                visit(element);
                columns -= 1;
                if columns == 0 {
                    break;
                }
                element = element.wrapping_offset(self.column_stride);
            }
            rows -= 1;
            if rows == 0 {
                break;
            }
            line = line.wrapping_offset(self.row_stride);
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

/// Calls `visit` with each window of `x`, the element of `y` that it gives, and its sample, channel,
/// row and column in `x`.
#[inline(always)]
fn each_window(
    x: &RawTensor,
    y: &RawTensor,
    window: &Window,
    mut visit: impl FnMut(&Patch, *mut f32, [usize; 4]),
) {
    if y.desc.is_empty() {
        return;
    }
    let (x, y) = (Image::new(x), Image::new(y));
    for sample in 0..y.shape[0] {
        for channel in 0..y.shape[1] {
            let (source, results) = (x.plane(sample, channel), y.plane(sample, channel));
            for row in 0..y.shape[2] {
                let (top, rows) = clip(&window[0], row, x.shape[2]);
                for column in 0..y.shape[3] {
                    let (left, columns) = clip(&window[1], column, x.shape[3]);
                    let first = x.at(source, top, left);
                    let patch =
                        Patch { first, rows, columns, row_stride: x.strides[2], column_stride: x.strides[3] };
                    visit(&patch, y.at(results, row, column), [sample, channel, top, left]);
                }
            }
        }
    }
}

/// The largest element and its number in the patch. The first of equals wins, and so does the last NaN.
#[inline(always)]
unsafe fn largest(patch: &Patch) -> (f32, usize) {
    let (mut best, mut number) = ((f32::NEG_INFINITY, 0), 0);
    patch.each(|element| {
        // SAFETY: the caller vouches for the patch.
        let value = unsafe { *element };
        if value > best.0 || value.is_nan() {
            best = (value, number);
        }
        number += 1;
    });
    best
}

pub(crate) unsafe fn max(x: &RawTensor, window: &Window, out: &RawTensor) {
    // SAFETY: each patch and result is in range.
    each_window(x, out, window, |patch, result, _| unsafe { *result = largest(patch).0 });
}

pub(crate) unsafe fn max_gradient(x: &RawTensor, gradient: &RawTensor, window: &Window, out: &RawTensor) {
    let image = Image::new(out);
    // SAFETY: each patch and share is in range, and `out` has the shape of `x`.
    unsafe {
        copy::fill_f32(out, 0.0);
        each_window(x, gradient, window, |patch, share, [sample, channel, top, left]| {
            let (row, column) = super::image::divide(largest(patch).1, patch.columns);
            *image.at(image.plane(sample, channel), top + row, left + column) += *share;
        });
    }
}

/// Padding counts towards the divisor.
fn divisor(window: &Window) -> f32 {
    window[0].size as f32 * window[1].size as f32
}

pub(crate) unsafe fn average(x: &RawTensor, window: &Window, out: &RawTensor) {
    let divisor = divisor(window);
    // SAFETY: each patch and result is in range.
    each_window(x, out, window, |patch, result, _| unsafe {
        let mut sum = 0.0;
        patch.each(|element| sum += *element);
        *result = sum / divisor;
    });
}

pub(crate) unsafe fn average_gradient(gradient: &RawTensor, window: &Window, out: &RawTensor) {
    let divisor = divisor(window);
    // SAFETY: each patch and share is in range.
    unsafe {
        copy::fill_f32(out, 0.0);
        each_window(out, gradient, window, |patch, share, _| {
            let share = *share / divisor;
            patch.each(|element| *element += share);
        });
    }
}
