//! A graph's optimiser, and the nodes that it adds.

use super::backward::Backward;
use super::node::{Id, MaybeId, NO_ID, Node, ReversePass};
use super::op::Definition;
use super::updates::{self, ACCUMULATE, ADAM, CHECK_GRADIENT, MOMENTUM, SGD, SQUARE_SUM, Updates};
use super::{Code, Phase, RawGraph};
use crate::error::{Error, Result, require};
use crate::runtime::optimizer::{self, Coefficients, OptimizerOptions, is_size_below};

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
    /// A pointer, so that a program that only predicts does not link it.
    pub coefficients: Coefficients,
}

impl Optimizer {
    /// After a step has failed at a node with this code. If it was applying accumulated gradients, they are
    /// dropped: some have been used, and the others could stop every later step.
    pub(super) fn recover(&mut self, code: Option<Code>, applied: bool) {
        if applied && code.is_some_and(Code::spends_sum) {
            self.pending = 0;
        }
    }
}

impl Code {
    /// Whether it reads or adds to accumulated gradients.
    pub fn spends_sum(self) -> bool {
        matches!(self, Self::Accumulate | Self::SquareSum | Self::Sgd | Self::Momentum | Self::Adam)
    }
}

impl RawGraph<'_> {
    pub fn sgd(&mut self, loss: Node, options: &OptimizerOptions) -> Node {
        let update = if options.momentum == 0.0 { &SGD } else { &MOMENTUM };
        self.optimize(loss, options, Algorithm::Sgd, update, optimizer::sgd)
    }

    pub fn adam(&mut self, loss: Node, options: &OptimizerOptions) -> Node {
        self.optimize(loss, options, Algorithm::Adam, &ADAM, optimizer::adam)
    }

    pub fn adamw(&mut self, loss: Node, options: &OptimizerOptions) -> Node {
        self.optimize(loss, options, Algorithm::AdamW, &ADAM, optimizer::adamw)
    }

    pub fn step_and_loss(&self) -> Result<(Node, Node)> {
        self.status()?;
        let optimizer = self.optimizer.as_ref().ok_or(Error::NoOptimizer)?;
        Ok((self.handle(optimizer.entry), self.handle(optimizer.loss)))
    }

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
        coefficients: Coefficients,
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
            pass.end(loss.id(), ReversePass { first, training: true, optimizes: true })
        });
        if let Ok(entry) = outcome {
            self.optimizer = Some(Optimizer {
                algorithm,
                options: *options,
                loss: loss.id(),
                entry,
                updates: 0,
                pending: 0,
                coefficients,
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
    pass.attempt(&mut slot, RawGraph::place)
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
            pass.attempt(&mut slot, RawGraph::place);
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
