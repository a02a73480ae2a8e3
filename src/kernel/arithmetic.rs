//! f32 arithmetic on one row: operand 0 is the output, and the inputs follow.
//!
//! # Safety
//! Every unsafe function needs a row of valid f32 elements, and a writable output.

use super::arch::{Core, Native};
use super::step::{Kernel, Work, kernel};
use super::strided::{self, Axis, Row};
use super::{dense, map};
use crate::error::Result;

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

/// As `tuned`, with the core's `blocks` for a row that is not dense. Those need `b` to be dense or to stand still.
#[inline(always)]
unsafe fn broadcasting(
    row: &Row,
    dense_loop: DenseLoop,
    blocks: unsafe fn(&mut Row),
    commutes: bool,
    formula: impl Fn(f32, f32) -> f32,
) {
    // SAFETY: the caller vouches for the row, and `rest` is its end.
    unsafe {
        if row.is_dense::<f32>(3) {
            return dense_loop(row.count, row.at(1, 0), row.at(2, 0), row.at(0, 0));
        }
        let mut rest = *row;
        if commutes && rest.steps[1].cast_unsigned() < rest.steps[2].cast_unsigned() {
            rest.data.swap(1, 2);
            rest.steps.swap(1, 2);
        }
        blocks(&mut rest);
        map::binary(&rest, formula)
    }
}

pub(crate) unsafe fn add(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe { broadcasting(row, dense::add, Native::add_blocks, true, |a, b| a + b) }
}

pub(crate) unsafe fn sub(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe { broadcasting(row, dense::sub, Native::sub_blocks, false, |a, b| a - b) }
}

pub(crate) unsafe fn mul(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe { broadcasting(row, dense::mul, Native::mul_blocks, true, |a, b| a * b) }
}

/// (result, a, b), where the result may be an operand.
pub(crate) const ADD: Kernel<()> = kernel!(add, (), |work, ()| {
    // SAFETY: the rows hold f32 elements of those three.
    work.rows(&mut |row| unsafe { add(row) })
});

/// As `ADD`, without the core's loop for rows that are not dense, for a call that is there to save flash.
pub(crate) const SMALL_ADD: Kernel<()> = kernel!(small_add, (), |work, ()| {
    // SAFETY: the rows hold f32 elements of those three.
    strided::walk(work.axes, work.operands(), &mut |row: &Row| unsafe {
        tuned(row, dense::add, |a, b| a + b)
    });
    Ok(())
});

/// Defines a kernel like `ADD` that takes interleaved channels two or three at a time, so that they share addresses.
macro_rules! banded {
    ($constant:ident, $name:ident, $band:ident, $operator:tt) => {
        pub(crate) const $constant: Kernel<()> = kernel!($name, (), |work, ()| {
            unsafe fn band<const WIDTH: usize, const BY_ROW: bool>(column: &Row) {
                let mut rest = *column;
                // SAFETY: the caller vouches for `WIDTH` columns from this one, and `rest` is its end.
                unsafe {
                    Native::$band::<WIDTH, BY_ROW>(&mut rest);
                    for index in 0..rest.count {
                        let [out, a, b] = [rest.at::<f32>(0, index), rest.at(1, index), rest.at(2, index)];
                        let lane = |at: usize| *out.add(at) = *a.add(at) $operator *b.add(if BY_ROW { 0 } else { at });
                        lane(0);
                        lane(1);
                        if WIDTH == 3 {
                            lane(2);
                        }
                    }
                }
            }
            let bands = &[[band::<2, false> as _, band::<3, false> as _], [band::<2, true> as _, band::<3, true> as _]];
            // SAFETY: the rows hold f32 elements of the result and both operands.
            unsafe { by_bands(work, bands, $name) }
        });
    };
}

banded!(SUB, sub, sub_band, -);
banded!(MUL, mul, mul_band, *);

/// Uses `bands`, indexed by `BY_ROW` and then by the width less 2, if they suit the layouts. Else uses `by_row`.
#[inline(always)]
unsafe fn by_bands(work: &Work, bands: &[[unsafe fn(&Row); 2]; 2], by_row: unsafe fn(&Row)) -> Result<()> {
    let suited = match work.axes {
        [down, across @ Axis { steps: [4, 4, ..], .. }, others @ ..] => {
            match (down.steps[2], across.steps[2]) {
                (0, 4) => Some((down, across, others, bands[0])),
                (4, 0) => Some((down, across, others, bands[1])),
                _ => None,
            }
        }
        _ => None,
    };
    let Some((down, across, others, [two, three])) = suited else {
        // SAFETY: the caller vouches for the rows.
        return work.rows(&mut |row| unsafe { by_row(row) });
    };
    strided::each_position(others, work.operands(), |&data| {
        // An axis has at least two elements, so twos and threes cover it.
        let (mut column, mut left) = (Row { count: down.length, data, steps: down.steps }, across.length);
        while left >= 2 {
            let (band, width) = if left == 2 || left == 4 { (two, 2) } else { (three, 3) };
            // SAFETY: that many columns are left.
            unsafe { band(&column) };
            column.advance(&across.steps, width as isize);
            left -= width;
        }
    });
    Ok(())
}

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
