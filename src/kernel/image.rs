//! The geometry that convolution and pooling share. One dimension is treated as two, with one row.
//!
//! A step is a stride in bytes. The step of an axis with fewer than two elements can be anything, so
//! arithmetic on steps wraps.

use super::step::numbers;
use crate::Descriptor;

/// The length and the step of an axis of `[sample, channel, row, column]`, or of weights as
/// `[output, input, row, column]`. `layout` is f32, of rank 3 or 4.
pub(crate) fn image_axis(layout: &Descriptor, axis: usize) -> (usize, isize) {
    let at = match (layout.rank, axis) {
        (3, 2) => return (1, 0),
        (3, 3) => 2,
        _ => axis % 4,
    };
    (layout.shape[at], step(layout.strides[at]))
}

/// Stands in for a missing bias and for padding. It must not be written.
pub(crate) const ZERO: *mut f32 = core::ptr::from_ref(&0f32).cast_mut();

/// One value for each channel.
#[derive(Clone, Copy)]
pub(crate) struct Vector {
    pub data: *mut f32,
    pub step: isize,
}

impl Vector {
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

impl Slide {
    /// The taps of the window at `position` that lie within an axis of this length, each with its index there.
    #[inline(always)]
    pub fn taps_within(
        &self,
        position: usize,
        length: usize,
    ) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (start, Self { size, padding, dilation, .. }) = (position * self.stride, *self);
        let taps_before = |index: usize| index.saturating_sub(start).div_ceil(dilation.max(1)).min(size);
        (taps_before(padding)..taps_before(padding + length))
            .map(move |tap| (tap, start + tap * dilation - padding))
    }
}
