//! The hot kernels: portable ones, and a folder of replacements for each family of cores.
//!
//! `build.rs` names the family, and this is the one place that picks it. All give the portable bits, except Helium.
//!
//! # Safety
//! Each kernel has the contract of its namesake in `dense`, `matmul` or `signal::fft`, or of the type that it is given.

use super::arguments::contraction::Contraction;
use super::arguments::product::{Batch, Product};
use super::arguments::squares::Squares;
use super::arguments::update::Update;
use super::signal::fft::{self, Bins};
use super::strided::Row;
use formulas::Formula;
pub(super) use lanes::{Eight, Four, Lanes, Two, sum_in_halves};

mod formulas;
pub(super) mod int8;
mod lanes;
mod portable;
#[cfg(test)]
mod tests;
mod updates;

cfg_select! {
    kernels = "cortex_m" => {
        mod cortex_m;
        pub(super) use cortex_m::CortexM as Native;
    }
    kernels = "helium" => {
        mod helium;
        pub(super) use helium::Helium as Native;
    }
    any(kernels = "avx2", kernels = "neon") => {
        mod simd;
        pub(super) use simd::Simd as Native;
    }
    _ => {
        pub(super) use Portable as Native;
    }
}

pub(crate) const GIVES_PORTABLE_BITS: bool = cfg!(not(kernels = "helium"));

/// The kernels that every other family is tested against.
#[cfg(any(test, kernels = "portable"))]
pub(super) struct Portable;

#[cfg(any(test, kernels = "portable"))]
impl Core for Portable {}

#[cfg(any(kernels = "cortex_m", kernels = "helium"))]
#[inline(always)]
fn arm_sqrt(x: f32) -> f32 {
    let root;
    // SAFETY: it uses only the registers that it names.
    unsafe {
        core::arch::asm!(
            "vmov s0, {0}; vsqrt.f32 s0, s0; vmov {0}, s0",
            inout(reg) x => root, out("s0") _,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    root
}

/// A family's kernels. The defaults are the portable ones.
pub(super) trait Core {
    fn sqrt(x: f32) -> f32 {
        libm::sqrtf(x)
    }

    unsafe fn multiply(product: &Product) {
        // SAFETY: the caller vouches for the product's matrices.
        unsafe { portable::multiply(product) }
    }

    /// Gives false, and does nothing, if it has nothing quicker than `multiply` for each.
    #[inline(always)]
    unsafe fn multiply_small(_: &Batch) -> bool {
        false
    }

    #[inline(always)]
    unsafe fn multiply_vectors(product: &mut Product) {
        // SAFETY: the caller vouches for the product's matrices.
        unsafe { Self::multiply(product) }
    }

    #[inline(always)]
    unsafe fn contract(contraction: &Contraction) {
        // SAFETY: the caller vouches for every address that the contraction walks.
        unsafe { portable::contraction::contract(contraction) }
    }

    /// Takes each window off `squares` as it does it. It stops at the first that holds a NaN.
    #[inline(always)]
    unsafe fn max_of_squares(squares: &mut Squares) {
        // SAFETY: the caller vouches for each window and its result.
        unsafe { portable::max_of_squares(squares) }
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
            portable::transpose(
                [rows, columns],
                (source, source_stride),
                (out, out_stride),
                portable::transpose_band,
            )
        }
    }

    /// Sums whole groups of eight in eight lanes, adds the lanes in halves, then adds the rest in order.
    #[inline(never)]
    unsafe fn block_sum(count: usize, x: *const f32) -> f32 {
        // SAFETY: the caller vouches for `count` elements.
        unsafe { portable::total(count, formulas::Element(x)) }
    }

    /// Sums the products in `block_sum`'s order.
    #[inline(never)]
    unsafe fn block_dot(count: usize, a: *const f32, b: *const f32) -> f32 {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { portable::total(count, formulas::ElementProduct(a, b)) }
    }

    /// Adds them in halves.
    #[inline(always)]
    #[cfg_attr(kernels = "cortex_m", allow(dead_code, reason = "one loop serves every step there"))]
    unsafe fn sum_of_sixteen(x: *const f32) -> f32 {
        // SAFETY: the caller vouches for the sixteen.
        unsafe { Two::<Eight>::load(x) }.add_halves().add_halves().add_halves().add_halves()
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
        unsafe { fft::pass(points, length, Bins::dense(bins)) }
    }

    #[inline(always)]
    unsafe fn fft_last_pass(points: usize, bins: *mut f32) {
        // SAFETY: there are `points` consecutive bins.
        unsafe { fft::last_pass(points, Bins::dense(bins)) }
    }

    /// As `sum_of_sixteen`, for elements `step` bytes apart.
    #[inline(always)]
    unsafe fn sum_of_sixteen_apart(x: *const f32, step: isize) -> f32 {
        // SAFETY: the caller vouches for the sixteen.
        unsafe {
            match step {
                4 => Self::sum_of_sixteen(x),
                _ => sum_in_halves(|index| *x.byte_offset(index as isize * step)),
            }
        }
    }

    /// Takes off the front of a row of (result, a, b) as much as the family has a loop for, and computes that.
    #[inline(always)]
    unsafe fn add_blocks(_: &mut Row) {}

    /// As `add_blocks`.
    #[inline(always)]
    unsafe fn sub_blocks(_: &mut Row) {}

    /// As `add_blocks`.
    #[inline(always)]
    unsafe fn mul_blocks(_: &mut Row) {}

    /// As `add_blocks`, for a band of two or three consecutive columns, of which this is the first. `b` has
    /// consecutive values: one for each row if `BY_ROW`, and else one for each column.
    #[inline(always)]
    unsafe fn sub_band<const WIDTH: usize, const BY_ROW: bool>(_: &mut Row) {}

    /// As `sub_band`.
    #[inline(always)]
    unsafe fn mul_band<const WIDTH: usize, const BY_ROW: bool>(_: &mut Row) {}

    #[inline(always)]
    fn zero_if_negative(value: i32, sign: i32) -> i32 {
        value & !(sign >> 31)
    }

    /// The loop under the kernels below: a family with vectors replaces just this.
    #[inline(always)]
    unsafe fn apply(count: usize, formula: impl Formula) -> bool {
        // SAFETY: the caller vouches for `count` elements of the formula's operands.
        unsafe { formulas::apply::<f32>(count, formula) }
    }

    #[inline(never)]
    unsafe fn add(count: usize, a: *const f32, b: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, formulas::Add { a, b, out }) };
    }

    #[inline(never)]
    unsafe fn sub(count: usize, a: *const f32, b: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, formulas::Sub { a, b, out }) };
    }

    #[inline(never)]
    unsafe fn mul(count: usize, a: *const f32, b: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, formulas::Mul { a, b, out }) };
    }

    unsafe fn sum_rows(count: usize, rows: usize, x: *const f32, stride: isize, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of `out` and of each row.
        unsafe { Self::apply(count, formulas::SumRows { rows, x, stride, out }) };
    }

    unsafe fn relu(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, formulas::Relu { x, out }) };
    }

    unsafe fn relu_gradient(count: usize, y: *const f32, gradient: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, formulas::ReluGradient { y, gradient, out }) };
    }

    unsafe fn exp(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, formulas::Exp { x, out }) };
    }

    unsafe fn sigmoid(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, formulas::Sigmoid { x, out }) };
    }

    unsafe fn log(count: usize, x: *const f32, out: *mut f32) {
        // SAFETY: the caller vouches for `count` elements.
        (0..count).for_each(|at| unsafe { *out.add(at) = super::math::log(*x.add(at)) });
    }

    #[inline(always)]
    unsafe fn descend(count: usize, step: f32, gradient: *const f32, weight: *mut f32) {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, updates::Descend { step, gradient, weight }) };
    }

    unsafe fn sgd(count: usize, update: &Update, gradient: *const f32, weight: *mut f32) -> bool {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, updates::Sgd::new(update, gradient, weight)) }
    }

    unsafe fn momentum(
        count: usize,
        update: &Update,
        gradient: *const f32,
        weight: *mut f32,
        velocity: *mut f32,
    ) -> bool {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, updates::Momentum { update: *update, gradient, weight, velocity }) }
    }

    unsafe fn adam(
        count: usize,
        update: &Update,
        gradient: *const f32,
        weight: *mut f32,
        mean: *mut f32,
        square: *mut f32,
    ) -> bool {
        // SAFETY: the caller vouches for `count` elements of each.
        unsafe { Self::apply(count, updates::Adam { update: *update, gradient, weight, mean, square }) }
    }
}
