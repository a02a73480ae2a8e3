//! The matrix product as tiles of a few rows by two vectors.
//!
//! Lanes lie across the columns, so each sum keeps the portable order.

use core::mem::MaybeUninit;

use super::Vector;
use crate::kernel::cores::lanes::{Lanes, Two};
use crate::kernel::matmul::{Matrix, Product};

type Row = Two<Vector>;

const TILE_ROWS: usize = 4;
/// The depth of one panel of `b`. A copied panel takes at most 8 KiB of stack.
const PANEL_DEPTH: usize = 128;

/// # Safety
/// As `matmul::multiply`, and `available()` is true.
#[cfg_attr(kernels = "avx2", target_feature(enable = "avx2"))]
pub(super) unsafe fn multiply(product: &Product) {
    if product.rows == 0 {
        return;
    }
    let flipped = product.transposed();
    let product = if cost(&flipped) < cost(product) { &flipped } else { product };
    let mut copy = MaybeUninit::<[Row; PANEL_DEPTH]>::uninit();
    let copy = copy.as_mut_ptr().cast::<f32>();
    for column in (0..product.columns).step_by(Row::WIDTH) {
        for step in (0..product.depth.max(1)).step_by(PANEL_DEPTH) {
            let from = |matrix: Matrix, row, column| Matrix { data: matrix.at(row, column), ..matrix };
            let start = if step == 0 { product.start } else { Some(product.out) };
            let mut panel = Product {
                rows: product.rows,
                columns: Row::WIDTH.min(product.columns - column),
                depth: PANEL_DEPTH.min(product.depth - step),
                a: from(product.a, 0, step),
                b: from(product.b, step, column),
                start: start.map(|start| from(start, 0, column)),
                out: from(product.out, 0, column),
            };
            // SAFETY: the panel is part of the caller's product, and its `b` ends up with whole rows.
            unsafe {
                // Rows far apart compete for the same cache lines, so a much-used panel is copied too.
                if panel.columns < Row::WIDTH || panel.b.column_stride != 1 || panel.rows > 8 * TILE_ROWS {
                    panel.b = copy_panel(&panel, copy);
                }
                let whole = panel.rows - panel.rows % TILE_ROWS;
                for row in (0..whole).step_by(TILE_ROWS) {
                    tile::<TILE_ROWS>(&panel, row);
                }
                for row in whole..panel.rows {
                    tile::<1>(&panel, row);
                }
            }
        }
    }
}

/// A rough count of cycles: whole tiles of arithmetic, and elements that move one at a time.
fn cost(product: &Product) -> usize {
    let Product { rows, columns, depth, b, out, .. } = *product;
    let singly = |matrix: Matrix, lines: usize| if matrix.column_stride == 1 { 0 } else { lines };
    let arithmetic = rows.saturating_mul(depth).saturating_mul(columns.div_ceil(Row::WIDTH));
    let moves = singly(b, depth).saturating_add(singly(out, rows)).saturating_mul(columns);
    arithmetic.saturating_add(moves)
}

/// Copies the panel's `b` to `copy`, which has room for it, as whole rows padded with zeros.
#[inline(always)]
unsafe fn copy_panel(panel: &Product, copy: *mut f32) -> Matrix {
    for step in 0..panel.depth {
        // SAFETY: the row exists in both.
        unsafe { copy_row(panel.b, step, panel.columns, copy.add(step * Row::WIDTH)) };
    }
    Matrix { data: copy, row_stride: Row::WIDTH as isize, column_stride: 1 }
}

/// Copies `columns` elements of a row to a whole `Row` at `copy`, padded with zeros.
#[inline(always)]
unsafe fn copy_row(matrix: Matrix, row: usize, columns: usize, copy: *mut f32) {
    // SAFETY: the caller vouches for both rows.
    unsafe {
        if columns == Row::WIDTH && matrix.column_stride == 1 {
            return Row::load(matrix.at(row, 0)).store(copy);
        }
        Row::splat(0.0).store(copy);
        for column in 0..columns {
            *copy.add(column) = *matrix.at(row, column);
        }
    }
}

/// Computes `ROWS` rows of a panel whose `b` has whole rows of consecutive elements.
#[inline(always)]
unsafe fn tile<const ROWS: usize>(panel: &Product, first_row: usize) {
    let Product { columns, depth, a, b, start, out, .. } = *panel;
    let mut staged = [[0f32; Row::WIDTH]; ROWS];
    let mut sums = [Row::splat(0.0); ROWS];
    // SAFETY: the rows are in range, and a row is moved whole only if it has every column.
    unsafe {
        if let Some(start) = start {
            for (row, staged) in staged.iter_mut().enumerate() {
                copy_row(start, first_row + row, columns, staged.as_mut_ptr());
            }
            for (sum, staged) in sums.iter_mut().zip(&staged) {
                *sum = Row::load(staged.as_ptr());
            }
        }
        for step in 0..depth {
            let right = Row::load(b.at(step, 0));
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = sum.add(Row::splat(*a.at(first_row + row, step)).mul(right));
            }
        }
        if columns == Row::WIDTH && out.column_stride == 1 {
            for (row, sum) in sums.iter().enumerate() {
                sum.store(out.at(first_row + row, 0));
            }
            return;
        }
        for (sum, staged) in sums.iter().zip(&mut staged) {
            sum.store(staged.as_mut_ptr());
        }
        for (row, staged) in staged.iter().enumerate() {
            for (column, &sum) in staged.iter().enumerate().take(columns) {
                *out.at(first_row + row, column) = sum;
            }
        }
    }
}
