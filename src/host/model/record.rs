//! Recording a host model in a graph, which checks it and infers its layouts.

use super::{HostModel, HostNode};
use crate::format::ModelWriter;
use crate::graph::node::{Slot, mark};
use crate::graph::optimizer::Algorithm;
use crate::graph::{Code, Id, RawGraph};
use crate::host::{Array, FileError};
use crate::tensor::RawTensor;
use crate::{DType, InputFlags, Node};
use std::vec;
use std::vec::Vec;

impl HostModel {
    /// Lends a graph of the model, and its entry: the optimiser's step if it has one, or else a group of the outputs.
    /// The graph must never run, since its parameters lie in values that are shared.
    pub fn record<T>(
        &self,
        visit: impl FnOnce(&mut RawGraph, Id) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        let mut counting = RawGraph::new(&mut [])?;
        self.record_in(&mut counting);
        let mut storage = Array::zeros(DType::U8, &[counting.storage_bytes()])?;
        let mut graph = RawGraph::new(storage.as_bytes_mut())?;
        let entry = self.record_in(&mut graph);
        graph.status().map_err(|error| FileError::in_graph(error, &graph))?;
        visit(&mut graph, entry.id())
    }

    /// The bytes of a model file. The optimiser starts afresh.
    pub fn save(&self) -> Result<Vec<u8>, FileError> {
        self.save_with(|writer, size| {
            let mut bytes = vec![0; size];
            writer.write(&mut bytes).map(|_| bytes)
        })
    }

    /// As `save`, in memory where the file can be opened.
    pub fn save_aligned(&self) -> Result<Array, FileError> {
        self.save_with(|writer, size| {
            let mut bytes = Array::zeros(DType::U8, &[size])?;
            writer.write(bytes.as_bytes_mut()).map(|_| bytes)
        })
    }

    fn save_with<T>(&self, write: fn(&ModelWriter, usize) -> crate::Result<T>) -> Result<T, FileError> {
        self.record(|graph, _| {
            let written = ModelWriter::of_raw(graph).and_then(|writer| write(&writer, writer.size()?));
            written.map_err(|error| FileError::in_graph(error, graph))
        })
    }

    fn record_in<'a>(&'a self, graph: &mut RawGraph<'a>) -> Node {
        let mut handles = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let operands: Vec<Node> = node.operands.iter().map(|&operand| handles[operand]).collect();
            handles.push(node.record(graph, &operands));
        }
        let outputs = self
            .outputs
            .iter()
            .map(|&output| graph.output(self.nodes[output].name.as_bytes(), handles[output]));
        let outputs: Vec<Node> = outputs.collect();
        let Some(training) = &self.training else { return graph.group(&outputs) };
        let optimize = match training.algorithm {
            Algorithm::Sgd => RawGraph::sgd,
            Algorithm::Adam => RawGraph::adam,
            Algorithm::AdamW => RawGraph::adamw,
        };
        optimize(graph, handles[training.loss], &training.options)
    }

    /// Puts the nodes in order, with the inputs first, drops those that no root needs, and infers the layouts.
    pub fn refresh(&mut self) -> Result<(), FileError> {
        self.reorder(&self.running_order());
        let mut kept = Vec::new();
        for (index, slot) in self.needed_by(self.roots())? {
            self.nodes[index].adopt(&slot);
            kept.push(index);
        }
        self.reorder(&kept);
        Ok(())
    }

    /// The nodes that a run of `roots` needs, in order, each with what recording infers of it.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = usize>) -> Result<Vec<(usize, Slot)>, FileError> {
        let mut is_root = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| is_root[root] = true);
        self.record(|graph, _| {
            graph.mark_needed(mark::ACTIVE, |id, _| is_root.get(usize::from(id)) == Some(&true));
            let slots = (0..self.nodes.len()).zip(graph.slots().iter().copied());
            Ok(slots.filter(|(_, slot)| slot.has(mark::ACTIVE)).collect())
        })
    }

    /// The inputs, then the rest in their order, except that a node that a pass added comes just before its first user.
    fn running_order(&self) -> Vec<usize> {
        let (mut order, mut is_placed) = (Vec::new(), vec![false; self.nodes.len()]);
        let inputs = (0..self.nodes.len()).filter(|&index| self.nodes[index].code() == Code::Input);
        for first in inputs.chain(0..self.nodes.len()) {
            let mut waiting = vec![first];
            while let Some(&index) = waiting.last() {
                match self.nodes[index].operands.iter().find(|&&operand| !is_placed[operand]) {
                    Some(&operand) => waiting.push(operand),
                    None => order
                        .extend(waiting.pop().filter(|_| !core::mem::replace(&mut is_placed[index], true))),
                }
            }
        }
        order
    }

    /// Keeps these nodes, in this order. They include all that they use.
    pub(super) fn reorder(&mut self, order: &[usize]) {
        let mut moved = vec![0; self.nodes.len()];
        order.iter().enumerate().for_each(|(new, &old)| moved[old] = new);
        self.nodes = order.iter().map(|&old| self.nodes[old].clone()).collect();
        let used = self.nodes.iter_mut().flat_map(|node| node.operands.iter_mut().chain([&mut node.base]));
        let roots = self.outputs.iter_mut().chain(self.training.as_mut().map(|training| &mut training.loss));
        used.chain(roots).for_each(|index| *index = moved[*index]);
    }
}

impl HostNode {
    fn record<'a>(&'a self, graph: &mut RawGraph<'a>, operands: &[Node]) -> Node {
        let (name, flags) = (self.name.as_bytes(), self.attributes.0[0]);
        match &self.values {
            Some(values) => {
                let (bytes, layout) = (values.as_bytes(), crate::Descriptor { flags: 0, ..self.layout });
                let tensor = RawTensor::wrap(bytes.as_ptr().cast_mut(), bytes.len(), layout);
                graph.record_tensor(self.op, name, tensor.as_ref().map_err(|&error| error), flags != 0)
            }
            None if self.code() == Code::Input => {
                graph.record_input(name, Ok(self.layout), InputFlags(flags as u32))
            }
            None => graph.record(self.op, operands, self.attributes),
        }
    }

    /// Takes what recording has inferred.
    pub(super) fn adopt(&mut self, slot: &Slot) {
        (self.layout, self.base) = (slot.tensor.desc, slot.base.into());
        (self.batch_axes, self.needs_full_batch) = (slot.batch_axes, slot.has(mark::FULL_BATCH));
    }
}
