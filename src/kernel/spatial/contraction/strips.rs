//! Hands a contraction's columns to a tuned kernel, a few at a time.

use super::{Contraction, OUT, SOURCE};

/// The columns of a tile.
#[repr(C)]
pub(super) struct Columns {
    pub sources: [*mut f32; TILE],
    pub outs: [*mut f32; TILE],
    /// From 1 to `TILE`. The places beyond repeat the first column, so they store the same sums again.
    pub count: usize,
}

pub(super) const TILE: usize = 4;

impl Contraction {
    /// Visits the columns, `width` at a time. That is at most `TILE`.
    #[inline(always)]
    pub(super) fn each_strip(&self, width: usize, mut visit: impl FnMut(&Columns)) {
        let mut left = self.columns[0].count * self.columns[1].count * self.columns[2].count;
        let mut columns =
            Columns { sources: [self.first[SOURCE]; TILE], outs: [self.first[OUT]; TILE], count: 0 };
        self.each_column(
            #[inline(always)]
            |source, out| {
                if columns.count == 0 {
                    (columns.sources, columns.outs) = ([source; TILE], [out; TILE]);
                }
                (columns.sources[columns.count % TILE], columns.outs[columns.count % TILE]) = (source, out);
                (columns.count, left) = (columns.count + 1, left - 1);
                if columns.count == width || left == 0 {
                    visit(&columns);
                    columns.count = 0;
                }
            },
        );
    }
}
