//! Copies what a block of pixels reads into the scratch, with its padding, so that the loops never meet an edge.
//!
//! A block is part of one row of the result. Its strip has a slot for each column of the input, and in each slot a pixel
//! for each row of the window. Where neighbouring windows cannot share columns, each column of the window is a phase with
//! slots of its own. A block is all read before any of it is written.

use crate::kernel::arch::int8::helium as loops;
use crate::kernel::arguments::helium::{Runs, words};
use crate::kernel::int8::packed::Job;

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Strips {
    /// The input's rows, columns and channels.
    pub input: [u32; 3],
    /// The result's pixels, columns and channels.
    pub pixels: u32,
    pub width: u32,
    pub outputs: u32,
    pub block_pixels: u32,
    pub window_rows: u32,
    pub phases: u32,
    /// Each is down the rows, then along the columns.
    pub stride: [u32; 2],
    pub dilation: [u32; 2],
    pub padding: [u32; 2],
    /// The input's columns from one slot to the next.
    pub slot_columns: u32,
    /// A block has `pixel_slots` for each pixel, and `extra_slots`.
    pub pixel_slots: u32,
    pub extra_slots: u32,
    /// The strip's steps, in bytes.
    pub slot_step: u32,
    pub row_step: u32,
    pub phase_step: u32,
    pub patch_step: u32,
    /// How often the strip has each channel.
    pub repeats: u32,
    /// The strip's size, or 0 if no window has padding.
    pub padded_vectors: u32,
    pub zero_point: i32,
}

words!(Strips);

/// Calls `compute` with the job's `Strips`, and each block's strip, result and number of pixels.
#[inline(always)]
pub(super) unsafe fn each_block(job: &Job, compute: impl Fn(*const Strips, *const i8, *mut i8, usize)) {
    let constants = job.constants.cast::<Strips>();
    // SAFETY: the constants start with `Strips`, which describe the job's tensors and scratch.
    unsafe {
        let (strips, strip) = (&*constants, job.scratch.cast());
        let (width, end) = (strips.width as usize, job.pixels.end.min(strips.pixels as usize));
        let (mut pixel, mut out, mut last_column) = (job.pixels.start, job.out, usize::MAX);
        while pixel < end {
            let (row, column) = (pixel / width, pixel % width);
            let count = (end - pixel).min(width - column).min(strips.block_pixels as usize);
            strips.gather(job.x, strip, [row, column], count, column == last_column);
            compute(constants, strip, out, count);
            (pixel, out, last_column) = (pixel + count, out.add(count * strips.outputs as usize), column);
        }
    }
}

impl Strips {
    /// A block that starts in the same column as the one before finds the padding at its sides in place.
    #[inline(never)]
    unsafe fn gather(&self, x: *const i8, strip: *mut i8, [row, column]: [usize; 2], count: usize, has_sides: bool) {
        let (rows, columns, channels) = (self.input[0] as usize, self.input[1] as usize, self.input[2] as usize);
        let (window_rows, dilation) = (self.window_rows as usize, self.dilation[0] as usize);
        // Rows above the input wrap, and so compare as those below it do.
        let top = (row * self.stride[0] as usize).wrapping_sub(self.padding[0] as usize);
        let is_inside = top < rows && top + (window_rows - 1) * dilation < rows;
        if self.padded_vectors != 0 && !(has_sides && is_inside) {
            // SAFETY: the scratch has this many vectors.
            unsafe { loops::fill(strip, self.zero_point as i8, self.padded_vectors as usize) };
        }
        let (padding, slot_columns) = (self.padding[1] as usize, self.slot_columns as usize);
        let slots = count * self.pixel_slots as usize + self.extra_slots as usize;
        let (from_step, to_step) = (slot_columns * channels, self.slot_step as usize);
        for phase in 0..self.phases as usize {
            let left = column * self.stride[1] as usize + phase * self.dilation[1] as usize;
            let slots_before = |edge: usize| (edge.saturating_sub(left) + slot_columns - 1) / slot_columns;
            let (first, end) = (slots_before(padding), slots_before(padding + columns).min(slots));
            if first >= end {
                continue;
            }
            let is_dense = from_step == channels && to_step == channels;
            let (bytes, count) = if is_dense { ((end - first) * channels, 1) } else { (channels, end - first) };
            let from = x.wrapping_add((left + first * slot_columns - padding) * channels);
            let mut to = strip.wrapping_add(phase * self.phase_step as usize + first * to_step);
            let mut source_row = top;
            for _ in 0..window_rows {
                if source_row < rows {
                    let from = from.wrapping_add(source_row * columns * channels);
                    let runs = Runs { from, to, from_step, to_step, bytes, count };
                    // SAFETY: the runs are pixels within the input, and slots within the strip.
                    unsafe { if self.repeats == 1 { loops::copy(&runs) } else { repeat(runs, self.repeats as usize) } }
                }
                (source_row, to) = (source_row.wrapping_add(dilation), to.wrapping_add(self.row_step as usize));
            }
        }
    }
}

/// Copies each byte of the runs `times` times.
#[inline(always)]
unsafe fn repeat(Runs { from, to, from_step, to_step, bytes, count }: Runs, times: usize) {
    for at in 0..bytes * times {
        // SAFETY: each run has `bytes` to read, and room for all their copies.
        unsafe { copy_byte(from.add(at / times), to.add(at), [from_step, to_step], count) }
    }
}

#[inline(never)]
unsafe fn copy_byte(from: *const i8, to: *mut i8, [from_step, to_step]: [usize; 2], count: usize) {
    // SAFETY: the caller vouches for `count` bytes at these steps.
    (0..count).for_each(|run| unsafe { *to.add(run * to_step) = *from.add(run * from_step) });
}
