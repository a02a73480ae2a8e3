//! Windows, the sizes of complex bins, mel bands and the DCT. Steps are in bytes.

use super::circle::turn;
use crate::kernel::math;
use crate::kernel::step::{Float, Kernel, Work, kernel, numbers};
use crate::kernel::strided::each_position;

/// The longest axis that a window, a filter bank or a DCT has.
pub(crate) const LONGEST: usize = 1 << 16;

numbers! {
    /// `mean - (1 - mean) cos(2 pi index / period)`, for the one row of the one tensor.
    pub(crate) struct RaisedCosine {
        pub mean: Float,
        pub period: usize,
    }
}

pub(crate) const RAISED_COSINE: Kernel<RaisedCosine> = kernel!(raised_cosine, RaisedCosine, |work, shape| {
    let mean = shape.mean.get();
    // SAFETY: the row holds writable f32 elements.
    work.rows(&mut |row| unsafe {
        row.set_each(0, |index| mean - (1.0 - mean) * turn(index, shape.period).re)
    })
});

/// The rows are of the result and the real parts. The number is the step to an imaginary part.
pub(crate) const POWER: Kernel<isize> =
    kernel!(complex_power, isize, |work, &part| sizes(work, part, |square| square));
/// As `POWER`.
pub(crate) const MAGNITUDE: Kernel<isize> =
    kernel!(complex_magnitude, isize, |work, &part| sizes(work, part, math::sqrt));

#[inline(always)]
fn sizes(work: &Work, part: isize, finish: impl Fn(f32) -> f32) -> crate::Result<()> {
    work.rows(&mut |&row| {
        for index in 0..row.count {
            let bin = row.at::<f32>(1, index);
            // SAFETY: both kernels are prepared on f32 rows, with an imaginary part beside each real one.
            unsafe {
                let (re, im) = (*bin, *bin.byte_offset(part));
                *row.at::<f32>(0, index) = finish(re * re + im * im);
            }
        }
    })
}

numbers! {
    /// The last axis of an operand or a result.
    pub(crate) struct LastAxis {
        pub length: usize,
        pub step: isize,
    }
}

impl LastAxis {
    #[inline(always)]
    fn at(self, first: *mut u8, index: usize) -> *mut f32 {
        first.wrapping_offset(self.step.wrapping_mul(index as isize)).cast()
    }
}

numbers! {
    /// The tensors are the bins, of which there are at least 2, and the bands. Frequencies are in hertz.
    pub(crate) struct FilterBank {
        pub bins: LastAxis,
        pub bands: LastAxis,
        pub sample_rate: Float,
        pub low: Float,
        pub high: Float,
        /// These two are 1 or 0.
        pub slaney: usize,
        pub equal_area: usize,
    }
}

/// HTK's scale is the logarithm of the frequency plus this.
const HTK_CORNER: f32 = 700.0;
/// Slaney's is linear up to this frequency, and logarithmic from there.
const SLANEY_KNEE: f32 = 1000.0;
/// Above the knee there are 27 mels to a factor of 6.4, and below it 15 in all: this is 15 ln(6.4) / 27.
const SLANEY_GROWTH: f32 = 1.031_276_7;

impl FilterBank {
    /// In proportion to mels, which is all that equal spacing needs.
    #[inline(never)]
    fn pitch(&self, hertz: f32) -> f32 {
        match self.slaney {
            0 => math::log(1.0 + hertz / HTK_CORNER),
            _ if hertz < SLANEY_KNEE => hertz / SLANEY_KNEE,
            _ => 1.0 + math::log(hertz / SLANEY_KNEE) / SLANEY_GROWTH,
        }
    }

    #[inline(always)]
    fn hertz(&self, pitch: f32) -> f32 {
        match self.slaney {
            0 => HTK_CORNER * (math::exp(pitch) - 1.0),
            _ if pitch < 1.0 => SLANEY_KNEE * pitch,
            _ => SLANEY_KNEE * math::exp(SLANEY_GROWTH * (pitch - 1.0)),
        }
    }
}

/// Between two neighbouring edges one band's triangle falls and the next one's rises, so each bin is read once.
pub(crate) const MEL: Kernel<FilterBank> = kernel!(mel, FilterBank, |work, bank| {
    let FilterBank { bins, bands, .. } = *bank;
    let lowest = bank.pitch(bank.low.get());
    let spacing = (bank.pitch(bank.high.get()) - lowest) / (bands.length + 1) as f32;
    let bins_per_hertz = (2 * (bins.length - 1)) as f32 / bank.sample_rate.get();
    each_position(work.axes, work.operands(), |&[x, out, ..]| {
        // Edges are in bins, and `bin` is the first one above `left`.
        let mut left = bank.low.get() * bins_per_hertz;
        let (mut foot, mut risen, mut bin) = (left, 0.0, (left as usize).saturating_add(1));
        for segment in 0..bands.length + 1 {
            let right = bank.hertz(lowest + spacing * (segment + 1) as f32) * bins_per_hertz;
            let (mut rising, mut falling, end) = (0.0, 0.0, (right as usize).min(bins.length - 1) + 1);
            if bin < end {
                let mut position = bin as f32;
                for index in bin..end {
                    // SAFETY: `end` is at most the number of bins.
                    let value = unsafe { *bins.at(x, index) };
                    (rising, falling) =
                        (rising + value * (position - left), falling + value * (right - position));
                    position += 1.0;
                }
                let slope = 1.0 / (right - left);
                (rising, falling, bin) = (rising * slope, falling * slope, end);
            }
            if segment > 0 {
                let mut band = risen + falling;
                if bank.equal_area != 0 {
                    band *= 2.0 * bins_per_hertz / (right - foot);
                }
                // SAFETY: there is a band for each segment but the first.
                unsafe { *bands.at(out, segment - 1) = band };
            }
            (foot, left, risen) = (left, right, rising);
        }
    });
    Ok(())
});

numbers! {
    /// The tensors are the values and their coefficients, which are no more than they.
    pub(crate) struct Cosines {
        pub values: LastAxis,
        pub coefficients: LastAxis,
        /// 1 or 0.
        pub orthonormal: usize,
    }
}

/// Each cosine comes from the last by a rotation. After this many, one is looked up, so that errors do not grow.
const ROTATIONS: usize = 16;

/// The DCT of type II. A value and its mirror image meet the same cosine, but for the sign.
pub(crate) const DCT: Kernel<Cosines> = kernel!(dct, Cosines, |work, dct| {
    let Cosines { values, coefficients, orthonormal } = *dct;
    let (length, pairs) = (values.length, values.length.div_ceil(2));
    let scale = |weight: f32| if orthonormal != 0 { math::sqrt(weight / length as f32) } else { 2.0 };
    let (first_scale, later_scale) = (scale(1.0), scale(2.0));
    each_position(work.axes, work.operands(), |&[x, out, ..]| {
        for order in 0..coefficients.length {
            let (step, sign) = (turn(order, 2 * length), if order % 2 == 0 { 1.0 } else { -1.0 });
            let mut total = 0.0;
            for start in (0..pairs).step_by(ROTATIONS) {
                let (mut point, mut sum) = (turn((2 * start + 1) * order, 4 * length), 0.0);
                for index in start..pairs.min(start + ROTATIONS) {
                    let mirror = length - 1 - index;
                    // SAFETY: both are below `length`.
                    let (value, image) = unsafe { (*values.at(x, index), *values.at(x, mirror)) };
                    sum += point.re * if mirror == index { value } else { value + sign * image };
                    point = point * step;
                }
                total += sum;
            }
            // SAFETY: `order` is below the number of coefficients.
            unsafe {
                *coefficients.at(out, order) = total * if order == 0 { first_scale } else { later_scale }
            };
        }
    });
    Ok(())
});
