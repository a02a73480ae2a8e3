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
}

/// One value for each channel.
#[derive(Clone, Copy)]
pub(crate) struct Vector {
    pub data: *mut f32,
    /// In elements.
    pub stride: isize,
}

impl Vector {
    /// Stands in for a missing bias and for padding.
    pub const ZERO: Self = Self::constant(&0.0);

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

/// How a window moves along one axis. The padded length fits in an `i32`.
#[derive(Clone, Copy)]
pub(crate) struct Slide {
    /// The number of taps.
    pub size: usize,
    pub stride: usize,
    pub padding: usize,
    pub dilation: usize,
}

/// The slides down the rows and along the columns.
pub(crate) type Window = [Slide; 2];
