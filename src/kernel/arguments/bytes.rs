//! What the int8 loops without weights are given.

use crate::kernel::image::{repeat, times};
use crate::kernel::step::numbers;

numbers! {
    /// A quantised sum as one line in fixed point. Where that is not close to a rounding boundary, its whole part is the
    /// exact result, before the bounds. With all zeros it is never sure.
    pub(crate) struct Estimate {
        pub gains: [isize; 2],
        /// It holds the zero points, the half that rounds, and half of the doubtful range.
        pub offset: isize,
    }
}

impl Estimate {
    pub const FRACTION_BITS: u32 = 19;
    /// The line is within half of 2^this of the exact value, in units of its last bit.
    pub const DOUBTFUL_BITS: u32 = 9;
    /// It is sure unless all of these are clear.
    pub const SURE: i32 = (1 << Self::FRACTION_BITS) - (1 << Self::DOUBTFUL_BITS);

    #[inline(always)]
    pub fn of(&self, a: i8, b: i8) -> Option<i32> {
        let line =
            i32::from(a) * self.gains[0] as i32 + self.offset as i32 + i32::from(b) * self.gains[1] as i32;
        (line & Self::SURE != 0).then_some(line >> Self::FRACTION_BITS)
    }
}

/// Consecutive elements of two operands and their result, which is one of them or apart from both.
#[derive(Clone, Copy)]
pub(crate) struct Pairs {
    pub count: usize,
    pub a: *const i8,
    pub b: *const i8,
    pub out: *mut i8,
}

/// A rectangle of places in an image, none of them empty. Consecutive channels follow each.
#[derive(Clone, Copy)]
pub(crate) struct Taps {
    pub first: *const i8,
    /// For the inner loop, then the outer.
    pub counts: [usize; 2],
    pub steps: [isize; 2],
}

impl Taps {
    /// Rows that follow one another become one.
    #[inline(always)]
    pub fn new(first: *const i8, counts: [usize; 2], steps: [isize; 2]) -> Self {
        let follow = times(counts[0], steps[0]) == steps[1];
        Self { first, counts: if follow { [counts[0] * counts[1], 1] } else { counts }, steps }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    #[inline(always)]
    pub fn each(&self, mut visit: impl FnMut(*const i8)) {
        let mut row = self.first;
        repeat(self.counts[1], || {
            let mut tap = row;
            repeat(self.counts[0], || {
                visit(tap);
                tap = tap.wrapping_offset(self.steps[0]);
            });
            row = row.wrapping_offset(self.steps[1]);
        });
    }
}

/// Room for the sums of the most channels that any core takes at once.
///
/// cbindgen:ignore
pub(crate) type Totals = [i32; 16];
