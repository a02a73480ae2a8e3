//! The innermost loops of a direct convolution.
//!
//! # Safety
//! Every element of the rectangle is valid in both tensors, which are apart.

/// One tensor's side of a [`Rectangle`]. Strides are in elements.
#[repr(C)]
pub(super) struct Lines {
    pub data: *mut f32,
    pub line_stride: isize,
    pub stride: isize,
}

/// Matching elements of `x` and `y`.
pub(super) struct Rectangle {
    pub lines: usize,
    pub length: usize,
    pub x: Lines,
    pub y: Lines,
}

impl Rectangle {
    #[inline(always)]
    pub fn transpose(&mut self) {
        core::mem::swap(&mut self.lines, &mut self.length);
        core::mem::swap(&mut self.x.line_stride, &mut self.x.stride);
        core::mem::swap(&mut self.y.line_stride, &mut self.y.stride);
    }
}

use super::image::advance;

/// `out += scale * source`, where the two are the rectangle's sides.
#[inline(never)]
pub(super) unsafe fn add_scaled(rectangle: &Rectangle, source: &Lines, out: &Lines, scale: f32) {
    for line in 0..rectangle.lines {
        let (from, to) =
            (advance(source.data, line, source.line_stride), advance(out.data, line, out.line_stride));
        for index in 0..rectangle.length {
            // SAFETY: the element is in the rectangle.
            unsafe { *advance(to, index, out.stride) += scale * *advance(from, index, source.stride) };
        }
    }
}

#[inline(never)]
pub(super) unsafe fn dot(rectangle: &Rectangle) -> f32 {
    let Rectangle { lines, length, x, y } = rectangle;
    let mut total = 0.0;
    for line in 0..*lines {
        let (left, right) = (advance(x.data, line, x.line_stride), advance(y.data, line, y.line_stride));
        for index in 0..*length {
            // SAFETY: the element is in the rectangle.
            total += unsafe { *advance(left, index, x.stride) * *advance(right, index, y.stride) };
        }
    }
    total
}
