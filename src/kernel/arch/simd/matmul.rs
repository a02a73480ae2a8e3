//! The matrix product as tiles of a few rows by two vectors.
//!
//! Lanes lie across the columns, so each sum keeps the portable order.

use core::mem::MaybeUninit;

use super::Vector;
use crate::kernel::arch::lanes::{Lanes, Two};
use crate::kernel::arguments::product::{Matrix, Product};

/// One row of a tile: `WIDTH` consecutive f32 values and nothing else.
pub(super) trait TileRow: Copy {
    const WIDTH: usize = size_of::<Self>() / size_of::<f32>();

    fn zero() -> Self;
    /// `self + factor × other`, rounding twice.
    fn add_multiple(self, factor: f32, other: Self) -> Self;
}

impl TileRow for Two<Vector> {
    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn add_multiple(self, factor: f32, other: Self) -> Self {
        self.add(Self::splat(factor).mul(other))
    }
}

const TILE_ROWS: usize = 4;
/// The depth of one panel of `b`. A copied panel takes at most 16 KiB of stack.
const PANEL_DEPTH: usize = 128;

/// # Safety
/// As `matmul::multiply`, and `available()` is true.
#[cfg_attr(kernels = "avx2", target_feature(enable = "avx2"))]
pub(super) unsafe fn multiply(product: &Product) {
    // SAFETY: the caller vouches for the matrices, and has found the instructions.
    unsafe { in_panels::<Two<Vector>>(product) }
}

/// # Safety
/// As `matmul::multiply`, and the processor has `Row`'s instructions.
#[inline(always)]
pub(super) unsafe fn in_panels<Row: TileRow>(product: &Product) {
    if product.rows == 0 {
        return;
    }
    let flipped = product.transposed();
    let product = if cost(&flipped, Row::WIDTH) < cost(product, Row::WIDTH) { &flipped } else { product };
    let mut copy = MaybeUninit::<[Row; PANEL_DEPTH]>::uninit();
    let copy = copy.as_mut_ptr().cast::<Row>();
    for column in (0..product.columns).step_by(Row::WIDTH) {
        for step in (0..product.depth.max(1)).step_by(PANEL_DEPTH) {
            let from = |matrix: Matrix, row, column| Matrix { data: matrix.at(row, column), ..matrix };
            let start = if step == 0 { product.start } else { product.out };
            let mut panel = Product {
                rows: product.rows,
                columns: Row::WIDTH.min(product.columns - column),
                depth: PANEL_DEPTH.min(product.depth - step),
                a: from(product.a, 0, step),
                b: from(product.b, step, column),
                start: start.present().map_or(start, |start| from(start, 0, column)),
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
                    tile::<Row, TILE_ROWS>(&panel, row);
                }
                for row in whole..panel.rows {
                    tile::<Row, 1>(&panel, row);
                }
            }
        }
    }
}

/// A rough count of cycles: whole tiles of arithmetic, and elements that move one at a time.
fn cost(product: &Product, width: usize) -> usize {
    let Product { rows, columns, depth, b, out, .. } = *product;
    let singly = |matrix: Matrix, lines: usize| if matrix.column_stride == 1 { 0 } else { lines };
    let arithmetic = rows.saturating_mul(depth).saturating_mul(columns.div_ceil(width));
    let moves = singly(b, depth).saturating_add(singly(out, rows)).saturating_mul(columns);
    arithmetic.saturating_add(moves)
}

/// Copies the panel's `b` to `copy`, which has room for it, as whole rows padded with zeros.
#[inline(always)]
unsafe fn copy_panel<Row: TileRow>(panel: &Product, copy: *mut Row) -> Matrix {
    for step in 0..panel.depth {
        // SAFETY: the row exists in both.
        unsafe { copy_row(panel.b, step, panel.columns, copy.add(step)) };
    }
    Matrix { data: copy.cast(), row_stride: Row::WIDTH as isize, column_stride: 1 }
}

/// Copies `columns` elements of a row to a whole `Row` at `copy`, padded with zeros.
#[inline(always)]
unsafe fn copy_row<Row: TileRow>(matrix: Matrix, row: usize, columns: usize, copy: *mut Row) {
    // SAFETY: the caller vouches for both rows.
    unsafe {
        if columns == Row::WIDTH && matrix.column_stride == 1 {
            return copy.write(matrix.at(row, 0).cast::<Row>().read_unaligned());
        }
        copy.write(Row::zero());
        for column in 0..columns {
            *copy.cast::<f32>().add(column) = *matrix.at(row, column);
        }
    }
}

/// Computes `ROWS` rows of a panel whose `b` has whole rows of consecutive elements.
#[inline(always)]
unsafe fn tile<Row: TileRow, const ROWS: usize>(panel: &Product, first_row: usize) {
    let Product { columns, depth, a, b, start, out, .. } = *panel;
    let mut sums = [Row::zero(); ROWS];
    // SAFETY: the rows are in range, and a row is moved whole only if it has every column.
    unsafe {
        if let Some(start) = start.present() {
            // Only a copy is addressed by column, so that the sums can stay in registers.
            let mut staged = sums;
            for (row, staged) in staged.iter_mut().enumerate() {
                copy_row(start, first_row + row, columns, staged);
            }
            sums = staged;
        }
        for step in 0..depth {
            let right = b.at(step, 0).cast::<Row>().read_unaligned();
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = sum.add_multiple(*a.at(first_row + row, step), right);
            }
        }
        if columns == Row::WIDTH && out.column_stride == 1 {
            for (row, &sum) in sums.iter().enumerate() {
                out.at(first_row + row, 0).cast::<Row>().write_unaligned(sum);
            }
            return;
        }
        for (row, staged) in { sums }.iter().enumerate() {
            for column in 0..columns {
                *out.at(first_row + row, column) = *core::ptr::from_ref(staged).cast::<f32>().add(column);
            }
        }
    }
}
