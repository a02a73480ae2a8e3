//! The planner's allocator: best fit over a bounded list of gaps, so that planning takes linear time.

/// With more gaps than this, the smallest is forgotten. That can waste room but never corrupts.
const MOST_GAPS: usize = 24;

/// A size of 0 marks an unused entry.
#[derive(Clone, Copy, Default)]
struct Gap {
    start: usize,
    size: usize,
}

#[derive(Default)]
pub(super) struct Gaps {
    /// Everything from here on is free.
    top: usize,
    /// The highest that `top` has been. It saturates.
    pub peak: usize,
    gaps: [Gap; MOST_GAPS],
}

impl Gaps {
    pub fn take(&mut self, size: usize) -> usize {
        if let Some(gap) = self.smallest(size) {
            let start = gap.start;
            *gap = Gap { start: start.wrapping_add(size), size: gap.size - size };
            return start;
        }
        let start = self.top;
        self.top = start.saturating_add(size);
        self.peak = self.peak.max(self.top);
        start
    }

    /// Sizes wrap only once `peak` has saturated, and that plan is refused.
    pub fn release(&mut self, mut start: usize, mut size: usize) {
        for gap in self.gaps.iter_mut().filter(|gap| gap.size != 0) {
            if gap.start.wrapping_add(gap.size) == start || start.wrapping_add(size) == gap.start {
                (start, size) = (start.min(gap.start), size.wrapping_add(gap.size));
                gap.size = 0;
            }
        }
        if start.wrapping_add(size) == self.top {
            self.top = start;
        } else if let Some(smallest) = self.smallest(0).filter(|smallest| smallest.size < size) {
            *smallest = Gap { start, size };
        }
    }

    #[inline(never)]
    fn smallest(&mut self, at_least: usize) -> Option<&mut Gap> {
        let mut best: Option<&mut Gap> = None;
        for gap in &mut self.gaps {
            if gap.size >= at_least && best.as_ref().is_none_or(|best| gap.size < best.size) {
                best = Some(gap);
            }
        }
        best
    }
}
