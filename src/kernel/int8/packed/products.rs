//! Convolutions and linear layers for cores with the DSP instructions. `arch::int8::products` has the weights' format.
//!
//! A table of offsets says where a window's values lie, so its shape costs no code. A padded layer first copies a few
//! rows of its input into the scratch, with their padding, so that every window is whole.

use super::{Job, PackedKernel, packed_kernel};
#[cfg(feature = "host")]
pub(crate) use crate::kernel::arch::int8::products::Scale;
pub(crate) use crate::kernel::arch::int8::products::{GROUP, TILE};
use crate::kernel::arch::int8::products::{Pixel, QUAD, Tiles, clamp_four, one_pixel, tiles};
use crate::kernel::copy::copy_bytes;
use bytemuck::{Pod, Zeroable};

pub(crate) const CONVOLUTION: PackedKernel = packed_kernel!(dsp_conv, dsp_conv_add, convolve::<false>);
pub(crate) const WIDE_CONVOLUTION: PackedKernel =
    packed_kernel!(dsp_wide_conv, dsp_wide_conv_add, convolve::<true>);
pub(crate) const LINEAR: PackedKernel = packed_kernel!(dsp_linear, dsp_linear_add, linear::<false>);
pub(crate) const WIDE_LINEAR: PackedKernel =
    packed_kernel!(dsp_wide_linear, dsp_wide_linear_add, linear::<true>);

/// What the constants start with. A linear layer, whose one window is its input in whole groups, needs no more.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Filters {
    pub outputs: u32,
    pub groups: u32,
    /// Where the first pair lies in the constants, and the bytes from each to the next.
    pub pairs: u32,
    pub pair_step: u32,
    /// Where the one scale of every filter lies, or 0 if the pairs hold their own, as they do for tiles.
    pub shared_scale: u32,
    pub low: i32,
    pub high: i32,
}

/// What follows a convolution's `Filters`. The offsets come next, and end where the pairs start.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Windows {
    pub pixels: u32,
    pub width: u32,
    /// The bytes between windows, in the input or in its padded copy.
    pub pixel_step: u32,
    pub row_step: u32,
    /// The groups that are four neighbouring bytes. They come first.
    pub whole_groups: u32,
    /// If 0, pixels go one at a time, and the scratch starts with room for one plain window rather than for a tile.
    pub is_tiled: u32,
    /// Whether a result may be below the zero point, or the layer is wide.
    pub is_signed: u32,
    pub padding: Padding,
}

/// How to copy the input with its padding. Sizes along a row are in bytes.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Padding {
    /// The rows of the result that one copy serves, or 0 if the layer has no padding. They always hold a tile.
    pub result_rows: u32,
    /// Where the copy lies in the scratch. It has a word to spare after it.
    pub offset: u32,
    /// The rows from one window to the next, and those that one spans.
    pub stride: u32,
    pub span: u32,
    pub above: u32,
    pub input_rows: u32,
    pub input_pitch: u32,
    /// A row of the copy is `before` bytes of padding, `taken` of the input, and padding up to `pitch`.
    pub before: u32,
    pub taken: u32,
    pub pitch: u32,
    /// The input's zero point in every byte.
    pub filler: u32,
}

// SAFETY: it is `repr(C)`, and holds only 32-bit integers.
unsafe impl Zeroable for Filters {}
// SAFETY: as above.
unsafe impl Pod for Filters {}
// SAFETY: as above.
unsafe impl Zeroable for Windows {}
// SAFETY: as above.
unsafe impl Pod for Windows {}

impl Filters {
    /// Every channel of the pixel with these values. `self` is at `constants`.
    #[inline(never)]
    unsafe fn apply<const WIDE: bool>(&self, constants: *const u8, x: *const i8, out: *mut i8) {
        let (outputs, whole) = (self.outputs as usize, self.outputs as usize / QUAD * QUAD);
        // SAFETY: the constants have a pair for every two outputs. A last lone pair is taken twice.
        unsafe {
            let mut pixel = Pixel {
                x,
                groups: self.groups as usize,
                pairs: constants.add(self.pairs as usize),
                pair_step: self.pair_step as usize,
                shared_scale: match self.shared_scale {
                    0 => core::ptr::null(),
                    offset => constants.add(offset as usize).cast(),
                },
                out,
                out_end: out.add(whole),
            };
            if whole != 0 {
                one_pixel::<WIDE>(&pixel);
            }
            if whole != outputs {
                let mut last = [0; QUAD];
                pixel.pairs = pixel.pairs.add(whole / 2 * pixel.pair_step);
                if outputs - whole <= 2 {
                    pixel.pair_step = 0;
                }
                pixel.out = last.as_mut_ptr();
                pixel.out_end = pixel.out.add(QUAD);
                one_pixel::<WIDE>(&pixel);
                out.add(whole).copy_from_nonoverlapping(pixel.out, outputs - whole);
            }
        }
    }

    /// The loops saturate to a byte. This applies any narrower bounds to their results.
    #[inline(never)]
    unsafe fn clamp(&self, out: *mut i8, pixels: usize) {
        let (low, high) = (self.low as i8, self.high as i8);
        if (low, high) != (i8::MIN, i8::MAX) {
            // SAFETY: these pixels have just been written.
            let results = unsafe { core::slice::from_raw_parts_mut(out, pixels * self.outputs as usize) };
            let (words, rest) = results.as_chunks_mut();
            words.iter_mut().for_each(|word| *word = clamp_four(*word, low, high));
            rest.iter_mut().for_each(|result| *result = (*result).max(low).min(high));
        }
    }
}

impl Padding {
    /// Copies what `count` rows of the result read, from row `first`.
    #[inline(never)]
    unsafe fn copy(&self, x: *const i8, first: u32, count: u32, mut to: *mut i8) {
        let top = (first * self.stride).wrapping_sub(self.above);
        // SAFETY: only rows of the input are read. A fill overruns by less than a word, which what follows overwrites.
        unsafe {
            let mut filled = to;
            let fill = |mut from: *mut i8, end: *mut i8| {
                while from < end {
                    from.cast::<u32>().write_unaligned(self.filler);
                    from = from.add(size_of::<u32>());
                }
            };
            for row in (0..(count - 1) * self.stride + self.span).map(|row| top.wrapping_add(row)) {
                if row < self.input_rows {
                    let start = to.add(self.before as usize);
                    fill(filled, start);
                    copy_bytes(x.add((row * self.input_pitch) as usize), start, self.taken as usize);
                    filled = start.add(self.taken as usize);
                }
                to = to.add(self.pitch as usize);
            }
            fill(filled, to);
        }
    }
}

/// Puts a window's values in the weights' order, at the start of the scratch.
#[inline(always)]
unsafe fn gather(run: &Tiles, window: *const i8) {
    let (mut offset, mut to) = (run.offsets, run.unpacked.cast::<i8>());
    // SAFETY: the offsets lie within a window, and the scratch has room for every group.
    unsafe {
        while offset != run.pieces {
            to.cast::<u32>().write(window.add(*offset as usize).cast::<u32>().read_unaligned());
            (offset, to) = (offset.add(1), to.add(GROUP));
        }
        while offset != run.pairs {
            *to = *window.add(*offset as usize);
            (offset, to) = (offset.add(1), to.add(1));
        }
    }
}

#[inline(never)]
unsafe fn linear<const WIDE: bool>(job: &Job) {
    // SAFETY: the constants are `Filters` with their pairs, and the result is one pixel, apart from the input.
    unsafe {
        let filters = &*job.constants.cast::<Filters>();
        filters.apply::<WIDE>(job.constants, job.x, job.out);
        filters.clamp(job.out, 1);
    }
}

#[inline(never)]
unsafe fn convolve<const WIDE: bool>(job: &Job) {
    // SAFETY: the packer sized the scratch for these constants, and every window lies within the input or its copy.
    unsafe {
        let filters = &*job.constants.cast::<Filters>();
        let windows = &*job.constants.add(size_of::<Filters>()).cast::<Windows>();
        let offsets = job.constants.add(size_of::<Filters>() + size_of::<Windows>()).cast::<u32>();
        let pairs = job.constants.add(filters.pairs as usize).cast::<u32>();
        let (width, outputs) = ((windows.width as usize).max(1), filters.outputs as usize);
        let (pixel_step, row_step) = (windows.pixel_step as usize, windows.row_step as usize);
        let mut run = Tiles {
            source: job.x,
            pixel_step,
            row_skip: row_step.wrapping_sub(width.wrapping_mul(pixel_step)) as isize,
            rest_of_row: 0,
            width,
            offsets,
            pieces: offsets.add(windows.whole_groups as usize),
            pairs,
            pairs_end: pairs.byte_add(outputs.div_ceil(2) * filters.pair_step as usize),
            groups: filters.groups as usize,
            unpacked: job.scratch.cast(),
            out: job.out,
            outputs,
            count: 0,
            is_signed: windows.is_signed as usize,
        };
        let (mut pixel, end) = (job.pixels.start, job.pixels.end.min(windows.pixels as usize));
        // Windows are counted from row `top` of the result, which starts at `image`. Those before `ready` are there.
        let (padding, mut image, mut top) = (&windows.padding, job.x, 0);
        let mut ready = if padding.result_rows == 0 { end } else { pixel };
        while pixel < end {
            let (row, column) = (pixel / width, pixel % width);
            if ready < end.min(pixel + TILE) {
                let copy = job.scratch.add(padding.offset as usize).cast();
                ready = end.min((row + padding.result_rows as usize) * width);
                padding.copy(job.x, row as u32, ((ready - 1) / width + 1 - row) as u32, copy);
                (image, top) = (copy, row);
            }
            run.source = image.add((row - top) * row_step + column * pixel_step);
            (run.rest_of_row, run.count) = (width - column, (ready - pixel) / TILE);
            let done = if run.count != 0 && windows.is_tiled != 0 {
                tiles::<WIDE>(&run);
                run.count * TILE
            } else {
                gather(&run, run.source);
                filters.apply::<WIDE>(job.constants, run.unpacked.cast(), run.out);
                1
            };
            (pixel, run.out) = (pixel + done, run.out.add(done * outputs));
        }
        filters.clamp(job.out, end.saturating_sub(job.pixels.start));
    }
}
