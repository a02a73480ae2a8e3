//! f32 reductions. The result broadcasts to `x`: an axis that it lacks, or has with length 1, is reduced.
//!
//! # Safety
//! Every function needs valid f32 tensors or rows, and a writable result that is apart from `x`.

use super::walk::{self, Row};
use super::{arithmetic, copy, dense};
use crate::tensor::RawTensor;

/// Sums `term` of each index in blocks, which keeps the rounding error of a long sum small.
#[inline(always)]
pub(crate) fn blocked_sum(count: usize, term: impl Fn(usize) -> f32) -> f32 {
    const BLOCK: usize = 1024;
    let (mut total, mut start) = (0.0, 0);
    while start < count {
        let end = count.min(start + BLOCK);
        total += (start..end).fold(0.0, |sum, index| sum + term(index));
        start = end;
    }
    total
}

/// The sum of operand 0.
pub(crate) unsafe fn sum_row(row: &Row) -> f32 {
    // SAFETY: the caller vouches for the row.
    unsafe {
        if row.is_dense::<f32>(1) {
            dense::sum(row.count, row.at(0, 0))
        } else {
            blocked_sum(row.count, |index| row.at::<f32>(0, index).read())
        }
    }
}

/// The sum of the products of operands 0 and 1.
pub(crate) unsafe fn dot_row(row: &Row) -> f32 {
    // SAFETY: the caller vouches for the row.
    unsafe {
        if row.is_dense::<f32>(2) {
            dense::dot(row.count, row.at(0, 0), row.at(1, 0))
        } else {
            blocked_sum(row.count, |index| row.at::<f32>(0, index).read() * row.at::<f32>(1, index).read())
        }
    }
}

pub(crate) unsafe fn sum(x: &RawTensor, out: &RawTensor) {
    // SAFETY: rows hold elements of the two tensors.
    unsafe {
        copy::fill_f32(out, 0.0);
        let (rows, stride) = x.desc.axis_from_end(2);
        let keeps_dense_rows = x.desc.axis_from_end(1).1 == 1 && out.desc.axis_from_end(1).1 == 1;
        // The gradient of a bias: each sum stays in a register down its column.
        if keeps_dense_rows && rows > 0 && out.desc.axis_from_end(2).0 == 1 {
            return walk::rows(&[x, out], 0b10, &mut |row| {
                dense::add_rows(row.count, rows, row.at(0, 0), stride, row.at(1, 0))
            });
        }
        walk::rows(&[x, out], 0, &mut |row| {
            if row.steps[1] == 0 {
                *row.at::<f32>(1, 0) += sum_row(row);
            } else {
                let ([x, out, ..], [x_step, out_step, ..]) = (row.data, row.steps);
                arithmetic::add(&Row {
                    count: row.count,
                    data: [out, out, x, x],
                    steps: [out_step, out_step, x_step, 0],
                });
            }
        });
    }
}

/// How many elements of `x` go into each of `out`.
pub(crate) fn group_size(x: &RawTensor, out: &RawTensor) -> f32 {
    (x.desc.len() / out.desc.len().max(1)) as f32
}

pub(crate) unsafe fn mean(x: &RawTensor, out: &RawTensor) {
    let count = group_size(x, out);
    // SAFETY: rows hold elements of `out`.
    unsafe {
        sum(x, out);
        walk::rows(&[out; 2], 0, &mut |row| super::map::unary(row, |sum: f32| sum / count));
    }
}

/// `out` has the rank of `x`. Two passes for each result, since one would cancel.
pub(crate) unsafe fn variance(x: &RawTensor, correction: f32, out: &RawTensor) {
    let count = group_size(x, out);
    let reduced = (0..x.desc.rank())
        .filter(|&axis| out.desc.shape[axis] == 1)
        .fold(0, |mask, axis| mask | walk::skip_bit(x, axis));
    let mut group = *x;
    group.desc.offset = 0;
    // SAFETY: each position starts a group of elements of `x`, and is an element of `out`.
    unsafe {
        mean(x, out);
        walk::positions(&[out, x], reduced, &mut |data| {
            let (result, mut squares) = (data[0].cast::<f32>(), 0.0);
            let mean = result.read();
            group.data = data[1].cast();
            walk::rows(&[&group], !reduced, &mut |row| {
                squares += blocked_sum(row.count, |index| {
                    let deviation = row.at::<f32>(0, index).read() - mean;
                    deviation * deviation
                });
            });
            result.write(squares / (count - correction).max(0.0));
        });
    }
}

/// Folds with `pick`, starting from `start`.
#[inline(always)]
pub(crate) unsafe fn extreme(x: &RawTensor, start: f32, pick: impl Fn(f32, f32) -> f32, out: &RawTensor) {
    // SAFETY: rows hold elements of the two tensors.
    unsafe {
        copy::fill_f32(out, start);
        walk::rows(&[x, out], 0, &mut |row| {
            for index in 0..row.count {
                let result = row.at::<f32>(1, index);
                result.write(pick(result.read(), row.at::<f32>(0, index).read()));
            }
        });
    }
}
