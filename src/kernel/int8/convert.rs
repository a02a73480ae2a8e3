//! Between floats and bytes. Each step is on (result, x).

use crate::kernel::step::{Float, Kernel, kernel, numbers};

numbers! {
    pub(crate) struct Scale {
        pub scale: Float,
        pub zero_point: isize,
        /// What turns the byte, read as a u8, into its value plus 128: 128 for an i8, and 0 for a u8.
        pub flip: isize,
    }
}

/// Ties go away from zero, and NaN gives the zero point.
#[inline(always)]
pub(crate) fn nearest(value: f32, scale: f32, zero_point: i32) -> i8 {
    let halves = (value / scale * 2.0) as i32;
    let rounded = (halves >> 1) + (halves & !(halves >> 31) & 1);
    rounded.saturating_add(zero_point).clamp(-128, 127) as i8
}

pub(crate) const QUANTIZE: Kernel<Scale> = kernel!(quantize, Scale, |work, &scale| {
    // SAFETY: a row holds i8 elements of the result, and f32 ones of `x`.
    work.rows(&mut move |&row| unsafe {
        for at in 0..row.count {
            *row.at(0, at) = nearest(row.get(1, at), scale.scale.get(), scale.zero_point as i32);
        }
    })
});

pub(crate) const DEQUANTIZE: Kernel<Scale> = kernel!(dequantize, Scale, |work, &scale| {
    // SAFETY: a row holds f32 elements of the result, and bytes of `x`.
    work.rows(&mut move |&row| unsafe {
        for at in 0..row.count {
            let value = (isize::from(*row.at::<u8>(1, at)) ^ scale.flip) - scale.flip;
            *row.at(0, at) = scale.scale.get() * (value - scale.zero_point) as f32;
        }
    })
});

/// (result): sets every byte.
pub(crate) const FILL: Kernel<isize> = kernel!(int8_fill, isize, |work, &value| {
    // SAFETY: a row holds bytes of the result.
    work.rows(&mut |&row| unsafe {
        if row.is_dense::<i8>(1) {
            row.data[0].write_bytes(value as u8, row.count);
        } else {
            (0..row.count).for_each(|at| *row.at(0, at) = value as i8);
        }
    })
});
