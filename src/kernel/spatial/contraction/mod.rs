//! A matrix product whose columns and depth are each a box of three axes, so that it reads the windows of
//! an image where they lie.
//!
//! # Safety
//! Every element that the axes reach is valid, and the result overlaps nothing else.

use super::image::{Vector, advance};
use crate::kernel::matmul::{Matrix, Product, multiply};

#[cfg(not(kernels = "portable"))]
mod strips;

cfg_select! {
    kernels = "cortex_m4" => {
        mod cortex_m4;
        mod loops;
        use cortex_m4::contract;
    }
    kernels = "helium" => {
        mod helium;
        mod loops;
        use helium::contract;
    }
    any(kernels = "avx2", kernels = "neon") => {
        mod host;
        mod portable;
        use host::contract;
    }
    _ => {
        mod portable;
        use portable::contract;
    }
}

/// The operands, as indices.
pub(super) const SOURCE: usize = 0;
pub(super) const FILTER: usize = 1;
pub(super) const OUT: usize = 2;

#[derive(Clone, Copy, Default)]
pub(super) struct Axis {
    pub count: usize,
    /// In elements, for each operand.
    pub strides: [isize; 3],
}

impl Axis {
    #[inline(always)]
    fn at(&self, first: *mut f32, operand: usize, index: usize) -> *mut f32 {
        advance(first, index, self.strides[operand])
    }
}

/// `out = start + Σ filter × source` at each row and column, summed over the depth in row-major order and
/// rounded as the matrix product is. Only the depth may be empty.
pub(super) struct Contraction {
    /// Each operand's first element.
    pub first: [*mut f32; 3],
    /// A value for each row.
    pub start: Vector,
    /// Tiles are quickest when all rows share the source.
    pub rows: Axis,
    /// The filter does not move along these.
    pub columns: [Axis; 3],
    /// The result does not move along these.
    pub depth: [Axis; 3],
}

impl Contraction {
    /// Rearranges the axes for speed, in the same way on every core, and computes the result.
    #[inline(never)]
    pub unsafe fn compute(&mut self) {
        lengthen_last(&mut self.columns);
        lengthen_last(&mut self.depth);
        let is_product = self.rows.strides[SOURCE] == 0 && self.depth[0].count * self.depth[1].count == 1;
        // SAFETY: the axes reach the same elements as before.
        unsafe {
            if is_product && self.columns[2].count >= PRODUCT_COLUMNS {
                return self.as_products();
            }
            if self.rows.count == 1 {
                core::mem::swap(&mut self.rows, &mut self.columns[2]);
                self.start.stride = 0;
            }
            contract(self);
        }
    }

    /// For a depth of one axis, as in a pointwise layer.
    #[inline(always)]
    unsafe fn as_products(&self) {
        let Self { rows, columns: [.., columns], depth: [.., depth], start, .. } = self;
        let matrix = |data, operand: usize, down: &Axis, across: &Axis| Matrix {
            data,
            row_stride: down.strides[operand],
            column_stride: across.strides[operand],
        };
        self.each_line(|source, out| {
            let product = Product {
                rows: rows.count,
                columns: columns.count,
                depth: depth.count,
                a: matrix(self.first[FILTER], FILTER, rows, depth),
                b: matrix(source, SOURCE, depth, columns),
                start: Some(Matrix { data: start.data, row_stride: start.stride, column_stride: 0 }),
                out: matrix(out, OUT, rows, columns),
            };
            // SAFETY: it is part of this contraction.
            unsafe { multiply(&product) };
        });
    }

    /// Visits the source and the result at the start of each line of columns.
    #[inline(always)]
    fn each_line(&self, mut visit: impl FnMut(*mut f32, *mut f32)) {
        let [outer, middle, _] = &self.columns;
        for (plane, line) in (0..outer.count * middle.count).map(|number| {
            let plane = number / middle.count.max(1);
            (plane, number - plane * middle.count)
        }) {
            let at = |operand| middle.at(outer.at(self.first[operand], operand, plane), operand, line);
            visit(at(SOURCE), at(OUT));
        }
    }

    /// Visits the source and the result at each column.
    #[inline(always)]
    fn each_column(&self, mut visit: impl FnMut(*mut f32, *mut f32)) {
        let inner = &self.columns[2];
        self.each_line(|source, out| {
            (0..inner.count).for_each(|at| visit(inner.at(source, SOURCE, at), inner.at(out, OUT, at)));
        });
    }
}

/// With fewer columns in a line, the matrix product's edges cost more than its tiles save.
const PRODUCT_COLUMNS: usize = 16;

/// Joins the last two axes if one continues the other, and then puts the longest last. An empty axis
/// empties the first.
#[inline(never)]
fn lengthen_last([outer, middle, inner]: &mut [Axis; 3]) {
    let continues =
        |operand: usize| middle.strides[operand] == inner.strides[operand].wrapping_mul(inner.count as isize);
    if (0..3).all(continues) {
        (middle.count, inner.count) = (1, middle.count * inner.count);
    }
    if middle.count == 0 || inner.count == 0 || outer.count == 0 {
        outer.count = 0;
        return;
    }
    let longest = if outer.count > middle.count { outer } else { middle };
    if longest.count > inner.count {
        core::mem::swap(longest, inner);
    }
}
