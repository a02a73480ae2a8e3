//! Sums whose error does not grow with their length.
//!
//! A few terms at a time are added plainly, and each such part goes into Kahan's compensated sum. Parts have
//! 4 or 16 terms, since those add up equal values exactly.

use crate::kernel::arch::Lanes;
use crate::kernel::dense;
use crate::kernel::strided::Row;

/// What values are multiplied by when their sum, or the sum of their squares, overflows: 2^-80. The squares of
/// any 2^32 values then have a finite sum.
pub(crate) const SHRINK: f32 = 1.0 / (1u128 << 80) as f32;

/// The terms in a part. A row of plain elements is taken in long parts while it has that many left.
pub(crate) const PART: usize = 4;
pub(crate) const LONG_PART: usize = 16;

/// A running sum, or several side by side.
#[derive(Clone, Copy)]
pub(crate) struct Total<V = f32> {
    pub sum: V,
    /// What rounding has left out of `sum`.
    pub lost: V,
}

impl<V: Lanes> Total<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { sum: V::splat(0.0), lost: V::splat(0.0) }
    }

    /// As `add`, but an infinity turns into NaN.
    #[inline(always)]
    pub fn add_finite(&mut self, part: V) {
        let part = part.add(self.lost);
        let sum = self.sum.add(part);
        *self = Self { sum, lost: part.sub(sum.sub(self.sum)) };
    }

    /// One sum keeps an infinity. Several side by side do not.
    #[inline(always)]
    pub fn add(&mut self, part: V) {
        self.add_finite(part);
        if V::WIDTH == 1 && !self.lost.all_within(f32::MAX) {
            self.lost = V::splat(0.0);
        }
    }

    /// Adds `term` of each index below `count`, which it calls in order.
    #[inline(always)]
    pub fn add_each(&mut self, count: usize, mut term: impl FnMut(usize) -> V) {
        let (mut total, mut index) = (*self, 0);
        while index < count {
            let (mut part, end) = (V::splat(0.0), count.min(index + PART));
            while index != end {
                part = part.add(term(index));
                index += 1;
            }
            total.add(part);
        }
        *self = total;
    }
}

impl Total {
    /// Adds the elements of operand 0.
    ///
    /// # Safety
    /// They are live f32 values.
    #[inline(never)]
    pub unsafe fn add_row(&mut self, row: &Row) {
        let (mut total, mut rest) = (*self, *row);
        // SAFETY: `rest` is always the end of the row.
        unsafe {
            while rest.count >= LONG_PART {
                total.add(dense::sum_of_sixteen_apart(rest.at(0, 0), rest.steps[0]));
                (rest.data[0], rest.count) = (rest.at(0, LONG_PART), rest.count - LONG_PART);
            }
            total.add_each(rest.count, |index| rest.get(0, index));
        }
        *self = total;
    }

    /// The quotient, with one rounding and not two, so that the mean of equal values is that value.
    #[inline(never)]
    pub fn divided_by(self, divisor: f32) -> f32 {
        let quotient = self.sum / divisor;
        if self.lost == 0.0 || divisor == 1.0 {
            return quotient;
        }
        // Products of halves are exact.
        let ([high, low], [divisor_high, divisor_low]) = (halves(quotient), halves(divisor));
        let remainder =
            self.sum - high * divisor_high - high * divisor_low - low * divisor_high - low * divisor_low;
        let refined = quotient + (remainder + self.lost) / divisor;
        if refined.is_finite() { refined } else { quotient }
    }
}

/// Two floats of 12 significant bits each that add up to `x`.
#[inline(always)]
pub(super) fn halves(x: f32) -> [f32; 2] {
    let high = f32::from_bits(x.to_bits() & !0xfff);
    [high, x - high]
}

/// The sum of `term` of each index below `count`, which it calls in order.
#[inline(always)]
pub(crate) fn sum_of(count: usize, term: impl Fn(usize) -> f32) -> f32 {
    let mut total = Total::new();
    total.add_each(count, term);
    total.sum
}

/// A sum of squares that may be too large for an f32. It is then negative, and sums the squares of values
/// that were multiplied by `SHRINK`. The GPU kernels use the same form.
#[derive(Clone, Copy)]
pub(crate) struct Squares(pub f32);

impl Squares {
    /// `measure` gives the sum, or the mean, of the squares of values that it has multiplied by its argument.
    #[inline(always)]
    pub fn of(mut measure: impl FnMut(f32) -> f32) -> Self {
        let mut unit = 1.0;
        loop {
            let squares = measure(unit);
            if unit != 1.0 {
                return Self(-squares);
            } else if squares.is_finite() {
                return Self(squares);
            }
            unit = SHRINK;
        }
    }

    /// The sum as it was measured, and what the values were multiplied by: 1 or `SHRINK`.
    #[inline(always)]
    pub fn with_unit(self) -> (f32, f32) {
        (self.0.abs(), if self.0.is_sign_negative() { SHRINK } else { 1.0 })
    }

    /// The sum for values that are multiplied by `unit`. Infinite if that is too large.
    #[inline(never)]
    pub fn in_unit(self, unit: f32) -> f32 {
        let (squares, own_unit) = self.with_unit();
        if unit == own_unit { squares } else { squares * (unit / own_unit) * (unit / own_unit) }
    }
}
