//! The sums of int8 layers whose weights are in their plain order. All of them wrap.

use crate::kernel::image::repeat;

/// The most bytes of one window that a `Dots` takes. It is a multiple of 16.
pub(crate) const WINDOW_BYTES: usize = 144;

/// A part of the windows of two pixels.
#[repr(C, align(4))]
pub(crate) struct Windows(pub [[i8; WINDOW_BYTES]; 2]);

/// Adds the product of each window, less the zero point, with each row of weights to that pair's sum.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Dots {
    /// Only `depth` bytes of `pixels` windows are initialised.
    pub windows: *const Windows,
    /// 1 or 2.
    pub pixels: usize,
    /// Not 0.
    pub depth: usize,
    /// The first row. Rows may have any alignment.
    pub weights: *const i8,
    pub weight_stride: usize,
    /// The number of rows, which is not 0.
    pub outputs: usize,
    /// By output, then by pixel, for an even number of outputs. Those that were not asked for may change.
    pub sums: *mut [i32; 2],
    pub zero_point: i32,
}

/// Sets the sums of some consecutive outputs of a depthwise layer at one pixel, over inputs less the zero point. No
/// count is 0, but `outputs` may be.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Taps {
    /// The first output's input at the first tap, and its weight there. They may have any alignment.
    pub x: *const i8,
    pub weights: *const i8,
    /// The rows and the columns of taps. All are inside the image.
    pub counts: [usize; 2],
    /// To the next row of taps, and to the next column. With a count of 1, a step can be anything.
    pub x_steps: [isize; 2],
    pub weight_steps: [isize; 2],
    /// From one output's input to the next one's: 1, or 0 if they share it. Their weights are consecutive.
    pub channel_step: usize,
    pub outputs: usize,
    pub sums: *mut i32,
    pub zero_point: i32,
}

impl Taps {
    /// Leaves out the first outputs.
    #[inline(always)]
    pub fn skip(&mut self, outputs: usize) {
        self.x = self.x.wrapping_add(outputs * self.channel_step);
        (self.weights, self.sums) = (self.weights.wrapping_add(outputs), self.sums.wrapping_add(outputs));
        self.outputs -= outputs;
    }

    /// Visits the first output's input and weight at each tap.
    #[inline(always)]
    pub fn each(&self, mut visit: impl FnMut(*const i8, *const i8)) {
        let mut row = (self.x, self.weights);
        repeat(self.counts[0], || {
            let (mut x, mut weights) = row;
            repeat(self.counts[1], || {
                visit(x, weights);
                (x, weights) =
                    (x.wrapping_offset(self.x_steps[1]), weights.wrapping_offset(self.weight_steps[1]));
            });
            row = (row.0.wrapping_offset(self.x_steps[0]), row.1.wrapping_offset(self.weight_steps[0]));
        });
    }
}

/// The pixels that a plain 32-bit core takes at once.
pub(crate) const TILE_PIXELS: usize = 4;

/// Sets the products of consecutive rows of weights with some windows, as they are. No count is 0.
#[repr(C)]
pub(crate) struct Rows {
    pub weights: *const i8,
    pub depth: usize,
    pub outputs: usize,
    /// By output, then by pixel. There is room for a multiple of 4 outputs, and the spare ones may change.
    pub sums: *mut i32,
}
