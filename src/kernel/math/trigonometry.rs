//! Sine and cosine. Each takes the nearest multiple of π/2 from its argument, and sums a series for the rest.

use super::{MANTISSA_BITS, ROUNDER, is_within};

/// π/2 in parts. All but the last have so few bits that their products with up to 4,096 are exact, and taking away
/// the first two products is exact too.
const QUARTER_TURN: [f32; 4] = [3217.0 / 2048.0, -4.470_348_4e-6, 1.589_069_1e-8, 2.563_344e-12];
/// Within this distance of zero, those parts serve.
const NEAR_LIMIT: f32 = 6400.0;

/// The bits of 2/π, from 32 places before the point.
const TWO_OVER_PI: [u32; 8] =
    [0, 0xA2F9_836E, 0x4E44_1529, 0xFC27_57D1, 0xF534_DDC0, 0xDB62_9599, 0x3C43_9041, 0xFE51_63AB];
/// π/2, with 62 bits after the point.
const HALF_PI: i64 = 0x6487_ED51_10B4_611A;

/// `(sin(r) - r) / r³` and `(cos(r) - 1 + r² / 2) / r⁴` as polynomials in `r²`, for `|r| <= π/4`, highest power first.
const SINE_SERIES: [f32; 3] = [-0.000_195_139_38, 0.008_332_151, -0.166_666_54];
const COSINE_SERIES: [f32; 3] = [2.443_162_5e-5, -0.001_388_730_4, 0.041_666_646];

#[inline(always)]
pub(crate) fn sin(x: f32) -> f32 {
    // The sine of a negative angle is that of its size, half a turn on.
    turned_sine(x, x.to_bits() >> 31 << 1)
}

#[inline(always)]
pub(crate) fn cos(x: f32) -> f32 {
    turned_sine(x, 1)
}

/// `sin(|x| + quarters π/2)`.
#[inline(always)]
fn turned_sine(x: f32, quarters: u32) -> f32 {
    if !is_within(x, NEAR_LIMIT) {
        return far_turned_sine(x, quarters);
    }
    let (size, [first, second, third, fourth]) = (x.abs(), QUARTER_TURN);
    let count_bits = size * core::f32::consts::FRAC_2_PI + ROUNDER;
    let count = count_bits - ROUNDER;
    let exact = size - count * first - count * second;
    let high = exact - count * third;
    let low = (exact - high) - count * third - count * fourth;
    sine_of_parts(count_bits.to_bits().wrapping_add(quarters), high, low)
}

/// Multiplies by 2/π in integers, with only those of its bits that do not give whole turns.
#[cold]
#[inline(never)]
fn far_turned_sine(x: f32, quarters: u32) -> f32 {
    if !x.is_finite() {
        return f32::NAN;
    }
    let mantissa = u64::from(x.to_bits() & ((1 << MANTISSA_BITS) - 1) | 1 << MANTISSA_BITS);
    // The mantissa counts units of 2^(exponent - 150). So from this bit of the table on, the product is below 4.
    let first = (x.to_bits() >> MANTISSA_BITS & 0xFF).wrapping_sub(120) as usize;
    let word = |at: usize| TWO_OVER_PI[(first / 32 + at) % TWO_OVER_PI.len()];
    let part =
        |at: usize| mantissa * u64::from(word(at) << (first % 32) | word(at + 1) >> 1 >> (31 - first % 32));
    // Quarter turns, with 62 bits after the point.
    let angle = (part(0) << 32).wrapping_add(part(1)).wrapping_add(part(2) >> 32);
    let count = (angle.wrapping_add(1 << 61) >> 62) as u32;
    let rest = ((i128::from((angle << 2) as i64) * i128::from(HALF_PI)) >> 64) as i64;
    // Each piece has at most 24 bits, so it converts exactly.
    let upper = (rest >> 38) as i32 as f32 * (1.0 / (1u64 << 24) as f32);
    let middle = ((rest >> 14) as i32 & 0xFF_FFFF) as f32 * (1.0 / (1u64 << 48) as f32);
    let lower = (rest as i32 & 0x3FFF) as f32 * (1.0 / (1u64 << 62) as f32);
    let high = upper + middle;
    sine_of_parts(count + quarters, high, (upper - high) + middle + lower)
}

/// `sin(high + low + quarters π/2)`, for `|high + low| <= π/4`.
#[inline(always)]
fn sine_of_parts(quarters: u32, high: f32, low: f32) -> f32 {
    let rest = high + low;
    let square = rest * rest;
    let series = |[c2, c1, c0]: [f32; 3]| square * ((c2 * square + c1) * square + c0);
    let result = match quarters & 1 {
        0 => high + (low + rest * series(SINE_SERIES)),
        _ => 1.0 + square * (series(COSINE_SERIES) - 0.5),
    };
    f32::from_bits(result.to_bits() ^ (quarters >> 1 << 31))
}
