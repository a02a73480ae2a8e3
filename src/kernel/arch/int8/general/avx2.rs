//! AVX2, where the processor turns out to have it.

use super::portable;
use crate::kernel::arch::int8::unrolled;
use crate::kernel::arch::simd::available;
use crate::kernel::arguments::sums::{Dots, Taps, WINDOW_BYTES};
use core::arch::x86_64::*;
use core::mem::MaybeUninit;

const LANES: usize = 16;

pub(crate) unsafe fn add_dots(dots: &Dots) {
    // SAFETY: the caller vouches for the operands, and the instructions exist.
    unsafe { if available() { add_vector_dots(dots) } else { portable::add_dots(dots) } }
}

pub(crate) unsafe fn sum_taps(taps: &Taps) {
    let mut rest = *taps;
    // SAFETY: the caller vouches for the operands, and the instructions exist.
    unsafe {
        if available() {
            sum_vector_taps(&mut rest);
        }
        portable::sum_taps(&rest);
    }
}

#[inline]
#[target_feature(enable = "avx2")]
unsafe fn widen(bytes: *const i8) -> __m256i {
    // SAFETY: the caller vouches for 16 bytes.
    _mm256_cvtepi8_epi16(unsafe { bytes.cast::<__m128i>().read_unaligned() })
}

/// Like `widen` for the last `count` bytes of a run that ends the memory which may be read.
#[cold]
#[target_feature(enable = "avx2")]
unsafe fn widen_end(bytes: *const i8, count: usize) -> __m256i {
    let mut copy = [0; LANES];
    // SAFETY: the caller vouches for `count` bytes, and the copy has 16.
    unsafe {
        bytes.copy_to_nonoverlapping(copy.as_mut_ptr(), count.min(LANES));
        widen(copy.as_ptr())
    }
}

#[target_feature(enable = "avx2")]
unsafe fn add_vector_dots(dots: &Dots) {
    // Each window is centred once, and filled out with zeros, so that a row may be read on into the next.
    let mut centred = MaybeUninit::<[[__m256i; 2]; WINDOW_BYTES / LANES]>::uninit();
    let (centred, vectors) = (centred.as_mut_ptr().cast::<[__m256i; 2]>(), dots.depth.div_ceil(LANES));
    let zero_point = _mm256_set1_epi16(dots.zero_point as i16);
    let readable = (dots.outputs - 1) * dots.weight_stride + dots.depth;
    // SAFETY: the windows have `depth` bytes, and the weights are one tensor from the first row to the last.
    unsafe {
        let mut windows = [[dots.zero_point as i8; WINDOW_BYTES]; 2];
        for (pixel, window) in windows.iter_mut().enumerate().take(dots.pixels) {
            let source = dots.windows.cast::<i8>().add(pixel * WINDOW_BYTES);
            source.copy_to_nonoverlapping(window.as_mut_ptr(), dots.depth);
        }
        for vector in 0..vectors {
            unrolled!(pixel < 2 => {
                let values = widen(windows[pixel].as_ptr().add(vector * LANES));
                centred.add(vector).cast::<__m256i>().add(pixel).write(_mm256_sub_epi16(values, zero_point));
            });
        }
        for output in 0..dots.outputs {
            let (mut a, mut b) = (_mm256_setzero_si256(), _mm256_setzero_si256());
            let (mut at, mut vector) = (output * dots.weight_stride, 0);
            while vector < vectors {
                let row = dots.weights.add(at);
                let weights = if at + LANES <= readable { widen(row) } else { widen_end(row, readable - at) };
                let [first, second] = *centred.add(vector);
                a = _mm256_add_epi32(a, _mm256_madd_epi16(first, weights));
                b = _mm256_add_epi32(b, _mm256_madd_epi16(second, weights));
                (at, vector) = (at + LANES, vector + 1);
            }
            let pairs = _mm256_hadd_epi32(a, b);
            let pairs = _mm_add_epi32(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256::<1>(pairs));
            let (both, sums) = (_mm_cvtsi128_si64(_mm_hadd_epi32(pairs, pairs)), &mut *dots.sums.add(output));
            *sums = [sums[0].wrapping_add(both as i32), sums[1].wrapping_add((both >> 32) as i32)];
        }
    }
}

/// Takes eight outputs at a time off `taps`.
#[target_feature(enable = "avx2")]
unsafe fn sum_vector_taps(taps: &mut Taps) {
    let zero_point = _mm256_set1_epi32(taps.zero_point);
    while taps.outputs >= 8 {
        let mut sums = _mm256_setzero_si256();
        // SAFETY: each tap has a weight for each of these outputs, and an input for each or for all.
        unsafe {
            let eight = |bytes: *const i8| {
                _mm256_cvtepi8_epi32(_mm_cvtsi64_si128(bytes.cast::<i64>().read_unaligned()))
            };
            taps.each(|x, weights| {
                let values = if taps.channel_step == 0 { _mm256_set1_epi32(*x as i32) } else { eight(x) };
                let centred = _mm256_sub_epi32(values, zero_point);
                sums = _mm256_add_epi32(sums, _mm256_mullo_epi32(centred, eight(weights)));
            });
            taps.sums.cast::<__m256i>().write_unaligned(sums);
        }
        taps.skip(8);
    }
}
