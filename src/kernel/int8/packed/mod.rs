//! What the kernels share that take a layer which the compiler has repacked for a board.
//!
//! Such a kernel's constants hold all that it knows of the layer, in little-endian fields that are the same on every
//! target. It runs on every core, so that the host can execute any board's program, and is quick on its own.

pub(crate) mod helium;
pub(crate) mod products;

use super::binary::Sum;
use crate::kernel::step::{Kernel, Work};
use crate::kernel::strided::Row;
use core::mem::MaybeUninit;
use core::ops::Range;

pub(crate) mod planes;
pub(crate) mod scalar;

/// The order of a step's tensors.
const OUT: usize = 0;
const X: usize = 1;
const CONSTANTS: usize = 2;
const SCRATCH: usize = 3;
const RESIDUAL: usize = 4;

/// Some of a layer's result, for one sample. Both tensors are dense, and may have any alignment.
pub(crate) struct Job {
    /// Aligned to 4.
    pub constants: *const u8,
    /// As many bytes as the packer asked for, aligned to 8. They may hold anything.
    pub scratch: *mut u8,
    pub x: *const i8,
    /// The result's pixels to compute, in row-major order. The end may lie past the last.
    pub pixels: Range<usize>,
    /// Where the first of those goes.
    pub out: *mut i8,
}

/// # Safety
/// The job's constants were packed for this function, and its tensors overlap only as the packer allowed.
pub(crate) type Compute = unsafe fn(&Job);

/// The kernels of one `Compute`.
pub(crate) struct PackedKernel {
    pub plain: Kernel<()>,
    /// Its constants start with a `Residual`.
    pub with_residual: Kernel<()>,
}

/// A `PackedKernel` with these two names.
macro_rules! packed_kernel {
    ($plain:ident, $with_residual:ident, $compute:expr) => {
        $crate::kernel::int8::packed::PackedKernel {
            plain: $crate::kernel::step::kernel!($plain, (), |work, ()| {
                // SAFETY: the compiler packed the step's constants for this function.
                unsafe { $compute(&$crate::kernel::int8::packed::Job::whole(work)) };
                Ok(())
            }),
            with_residual: $crate::kernel::step::kernel!($with_residual, (), |work, ()| {
                // SAFETY: as above.
                unsafe { $crate::kernel::int8::packed::add_by_bands(work, $compute) };
                Ok(())
            }),
        }
    };
}
pub(crate) use packed_kernel;

impl Job {
    #[inline(always)]
    pub fn whole(work: &Work) -> Self {
        let [out, x, constants, scratch] = [OUT, X, CONSTANTS, SCRATCH].map(|tensor| work.data[tensor]);
        Self { constants, scratch, x: x.cast(), pixels: 0..usize::MAX, out: out.cast() }
    }
}

const SUM_WORDS: usize = size_of::<Sum>() / size_of::<isize>();

/// How a layer's result, as `a`, is added to another tensor. It goes through the scratch, a band of pixels at a time.
#[repr(C)]
pub(crate) struct Residual {
    pub pixels: u32,
    pub channels: u32,
    pub band_pixels: u32,
    /// Where the band lies in the scratch.
    pub band_offset: u32,
    /// The words of a `Sum`.
    pub sum: [i32; SUM_WORDS],
}

#[inline(never)]
pub(crate) unsafe fn add_by_bands(work: &Work, compute: Compute) {
    let mut job = Job::whole(work);
    // SAFETY: the constants are a `Residual` and then those of `compute`, and the scratch has room for a band.
    unsafe {
        let residual = &*job.constants.cast::<Residual>();
        let mut sum = MaybeUninit::<Sum>::uninit();
        for (index, &word) in residual.sum.iter().enumerate() {
            sum.as_mut_ptr().cast::<isize>().add(index).write(word as isize);
        }
        let (pixels, channels) = (residual.pixels as usize, residual.channels as usize);
        let band = job.scratch.add(residual.band_offset as usize);
        (job.constants, job.out, job.pixels) = (job.constants.add(size_of::<Residual>()), band.cast(), 0..0);
        while job.pixels.end < pixels {
            job.pixels = job.pixels.end..pixels.min(job.pixels.end + residual.band_pixels as usize);
            compute(&job);
            let [out, other] =
                [OUT, RESIDUAL].map(|tensor| work.data[tensor].add(job.pixels.start * channels));
            let count = job.pixels.len() * channels;
            sum.assume_init_ref().row(&Row { count, data: [out, band, other, band], steps: [1; 4] });
        }
    }
}
