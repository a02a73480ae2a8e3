//! f32 arithmetic on one row: operand 0 is the output, and the inputs follow.
//!
//! # Safety
//! Every unsafe function needs a row of valid f32 elements, and a writable output.

use super::step::{Kernel, kernel};
use super::strided::Row;
use super::{dense, map};

type DenseLoop = unsafe fn(usize, *const f32, *const f32, *mut f32);

/// Uses `dense_loop` if the row is dense, and else `formula`.
#[inline(always)]
pub(crate) unsafe fn tuned(row: &Row, dense_loop: DenseLoop, formula: impl Fn(f32, f32) -> f32) {
    // SAFETY: the caller vouches for the row.
    unsafe {
        if row.is_dense::<f32>(3) {
            dense_loop(row.count, row.at(1, 0), row.at(2, 0), row.at(0, 0))
        } else {
            map::binary(row, formula)
        }
    }
}

/// As `tuned`, for one input.
#[inline(always)]
pub(crate) unsafe fn tuned_unary(
    row: &Row,
    dense_loop: unsafe fn(usize, *const f32, *mut f32),
    formula: impl Fn(f32) -> f32,
) {
    // SAFETY: the caller vouches for the row.
    unsafe {
        if row.is_dense::<f32>(2) {
            dense_loop(row.count, row.at(1, 0), row.at(0, 0))
        } else {
            map::unary(row, formula)
        }
    }
}

pub(crate) unsafe fn add(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe { tuned(row, dense::add, |a, b| a + b) }
}

pub(crate) unsafe fn sub(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe { tuned(row, dense::sub, |a, b| a - b) }
}

pub(crate) unsafe fn mul(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe { tuned(row, dense::mul, |a, b| a * b) }
}

/// (result, a, b), where the result may be an operand.
pub(crate) const ADD: Kernel<()> = kernel!(add, (), |work, ()| {
    // SAFETY: the rows hold f32 elements of those three.
    work.rows(&mut |row| unsafe { add(row) })
});

/// NaN if either is.
#[inline(always)]
pub(crate) fn minimum(a: f32, b: f32) -> f32 {
    if b < a || b.is_nan() { b } else { a }
}

/// NaN if either is.
#[inline(always)]
pub(crate) fn maximum(a: f32, b: f32) -> f32 {
    if b > a || b.is_nan() { b } else { a }
}
