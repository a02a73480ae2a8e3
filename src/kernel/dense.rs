//! Loops over `count` consecutive f32 values.
//!
//! # Safety
//! Every pointer is valid for `count` elements. An output is identical to an input or apart from it.

use super::arch::{Core, Native};
use super::arguments::update::Update;
use super::reduce::total::Total;

/// Publishes this build's version of each kernel.
macro_rules! native {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub(crate) unsafe fn $name($($argument: $kind),*) $(-> $result)? {
            // SAFETY: `Core`'s kernels have this module's contract.
            unsafe { Native::$name($($argument),*) }
        }
    )*};
}

native! {
    fn add(count: usize, a: *const f32, b: *const f32, out: *mut f32);
    fn sub(count: usize, a: *const f32, b: *const f32, out: *mut f32);
    fn mul(count: usize, a: *const f32, b: *const f32, out: *mut f32);
    /// Adds up `rows` rows of `x`, `stride` elements apart, in order. There is at least one.
    fn sum_rows(count: usize, rows: usize, x: *const f32, stride: isize, out: *mut f32);
    /// Adds sixteen elements, `step` bytes apart, in halves.
    fn sum_of_sixteen_apart(x: *const f32, step: isize) -> f32;
    /// NaN stays NaN, and -0 becomes +0.
    fn relu(count: usize, x: *const f32, out: *mut f32);
    /// `y` must be the ReLU's output, not its input: the gradient is dropped only where `y` is +0.
    fn relu_gradient(count: usize, y: *const f32, gradient: *const f32, out: *mut f32);
    fn exp(count: usize, x: *const f32, out: *mut f32);
    fn sigmoid(count: usize, x: *const f32, out: *mut f32);
    fn log(count: usize, x: *const f32, out: *mut f32);
    /// Copies 32-bit elements, bit for bit:
    /// `out[row * out_stride + column] = source[column * source_stride + row]`. The two do not overlap.
    fn transpose(
        rows: usize, columns: usize, source: *const u32, source_stride: isize, out: *mut u32, out_stride: isize
    );
    /// `weight -= step × gradient`, for a caller that knows the results to be finite.
    fn descend(count: usize, step: f32, gradient: *const f32, weight: *mut f32);
    /// Each update stops, and gives false, before it would store NaN or an infinity.
    fn sgd(count: usize, update: &Update, gradient: *const f32, weight: *mut f32) -> bool;
    fn momentum(
        count: usize, update: &Update, gradient: *const f32, weight: *mut f32, velocity: *mut f32
    ) -> bool;
    fn adam(
        count: usize, update: &Update, gradient: *const f32, weight: *mut f32, mean: *mut f32, square: *mut f32
    ) -> bool;
}

/// The most products that are summed without compensation.
const BLOCK: usize = 1024;

/// The order depends only on `count`: see `Core::block_dot`.
#[inline]
pub(crate) unsafe fn dot(count: usize, a: *const f32, b: *const f32) -> f32 {
    // SAFETY: the caller vouches for `count` elements of each.
    unsafe { if count <= BLOCK { Native::block_dot(count, a, b) } else { long_dot(count, a, b) } }
}

#[inline(never)]
unsafe fn long_dot(count: usize, a: *const f32, b: *const f32) -> f32 {
    let (mut total, mut done) = (Total::new(), 0);
    while done < count {
        let length = BLOCK.min(count - done);
        // SAFETY: the block lies within `count`.
        total.add(unsafe { Native::block_dot(length, a.add(done), b.add(done)) });
        done += length;
    }
    total.sum
}

pub(crate) unsafe fn all_finite(count: usize, x: *const f32) -> bool {
    // SAFETY: the caller vouches for `count` elements.
    unsafe {
        // With float hardware a sum is the quickest look. It is finite only if every term is.
        (cfg!(not(kernels = "portable")) && Native::block_sum(count, x).is_finite())
            || (0..count).all(|index| (*x.add(index)).is_finite())
    }
}
