//! Whether two tensors share memory: cheap, and wrong only on the safe side.

use super::Checked;
use crate::MAX_RANK;
use crate::error::{Error, Result, require};
use core::ops::Range;

/// Whether two ranges of addresses share one.
#[inline(never)]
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
        (self.start, self.end) == (other.start, other.end)
            && layout.size_shift() == other_layout.size_shift()
            && (1..1 + usize::from(layout.rank.max(other_layout.rank)).min(MAX_RANK))
                .all(|back| layout.axis_from_end(back) == other_layout.axis_from_end(back))
    }

    /// Folds both tensors modulo each stride in turn, largest first, looking for a period in which
    /// they occupy different bytes. Their ranges meet.
    fn interleaves(&self, other: &Self) -> bool {
        let mut distance = other.start.wrapping_sub(self.start) as isize;
        let mut folded = [0u32; 2];
        // The first period is longer than either tensor, so it only finds the largest stride.
        let mut period = isize::MIN as usize;
        while period != 0 {
            let mut next = 0;
            let (width, folding) = self.fold(period, folded[0], &mut next);
            let (other_width, other_folding) = other.fold(period, folded[1], &mut next);
            if width.max(other_width) <= period {
                // `other` can meet `self` only when it starts `ahead` bytes after, or a period before that.
                let behind = distance.unsigned_abs() % period;
                let ahead = if distance < 0 && behind > 0 { period - behind } else { behind };
                let (meets_after, meets_before) = (ahead < width, period - ahead < other_width);
                if !meets_after && !meets_before {
                    return true;
                }
                if meets_after != meets_before {
                    distance = if meets_after { ahead } else { ahead.wrapping_sub(period) } as isize;
                    folded = [folding, other_folding];
                }
            }
            period = next;
        }
        false
    }

    /// The bytes that the elements span modulo `period`, and the axes that this folds away, those already
    /// `folded` included. Raises `next` to the largest step below the period.
    #[inline(never)]
    fn fold(&self, period: usize, mut folded: u32, next: &mut usize) -> (usize, u32) {
        let layout = &self.tensor.desc;
        let size = 1usize << layout.size_shift();
        let mut width = size;
        for axis in (0..layout.rank()).filter(|&axis| layout.shape[axis] > 1) {
            let step = layout.strides[axis].unsigned_abs() * size;
            if step.checked_rem(period) == Some(0) {
                folded |= 1 << axis;
            } else if folded >> axis & 1 == 0 {
                width += (layout.shape[axis] - 1) * step;
                if step < period {
                    *next = step.max(*next);
                }
            }
        }
        (width, folded)
    }
}
