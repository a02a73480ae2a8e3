//! What the two norms share: an epsilon, and an optional weight and bias after their other operands.

use crate::error::{Error, Result, require};
use crate::graph::op::MAX_INPUTS;

pub(super) fn check_epsilon(epsilon: f32) -> Result<()> {
    require((0.0..f32::INFINITY).contains(&epsilon), Error::Argument)
}

/// A norm's operands.
pub(super) struct Operands<T> {
    all: [T; MAX_INPUTS],
    count: usize,
    /// Fails for a bias without a weight, which a list cannot express.
    pub valid: Result<()>,
}

impl<T: Copy> Operands<T> {
    #[inline(always)]
    pub fn new<const N: usize>(required: [T; N], [weight, bias]: [Option<T>; 2]) -> Self {
        let mut operands = Self {
            all: [required[0]; MAX_INPUTS],
            count: 0,
            valid: require(weight.is_some() || bias.is_none(), Error::Argument),
        };
        let given = required.into_iter().chain(weight).chain(bias);
        for (slot, operand) in operands.all.iter_mut().zip(given) {
            *slot = operand;
            operands.count += 1;
        }
        operands
    }

    pub fn list(&self) -> &[T] {
        &self.all[..self.count.min(MAX_INPUTS)]
    }
}
