//! Cortex-M cores with Helium floats: M52, M55 and M85.
//!
//! These kernels fuse multiplies with adds, sum in four lanes, and treat subnormal numbers as zero, so
//! their last bits differ from the portable ones. No loop is inlined, since `asm!` cannot declare that it
//! changes the predicate register.

use core::arch::asm;

use super::Core;
use super::lanes::LAST_NEGATIVE;
use crate::kernel::arguments::contraction::Contraction;
use crate::kernel::arguments::product::{Matrix, Product};
use crate::kernel::arguments::update::Update;
use matmul::four_rows;

pub(crate) struct Helium;

/// Runs `$step`, which handles four elements, until `$count` are done; the last turn is predicated.
/// `unrolled` first takes sixteen at a time. `$before` and `$after` run once. q0 to q3 are free to use.
macro_rules! vector_loop {
    (unrolled $count:expr, [$($before:literal),*], [$($step:literal),*], [$($after:literal),*], $($operand:tt)*) => {
        vector_loop!(
            $count,
            [$($before,)* "lsr lr, {count}, #4", "wls lr, lr, 3f", "2: .rept 4", $($step,)* ".endr",
                "le lr, 2b", "3: and {count}, {count}, #15"],
            [$($step),*],
            [$($after),*],
            $($operand)*
        )
    };
    ($count:expr, [$($before:literal),*], [$($step:literal),*], [$($after:literal),*], $($operand:tt)*) => {
        asm!(
            $($before,)* "wlstp.32 lr, {count}, 5f", "4:", $($step,)* "letp lr, 4b", "5:", $($after,)*
            count = inout(reg) $count => _,
            $($operand)*
            out("lr") _, out("q0") _, out("q1") _, out("q2") _, out("q3") _,
            options(nostack),
        )
    };
}

mod contraction;
mod fft;
mod functions;
mod matmul;
mod updates;

/// A kernel that finds its two inputs in q0 and q1, and leaves its result in q0.
macro_rules! binary {
    ($name:ident, $($step:literal),*) => {
        #[inline(never)]
        unsafe fn $name(count: usize, a: *const f32, b: *const f32, out: *mut f32) {
            // SAFETY: the loop covers `count` elements, and reads each before it writes it.
            unsafe {
                vector_loop!(
                    unrolled count, [],
                    ["vldrw.u32 q0, [{a}], #16", "vldrw.u32 q1, [{b}], #16", $($step,)* "vstrw.32 q0, [{out}], #16"],
                    [],
                    a = inout(reg) a => _, b = inout(reg) b => _, out = inout(reg) out => _,
                );
            }
        }
    };
}

/// A kernel that sums into the lanes of q0.
macro_rules! reduction {
    ($name:ident($($input:ident),*), $($step:literal),*) => {
        #[inline(never)]
        unsafe fn $name(count: usize, $($input: *const f32),*) -> f32 {
            let total;
            // SAFETY: the loop reads `count` elements.
            unsafe {
                vector_loop!(
                    unrolled count, ["vmov.i32 q0, #0"], [$($step),*],
                    ["vadd.f32 s0, s0, s2", "vadd.f32 s1, s1, s3", "vadd.f32 s0, s0, s1", "vmov {total}, s0"],
                    $($input = inout(reg) $input => _,)* total = lateout(reg) total,
                );
            }
            total
        }
    };
}

impl Core for Helium {
    #[inline(always)]
    fn sqrt(x: f32) -> f32 {
        super::arm_sqrt(x)
    }

    #[inline(always)]
    unsafe fn multiply(product: &Product) {
        // SAFETY: the caller vouches for the product's matrices.
        unsafe { matmul::multiply(product) }
    }

    #[inline(always)]
    unsafe fn contract(contraction: &Contraction) {
        // SAFETY: the caller vouches for every address that the contraction walks.
        unsafe { contraction::contract(contraction) }
    }

    #[inline(always)]
    unsafe fn fft_first_pass(
        points: usize,
        x: *const f32,
        window: Option<*const f32>,
        out: *mut f32,
    ) -> usize {
        // SAFETY: each holds `2 * points` floats, and `out` is apart from the others.
        unsafe { fft::first_pass(points, x, window, out) }
    }

    #[inline(always)]
    unsafe fn fft_pass(points: usize, length: usize, bins: *mut f32) {
        // SAFETY: there are `points` consecutive bins, which `4 * length` divides.
        unsafe { fft::pass(points, length, bins) }
    }

    #[inline(always)]
    unsafe fn fft_last_pass(points: usize, bins: *mut f32) {
        // SAFETY: there are `points` consecutive bins.
        unsafe { fft::last_pass(points, bins) }
    }

    binary!(add, "vadd.f32 q0, q0, q1");
    binary!(sub, "vsub.f32 q0, q0, q1");
    binary!(mul, "vmul.f32 q0, q0, q1");
    binary!(relu_gradient, "vpt.i32 ne, q0, zr", "vmovt q0, q1");
    reduction!(block_sum(x), "vldrw.u32 q1, [{x}], #16", "vadd.f32 q0, q0, q1");
    reduction!(
        block_dot(a, b),
        "vldrw.u32 q1, [{a}], #16",
        "vldrw.u32 q2, [{b}], #16",
        "vfma.f32 q0, q1, q2"
    );

    #[inline(always)]
    unsafe fn sum_of_sixteen(x: *const f32) -> f32 {
        let total;
        // SAFETY: it reads sixteen elements, and leaves the predicate register alone.
        unsafe {
            asm!(
                "vldrw.u32 q0, [{x}]; vldrw.u32 q1, [{x}, #32]; vadd.f32 q0, q0, q1",
                "vldrw.u32 q1, [{x}, #16]; vldrw.u32 q2, [{x}, #48]; vadd.f32 q1, q1, q2; vadd.f32 q0, q0, q1",
                "vadd.f32 s0, s0, s2; vadd.f32 s1, s1, s3; vadd.f32 s0, s0, s1; vmov {total}, s0",
                x = in(reg) x, total = lateout(reg) total, out("q0") _, out("q1") _, out("q2") _,
                options(nostack, readonly, preserves_flags),
            );
        }
        total
    }

    #[inline(never)]
    unsafe fn sum_rows(count: usize, rows: usize, x: *const f32, stride: isize, out: *mut f32) {
        // SAFETY: the loop covers `count` elements of `out` and of each row, and there is a row.
        unsafe {
            vector_loop!(
                count, [],
                [
                    "vmov.i32 q0, #0; mov {row}, {x}; mov {left}, {rows}",
                    "6: vldrw.u32 q1, [{row}]; add {row}, {row}, {stride}, lsl #2; vadd.f32 q0, q0, q1",
                    "subs {left}, #1; bne 6b",
                    "vstrw.32 q0, [{out}], #16; add {x}, #16"
                ],
                [],
                x = inout(reg) x => _, out = inout(reg) out => _, rows = in(reg) rows, stride = in(reg) stride,
                row = out(reg) _, left = out(reg) _,
            );
        }
    }

    #[inline(never)]
    unsafe fn relu(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the loop covers `count` elements, and reads each before it writes it.
        unsafe {
            vector_loop!(
                count, [],
                ["vldrw.u32 q0, [{x}], #16", "vpt.s32 le, q0, {negative}", "vmovt.i32 q0, #0", "vstrw.32 q0, [{out}], #16"],
                [],
                x = inout(reg) x => _, out = inout(reg) out => _, negative = in(reg) LAST_NEGATIVE,
            );
        }
    }

    #[inline(always)]
    unsafe fn exp(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { functions::exp(count, x, out) }
    }

    #[inline(always)]
    unsafe fn sigmoid(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { functions::sigmoid(count, x, out) }
    }

    #[inline(always)]
    unsafe fn log(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { functions::log(count, x, out) }
    }

    #[inline(always)]
    unsafe fn sgd(count: usize, update: &Update, gradient: *const f32, weight: *mut f32) -> bool {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { updates::sgd(count, update, gradient, weight) }
    }

    #[inline(always)]
    unsafe fn momentum(
        count: usize,
        update: &Update,
        gradient: *const f32,
        weight: *mut f32,
        velocity: *mut f32,
    ) -> bool {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { updates::momentum(count, update, gradient, weight, velocity) }
    }

    #[inline(always)]
    unsafe fn adam(
        count: usize,
        update: &Update,
        gradient: *const f32,
        weight: *mut f32,
        mean: *mut f32,
        square: *mut f32,
    ) -> bool {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { updates::adam(count, update, gradient, weight, [mean, square]) }
    }

    /// Gathers four rows of `out` at a time. Where fewer are left, the last is written again.
    #[inline(never)]
    unsafe fn transpose(
        rows: usize,
        columns: usize,
        source: *const u32,
        source_stride: isize,
        out: *mut u32,
        out_stride: isize,
    ) {
        let source = Matrix { data: source.cast_mut().cast(), row_stride: 1, column_stride: source_stride };
        let out = Matrix { data: out.cast(), row_stride: out_stride, column_stride: 1 };
        let mut row = 0;
        while row < rows {
            let (from, to) = (four_rows(source, row, 0, rows - row), four_rows(out, row, 0, rows - row));
            // SAFETY: the rows are in range, and the loop covers `columns` elements of each.
            unsafe {
                vector_loop!(
                    columns,
                    ["mov lr, #0; vidup.u32 q0, lr, #1; vmul.i32 q0, q0, {stride}; lsl {stride}, {stride}, #2"],
                    [
                        "vldrw.u32 q1, [{from0}, q0, uxtw #2]; vstrw.32 q1, [{to0}], #16",
                        "vldrw.u32 q1, [{from1}, q0, uxtw #2]; vstrw.32 q1, [{to1}], #16",
                        "vldrw.u32 q1, [{from2}, q0, uxtw #2]; vstrw.32 q1, [{to2}], #16",
                        "vldrw.u32 q1, [{from3}, q0, uxtw #2]; vadd.i32 q0, q0, {stride}; vstrw.32 q1, [{to3}], #16"
                    ],
                    [],
                    stride = inout(reg) source_stride => _,
                    from0 = in(reg) from[0], from1 = in(reg) from[1], from2 = in(reg) from[2], from3 = in(reg) from[3],
                    to0 = inout(reg) to[0] => _, to1 = inout(reg) to[1] => _,
                    to2 = inout(reg) to[2] => _, to3 = inout(reg) to[3] => _,
                );
            }
            row += 4;
        }
    }
}
