//! Copies what a block of pixels reads into the scratch, with its padding, so that the loops never meet an edge.
//!
//! A block is part of one row of the result. Its strip has a slot for each column of the input, and in each slot a pixel
//! for each row of the window. Where neighbouring windows cannot share columns, each column of the window is a phase with
//! slots of its own. A block is all read before any of it is written.

use crate::kernel::arch::int8::helium as loops;
use crate::kernel::arguments::helium::{Runs, words};
use crate::kernel::int8::packed::Job;
use core::ops::Range;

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
            strips.gather(job.x, strip, row, column, count, column == last_column);
            compute(constants, strip, out, count);
            (pixel, out, last_column) = (pixel + count, out.add(count * strips.outputs as usize), column);
        }
    }
}

/// Of `count` indices that go up from `start` by `step`, those that lie within an axis after its padding.
#[inline(always)]
fn within(start: usize, step: usize, count: usize, padding: usize, length: usize) -> Range<usize> {
    let before = |edge: usize| edge.saturating_sub(start).div_ceil(step.max(1));
    before(padding)..before(padding + length).min(count)
}

impl Strips {
    /// A block that starts in the same column as the one before finds the padding at its sides in place.
    #[inline(never)]
    unsafe fn gather(
        &self,
        x: *const i8,
        strip: *mut i8,
        row: usize,
        column: usize,
        count: usize,
        has_sides: bool,
    ) {
        let (height, width, channels) =
            (self.input[0] as usize, self.input[1] as usize, self.input[2] as usize);
        let (top, dilation, above) =
            (row * self.stride[0] as usize, self.dilation[0] as usize, self.padding[0] as usize);
        let rows = within(top, dilation, self.window_rows as usize, above, height);
        if self.padded_vectors != 0 && !(has_sides && rows.len() == self.window_rows as usize) {
            // SAFETY: the scratch has this many vectors.
            unsafe { loops::fill(strip, self.zero_point as i8, self.padded_vectors as usize) };
        }
        if rows.is_empty() {
            return;
        }
        let (padding, slot_columns) = (self.padding[1] as usize, self.slot_columns as usize);
        let all_slots = count * self.pixel_slots as usize + self.extra_slots as usize;
        let steps = [slot_columns.wrapping_mul(channels), self.slot_step as usize];
        let row_steps = [dilation.wrapping_mul(width * channels), self.row_step as usize];
        let from = x.wrapping_add((top + rows.start * dilation - above) * width * channels);
        let (mut to, mut left) =
            (strip.wrapping_add(rows.start * row_steps[1]), column * self.stride[1] as usize);
        for _ in 0..self.phases {
            let slots = within(left, slot_columns, all_slots, padding, width);
            if !slots.is_empty() {
                let is_dense = steps[0] == channels && steps[1] == channels;
                let (bytes, count) =
                    if is_dense { (slots.len() * channels, 1) } else { (channels, slots.len()) };
                let from = from.wrapping_add((left + slots.start * slot_columns - padding) * channels);
                let to = to.wrapping_add(slots.start * steps[1]);
                let runs = Runs { from, to, bytes, count, rows: rows.len(), steps, row_steps };
                // SAFETY: the runs are pixels within the input, and slots within the strip.
                unsafe {
                    if self.repeats == 1 { loops::copy(&runs) } else { repeat(&runs, self.repeats as usize) }
                }
            }
            (to, left) = (to.wrapping_add(self.phase_step as usize), left + self.dilation[1] as usize);
        }
    }
}

/// Copies each byte of the runs `times` times.
#[inline(never)]
unsafe fn repeat(runs: &Runs, times: usize) {
    let Runs { bytes, count, steps: [from_step, to_step], .. } = *runs;
    runs.each_row(|from, to| {
        for at in 0..bytes * times {
            let (from, to) = (from.wrapping_add(at / times), to.wrapping_add(at));
            // SAFETY: each run has `bytes` to read, and room for all their copies.
            (0..count).for_each(|run| unsafe { *to.add(run * to_step) = *from.add(run * from_step) });
        }
    });
}
