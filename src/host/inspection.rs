//! What a model takes once it is loaded: its ops, their work, and the memory plan.
//!
//! It serves the command-line tool alone. It is no part of the API, and changes with the planner.

use super::layers::layer_names;
use super::{Array, FileError};
use crate::format::model::op;
use crate::format::model::records::NodeRecord;
use crate::format::wire::Repeated;
use crate::format::wire::frame::{HEADER_BYTES, field};
use crate::format::{LoadOptions, Model};
use crate::graph::code::maps_and_losses;
use crate::graph::node::{Slot, mark};
use crate::graph::op::Storage;
use crate::graph::{Code, Id, RawGraph};
use crate::kernel::matmul::batched::Form;
use crate::layout::broadcast_shape;
use crate::{DType, Descriptor, NODE_BYTES};
use core::ops::Range;
use std::format;
use std::string::String;
use std::vec::Vec;

const POINTER_BYTES_32: usize = 4;
const NODE_BYTES_32: usize = 40 + 24 * POINTER_BYTES_32;
const _: () = assert!(NODE_BYTES == NODE_BYTES_32 + 24 * (size_of::<usize>() - POINTER_BYTES_32));

/// The index and the op's number of the first node whose op this version lacks, in a file that does not open.
pub fn unknown_op(file: &[u8]) -> Option<(usize, u32)> {
    let nodes = Repeated { rest: file.get(HEADER_BYTES..)?, number: field::NODES };
    nodes.contents().enumerate().find_map(|(index, message)| {
        let mut node = NodeRecord::default();
        (node.read(message).is_ok() && op::name(node.op).is_none()).then_some((index, node.op))
    })
}

/// A model as firmware would load it. The sizes are exact for a 32-bit target.
///
/// The graph is recorded and planned by the loader itself, but no arena is allocated and nothing runs.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// The nodes that the storage must have room for. That may be more than the graph ends up with.
    pub storage_nodes: usize,
    /// The node storage.
    pub storage_bytes: usize,
    /// A `tensor_graph_t`.
    pub graph_bytes: usize,
    /// The tensors that are copied out of the file, to be written.
    pub weight_bytes: usize,
    /// The arena.
    pub arena_bytes: usize,
    /// The multiply-adds of one run at the largest batch: a training step, or all the outputs.
    pub multiply_adds: u128,
    /// Every node, in running order.
    pub nodes: Vec<InspectedNode>,
}

/// One node of an [`Inspection`].
#[derive(Clone, Debug)]
pub struct InspectedNode {
    /// The op's name. Only the names of forward ops stay the same from release to release.
    pub op: String,
    /// The node's name, which may be empty.
    pub name: String,
    /// The layer that it belongs to, such as `features.0` or `features.0/relu`. A leaf's is its own name.
    pub layer: String,
    /// What it is for.
    pub role: Role,
    /// Indices into [`Inspection::nodes`].
    pub operands: Vec<usize>,
    /// The value's dtype and shape, at the largest batch.
    pub layout: Descriptor,
    /// Those of a matrix product or a convolution, padding included. It is 0 for other ops.
    pub multiply_adds: u128,
    /// The bytes of the arena that it owns. It is empty for a view.
    pub arena: Range<usize>,
    /// The nodes during which it owns them. An op that works in place takes them over as it starts.
    pub lifetime: Range<usize>,
}

/// What an [`InspectedNode`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Data that the firmware binds.
    Input,
    /// A parameter, a frozen tensor or a state.
    Tensor,
    /// An op of the model.
    Forward,
    /// An op that the reverse pass added.
    Gradient,
    /// An optimiser's op, whose memory is persistent.
    Update,
}

impl Inspection {
    /// Fails as loading `model` with `options` would.
    pub fn new(model: &Model, options: &LoadOptions) -> Result<Self, FileError> {
        let sizes = model.sizes(options, &mut [])?;
        let mut storage = Array::zeros(DType::U8, &[sizes.storage_bytes])?;
        let mut graph = RawGraph::new(storage.as_bytes_mut())?;
        let planned = model.record_in_place(&mut graph, options).and_then(|()| graph.arena_bytes());
        let arena_bytes = planned.map_err(|kind| FileError::in_graph(kind, &graph))?;
        let storage_nodes = sizes.storage_bytes / NODE_BYTES;
        let nodes: Vec<_> =
            (0..).zip(layer_names(&graph)).map(|(id, layer)| describe(&graph, id, layer)).collect();
        activate_step(&mut graph);
        let running = nodes.iter().zip(graph.slots()).filter(|(_, slot)| slot.has(mark::ACTIVE));
        let work = running.map(|(node, _)| node.multiply_adds);
        Ok(Self {
            storage_nodes,
            storage_bytes: storage_nodes * NODE_BYTES_32,
            graph_bytes: crate::graph::GRAPH_WORDS * POINTER_BYTES_32,
            weight_bytes: sizes.weight_bytes,
            arena_bytes,
            multiply_adds: work.fold(0, u128::saturating_add),
            nodes,
        })
    }

    /// All the RAM that the loaded graph takes, without its inputs and the stack.
    pub fn ram_bytes(&self) -> usize {
        self.graph_bytes + self.storage_bytes + self.weight_bytes + self.arena_bytes
    }

    /// The part of the arena that the optimiser keeps from step to step.
    pub fn optimizer_bytes(&self) -> usize {
        self.nodes.iter().filter(|node| node.role == Role::Update).map(|node| node.arena.len()).sum()
    }

    /// The index of the first op during which values take the most bytes. `None` if there is no arena.
    pub fn peak(&self) -> Option<usize> {
        let mut changes = std::vec![(0, 0); self.nodes.len() + 1];
        for node in &self.nodes {
            changes[node.lifetime.start].0 += node.arena.len();
            changes[node.lifetime.end].1 += node.arena.len();
        }
        let (mut alive, mut most, mut peak) = (0, 0, None);
        for (index, (node, (taken, freed))) in self.nodes.iter().zip(changes).enumerate() {
            alive = alive + taken - freed;
            if alive > most && node.is_op() {
                (most, peak) = (alive, Some(index));
            }
        }
        peak
    }
}

impl InspectedNode {
    /// Whether it is neither an input nor a tensor.
    pub fn is_op(&self) -> bool {
        !matches!(self.role, Role::Input | Role::Tensor)
    }
}

/// Marks the nodes that a training step runs as active; all of them if the graph only predicts.
fn activate_step(graph: &mut RawGraph) {
    let predicts = !graph.slots().iter().any(|slot| slot.has(mark::DERIVED));
    graph.mark_needed(mark::ACTIVE, |_, slot| {
        predicts || slot.is_effect() || (slot.has(mark::DERIVED) && slot.has(mark::OUTPUT))
    });
}

fn describe(graph: &RawGraph, id: Id, layer: String) -> InspectedNode {
    let slot = graph.slot(id);
    let role = match slot.op.storage {
        Storage::Leaf if slot.code() == Code::Input => Role::Input,
        Storage::Leaf => Role::Tensor,
        _ if !slot.has(mark::DERIVED) => Role::Forward,
        Storage::Persistent | Storage::Nothing => Role::Update,
        _ => Role::Gradient,
    };
    let (offset, bytes, last_user) = graph.placement(id).unwrap_or((0, 0, id));
    let is_persistent = bytes != 0 && offset < graph.persistent_bytes;
    let is_taken_over = last_user != id
        && graph.placement(last_user).is_some_and(|(start, size, _)| (start, size) == (offset, bytes));
    let end = usize::from(last_user) + usize::from(!is_taken_over);
    InspectedNode {
        op: op_name(slot.code()),
        name: String::from_utf8_lossy(graph.name(id)).into(),
        layer,
        role,
        operands: slot.inputs().iter().map(|&operand| operand.into()).collect(),
        layout: slot.tensor.desc,
        multiply_adds: multiply_adds(graph, slot),
        arena: offset..offset + bytes,
        lifetime: if is_persistent { 0..graph.slots().len() } else { id.into()..end },
    }
}

/// The library keeps no names for derived ops, to save flash, so `ReluGradient` becomes `relu_gradient` here.
fn op_name(code: Code) -> String {
    if let Some(name) = crate::graph::code::op_name(code as u32) {
        return name.into();
    }
    let mut name = String::new();
    for letter in format!("{code:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

fn multiply_adds(graph: &RawGraph, slot: &Slot) -> u128 {
    use Code::*;
    let operand = |position: usize| &graph.slot(slot.operands[position]).tensor.desc;
    let out = &slot.tensor.desc;
    let count =
        |lengths: &[usize]| lengths.iter().fold(1u128, |all, &length| all.saturating_mul(length as u128));
    let convolution = |result: &Descriptor, weight: &Descriptor| {
        count(result.shape()).saturating_mul(count(&weight.shape()[1..]))
    };
    match slot.code() {
        Matmul | Linear => count(out.shape()) * operand(0).shape[operand(0).rank() - 1] as u128,
        Conv1d | Conv2d => convolution(out, operand(1)),
        ConvTranspose2d => convolution(operand(0), operand(1)),
        ConvInputGradient => convolution(operand(1), operand(0)),
        ConvWeightGradient => convolution(operand(1), out),
        MatmulGradient => {
            let (mut a, mut b) = (*operand(0), *operand(1));
            let (a_batch, rows, depth) = Form(slot.attributes.0[0]).split(&a);
            let (b_batch, _, columns) = Form(slot.attributes.0[1]).split(&b);
            (a.rank, b.rank) = (a_batch as u8, b_batch as u8);
            let matrices = broadcast_shape(&a, &[&b]).map_or(0, |batch| count(batch.shape()));
            matrices.saturating_mul(count(&[rows.0, depth.0, columns.0]))
        }
        Lstm | Gru | Rnn | LstmGradient | GruGradient | RnnGradient => {
            // A gradient runs the layer again, and has a product for its operands and one for its weights.
            let products = if matches!(slot.code(), Lstm | Gru | Rnn) { 1 } else { 3 };
            count(&[products, operand(1).len() + operand(2).len(), operand(0).shape[0], operand(0).shape[1]])
        }
        RecurrentTape => 0,
        // A butterfly of two points has four, and the last pass about two for each sample.
        Rfft => count(operand(0).shape()) * u128::from(operand(0).axis_from_end(1).0.max(1).ilog2() + 1),
        Mel => 2 * count(operand(0).shape()),
        Dct => count(out.shape()) * operand(0).axis_from_end(1).0 as u128,
        ComplexMagnitude | ComplexPower | HannWindow | HammingWindow => 0,
        QuantizedConv2d | QuantizedLinear => convolution(out, operand(1)),
        QuantizedDepthwiseConv2d => count(out.shape()).saturating_mul(count(&operand(1).shape[..2])),
        WithScale | Quantize | Dequantize | Requantize | QuantizedAdd | QuantizedSub | QuantizedMul
        | QuantizedMaxPool2d | QuantizedAvgPool2d | QuantizedMean | QuantizedSoftmax | QuantizedSigmoid
        | QuantizedTanh | QuantizedHardSwish | QuantizedLeakyRelu | QuantizedClamp | QuantizedPad
        | QuantizedConcat | Argmax | Scratch | Packed => 0,
        maps_and_losses!() => 0,
        Input | Parameter | Frozen | State | Scalar | Carry | Group | Custom | Arguments | Seed | End => 0,
        CheckFinite | Accumulate | SquareSum | Sgd | Momentum | Adam => 0,
        Reshape | Transpose | Permute | Slice | Select | Flip | Broadcast | Windows | StopGradient => 0,
        Concat | Pad | IndexSelect | Gather | Where | Compare | Cast | Dropout | Mask => 0,
        SliceGradient | SelectGradient | WindowsGradient | IndexSelectGradient | GatherGradient => 0,
        Sum | Mean | Variance | Max | Min | MeanGradient | VarianceGradient | Equal | ChannelSum => 0,
        MaxPool1d | MaxPool2d | AvgPool1d | AvgPool2d | MaxPoolGradient | AvgPoolGradient => 0,
        LayerNorm | LayerNormGradient | LayerNormWeightGradient => 0,
        Moments | FrozenMoments | BatchNorm | BatchNormGradient | BatchNormWeightGradient => 0,
    }
}
