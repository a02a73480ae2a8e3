//! The losses.

use super::site::Site;
use crate::host::builder::compose::{ClassOptions, Distance, Reduce};
use crate::host::error::Result;
use crate::ops::binary::{DIV, MUL, SUB};
use crate::ops::unary::{EXP, LOG};

fn reduce(site: &Site) -> Result<Reduce> {
    Ok([Reduce::Each, Reduce::Mean, Reduce::Sum][site.size("reduction")?.min(2)])
}

/// The scores are logits, or else the logarithms of probabilities.
pub(super) fn classes(site: &mut Site, takes_logits: bool) -> Result<usize> {
    let (scores, target) = (site.x()?, site.node("target")?);
    let options = ClassOptions {
        weights: site.optional("weight")?,
        smoothing: site.number_or("label_smoothing", 0.0)? as f32,
        ignored: Some(site.number("ignore_index")? as i64),
        reduce: reduce(site)?,
    };
    match takes_logits {
        true => site.to.cross_entropy(scores, target, &options),
        false => site.to.negative_log_likelihood(scores, target, &options),
    }
}

pub(super) fn distance(site: &mut Site, distance: Distance) -> Result<usize> {
    let (pair, reduce) = ([site.x()?, site.floats("target")?], reduce(site)?);
    site.to.distance_loss(distance, pair, reduce)
}

pub(super) fn smooth_l1(site: &mut Site) -> Result<usize> {
    match site.float("beta")? {
        0.0 => distance(site, Distance::Absolute),
        beta => {
            distance(site, Distance::Huber(beta)).and_then(|huber| site.to.with_number(&DIV, huber, beta))
        }
    }
}

pub(super) fn binary(site: &mut Site) -> Result<usize> {
    let (pair, reduce) = ([site.x()?, site.floats("target")?], reduce(site)?);
    let weights = [site.optional("weight")?, site.optional("pos_weight")?];
    match site.call.op.ends_with("logits") {
        true => site.to.bce_with_logits(pair, weights, reduce),
        false => site.to.bce(pair, weights[0], reduce),
    }
}

/// Kullback and Leibler's. A share of 0 adds nothing.
pub(super) fn divergence(site: &mut Site) -> Result<usize> {
    let (scores, target, reduce) = (site.x()?, site.floats("target")?, reduce(site)?);
    let (shares, logarithms) = if site.flag("log_target")? {
        (site.to.apply(&EXP, &[target])?, target)
    } else {
        let positive = site.to.or_number(target, target, 1.0)?;
        (target, site.to.apply(&LOG, &[positive])?)
    };
    let surprise = site.to.apply(&SUB, &[logarithms, scores])?;
    let terms = site.to.apply(&MUL, &[shares, surprise])?;
    site.to.reduce_loss(terms, reduce)
}
