//! The geometry that convolution and pooling share. One dimension is treated as two, with one row.
//!
//! A step is a stride in bytes. The step of an axis with fewer than two elements can be anything, so
//! arithmetic on steps wraps.

use super::step::numbers;
use crate::Descriptor;

numbers! {
    /// A layout as `[sample, channel, row, column]`, or that of weights as `[output, input, row, column]`.
    pub(crate) struct Frame {
        pub shape: [usize; 4],
        pub steps: [isize; 4],
    }
}

impl Frame {
    /// `layout` is f32, of rank 3 or 4.
    #[inline(never)]
    pub fn of(layout: &Descriptor) -> Self {
        let [outer, channels, mut rows, mut columns, ..] = layout.shape;
        let [outer_stride, channel_stride, row_stride, mut column_stride, ..] = layout.strides;
        if layout.rank == 3 {
            (rows, columns, column_stride) = (1, rows, row_stride);
        }
        Self {
            shape: [outer, channels, rows, columns],
            steps: [step(outer_stride), step(channel_stride), step(row_stride), step(column_stride)],
        }
    }
}

/// A frame's elements.
#[derive(Clone, Copy)]
pub(crate) struct Image {
    pub data: *mut f32,
    pub shape: [usize; 4],
    pub steps: [isize; 4],
}

impl Image {
    #[inline(never)]
    pub fn new(data: *mut f32, frame: &Frame) -> Self {
        Self { data, shape: frame.shape, steps: frame.steps }
    }

    /// The address of a channel's first element; it need not exist.
    #[inline(always)]
    pub fn plane(&self, outer: usize, channel: usize) -> *mut f32 {
        advance(advance(self.data, outer, self.steps[0]), channel, self.steps[1])
    }

    /// The address of an element of the channel that starts at `plane`; it need not exist.
    #[inline(always)]
    pub fn at(&self, plane: *mut f32, row: usize, column: usize) -> *mut f32 {
        advance(advance(plane, row, self.steps[2]), column, self.steps[3])
    }
}

/// One value for each channel.
#[derive(Clone, Copy)]
pub(crate) struct Vector {
    pub data: *mut f32,
    pub step: isize,
}

impl Vector {
    /// Stands in for a missing bias and for padding. It must not be written.
    pub const ZERO: Self = Self { data: core::ptr::from_ref(&0f32).cast_mut(), step: 0 };

    #[inline(always)]
    pub fn at(self, index: usize) -> *mut f32 {
        advance(self.data, index, self.step)
    }
}

#[inline(always)]
pub(crate) fn step(stride: isize) -> isize {
    times(size_of::<f32>(), stride)
}

#[inline(always)]
pub(crate) fn times(count: usize, step: isize) -> isize {
    step.wrapping_mul(count as isize)
}

/// `index` steps on from `pointer`. The index may have wrapped below zero.
#[inline(always)]
pub(crate) fn advance(pointer: *mut f32, index: usize, step: isize) -> *mut f32 {
    pointer.wrapping_byte_offset(times(index, step))
}

/// A loop that tests only at its end, since `count` is not 0.
#[inline(always)]
pub(crate) fn repeat(mut count: usize, mut body: impl FnMut()) {
    loop {
        body();
        count -= 1;
        if count == 0 {
            return;
        }
    }
}

numbers! {
    /// How a window moves along one axis. The padded length fits in an `i32`.
    pub(crate) struct Slide {
        /// The number of taps.
        pub size: usize,
        pub stride: usize,
        pub padding: usize,
        pub dilation: usize,
    }
}

/// The slides down the rows and along the columns.
pub(crate) type Window = [Slide; 2];
