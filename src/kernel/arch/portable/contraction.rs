//! Plain loops. They define the results.

use crate::kernel::arguments::contraction::{Contraction, FILTER, OUT, SOURCE, START};
use crate::kernel::arguments::strip::Strip;
use crate::kernel::image::{advance, repeat};

pub(crate) unsafe fn contract(contraction: &Contraction) {
    let Contraction { first, rows, .. } = contraction;
    let mut strip = Strip::new(contraction);
    while strip.advance(contraction, 1) {
        for row in 0..rows.count {
            let at = |first, operand: usize| advance(first, row, rows.steps[operand]);
            // SAFETY: the row, the column and the terms exist.
            unsafe {
                let mut sum = *at(first[START], START);
                let firsts = [at(strip.sources[0], SOURCE), at(first[FILTER], FILTER)];
                each_term(contraction, firsts, |[source, filter]| sum += *filter * *source);
                *at(strip.outs[0], OUT) = sum;
            }
        }
    }
}

/// Takes an element of the source and one of the filter through the depth.
#[inline(always)]
pub(crate) fn each_term(
    Contraction { depth: [inner, middle, outer], .. }: &Contraction,
    mut term: [*mut f32; 2],
    mut visit: impl FnMut([*mut f32; 2]),
) {
    for _ in 0..outer.count {
        repeat(middle.count, || {
            repeat(inner.count, || {
                visit(term);
                term = inner.moved(term);
            });
            term = middle.moved(term);
        });
        term = outer.moved(term);
    }
}
