//! Products of a few consecutive vectors with a matrix whose lines run along the depth. The general product takes any
//! strides, and so spends longer finding a short line than summing it.

use super::matmul;
use crate::kernel::arguments::product::{Matrix, Product};
use core::arch::asm;

const LINES: usize = 4;

#[inline(always)]
pub(super) unsafe fn multiply(product: &mut Product) {
    // SAFETY: the two share the caller's product out.
    unsafe {
        take_whole_groups(product);
        if product.columns != 0 {
            matmul::multiply(product);
        }
    }
}

/// Leaves in `product` the columns that it has not computed.
#[inline(never)]
unsafe fn take_whole_groups(product: &mut Product) {
    let Product { rows, columns, a, b, start, out, .. } = *product;
    let is_consecutive = [a.column_stride, b.row_stride, out.column_stride].iter().all(|&stride| stride == 1)
        && (start.data.is_null() || start.column_stride == 1);
    if !is_consecutive || rows >= LINES || columns < LINES {
        return;
    }
    // SAFETY: the rows exist, and the strides are as it needs them.
    (0..rows).for_each(|row| unsafe { lines(product, row) });
    product.columns %= LINES;
    let rest = |matrix: Matrix| Matrix { data: matrix.at(0, columns - columns % LINES), ..matrix };
    (product.b, product.start, product.out) = (rest(b), start.present().map_or(start, rest), rest(out));
}

/// One row of the result, four columns at a time. There are at least four.
#[inline(always)]
unsafe fn lines(product: &Product, row: usize) {
    let start = product.start.present().map_or(core::ptr::null_mut(), |start| start.at(row, 0));
    // SAFETY: it reads `depth` values of the vector and of each line, and writes a sum for each line.
    unsafe {
        asm!(
            // Two lines take turns, so that no result is needed by the very next instruction.
            ".macro term upper, lower, factor, upper_sum, lower_sum",
            r"vmul.f32 \upper, \upper, \factor; vmul.f32 \lower, \lower, \factor",
            r"vadd.f32 \upper_sum, \upper_sum, \upper; vadd.f32 \lower_sum, \lower_sum, \lower",
            ".endm",
            ".macro pair count, upper_end, lower_end, upper, lower, sums:vararg",
            r"vldmia \upper!, {{s12-\upper_end}}; vldmia \lower!, {{s20-\lower_end}}",
            r"term s12, s20, s4, \sums",
            r".if \count > 1; term s13, s21, s5, \sums; .endif",
            r".if \count > 2; term s14, s22, s6, \sums; term s15, s23, s7, \sums; .endif",
            r".if \count > 4; term s16, s24, s8, \sums; term s17, s25, s9, \sums",
            r"term s18, s26, s10, \sums; term s19, s27, s11, \sums; .endif",
            ".endm",
            ".macro terms count, vector_end, upper_end, lower_end",
            r"vldmia {vector}!, {{s4-\vector_end}}",
            r"pair \count, \upper_end, \lower_end, {first}, {second}, s0, s1",
            r"pair \count, \upper_end, \lower_end, {third}, {fourth}, s2, s3",
            ".endm",
            "2: add {second}, {first}, {step}; add {third}, {second}, {step}; add {fourth}, {third}, {step}",
            "cmp {start}, #0; itee ne; vldmiane {start}!, {{s0-s3}}",
            "vmoveq d0, {start}, {start}; vmoveq d1, {start}, {start}",
            "lsrs {turns}, {depth}, #3; beq 4f",
            "3: terms 8, s11, s19, s27",
            "subs {turns}, #1; bne 3b",
            "tst {depth}, #7; beq 7f",
            "4: tst {depth}, #4; beq 5f",
            "terms 4, s7, s15, s23",
            "5: tst {depth}, #2; beq 6f",
            "terms 2, s5, s13, s21",
            "6: tst {depth}, #1; beq 7f",
            "terms 1, s4, s12, s20",
            "7: vstmia {out}!, {{s0-s3}}",
            "sub {vector}, {vector}, {depth}, lsl #2",
            "sub {first}, {fourth}, {depth}, lsl #2; add {first}, {step}",
            "subs {groups}, #1; bne 2b",
            ".purgem term; .purgem pair; .purgem terms",
            first = inout(reg) product.b.data => _, second = out(reg) _, third = out(reg) _, fourth = out(reg) _,
            step = in(reg) product.b.column_stride << 2, vector = inout(reg) product.a.at(row, 0) => _,
            start = inout(reg) start => _, out = inout(reg) product.out.at(row, 0) => _,
            depth = in(reg) product.depth, turns = out(reg) _, groups = inout(reg) product.columns / LINES => _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
            out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _, out("d13") _,
            options(nostack),
        );
    }
}
