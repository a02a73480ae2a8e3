//! Holds f32 values between two bounds: operand 0 is the output, and operand 1 the input.
//!
//! NaN stays NaN, and a lower bound of +0 turns -0 into +0, as ReLU does. The usual bounds are applied to the bits, as
//! integers, which is quicker than comparing floats on any microcontroller.
//!
//! # Safety
//! Every unsafe function needs a row of valid f32 elements, and a writable output.

use super::arch::{Core, Native};
use super::arithmetic::{maximum, minimum};
use super::map;
use super::strided::Row;

/// Added to a float's bits, it makes an infinity the last of its sign, and carries NaN to the start of the other sign.
const PAST_NAN: i32 = i32::MAX - f32::INFINITY.to_bits() as i32;

/// What takes the bits of a bound's size, with `PAST_NAN`, to the largest integer. Greater sizes then saturate.
#[inline(always)]
fn headroom(bound: f32) -> i32 {
    (f32::INFINITY.to_bits() - bound.abs().to_bits()) as i32
}

/// `high` is +0 or more.
#[inline(never)]
unsafe fn from_zero(row: &Row, high: f32) {
    let room = headroom(high);
    let back = opaque(room.wrapping_add(PAST_NAN));
    let limit = |bits: i32| {
        let moved = bits.wrapping_add(PAST_NAN);
        Native::zero_if_negative(moved.saturating_add(room).wrapping_sub(back), bits & moved)
    };
    // SAFETY: the caller vouches for the row.
    unsafe { map::unrolled(row, limit) }
}

/// `low` is below 0, and `high` is +0 or more.
#[inline(never)]
unsafe fn about_zero(row: &Row, low: f32, high: f32) {
    let (above, below) = (headroom(high), headroom(low));
    // Each of these also flips the sign, so that one saturation serves either bound.
    let [turn, back] = [above, below.wrapping_add(PAST_NAN)].map(|room| opaque(room ^ i32::MIN));
    let limit = |bits: i32| {
        bits.wrapping_add(PAST_NAN)
            .saturating_add(above)
            .wrapping_sub(turn)
            .saturating_add(below)
            .wrapping_sub(back)
    };
    // SAFETY: the caller vouches for the row.
    unsafe { map::unrolled(row, limit) }
}

/// Keeps the compiler from taking a constant apart, and applying each part in the loop.
#[inline(always)]
fn opaque(constant: i32) -> i32 {
    core::hint::black_box(constant)
}

pub(crate) unsafe fn relu6(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe { from_zero(row, 6.0) }
}

/// A bound that is NaN gives NaN, and `high` wins if it is below `low`.
pub(crate) unsafe fn clamp(row: &Row, low: f32, high: f32) {
    let reaches_zero = high.to_bits() <= f32::INFINITY.to_bits();
    // SAFETY: the caller vouches for the row.
    unsafe {
        if reaches_zero && low.to_bits() == 0 {
            from_zero(row, high)
        } else if reaches_zero && low < 0.0 {
            about_zero(row, low, high)
        } else {
            map::unary(row, |x| minimum(maximum(x, low), high))
        }
    }
}
