//! The standard normal distribution.

use core::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use super::{Lanes, exp, exp_parts, is_within, quartic};

/// The probability of a value above `x`, times `exp(x² / 2)`, is `top(x) / (1 + x bottom(x))` from 0 to `SATURATION`.
/// No term is negative, so nothing cancels.
const TOP: [f32; 5] = [0.004_122_105, 0.040_687_95, 0.183_420_43, 0.438_580_84, 0.5];
const BOTTOM: [f32; 5] = [0.010_332_471, 0.101_995_8, 0.469_952_8, 1.203_330_5, 1.675_046_6];
/// Within this distance of zero, `exp(-x² / 2)` is a normal number.
const NORMAL_LIMIT: f32 = 13.0;
/// Beyond this one, it is zero.
const SATURATION: f32 = 15.0;

/// The probability of a value below `x`. The lower tail keeps its relative accuracy, where `1 + erf` would cancel.
#[inline(always)]
pub(crate) fn normal_below(x: f32) -> f32 {
    let (mut size, exponent) = (x.abs(), -0.5 * x * x);
    let bell = if is_within(x, NORMAL_LIMIT) {
        let (factor, power_bits) = exp_parts(exponent);
        factor.scale(power_bits)
    } else {
        core::hint::cold_path();
        size = if is_within(x, SATURATION) { size } else { SATURATION };
        exp(exponent)
    };
    let tail = bell * (quartic(size, TOP) / (1.0 + size * quartic(size, BOTTOM)));
    if x.is_sign_negative() { tail } else { 1.0 - tail }
}

pub(crate) fn normal_density(x: f32) -> f32 {
    exp(-0.5 * x * x) * (0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI)
}
