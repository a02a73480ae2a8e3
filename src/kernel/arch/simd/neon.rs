//! Four lanes of NEON.

use core::arch::aarch64::*;

use crate::kernel::arch::lanes::{Lanes, lane_methods};

pub(crate) fn available() -> bool {
    true
}

#[inline(always)]
pub(super) fn sqrt(x: f32) -> f32 {
    // SAFETY: `build.rs` picks this family only for targets with NEON.
    unsafe { vget_lane_f32::<0>(vsqrt_f32(vdup_n_f32(x))) }
}

#[derive(Clone, Copy)]
pub(crate) struct Vector(float32x4_t);

/// Wraps the result of intrinsics that touch no memory.
macro_rules! vector {
    ($lanes:expr) => {
        // SAFETY: the target has NEON.
        Vector(unsafe { $lanes })
    };
}

impl Lanes for Vector {
    const WIDTH: usize = 4;

    #[inline(always)]
    unsafe fn load(source: *const f32) -> Self {
        // SAFETY: the target has NEON, and the caller vouches for the elements.
        Self(unsafe { vld1q_f32(source) })
    }

    #[inline(always)]
    unsafe fn store(self, out: *mut f32) {
        // SAFETY: the target has NEON, and the caller vouches for the elements.
        unsafe { vst1q_f32(out, self.0) }
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        vector!(vdupq_n_f32(value))
    }

    lane_methods! {
        add(self, other) => vector!(vaddq_f32(self.0, other.0));
        sub(self, other) => vector!(vsubq_f32(self.0, other.0));
        mul(self, other) => vector!(vmulq_f32(self.0, other.0));
        div(self, other) => vector!(vdivq_f32(self.0, other.0));
        sqrt(self) => vector!(vsqrtq_f32(self.0));
        relu(self) => vector!(vbslq_f32(vclezq_f32(self.0), vdupq_n_f32(0.0), self.0));
        gated(self, gate) => vector!(vbslq_f32(vceqzq_u32(vreinterpretq_u32_f32(gate.0)), gate.0, self.0));
        scale(self, power) => vector!({
            let exponent = vshlq_n_u32::<23>(vreinterpretq_u32_f32(power.0));
            vreinterpretq_f32_u32(vaddq_u32(vreinterpretq_u32_f32(self.0), exponent))
        });
    }

    #[inline(always)]
    fn all_within(self, limit: f32) -> bool {
        // SAFETY: the target has NEON.
        unsafe { vminvq_u32(vcaleq_f32(self.0, vdupq_n_f32(limit))) != 0 }
    }
}
