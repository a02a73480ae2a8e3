//! Arranges a contraction's axes for speed, and hands it to the kernel that suits it.
//!
//! # Safety
//! Every element that the axes reach is valid, and the result overlaps nothing else.

use crate::kernel::arch::{Core, Native};
use crate::kernel::arguments::contraction::{Axis, Contraction, FILTER, OUT, SOURCE, START};
use crate::kernel::arguments::product::{Matrix, Product};
use crate::kernel::arguments::strip::Strip;
use crate::kernel::image::{repeat, step, times};
use crate::kernel::matmul::multiply;

/// With fewer columns in a line, the matrix product's edges cost more than its tiles save.
const PRODUCT_COLUMNS: usize = 16;

impl Contraction {
    /// Computes the result at each place along `copies`, which is not empty. It first rearranges the axes
    /// for speed, in the same way on every core.
    #[inline(always)]
    pub unsafe fn compute(&mut self, copies: &Axis) {
        lengthen_first(&mut self.columns);
        lengthen_first(&mut self.depth);
        let line_length = self.columns[0].count;
        let is_product = self.rows.steps[SOURCE] == 0
            && self.depth[1].count * self.depth[2].count == 1
            && line_length >= PRODUCT_COLUMNS;
        if is_product {
            self.columns[0].count = 1;
        } else if self.rows.count == 1 {
            core::mem::swap(&mut self.rows, &mut self.columns[0]);
        }
        nest(&mut self.columns);
        nest(&mut self.depth);
        repeat(copies.count, || {
            // SAFETY: the axes reach the same elements as before.
            unsafe { if is_product { self.as_products(line_length) } else { Native::contract(self) } };
            for (first, step) in self.first.iter_mut().zip(&copies.steps) {
                *first = first.wrapping_byte_offset(*step);
            }
        });
    }

    /// For a depth of one axis, as in a pointwise layer. Each column stands for a line of `line_length`.
    #[inline(never)]
    unsafe fn as_products(&self, line_length: usize) {
        let Self { rows, columns: [line, ..], depth: [depth, ..], first } = self;
        let matrix = |data, operand: usize, down: &Axis, across: &Axis| Matrix {
            data,
            row_stride: down.steps[operand] >> step(1).ilog2(),
            column_stride: across.steps[operand] >> step(1).ilog2(),
        };
        let mut strip = Strip::new(self);
        while strip.advance(self, 1) {
            let product = Product {
                rows: rows.count,
                columns: line_length,
                depth: depth.count,
                a: matrix(first[FILTER], FILTER, rows, depth),
                b: matrix(strip.sources[0], SOURCE, depth, line),
                start: Some(matrix(first[START], START, rows, line)),
                out: matrix(strip.outs[0], OUT, rows, line),
            };
            // SAFETY: it is part of this contraction.
            unsafe { multiply(&product) };
        }
    }
}

/// Joins the first two axes if one continues the other, and then puts the longest first. An empty axis
/// empties the last, so that kernels test only that.
#[inline(never)]
fn lengthen_first([inner, middle, outer]: &mut [Axis; 3]) {
    if inner.count == 0 || middle.count == 0 || outer.count == 0 {
        outer.count = 0;
        return;
    }
    if inner.steps.iter().zip(&middle.steps).all(|(&inside, &around)| around == times(inner.count, inside)) {
        (inner.count, middle.count) = (inner.count * middle.count, 1);
    }
    let longest = if outer.count > middle.count { outer } else { middle };
    if longest.count > inner.count {
        core::mem::swap(longest, inner);
    }
}

/// Turns each step into what a turn of its loop adds, beyond what the loops inside it have added.
#[inline(never)]
fn nest([inner, middle, outer]: &mut [Axis; 3]) {
    for operand in SOURCE..START {
        outer.steps[operand] = outer.steps[operand].wrapping_sub(times(middle.count, middle.steps[operand]));
        middle.steps[operand] = middle.steps[operand].wrapping_sub(times(inner.count, inner.steps[operand]));
    }
}
