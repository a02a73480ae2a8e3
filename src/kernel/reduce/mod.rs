//! f32 reductions. The result broadcasts to `x`: an axis that it lacks, or has with length 1, is reduced.
//! The result is apart from `x`.

use super::arch::{Eight, Lanes, Two, sum_in_halves};
use super::arithmetic::{maximum, minimum};
use super::step::{Kernel, Steps, Work, kernel, numbers};
use super::strided::{Axes, Axis, MAX_OPERANDS, Row};
use super::{copy, dense, strided};
use crate::error::Result;
use crate::tensor::RawTensor;
use blocks::{Abreast, Block, Job, Members};
use groups::{Group, Groups};
use total::{LONG_PART, PART, Total, sum_of};

pub(crate) mod blocks;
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

/// As `SUM`, without the loop for short groups.
const LONG_SUM: Kernel<Groups> = kernel!(long_sum, Groups, |work, groups| {
    // SAFETY: each group has elements of `x`, and one of the result.
    unsafe {
        if sums_side_by_side(work, groups, 1.0) {
            return Ok(());
        }
        groups.each(work, work.operands(), |group| *group.start(1) = group.sum().sum)
    }
});

/// The `Job::ACROSS` of `x` and a dense result.
const TO_DENSE: [Option<isize>; MAX_OPERANDS] = [None, Some(size_of::<f32>() as isize), Some(0), Some(0)];

/// Writes each group's sum, or its mean.
#[derive(Clone, Copy)]
struct Sums<const MEAN: bool>;

impl<const MEAN: bool> Job for Sums<MEAN> {
    const LONGEST: usize = usize::MAX;
    const ACROSS: [Option<isize>; MAX_OPERANDS] = TO_DENSE;

    #[inline(always)]
    unsafe fn block<V: Abreast>(&self, block: &Block<V>, _: usize) -> bool {
        // SAFETY: each group has elements of `x`, and one of the result.
        unsafe {
            let Total { sum, lost } = block.sum();
            let count = block.count() as f32;
            // A sum of one part is plain: it keeps an infinity, and has lost nothing that it knows of.
            let is_plain = block.count() <= PART;
            if (MEAN || !is_plain) && !sum.sum().is_finite() {
                return false;
            }
            let result = match (MEAN, is_plain) {
                (false, _) => sum,
                (true, true) => sum.div(V::splat(count)),
                (true, false) => sum.zip(lost, &|sum, lost| Total { sum, lost }.divided_by(count)),
            };
            block.first().set(1, result);
        }
        true
    }

    unsafe fn group(&self, group: &Group, _: usize) {
        // SAFETY: as above.
        unsafe { *group.start(1) = if MEAN { group.mean() } else { group.sum().sum } }
    }
}

impl<const MEAN: bool> Sums<MEAN> {
    /// # Safety
    /// The tensors are `x` and the result.
    unsafe fn run(work: &Work, groups: &Groups) -> Result<()> {
        // SAFETY: the groups cover the f32 elements of `x`, and the result has one for each.
        unsafe {
            if groups.count >= LONG_PART
                && sums_side_by_side(work, groups, if MEAN { groups.count as f32 } else { 1.0 })
            {
                return Ok(());
            }
            groups.run(work, work.operands(), &Self)
        }
    }
}

const SUM: Kernel<Groups> = kernel!(sum, Groups, Sums::<false>::run);
const MEAN: Kernel<Groups> = kernel!(mean, Groups, Sums::<true>::run);

/// The longest group whose moments are found in a block, which adds up the deviations without compensation.
pub(crate) const SHORT_MOMENTS: usize = 256;

#[derive(Clone, Copy)]
struct Variances {
    /// 1 over the count.
    share: f32,
    divisor: f32,
    /// Two parts of 1 over the divisor. They give a quotient within an ulp, sooner than a division does.
    inverse: [f32; 2],
}

impl Job for Variances {
    const LONGEST: usize = SHORT_MOMENTS;
    const ACROSS: [Option<isize>; MAX_OPERANDS] = TO_DENSE;

    #[inline(always)]
    unsafe fn block<V: Abreast>(&self, block: &Block<V>, _: usize) -> bool {
        // SAFETY: each group has elements of `x`, and one of the result.
        unsafe {
            let [.., squares] = block.moments(self.share);
            let variance = squares.mul(V::splat(self.inverse[0])).add(squares.mul(V::splat(self.inverse[1])));
            if !variance.sum().is_finite() {
                return false;
            }
            block.first().set(1, variance);
        }
        true
    }

    unsafe fn group(&self, group: &Group, _: usize) {
        // SAFETY: as above.
        unsafe { *group.start(1) = group.moments(self.divisor).variance.in_unit(1.0) }
    }
}

numbers! {
    struct Variance {
        groups: Groups,
        correction: usize,
    }
}

const VARIANCE: Kernel<Variance> = kernel!(variance, Variance, |work, Variance { groups, correction }| {
    let divisor = (groups.count as f32 - *correction as f32).max(0.0);
    let [high, _] = total::halves(1.0 / divisor);
    let job = Variances {
        share: 1.0 / groups.count as f32,
        divisor,
        inverse: [high, (1.0 - high * divisor) / divisor],
    };
    // SAFETY: the tensors are `x` and the result.
    unsafe { groups.run(work, work.operands(), &job) }
});

/// For a gradient. It does without the loop for short groups, which every program that trains would link.
pub(crate) fn prepare_sum(steps: Steps, x: &RawTensor, out: &RawTensor) -> Result<()> {
    prepare_sum_by(steps, LONG_SUM, x, out)
}

pub(crate) fn prepare_any_sum(steps: Steps, x: &RawTensor, out: &RawTensor) -> Result<()> {
    prepare_sum_by(steps, SUM, x, out)
}

#[inline(always)]
fn prepare_sum_by(steps: Steps, kernel: Kernel<Groups>, x: &RawTensor, out: &RawTensor) -> Result<()> {
    let (rows, stride) = x.desc.axis_from_end(2);
    let keeps_dense_rows = x.desc.axis_from_end(1).1 == 1 && out.desc.axis_from_end(1).1 == 1;
    let sums_only_columns = out.desc.axis_from_end(2).0 == 1 && x.desc.len() == rows * out.desc.len();
    if keeps_dense_rows && sums_only_columns && (1..=SHORT_COLUMN).contains(&rows) {
        return steps.walk_skipping(SUM_COLUMNS.with(&Columns { rows, stride }), &[x, out], 0b10);
    }
    prepare_groups(steps, kernel, [x, out], 0.0)
}

/// # Safety
/// Both are valid f32 tensors, and `out` is writable.
pub(crate) unsafe fn sum(x: &RawTensor, out: &RawTensor) {
    // SAFETY: the caller vouches for both tensors. A sum cannot fail.
    let _ = prepare_any_sum(unsafe { Steps::eager() }, x, out);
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

/// On a host, writes the sum of each column over `divisor`. False if that is still to be done.
#[inline(always)]
unsafe fn sums_side_by_side(work: &Work, groups: &Groups, divisor: f32) -> bool {
    let ([column], between) = groups.split(work) else { return false };
    cfg!(not(target_os = "none"))
        && column.steps[0] != size_of::<f32>() as isize
        // SAFETY: the caller vouches for the groups.
        && unsafe { quotients_side_by_side(work, between, column, divisor) }
}

/// The same bits as a `Group` gives, a cache line of columns at a time, which a host vectorises. False if
/// some sum is not finite.
unsafe fn quotients_side_by_side(work: &Work, between: &[Axis], column: &Axis, divisor: f32) -> bool {
    type Line = Two<Eight>;

    /// Writes `V::WIDTH` results from index `at` of `row`.
    #[inline(always)]
    unsafe fn write<V: Lanes>(row: &Row, at: usize, column: &Axis, divisor: f32) -> bool {
        let column = Row { count: column.length, data: [row.at(0, at); MAX_OPERANDS], steps: column.steps };
        let (mut total, mut sums, mut lost) = (Total::<V>::new(), [0.0; Line::WIDTH], [0.0; Line::WIDTH]);
        // SAFETY: the caller vouches for these columns and results.
        unsafe {
            let (term, whole) =
                (|index| V::load(column.at(0, index)), column.count - column.count % LONG_PART);
            (0..whole)
                .step_by(LONG_PART)
                .for_each(|first| total.add(sum_in_halves(|index| term(first + index))));
            total.add_each(column.count - whole, |index| term(whole + index));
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

/// Writes each group's largest element, or its smallest. It is NaN if any is.
#[derive(Clone, Copy)]
struct Extremes<const LARGEST: bool>;

impl<const LARGEST: bool> Extremes<LARGEST> {
    const WORST: f32 = if LARGEST { f32::NEG_INFINITY } else { f32::INFINITY };

    /// # Safety
    /// Operand 0 holds live f32 values.
    unsafe fn best_of(
        mut best: f32,
        &Row { mut count, data: [mut next, ..], steps: [step, ..] }: &Row,
    ) -> f32 {
        while count != 0 {
            // SAFETY: `count` elements are left from `next`.
            unsafe {
                // Few values beat all before them, and one comparison shows that the others are not NaN either.
                let loses =
                    |at: *mut u8| if LARGEST { *at.cast::<f32>() <= best } else { *at.cast::<f32>() >= best };
                let at = |next: *mut u8, index: isize| next.wrapping_offset(index.wrapping_mul(step));
                while count >= 4
                    && loses(next)
                    && loses(at(next, 1))
                    && loses(at(next, 2))
                    && loses(at(next, 3))
                {
                    (next, count) = (at(next, 4), count - 4);
                }
                for _ in 0..count.min(4) {
                    best = if LARGEST { maximum(best, *next.cast()) } else { minimum(best, *next.cast()) };
                    (next, count) = (at(next, 1), count - 1);
                }
            }
        }
        best
    }
}

impl<const LARGEST: bool> Job for Extremes<LARGEST> {
    const LONGEST: usize = usize::MAX;
    const ACROSS: [Option<isize>; MAX_OPERANDS] = TO_DENSE;

    #[inline(always)]
    unsafe fn block<V: Abreast>(&self, block: &Block<V>, _: usize) -> bool {
        if V::WIDTH == 1 && block.count() >= 2 * LONG_PART {
            return false;
        }
        // One test of the sum is cheaper than testing each element for NaN.
        let (mut best, mut sum) = (V::splat(Self::WORST), V::splat(0.0));
        let beats = |value: f32, best: f32| if LARGEST { value > best } else { value < best };
        let better = |best, value| if beats(value, best) { value } else { best };
        block.each(
            #[inline(always)]
            |place| {
                // SAFETY: each group has elements of `x`.
                let values = unsafe { place.get(0) };
                (best, sum) = (best.zip(values, &better), sum.add(values));
            },
        );
        if sum.sum().is_nan() {
            return false;
        }
        // SAFETY: each group has an element of the result.
        unsafe { block.first().set(1, best) };
        true
    }

    unsafe fn group(&self, group: &Group, _: usize) {
        let mut best = Self::WORST;
        // SAFETY: as above.
        unsafe {
            group.rows(&mut |row| best = Self::best_of(best, row));
            *group.start(1) = best;
        }
    }
}

pub(crate) fn prepare_max(steps: Steps, x: &RawTensor, out: &RawTensor) -> Result<()> {
    const MAX: Kernel<Groups> = kernel!(max, Groups, |work, groups| {
        // SAFETY: the tensors are `x` and the result.
        unsafe { groups.run(work, work.operands(), &Extremes::<true>) }
    });
    prepare_groups(steps, MAX, [x, out], f32::NEG_INFINITY)
}

pub(crate) fn prepare_min(steps: Steps, x: &RawTensor, out: &RawTensor) -> Result<()> {
    const MIN: Kernel<Groups> = kernel!(min, Groups, |work, groups| {
        // SAFETY: the tensors are `x` and the result.
        unsafe { groups.run(work, work.operands(), &Extremes::<false>) }
    });
    prepare_groups(steps, MIN, [x, out], f32::INFINITY)
}
