//! The planner's allocator: best fit over a bounded list of gaps, so that planning takes linear time.

/// With more gaps than this, the smallest is forgotten. That can waste room but never corrupts.
const MOST_GAPS: usize = 24;

#[derive(Clone, Copy)]
struct Gap {
    start: usize,
    size: usize,
}

pub(super) struct Gaps {
    gaps: heapless::Vec<Gap, MOST_GAPS>,
    /// Everything from here on is free.
    top: usize,
    /// The highest that `top` has been. It saturates.
    pub peak: usize,
}

impl Gaps {
    pub fn new() -> Self {
        Self { gaps: heapless::Vec::new(), top: 0, peak: 0 }
    }

    pub fn take(&mut self, size: usize) -> usize {
        if let Some(index) = self.smallest(size) {
            let gap = self.gaps.swap_remove(index);
            self.remember(Gap { start: gap.start.wrapping_add(size), size: gap.size - size });
            return gap.start;
        }
        let start = self.top;
        self.top = start.saturating_add(size);
        self.peak = self.peak.max(self.top);
        start
    }

    pub fn release(&mut self, start: usize, size: usize) {
        let mut freed = Gap { start, size };
        for index in (0..self.gaps.len()).rev() {
            let gap = self.gaps[index];
            if gap.start.wrapping_add(gap.size) == start || start.wrapping_add(size) == gap.start {
                freed = Gap { start: freed.start.min(gap.start), size: freed.size.saturating_add(gap.size) };
                self.gaps.swap_remove(index);
            }
        }
        if freed.start.wrapping_add(freed.size) == self.top {
            self.top = freed.start;
        } else {
            self.remember(freed);
        }
    }

    fn smallest(&self, at_least: usize) -> Option<usize> {
        let mut best: Option<(usize, &Gap)> = None;
        for (index, gap) in self.gaps.iter().enumerate() {
            if gap.size >= at_least && best.is_none_or(|(_, best)| gap.size < best.size) {
                best = Some((index, gap));
            }
        }
        best.map(|(index, _)| index)
    }

    fn remember(&mut self, gap: Gap) {
        if gap.size > 0
            && self.gaps.push(gap).is_err()
            && let Some(smallest) = self.smallest(0).and_then(|index| self.gaps.get_mut(index))
            && smallest.size < gap.size
        {
            *smallest = gap;
        }
    }
}
