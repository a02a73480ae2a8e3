//! Making a host model from a model file. The library's own loader checks the file and applies the choices.

use super::{HostModel, HostNode, Training, TrainingOptions};
use crate::format::checkpoint::identity::{fingerprint, identity};
use crate::format::model::numbering::{Numbering, forward_nodes};
use crate::format::model::save_nodes::saved_attributes;
use crate::format::{LoadOptions, Model, Op};
use crate::graph::op::Storage;
use crate::graph::{Code, RawGraph};
use crate::host::{Array, FileError};
use crate::{DType, Error, Graph};
use std::collections::HashMap;
use std::format;
use std::string::String;
use std::vec::Vec;

/// What tells the checkpoints of a graph that was loaded in the same way from all others.
#[derive(Clone, Copy)]
pub(crate) struct Identity {
    pub identity: u64,
    pub fingerprint: u64,
}

impl HostModel {
    /// `batch` may only lower the file's. The nodes are in the file's order, and some may be dead.
    pub fn read(
        file: &Model,
        batch: usize,
        training: Option<&TrainingOptions>,
    ) -> Result<(Self, Identity), FileError> {
        require_graph(file)?;
        let has_parameters = has_parameters(file);
        let only: Vec<&str> =
            training.iter().flat_map(|training| &training.only).map(String::as_str).collect();
        let options = match training.filter(|_| has_parameters || file.optimizer().is_some()) {
            None => LoadOptions::predict(&[Op::ALL]),
            Some(_) if only.is_empty() => LoadOptions::train(&[Op::ALL]),
            Some(_) => {
                first_unknown_parameter(file, &only).map_or(Ok(()), |name| Err(unknown_parameter(name)))?;
                LoadOptions::train(&[Op::ALL]).only(&only)
            }
        };
        if training.is_none() && file.outputs().next().is_none() {
            return Err(FileError::new(Error::NotFound, "the graph has no named output to predict"));
        }
        let (mut model, origin, fingerprint) = Self::load(file, options, batch)?;
        if training.is_none() && model.outputs.is_empty() {
            return Err(FileError::new(
                Error::NotFound,
                "the graph's only named outputs are groups, which have no value",
            ));
        }
        if let Some(training) = training {
            model.choose_training(training, has_parameters)?;
        }
        let identity = model.record(|graph, _| {
            graph.origin = origin;
            Ok(identity(graph))
        })?;
        Ok((model, Identity { identity, fingerprint }))
    }

    /// The whole graph with its parameters, whether or not it has a loss.
    pub fn read_as_saved(file: &Model) -> Result<Self, FileError> {
        require_graph(file)?;
        let trains = has_parameters(file) || file.optimizer().is_some();
        let options = if trains { LoadOptions::train(&[Op::ALL]) } else { LoadOptions::predict(&[Op::ALL]) };
        Ok(Self::load(file, options, file.largest_batch())?.0)
    }

    /// With the loaded graph's origin and fingerprint.
    fn load(file: &Model, options: LoadOptions, batch: usize) -> Result<(Self, u32, u64), FileError> {
        let options = options.batch(batch);
        let measured = file.sizes(&options, &mut []);
        let sizes = measured.map_or((0, 0), |sizes| (sizes.storage_bytes, sizes.weight_bytes));
        let (mut storage, mut weights) =
            (Array::zeros(DType::U8, &[sizes.0])?, Array::zeros(DType::U8, &[sizes.1])?);
        let mut graph = Graph::new(storage.as_bytes_mut())?;
        // The loader's own account of a failure comes from the recording, unless that only missed its buffers.
        file.record(&mut graph, &options, weights.as_bytes_mut()).map_err(|error| match measured {
            Err(cause) if cause != error => cause.into(),
            _ => FileError::in_graph(error, graph.raw_mut()),
        })?;

        let graph = graph.raw_mut();
        Ok((Self::of_graph(graph, file, batch)?, graph.origin, fingerprint(graph)))
    }

    fn of_graph(graph: &RawGraph, file: &Model, batch: usize) -> Result<Self, FileError> {
        let stored: HashMap<_, _> =
            file.tensor_records().map(|record| (record.name.as_bytes(), record)).collect();
        let (numbering, mut nodes) = (Numbering::of(graph), Vec::new());
        let index = |id| usize::from(numbering.number(id));
        for (id, slot) in forward_nodes(graph) {
            let operands = slot.inputs().iter().map(|&operand| index(operand)).collect();
            let mut node = HostNode::new(slot.op, operands, saved_attributes(slot));
            node.adopt(slot);
            (node.name, node.base) = (String::from_utf8_lossy(graph.name(id)).into(), index(slot.base));
            if slot.is_leaf() && slot.batch_axes != 0 && node.layout.shape[0] > batch {
                let cause =
                    format!("its batch is {}, and the model's largest is {batch}", node.layout.shape[0]);
                return Err(FileError::new(Error::Malformed, cause).in_tensor(&node.name));
            }
            if let Some(record) = stored.get(graph.name(id)) {
                node.values = Some(Array::copy_of(record.tensor()?)?.into());
                node.roles = record.roles.map(|role| (!role.is_empty()).then(|| role.into()));
            }
            nodes.push(node);
        }
        let training = graph.optimizer.map(|optimizer| Training {
            loss: index(optimizer.loss),
            algorithm: optimizer.algorithm,
            options: optimizer.options,
            counters: file.counters.0,
        });
        let mut model = Self { nodes, batch, outputs: Vec::new(), training };
        model.outputs = model.named_outputs(file);
        Ok(model)
    }

    /// The named values, but for a loss, which would make predicting need labels. A loss alone is kept.
    fn named_outputs(&self, file: &Model) -> Vec<usize> {
        use Code::{BceWithLogits, CrossEntropy, HuberLoss, L1Loss, MseLoss, SoftCrossEntropy};
        let mut has_loss = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let is_loss = matches!(
                node.code(),
                MseLoss | L1Loss | HuberLoss | BceWithLogits | CrossEntropy | SoftCrossEntropy
            );
            has_loss.push(is_loss || node.operands.iter().any(|&operand| has_loss[operand]));
        }
        let is_output = |&index: &usize| {
            let node = &self.nodes[index];
            !node.name.is_empty() && !matches!(node.op.storage, Storage::Leaf | Storage::Nothing)
        };
        let all: Vec<usize> = (0..self.nodes.len()).filter(is_output).collect();
        let others: Vec<usize> = all.iter().copied().filter(|&index| !has_loss[index]).collect();
        if file.optimizer().is_some() && !others.is_empty() { others } else { all }
    }
}

fn require_graph(file: &Model) -> Result<(), FileError> {
    let refusal = || FileError::new(Error::NotFound, "the file holds tensors, but no graph");
    file.has_graph().then_some(()).ok_or_else(refusal)
}

fn has_parameters(file: &Model) -> bool {
    file.nodes().filter_map(|node| node.is(Code::Parameter).then_some(())).next().is_some()
}

/// The first of these names that is no parameter's, and that none goes on from after a dot.
pub(crate) fn first_unknown_parameter<'n>(file: &Model, names: &[&'n str]) -> Option<&'n str> {
    names.iter().copied().find(|name| {
        let alone = LoadOptions::train(&[Op::ALL]).only(core::slice::from_ref(name));
        file.sizes(&alone, &mut []) == Err(Error::NotFound)
    })
}

pub(super) fn unknown_parameter(name: &str) -> FileError {
    FileError::new(
        Error::NotFound,
        format!("{name:?} names no parameter; `baretensor inspect` lists the tensors"),
    )
}
