//! Compiling a training step: whole, or one sample at a time.

use super::memory::Memory;
use super::routine::{CompiledRoutine, Compiler};
use super::{Board, placement};
use crate::Error;
use crate::format::model::persistent::roles;
use crate::graph::{Code, RawGraph};
use crate::host::FileError;
use crate::host::layers::layer_names;
use crate::host::model::HostModel;
use crate::host::passes::{int8, recurrent, samples, updates};
use std::format;
use std::vec::Vec;

/// A step takes its samples one at a time if the file has only one, or if that saves a convolutional network RAM. It
/// would only slow a network of products, whose tiles need a batch. Without a board, no pass runs.
pub(super) fn is_by_sample(model: &HostModel, batch: usize, board: Option<Board>) -> Result<bool, FileError> {
    let whole = for_loss(model, false)?;
    if batch > whole.batch {
        if !samples::can_repeat(&whole) {
            let cause =
                "the model's largest batch is 1, and its states or its accumulation forbid repeating that";
            return Err(FileError::new(Error::Batch, cause));
        }
        let cause =
            || FileError::new(Error::Batch, format!("the batch is {batch}, and no input has a batch axis"));
        return whole.takes_samples().then_some(true).ok_or_else(cause);
    }
    let convolves =
        whole.has(&[Code::Conv1d, Code::Conv2d, Code::QuantizedConv2d, Code::QuantizedDepthwiseConv2d]);
    if board.is_none() || batch == 1 || !convolves || !samples::are_independent(&whole) {
        return Ok(false);
    }
    let bytes = |model: &HostModel, by_sample| model.record(|graph, _| plan(graph, true, by_sample));
    Ok(bytes(&for_loss(model, true)?, true)? < bytes(&whole, false)?)
}

/// What the loss needs. With `by_sample` it is for one sample, and sums its gradients.
fn for_loss(model: &HostModel, by_sample: bool) -> Result<HostModel, FileError> {
    let mut model = HostModel { outputs: Vec::new(), ..model.clone() };
    model.refresh()?;
    if by_sample {
        model.share_fixed_inputs();
        model.take_one_sample();
        // Any count above 1 makes the optimiser record sums of gradients. The runtime says when they are applied.
        model.training.iter_mut().for_each(|training| training.options.accumulation_steps = 2);
        model.refresh()?;
    }
    Ok(model)
}

/// `by_sample` is the most samples in a step that takes them one at a time.
pub(super) fn compile(
    model: &HostModel,
    by_sample: Option<usize>,
    board: Option<Board>,
    memory: &mut Memory,
) -> Result<CompiledRoutine, FileError> {
    let (mut model, fuses) = (for_loss(model, by_sample.is_some())?, board.is_some());
    board.map_or(Ok(()), |_| recurrent::trim(&mut model))?;
    board.map_or(Ok(()), |board| int8::pack_layers(&mut model, board))?;
    model.record(|graph, entry| {
        let names = layer_names(graph);
        let bytes = plan(graph, fuses, by_sample.is_some())?;
        let arena = memory.add_training_arena(bytes, graph.persistent_bytes)?;
        for (id, node) in (0..).zip(&model.nodes).filter(|(_, node)| node.code() == Code::Parameter) {
            let [first, second, sum] = roles(graph, id).map(|role| role.map(|offset| arena + offset.addr()));
            memory.set_roles(node, [first, second, sum.filter(|_| by_sample.is_none())]);
        }
        let loss: Vec<usize> = model.roots().collect();
        Compiler { model: &model, names, arena, fuses, by_sample }.compile(graph, entry, &loss, memory)
    })
}

fn plan(graph: &mut RawGraph, fuses: bool, by_sample: bool) -> Result<usize, FileError> {
    if fuses {
        updates::fuse(graph, by_sample);
    }
    let planned = graph.arena_bytes()?;
    Ok(placement::improve(graph, planned))
}
