//! The package's own calls: leaves, outputs and the optimiser.

use super::operators::Convert;
use super::site::{FIRST, Site};
use crate::graph::op::Attributes;
use crate::graph::optimizer::Algorithm;
use crate::host::builder::TABLE_SUFFIX;
use crate::host::builder::compose::Reduce;
use crate::host::error::{Result, unsupported};
use crate::ops::carry::CARRY;
use crate::{DType, OptimizerOptions};
use std::format;
use std::string::String;

pub(super) const CALLS: &[(&str, Convert)] = &[
    ("input", input),
    ("tensor", tensor),
    ("constant", constant),
    ("carry", carry),
    ("output", output),
    ("SGD Adam AdamW", optimizer),
];

fn port_name(site: &mut Site, fallback: &str) -> String {
    let wanted = site.text("name").unwrap_or_default();
    site.to.names.keep(wanted, fallback)
}

fn input(site: &mut Site) -> Result<usize> {
    let (name, dtype, shape) = (port_name(site, "input"), site.result_dtype()?, site.result_shape()?);
    site.to.input(name, dtype, shape)
}

fn output(site: &mut Site) -> Result<usize> {
    let (x, name) = (site.node(FIRST)?, port_name(site, "output"));
    site.to.output(name, x).map(|()| x)
}

fn frozen(site: &mut Site, name: String) -> Result<usize> {
    let values = site.array("values")?;
    site.to.constant(name, site.result_dtype()?, values.view().shape(), |frozen| {
        frozen.as_bytes_mut().copy_from_slice(values.as_bytes());
        Ok(())
    })
}

/// One of the state dict's, under its own name.
fn tensor(site: &mut Site) -> Result<usize> {
    let name = site.text("name").unwrap_or_default();
    site.to.names.reserve(name);
    let node = frozen(site, name.into())?;
    match site.text("role") {
        Some("parameter") => site.to.make_parameter(node),
        Some(role @ ("state" | "batched state")) => site.to.make_state(node, role != "state"),
        _ => {}
    }
    Ok(node)
}

fn constant(site: &mut Site) -> Result<usize> {
    let values = site.array("values")?.view();
    if values.shape().is_empty() && site.result_dtype()? == DType::F32 {
        return site.to.number(values.as_slice::<f32>()?[0]);
    }
    let name = site.to.names.claim("", "table") + TABLE_SUFFIX;
    frozen(site, name)
}

fn carry(site: &mut Site) -> Result<usize> {
    let operands = [site.x()?, site.node("state")?];
    site.to.push(&CARRY, &operands, Attributes::NONE)
}

/// A loss for each sample trains by its mean.
fn optimizer(site: &mut Site) -> Result<usize> {
    site.refuse(&["dampening", "nesterov", "amsgrad", "maximize"])?;
    let mut options = OptimizerOptions::new(site.float("lr")?);
    options.weight_decay = site.float("weight_decay")?;
    let algorithm = match (&*site.call.op, &site.numbers("betas")?[..]) {
        ("SGD", _) => {
            options.momentum = site.float("momentum")?;
            Algorithm::Sgd
        }
        (name, &[beta1, beta2]) => {
            (options.beta1, options.beta2, options.epsilon) =
                (beta1 as f32, beta2 as f32, site.float("eps")?);
            if name == "AdamW" || site.flag("decoupled_weight_decay")? {
                Algorithm::AdamW
            } else {
                Algorithm::Adam
            }
        }
        (_, betas) => return Err(unsupported(format!("its betas are {betas:?}"))),
    };
    let mut loss = site.x()?;
    if site.to.rank(loss) > 0 {
        loss = site.to.reduce_loss(loss, Reduce::Mean)?;
    }
    site.to.set_training(loss, algorithm, options);
    Ok(loss)
}
