//! Kernels that do the work of two nodes. Only the compiler prepares them.
#![cfg_attr(not(feature = "host"), allow(dead_code, reason = "only the compiler prepares these"))]

use super::arguments::contraction::OUT as IMAGE_OUT;
use super::arguments::update::Update;
use super::convolution::{Convolution, convolve, convolve_depthwise};
use super::matmul::batched::{A, B, OUT, START, Sides, product};
use super::step::{Kernel, Work, kernel, numbers};
use super::strided::Row;
use super::update::{Places, Rule, adam, momentum, sgd};
use super::{arithmetic, clamp, dense, strided};
use crate::error::{Error, Result, require};

const _: () = assert!(OUT == IMAGE_OUT);

unsafe fn relu(count: usize, values: *mut f32) {
    // SAFETY: the caller vouches for `count` values, and a result may be its own operand.
    unsafe { dense::relu(count, values, values) }
}

unsafe fn relu6(count: usize, values: *mut f32) {
    let row = Row { count, data: [values.cast(); _], steps: [size_of::<f32>() as isize; _] };
    // SAFETY: the caller vouches for `count` values.
    unsafe { clamp::relu6(&row) }
}

/// Defines `ACTIVATED`. Each kernel takes its producer's tensors and numbers, and one axis: that of the dense result.
macro_rules! activated {
    ($($name:ident = $producer:ident($numbers:ty), $activation:ident;)*) => {
        /// The names of a producer's kernel and an activation's, and the kernel that does both.
        pub(crate) const ACTIVATED: &[(&str, &str, Kernel<()>)] = &[$((
            stringify!($producer),
            stringify!($activation),
            // SAFETY: the producer's step is whole, and the axis covers the values that it has written.
            kernel!($name, (), |work, ()| unsafe {
                $producer(work, &*work.numbers.cast::<$numbers>())?;
                work.axes.iter().for_each(|values| $activation(values.length, work.f32(OUT)));
                Ok(())
            }),
        )),*];
    };
}

activated! {
    product_relu = product(Sides), relu;
    product_relu6 = product(Sides), relu6;
    convolve_relu = convolve(Convolution), relu;
    convolve_relu6 = convolve(Convolution), relu6;
    convolve_depthwise_relu = convolve_depthwise(Convolution), relu;
    convolve_depthwise_relu6 = convolve_depthwise(Convolution), relu6;
}

numbers! {
    /// The numbers of a step that applies a gradient `a × b` without storing all of it. Its tensors are `a`, `b`,
    /// room for one block, the weights and their first moment. Its axes are those that the product is summed over.
    pub(crate) struct Blocks {
        /// The result is dense and row-major, as the weights are.
        pub sides: Sides,
        /// The rows and the columns of a block.
        pub block: [usize; 2],
    }
}

const BLOCK: usize = OUT;
const WEIGHTS: usize = 3;
const MOMENTS: usize = 4;

/// Applies `count` gradients, to the weights from index `first`.
#[inline(always)]
unsafe fn apply(
    work: &Work,
    sides: &Sides,
    rule: Rule,
    update: &Update,
    [first, count]: [usize; 2],
    gradient: *mut f32,
) -> Result<()> {
    let moment = work.f32(MOMENTS).wrapping_add(first);
    let places = [
        work.f32(WEIGHTS).wrapping_add(first),
        gradient,
        moment,
        moment.wrapping_add(sides.rows * sides.columns),
    ];
    // SAFETY: the caller vouches for these weights, and the rule touches only the moments that its optimiser keeps.
    require(unsafe { rule(count, update, places) }, Error::NotFinite)
}

/// For one sample, whose gradient is the outer product of two vectors: each of its rows is `b`, scaled.
#[inline(never)]
unsafe fn by_rows(work: &Work, sides: &Sides, rule: Rule, update: &Update) -> Result<()> {
    let mut scaled = *update;
    // SAFETY: `a` has a value for each row, and `b` is dense with one for each column.
    (0..sides.rows).try_for_each(|row| unsafe {
        let factor = *work.f32(A).offset(row as isize * sides.strides[A][0]);
        scaled.gradient_scale = update.gradient_scale * factor;
        apply(work, sides, rule, &scaled, [row * sides.columns, sides.columns], work.f32(B))
    })
}

/// The same for SGD. With no decay, a row behind a ReLU that was off costs nothing. Nor need the results be tested,
/// if no change reaches 2^64: that is too small to carry a finite weight past the largest f32.
#[inline(never)]
unsafe fn descend_by_rows(work: &Work, sides: &Sides, rule: Rule, update: &Update) -> Result<()> {
    let (rows, columns, stride) = (sides.rows, sides.columns, sides.strides[A][0]);
    let (a, b, weights) = (work.f32(A), work.f32(B), work.f32(WEIGHTS));
    // SAFETY: as for `by_rows`, and the weights have `rows` rows of `columns`.
    unsafe {
        let step = |row: usize| update.rate * (update.gradient_scale * *a.offset(row as isize * stride));
        let steps: f32 = (0..rows).map(|row| step(row) * step(row)).sum();
        if update.weight_decay != 0.0 || !(steps * dense::dot(columns, b, b)).is_finite() {
            return by_rows(work, sides, rule, update);
        }
        for row in 0..rows {
            let step = step(row);
            if step.to_bits() << 1 != 0 {
                dense::descend(columns, step, b, weights.add(row * columns));
            }
        }
    }
    Ok(())
}

#[inline(never)]
unsafe fn by_blocks(
    work: &Work,
    Blocks { sides, block }: &Blocks,
    rule: Rule,
    update: &Update,
) -> Result<()> {
    let ([mut top, mut left], mut part, gradient) = ([0; 2], *sides, work.f32(BLOCK));
    while top < sides.rows {
        (part.rows, part.columns) = (block[0].min(sides.rows - top), block[1].min(sides.columns - left));
        (part.strides[OUT], part.strides[START]) = ([part.columns as isize, 1], [0; 2]);
        let a = work.f32(A).wrapping_offset(top as isize * sides.strides[A][0]);
        let b = work.f32(B).wrapping_offset(left as isize * sides.strides[B][1]);
        let (mut start, is_whole) = (core::ptr::null_mut(), part.columns == sides.columns);
        let (lines, length) =
            if is_whole { (1, part.rows * part.columns) } else { (part.rows, part.columns) };
        // SAFETY: the part lies within the product, the block has room for it, and there is at least one position.
        unsafe {
            strided::each_position(work.axes, &[a.cast(), b.cast(), start, start], |&[a, b, ..]| {
                part.multiply(&[a, b, gradient.cast(), start]);
                (start, part.strides[START]) = (gradient.cast(), part.strides[OUT]);
            });
            for line in 0..lines {
                apply(
                    work,
                    sides,
                    rule,
                    update,
                    [(top + line) * sides.columns + left, length],
                    gradient.add(line * length),
                )?;
            }
        }
        left += part.columns;
        if left == sides.columns {
            (top, left) = (top + part.rows, 0);
        }
    }
    Ok(())
}

/// The rule that adds a gradient to a sum of them, in place of weights. The update checks the result.
unsafe fn add_up(count: usize, update: &Update, [sum, gradient, ..]: Places) -> bool {
    if update.gradient_scale.to_bits() << 1 != 0 {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { dense::descend(count, -update.gradient_scale, gradient, sum) };
    }
    true
}

fn unscaled(_: &Work) -> &'static Update {
    &Update { gradient_scale: 1.0, ..Update::NONE }
}

/// (sum, the same again, gradient): adds to a sum that starts afresh with each batch. The update checks the result.
pub(crate) const ADD_TO_SUM: Kernel<()> = kernel!(add_to_sum, (), |work, ()| {
    // SAFETY: the rows hold f32 elements, and an addition may write over its operand.
    work.rows(&mut |row| unsafe {
        if work.context.restarts {
            row.set_each(0, |index| row.get(2, index))
        } else {
            arithmetic::tuned(row, dense::add, |sum, gradient| sum + gradient)
        }
    })
});

/// The two forms of an update that computes its own gradient.
pub(crate) struct Fused {
    /// For a depth of 1 and a dense `b`. It has no axes, and needs no block.
    pub by_rows: Kernel<Sides>,
    pub by_blocks: Kernel<Blocks>,
}

fn run_update<'a>(work: &Work<'a>) -> &'a Update {
    &work.context.update
}

macro_rules! fused {
    ($by_rows:ident, $by_blocks:ident, $rule:ident, $rows:ident, $update:expr) => {
        Fused {
            // SAFETY: the tensors are those of `Blocks`, and the weights are writable.
            by_rows: kernel!($by_rows, Sides, |work, sides| unsafe {
                $rows(work, sides, $rule, $update(work))
            }),
            // SAFETY: as above.
            by_blocks: kernel!($by_blocks, Blocks, |work, blocks| unsafe {
                by_blocks(work, blocks, $rule, $update(work))
            }),
        }
    };
}

pub(crate) const SGD: Fused = fused!(sgd_by_rows, sgd_by_blocks, sgd, descend_by_rows, run_update);
pub(crate) const MOMENTUM: Fused =
    fused!(momentum_by_rows, momentum_by_blocks, momentum, by_rows, run_update);
pub(crate) const ADAM: Fused = fused!(adam_by_rows, adam_by_blocks, adam, by_rows, run_update);
pub(crate) const SUM: Fused = fused!(sum_by_rows, sum_by_blocks, add_up, by_rows, unscaled);
