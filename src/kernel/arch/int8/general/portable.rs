//! Plain Rust.

use crate::kernel::arch::int8::unrolled;
use crate::kernel::arguments::sums::Taps;

/// Its loop is a plain sum of products of 16-bit values, which a compiler turns into vectors.
#[cfg(not(any(integers = "dsp", integers = "helium")))]
#[inline(never)]
pub(crate) unsafe fn add_dots(dots: &crate::kernel::arguments::sums::Dots) {
    use crate::kernel::arguments::sums::WINDOW_BYTES;
    let (first, zero_point) = (dots.windows.cast::<i8>(), dots.zero_point as i16);
    for output in 0..dots.outputs {
        // SAFETY: the rows and the windows have `depth` bytes. A lone window is read twice.
        unsafe {
            let (second, weights) =
                (first.add((dots.pixels - 1) * WINDOW_BYTES), dots.weights.add(output * dots.weight_stride));
            let ([mut a, mut b], mut at) = (*dots.sums.add(output), 0);
            while at < dots.depth {
                let weight = *weights.add(at) as i32;
                a = a.wrapping_add((*first.add(at) as i16 - zero_point) as i32 * weight);
                b = b.wrapping_add((*second.add(at) as i16 - zero_point) as i32 * weight);
                at += 1;
            }
            *dots.sums.add(output) = [a, b];
        }
    }
}

#[inline(never)]
pub(crate) unsafe fn sum_taps(taps: &Taps) {
    let mut rest = *taps;
    // SAFETY: each call takes outputs that are left.
    unsafe {
        while rest.outputs >= 4 && rest.channel_step == 1 {
            sum_some::<4, 1>(&mut rest);
        }
        while rest.outputs >= 4 {
            sum_some::<4, 0>(&mut rest);
        }
        while rest.outputs > 0 {
            sum_some::<1, 0>(&mut rest);
        }
    }
}

#[inline(always)]
unsafe fn sum_some<const OUTPUTS: usize, const CHANNEL_STEP: usize>(taps: &mut Taps) {
    let mut sums = [0i32; 4];
    // SAFETY: each tap has an input and a weight for each of these outputs, and each output has a sum.
    unsafe {
        taps.each(|x, weights| {
            unrolled!(output < OUTPUTS => {
                let centred = *x.add(output * CHANNEL_STEP) as i32 - taps.zero_point;
                sums[output] = sums[output].wrapping_add(centred * *weights.add(output) as i32);
            });
        });
        unrolled!(output < OUTPUTS => *taps.sums.add(output) = sums[output]);
    }
    taps.skip(OUTPUTS);
}
