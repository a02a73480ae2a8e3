//! The loader's options, on which every size depends.

use super::Result;
use crate::exchange::compiler::Optimizer;
use crate::format::{LoadOptions, Model, Op};
use crate::host::inspection::Inspection;
use crate::host::model::first_unknown_parameter;
use std::format;
use std::num::NonZeroUsize;
use std::string::{String, ToString};
use std::vec::Vec;

#[derive(clap::Args)]
#[command(next_help_heading = "How the firmware loads the model")]
pub struct Loading {
    /// The largest batch, if it is to be lower than the model's; or the length of an .onnx file's free batch axis
    #[arg(long, value_name = "SIZE")]
    pub batch: Option<NonZeroUsize>,
    /// Train only the parameters NAME and NAME.*, and leave the rest in flash; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Train with this optimiser instead of the model's
    #[arg(long)]
    optimizer: Option<Optimizer>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Predict,
    Train,
}

impl Purpose {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Predict => "predict",
            Self::Train => "train",
        }
    }
}

impl Loading {
    /// The model as loaded for each purpose that it can serve. `model` is `None` for a file with no graph.
    pub fn survey(&self, model: Option<&Model>) -> Result<Vec<(Purpose, Inspection)>> {
        let Some(model) = model else {
            if self.batch.is_some() || self.concerns_training() {
                return Err("the file holds no graph for --batch, --only or --optimizer to apply to".into());
            }
            return Ok(Vec::new());
        };
        let predicts = model.outputs().next().is_some();
        let trains = model.optimizer().is_some() || self.concerns_training();
        let purposes = [predicts.then_some(Purpose::Predict), trains.then_some(Purpose::Train)];
        purposes.into_iter().flatten().map(|purpose| Ok((purpose, self.load(model, purpose)?))).collect()
    }

    pub fn concerns_training(&self) -> bool {
        !self.only.is_empty() || self.optimizer.is_some()
    }

    pub fn largest_batch(&self, model: &Model) -> usize {
        self.batch.map_or(model.largest_batch(), NonZeroUsize::get)
    }

    /// The names of the ops that the loader must be given.
    pub fn ops(&self, model: &Model, purpose: Purpose) -> Vec<&'static str> {
        let saved = model.optimizer().map(|(name, _)| name);
        let chosen = |name| {
            self.optimizer.filter(|_| Some(name) == saved).map_or(name, |optimizer| loader_op(optimizer).0)
        };
        model.ops(purpose == Purpose::Train).map(chosen).collect()
    }

    pub fn load(&self, model: &Model, purpose: Purpose) -> Result<Inspection> {
        let failed = |cause: String| format!("cannot load the model to {}: {cause}", purpose.verb());
        let (batch, largest) = (self.largest_batch(model), model.largest_batch());
        if batch > largest {
            return Err(failed(format!("--batch is {batch}, and the model's largest batch is {largest}")));
        }
        if purpose == Purpose::Train && model.optimizer().is_none() {
            return Err(failed("it has no optimiser".into()));
        }
        if purpose == Purpose::Predict && model.outputs().next().is_none() {
            return Err(failed("it has no named output".into()));
        }
        let only: Vec<&str> = self.only.iter().map(String::as_str).collect();
        let mut options = match purpose {
            Purpose::Predict => LoadOptions::predict(&[Op::ALL]),
            Purpose::Train => LoadOptions::train(&[Op::ALL]),
        };
        if self.batch.is_some() {
            options = options.batch(batch);
        }
        if purpose == Purpose::Train {
            if !only.is_empty() {
                options = options.only(&only);
            }
            if let Some(optimizer) = self.optimizer {
                options = options.optimizer(loader_op(optimizer).1, optimizer.options());
            }
        }
        Inspection::new(model, &options).map_err(|error| match first_unknown_parameter(model, &only) {
            Some(name) => {
                failed(format!("--only {name:?} names no parameter; `baretensor inspect` lists the tensors"))
            }
            None => failed(error.to_string()),
        })
    }
}

/// An optimiser as the loader knows it.
fn loader_op(optimizer: Optimizer) -> (&'static str, Op) {
    match optimizer {
        Optimizer::Sgd | Optimizer::SgdMomentum => ("sgd", Op::SGD),
        Optimizer::Adam => ("adam", Op::ADAM),
        Optimizer::Adamw => ("adamw", Op::ADAMW),
    }
}
