//! The float model, made ready: all but the kept layers frozen, batch norm folded, and dropout gone.

use super::picks;
use crate::format::Model;
use crate::format::model::load_options::is_under;
use crate::graph::Code;
use crate::graph::leaves::{FROZEN, PARAMETER};
use crate::graph::op::{Attributes, Named};
use crate::host::builder::TABLE_SUFFIX;
use crate::host::error::{Result, refused};
use crate::host::layers::layer_names;
use crate::host::model::{HostModel, HostNode, spelled};
use crate::host::{Array, FileError, passes};
use crate::ops::attributes::Transpose;
use crate::ops::binary::ADD;
use crate::ops::matmul::{LINEAR, MATMUL};
use crate::ops::norm::FROZEN_MOMENTS;
use crate::ops::reshape::RESHAPE;
use crate::ops::views::TRANSPOSE;
use crate::{DType, Error};
use std::collections::HashSet;
use std::rc::Rc;
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

pub(super) struct Source {
    /// Every kept tensor is a parameter here, so that no pass folds it.
    pub model: HostModel,
    /// Each node's layer.
    pub layers: Vec<String>,
    /// The kept tensors that stay parameters.
    trained: HashSet<String>,
    /// What the user should know about `keep`.
    pub notes: Vec<String>,
}

fn is_named(node: &HostNode, name: &str) -> bool {
    node.values.is_some() && is_under(node.name.as_bytes(), name.as_bytes())
}

impl Source {
    pub fn read(file: &Model, keep: &[&str]) -> Result<Self> {
        let mut model = HostModel::read_as_saved(file)?;
        keep.iter().try_for_each(|name| require_layer(&model, name))?;
        let is_kept: Vec<bool> =
            model.nodes.iter().map(|node| keep.iter().any(|name| is_named(node, name))).collect();
        let kept_parameters = |model: &HostModel| {
            (0..is_kept.len())
                .filter(|&at| is_kept[at] && model.nodes[at].code() == Code::Parameter)
                .collect()
        };
        let mut parameters: Vec<usize> = kept_parameters(&model);
        if parameters.is_empty() {
            // A name that is not a layer's has nothing to thaw.
            keep.iter().for_each(|&name| _ = model.thaw(&[name.into()]));
            parameters = kept_parameters(&model);
        }
        let is_fixed = fixed(&model, &is_kept);
        let learns = reached_by_gradients(&model, &is_fixed);
        let is_cut_off = |name: &&&str| {
            let mut own = parameters.iter().filter(|&&at| is_named(&model.nodes[at], name)).peekable();
            own.peek().is_some() && own.all(|&at| !learns[at])
        };
        let cause = "stays f32 but cannot train, since no gradient passes the int8 layers after it";
        let notes = keep.iter().filter(is_cut_off).map(|name| format!("{name:?} {cause}")).collect();
        parameters.retain(|&at| learns[at]);
        model.training.take_if(|_| parameters.is_empty());

        remove_dropout(&mut model, &parameters);
        freeze(&mut model, &is_kept, &learns);
        make_layers_plain(&mut model, &is_fixed)?;
        let trained = parameters.iter().map(|&at| model.nodes[at].name.clone()).collect();
        let layers = fold(&mut model)?;
        Ok(Self { model, layers, trained, notes })
    }

    pub fn trains(&self, node: &HostNode) -> bool {
        node.code() == Code::Parameter && self.trained.contains(&node.name)
    }

    /// The file of the rewritten model. Inputs, outputs and kept tensors have the first claim on their names.
    pub fn save(&self, mut model: HostModel) -> Result<Vec<u8>> {
        let named_loss = model
            .training
            .map(|training| training.loss)
            .filter(|loss| !model.nodes[*loss].name.is_empty() && !model.outputs.contains(loss));
        model.outputs.extend(named_loss);
        model.refresh()?;
        let is_leaf = |node: &&HostNode| matches!(node.code(), Code::Input | Code::Parameter | Code::State);
        let outputs = model.outputs.iter().map(|&output| &model.nodes[output]);
        let mut names: HashSet<String> =
            model.nodes.iter().filter(is_leaf).chain(outputs).map(|node| node.name.clone()).collect();
        for node in &mut model.nodes {
            if node.code() == Code::Frozen {
                node.name = claim(&mut names, &node.name);
            } else if node.code() == Code::Parameter && !self.trains(node) {
                node.op = &FROZEN;
            }
        }
        model.save()
    }
}

/// `wanted`, or else that with a number after its layer's name.
fn claim(names: &mut HashSet<String>, wanted: &str) -> String {
    let (layer, part) = wanted.split_at(wanted.rfind('.').unwrap_or(wanted.len()));
    let mut candidates =
        [wanted.into()].into_iter().chain((2..).map(|number| format!("{layer}_{number}{part}")));
    candidates.find(|name: &String| names.insert(name.clone())).unwrap_or_default()
}

fn require_layer(model: &HostModel, name: &str) -> Result<()> {
    let mut named = model.nodes.iter().filter(|node| is_named(node, name)).peekable();
    let cause = match named.peek().is_some() {
        false => format!("{name:?} names no layer to keep; `baretensor inspect` lists the tensors"),
        true if named.all(|node| matches!(node.layout.dtype(), DType::I8 | DType::I32)) => {
            format!("{name:?} is int8 already; `compile --only` trains such a layer in f32")
        }
        true => return Ok(()),
    };
    Err(FileError::new(Error::NotFound, cause))
}

/// Whether each node follows from tensors that will be frozen, and from nothing else.
fn fixed(model: &HostModel, is_kept: &[bool]) -> Vec<bool> {
    let mut is_fixed: Vec<bool> = Vec::new();
    for (node, is_kept) in model.nodes.iter().zip(is_kept) {
        let varies = matches!(node.code(), Code::Input | Code::State);
        is_fixed.push(!is_kept && !varies && node.operands.iter().all(|&operand| is_fixed[operand]));
    }
    is_fixed
}

fn has_fixed_weights(model: &HostModel, node: &HostNode, is_fixed: &[bool]) -> bool {
    let is_layer = match node.code() {
        Code::Conv1d | Code::Conv2d | Code::Linear => true,
        Code::Matmul => model.nodes[node.operands[1]].layout.rank() == 2,
        _ => false,
    };
    is_layer && node.operands[1..].iter().all(|&operand| is_fixed[operand])
}

/// The nodes that training can reach from the loss, or from the outputs, without passing a layer that will be int8.
/// A batch norm's statistics go with it.
fn reached_by_gradients(model: &HostModel, is_fixed: &[bool]) -> Vec<bool> {
    let mut is_reached = vec![false; model.nodes.len()];
    let roots = model.training.map_or(model.outputs.clone(), |training| vec![training.loss]);
    roots.into_iter().for_each(|root| is_reached[root] = true);
    for (index, node) in model.nodes.iter().enumerate().rev() {
        if !is_reached[index] || has_fixed_weights(model, node, is_fixed) {
            continue;
        }
        for (position, &operand) in node.operands.iter().enumerate() {
            let is_statistic = matches!((node.code(), position), (Code::BatchNorm, 1) | (Code::Moments, 1..));
            is_reached[operand] |= is_statistic || node.op.gradient_nodes[position] != 0;
        }
    }
    is_reached
}

/// Leaves only the dropout that follows one of these parameters, in a model that has a loss.
fn remove_dropout(model: &mut HostModel, parameters: &[usize]) {
    let (mut trains, mut replacements) = (vec![false; model.nodes.len()], Vec::new());
    parameters.iter().for_each(|&parameter| trains[parameter] = model.training.is_some());
    for (index, node) in model.nodes.iter_mut().enumerate() {
        node.operands.iter_mut().for_each(|operand| *operand = replacements[*operand]);
        trains[index] |= node.operands.iter().any(|&operand| trains[operand]);
        let is_removed = node.code() == Code::Dropout && !trains[index];
        replacements.push(if is_removed { node.operands[0] } else { index });
        if is_removed {
            // An output needs a node of its own.
            let shape = spelled(node.layout.shape());
            (node.op, node.attributes) = (&RESHAPE, shape);
        }
    }
}

/// Freezes every parameter that is not kept, and every batch norm that is not both kept and able to learn.
fn freeze(model: &mut HostModel, is_kept: &[bool], learns: &[bool]) {
    for node in &mut model.nodes {
        if node.code() == Code::Moments && !node.operands[1..].iter().all(|&at| is_kept[at] && learns[at]) {
            node.operands.remove(0);
            (node.op, node.attributes) = (&FROZEN_MOMENTS, Attributes::NONE);
        }
    }
    let is_written = model.written();
    for (index, node) in model.nodes.iter_mut().enumerate() {
        if node.values.is_some() && !is_written[index] && node.batch_axes == 0 {
            let is_held = is_kept[index] && node.layout.dtype() == DType::F32;
            (node.op, node.attributes) = (if is_held { &PARAMETER } else { &FROZEN }, Attributes::NONE);
        }
    }
}

/// Turns a product with a frozen matrix into a linear layer, and a layer's half-precision weights into f32.
fn make_layers_plain(model: &mut HostModel, is_fixed: &[bool]) -> Result<()> {
    for index in 0..is_fixed.len() {
        if !has_fixed_weights(model, &model.nodes[index], is_fixed) {
            continue;
        }
        for position in 1..model.nodes[index].operands.len() {
            let cast = model.nodes[model.nodes[index].operands[position]].base;
            if let (Code::Cast, &[stored]) = (model.nodes[cast].code(), &model.nodes[cast].operands[..])
                && let Some(values) = model.constant(stored)
            {
                let name = model.base_of(stored).name.clone();
                let floats = HostNode::frozen(name, Array::copy_of(values)?.cast(DType::F32)?);
                model.nodes[cast] = HostNode { base: cast, ..floats };
            }
        }
        if let (Code::Matmul, &[x, matrix]) = (model.nodes[index].code(), &model.nodes[index].operands[..]) {
            let weight =
                model.push(HostNode::new(&TRANSPOSE, vec![matrix], Transpose { axis0: 0, axis1: 1 }.words()));
            (model.nodes[index].op, model.nodes[index].operands) = (&LINEAR, vec![x, weight]);
        }
    }
    Ok(())
}

/// Runs the compiler's passes, and gives each node's layer.
fn fold(model: &mut HostModel) -> Result<Vec<String>> {
    let before: Vec<Rc<Array>> = model.nodes.iter().filter_map(|node| node.values.clone()).collect();
    model.refresh()?;
    passes::simplify(model, true)?;
    picks::replace(model);
    // A file cannot hold a product with a bias.
    for index in 0..model.nodes.len() {
        if let (Code::Matmul, &[a, b, bias]) = (model.nodes[index].code(), &model.nodes[index].operands[..]) {
            let product = model.push(HostNode::new(&MATMUL, vec![a, b], Attributes::NONE));
            (model.nodes[index].op, model.nodes[index].operands) = (&ADD, vec![product, bias]);
        }
    }
    model.refresh()?;
    let layers = model.record(|graph, _| Ok(layer_names(graph)))?;
    // Other values must not go back into a state dict under the old name.
    let unchanged: HashSet<_> = before.iter().map(Rc::as_ptr).collect();
    let is_new = |node: &&mut HostNode| {
        node.values.as_ref().is_some_and(|values| !unchanged.contains(&Rc::as_ptr(values)))
    };
    for node in model.nodes.iter_mut().filter(is_new) {
        let stem = Some(node.name.trim_end_matches(TABLE_SUFFIX)).filter(|stem| !stem.is_empty());
        node.name = format!("{}{TABLE_SUFFIX}", stem.unwrap_or("number"));
    }
    if model.outputs.is_empty() {
        Err(refused("the graph has no named output to predict"))
    } else {
        Ok(layers)
    }
}
