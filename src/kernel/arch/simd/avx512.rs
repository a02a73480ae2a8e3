//! Large matrix products in sixteen lanes. Without fused multiply-adds, AVX2 has half its peak speed.

use core::arch::x86_64::*;

use super::matmul::{TileRow, in_panels};
use crate::kernel::arguments::product::Product;

cpufeatures::new!(avx512f, "avx512f");

/// To be used only once `suits` has said yes.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Row([__m512; 2]);

impl TileRow for Row {
    #[inline(always)]
    fn zero() -> Self {
        // SAFETY: AVX-512 is available wherever a `Row` is used.
        Self([unsafe { _mm512_setzero_ps() }; 2])
    }

    #[inline(always)]
    fn add_multiple(self, factor: f32, other: Self) -> Self {
        // SAFETY: as above.
        unsafe {
            let factor = _mm512_set1_ps(factor);
            let products = [_mm512_mul_ps(factor, other.0[0]), _mm512_mul_ps(factor, other.0[1])];
            Self([_mm512_add_ps(self.0[0], products[0]), _mm512_add_ps(self.0[1], products[1])])
        }
    }
}

/// Whether the processor has the instructions, and the product fills their width for long enough to repay
/// waking them.
pub(super) fn suits(product: &Product) -> bool {
    const LEAST_STEPS: usize = 4096;
    product.columns >= Row::WIDTH
        && product.rows.saturating_mul(product.depth) >= LEAST_STEPS
        && avx512f::get()
}

/// # Safety
/// As `matmul::multiply`, and the product `suits`.
#[target_feature(enable = "avx512f")]
pub(super) unsafe fn multiply(product: &Product) {
    // SAFETY: the caller vouches for the matrices, and `suits` has found the instructions.
    unsafe { in_panels::<Row>(product) }
}
