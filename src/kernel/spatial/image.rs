//! The geometry that convolution and pooling share. One dimension is treated as two, with one row.

use crate::tensor::RawTensor;

/// A tensor as `[sample, channel, row, column]`, or weights as `[output, input, row, column]`.
#[derive(Clone, Copy)]
pub(super) struct Image {
    pub data: *mut f32,
    pub shape: [usize; 4],
    /// In elements.
    pub strides: [isize; 4],
}

impl Image {
    /// `tensor` has rank 3 or 4.
    #[inline(never)]
    pub fn new(tensor: &RawTensor) -> Self {
        let [outer, channels, mut rows, mut columns, ..] = tensor.desc.shape;
        let [outer_stride, channel_stride, row_stride, mut column_stride, ..] = tensor.desc.strides;
        if tensor.desc.rank == 3 {
            (rows, columns, column_stride) = (1, rows, row_stride);
        }
        Self {
            data: tensor.first(),
            shape: [outer, channels, rows, columns],
            strides: [outer_stride, channel_stride, row_stride, column_stride],
        }
    }

    /// The address of a channel's first element; it need not exist.
    #[inline(always)]
    pub fn plane(&self, outer: usize, channel: usize) -> *mut f32 {
        advance(advance(self.data, outer, self.strides[0]), channel, self.strides[1])
    }

    /// The address of an element of the channel that starts at `plane`; it need not exist.
    #[inline(always)]
    pub fn at(&self, plane: *mut f32, row: usize, column: usize) -> *mut f32 {
        advance(advance(plane, row, self.strides[2]), column, self.strides[3])
    }

    /// The stride of `count` rows, for axis 0, or columns, for axis 1.
    #[inline(always)]
    pub fn step(&self, axis: usize, count: usize) -> isize {
        self.strides[2 + axis].wrapping_mul(count as isize)
    }

    /// The elements of one channel.
    #[inline(always)]
    pub fn area(&self) -> usize {
        self.shape[2] * self.shape[3]
    }

    /// The one stride that steps through the axes from `first` on in row-major order, if there is one.
    #[inline(never)]
    pub fn flat_stride(&self, first: usize) -> Option<isize> {
        let (mut flat, mut count) = (1, 1usize);
        for axis in (first..4).rev() {
            let (length, stride) = (self.shape[axis], self.strides[axis]);
            if length != 1 && count == 1 {
                flat = stride;
            } else if length != 1 && stride != flat.wrapping_mul(count as isize) {
                return None;
            }
            count *= length;
        }
        Some(flat)
    }
}

/// One value for each channel, or for each lane of a sweep.
#[derive(Clone, Copy)]
pub(crate) struct Vector {
    pub data: *mut f32,
    /// In elements.
    pub stride: isize,
}

impl Vector {
    /// `tensor` has rank 1.
    #[inline(always)]
    pub fn of(tensor: &RawTensor) -> Self {
        Self { data: tensor.first(), stride: tensor.desc.strides[0] }
    }

    /// The same value everywhere. It must not be written.
    pub const fn constant(value: &'static f32) -> Self {
        Self { data: core::ptr::from_ref(value).cast_mut(), stride: 0 }
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> *mut f32 {
        advance(self.data, index, self.stride)
    }
}

/// `index` strides on from `pointer`. The index may have wrapped below zero.
#[inline(always)]
pub(super) fn advance(pointer: *mut f32, index: usize, stride: isize) -> *mut f32 {
    pointer.wrapping_offset(stride.wrapping_mul(index as isize))
}

/// Division by a length that the shape rule has shown to be positive, without a path to a panic.
#[inline(always)]
pub(super) fn divide(value: usize, length: usize) -> (usize, usize) {
    let quotient = value / length.max(1);
    (quotient, value - quotient * length)
}

/// How a window moves along one axis. The padded length fits in an `i32`.
#[derive(Clone, Copy)]
pub(crate) struct Slide {
    /// The number of taps.
    pub size: usize,
    pub stride: usize,
    pub padding: usize,
    pub dilation: usize,
}

impl Slide {
    /// Where a tap of the window at `position` falls in the input. In the leading padding this wraps, so
    /// one comparison with the length finds the padding at both ends.
    #[inline(always)]
    pub(super) fn source(&self, position: usize, tap: usize) -> usize {
        (position * self.stride + tap * self.dilation).wrapping_sub(self.padding)
    }
}

/// The slides down the rows and along the columns.
pub(crate) type Window = [Slide; 2];

/// Of `count` indices, `step` apart from `first` on, those below `length` are consecutive. Gives how many
/// come before them, and how many they are.
#[inline(always)]
pub(super) fn clip(mut first: usize, step: usize, count: usize, length: usize) -> (usize, usize) {
    let mut inside = count;
    while first >= length {
        inside -= 1;
        if inside == 0 {
            return (0, 0);
        }
        first = first.wrapping_add(step);
    }
    let before = count - inside;
    while first + (inside - 1) * step >= length {
        inside -= 1;
    }
    (before, inside)
}
