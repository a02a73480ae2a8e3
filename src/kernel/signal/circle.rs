//! Points on the unit circle, from one small table.

use core::f32::consts::TAU;
use core::ops::{Add, Mul, Sub};

#[derive(Clone, Copy)]
pub(crate) struct Complex {
    pub re: f32,
    pub im: f32,
}

impl Complex {
    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    /// The product with the conjugate of `angle`.
    #[inline(always)]
    pub fn turned_back(self, angle: Self) -> Self {
        Self { re: self.re * angle.re + self.im * angle.im, im: self.im * angle.re - self.re * angle.im }
    }

    /// `self - i other` and `self + i other`.
    #[inline(always)]
    pub fn across(self, other: Self) -> [Self; 2] {
        [
            Self { re: self.re + other.im, im: self.im - other.re },
            Self { re: self.re - other.im, im: self.im + other.re },
        ]
    }
}

impl Add for Complex {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Complex {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Complex {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

/// The table's steps in a right angle.
pub(crate) const QUARTER: usize = 256;

/// From no angle to a right angle. Read backwards, they are the sines.
pub(crate) static COSINES: [f32; QUARTER + 1] = {
    let (mut table, mut index) = ([0.0; QUARTER + 1], 0);
    while index < QUARTER {
        let angle = core::f64::consts::FRAC_PI_2 * index as f64 / QUARTER as f64;
        // Taylor's series, from its far end.
        let (mut sum, mut power) = (1.0, 24.0);
        while power > 0.0 {
            sum = 1.0 - sum * angle * angle / (power * (power - 1.0));
            power -= 2.0;
        }
        table[index] = sum as f32;
        index += 1;
    }
    table
};

/// The point at `steps` of the table.
///
/// # Safety
/// They are at most `QUARTER`.
#[inline(always)]
unsafe fn looked_up(steps: usize) -> Complex {
    // SAFETY: both indices are from 0 to `QUARTER`.
    unsafe { Complex { re: *COSINES.get_unchecked(steps), im: *COSINES.get_unchecked(QUARTER - steps) } }
}

/// `point`, moved on by less than a step of the table.
#[inline(always)]
fn nudged(point: Complex, radians: f32) -> Complex {
    point + point * Complex { re: -0.5 * radians * radians, im: radians }
}

/// The angles that an FFT needs are whole numbers of this part of a turn.
pub(crate) const TICKS: usize = 16 * QUARTER;

/// The point at `ticks`.
///
/// # Safety
/// They are at most a right angle.
#[inline(always)]
pub(crate) unsafe fn twiddle(ticks: usize) -> Complex {
    // SAFETY: a right angle is `4 * QUARTER` ticks.
    let point = unsafe { looked_up(ticks / 4) };
    if ticks.is_multiple_of(4) {
        return point;
    }
    core::hint::cold_path();
    nudged(point, (ticks % 4) as f32 * (TAU / TICKS as f32))
}

/// The point at `part / whole` of a turn. `whole` is from 1 to 2^21.
#[inline(never)]
pub(crate) fn turn(part: usize, whole: usize) -> Complex {
    let whole = whole.max(1);
    let scaled = part % whole * (4 * QUARTER);
    let (steps, rest) = (scaled / whole, scaled % whole);
    // SAFETY: a remainder is below its divisor.
    let point = nudged(
        unsafe { looked_up(steps % QUARTER) },
        rest as f32 / whole as f32 * (TAU / (4 * QUARTER) as f32),
    );
    let Complex { re, im } = point;
    match steps / QUARTER {
        0 => point,
        1 => Complex { re: -im, im: re },
        2 => Complex { re: -re, im: -im },
        _ => Complex { re: im, im: -re },
    }
}
