//! Losses with weights, smoothing or another reduction. A plain mean is the loss's own op.

use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Attributes, Named};
use crate::host::builder::Builder;
use crate::host::error::{Result, malformed, unsupported};
use crate::ops::activations::SOFTPLUS;
use crate::ops::attributes::{Axis, HuberLoss};
use crate::ops::binary::{ADD, DIV, MUL, SUB};
use crate::ops::classify::{CROSS_ENTROPY, SOFT_CROSS_ENTROPY, class_axis};
use crate::ops::lookup::{GATHER, INDEX_SELECT};
use crate::ops::loss::{BCE_WITH_LOGITS, HUBER_LOSS, L1_LOSS, MSE_LOSS};
use crate::ops::reduce::{MEAN, SUM};
use crate::ops::softmax::LOG_SOFTMAX;
use crate::ops::unary::{ABS, LOG, NEG};
use std::format;

/// What becomes of the terms of a loss.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reduce {
    /// They stay apart.
    Each,
    Mean,
    Sum,
}

#[derive(Clone, Copy)]
pub(crate) enum Distance {
    Squared,
    Absolute,
    /// With this delta.
    Huber(f32),
}

/// As PyTorch's `cross_entropy` has them.
pub(crate) struct ClassOptions {
    pub weights: Option<usize>,
    pub smoothing: f32,
    /// A label that does not count. A negative one is refused when it comes, as every negative label is.
    pub ignored: Option<i64>,
    pub reduce: Reduce,
}

impl Builder {
    pub fn reduce_loss(&mut self, terms: usize, reduce: Reduce) -> Result<usize> {
        match reduce {
            Reduce::Each => Ok(terms),
            Reduce::Mean => self.reduce(&MEAN, terms, &[], false),
            Reduce::Sum => self.reduce(&SUM, terms, &[], false),
        }
    }

    pub fn distance_loss(&mut self, distance: Distance, pair: [usize; 2], reduce: Reduce) -> Result<usize> {
        if reduce == Reduce::Mean && self.shape(pair[0]) == self.shape(pair[1]) {
            return match distance {
                Distance::Squared => self.push(&MSE_LOSS, &pair, Attributes::NONE),
                Distance::Absolute => self.push(&L1_LOSS, &pair, Attributes::NONE),
                Distance::Huber(delta) => self.push(&HUBER_LOSS, &pair, HuberLoss { delta }.words()),
            };
        }
        let error = self.apply(&SUB, &pair)?;
        let terms = match distance {
            Distance::Squared => self.apply(&MUL, &[error, error]),
            Distance::Absolute => self.apply(&ABS, &[error]),
            Distance::Huber(delta) => {
                let held = self.clamp(error, [-delta, delta])?;
                let half = self.with_number(&MUL, held, 0.5)?;
                let rest = self.apply(&SUB, &[error, half])?;
                self.apply(&MUL, &[held, rest])
            }
        }?;
        self.reduce_loss(terms, reduce)
    }

    /// Binary cross-entropy. `weights` are for each term, and for its positive part.
    pub fn bce_with_logits(
        &mut self,
        [logits, target]: [usize; 2],
        weights: [Option<usize>; 2],
        reduce: Reduce,
    ) -> Result<usize> {
        if reduce == Reduce::Mean && weights == [None; 2] && self.shape(logits) == self.shape(target) {
            return self.push(&BCE_WITH_LOGITS, &[logits, target], Attributes::NONE);
        }
        let negated = self.apply(&NEG, &[logits])?;
        let costs = [self.apply(&SOFTPLUS, &[negated])?, self.apply(&SOFTPLUS, &[logits])?];
        self.weigh_outcomes(costs, target, weights, reduce)
    }

    /// As `bce_with_logits`, on probabilities. Those of a sigmoid are taken from before it.
    pub fn bce(
        &mut self,
        [chance, target]: [usize; 2],
        weight: Option<usize>,
        reduce: Reduce,
    ) -> Result<usize> {
        if self.node(chance).code() == Code::Sigmoid {
            return self.bce_with_logits([self.node(chance).operands[0], target], [weight, None], reduce);
        }
        let mut costs = [chance, self.number_with(&SUB, 1.0, chance)?];
        for cost in &mut costs {
            // PyTorch holds each logarithm above -100.
            let held = self.clamp(*cost, [libm::expf(-100.0), f32::INFINITY])?;
            let logarithm = self.apply(&LOG, &[held])?;
            *cost = self.apply(&NEG, &[logarithm])?;
        }
        self.weigh_outcomes(costs, target, [weight, None], reduce)
    }

    /// `costs` are those of a target of 1 and of 0.
    fn weigh_outcomes(
        &mut self,
        costs: [usize; 2],
        target: usize,
        weights: [Option<usize>; 2],
        reduce: Reduce,
    ) -> Result<usize> {
        let shares = [self.weighted(target, weights[1])?, self.number_with(&SUB, 1.0, target)?];
        let parts = [self.apply(&MUL, &[costs[0], shares[0]])?, self.apply(&MUL, &[costs[1], shares[1]])?];
        let terms = self.apply(&ADD, &parts)?;
        let terms = self.weighted(terms, weights[0])?;
        self.reduce_loss(terms, reduce)
    }

    fn weighted(&mut self, x: usize, weight: Option<usize>) -> Result<usize> {
        weight.map_or(Ok(x), |weight| self.apply(&MUL, &[x, weight]))
    }

    /// The classes' axis and their number.
    fn classes(&self, scores: usize) -> Result<(usize, usize)> {
        let axis = class_axis(&self.node(scores).layout);
        self.shape(scores)
            .get(axis)
            .map(|&count| (axis, count))
            .ok_or_else(|| malformed("a number has no classes"))
    }

    /// `target` holds integer labels, or f32 probabilities.
    pub fn cross_entropy(&mut self, logits: usize, target: usize, options: &ClassOptions) -> Result<usize> {
        let ((axis, classes), is_soft) = (self.classes(logits)?, self.dtype(target) == DType::F32);
        let is_plain = options.weights.is_none() && options.reduce == Reduce::Mean;
        if !is_soft && is_plain && options.smoothing == 0.0 && options.ignored.is_none_or(|label| label < 0) {
            return self.push(&CROSS_ENTROPY, &[logits, target], Attributes::NONE);
        }
        let logarithms = self.push(&LOG_SOFTMAX, &[logits], Axis { axis: axis as i32 }.words())?;
        if !is_soft {
            return self.negative_log_likelihood(logarithms, target, options);
        }
        let mut shares = target;
        if options.smoothing != 0.0 {
            shares = self.with_number(&MUL, shares, 1.0 - options.smoothing)?;
            shares = self.with_number(&ADD, shares, options.smoothing / classes as f32)?;
        }
        if is_plain {
            return self.push(&SOFT_CROSS_ENTROPY, &[logits, shares], Attributes::NONE);
        }
        let terms = self.apply(&MUL, &[logarithms, shares])?;
        let terms = self.class_sum(terms, axis, options.weights)?;
        let terms = self.apply(&NEG, &[terms])?;
        self.reduce_loss(terms, options.reduce)
    }

    fn class_sum(&mut self, x: usize, axis: usize, weights: Option<usize>) -> Result<usize> {
        let weights = weights.map(|weights| self.along(weights, axis, self.rank(x))).transpose()?;
        let terms = self.weighted(x, weights)?;
        self.reduce(&SUM, terms, &[axis as i32], false)
    }

    /// A mean divides by the sum of the labels' weights.
    pub fn negative_log_likelihood(
        &mut self,
        logarithms: usize,
        labels: usize,
        options: &ClassOptions,
    ) -> Result<usize> {
        let ((axis, classes), shape) = (self.classes(logarithms)?, self.shape(labels).to_vec());
        if self.node(logarithms).layout.without_axes(1 << axis).shape() != shape {
            return Err(malformed(format!(
                "labels of {shape:?} do not suit scores of {:?}",
                self.shape(logarithms)
            )));
        }
        let look_up =
            |to: &mut Self, table| to.push(&INDEX_SELECT, &[table, labels], Axis { axis: 0 }.words());
        let counts = match options.ignored.and_then(|label| usize::try_from(label).ok()) {
            Some(label) if label >= classes => {
                return Err(unsupported(format!(
                    "an ignored label of {label}, which is none of the {classes} classes"
                )));
            }
            Some(label) => {
                let table = self.table("counted", &[classes], |class| f32::from(class != label))?;
                Some(look_up(self, table)?)
            }
            None => None,
        };
        let own_weights = options.weights.map(|weights| look_up(self, weights)).transpose()?;

        let places = self.unsqueeze(labels, axis)?;
        let picked = self.push(&GATHER, &[logarithms, places], Axis { axis: axis as i32 }.words())?;
        let picked = self.reshape(picked, &shape)?;
        let picked = self.weighted(picked, own_weights)?;
        let mut terms = self.with_number(&MUL, picked, options.smoothing - 1.0)?;
        if options.smoothing != 0.0 {
            let all = self.class_sum(logarithms, axis, options.weights)?;
            let spread = self.with_number(&MUL, all, options.smoothing / classes as f32)?;
            terms = self.apply(&SUB, &[terms, spread])?;
        }
        let terms = counts.map_or(Ok(terms), |counts| self.or_number(counts, terms, 0.0))?;
        let shares = own_weights.map(|weights| self.weighted(weights, counts)).transpose()?.or(counts);
        match shares.filter(|_| options.reduce == Reduce::Mean) {
            Some(shares) => {
                let sums = [self.reduce_loss(terms, Reduce::Sum)?, self.reduce_loss(shares, Reduce::Sum)?];
                self.apply(&DIV, &sums)
            }
            None => self.reduce_loss(terms, options.reduce),
        }
    }
}
