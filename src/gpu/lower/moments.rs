//! Means and variances that keep their precision under a large offset, and do not overflow on the way.

use super::{Lowering, ZERO, group_size};
use crate::Descriptor;
use crate::error::Result;
use crate::gpu::kernels::{Fold, Formula};

impl Lowering<'_, '_> {
    /// Writes a first estimate of each mean, and gives where its error is.
    fn estimate_mean(&mut self, x: Descriptor, mean: Descriptor) -> Result<Descriptor> {
        // A power of two changes no digit, and keeps the sum within the range of its terms.
        let count = group_size(&x, &mean);
        let share = 1.0 / (count as usize).next_power_of_two() as f32;
        let formula =
            Formula::ScaledDeviation.arguments().with_settings(share, 0.0).divided_by(count * share);
        let error = self.scratch(&mean);
        self.reduce(formula, mean, &[x, ZERO])?;
        self.reduce(formula, error, &[x, mean]).map(|()| error)
    }

    pub(super) fn exact_mean(&mut self, x: Descriptor, mean: Descriptor) -> Result<()> {
        let error = self.estimate_mean(x, mean)?;
        self.map(Formula::RefinedMean.arguments(), mean, &[mean, error])
    }

    /// Writes the wide sum of the squares of `a - b - c`, over `divisor`.
    pub(super) fn squares(&mut self, operands: &[Descriptor], divisor: f32, out: Descriptor) -> Result<()> {
        self.reduce(Formula::WideSquare.arguments().folding(Fold::Squares).divided_by(divisor), out, operands)
    }

    /// Writes each group's mean, and its squared deviations over `divisor` as a wide sum.
    pub(super) fn measure(
        &mut self,
        x: Descriptor,
        divisor: f32,
        [mean, variance]: [Descriptor; 2],
    ) -> Result<()> {
        let error = self.estimate_mean(x, mean)?;
        self.squares(&[x, mean, error], divisor, variance)?;
        self.map(Formula::RefinedMean.arguments(), mean, &[mean, error])
    }

    /// Turns wide sums into plain ones.
    pub(super) fn narrow(&mut self, squares: Descriptor) -> Result<()> {
        self.map(Formula::Narrow.arguments(), squares, &[squares])
    }
}
