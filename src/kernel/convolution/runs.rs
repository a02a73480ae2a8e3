//! Splits one axis of a convolution's result into runs: results, a period apart, that have the same taps.

use crate::kernel::arguments::contraction::{FILTER, OUT, SOURCE, Span};
use crate::kernel::image::times;
use crate::kernel::step::numbers;

numbers! {
    /// Along one axis, result `i` sums `filter[tap] * source[j]` over the taps for which
    /// `j = (i * out_scale + tap * tap_scale + shift) / period` is a whole number and an index of the source.
    /// The numerator fits in an `i32`. Of `out_scale` and `period`, one is 1 and the other is positive.
    pub(super) struct Line {
        pub out_scale: usize,
        pub tap_scale: isize,
        pub shift: isize,
        pub period: usize,
        /// These are of the source, the filter and the result.
        pub lengths: [usize; 3],
        pub steps: [isize; 3],
    }
}

pub(super) struct Run {
    /// The bytes from each operand's start to the run's first element of it.
    pub offsets: [isize; 3],
    pub results: Span,
    pub taps: Span,
    /// The result at which the next run starts, or 0 after the last.
    pub next: usize,
}

impl Line {
    /// The run that starts at result `index`.
    #[inline(never)]
    pub fn run(&self, index: usize) -> Run {
        let Self { out_scale, tap_scale, shift, period, ref lengths, ref steps } = *self;
        let period = period.max(1);
        let (origin, end) = ((index * out_scale) as isize + shift, lengths[SOURCE] * period);
        // How far the numerators can grow before a tap enters or leaves the source.
        let mut room = usize::MAX;
        let (mut count, mut first, mut second) = (0, 0, 0);
        let mut tap = lengths[FILTER];
        while tap != 0 {
            tap -= 1;
            let numerator = origin + times(tap, tap_scale);
            if period == 1 || numerator.unsigned_abs().is_multiple_of(period) {
                if numerator < 0 {
                    room = room.min(numerator.unsigned_abs());
                } else if (numerator as usize) < end {
                    room = room.min(end - numerator as usize);
                    (count, first, second) = (count + 1, tap, first);
                }
            }
        }
        let source_index = |tap| (origin + times(tap, tap_scale)) as usize / period;
        let taps = Span {
            count,
            source_step: times(source_index(second).wrapping_sub(source_index(first)), steps[SOURCE]),
            other_step: times(second.wrapping_sub(first), steps[FILTER]),
        };
        let results = Span {
            count: 1 + (lengths[OUT] - 1 - index).min((room - 1) / out_scale.max(1)) / period,
            source_step: times(out_scale, steps[SOURCE]),
            other_step: times(period, steps[OUT]),
        };
        let mut next = index + results.count * period;
        if next >= lengths[OUT] {
            let phase = index % period + 1;
            next = if phase < period.min(lengths[OUT]) { phase } else { 0 };
        }
        let offsets = [
            times(source_index(first), steps[SOURCE]),
            times(first, steps[FILTER]),
            times(index, steps[OUT]),
        ];
        Run { offsets, results, taps, next }
    }
}
