//! Whether two tensors share memory: cheap, and wrong only on the safe side.

use super::Checked;
use crate::error::{Error, Result, require};
use crate::{Descriptor, MAX_RANK};
use core::ops::Range;

/// Whether two ranges of addresses share one.
pub(crate) fn ranges_meet(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

/// The addresses of `bytes` bytes, cut off at the end of memory.
pub(crate) fn byte_range<T>(start: *const T, bytes: usize) -> Range<usize> {
    start.addr()..start.addr().saturating_add(bytes)
}

impl Checked<'_> {
    /// Fails if an element of `self` may share a byte with one of `other`.
    #[inline(never)]
    pub fn require_apart(&self, other: &Self) -> Result<()> {
        require(self.ranges_apart(other) || self.interleaves(other), Error::Overlap)
    }

    /// As `require_apart`, but also accepts the very same elements in the same order.
    #[inline(never)]
    pub fn require_apart_or_identical(&self, other: &Self) -> Result<()> {
        if !self.ranges_apart(other) && self.is_identical(other) { Ok(()) } else { self.require_apart(other) }
    }

    /// Whether both visit the same addresses in row-major order, whatever their shapes.
    pub fn is_same_sequence(&self, other: &Self) -> bool {
        let (layout, other_layout) = (&self.tensor.desc, &other.tensor.desc);
        (self.start, self.end, self.len) == (other.start, other.end, other.len)
            && layout.reshape_like(other_layout).is_ok_and(|view| view.same_strides(other_layout))
    }

    #[inline(always)]
    fn ranges_apart(&self, other: &Self) -> bool {
        self.end <= other.start || other.end <= self.start || self.len == 0 || other.len == 0
    }

    fn is_identical(&self, other: &Self) -> bool {
        let (layout, other_layout) = (&self.tensor.desc, &other.tensor.desc);
        // An axis of length 1 has no steps, so one that only one of them has must be such.
        let same_axis = |back: usize| {
            let stride = |layout: &Descriptor| {
                layout.strides.get(usize::from(layout.rank).wrapping_sub(back)).copied()
            };
            let length = layout.length_from_end(back);
            length == other_layout.length_from_end(back)
                && (length == 1 || stride(layout) == stride(other_layout))
        };
        (self.start, self.end) == (other.start, other.end)
            && layout.size_shift() == other_layout.size_shift()
            && (1..=MAX_RANK).all(same_axis)
    }

    /// Folds both tensors modulo each stride in turn, largest first, looking for a period in which
    /// they occupy different bytes.
    fn interleaves(&self, other: &Self) -> bool {
        let layouts = [&self.tensor.desc, &other.tensor.desc];
        let mut distance = other.start.wrapping_sub(self.start) as isize;
        // Axes that an earlier period has folded away.
        let mut folded = [0u8; 2];
        let mut ceiling = usize::MAX;
        loop {
            let axes = |side: usize| {
                let (layout, folded) = (layouts[side], folded[side]);
                (0..layout.rank()).filter(move |&axis| folded >> axis & 1 == 0 && layout.shape[axis] > 1).map(
                    move |axis| {
                        (axis, layout.shape[axis], layout.strides[axis].unsigned_abs() << layout.size_shift())
                    },
                )
            };
            let mut period = 0;
            for side in 0..2 {
                axes(side).filter(|axis| axis.2 < ceiling).for_each(|axis| period = period.max(axis.2));
            }
            if period == 0 {
                return false;
            }
            ceiling = period;
            let (mut widths, mut folding) = ([0; 2], folded);
            for side in 0..2 {
                widths[side] = 1 << layouts[side].size_shift();
                for (axis, length, step) in axes(side) {
                    if step % period == 0 {
                        folding[side] |= 1 << axis;
                    } else {
                        widths[side] += (length - 1) * step;
                    }
                }
            }
            if widths[0].max(widths[1]) > period {
                continue;
            }
            // `other` can meet `self` only when it starts `ahead` bytes after, or a period before that.
            let behind = distance.unsigned_abs() % period;
            let ahead = if distance < 0 && behind > 0 { period - behind } else { behind };
            match (ahead < widths[0], period - ahead < widths[1]) {
                (false, false) => return true,
                (true, false) => (distance, folded) = (ahead as isize, folding),
                (false, true) => (distance, folded) = (ahead as isize - period as isize, folding),
                (true, true) => {}
            }
        }
    }
}
