//! Running a host model on the samples, to look at the values inside it.

use super::calibration::Calibration;
use crate::graph::Code;
use crate::graph::op::{Attributes, Storage};
use crate::host::error::Result;
use crate::host::model::{HostModel, HostNode};
use crate::host::{Array, FileError};
use crate::ops::views::STOP_GRADIENT;
use crate::{DType, Descriptor, Graph, InputFlags, Node, Tensor, TensorMut};
use std::format;
use std::vec::Vec;

/// What these nodes need, for one sample if it can take one. They are its outputs.
pub(super) fn predicting(model: &HostModel, watched: &[usize]) -> Result<HostModel> {
    let mut model = HostModel { training: None, outputs: Vec::new(), ..model.clone() };
    for &index in watched {
        // An output cannot be a leaf.
        let view = HostNode::new(&STOP_GRADIENT, [index].into(), Attributes::NONE);
        let is_leaf = model.nodes[index].op.storage == Storage::Leaf;
        let output = if is_leaf { model.push(view) } else { index };
        model.outputs.push(output);
    }
    model.refresh()?;
    if model.follows_batch() {
        model.take_one_sample();
        model.refresh()?;
    }
    Ok(model)
}

pub(super) struct Probe<'g, 'a> {
    graph: &'g mut Graph<'a>,
    samples: &'g Calibration,
    entry: Node,
    watched: Vec<(Node, Array)>,
}

impl Probe<'_, '_> {
    /// Lends a probe of the `watched` nodes, which predicting needs.
    pub fn with<T>(
        model: &HostModel,
        watched: &[usize],
        samples: &Calibration,
        visit: impl FnOnce(&mut Probe) -> Result<T>,
    ) -> Result<T> {
        // With the outputs, it has the inputs and the batch that the samples were checked against.
        let model = predicting(model, &[watched, &model.outputs].concat())?;
        let states =
            model.nodes.iter().map(|node| node.values.as_deref().filter(|_| node.code() == Code::State));
        let mut states: Vec<Option<Array>> = states.map(Option::<&Array>::cloned).collect();
        let mut storage = Array::zeros(DType::U8, &[model.record(|graph, _| Ok(graph.storage_bytes()))?])?;
        let mut arena;
        let mut graph = Graph::new(storage.as_bytes_mut())?;
        let mut handles: Vec<Node> = Vec::new();
        for (node, state) in model.nodes.iter().zip(&mut states) {
            let dense = Descriptor::new(node.layout.dtype(), node.layout.shape())?;
            let operands: Vec<Node> = node.operands.iter().map(|&operand| handles[operand]).collect();
            let flags = node.attributes.0[0];
            handles.push(match (state, &node.values) {
                (Some(state), _) => {
                    graph.state("", TensorMut::wrap(state.as_bytes_mut(), dense)?, flags != 0)
                }
                (None, Some(values)) => graph.frozen("", values.view()),
                _ if node.code() == Code::Input => {
                    graph.input_with(&node.name, &dense, InputFlags(flags as u32))
                }
                _ => graph.raw_mut().record(node.op, &operands, node.attributes),
            });
        }
        let entry = graph.group(&Vec::from_iter(model.outputs.iter().map(|&output| handles[output])));
        let bytes = graph.arena_bytes().map_err(|error| FileError::in_graph(error, graph.raw_mut()))?;
        arena = Array::zeros(DType::U8, &[bytes])?;
        graph.plan(arena.as_bytes_mut())?;
        let room = |&output: &usize| {
            let layout = &model.nodes[output].layout;
            Ok((handles[output], Array::zeros(layout.dtype(), layout.shape())?))
        };
        let watched = model.outputs[..watched.len()].iter().map(room).collect::<Result<_>>()?;
        visit(&mut Probe { graph: &mut graph, samples, entry, watched })
    }

    /// The watched values. Runs go in order, since a recurrent state carries from one to the next.
    pub fn run(&mut self, run: usize) -> Result<impl Iterator<Item = &Array>> {
        let mut inputs: Vec<(Node, Tensor)> = Vec::new();
        for input in self.samples.of_run(run) {
            let (name, values) = input?;
            inputs.push((self.graph.find(name)?, values));
        }
        let copied = self.graph.run(self.entry, self.samples.batch, &inputs).and_then(|results| {
            self.watched.iter_mut().try_for_each(|(node, room)| results.copy_to(*node, &mut room.view_mut()))
        });
        let place = || format!("calibration sample {}", run * self.samples.batch);
        copied.map_err(|error| FileError::from(error).within(&place()))?;
        Ok(self.watched.iter().map(|(_, values)| values))
    }
}
