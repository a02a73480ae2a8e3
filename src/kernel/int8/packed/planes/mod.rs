//! Depthwise layers, for cores that multiply pairs of halfwords.
//!
//! Four channels at a time are widened into a padded plane in the scratch, a band of rows at a time, and a kernel then
//! takes each of them alone. Where a channel has one output, its bytes are read before they are written and no other
//! channel touches them, so the result may replace the input.

use super::Job;
use crate::kernel::arch::int8::planes::{clamp, widen};
use crate::kernel::arch::int8::unrolled;

pub(crate) mod lines;
pub(crate) mod square;

/// The channels in a plane.
pub(crate) const LANES: usize = 4;

/// Two neighbouring columns of one row of a plane, for each lane.
pub(crate) type Cell = [[i16; 2]; LANES];

/// A job's constants are this, then the kernel's own header if it has one, then each channel's filters.
#[repr(C)]
#[cfg_attr(feature = "host", derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable))]
pub(crate) struct Planes {
    /// Rows, columns and channels.
    pub input: [u32; 3],
    pub output: [u32; 3],
    pub stride: [u32; 2],
    /// Rows and columns before the input, whose first column starts a cell. The rows are fewer than a window has.
    pub padding: [u32; 2],
    /// The rows of a window that the next one down also covers.
    pub shared_rows: u32,
    /// The cells in a row of the plane.
    pub pitch: u32,
    /// The rows of the result that one plane gives.
    pub band_rows: u32,
    /// Where the plane starts in the scratch.
    pub plane_offset: u32,
    /// Where the filters start in the constants, and the bytes of one channel's.
    pub filters_offset: u32,
    pub filter_bytes: u32,
    pub x_zero_point: i32,
    pub bounds: [i32; 2],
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

/// Some rows of the result, for `lanes` channels of a plane. No count is 0.
#[derive(Clone, Copy)]
pub(crate) struct Band {
    pub filters: *const u8,
    pub lanes: usize,
    /// The first lane's part of the first cell.
    pub cells: *const [i16; 2],
    pub pitch: usize,
    /// The plane's column where the first window starts: 0 or 1.
    pub first: usize,
    pub stride: [usize; 2],
    /// The first lane's first output, at the band's first pixel.
    pub out: *mut i8,
    pub rows: usize,
    pub columns: usize,
    pub outputs: usize,
}

/// Sets every halfword of the cells from `start` to `end`.
#[inline(never)]
unsafe fn fill(mut start: *mut Cell, end: *mut Cell, value: i32) {
    let pair = u32::from(value as u16) * 0x1_0001;
    while start < end {
        // SAFETY: the caller vouches for the range, and a plane is aligned to words.
        unsafe {
            unrolled!(lane < LANES => start.cast::<u32>().add(lane).write(pair));
            start = start.add(1);
        }
    }
}

/// Copies the cells from `start` to `end` to a lower address. A small C library's `memmove` goes a byte at a time.
#[inline(never)]
unsafe fn move_down(mut start: *const Cell, end: *const Cell, mut to: *mut Cell) {
    while start < end {
        // SAFETY: the caller vouches for both ranges, and a plane is aligned to words.
        unsafe {
            unrolled!(lane < LANES => *to.cast::<u32>().add(lane) = start.cast::<u32>().add(lane).read_volatile());
            (start, to) = (start.add(1), to.add(1));
        }
    }
}

/// Has `kernel` compute every band, saturated to a byte, and then holds the result to its bounds.
#[inline(never)]
unsafe fn each_band(job: &Job, kernel: unsafe fn(&Band, &Job)) {
    // SAFETY: the constants start with one.
    let layer = unsafe { &*job.constants.cast::<Planes>() };
    let (height, width, channels) =
        (layer.input[0] as usize, layer.input[1] as usize, layer.input[2] as usize);
    let (rows, columns, outputs) =
        (layer.output[0] as usize, layer.output[1] as usize, layer.output[2] as usize);
    let (top, left) = (layer.padding[0] as usize, layer.padding[1] as usize);
    let (stride, pitch) = (layer.stride[0] as usize, layer.pitch as usize);
    let (band_rows, shared_rows) = (layer.band_rows as usize, layer.shared_rows as usize);
    let plane = job.scratch.wrapping_add(layer.plane_offset as usize).cast::<Cell>();
    let plane_row = |row: usize| plane.wrapping_add(row * pitch);
    let band_end = plane_row(band_rows * stride + shared_rows);
    let x_zero_point = layer.x_zero_point as i8;
    let mut input = Widen { x: job.x, channels, rows: 0, columns: width, cells: plane, pitch, x_zero_point };
    let mut band = Band {
        filters: job.constants.wrapping_add(layer.filters_offset as usize),
        lanes: 0,
        cells: plane.cast(),
        pitch,
        first: left % 2,
        stride: [stride, layer.stride[1] as usize],
        out: job.out,
        rows: 0,
        columns,
        outputs,
    };
    // SAFETY: the scratch holds a band's plane, whose rows are wide enough for the input and for every window. Only
    // rows that the input has are read.
    unsafe {
        fill(plane, band_end, layer.x_zero_point);
        let (mut channel, multiplier) = (0, outputs / channels.max(1));
        while channel < channels {
            band.lanes = LANES.min(channels - channel);
            // Where fewer channels are left than a plane has, it starts with some that are done.
            let spare = channel.min(LANES - band.lanes);
            band.cells = plane.cast::<[i16; 2]>().add(spare);
            // The result's next row, the input's next row, and where in the plane that goes.
            let (mut row, mut next, mut place) = (0, 0, top);
            loop {
                band.rows = band_rows.min(rows - row);
                let needed = band.rows * stride + shared_rows;
                input.rows = (needed - place).min(height - next);
                if input.rows != 0 {
                    input.x = job.x.add(next * width * channels + channel - spare);
                    input.cells = plane_row(place).add(left.div_ceil(2));
                    if channels >= LANES { widen(&input) } else { input.lanes(channels) }
                }
                if band_rows < rows {
                    fill(plane, plane_row(if row == 0 { top } else { 0 }), layer.x_zero_point);
                    fill(plane_row(place + input.rows), plane_row(needed), layer.x_zero_point);
                }
                band.out = job.out.add(row * columns * outputs + channel * multiplier);
                kernel(&band, job);
                (row, next, place) = (row + band.rows, next + input.rows, shared_rows);
                if row == rows {
                    break;
                }
                move_down(plane_row(band_rows * stride), band_end, plane);
            }
            (channel, band.filters) =
                (channel + LANES, band.filters.add(band.lanes * layer.filter_bytes as usize));
        }
        let [low, high] = layer.bounds;
        if high - low < u8::MAX.into() {
            clamp(core::slice::from_raw_parts_mut(job.out, rows * columns * outputs), low as i8, high as i8);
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
