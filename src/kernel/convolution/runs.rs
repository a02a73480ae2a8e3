//! Splits one axis of a convolution's result into runs: results, a period apart, that have the same taps.

use crate::kernel::arguments::contraction::{Contraction, FILTER, OUT, SOURCE};
use crate::kernel::image::{Image, advance, times};

/// Along one axis, result `i` sums `filter[tap] * source[j]` over the taps for which
/// `j = (i * out_scale + tap * tap_scale + shift) / period` is a whole number and an index of the source.
/// The numerator fits in an `i32`.
pub(super) struct Line {
    pub out_scale: usize,
    pub tap_scale: isize,
    pub shift: isize,
    pub period: usize,
}

impl Line {
    /// Gives `contraction` the run that starts at result `index`: an axis of columns for its results and one
    /// of depth for its taps, both empty so far. Returns where the next run starts, or 0 after the last.
    #[inline(always)]
    pub fn add_run(
        &self,
        [source, filter, out]: &[Image; 3],
        is_across: bool,
        index: usize,
        contraction: &mut Contraction,
    ) -> usize {
        let (axis, place) = (2 + usize::from(is_across), usize::from(!is_across));
        let (period, out_scale) = (self.period.max(1), self.out_scale.max(1));
        let Contraction { first, columns, depth, .. } = contraction;
        // With no channels or samples to sum over, the tensors' size sets no bound on the taps.
        let filter_length = if depth[2].count == 0 { 0 } else { filter.shape[axis] };
        let (results, taps) = (&mut columns[place], &mut depth[place]);

        // How far the source can move before a tap enters or leaves it.
        let mut room = usize::MAX;
        // The first two taps, as indices of the source and the filter.
        let (mut earliest, mut second) = ([0; 2], [0; 2]);
        for tap in (0..filter_length).rev() {
            let numerator = (index * out_scale) as isize + self.shift + times(tap, self.tap_scale);
            let distance = numerator.unsigned_abs() / period;
            if distance * period != numerator.unsigned_abs() {
                continue;
            }
            if numerator < 0 {
                room = room.min(distance);
            } else if distance < source.shape[axis] {
                room = room.min(source.shape[axis] - distance);
                (earliest, second) = ([distance, tap], earliest);
                taps.count += 1;
            }
        }
        first[SOURCE] = advance(first[SOURCE], earliest[0], source.steps[axis]);
        first[FILTER] = advance(first[FILTER], earliest[1], filter.steps[axis]);
        first[OUT] = advance(first[OUT], index, out.steps[axis]);
        taps.steps[SOURCE] = times(second[0].wrapping_sub(earliest[0]), source.steps[axis]);
        taps.steps[FILTER] = times(second[1].wrapping_sub(earliest[1]), filter.steps[axis]);
        results.steps[SOURCE] = times(out_scale, source.steps[axis]);
        results.steps[OUT] = times(period, out.steps[axis]);

        let length = out.shape[axis];
        results.count = 1 + ((length - 1 - index) / period).min((room - 1) / out_scale);
        let (next, next_phase) = (index + results.count * period, index % period + 1);
        if next < length {
            next
        } else if next_phase < period.min(length) {
            next_phase
        } else {
            0
        }
    }
}
