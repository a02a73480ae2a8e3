//! Fixed-point arithmetic, rounded as TFLite rounds it. "Qn" is an `i32` with `n` bits before the point.

use crate::kernel::step::numbers;

/// A positive factor as integers: `mantissa` * 2^(`shift` - 31). A table of them is an i32 tensor of `[rows, 2]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Multiplier {
    /// From 2^30 to 2^31 - 1, or 0. A negative one counts as 0.
    pub mantissa: i32,
    /// From -31 to 30. Any other counts as the nearest of those.
    pub shift: i32,
}

impl Multiplier {
    /// The nearest to `factor`. A layer's is its input's scale, times its weights', over its result's.
    pub fn new(factor: f64) -> Self {
        let (fraction, shift) = libm::frexp(factor);
        match (libm::round(fraction * (1u64 << 31) as f64) as i64, shift) {
            (..=0, _) => Self::default(),
            (0x8000_0000.., shift) => Self { mantissa: 1 << 30, shift: shift + 1 },
            (mantissa, shift) => Self { mantissa: mantissa as i32, shift },
        }
        .flushed()
    }

    fn flushed(self) -> Self {
        if self.shift < -31 { Self::default() } else { self }
    }

    #[inline(always)]
    pub(crate) fn in_range(self) -> Self {
        Self { mantissa: self.mantissa.max(0), shift: self.shift.clamp(-31, 30) }
    }

    /// Rounds twice: ties go up in the product, and away from zero in the shift.
    #[inline(always)]
    pub(crate) fn apply(self, value: i32) -> i32 {
        let Self { mantissa, shift } = self.in_range();
        shift_right(multiply(value << shift.max(0), mantissa), (-shift).max(0) as u32)
    }
}

numbers! {
    /// A `Multiplier` as a step's words.
    pub(crate) struct Factor {
        pub mantissa: isize,
        pub shift: isize,
    }
}

impl Factor {
    pub fn new(factor: f64) -> Self {
        Multiplier::new(factor).into()
    }

    #[inline(always)]
    pub fn get(self) -> Multiplier {
        Multiplier { mantissa: self.mantissa as i32, shift: self.shift as i32 }
    }
}

impl From<Multiplier> for Factor {
    fn from(Multiplier { mantissa, shift }: Multiplier) -> Self {
        Self { mantissa: mantissa as isize, shift: shift as isize }
    }
}

numbers! {
    /// How a scaled value becomes a result. The bounds fit in a byte, and are in order.
    pub(crate) struct Output {
        pub zero_point: isize,
        pub low: isize,
        pub high: isize,
    }
}

impl Output {
    pub fn new(zero_point: i8, low: i8, high: i8) -> Self {
        Self { zero_point: zero_point.into(), low: low.into(), high: high.into() }
    }

    /// For a u8 result, this is its bits.
    #[inline(always)]
    pub fn finish(&self, scaled: i32) -> i8 {
        let zero_point = self.zero_point as i32;
        (scaled.max(self.low as i32 - zero_point).min(self.high as i32 - zero_point) + zero_point) as i8
    }
}

/// The product of two Q0 values, with ties rounded up. They are not both -1.
#[inline(always)]
pub(crate) fn multiply(a: i32, b: i32) -> i32 {
    ((i64::from(a) * i64::from(b) + (1 << 30)) >> 31) as i32
}

/// Divides by 2^`shift`, which is at most 31, with ties rounded away from zero.
#[inline(always)]
pub(crate) fn shift_right(value: i32, shift: u32) -> i32 {
    let mask = ((1u32 << shift) - 1) as i32;
    (value >> shift) + i32::from(value & mask > (mask >> 1) + i32::from(value < 0))
}

#[inline(always)]
fn shift_left(value: i32, shift: u32) -> i32 {
    value.saturating_mul(1 << shift)
}

/// exp(`x`) in Q0, for `x` at most 0 in Q4 or Q5.
pub(crate) fn exp_of_negative(x: i32, whole_bits: u32) -> i32 {
    const EXP_OF_MINUS_AN_EIGHTH: i32 = 1_895_147_668;
    const THIRD: i32 = 715_827_883;
    /// exp(-1/4), exp(-1/2) and so on to exp(-16).
    const FACTORS: [i32; 7] =
        [1_672_461_947, 1_302_514_674, 790_015_084, 290_630_308, 39_332_535, 720_401, 242];
    if x == 0 {
        return i32::MAX;
    }
    // `x` is a part in [-1/4, 0), which takes a Taylor series about -1/8, less some quarters.
    let quarter_bit = 29 - whole_bits;
    let part = (x & ((1 << quarter_bit) - 1)) - (1 << quarter_bit);
    let offset = (part << whole_bits) + (1 << 28);
    let square = multiply(offset, offset);
    let higher = shift_right(multiply(square, square), 2) + multiply(square, offset);
    let series = offset + shift_right(multiply(higher, THIRD) + square, 1);
    let mut result = EXP_OF_MINUS_AN_EIGHTH + multiply(EXP_OF_MINUS_AN_EIGHTH, series);
    let mut quarters = part.wrapping_sub(x) >> quarter_bit;
    for factor in FACTORS {
        if quarters & 1 != 0 {
            result = multiply(result, factor);
        }
        quarters >>= 1;
    }
    result
}

/// 2 / (1 + `x`) in Q2, for `x` from 0 to 1 in Q0, by three of Newton's steps from the line 48/17 - 32/17 h.
fn twice_reciprocal(x: i32) -> i32 {
    let half = ((i64::from(x) + i64::from(i32::MAX) + 1) / 2) as i32;
    (0..3).fold(1_515_870_810 + multiply(half, -1_010_580_540), |estimate, _| {
        estimate + shift_left(multiply(estimate, (1 << 29) - multiply(half, estimate)), 2)
    })
}

/// 1 / (1 + `x`) in Q0.
pub(crate) fn reciprocal_of_one_plus(x: i32) -> i32 {
    shift_left(twice_reciprocal(x), 1)
}

/// From Q4 to Q0.
pub(crate) fn logistic(x: i32) -> i32 {
    let above = reciprocal_of_one_plus(exp_of_negative(x.wrapping_abs().wrapping_neg(), 4));
    match x {
        0 => 1 << 30,
        1.. => above,
        _ => i32::MAX - above,
    }
}

/// From Q4 to Q0.
pub(crate) fn tanh(x: i32) -> i32 {
    let power = exp_of_negative(x.wrapping_abs().wrapping_neg(), 5);
    shift_left(twice_reciprocal(power) - (1 << 29), 2) * x.signum()
}

/// The largest integer that a multiplier with this shift leaves within a format of `whole_bits`.
pub(crate) fn radius(whole_bits: u32, shift: isize) -> isize {
    let largest = ((1i64 << whole_bits) - 1) << (31 - whole_bits);
    if shift < 0 { i32::MAX as isize } else { (largest >> shift.min(63)) as isize }
}
