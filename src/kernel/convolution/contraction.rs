//! Arranges a contraction's axes for speed, and hands it to the kernel that suits it.
//!
//! # Safety
//! Every element that the axes reach is valid, and the result overlaps nothing else.

use super::runs::Run;
use crate::kernel::arch::{Core, Native};
use crate::kernel::arguments::contraction::{Axis, Contraction, FILTER, OUT, SOURCE, START, Span};
use crate::kernel::arguments::product::{Matrix, Product};
use crate::kernel::arguments::strip::Strip;
use crate::kernel::image::{repeat, step, times};
use crate::kernel::matmul::multiply;

/// With fewer columns in a line, the matrix product's edges cost more than its tiles save.
const PRODUCT_COLUMNS: usize = 16;

impl Contraction {
    /// Computes the rectangle where two runs cross, at each place along `copies`, which is not empty. It arranges
    /// the axes for speed, in the same way on every core.
    #[inline(always)]
    pub(super) unsafe fn compute(
        first: [*mut f32; 4],
        rows: &Axis,
        [across, down]: [&Run; 2],
        [columns, depth]: &[Span; 2],
        copies: &Axis,
    ) {
        let this = &mut Self {
            depth: arrange(&across.taps, &down.taps, depth),
            rows: *rows,
            first,
            columns: arrange(&across.results, &down.results, columns),
        };
        let line = this.columns[0];
        let is_product = this.rows.steps[SOURCE] == 0
            && this.depth[1].count * this.depth[2].count == 1
            && line.count >= PRODUCT_COLUMNS;
        if is_product || this.rows.count == 1 {
            // Each column then stands for a whole line.
            this.columns[0] = Span { count: 1, ..line.whole() };
            if !is_product {
                this.rows = Axis { count: line.count, steps: [line.source_step, 0, line.other_step, 0] };
            }
        }
        repeat(copies.count, || {
            // SAFETY: the axes reach the same elements as before.
            unsafe { if is_product { this.as_products(&line) } else { Native::contract(this) } };
            let moved = |operand: usize| this.first[operand].wrapping_byte_offset(copies.steps[operand]);
            this.first = [moved(SOURCE), moved(FILTER), moved(OUT), moved(START)];
        });
    }

    /// For a depth of one axis, as in a pointwise layer. Each column stands for a `line`.
    #[inline(never)]
    unsafe fn as_products(&self, line: &Span) {
        let Self { rows, depth: [depth, ..], first, .. } = self;
        let matrix = |data, down: isize, across: isize| Matrix {
            data,
            row_stride: down >> step(1).ilog2(),
            column_stride: across >> step(1).ilog2(),
        };
        let mut strip = Strip::new(self);
        while strip.advance(self, 1) {
            let product = Product {
                rows: rows.count,
                columns: line.count,
                depth: depth.count,
                a: matrix(first[FILTER], rows.steps[FILTER], depth.other_step),
                b: matrix(strip.sources[0], depth.source_step, line.source_step),
                start: matrix(first[START], rows.steps[START], 0),
                out: matrix(strip.outs[0], rows.steps[OUT], line.other_step),
            };
            // SAFETY: it is part of this contraction.
            unsafe { multiply(&product) };
        }
    }
}

impl Span {
    /// With steps that go its whole length.
    #[inline(always)]
    fn whole(self) -> Self {
        let Self { count, source_step, other_step } = self;
        Self { count, source_step: times(count, source_step), other_step: times(count, other_step) }
    }

    /// With the steps that a turn of its loop adds, beyond what the loop `inside` it has added.
    #[inline(always)]
    fn around(self, inside: Self) -> Self {
        Self {
            count: self.count,
            source_step: self.source_step.wrapping_sub(inside.whole().source_step),
            other_step: self.other_step.wrapping_sub(inside.whole().other_step),
        }
    }
}

/// Makes a box of three axes. It joins the first two if one continues the other, and then puts the longest first.
/// An empty axis empties the last, so that kernels test only that.
#[inline(never)]
fn arrange(inner: &Span, middle: &Span, outer: &Span) -> [Span; 3] {
    let (mut inner, mut middle, mut outer) = (*inner, *middle, *outer);
    let gap = middle.around(inner);
    if gap.source_step | gap.other_step == 0 {
        (inner.count, middle.count) = (inner.count * middle.count, 1);
    }
    if inner.count == 0 || middle.count == 0 || outer.count == 0 {
        outer.count = 0;
    } else if outer.count > middle.count {
        if outer.count > inner.count {
            (inner, outer) = (outer, inner);
        }
    } else if middle.count > inner.count {
        (inner, middle) = (middle, inner);
    }
    [inner, middle.around(inner), outer.around(middle)]
}
