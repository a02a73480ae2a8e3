//! A filter of any size, as a table of pairs of weights that four pixels of a line share.
//!
//! A window that starts at an odd column takes its weights one place later, so that every load is an aligned pair.

use super::{Band, Cell, LANES, Planes, each_band};
use crate::kernel::arch::int8::planes::lines;
use crate::kernel::image::repeat;
use crate::kernel::int8::packed::{Job, PackedKernel, packed_kernel};

/// The pixels that are summed at once. The scratch has room to read a whole tile at the end of any line.
pub(crate) const TILE: usize = 4;
const CELL: usize = size_of::<Cell>();

#[repr(C)]
#[cfg_attr(feature = "host", derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable))]
pub(crate) struct Header {
    /// The filter's rows, and the pairs in each.
    pub rows: u32,
    pub row_pairs: u32,
    pub row_dilation: u32,
    /// The outputs of one channel, and the bytes of each one's `Filter` with its weights.
    pub multiplier: u32,
    pub output_bytes: u32,
    /// 1 if lines go along the rows, or 0 if they go down the columns.
    pub is_across: u32,
}

/// One output. A byte of 0 follows, and then two bytes for each pair: each row's weights, with zeros between those of a
/// dilated filter and after its last. The bias is doubled, so that the high word of a product is the first rounding.
#[repr(C)]
#[cfg_attr(feature = "host", derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable))]
pub(crate) struct Filter {
    pub bias: i32,
    pub mantissa: i32,
    /// The shift to the right, from 1 to 31, under a byte of zero point.
    pub shift: u32,
}

/// The scratch starts with a table of these.
#[repr(C)]
pub(crate) struct Pair {
    /// Doubled.
    pub weights: [i16; 2],
    /// The bytes to the next pair's inputs. The last, and no other, is negative: it goes to a cell before the first.
    pub step: i32,
}

/// Some pixels of one output. No count is 0.
#[repr(C)]
pub(crate) struct Lines {
    pub pairs: *const Pair,
    pub filter: Filter,
    pub lines: usize,
    pub pixels: usize,
    /// The first pair of inputs, with the bytes from one pixel's to the next and from one line's to the next.
    pub cells: *const u8,
    pub cell_steps: [usize; 2],
    pub out: *mut i8,
    pub out_steps: [usize; 2],
}

pub(crate) static LINES: PackedKernel =
    packed_kernel!(int8_planes_lines, int8_planes_lines_with_residual, compute);

#[inline(always)]
unsafe fn header(job: &Job) -> &Header {
    // SAFETY: it follows the `Planes`.
    unsafe { &*job.constants.add(size_of::<Planes>()).cast() }
}

unsafe fn compute(job: &Job) {
    // SAFETY: the constants start with a `Planes` and a `Header`, and the scratch with room for each pair.
    unsafe {
        let (header, pitch) = (header(job), (*job.constants.cast::<Planes>()).pitch);
        let (mut pair, mut offset) = (job.scratch.cast::<Pair>(), 0);
        for row in 1..header.rows + 1 {
            for column in 1..header.row_pairs + 1 {
                let next = match column < header.row_pairs {
                    true => offset + 1,
                    false if row < header.rows => (row * header.row_dilation * pitch) as i32,
                    false => -1,
                };
                pair.write(Pair { weights: [0; 2], step: (next - offset) * CELL as i32 });
                (pair, offset) = (pair.add(1), next);
            }
        }
        each_band(job, compute_band);
    }
}

#[inline(never)]
unsafe fn load_weights(mut weights: *const i8, mut pair: *mut Pair, count: usize) {
    // SAFETY: the caller vouches for `count` pairs of each.
    repeat(count, || unsafe {
        (*pair).weights = [2 * i16::from(*weights), 2 * i16::from(*weights.add(1))];
        (weights, pair) = (weights.add(2), pair.add(1));
    });
}

unsafe fn compute_band(band: &Band, job: &Job) {
    // SAFETY: the job is this kernel's.
    let header = unsafe { header(job) };
    let (pairs, count) = (job.scratch.cast::<Pair>(), (header.rows * header.row_pairs) as usize);
    let (multiplier, stride) = (header.multiplier as usize, band.stride[1]);
    // At an odd stride the columns take turns to start at an even place, and each kind is done alone.
    let kinds = 1 + stride % 2;
    for kind in 0..kinds.min(band.columns) {
        let start = band.first + kind * stride;
        let mut along = (band.rows, band.stride[0] * band.pitch * CELL, band.columns * band.outputs);
        let mut between =
            ((band.columns - kind).div_ceil(kinds), kinds * stride / 2 * CELL, kinds * band.outputs);
        if header.is_across != 0 {
            (along, between) = (between, along);
        }
        // SAFETY: each lane has `multiplier` filters and outputs, and the plane holds every window of the band.
        unsafe {
            let mut filter = band.filters;
            let mut work = Lines {
                pairs,
                filter: Filter { bias: 0, mantissa: 0, shift: 0 },
                lines: between.0,
                pixels: along.0,
                cells: band.cells.add(start / 2 * LANES).cast(),
                cell_steps: [along.1, between.1],
                out: band.out.add(kind * band.outputs),
                out_steps: [along.2, between.2],
            };
            repeat(band.lanes, || {
                repeat(multiplier, || {
                    let Filter { bias, mantissa, shift } = *filter.cast();
                    work.filter = Filter { bias, mantissa, shift };
                    load_weights(filter.add(size_of::<Filter>() + 1 - start % 2).cast(), pairs, count);
                    lines(&work);
                    (filter, work.out) = (filter.add(header.output_bytes as usize), work.out.add(1));
                });
                work.cells = work.cells.add(size_of::<[i16; 2]>());
            });
        }
    }
}
