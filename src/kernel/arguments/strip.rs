//! Hands a contraction's columns to a kernel, a few at a time.

use super::contraction::{Contraction, OUT, SOURCE};

/// The most columns in a strip.
pub(crate) const TILE: usize = 4;

/// The places beyond `count` hold columns that came before, so a kernel may compute those again.
#[repr(C)]
pub(crate) struct Strip {
    pub sources: [*mut f32; TILE],
    pub outs: [*mut f32; TILE],
    pub count: usize,
    /// The next column, in the source and the result.
    next: [*mut f32; 2],
    /// The turns that are left along each axis.
    left: [usize; 3],
}

impl Strip {
    /// Comes before the first strip.
    #[inline(always)]
    pub fn new(Contraction { first, columns: [inner, middle, outer], .. }: &Contraction) -> Self {
        let (source, out) = (first[SOURCE], first[OUT]);
        let (sources, outs) = ([source, source, source, source], [out, out, out, out]);
        Self { sources, outs, count: 0, next: [source, out], left: [inner.count, middle.count, outer.count] }
    }

    /// Takes the next `width` columns, or as many as are left. Returns false if there are none.
    #[inline(always)]
    pub fn advance(&mut self, contraction: &Contraction, width: usize) -> bool {
        let has_more = self.left[2] != 0;
        if has_more {
            self.take(contraction, width);
        }
        has_more
    }

    #[inline(never)]
    fn take(&mut self, Contraction { columns: [inner, middle, outer], .. }: &Contraction, width: usize) {
        let (mut next, mut left_in_line, mut count) = (self.next, self.left[0], 0);
        for (source, out) in self.sources.iter_mut().zip(&mut self.outs) {
            [*source, *out] = next;
            (next, left_in_line, count) = (inner.moved(next), left_in_line - 1, count + 1);
            if left_in_line == 0 {
                (next, left_in_line) = (middle.moved(next), inner.count);
                self.left[1] -= 1;
                if self.left[1] == 0 {
                    (next, self.left[1]) = (outer.moved(next), middle.count);
                    self.left[2] -= 1;
                    if self.left[2] == 0 {
                        break;
                    }
                }
            }
            if count == width {
                break;
            }
        }
        (self.next, self.left[0], self.count) = (next, left_in_line, count);
    }
}
