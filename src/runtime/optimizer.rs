//! An optimiser's settings, and each step's coefficients.
#![allow(unsafe_code)]

use crate::error::{Error, Result, require};
use crate::kernel::arguments::update::Update;
use crate::kernel::math;
use crate::kernel::step::{Context, symbol};

/// An optimiser's settings, with PyTorch's meanings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[must_use]
pub struct OptimizerOptions {
    /// At least 0.
    pub learning_rate: f32,
    /// SGD only; 0 by default. Any other value costs one f32 of arena for each weight.
    pub momentum: f32,
    /// Adam's decay of the mean gradient; 0.9 by default.
    pub beta1: f32,
    /// Adam's decay of the mean square; 0.999 by default.
    pub beta2: f32,
    /// Adam's guard against dividing by 0; 1e-8 by default.
    pub epsilon: f32,
    /// 0 by default, for AdamW too.
    pub weight_decay: f32,
    /// Scales the gradients down to this L2 norm over all of them; 0, the default, turns that off.
    /// Clipping keeps all gradients in the arena at once.
    pub max_gradient_norm: f32,
    /// Updates once in this many runs, with the mean of their gradients; 1 by default. More costs one
    /// f32 of arena for each weight.
    pub accumulation_steps: u32,
    /// Makes a step all or nothing; off by default. No step stores a value that is not finite, but without
    /// this, one that stops may have updated some weights. It keeps all gradients in the arena at once.
    pub guard_gradients: bool,
}

impl OptimizerOptions {
    /// The defaults, with this learning rate.
    pub const fn new(learning_rate: f32) -> Self {
        Self {
            learning_rate,
            momentum: 0.0,
            beta1: 0.9,
            beta2: 0.999,
            epsilon: 1e-8,
            weight_decay: 0.0,
            max_gradient_norm: 0.0,
            accumulation_steps: 1,
            guard_gradients: false,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let below = |limit: f32, values: &[f32]| values.iter().all(|&value| is_size_below(value, limit));
        let sizes =
            [self.learning_rate, self.momentum, self.epsilon, self.weight_decay, self.max_gradient_norm];
        let valid = below(f32::INFINITY, &sizes)
            && below(1.0, &[self.beta1, self.beta2])
            && self.accumulation_steps > 0;
        require(valid, Error::Argument)
    }
}

/// Whether `0 <= value < limit`. Such floats are in the order of their bits, once -0 has become +0.
pub(crate) fn is_size_below(value: f32, limit: f32) -> bool {
    (value + 0.0).to_bits() < limit.to_bits()
}

/// Fills in a step's context, given the updates so far and the batches since the last. Programs link one by name.
pub(crate) type Coefficients = fn(&OptimizerOptions, u32, u32, &mut Context);

#[unsafe(export_name = symbol!("optimizer_sgd"))]
pub(crate) fn sgd(options: &OptimizerOptions, _: u32, pending: u32, context: &mut Context) {
    context.restarts = pending == 0;
    context.applies = pending >= options.accumulation_steps - 1;
    context.max_gradient_norm = options.max_gradient_norm;
    context.update = Update {
        gradient_scale: 1.0 / options.accumulation_steps as f32,
        weight_decay: options.weight_decay,
        weight_scale: 1.0,
        rate: options.learning_rate,
        beta1: options.momentum,
        beta2: options.beta2,
        epsilon: options.epsilon,
    };
}

#[unsafe(export_name = symbol!("optimizer_adam"))]
pub(crate) fn adam(options: &OptimizerOptions, updates: u32, pending: u32, context: &mut Context) {
    sgd(options, updates, pending, context);
    let (update, step) = (&mut context.update, updates.saturating_add(1));
    let root = math::sqrt(one_minus_power(options.beta2, step));
    update.beta1 = options.beta1;
    update.rate *= root / one_minus_power(options.beta1, step);
    update.epsilon *= root;
}

#[unsafe(export_name = symbol!("optimizer_adamw"))]
pub(crate) fn adamw(options: &OptimizerOptions, updates: u32, pending: u32, context: &mut Context) {
    adam(options, updates, pending, context);
    (context.update.weight_decay, context.update.weight_scale) =
        (0.0, 1.0 - options.learning_rate * options.weight_decay);
}

/// `1 - beta^power`, without the cancellation that subtracting at the end would bring.
fn one_minus_power(beta: f32, mut power: u32) -> f32 {
    let (mut result, mut factor) = (0.0, 1.0 - beta);
    while power > 0 {
        if power & 1 != 0 {
            result += factor - result * factor;
        }
        factor += factor - factor * factor;
        power >>= 1;
    }
    result
}

/// Counts a batch that succeeded.
#[inline(always)]
pub(crate) fn count_batch(updates: &mut u32, pending: &mut u32, applied: bool) {
    (*updates, *pending) =
        if applied { (updates.saturating_add(1), 0) } else { (*updates, pending.wrapping_add(1)) };
}
