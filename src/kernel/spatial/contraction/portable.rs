//! Plain loops. They define the results.

use super::{Contraction, FILTER, OUT, SOURCE};

pub(super) unsafe fn contract(contraction: &Contraction) {
    let Contraction { first, start, rows, depth: [outer, middle, inner], .. } = contraction;
    contraction.each_column(|source, out| {
        for row in 0..rows.count {
            let corners = [rows.at(source, SOURCE, row), rows.at(first[FILTER], FILTER, row)];
            // SAFETY: every index is in range.
            unsafe {
                let mut sum = *start.at(row);
                for plane in 0..outer.count {
                    for line in 0..middle.count {
                        let at =
                            |operand| middle.at(outer.at(corners[operand], operand, plane), operand, line);
                        let (source, filter) = (at(SOURCE), at(FILTER));
                        for step in 0..inner.count {
                            sum += *inner.at(filter, FILTER, step) * *inner.at(source, SOURCE, step);
                        }
                    }
                }
                *rows.at(out, OUT, row) = sum;
            }
        }
    });
}
