//! Hosts: AVX2 and AVX-512 where the processor turns out to have them, and NEON. All give the portable bits.

use super::formulas::Formula;
use super::{Core, formulas, portable};
use crate::kernel::arguments::contraction::Contraction;
use crate::kernel::arguments::product::Product;

#[cfg(kernels = "avx2")]
mod avx512;
mod contraction;
#[cfg_attr(kernels = "avx2", path = "avx2.rs")]
#[cfg_attr(kernels = "neon", path = "neon.rs")]
mod instructions;
mod matmul;

use instructions::Vector;
pub(super) use instructions::available;

pub(crate) struct Simd;

/// # Safety
/// As `formulas::apply`, and `available()` is true.
#[cfg_attr(kernels = "avx2", target_feature(enable = "avx2"))]
unsafe fn apply_vectors(count: usize, formula: impl Formula) -> bool {
    // SAFETY: the caller vouches for `count` elements of each operand, and has found the instructions.
    unsafe { formulas::apply::<Vector>(count, formula) }
}

impl Core for Simd {
    #[inline(always)]
    fn sqrt(x: f32) -> f32 {
        instructions::sqrt(x)
    }

    unsafe fn multiply(product: &Product) {
        #[cfg(kernels = "avx2")]
        if avx512::suits(product) {
            // SAFETY: the caller vouches for the matrices, and the instructions exist.
            return unsafe { avx512::multiply(product) };
        }
        // SAFETY: the caller vouches for the matrices, and the instructions exist.
        unsafe { if available() { matmul::multiply(product) } else { portable::multiply(product) } }
    }

    #[inline(always)]
    unsafe fn contract(contraction: &Contraction) {
        // SAFETY: the caller vouches for every address that the contraction walks.
        unsafe { contraction::contract(contraction) }
    }

    #[inline(always)]
    unsafe fn apply(count: usize, formula: impl Formula) -> bool {
        // SAFETY: the caller vouches for the matrices, and the instructions exist.
        unsafe {
            if available() { apply_vectors(count, formula) } else { formulas::apply::<f32>(count, formula) }
        }
    }
}
