//! Scalar functions that give the same bits on every core.
//!
//! `exp`, `log`, `tanh`, `sin` and `cos` are within 2 ulp of the exact result. They use no f64 arithmetic.
//! Each polynomial is a minimax fit of the relative error over the range that it serves.

use super::arch::{Core, Lanes, Native, Two};
pub(crate) use normal::{normal_below, normal_density};
pub(crate) use trigonometry::{cos, sin};

mod normal;
#[cfg(test)]
mod tests;
mod trigonometry;

/// ln 2 in two parts. The first has so few bits that its product with any exponent is exact.
pub(super) const LN_2_HIGH: f32 = 355.0 / 512.0;
pub(super) const LN_2_LOW: f32 = -2.121_944_4e-4;

/// `(exp(r) - 1 - r) / r²` for `|r| <= ln(2) / 2`, highest power first.
pub(super) const EXP_SERIES: [f32; 5] =
    [0.001_382_074_3, 0.008_368_676, 0.041_668_266, 0.166_665_21, 0.499_999_94];
/// Within this distance of zero, `exp` is a normal number.
pub(super) const EXP_NORMAL_LIMIT: f32 = 87.0;
/// Beyond this distance from zero, `exp` is zero or infinite.
const EXP_SATURATION: f32 = 105.0;

/// `(tanh(x) - x) / x³` as a polynomial in `x²`, for `|x| < TANH_SERIES_LIMIT`, highest power first.
const TANH_SERIES: [f32; 5] = [-0.005_716_203, 0.020_649_709, -0.053_743_172, 0.133_314_86, -0.333_332_84];
const TANH_SERIES_LIMIT: f32 = 0.625;
/// Padé's `2^r = p(r) / p(-r)` for `|r| <= 1/2`: the terms of `p` after `r³`, highest power first.
const EXP2_RATIO: [f32; 3] = [17.312_34, 124.882_14, 360.333_68];
/// Beyond this, `tanh` rounds to 1.
const TANH_SATURATION: f32 = 9.1;

const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
/// Adding this rounds to an integer, and leaves that integer in the low bits.
pub(super) const ROUNDER: f32 = 1.5 * (1 << MANTISSA_BITS) as f32;

#[inline(always)]
fn quartic<V: Lanes>(x: V, [c4, c3, c2, c1, c0]: [f32; 5]) -> V {
    let cubic = x.mul(V::splat(c4)).add(V::splat(c3)).mul(x).add(V::splat(c2)).mul(x).add(V::splat(c1));
    cubic.mul(x).add(V::splat(c0))
}

/// Compares as integers, which is cheaper on every microcontroller. False for NaN.
#[inline(always)]
pub(crate) fn is_within(x: f32, limit: f32) -> bool {
    x.to_bits() << 1 <= limit.to_bits() << 1
}

/// Splits `exp(x)` into a factor near 1 and a power of two, in the form that `Lanes::scale` takes.
#[inline(always)]
pub(super) fn exp_parts<V: Lanes>(x: V) -> (V, V) {
    let rounder = V::splat(ROUNDER);
    let power_bits = x.mul(V::splat(core::f32::consts::LOG2_E)).add(rounder);
    let power = power_bits.sub(rounder);
    let rest = x.sub(power.mul(V::splat(LN_2_HIGH))).sub(power.mul(V::splat(LN_2_LOW)));
    let factor = quartic(rest, EXP_SERIES).mul(rest.mul(rest)).add(rest).add(V::splat(1.0));
    (factor, power_bits)
}

#[inline(never)]
pub(crate) fn exp(x: f32) -> f32 {
    let (factor, power_bits) = exp_parts(x);
    if is_within(x, EXP_NORMAL_LIMIT) {
        return factor.scale(power_bits);
    }
    if !is_within(x, EXP_SATURATION) {
        return if x < 0.0 { 0.0 } else { x * f32::INFINITY };
    }
    // The power does not fit an exponent field. A multiplication applies part of it, and rounds.
    let part: i32 = if x.is_sign_negative() { -64 } else { 64 };
    let others = f32::from_bits(power_bits.to_bits().wrapping_sub(part as u32));
    factor.scale(others) * 1f32.scale(f32::from_bits(part as u32))
}

/// `exp` of two values that are at most 0, or NaN, side by side and with no call: for the loop of a softmax.
/// Results below `exp(-87)` become 0.
#[inline(always)]
pub(crate) fn exp_of_nonpositive([first, second]: [f32; 2]) -> [f32; 2] {
    let (factor, power_bits) = exp_parts(Two(first, second));
    let Two(mut first_power, mut second_power) = factor.scale(power_bits);
    if !Two(first, second).all_within(EXP_NORMAL_LIMIT) {
        core::hint::cold_path();
        let mend = |x: f32, power: f32| if x >= -EXP_NORMAL_LIMIT { power } else { x.relu() };
        (first_power, second_power) = (mend(first, first_power), mend(second, second_power));
    }
    [first_power, second_power]
}

#[inline(never)]
pub(crate) fn log(x: f32) -> f32 {
    let (mut bits, mut power) = (x.to_bits(), 0);
    if !(f32::MIN_POSITIVE.to_bits()..f32::INFINITY.to_bits()).contains(&bits) {
        if bits << 1 == 0 {
            return f32::NEG_INFINITY;
        }
        if bits >= f32::INFINITY.to_bits() {
            return if bits == f32::INFINITY.to_bits() { x } else { f32::NAN };
        }
        (bits, power) = ((x * (1 << MANTISSA_BITS) as f32).to_bits(), -(MANTISSA_BITS as i32));
    }
    // x = 2^power (1 + excess), where 1 + excess lies between the square roots of 1/2 and 2.
    let shift = bits.wrapping_sub(core::f32::consts::FRAC_1_SQRT_2.to_bits()) as i32 >> MANTISSA_BITS;
    let excess = f32::from_bits(bits.wrapping_sub((shift as u32) << MANTISSA_BITS)) - 1.0;
    let power = (power + shift) as f32;
    // log(1 + excess) = 2 atanh(ratio) = 2 ratio + ratio series, and 2 ratio = excess - ratio excess.
    let ratio = excess / (2.0 + excess);
    let square = ratio * ratio;
    let series = square * (0.666_667_76 + square * (0.399_775_83 + square * 0.298_708_08));
    power * LN_2_HIGH + (excess - (ratio * (excess - series) - power * LN_2_LOW))
}

/// It makes no call, so a loop round it keeps the constants in registers.
#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    let size = x.abs();
    let result = if is_within(x, TANH_SERIES_LIMIT) {
        let square = size * size;
        size + size * square * quartic(square, TANH_SERIES)
    } else if is_within(x, TANH_SATURATION) {
        // It is 1 - 2 / (exp(2 size) + 1), which damps the error of `exp`. That is a ratio here, so one division serves.
        let exponent = size * (2.0 * core::f32::consts::LOG2_E);
        let power_bits = exponent + ROUNDER;
        let rest = exponent - (power_bits - ROUNDER);
        let (square, [c2, c1, c0]) = (rest * rest, EXP2_RATIO);
        let (even, odd) = (c2 * square + c0, rest * (square + c1));
        let share = (even - odd) / ((even + odd).scale(power_bits) + (even - odd));
        1.0 - (share + share)
    } else if x.is_nan() {
        x
    } else {
        1.0
    };
    result.copysign(x)
}

/// `dense::sigmoid` gives the same bits, and is quicker for many.
#[inline]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

/// Correctly rounded, so the hardware's and the software's agree.
#[inline(always)]
pub(crate) fn sqrt(x: f32) -> f32 {
    Native::sqrt(x)
}
