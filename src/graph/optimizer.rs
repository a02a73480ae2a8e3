//! Optimisers: their settings, the nodes they add, and each step's coefficients.

use super::backward::Backward;
use super::node::{Id, MaybeId, NO_ID, Node};
use super::op::Definition;
use super::updates::{self, ACCUMULATE, ADAM, CHECK_GRADIENT, MOMENTUM, SGD, SQUARE_SUM, Updates};
use super::{Code, Graph, Phase};
use crate::error::{Error, Result, require};
use crate::kernel::arguments::update::Update;
use crate::kernel::math;
use crate::kernel::step::Context;

/// An optimiser's settings, with PyTorch's meanings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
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

    fn check(&self) -> Result<()> {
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
fn is_size_below(value: f32, limit: f32) -> bool {
    (value + 0.0).to_bits() < limit.to_bits()
}

/// Model files hold these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Algorithm {
    Sgd = 1,
    Adam = 2,
    AdamW = 3,
}

#[derive(Clone, Copy)]
pub(crate) struct Optimizer {
    pub algorithm: Algorithm,
    pub options: OptimizerOptions,
    pub loss: Id,
    pub entry: Id,
    /// Updates applied so far.
    pub updates: u32,
    /// Batches accumulated since the last update.
    pub pending: u32,
    /// Works out the coefficients; a pointer, so that a program that only predicts does not link it.
    pub(super) prepare: fn(&Self, &mut Context),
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

impl Optimizer {
    fn prepare_sgd(&self, context: &mut Context) {
        let options = &self.options;
        context.restarts = self.pending == 0;
        context.applies = self.pending >= options.accumulation_steps - 1;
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

    fn prepare_adam(&self, context: &mut Context) {
        self.prepare_sgd(context);
        let (options, update, step) = (&self.options, &mut context.update, self.updates.saturating_add(1));
        let root = math::sqrt(one_minus_power(options.beta2, step));
        update.beta1 = options.beta1;
        update.rate *= root / one_minus_power(options.beta1, step);
        update.epsilon *= root;
        if self.algorithm == Algorithm::AdamW {
            (update.weight_decay, update.weight_scale) =
                (0.0, 1.0 - options.learning_rate * options.weight_decay);
        }
    }

    /// After a step has failed at a node with this code. If it was applying accumulated gradients, they are
    /// dropped: some have been used, and the others could stop every later step.
    pub(super) fn recover(&mut self, code: Option<Code>, applied: bool) {
        use Code::{Accumulate, Adam, Momentum, Sgd, SquareSum};
        if applied && matches!(code, Some(Accumulate | SquareSum | Sgd | Momentum | Adam)) {
            self.pending = 0;
        }
    }

    /// Counts a step that succeeded.
    pub(super) fn advance(&mut self, applied: bool) {
        (self.updates, self.pending) =
            if applied { (self.updates.saturating_add(1), 0) } else { (self.updates, self.pending + 1) };
    }
}

impl Graph<'_> {
    /// Records stochastic gradient descent on `loss`, and returns the entry that takes one step.
    /// A graph has one optimiser.
    pub fn sgd(&mut self, loss: Node, options: &OptimizerOptions) -> Node {
        let update = if options.momentum == 0.0 { &SGD } else { &MOMENTUM };
        self.optimize(loss, options, Algorithm::Sgd, update, Optimizer::prepare_sgd)
    }

    /// As [`sgd`](Self::sgd), with Adam. It keeps two f32 in the arena for each weight.
    pub fn adam(&mut self, loss: Node, options: &OptimizerOptions) -> Node {
        self.optimize(loss, options, Algorithm::Adam, &ADAM, Optimizer::prepare_adam)
    }

    /// As [`adam`](Self::adam), with the weight decay applied to the weights and not the gradients.
    pub fn adamw(&mut self, loss: Node, options: &OptimizerOptions) -> Node {
        self.optimize(loss, options, Algorithm::AdamW, &ADAM, Optimizer::prepare_adam)
    }

    /// The entry that takes one optimiser step, and its loss.
    pub fn step_and_loss(&self) -> Result<(Node, Node)> {
        self.status()?;
        let optimizer = self.optimizer.as_ref().ok_or(Error::NoOptimizer)?;
        Ok((self.handle(optimizer.entry), self.handle(optimizer.loss)))
    }

    /// Sets the learning rate of the steps to come.
    pub fn set_learning_rate(&mut self, learning_rate: f32) -> Result<()> {
        self.status()?;
        let error = match &mut self.optimizer {
            _ if self.phase == Phase::Running => Error::Running,
            None => Error::NoOptimizer,
            Some(_) if !is_size_below(learning_rate, f32::INFINITY) => Error::Argument,
            Some(optimizer) => {
                optimizer.options.learning_rate = learning_rate;
                return Ok(());
            }
        };
        self.fail(error, NO_ID)
    }

    fn optimize(
        &mut self,
        loss: Node,
        options: &OptimizerOptions,
        algorithm: Algorithm,
        updates: &'static Updates,
        prepare: fn(&Optimizer, &mut Context),
    ) -> Node {
        let (clips, accumulates) = (options.max_gradient_norm != 0.0, options.accumulation_steps > 1);
        // The gradient's own bound already counts one node for each parameter but the first.
        let further = u32::from(clips) + u32::from(accumulates) + u32::from(options.guard_gradients);
        let (first, is_first) = (self.next_id(), self.optimizer.is_none());
        let extra = u32::from(self.parameters) * further + 1;
        let outcome = self.begin_pass(loss, extra).and_then(|mut pass| {
            pass.seed()?;
            options.check()?;
            require(is_first, Error::AfterOptimizer)?;
            let update = &updates[usize::from(options.guard_gradients)];
            let mut plan = UpdatePlan { update, accumulates, updated: false };
            // Clipping and the guard must see every gradient before the first update.
            let waits = clips || options.guard_gradients;
            pass.sweep(|pass, leaf| {
                if !waits {
                    plan.accumulate(pass, leaf);
                    plan.update(pass, leaf, NO_ID);
                }
            });
            plan.finish(&mut pass, first, options.guard_gradients, clips);
            require(plan.updated, Error::NoGradient)?;
            pass.end(first, loss.id(), true, true)
        });
        if let Ok(entry) = outcome {
            self.optimizer = Some(Optimizer {
                algorithm,
                options: *options,
                loss: loss.id(),
                entry,
                updates: 0,
                pending: 0,
                prepare,
            });
        }
        self.conclude_pass(outcome, loss)
    }
}

struct UpdatePlan {
    update: &'static Definition,
    accumulates: bool,
    updated: bool,
}

/// The gradient of `leaf`, if it is a parameter that awaits its update.
#[inline(never)]
fn awaiting(pass: &Backward, leaf: Id) -> Option<Id> {
    if pass.code(leaf) == Code::Parameter { pass.gradient_of(leaf) } else { None }
}

/// Appends an f32 scalar.
#[inline(never)]
fn emit_scalar(pass: &mut Backward, op: &'static Definition, inputs: [Id; 2]) -> Id {
    let mut slot = pass.derived(op, &inputs);
    pass.attempt(&mut slot, Graph::place)
}

impl UpdatePlan {
    fn accumulate(&self, pass: &mut Backward, leaf: Id) {
        if let Some(gradient) = awaiting(pass, leaf).filter(|_| self.accumulates) {
            let sum = pass.emit(&ACCUMULATE, &[gradient], leaf);
            pass.graph.gradients().set(leaf.into(), MaybeId::some(sum));
        }
    }

    fn update(&mut self, pass: &mut Backward, leaf: Id, square_sum: Id) {
        if let Some(gradient) = awaiting(pass, leaf) {
            let mut slot = pass.derived(self.update, &[leaf, gradient, square_sum]);
            let moments = &mut slot.tensor.desc;
            moments.rank = 2;
            (moments.shape[0], moments.shape[1]) =
                (updates::moments(self.update.code), pass.layout(leaf).len());
            pass.attempt(&mut slot, Graph::place);
            let update = MaybeId::some(pass.graph.last_id());
            let parameter = pass.graph.slot_mut(leaf);
            parameter.leaf_mut().update = update;
            pass.graph.gradients().set(leaf.into(), MaybeId::NONE);
            self.updated = true;
        }
    }

    /// Handles the parameters before `end` that still wait: checks, then sums, then updates.
    fn finish(&mut self, pass: &mut Backward, end: Id, guards: bool, clips: bool) {
        for leaf in (0..end).filter(|_| guards) {
            if let Some(gradient) = awaiting(pass, leaf) {
                emit_scalar(pass, &CHECK_GRADIENT, [gradient, NO_ID]);
            }
        }
        let mut square_sum = NO_ID;
        for leaf in 0..end {
            self.accumulate(pass, leaf);
            if let Some(gradient) = awaiting(pass, leaf).filter(|_| clips) {
                square_sum = emit_scalar(pass, &SQUARE_SUM, [gradient, square_sum]);
            }
        }
        (0..end).for_each(|leaf| self.update(pass, leaf, square_sum));
    }
}
