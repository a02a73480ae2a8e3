//! Cortex-M cores with a scalar FPU: M4, M7, M33, and M55 without Helium.
//!
//! These kernels give the portable bits. A separate multiply and add is also quicker here than a fused one.
//! Stable Rust cannot pass operands in the registers of a single-precision FPU, only declare them clobbered,
//! so floats enter and leave `asm!` in integer registers.

use core::arch::asm;

use super::formulas::apply;
use super::lanes::{Four, LAST_NEGATIVE, Two};
use super::{Core, formulas, portable};
use crate::kernel::arguments::contraction::Contraction;
use crate::kernel::arguments::product::{Batch, Product};
use crate::kernel::arguments::squares::Squares;
use crate::kernel::arguments::update::Update;
use crate::kernel::strided::Row;

mod contraction;
mod matmul;
mod rows;
mod small;
mod updates;
mod vectors;

pub(crate) struct CortexM;

/// An element-wise kernel. `$step` finds an element of `a` in `\a` and one of `b` in `\b`, and leaves the result
/// in `\a`.
macro_rules! binary {
    ($name:ident, $formula:ident, $step:literal) => {
        unsafe fn $name(count: usize, mut a: *const f32, mut b: *const f32, mut out: *mut f32) {
            // SAFETY: the two loops cover `count` elements, and read each before they write it.
            unsafe {
                if count >= 16 {
                    asm!(
                        ".macro lane a, b",
                        $step,
                        ".endm",
                        "2: .rept 2",
                        "vldmia {a}!, {{s0-s7}}",
                        "vldmia {b}!, {{s8-s15}}",
                        "lane s0, s8; lane s1, s9; lane s2, s10; lane s3, s11",
                        "lane s4, s12; lane s5, s13; lane s6, s14; lane s7, s15",
                        "vstmia {out}!, {{s0-s7}}",
                        ".endr",
                        "subs {turns}, #1",
                        "bne 2b",
                        ".purgem lane",
                        a = inout(reg) a, b = inout(reg) b, out = inout(reg) out,
                        turns = inout(reg) count / 16 => _,
                        out("d0") _, out("d1") _, out("d2") _, out("d3") _,
                        out("d4") _, out("d5") _, out("d6") _, out("d7") _,
                        options(nostack),
                    );
                }
                apply::<f32>(count % 16, formulas::$formula { a, b, out });
            }
        }
    };
}

/// A kernel that sums in `Core::block_sum`'s order. `$load` leaves the next eight terms in s8 to s15.
macro_rules! reduction {
    ($name:ident($($input:ident),*), $term:ident, [$($load:literal),*] $(, $($operand:tt)*)?) => {
        #[inline(never)]
        unsafe fn $name(count: usize, $(mut $input: *const f32),*) -> f32 {
            let mut total = 0.0;
            // SAFETY: the two loops read `count` elements between them.
            unsafe {
                if count >= 8 {
                    asm!(
                        r".irp pair, d0, d1, d2, d3; vmov \pair, {total}, {total}; .endr",
                        "2:",
                        $($load,)*
                        "vadd.f32 s0, s0, s8; vadd.f32 s1, s1, s9; vadd.f32 s2, s2, s10; vadd.f32 s3, s3, s11",
                        "vadd.f32 s4, s4, s12; vadd.f32 s5, s5, s13; vadd.f32 s6, s6, s14; vadd.f32 s7, s7, s15",
                        "subs {turns}, #1",
                        "bne 2b",
                        "vadd.f32 s0, s0, s4; vadd.f32 s2, s2, s6; vadd.f32 s1, s1, s5; vadd.f32 s3, s3, s7",
                        "vadd.f32 s0, s0, s2; vadd.f32 s1, s1, s3; vadd.f32 s0, s0, s1",
                        "vmov {total}, s0",
                        total = inout(reg) total,
                        turns = inout(reg) count / 8 => _,
                        $($input = inout(reg) $input,)*
                        $($($operand)*,)?
                        out("d0") _, out("d1") _, out("d2") _, out("d3") _,
                        out("d4") _, out("d5") _, out("d6") _, out("d7") _,
                        options(nostack, readonly),
                    );
                }
                portable::add_in_order(total, 0..count % 8, formulas::$term($($input),*))
            }
        }
    };
}

impl Core for CortexM {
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
    unsafe fn multiply_vectors(product: &mut Product) {
        // SAFETY: the caller vouches for the product's matrices.
        unsafe { vectors::multiply(product) }
    }

    #[inline(always)]
    unsafe fn multiply_small(batch: &Batch) -> bool {
        // SAFETY: the caller vouches for the matrices of each product.
        unsafe { small::multiply(batch) }
    }

    #[inline(always)]
    unsafe fn contract(contraction: &Contraction) {
        // SAFETY: the caller vouches for every address that the contraction walks.
        unsafe { contraction::contract(contraction) }
    }

    #[inline(always)]
    unsafe fn max_of_squares(squares: &mut Squares) {
        let gap = squares.share.expose_provenance().wrapping_sub(squares.corner.addr());
        // SAFETY: it reads `count` squares, and writes a result or one share of each.
        unsafe {
            asm!(
                ".macro square",
                "add {best}, {corner}, {across}; add {below}, {corner}, {down}; add {last}, {below}, {across}",
                "vldr s0, [{corner}]; vldr s1, [{best}]; vldr s2, [{below}]; vldr s3, [{last}]",
                ".endm",
                ".macro against value",
                r"vcmp.f32 \value, s0; vmrs APSR_nzcv, fpscr; bvs 5f",
                ".endm",
                "cmp {gap}, #0; bne 3f",
                "2: square",
                "against s1; it gt; vmovgt.f32 s0, s1",
                // This takes a NaN too, which the next comparison finds.
                "vcmp.f32 s2, s0; vmrs APSR_nzcv, fpscr; it hi; vmovhi.f32 s0, s2",
                "against s3; it gt; vmovgt.f32 s0, s3",
                "add {corner}, {corner_step}; vstr s0, [{result}]",
                "add {result}, {result_step}; subs {count}, #1; bne 2b",
                "b 5f",
                "3: square",
                "against s1; ite gt; vmovgt.f32 s0, s1; movle {best}, {corner}",
                "against s2; itt gt; vmovgt.f32 s0, s2; movgt {best}, {below}",
                "against s3; it gt; movgt {best}, {last}",
                "add {corner}, {corner_step}; add {best}, {gap}",
                "vldr s0, [{best}]; vldr s1, [{result}]; vadd.f32 s0, s0, s1",
                "add {result}, {result_step}; subs {count}, #1",
                "vstr s0, [{best}]; bne 3b",
                ".purgem square; .purgem against",
                "5:",
                count = inout(reg) squares.count, corner = inout(reg) squares.corner,
                result = inout(reg) squares.result, gap = in(reg) gap,
                across = in(reg) squares.across, down = in(reg) squares.down,
                corner_step = in(reg) squares.corner_step, result_step = in(reg) squares.result_step,
                best = out(reg) _, below = out(reg) _, last = out(reg) _,
                out("d0") _, out("d1") _,
                options(nostack),
            );
        }
        squares.share = squares.share.with_addr(squares.corner.addr().wrapping_add(gap));
    }

    binary!(add, Add, r"vadd.f32 \a, \a, \b");
    binary!(sub, Sub, r"vsub.f32 \a, \a, \b");
    binary!(mul, Mul, r"vmul.f32 \a, \a, \b");

    #[inline(always)]
    unsafe fn add_blocks(row: &mut Row) {
        // SAFETY: the caller vouches for the row's f32 elements.
        unsafe { rows::add(row) }
    }

    #[inline(always)]
    unsafe fn sub_blocks(row: &mut Row) {
        // SAFETY: the caller vouches for the row's f32 elements.
        unsafe { rows::sub(row) }
    }

    #[inline(always)]
    unsafe fn mul_blocks(row: &mut Row) {
        // SAFETY: the caller vouches for the row's f32 elements.
        unsafe { rows::mul(row) }
    }

    #[inline(always)]
    unsafe fn sub_band<const WIDTH: usize, const BY_ROW: bool>(column: &mut Row) {
        // SAFETY: the caller vouches for the band's f32 elements.
        unsafe { rows::sub_band::<WIDTH, BY_ROW>(column) }
    }

    #[inline(always)]
    unsafe fn mul_band<const WIDTH: usize, const BY_ROW: bool>(column: &mut Row) {
        // SAFETY: the caller vouches for the band's f32 elements.
        unsafe { rows::mul_band::<WIDTH, BY_ROW>(column) }
    }

    /// The compiler would test the sign, which takes two instructions more.
    #[inline(always)]
    fn zero_if_negative(mut value: i32, sign: i32) -> i32 {
        // SAFETY: it uses only the registers that it names.
        unsafe {
            asm!(
                "bic {0}, {0}, {1}, asr #31", inout(reg) value, in(reg) sign,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        value
    }

    #[inline(always)]
    unsafe fn sum_of_sixteen_apart(x: *const f32, step: isize) -> f32 {
        // SAFETY: the caller vouches for the sixteen.
        unsafe { rows::sum_of_sixteen(x, step) }
    }

    reduction!(block_sum(x), Element, ["vldmia {x}!, {{s8-s15}}"]);
    reduction!(
        block_dot(a, b),
        ElementProduct,
        [
            "vldmia {a}!, {{s8-s15}}",
            "vldmia {b}!, {{s16-s23}}",
            "vmul.f32 s8, s8, s16; vmul.f32 s9, s9, s17; vmul.f32 s10, s10, s18; vmul.f32 s11, s11, s19",
            "vmul.f32 s12, s12, s20; vmul.f32 s13, s13, s21; vmul.f32 s14, s14, s22; vmul.f32 s15, s15, s23"
        ],
        out("d8") _, out("d9") _, out("d10") _, out("d11") _
    );

    unsafe fn sum_rows(count: usize, rows: usize, x: *const f32, stride: isize, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of `out` and of each row.
        unsafe { apply::<Four>(count, formulas::SumRows { rows, x, stride, out }) };
    }

    unsafe fn relu(count: usize, mut x: *const f32, mut out: *mut f32) {
        // SAFETY: the two loops cover `count` elements, and read each before they write it.
        unsafe {
            asm!(
                "b 3f",
                "2: ldm {x}!, {{r2-r5}}",
                r".irp value, r2, r3, r4, r5; cmp \value, {negative}; it le; movle \value, #0; .endr",
                "stm {out}!, {{r2-r5}}",
                "3: subs {turns}, #1; bhs 2b",
                x = inout(reg) x, out = inout(reg) out, turns = inout(reg) count / 4 => _,
                negative = in(reg) LAST_NEGATIVE,
                out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                options(nostack),
            );
            apply::<f32>(count % 4, formulas::Relu { x, out });
        }
    }

    unsafe fn relu_gradient(count: usize, mut y: *const f32, mut gradient: *const f32, mut out: *mut f32) {
        // SAFETY: the two loops cover `count` elements, and read each before they write it.
        unsafe {
            asm!(
                ".macro gate value, y",
                r"cmp \y, #0; it ne; movne \y, \value",
                ".endm",
                "b 3f",
                "2: ldm {y}!, {{r2-r5}}; ldm {gradient}!, {{r8-r11}}",
                "gate r8, r2; gate r9, r3; gate r10, r4; gate r11, r5",
                "stm {out}!, {{r2-r5}}",
                "3: subs {turns}, #1; bhs 2b",
                ".purgem gate",
                y = inout(reg) y, gradient = inout(reg) gradient, out = inout(reg) out,
                turns = inout(reg) count / 4 => _,
                out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                out("r8") _, out("r9") _, out("r10") _, out("r11") _,
                options(nostack),
            );
            apply::<f32>(count % 4, formulas::ReluGradient { y, gradient, out });
        }
    }

    unsafe fn exp(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { apply::<Two<f32>>(count, formulas::Exp { x, out }) };
    }

    unsafe fn sigmoid(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { apply::<Two<f32>>(count, formulas::Sigmoid { x, out }) };
    }

    #[inline(always)]
    unsafe fn descend(count: usize, step: f32, gradient: *const f32, weight: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { updates::descend(count, step, gradient, weight) }
    }

    #[inline(always)]
    unsafe fn sgd(count: usize, update: &Update, gradient: *const f32, weight: *mut f32) -> bool {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { updates::sgd(count, update, gradient, weight) }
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

    unsafe fn transpose(
        rows: usize,
        columns: usize,
        source: *const u32,
        source_stride: isize,
        out: *mut u32,
        out_stride: isize,
    ) {
        // SAFETY: the caller vouches for both matrices, which are apart.
        unsafe {
            portable::transpose([rows, columns], (source, source_stride), (out, out_stride), transpose_band)
        }
    }
}

/// As `portable::transpose_band`, four rows a turn.
#[inline(always)]
unsafe fn transpose_band(rows: usize, lines: [*const u32; 4], out: *mut u32, out_stride: isize) {
    // SAFETY: the two loops move `rows` rows between them.
    unsafe {
        asm!(
            ".macro row",
            "ldr {w}, [{0}], #4; ldr {x}, [{1}], #4; ldr {y}, [{2}], #4; ldr {z}, [{3}], #4",
            "str {w}, [{out}]; str {x}, [{out}, #4]; str {y}, [{out}, #8]; str {z}, [{out}, #12]",
            "add {out}, {out}, {stride}, lsl #2",
            ".endm",
            "b 3f",
            "2: row; row; row; row",
            "3: subs {rows}, #4; bhs 2b",
            "adds {rows}, #4; beq 5f",
            "4: row; subs {rows}, #1; bne 4b",
            "5:",
            ".purgem row",
            inout(reg) lines[0] => _, inout(reg) lines[1] => _, inout(reg) lines[2] => _, inout(reg) lines[3] => _,
            out = inout(reg) out => _, stride = in(reg) out_stride, rows = inout(reg) rows => _,
            w = out(reg) _, x = out(reg) _, y = out(reg) _, z = out(reg) _,
            options(nostack),
        );
    }
}
