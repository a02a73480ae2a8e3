//! Sums, differences and products of two tensors, each with its own scale.

use super::fixed::{Factor, Multiplier, Output};
use crate::kernel::arch::int8::elementwise::{Loops, Native};
use crate::kernel::arguments::bytes::{Estimate, Pairs};
use crate::kernel::step::{Kernel, Numbers, kernel, numbers};
use crate::kernel::strided::Row;

/// The bits that a term gains before it is scaled.
pub(crate) const HEADROOM: u32 = 20;

numbers! {
    /// The numbers of a step on (result, a, b).
    pub(crate) struct Sum {
        zero_points: [isize; 2],
        factors: [Factor; 2],
        sign: isize,
        factor: Factor,
        result: Output,
        estimate: Estimate,
    }
}

impl Sum {
    /// `factors`, which are at most a half, go from each term to a scale that they share, and `factor` from that to the
    /// result's. `sign` is -1 if `b` is subtracted, else 1.
    pub fn new(
        zero_points: [isize; 2],
        factors: [Factor; 2],
        sign: isize,
        factor: Factor,
        result: Output,
    ) -> Self {
        let exact = Self { zero_points, factors, sign, factor, result, estimate: Estimate::zeroed() };
        Self { estimate: exact.estimate().unwrap_or(exact.estimate), ..exact }
    }

    /// For an addition: `a` becomes `b`, and `b` becomes `a`.
    #[cfg(feature = "host")]
    pub fn swap_terms(&mut self) {
        self.zero_points.reverse();
        self.factors.reverse();
        self.estimate.gains.reverse();
    }

    /// Nothing, if the result's scale is so fine that the line would overflow.
    ///
    /// In units of the line's last bit, rounding its three numbers moves it by at most 128.5. The exact sum's roundings
    /// before the last move that by at most 3 `factor`, which is under 49 units in a line that fits.
    fn estimate(&self) -> Option<Estimate> {
        const POINT: u32 = 32;
        const DROPPED: u32 = POINT - Estimate::FRACTION_BITS;
        if self.factor.shift > 0 {
            return None;
        }
        let gain = |term: Factor| {
            let shift = (62 - HEADROOM - POINT) as isize - term.shift - self.factor.shift;
            (term.mantissa as i64 * self.factor.mantissa as i64) >> shift.min(63)
        };
        let [a, b] = [gain(self.factors[0]), gain(self.factors[1]) * self.sign as i64];
        let origin = a * self.zero_points[0] as i64 + b * self.zero_points[1] as i64;
        let offset = ((2 * self.result.zero_point as i64 + 1) << (POINT - 1)) - origin;
        let rounded = |value: i64| ((value + (1 << (DROPPED - 1))) >> DROPPED) as isize;
        (255 * (a + b.abs()) + (129 << POINT) < 1 << (31 + DROPPED)).then(|| Estimate {
            gains: [rounded(a), rounded(b)],
            offset: rounded(offset) + (1 << (Estimate::DOUBTFUL_BITS - 1)),
        })
    }

    /// TFLite's arithmetic, step by step.
    #[inline(never)]
    fn exactly(&self, a: i8, b: i8) -> i8 {
        let term = |index: usize, value: i8| {
            scale_down(
                (i32::from(value) - self.zero_points[index] as i32) << HEADROOM,
                self.factors[index].get(),
            )
        };
        self.result.finish(self.factor.get().apply(term(0, a) + term(1, b) * self.sign as i32))
    }

    #[inline(always)]
    pub fn of(&self, a: i8, b: i8) -> i8 {
        match self.estimate.of(a, b) {
            Some(sum) => sum.max(self.result.low as i32).min(self.result.high as i32) as i8,
            None => self.exactly(a, b),
        }
    }

    /// # Safety
    /// The row holds i8 elements of the result, `a` and `b`. The result is one of those, or apart from them.
    #[inline(never)]
    pub unsafe fn row(&self, row: &Row) {
        let mut at = 0;
        while at < row.count {
            let mut end = row.count;
            if row.is_dense::<i8>(3) {
                // SAFETY: the pairs are the rest of the row.
                let done = unsafe { Native::add(&pairs_from(row, at), &self.estimate, &self.result) };
                // A core's loop stops within four elements of one that it cannot do. Some scales give many of those.
                at += done;
                end = end.min(at + if done < 8 { 64 } else { 4 });
            }
            // SAFETY: the elements are within the row.
            (at..end).for_each(|at| unsafe { *row.at(0, at) = self.of(*row.at(1, at), *row.at(2, at)) });
            at = end;
        }
    }
}

/// As `Multiplier::apply`, for a value within 2^29 and a factor in its range whose shift is at most 0.
#[inline(always)]
fn scale_down(value: i32, Multiplier { mantissa, shift }: Multiplier) -> i32 {
    let product = ((i64::from(2 * value) * i64::from(mantissa) + (1 << 31)) >> 32) as i32;
    let half = (1u32 << -shift).wrapping_add_signed(product >> 31) >> 1;
    (product + half as i32) >> -shift
}

/// The rest of a dense row.
#[inline(always)]
fn pairs_from(row: &Row, at: usize) -> Pairs {
    let element = |operand: usize| row.data[operand].wrapping_add(at).cast::<i8>();
    Pairs { count: row.count - at, a: element(1), b: element(2), out: element(0) }
}

pub(crate) const SUM: Kernel<Sum> = kernel!(int8_sum, Sum, |work, sum| {
    // SAFETY: the rows are of the step's tensors.
    work.rows(&mut |row| unsafe { sum.row(row) })
});

numbers! {
    /// The numbers of a step on (result, a, b).
    pub(crate) struct Multiplication {
        pub zero_points: [isize; 2],
        pub factor: Factor,
        pub result: Output,
    }
}

impl Multiplication {
    /// # Safety
    /// As for `Sum::row`.
    #[inline(never)]
    unsafe fn row(&self, row: &Row) {
        let (zero_points, factor) = (self.zero_points.map(|value| value as i32), self.factor.get());
        // SAFETY: the pairs are the row's elements, which the caller vouches for.
        unsafe {
            if factor.shift >= 0 {
                return self.finish_row(*row, 0, |product| factor.apply(product));
            }
            let mut done = 0;
            if row.is_dense::<i8>(3) {
                done = Native::multiply(&pairs_from(row, 0), zero_points, factor, &self.result);
            }
            self.finish_row(*row, done, |product| scale_down(product, factor));
        }
    }

    #[inline(always)]
    unsafe fn finish_row(self, row: Row, start: usize, scaled: impl Fn(i32) -> i32) {
        for at in start..row.count {
            // SAFETY: the element is within the row.
            unsafe {
                let centred =
                    |index: usize| i32::from(*row.at::<i8>(index + 1, at)) - self.zero_points[index] as i32;
                *row.at(0, at) = self.result.finish(scaled(centred(0) * centred(1)));
            }
        }
    }
}

pub(crate) const PRODUCT: Kernel<Multiplication> = kernel!(int8_product, Multiplication, |work, product| {
    // SAFETY: the rows are of the step's tensors.
    work.rows(&mut |row| unsafe { product.row(row) })
});

#[cfg(test)]
mod tests {
    use super::{Factor, HEADROOM, Output, Sum};

    #[test]
    fn an_estimate_is_nearly_always_sure_and_then_exact() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..24 {
            let mut shares = [0.5, 0.5 * 0.01f64.powf(random.f64())];
            random.shuffle(&mut shares);
            // From the finest scale that has an estimate to one far coarser than both terms.
            let gain = 15.5 / (shares[0] + shares[1]) / 1.3f64.powi(round);
            let sum = Sum::new(
                [(); 2].map(|()| random.i8(..).into()),
                shares.map(Factor::new),
                if round % 2 == 0 { 1 } else { -1 },
                Factor::new(gain / f64::from(1 << HEADROOM)),
                Output::new(random.i8(..), i8::MIN, i8::MAX),
            );
            let mut doubtful = 0;
            for [a, b] in (0..=u16::MAX).map(|pair| pair.to_le_bytes().map(u8::cast_signed)) {
                assert_eq!(sum.of(a, b), sum.exactly(a, b), "round {round}: {a} and {b}");
                doubtful += usize::from(sum.estimate.of(a, b).is_none());
            }
            assert!(doubtful < 1024, "round {round}: {doubtful}");
        }
    }
}
