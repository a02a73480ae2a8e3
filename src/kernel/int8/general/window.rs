//! Finds the part of a window that lies inside the image.

use crate::kernel::image::{Slide, times};
use crate::kernel::int8::layer::Layer;

/// The taps along one axis that are not padding.
#[derive(Clone, Copy)]
pub(crate) struct Inside {
    pub first: usize,
    pub count: usize,
    /// In `x`, from the axis's start to the first of them, and from one to the next.
    pub offset: isize,
    pub step: isize,
}

impl Inside {
    #[inline(always)]
    pub fn new(layer: &Layer, axis: usize, position: usize) -> Self {
        let Slide { size, stride, padding, dilation } = layer.window[axis];
        let start = position * stride;
        let mut ends = [padding.saturating_sub(start), (padding + layer.input[axis]).saturating_sub(start)];
        if dilation > 1 {
            ends = [ends[0].div_ceil(dilation), ends[1].div_ceil(dilation)];
        }
        let (first, x_stride) = (ends[0].min(size), layer.input_strides[axis]);
        let index = start.wrapping_add(first.wrapping_mul(dilation)).wrapping_sub(padding);
        Self {
            first,
            count: ends[1].min(size) - first,
            offset: times(index, x_stride),
            step: times(dilation, x_stride),
        }
    }
}

/// The windows of a convolution of one group, pixel after pixel.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    row: usize,
    column: usize,
}

impl Cursor {
    #[inline(always)]
    pub fn new(layer: &Layer, pixel: usize) -> Self {
        let row = pixel.checked_div(layer.output[1]).unwrap_or(0);
        Self { row, column: pixel - row * layer.output[1] }
    }

    #[inline(always)]
    pub fn advance(&mut self, layer: &Layer) {
        self.column += 1;
        if self.column == layer.output[1] {
            (self.row, self.column) = (self.row + 1, 0);
        }
    }

    /// Calls `pad` if the window has any padding. Then calls `copy` for each run of it that is consecutive in `x`,
    /// with the run's place in the window, its offset in `x` and its length, which is not 0.
    #[inline(always)]
    pub fn each_run(self, layer: &Layer, pad: impl FnOnce(), mut copy: impl FnMut(usize, isize, usize)) {
        let (down, across) = (Inside::new(layer, 0, self.row), Inside::new(layer, 1, self.column));
        let (channels, width) = (layer.input[2], layer.window[1].size);
        if down.count != layer.window[0].size || across.count != width {
            pad();
        }
        let is_joined = across.step == channels as isize && across.count > 0;
        let (runs, length) = if is_joined { (1, across.count * channels) } else { (across.count, channels) };
        for row in 0..down.count {
            let place = ((down.first + row) * width + across.first) * channels;
            let offset = down.offset.wrapping_add(across.offset).wrapping_add(times(row, down.step));
            for run in 0..runs {
                copy(place + run * channels, offset.wrapping_add(times(run, across.step)), length);
            }
        }
    }
}
