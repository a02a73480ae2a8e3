//! The matrix product.

use super::arch::{Core, Native};
use super::arguments::product::Product;

pub(crate) mod batched;

/// Every element is summed in rising order of depth, rounding after each multiply and each add.
/// So tiling, and splitting the depth over calls that start from `out`, never change the bits.
/// Helium is the exception: it fuses the two roundings, and may sum in four lanes.
///
/// # Safety
/// Every element of each matrix is valid, and `out` overlaps no input but an identical `start`.
#[inline(always)]
pub(crate) unsafe fn multiply(product: &Product) {
    // SAFETY: the contract is the same.
    unsafe { Native::multiply(product) }
}

/// As `multiply`, with the same bits, for a caller whose products often have few rows and little depth. It may link
/// more code, and change `product`.
///
/// # Safety
/// As for `multiply`.
#[inline(always)]
pub(crate) unsafe fn multiply_vectors(product: &mut Product) {
    // SAFETY: the contract is the same.
    unsafe { Native::multiply_vectors(product) }
}
