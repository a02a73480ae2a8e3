//! Plain loops. They define the results, and suit cores where a float operation is a library call.

use core::ops::Range;

use super::formulas::Term;
use super::lanes::{Eight, Lanes};
use crate::kernel::arguments::product::Product;
use crate::kernel::arguments::squares::Squares;

pub(super) mod contraction;

pub(super) unsafe fn multiply(product: &Product) {
    let Product { rows, columns, depth, a, b, start, out } = *product;
    for row in 0..rows {
        for column in 0..columns {
            let (mut left, mut right) = (a.at(row, 0), b.at(0, column));
            // SAFETY: every index is in range, so the caller vouches for the element.
            unsafe {
                let mut sum = start.present().map_or(0.0, |start| *start.at(row, column));
                for _ in 0..depth {
                    sum += *left * *right;
                    (left, right) =
                        (left.wrapping_offset(a.column_stride), right.wrapping_offset(b.row_stride));
                }
                *out.at(row, column) = sum;
            }
        }
    }
}

#[inline(always)]
pub(super) unsafe fn max_of_squares(squares: &mut Squares) {
    let Squares { count, corner, share, result, across, down, .. } = squares;
    while *count != 0 {
        // SAFETY: the window exists, and these are the offsets of its elements.
        unsafe {
            let at = |offset: isize| (*corner.byte_offset(offset), offset);
            let [first, second, third, fourth] = [at(0), at(*across), at(*down), at(*down + *across)];
            if first.0.is_nan() | second.0.is_nan() | third.0.is_nan() | fourth.0.is_nan() {
                return;
            }
            let larger = |a: (f32, isize), b: (f32, isize)| if b.0 > a.0 { b } else { a };
            let (best, offset) = larger(larger(larger(first, second), third), fourth);
            if share != corner { *share.byte_offset(offset) += **result } else { **result = best }
        }
        *corner = corner.wrapping_byte_offset(squares.corner_step);
        *share = share.wrapping_byte_offset(squares.corner_step);
        (*result, *count) = (result.wrapping_byte_offset(squares.result_step), *count - 1);
    }
}

/// Transposes four columns at a time with `move_band`, which is like `transpose_band`, then the rest.
#[inline(always)]
pub(super) unsafe fn transpose(
    [rows, columns]: [usize; 2],
    (source, source_stride): (*const u32, isize),
    (out, out_stride): (*mut u32, isize),
    move_band: unsafe fn(usize, [*const u32; 4], *mut u32, isize),
) {
    let line = |column: usize| source.wrapping_offset(source_stride.wrapping_mul(column as isize));
    let mut column = 0;
    while columns - column >= 4 {
        let lines = [line(column), line(column + 1), line(column + 2), line(column + 3)];
        // SAFETY: all four columns are in range.
        unsafe { move_band(rows, lines, out.wrapping_add(column), out_stride) };
        column += 4;
    }
    for column in column..columns {
        for row in 0..rows {
            // SAFETY: the row and the column are in range.
            unsafe { *out.offset(row as isize * out_stride).add(column) = *line(column).add(row) };
        }
    }
}

/// Writes `rows` consecutive elements of each line down a column of `out`.
#[inline(always)]
pub(super) unsafe fn transpose_band(rows: usize, lines: [*const u32; 4], out: *mut u32, out_stride: isize) {
    for row in 0..rows {
        // SAFETY: the caller vouches for the row.
        unsafe {
            let run = [*lines[0].add(row), *lines[1].add(row), *lines[2].add(row), *lines[3].add(row)];
            out.offset(row as isize * out_stride).cast::<[u32; 4]>().write(run);
        }
    }
}

/// Sums `count` terms in the order that `Core::block_sum` states.
#[inline(always)]
pub(super) unsafe fn total(count: usize, term: impl Term) -> f32 {
    let whole = count - count % Eight::WIDTH;
    let (mut total, mut at) = (0.0, 0);
    if whole != 0 {
        let mut lanes = Eight::splat(0.0);
        while at != whole {
            // SAFETY: the group ends at or before `count`.
            lanes = lanes.add(unsafe { term.load(at) });
            at += Eight::WIDTH;
        }
        total = lanes.add_halves().add_halves().add_halves();
    }
    // SAFETY: the indices are below `count`.
    unsafe { add_in_order(total, whole..count, term) }
}

#[inline(always)]
pub(super) unsafe fn add_in_order(total: f32, indices: Range<usize>, term: impl Term) -> f32 {
    // SAFETY: the caller vouches for these elements.
    indices.fold(total, |total, at| total + unsafe { term.load::<f32>(at) })
}
