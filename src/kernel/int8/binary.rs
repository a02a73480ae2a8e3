//! Sums, differences and products of two tensors, each with its own scale.

use super::fixed::{Factor, Output};
use crate::kernel::step::{Kernel, kernel, numbers};
use crate::kernel::strided::Row;

/// The bits that a term gains before it is scaled.
pub(crate) const HEADROOM: u32 = 20;

numbers! {
    /// The numbers of a step on (result, a, b).
    pub(crate) struct Sum {
        pub zero_points: [isize; 2],
        /// From each term to a scale that they share.
        pub factors: [Factor; 2],
        /// -1 if `b` is subtracted, else 1.
        pub sign: isize,
        /// From that scale to the result's.
        pub factor: Factor,
        pub result: Output,
    }
}

impl Sum {
    #[inline(always)]
    pub fn of(&self, a: i8, b: i8) -> i8 {
        let term = |index: usize, value: i8| {
            self.factors[index].get().apply((i32::from(value) - self.zero_points[index] as i32) << HEADROOM)
        };
        self.result.finish(self.factor.get().apply(term(0, a) + term(1, b) * self.sign as i32))
    }

    /// # Safety
    /// The row holds i8 elements of the result, `a` and `b`. The result is one of those, or apart from them.
    #[inline(never)]
    pub unsafe fn row(&self, row: &Row) {
        // SAFETY: the contract is the same.
        (0..row.count).for_each(|at| unsafe { *row.at(0, at) = self.of(*row.at(1, at), *row.at(2, at)) });
    }
}

pub(crate) const SUM: Kernel<Sum> = kernel!(int8_sum, Sum, |work, sum| {
    // SAFETY: the rows are of the step's tensors.
    work.rows(&mut |row| unsafe { sum.row(row) })
});

numbers! {
    /// The numbers of a step on (result, a, b).
    pub(crate) struct Product {
        pub zero_points: [isize; 2],
        pub factor: Factor,
        pub result: Output,
    }
}

pub(crate) const PRODUCT: Kernel<Product> = kernel!(int8_product, Product, |work, product| {
    // SAFETY: a row holds i8 elements of the result, `a` and `b`.
    work.rows(&mut |row| unsafe {
        for at in 0..row.count {
            let centred =
                |index: usize| i32::from(*row.at::<i8>(index + 1, at)) - product.zero_points[index] as i32;
            *row.at(0, at) = product.result.finish(product.factor.get().apply(centred(0) * centred(1)));
        }
    })
});
