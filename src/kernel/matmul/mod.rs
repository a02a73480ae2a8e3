//! The matrix product.

use super::arch::{Core, Native};
use super::arguments::product::{Batch, Matrix, Product};

pub(crate) mod batched;

/// Every element is summed in rising order of depth, rounding after each multiply and each add.
/// So tiling, and splitting the depth over calls that start from `out`, never change the bits.
/// Helium is the exception: it fuses the two roundings, and may sum in four lanes.
///
/// # Safety
/// Every element of each matrix is valid, and `out` overlaps no input but an identical `start`.
#[inline(always)]
pub(crate) unsafe fn multiply(product: &Product) {
    // SAFETY: the matrices are valid and `out` is apart from the factors, which is all that a core asks.
    unsafe { Native::multiply(product) }
}

/// As `multiply`, with the same bits, for a caller whose products often have few rows and little depth. It may link
/// more code, and change `product`.
///
/// # Safety
/// As for `multiply`.
#[inline(always)]
pub(crate) unsafe fn multiply_vectors(product: &mut Product) {
    // SAFETY: the matrices are valid and `out` is apart from the factors, which is all that a core asks.
    unsafe { Native::multiply_vectors(product) }
}

/// Computes each product, in order, with the bits that `multiply` gives.
///
/// # Safety
/// Each is as `multiply` needs it, and no `out` overlaps any `a` or `b`.
#[inline(always)]
unsafe fn multiply_each(mut batch: Batch) {
    // SAFETY: the caller vouches for `count` products.
    unsafe {
        if Native::multiply_small(&batch) {
            return;
        }
        for _ in 0..batch.count {
            multiply(&batch.first);
            let (Product { a, b, out, start, .. }, steps) = (&mut batch.first, &batch.steps);
            let advance =
                |matrix: &mut Matrix, step: isize| matrix.data = matrix.data.wrapping_byte_offset(step);
            advance(a, steps[0]);
            advance(b, steps[1]);
            advance(out, steps[2]);
            advance(start, steps[3]);
        }
    }
}
