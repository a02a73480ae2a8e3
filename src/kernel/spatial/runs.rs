//! Splits one axis of a convolution's result into runs whose sums skip the same padding.

use super::contraction::{Axis, FILTER, OUT, SOURCE};

/// Along one axis, result `i` sums `filter[tap] * source[j]` over the taps for which
/// `j = (i * out_scale + tap * tap_scale + shift) / period` is a whole number and an index of the source.
/// The numerator fits in an `i32`.
pub(super) struct Line {
    pub out_scale: usize,
    pub tap_scale: isize,
    pub shift: isize,
    pub period: usize,
    /// Of the source, the filter and the result.
    pub lengths: [usize; 3],
    pub strides: [isize; 3],
}

/// Results, a period apart, that have the same taps.
#[derive(Default)]
pub(super) struct Run {
    /// The first result, and its remainder by the period.
    index: usize,
    phase: usize,
    /// From the start of the line to the first term of the first result, in elements.
    pub offsets: [isize; 3],
    pub results: Axis,
    /// There may be none.
    pub taps: Axis,
}

impl Run {
    /// Moves to the next run, or from the default to the first. Returns false after the last.
    #[inline(never)]
    pub fn advance(&mut self, line: &Line) -> bool {
        let Line { lengths, strides, .. } = line;
        let (period, out_scale) = (line.period.max(1), line.out_scale.max(1));
        self.index += self.results.count * period;
        if self.index >= lengths[OUT] {
            self.phase += 1;
            self.index = self.phase;
            if self.phase >= period.min(lengths[OUT]) {
                return false;
            }
        }
        // How far the source can move before a tap enters or leaves it.
        let mut room = usize::MAX;
        self.taps.count = 0;
        for tap in (0..lengths[FILTER] as isize).rev() {
            let numerator = (self.index * out_scale) as isize + line.shift + tap * line.tap_scale;
            let (distance, is_before) = (numerator.unsigned_abs() / period, numerator < 0);
            if distance * period != numerator.unsigned_abs() {
                continue;
            }
            if is_before {
                room = room.min(distance);
            } else if distance < lengths[SOURCE] {
                room = room.min(lengths[SOURCE] - distance);
                for (operand, index) in [(SOURCE, distance as isize), (FILTER, tap)] {
                    let offset = strides[operand].wrapping_mul(index);
                    self.taps.strides[operand] = self.offsets[operand].wrapping_sub(offset);
                    self.offsets[operand] = offset;
                }
                self.taps.count += 1;
            }
        }
        self.offsets[OUT] = strides[OUT].wrapping_mul(self.index as isize);
        self.results.count = 1 + ((lengths[OUT] - 1 - self.index) / period).min((room - 1) / out_scale);
        self.results.strides[SOURCE] = strides[SOURCE].wrapping_mul(out_scale as isize);
        self.results.strides[OUT] = strides[OUT].wrapping_mul(period as isize);
        true
    }
}
