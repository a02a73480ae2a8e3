//! Hands a contraction's columns to a kernel, a few at a time.

use super::contraction::{Axis, Contraction, OUT, SOURCE};

/// The most columns in a strip.
pub(crate) const TILE: usize = 4;

/// The places beyond `count` hold columns that came before, so a kernel may compute those again.
#[repr(C)]
pub(crate) struct Strip {
    pub sources: [*mut f32; TILE],
    pub outs: [*mut f32; TILE],
    pub count: usize,
    /// The next column, and its index along each axis.
    source: *mut f32,
    out: *mut f32,
    indices: [usize; 3],
}

impl Strip {
    /// Comes before the first strip.
    #[inline(always)]
    pub fn new(contraction: &Contraction) -> Self {
        let (source, out) = (contraction.first[SOURCE], contraction.first[OUT]);
        let (sources, outs) = ([source, source, source, source], [out, out, out, out]);
        Self { sources, outs, count: 0, source, out, indices: [0; 3] }
    }

    /// Takes the next `width` columns, or as many as are left. Returns false if there are none.
    #[inline(never)]
    pub fn advance(&mut self, contraction: &Contraction, width: usize) -> bool {
        let ([inner, middle, outer], [column, line, plane]) = (&contraction.columns, &mut self.indices);
        let (mut source, mut out, mut count) = (self.source, self.out, 0);
        while count < width && *plane < outer.count {
            (self.sources[count % TILE], self.outs[count % TILE]) = (source, out);
            count += 1;
            let mut turn = |index: &mut usize, axis: &Axis| {
                source = source.wrapping_byte_offset(axis.steps[SOURCE]);
                out = out.wrapping_byte_offset(axis.steps[OUT]);
                *index += 1;
                *index == axis.count
            };
            if turn(column, inner) {
                *column = 0;
                if turn(line, middle) {
                    *line = 0;
                    turn(plane, outer);
                }
            }
        }
        (self.source, self.out, self.count) = (source, out, count);
        count != 0
    }
}
