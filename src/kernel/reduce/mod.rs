//! f32 reductions. The result broadcasts to `x`: an axis that it lacks, or has with length 1, is reduced.
//! The result is apart from `x`.

use super::arch::{Eight, Lanes, Two};
use super::step::{Kernel, Steps, Work, kernel, numbers};
use super::strided::{Axes, Axis, Row};
use super::{copy, dense, strided};
use crate::error::Result;
use crate::tensor::RawTensor;
use groups::{Group, Groups};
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

numbers! {
    struct Columns {
        rows: usize,
        stride: isize,
    }
}

/// The gradient of a bias: each sum stays in a register down its column.
const SUM_COLUMNS: Kernel<Columns> = kernel!(sum_columns, Columns, |work, &Columns { rows, stride }| {
    // SAFETY: a row is the top of as many dense columns of `x`, and their sums.
    work.rows(&mut |row| unsafe { dense::sum_rows(row.count, rows, row.at(0, 0), stride, row.at(1, 0)) })
});

const SUM: Kernel<Groups> = kernel!(sum, Groups, |work, groups| {
    // SAFETY: each group has elements of `x`, and one of the result.
    unsafe { quotients(work, groups, 1.0, |group| group.sum().sum) }
});

const MEAN: Kernel<Groups> = kernel!(mean, Groups, |work, groups| {
    // SAFETY: each group has elements of `x`, and one of the result.
    unsafe { quotients(work, groups, groups.count as f32, |group| group.mean()) }
});

numbers! {
    struct Variance {
        groups: Groups,
        correction: usize,
    }
}

const VARIANCE: Kernel<Variance> = kernel!(variance, Variance, |work, Variance { groups, correction }| {
    let divisor = (groups.count as f32 - *correction as f32).max(0.0);
    // SAFETY: each group has elements of `x`, and one of the result.
    groups.each(work, work.operands(), |group| unsafe {
        *group.start(1) = group.moments(divisor).variance.in_unit(1.0)
    })
});

pub(crate) fn prepare_sum(steps: Steps, x: &RawTensor, out: &RawTensor) -> Result<()> {
    let (rows, stride) = x.desc.axis_from_end(2);
    let keeps_dense_rows = x.desc.axis_from_end(1).1 == 1 && out.desc.axis_from_end(1).1 == 1;
    let sums_only_columns = out.desc.axis_from_end(2).0 == 1 && x.desc.len() == rows * out.desc.len();
    if keeps_dense_rows && sums_only_columns && (1..=SHORT_COLUMN).contains(&rows) {
        return steps.walk_skipping(SUM_COLUMNS.with(&Columns { rows, stride }), &[x, out], 0b10);
    }
    prepare_groups(steps, SUM, [x, out], 0.0)
}

/// # Safety
/// Both are valid f32 tensors, and `out` is writable.
pub(crate) unsafe fn sum(x: &RawTensor, out: &RawTensor) {
    // SAFETY: the contract is the same. A sum cannot fail.
    let _ = prepare_sum(unsafe { Steps::eager() }, x, out);
}

pub(crate) fn prepare_mean(steps: Steps, x: &RawTensor, out: &RawTensor) -> Result<()> {
    prepare_groups(steps, MEAN, [x, out], f32::NAN)
}

/// `tensors` are `x` and the result, which is `of_nothing` if `x` is empty.
#[inline(never)]
fn prepare_groups(
    steps: Steps,
    kernel: Kernel<Groups>,
    tensors: [&RawTensor; 2],
    of_nothing: f32,
) -> Result<()> {
    let ([x, out], mut axes) = (tensors, Axes::new());
    if x.desc.is_empty() {
        return copy::prepare_fill(steps, out, of_nothing);
    }
    let groups = Groups::new(&mut axes, &tensors, reduced_axes(out));
    steps.emit(kernel.with(&groups), &tensors, &axes)
}

pub(crate) fn prepare_variance(
    steps: Steps,
    x: &RawTensor,
    correction: usize,
    out: &RawTensor,
) -> Result<()> {
    if x.desc.is_empty() {
        return copy::prepare_fill(steps, out, f32::NAN);
    }
    let mut axes = Axes::new();
    let groups = Groups::new(&mut axes, &[x, out], reduced_axes(out));
    steps.emit(VARIANCE.with(&Variance { groups, correction }), &[x, out], &axes)
}

/// How many elements of `x` go into each of `out`.
pub(crate) fn group_size(x: &RawTensor, out: &RawTensor) -> usize {
    x.desc.len() / out.desc.len().max(1)
}

/// A bit for each axis, counted from the last, that `out` lacks or has with length 1.
fn reduced_axes(out: &RawTensor) -> u8 {
    !out.desc.shape().iter().fold(0, |kept, &length| kept << 1 | u8::from(length != 1))
}

/// Writes each sum over `divisor`, which `quotient` gives for one group.
#[inline(always)]
unsafe fn quotients(
    work: &Work,
    groups: &Groups,
    divisor: f32,
    quotient: impl Fn(&Group) -> f32,
) -> Result<()> {
    // SAFETY: the caller vouches for the groups.
    unsafe {
        if cfg!(not(target_os = "none"))
            && let ([column], between) = groups.split(work)
            && column.steps[0] != size_of::<f32>() as isize
            && quotients_side_by_side(work, between, column, divisor)
        {
            return Ok(());
        }
        groups.each(work, work.operands(), |group| *group.start(1) = quotient(group))
    }
}

/// The same bits as a `Group` gives, a cache line of columns at a time, which a host vectorises. False if
/// some sum is not finite.
unsafe fn quotients_side_by_side(work: &Work, between: &[Axis], column: &Axis, divisor: f32) -> bool {
    type Line = Two<Eight>;

    /// Writes `V::WIDTH` results from index `at` of `row`.
    #[inline(always)]
    unsafe fn write<V: Lanes>(row: &Row, at: usize, column: &Axis, divisor: f32) -> bool {
        let column =
            Row { count: column.length, data: [row.at(0, at); strided::MAX_OPERANDS], steps: column.steps };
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
    strided::walk(between, work.operands(), &mut |row: &Row| unsafe {
        let whole = if row.is_dense::<f32>(1) { row.count - row.count % Line::WIDTH } else { 0 };
        (0..whole).step_by(Line::WIDTH).for_each(|at| finite &= write::<Line>(row, at, column, divisor));
        (whole..row.count).for_each(|at| finite &= write::<f32>(row, at, column, divisor));
    });
    finite
}

/// Folds operand 0 into operand 1 with `pick`.
#[inline(always)]
pub(crate) unsafe fn fold_row(row: &Row, pick: impl Fn(f32, f32) -> f32) {
    for index in 0..row.count {
        let result = row.at::<f32>(1, index);
        // SAFETY: the caller vouches for the row.
        unsafe { result.write(pick(result.read(), row.get(0, index))) };
    }
}
