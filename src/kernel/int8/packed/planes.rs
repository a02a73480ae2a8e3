//! A 3x3 depthwise layer at a stride of 1 or 2, for cores that multiply pairs of halfwords.
//!
//! Four channels at a time are widened into a padded plane in the scratch, a band of rows at a time. Each channel's
//! weights then stay in registers while its window slides down each column. A channel is read before it is written,
//! and no other touches its bytes, so the result may replace the input.

use super::{Job, PackedKernel, packed_kernel};
use crate::kernel::arch::int8::planes::{sweep, widen};

/// The channels in a plane.
pub(crate) const LANES: usize = 4;
/// The taps along each axis.
pub(crate) const SIZE: usize = 3;

/// Two neighbouring columns of one row of a plane, for each lane.
pub(crate) type Cell = [[i16; 2]; LANES];

/// The constants are this, and then a `Filter` for each channel.
#[repr(C)]
#[cfg_attr(feature = "host", derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable))]
pub(crate) struct Planes {
    pub channels: u32,
    /// Rows and columns.
    pub input: [u32; 2],
    pub output: [u32; 2],
    pub stride: u32,
    /// Rows and columns before the input, fewer than `SIZE`. The input's first column starts a cell.
    pub padding: [u32; 2],
    /// The cells in a row of the plane.
    pub pitch: u32,
    /// The rows of the result that one plane gives.
    pub band_rows: u32,
    pub x_zero_point: i32,
    pub bounds: [i32; 2],
}

/// One channel. Its weights and bias are doubled, so that the high word of a product is the first rounding.
#[repr(C)]
#[cfg_attr(feature = "host", derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable))]
pub(crate) struct Filter {
    /// To the right, from 1 to 31.
    pub shift: u8,
    pub zero_point: i8,
    /// The right column's weight in the bottom row.
    pub corner: i16,
    /// The left and middle weights of each row.
    pub pairs: [[i16; 2]; SIZE],
    /// The right column's weights in the other rows.
    pub singles: [i16; 2],
    pub mantissa: i32,
    /// For the input's integers as they are.
    pub bias: i32,
}

/// Copies whole rows of the input into a plane, whose padding holds the zero point.
pub(crate) struct Widen {
    pub x: *const i8,
    pub channels: usize,
    /// Neither is 0.
    pub rows: usize,
    pub columns: usize,
    pub cells: *mut Cell,
    pub pitch: usize,
    pub x_zero_point: i8,
}

/// Computes a band of the result, for the first `lanes` channels of a plane. No count is 0.
pub(crate) struct Sweep {
    pub filters: *const Filter,
    pub lanes: usize,
    pub cells: *const Cell,
    /// Its bytes, and those of a row of the result, fit in 16 bits.
    pub pitch: usize,
    /// The plane's column where the first window starts: 0 or 1.
    pub first: usize,
    pub stride: usize,
    pub out: *mut i8,
    pub rows: usize,
    pub columns: usize,
    pub channels: usize,
}

/// For a zero point of -128 and bounds of a whole byte, where it does not matter how a negative value rounds.
pub(crate) static RECTIFIED: PackedKernel =
    packed_kernel!(int8_planes_rectified, int8_planes_rectified_with_residual, rectified);
pub(crate) static SIGNED: PackedKernel =
    packed_kernel!(int8_planes_signed, int8_planes_signed_with_residual, signed);

unsafe fn rectified(job: &Job) {
    // SAFETY: the contract is the same.
    unsafe { compute(job, sweep::<false>) }
}

unsafe fn signed(job: &Job) {
    // SAFETY: the constants start with a `Planes`, which has the result's shape.
    unsafe {
        compute(job, sweep::<true>);
        let Planes { channels, output: [rows, columns], bounds: [low, high], .. } = *job.constants.cast();
        if high - low < u8::MAX.into() {
            for index in 0..rows as usize * columns as usize * channels as usize {
                *job.out.add(index) = (*job.out.add(index)).max(low as i8).min(high as i8);
            }
        }
    }
}

/// Sets every halfword of the cells from `start` to `end`.
#[inline(never)]
unsafe fn fill(mut start: *mut Cell, end: *mut Cell, value: i32) {
    while start < end {
        // SAFETY: the caller vouches for the range, and a plane is aligned to words.
        unsafe {
            start.cast::<[u32; LANES]>().write([u32::from(value as u16) * 0x1_0001; LANES]);
            start = start.add(1);
        }
    }
}

/// Copies the cells from `start` to `end` to a lower address.
#[inline(always)]
unsafe fn move_down(mut start: *const Cell, end: *const Cell, mut to: *mut Cell) {
    while start < end {
        // SAFETY: the caller vouches for both ranges, and a plane is aligned to words.
        unsafe {
            // Volatile, or this would be a call to `memmove`, which in a small C library goes a byte at a time.
            to.cast::<[u32; LANES]>().write(start.cast::<[u32; LANES]>().read_volatile());
            (start, to) = (start.add(1), to.add(1));
        }
    }
}

#[inline(never)]
unsafe fn compute(job: &Job, sweep: unsafe fn(&Sweep)) {
    // SAFETY: the constants start with one.
    let layer = unsafe { &*job.constants.cast::<Planes>() };
    let (channels, stride, pitch) = (layer.channels as usize, layer.stride as usize, layer.pitch as usize);
    let (height, width) = (layer.input[0] as usize, layer.input[1] as usize);
    let (rows, columns) = (layer.output[0] as usize, layer.output[1] as usize);
    let (top, left) = (layer.padding[0] as usize, layer.padding[1] as usize);
    let (band_rows, shared_rows) = (layer.band_rows as usize, SIZE - stride);
    let plane_row = |row: usize| job.scratch.cast::<Cell>().wrapping_add(row * pitch);
    let band_end = plane_row(band_rows * stride + shared_rows);
    let mut input = Widen {
        x: job.x,
        channels,
        rows: 0,
        columns: width,
        cells: plane_row(0),
        pitch,
        x_zero_point: layer.x_zero_point as i8,
    };
    let mut band = Sweep {
        filters: job.constants.wrapping_add(size_of::<Planes>()).cast(),
        lanes: 0,
        cells: plane_row(0),
        pitch,
        first: left % 2,
        stride,
        out: job.out,
        rows: 0,
        columns,
        channels,
    };
    // SAFETY: the scratch holds a band's plane, whose rows are wide enough for the input and for every window. Only
    // rows that the input has are read.
    unsafe {
        fill(plane_row(0), band_end, layer.x_zero_point);
        let mut channel = 0;
        while channel < channels {
            band.lanes = LANES.min(channels - channel);
            // The result's next row, the input's next row, and where in the plane that goes.
            let (mut row, mut next, mut place) = (0, 0, top);
            loop {
                band.rows = band_rows.min(rows - row);
                let needed = band.rows * stride + shared_rows;
                input.rows = (needed - place).min(height - next);
                if input.rows != 0 {
                    input.x = job.x.add(next * width * channels + channel);
                    input.cells = plane_row(place).add(left.div_ceil(2));
                    if band.lanes == LANES { widen(&input) } else { input.lanes(band.lanes) }
                }
                if band_rows < rows {
                    fill(plane_row(0), plane_row(if row == 0 { top } else { 0 }), layer.x_zero_point);
                    fill(plane_row(place + input.rows), plane_row(needed), layer.x_zero_point);
                }
                band.out = job.out.add(row * columns * channels + channel);
                sweep(&band);
                (row, next, place) = (row + band.rows, next + input.rows, shared_rows);
                if row == rows {
                    break;
                }
                move_down(plane_row(band_rows * stride), band_end, plane_row(0));
            }
            (channel, band.filters) = (channel + LANES, band.filters.add(band.lanes));
        }
    }
}

impl Widen {
    /// Copies the first `lanes` channels, one value at a time.
    #[inline(never)]
    pub unsafe fn lanes(&self, lanes: usize) {
        let mut x = self.x;
        for row in 0..self.rows {
            for column in 0..self.columns.next_multiple_of(2) {
                let is_inside = column < self.columns;
                // SAFETY: the caller vouches for these rows, columns and lanes, in the input and in the plane.
                unsafe {
                    let values = self.cells.add(row * self.pitch + column / 2).cast::<i16>().add(column % 2);
                    for lane in 0..lanes {
                        *values.add(2 * lane) =
                            if is_inside { *x.add(lane) } else { self.x_zero_point }.into();
                    }
                }
                x = x.wrapping_add(if is_inside { self.channels } else { 0 });
            }
        }
    }
}
