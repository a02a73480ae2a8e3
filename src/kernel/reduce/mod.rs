//! f32 reductions. The result broadcasts to `x`: an axis that it lacks, or has with length 1, is reduced.
//!
//! # Safety
//! Every function needs valid f32 tensors or rows, and a writable result that is apart from `x`.

use super::arch::{Eight, Lanes, Two};
use super::strided::Row;
use super::{copy, dense, strided};
use crate::tensor::RawTensor;
use groups::Group;
use total::{Total, sum_of};

pub(crate) mod groups;
pub(crate) mod numbers;
pub(crate) mod total;

/// The most rows that are added plainly, one after another, as PyTorch adds them.
const SHORT_COLUMN: usize = 16;

/// The sum of operand 0.
pub(crate) unsafe fn sum_row(row: &Row) -> f32 {
    let mut total = Total::new();
    // SAFETY: the caller vouches for the row.
    unsafe { total.add_row(row) };
    total.sum
}

/// The sum of the products of operands 0 and 1.
pub(crate) unsafe fn dot_row(row: &Row) -> f32 {
    // SAFETY: the caller vouches for the row.
    unsafe {
        if row.is_dense::<f32>(2) {
            dense::dot(row.count, row.at(0, 0), row.at(1, 0))
        } else {
            sum_of(row.count, |index| row.get(0, index) * row.get(1, index))
        }
    }
}

pub(crate) unsafe fn sum(x: &RawTensor, out: &RawTensor) {
    let (rows, stride) = x.desc.axis_from_end(2);
    let keeps_dense_rows = x.desc.axis_from_end(1).1 == 1 && out.desc.axis_from_end(1).1 == 1;
    let sums_only_columns = out.desc.axis_from_end(2).0 == 1 && x.desc.len() == rows * out.desc.len();
    // SAFETY: rows hold elements of the two tensors.
    unsafe {
        if !(keeps_dense_rows && sums_only_columns && (1..=SHORT_COLUMN).contains(&rows)) {
            return quotients(x, 1.0, |group| group.sum().sum, out);
        }
        // The gradient of a bias: each sum stays in a register down its column.
        strided::rows(&[x, out], 0b10, &mut |row| {
            dense::sum_rows(row.count, rows, row.at(0, 0), stride, row.at(1, 0))
        });
    }
}

/// How many elements of `x` go into each of `out`.
pub(crate) fn group_size(x: &RawTensor, out: &RawTensor) -> f32 {
    (x.desc.len() / out.desc.len().max(1)) as f32
}

pub(crate) unsafe fn mean(x: &RawTensor, out: &RawTensor) {
    // SAFETY: the contract is the same.
    unsafe { quotients(x, group_size(x, out), |group| group.mean(), out) }
}

pub(crate) unsafe fn variance(x: &RawTensor, correction: f32, out: &RawTensor) {
    let divisor = (group_size(x, out) - correction).max(0.0);
    // SAFETY: each group has elements of `x`, and one of `out`.
    unsafe {
        match &mut Group::first(&[x, out], reduced_axes(out)) {
            Some(groups) => {
                groups.each(|group| *group.start(1) = group.moments(divisor).variance.in_unit(1.0))
            }
            None => copy::fill_f32(out, f32::NAN),
        }
    }
}

/// A bit for each axis, counted from the last, that `out` lacks or has with length 1.
fn reduced_axes(out: &RawTensor) -> u8 {
    !out.desc.shape().iter().fold(0, |kept, &length| kept << 1 | u8::from(length != 1))
}

/// Writes each sum over `divisor`, which `quotient` gives for one group.
#[inline(never)]
unsafe fn quotients(x: &RawTensor, divisor: f32, quotient: fn(&Group) -> f32, out: &RawTensor) {
    let (operands, reduced) = ([x, out], reduced_axes(out));
    // SAFETY: each group has elements of `x`, and one of `out`.
    unsafe {
        let Some(groups) = &mut Group::first(&operands, reduced) else {
            return copy::fill_f32(out, 0.0 / divisor);
        };
        if cfg!(not(target_os = "none"))
            && let Some(column) = groups.only_row.filter(|column| !column.is_dense::<f32>(1))
            && quotients_side_by_side(&operands, reduced, &column, divisor)
        {
            return;
        }
        groups.each(|group| *group.start(1) = quotient(group));
    }
}

/// The same bits as a `Group` gives, a cache line of columns at a time, which a host vectorises. False if
/// some sum is not finite.
unsafe fn quotients_side_by_side(operands: &[&RawTensor], reduced: u8, column: &Row, divisor: f32) -> bool {
    type Line = Two<Eight>;

    /// Writes `V::WIDTH` results from index `at` of `row`.
    #[inline(always)]
    unsafe fn write<V: Lanes>(row: &Row, at: usize, column: &Row, divisor: f32) -> bool {
        let column = Row { data: [row.at(0, at); strided::MAX_OPERANDS], ..*column };
        let (mut total, mut sums, mut lost) = (Total::<V>::new(), [0.0; Line::WIDTH], [0.0; Line::WIDTH]);
        // SAFETY: the caller vouches for these columns and results.
        unsafe {
            total.add_each(column.count, |index| V::load(column.at(0, index)));
            total.sum.store(sums.as_mut_ptr());
            total.lost.store(lost.as_mut_ptr());
            for lane in 0..V::WIDTH {
                *row.at(1, at + lane) = Total { sum: sums[lane], lost: lost[lane] }.divided_by(divisor);
            }
        }
        total.sum.add(total.lost).all_within(f32::MAX)
    }

    let mut finite = true;
    // SAFETY: each element of a row starts a column of `x`, and has a result.
    strided::rows(operands, reduced, &mut |row| unsafe {
        let whole = if row.is_dense::<f32>(1) { row.count - row.count % Line::WIDTH } else { 0 };
        (0..whole).step_by(Line::WIDTH).for_each(|at| finite &= write::<Line>(row, at, column, divisor));
        (whole..row.count).for_each(|at| finite &= write::<f32>(row, at, column, divisor));
    });
    finite
}

/// Folds with `pick`, starting from `start`.
#[inline(always)]
pub(crate) unsafe fn extreme(x: &RawTensor, start: f32, pick: impl Fn(f32, f32) -> f32, out: &RawTensor) {
    // SAFETY: rows hold elements of the two tensors.
    unsafe {
        copy::fill_f32(out, start);
        strided::rows(&[x, out], 0, &mut |row| {
            for index in 0..row.count {
                let result = row.at::<f32>(1, index);
                result.write(pick(result.read(), row.at::<f32>(0, index).read()));
            }
        });
    }
}
