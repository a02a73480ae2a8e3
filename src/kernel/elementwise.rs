//! Element-wise rows.
//!
//! # Safety
//! A kernel needs a row of valid elements of its type. Operand 0 is the output, and is writable.

use super::dtypes::Arithmetic;
use super::map;
use super::strided::Row;
use crate::tensor::number::Scalar;

macro_rules! binary_rows {
    ($($name:ident: $formula:ident),*) => {$(
        pub(crate) unsafe fn $name<T: Arithmetic>(row: &Row) {
            // SAFETY: the caller vouches for the row.
            unsafe { map::binary(row, T::$formula) }
        }
    )*};
}

binary_rows!(add: plus, sub: minus, mul: times, minimum: smaller, maximum: larger);

pub(crate) const LESS: u8 = 1;
pub(crate) const EQUAL: u8 = 2;
pub(crate) const GREATER: u8 = 4;
/// Negates the test, so that it also holds for NaN.
pub(crate) const NOT: u8 = 8;

/// Writes bools. `test` is a set of the bits above, so that one kernel serves all six comparisons.
pub(crate) unsafe fn compare<T: Arithmetic>(row: &Row, test: u8) {
    let [less, equal, greater, not] = [LESS, EQUAL, GREATER, NOT].map(|bit| test & bit != 0);
    // SAFETY: the caller vouches for the row.
    unsafe {
        map::binary(row, |a: T, b: T| u8::from((less & (a < b) | equal & (a == b) | greater & (a > b)) ^ not))
    }
}

/// Operand 1 holds bools, which choose between operands 2 and 3.
pub(crate) unsafe fn select<T>(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe { map::ternary(row, |condition: u8, a: T, b: T| if condition != 0 { a } else { b }) }
}

pub(crate) unsafe fn clamp_f32(row: &Row, [low, high]: &[Scalar; 2]) {
    // SAFETY: the caller vouches for the row.
    unsafe { super::clamp::clamp(row, low.read(), high.read()) }
}

pub(crate) unsafe fn clamp<T: Arithmetic>(row: &Row, [low, high]: &[Scalar; 2]) {
    let (low, high) = (low.read(), high.read());
    // SAFETY: the caller vouches for the row.
    unsafe { map::unary(row, |x: T| x.larger(low).smaller(high)) }
}
