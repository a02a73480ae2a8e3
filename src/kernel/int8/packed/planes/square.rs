//! A 3x3 filter at a stride of 1 or 2. Its weights stay in registers while its window slides down each column.
//!
//! The bytes of a row of the plane, and of the result, fit in 16 bits.

use super::{Band, Planes, each_band};
use crate::kernel::arch::int8::planes::square;
use crate::kernel::image::repeat;
use crate::kernel::int8::packed::{Job, PackedKernel, packed_kernel};

/// The taps along each axis.
pub(crate) const SIZE: usize = 3;

/// One output. Its weights and bias are doubled, so that the high word of a product is the first rounding.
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

/// For a zero point of -128, where it does not matter how a negative value rounds.
pub(crate) static RECTIFIED: PackedKernel =
    packed_kernel!(int8_planes_rectified, int8_planes_rectified_with_residual, compute::<false>);
pub(crate) static SIGNED: PackedKernel =
    packed_kernel!(int8_planes_signed, int8_planes_signed_with_residual, compute::<true>);

unsafe fn compute<const IS_SIGNED: bool>(job: &Job) {
    // SAFETY: the job's filters are `Filter`s.
    unsafe { each_band(job, compute_band::<IS_SIGNED>) }
}

unsafe fn compute_band<const IS_SIGNED: bool>(band: &Band, job: &Job) {
    // SAFETY: the constants start with a `Planes`, and each lane has a filter for each of its outputs.
    unsafe {
        let multiplier = (*job.constants.cast::<Planes>()).filter_bytes as usize / size_of::<Filter>();
        if multiplier == 1 {
            return square::<IS_SIGNED>(band);
        }
        let mut one = Band { lanes: 1, ..*band };
        repeat(band.lanes, || {
            repeat(multiplier, || {
                square::<IS_SIGNED>(&one);
                (one.filters, one.out) = (one.filters.add(size_of::<Filter>()), one.out.add(1));
            });
            one.cells = one.cells.add(1);
        });
    }
}
