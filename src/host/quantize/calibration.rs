//! The calibration samples, checked against the model's inputs and cut into runs.

use super::probe::predicting;
use crate::graph::Code;
use crate::host::elements::{cast, is_float};
use crate::host::error::{Result, refused};
use crate::host::model::{HostModel, HostNode};
use crate::host::{Array, FileError};
use crate::{DType, Error, Tensor};
use std::format;
use std::string::String;
use std::vec::Vec;

/// With fewer samples than this, other data is likely to fall outside the ranges.
const FEW: usize = 32;

pub(super) struct Calibration {
    inputs: Vec<Input>,
    /// The samples in a run: 1, unless the model needs a full batch.
    pub batch: usize,
    pub runs: usize,
    pub notes: Vec<String>,
}

struct Input {
    name: String,
    values: Array,
    is_batched: bool,
}

impl Calibration {
    pub fn new(model: &HostModel, given: &[Tensor]) -> Result<Self> {
        let model = predicting(model, &model.outputs)?;
        let nodes: Vec<&HostNode> = model.nodes.iter().filter(|node| node.code() == Code::Input).collect();
        if nodes.len() != given.len() {
            let names: Vec<String> = nodes.iter().map(|node| format!("{:?}", node.name)).collect();
            return Err(refused(format!(
                "the model needs calibration samples for each of its inputs, and they are: {}",
                names.join(", ")
            )));
        }
        let inputs = nodes.iter().zip(given).map(|(node, given)| Input::new(node, *given, model.batch));
        let inputs: Vec<Input> = inputs.collect::<Result<_>>()?;
        let batched = || inputs.iter().filter(|input| input.is_batched);
        let (count, batch) = batched().next().map_or((1, 1), |first| (first.count(), model.batch));
        if let Some(other) = batched().find(|input| input.count() != count) {
            let (name, own) = (&other.name, other.count());
            return Err(refused(format!(
                "{name:?} has {own} samples, and the inputs before it have {count}"
            )));
        }
        if count < batch {
            return Err(refused(format!(
                "there are {count} calibration samples, and the model needs {batch}"
            )));
        }
        let mut notes = Vec::new();
        if count < FEW {
            let samples = if count == 1 { "one sample".into() } else { format!("{count} samples") };
            notes.push(format!(
                "other data may well fall outside the ranges of {samples}; give a few hundred"
            ));
        }
        if count % batch != 0 {
            notes.push(format!(
                "the model needs batches of {batch}, so the last {} samples were left out",
                count % batch
            ));
        }
        if count > 1 && batched().all(Input::is_constant) {
            notes.push("all the samples are the same; give typical data".into());
        }
        Ok(Self { inputs, batch, runs: count / batch, notes })
    }

    /// Each input's name, and its value in one run.
    pub fn of_run(&self, run: usize) -> impl Iterator<Item = Result<(&str, Tensor<'_>)>> {
        let [start, stop] = [run, run + 1].map(|run| (run * self.batch) as isize);
        self.inputs.iter().map(move |input| {
            let all = input.values.view();
            Ok((&input.name[..], if input.is_batched { all.slice(0, start, stop, 1)? } else { all }))
        })
    }
}

impl Input {
    fn new(node: &HostNode, given: Tensor, batch: usize) -> Result<Self> {
        let is_batched = node.is_batched_input() && node.layout.shape[0] == batch;
        let (name, dtype, own) = (node.name.clone(), node.layout.dtype(), given.descriptor().dtype());
        let (skipped, shape) = (usize::from(is_batched), node.layout.shape());
        let fits = given.shape().len() == shape.len() && given.shape()[skipped..] == shape[skipped..];
        if !fits || !(own == dtype || (is_float(own) && is_float(dtype))) {
            let each = format!("{dtype}{:?}", &shape[skipped..]);
            let wanted = if is_batched {
                format!("takes samples of {each} along axis 0")
            } else {
                format!("is {each}")
            };
            let cause =
                format!("the input {name:?} {wanted}, and its calibration is {own}{:?}", given.shape());
            return Err(FileError::new(
                if fits { Error::DTypeMismatch } else { Error::ShapeMismatch },
                cause,
            ));
        }
        let input = Self { name, values: cast(given, dtype)?, is_batched };
        if is_float(dtype) { input.require_finite().map(|()| input) } else { Ok(input) }
    }

    fn count(&self) -> usize {
        if self.is_batched { self.values.view().shape()[0] } else { 1 }
    }

    fn is_constant(&self) -> bool {
        let bytes = self.values.as_bytes();
        let each = bytes.len() / self.count();
        bytes[each..] == bytes[..bytes.len() - each]
    }

    fn require_finite(&self) -> Result<()> {
        let floats = self.values.cast(DType::F32)?;
        let floats: &[f32] = floats.view().as_slice()?;
        let Some(at) = floats.iter().position(|value| !value.is_finite()) else { return Ok(()) };
        let (sample, name, value) = (at / (floats.len() / self.count()), &self.name, floats[at]);
        Err(FileError::new(
            Error::NotFinite,
            format!("calibration sample {sample} of {name:?} holds {value}"),
        ))
    }
}
