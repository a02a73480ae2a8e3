//! Eight lanes of AVX2.

use core::arch::x86_64::*;

use crate::kernel::arch::lanes::{Lanes, lane_methods};

cpufeatures::new!(avx2, "avx2");

pub(crate) fn available() -> bool {
    avx2::get()
}

#[inline(always)]
pub(super) fn sqrt(x: f32) -> f32 {
    // SAFETY: `build.rs` picks this family only for targets with SSE2.
    unsafe { _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(x))) }
}

/// To be used only once `available()` has said yes.
#[derive(Clone, Copy)]
pub(crate) struct Vector(__m256);

/// Wraps the result of intrinsics that touch no memory.
macro_rules! vector {
    ($lanes:expr) => {
        // SAFETY: AVX2 is available wherever a `Vector` is used.
        Vector(unsafe { $lanes })
    };
}

impl Lanes for Vector {
    const WIDTH: usize = 8;

    #[inline(always)]
    unsafe fn load(source: *const f32) -> Self {
        // SAFETY: AVX2 is available, and the caller vouches for the elements.
        Self(unsafe { _mm256_loadu_ps(source) })
    }

    #[inline(always)]
    unsafe fn store(self, out: *mut f32) {
        // SAFETY: AVX2 is available, and the caller vouches for the elements.
        unsafe { _mm256_storeu_ps(out, self.0) }
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        vector!(_mm256_set1_ps(value))
    }

    lane_methods! {
        add(self, other) => vector!(_mm256_add_ps(self.0, other.0));
        sub(self, other) => vector!(_mm256_sub_ps(self.0, other.0));
        mul(self, other) => vector!(_mm256_mul_ps(self.0, other.0));
        div(self, other) => vector!(_mm256_div_ps(self.0, other.0));
        sqrt(self) => vector!(_mm256_sqrt_ps(self.0));
        relu(self) => vector!(_mm256_andnot_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, _mm256_setzero_ps()), self.0));
        gated(self, gate) => vector!({
            let closed = _mm256_cmpeq_epi32(_mm256_castps_si256(gate.0), _mm256_setzero_si256());
            _mm256_andnot_ps(_mm256_castsi256_ps(closed), self.0)
        });
        scale(self, power) => vector!({
            let exponent = _mm256_slli_epi32::<23>(_mm256_castps_si256(power.0));
            _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(self.0), exponent))
        });
    }

    #[inline(always)]
    fn all_within(self, limit: f32) -> bool {
        // SAFETY: AVX2 is available wherever a `Vector` is used.
        unsafe {
            let size = _mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0);
            _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(size, _mm256_set1_ps(limit))) == 0xFF
        }
    }
}
