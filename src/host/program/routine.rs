//! Compiling one routine: recording the host model, planning it, and describing its ports.

use super::memory::{Memory, REGION, require_fits};
use super::schedule::Schedule;
use super::steps::KernelName;
use super::{Board, Port, placement, words};
use crate::graph::op::{Attributes, Definition, Storage};
use crate::graph::optimizer::Algorithm;
use crate::graph::{Code, Id, RawGraph};
use crate::host::FileError;
use crate::host::layers::layer_names;
use crate::host::model::{HostModel, HostNode};
use crate::host::passes::{int8, recurrent};
use crate::kernel::copy;
use crate::kernel::step::words_of;
use crate::runtime::optimizer::Coefficients;
use crate::runtime::routine::{self, Header, Settings};
use crate::{Descriptor, OptimizerOptions};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

/// An input to predict from. The plan gives it room, which later values use again.
static ROOM: Definition = Definition::new(Code::Input);
/// A dense copy in the arena, for an output that is not one.
static COPY: Definition = Definition {
    shape: |inputs, _| Ok(*inputs[0]),
    prepare: Some(|call| copy::prepare_copy(call.steps, call.inputs[0], call.out)),
    ..Definition::new(Code::Reshape)
};

/// The same for a view of a state, which shows what the run has carried into it.
static LATE_COPY: Definition = Definition { prepare: None, commit: COPY.prepare, ..COPY };

pub(crate) struct CompiledRoutine {
    pub header: Header,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub kernels: Vec<KernelName>,
    pub words: Vec<isize>,
    /// The index of each step's first word, with its kernel and its layer.
    pub steps: Vec<[usize; 3]>,
    /// The end of its symbol, and the function.
    pub optimizer: Option<(String, Coefficients)>,
}

impl CompiledRoutine {
    /// Writes the header, once the size of the RAM is known.
    pub(super) fn finish(&mut self, model_bytes: usize) {
        self.header = Header { model_bytes, words: self.words.len(), ..self.header };
        let header = words_of(&self.header);
        self.words[..header.len()].copy_from_slice(header);
    }
}

/// For one sample, or for a full batch if some op needs that. Without a board, no pass runs.
pub(super) fn predict(
    model: &HostModel,
    board: Option<Board>,
    memory: &mut Memory,
) -> Result<CompiledRoutine, FileError> {
    let mut model = HostModel { training: None, ..model.clone() };
    model.refresh()?;
    board.map_or(Ok(()), |_| recurrent::trim(&mut model))?;
    let batched = |node: &HostNode| {
        node.batch_axes & 1 != 0 || (model.batch == 1 && node.layout.shape().first() == Some(&1))
    };
    let are_batched: Vec<bool> = model.outputs.iter().map(|&output| batched(&model.nodes[output])).collect();
    if model.follows_batch() {
        model.take_one_sample();
        model.refresh()?;
    }
    let scales: Vec<_> = model.outputs.iter().map(|&output| model.quantization(output)).collect();
    for position in 0..model.outputs.len() {
        let node = &model.nodes[model.outputs[position]];
        if !node.layout.measure()?.row_major || model.nodes[node.base].op.storage == Storage::Leaf {
            let op = if model.nodes[node.base].code() == Code::State { &LATE_COPY } else { &COPY };
            let copy = HostNode::new(op, vec![model.outputs[position]], Attributes::NONE);
            model.outputs[position] = model.push(HostNode { name: node.name.clone(), ..copy });
        }
    }
    model.refresh()?;
    board.map_or(Ok(()), |board| int8::pack_layers(&mut model, board))?;
    model.record(|graph, entry| {
        let names = layer_names(graph);
        inputs(&model).for_each(|(id, _)| graph.slot_mut(id).op = &ROOM);
        let planned = graph.arena_bytes()?;
        let arena = memory.add_arena(placement::improve(graph, planned))?;
        let compiler = Compiler { model: &model, names, arena, fuses: board.is_some(), by_sample: None };
        let mut routine = compiler.compile(graph, entry, &model.outputs, memory)?;
        for ((output, is_batched), quantization) in routine.outputs.iter_mut().zip(are_batched).zip(scales) {
            (output.is_batched, output.quantization) = (is_batched, quantization);
        }
        Ok(routine)
    })
}

fn inputs(model: &HostModel) -> impl Iterator<Item = (Id, &HostNode)> {
    (0..Id::MAX).zip(&model.nodes).filter(|(_, node)| node.code() == Code::Input)
}

pub(super) struct Compiler<'m> {
    pub model: &'m HostModel,
    /// Each node's layer.
    pub names: Vec<String>,
    /// The offset of the graph's arena in the RAM.
    pub arena: usize,
    pub fuses: bool,
    pub by_sample: Option<usize>,
}

impl Compiler<'_> {
    /// `graph` has been laid out in an arena at address 0.
    pub fn compile(
        self,
        graph: &mut RawGraph,
        entry: Id,
        outputs: &[usize],
        memory: &mut Memory,
    ) -> Result<CompiledRoutine, FileError> {
        let selection = graph.select_whole(entry);
        let mut addresses: Vec<usize> =
            graph.slots().iter().map(|slot| self.arena.wrapping_add(slot.tensor.data.addr())).collect();
        for (address, node) in addresses.iter_mut().zip(&self.model.nodes) {
            *address = node.values.as_ref().map_or(Ok(*address), |values| memory.address(node, values))?;
        }
        let (mut ports, mut described, mut next) = (Vec::new(), Vec::new(), REGION);
        for (id, _) in inputs(self.model) {
            let room = core::mem::replace(&mut addresses[usize::from(id)], next);
            let (port, sample_bytes) = self.input(id, if selection.training { 0 } else { room });
            let (bytes, dtype) = (port.layout.required_bytes(), port.layout.dtype as usize);
            described.push(routine::Port { bytes, sample_bytes, dtype, room: port.room, place: next });
            next = REGION + require_fits("the inputs", (next - REGION).saturating_add(bytes + 1))?;
            ports.push(port);
        }
        let input_count = ports.len();
        for node in outputs.iter().map(|&output| &self.model.nodes[output]) {
            let layout = Descriptor::new(node.layout.dtype(), node.layout.shape())?;
            let room = addresses[node.base]
                + if layout.is_empty() { 0 } else { node.layout.offset * layout.dtype().size() };
            let (bytes, dtype) = (layout.required_bytes(), layout.dtype as usize);
            described.push(routine::Port { bytes, sample_bytes: 0, dtype, room, place: 0 });
            ports.push(Port { name: node.name.clone(), layout, is_batched: false, quantization: None, room });
        }

        let schedule = Schedule::new(graph, &addresses, self.fuses);
        let lowest = if selection.training { 1 } else { selection.largest };
        let (fewest, mut spans) = schedule.prepare(graph, lowest..=selection.largest)?;
        let (fewest, most) = match self.by_sample {
            Some(most) => (1, most),
            None if selection.training => (fewest, selection.largest),
            None => (1, 1),
        };
        if !selection.training {
            spans.iter_mut().for_each(|span| span.batches = 1..=1);
        }
        let optimizer = graph.optimizer.map(|optimizer| {
            let name = match optimizer.algorithm {
                Algorithm::Sgd => "sgd",
                Algorithm::Adam => "adam",
                Algorithm::AdamW => "adamw",
            };
            (format!("optimizer_{name}"), optimizer.coefficients)
        });
        let mut options = graph.optimizer.map_or(OptimizerOptions::new(0.0), |optimizer| optimizer.options);
        if self.by_sample.is_some() {
            options.accumulation_steps = 1;
        }
        let header = Header {
            words: 0,
            first_step: (size_of::<Header>() + size_of_val(&described[..])) / size_of::<isize>(),
            model_bytes: 0,
            inputs: input_count,
            outputs: outputs.len(),
            fewest,
            most,
            by_sample: self.by_sample.is_some().into(),
            guarded: selection.guarded.into(),
            optimizer: Settings::of(&options),
        };
        let outputs = ports.split_off(input_count);
        let words = words_of(&header).iter().chain(described.iter().flat_map(words_of)).copied().collect();
        let mut routine = CompiledRoutine {
            header,
            inputs: ports,
            outputs,
            kernels: Vec::new(),
            words,
            steps: Vec::new(),
            optimizer,
        };
        for span in &spans {
            let layer = memory.layer(schedule.layer(graph, span.task, &self.names))?;
            words::push_span(&mut routine, span, layer, schedule.spends_sum(graph, span.task));
        }
        Ok(routine)
    }

    /// The port of an input, and the bytes from one sample to the next where their number can change.
    fn input(&self, id: Id, room: usize) -> (Port, usize) {
        let node = &self.model.nodes[usize::from(id)];
        let (mut layout, is_batched) = (node.layout, node.is_batched_input());
        let size = layout.dtype().size();
        if let Some(most) = self.by_sample.filter(|_| is_batched) {
            // A file for one sample may give that axis any stride.
            let sample = (layout.required_bytes() / size) as isize;
            (layout.shape[0], layout.strides[0]) =
                (most, if layout.strides[0] > 0 { layout.strides[0] } else { sample });
        }
        let varies = is_batched && self.model.training.is_some() && layout.shape[0] > 1 && !layout.is_empty();
        let sample_bytes = if varies { layout.strides[0].max(0) as usize * size } else { 0 };
        (
            Port {
                name: node.name.clone(),
                layout,
                is_batched,
                quantization: self.model.quantization(id.into()),
                room,
            },
            sample_bytes,
        )
    }
}
