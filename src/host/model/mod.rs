//! The host model: a forward graph that owns its tensors, so that passes can rewrite it.
//!
//! It has no rules of its own. Recording it in a [`Graph`](crate::Graph) checks it, and gives each node its layout.

mod parts;
mod read;
mod record;
mod training;

use super::Array;
use super::elements::cast;
use crate::graph::Code;
use crate::graph::leaves::{FROZEN, TENSOR_INPUT_UNBATCHED};
use crate::graph::op::{Attributes, Definition, Named, Storage, size_word};
use crate::graph::optimizer::Algorithm;
use crate::ops::Quantization;
use crate::ops::attributes::Scaled;
use crate::ops::reshape::shape_attributes;
use crate::runtime::persistent::ROLES;
use crate::{DType, Descriptor, OptimizerOptions, Tensor};
use std::collections::HashSet;
use std::rc::Rc;
use std::string::String;
use std::vec;
use std::vec::Vec;

pub(crate) use read::{Identity, first_unknown_parameter};
pub use training::{Loss, Optimizer, TrainingOptions};

#[derive(Clone)]
pub(crate) struct HostModel {
    /// After `refresh`, operands come before their users, and a node's index is its id in a recording.
    pub nodes: Vec<HostNode>,
    /// The largest batch.
    pub batch: usize,
    /// The nodes that predicting gives. Each has a name.
    pub outputs: Vec<usize>,
    pub training: Option<Training>,
}

#[derive(Clone)]
pub(crate) struct HostNode {
    pub op: &'static Definition,
    pub operands: Vec<usize>,
    pub attributes: Attributes,
    pub name: String,
    /// The values of a parameter, a frozen tensor or a state. A state's may have more rows than its layout.
    pub values: Option<Rc<Array>>,
    /// What the optimiser has kept for a parameter so far, if anything.
    pub roles: [Option<Rc<[u8]>>; ROLES],
    /// At the largest batch. A leaf's is given; `refresh` works out the others', and the fields below.
    pub layout: Descriptor,
    /// The node whose memory holds the value.
    pub base: usize,
    pub batch_axes: u8,
    pub needs_full_batch: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Training {
    pub loss: usize,
    pub algorithm: Algorithm,
    pub options: OptimizerOptions,
    /// The updates, the pending batches and the training runs so far.
    pub counters: [u32; 3],
}

impl HostNode {
    pub fn new(op: &'static Definition, operands: Vec<usize>, attributes: Attributes) -> Self {
        Self {
            op,
            operands,
            attributes,
            name: String::new(),
            values: None,
            roles: Default::default(),
            layout: Descriptor::scalar(DType::F32),
            base: 0,
            batch_axes: 0,
            needs_full_batch: false,
        }
    }

    pub fn frozen(name: String, values: impl Into<Rc<Array>>) -> Self {
        let values = values.into();
        let layout = *values.view().descriptor();
        Self { name, layout, values: Some(values), ..Self::new(&FROZEN, Vec::new(), Attributes::NONE) }
    }

    pub fn code(&self) -> Code {
        self.op.code
    }

    /// Whether it is an input whose axis 0 is the batch, even a batch of 1.
    pub fn is_batched_input(&self) -> bool {
        let flags = self.attributes.0[0] as u32;
        self.code() == Code::Input && flags & TENSOR_INPUT_UNBATCHED == 0 && self.layout.rank() > 0
    }
}

impl HostModel {
    /// Adds a node, which earlier ones may use, and gives its index.
    pub fn push(&mut self, node: HostNode) -> usize {
        self.nodes.push(HostNode { base: self.nodes.len(), ..node });
        self.nodes.len() - 1
    }

    pub fn has(&self, codes: &[Code]) -> bool {
        self.nodes.iter().any(|node| codes.contains(&node.code()))
    }

    /// The node whose memory holds a value.
    pub fn base_of(&self, index: usize) -> &HostNode {
        &self.nodes[self.nodes[index].base]
    }

    /// The outputs and the loss.
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        self.outputs.iter().copied().chain(self.training.map(|training| training.loss))
    }

    /// The most inputs and outputs that a routine of this model can have.
    pub fn port_count(&self) -> usize {
        self.nodes.iter().filter(|node| node.code() == Code::Input).count() + self.outputs.len().max(1)
    }

    /// How often each node is an operand or a root.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.nodes.len()];
        let operands = self.nodes.iter().flat_map(|node| node.operands.iter().copied());
        operands.chain(self.roots()).for_each(|used| uses[used] += 1);
        uses
    }

    /// The nodes whose memory this one reads, once for each operand. A view reads nothing.
    pub fn bases_read_by(&self, index: usize) -> impl Iterator<Item = usize> {
        let node = &self.nodes[index];
        node.operands.iter().filter(move |_| node.base == index).map(|&operand| self.nodes[operand].base)
    }

    /// How often each node's memory is read, through any view, by an op or as a root.
    pub fn readers(&self) -> Vec<usize> {
        let mut readers = vec![0; self.nodes.len()];
        let operands = (0..self.nodes.len()).flat_map(|index| self.bases_read_by(index));
        operands.chain(self.roots().map(|root| self.nodes[root].base)).for_each(|base| readers[base] += 1);
        readers
    }

    /// Whether some op writes each node, as one does a state.
    pub fn written(&self) -> Vec<bool> {
        let mut is_written = vec![false; self.nodes.len()];
        for node in &self.nodes {
            for (position, &operand) in node.operands.iter().enumerate() {
                is_written[operand] |= node.op.writes >> position & 1 != 0;
            }
        }
        is_written
    }

    /// Whether a gradient flows from each node to a parameter. Operands must come before their users.
    pub fn reaches_parameter(&self) -> Vec<bool> {
        let mut reaches = Vec::<bool>::new();
        for node in &self.nodes {
            let mut operands = node.operands.iter().zip(node.op.gradient_nodes);
            reaches.push(
                node.code() == Code::Parameter
                    || operands.any(|(&operand, nodes)| nodes > 0 && reaches[operand]),
            );
        }
        reaches
    }

    /// `name`, with as many underscores after it as make it new.
    pub fn unused_name(&self, name: &str) -> String {
        let is_alike = |own: &&str| own.starts_with(name);
        let taken: HashSet<&str> = self.nodes.iter().map(|node| &node.name[..]).filter(is_alike).collect();
        let mut name = String::from(name);
        while taken.contains(&name[..]) {
            name.push('_');
        }
        name
    }

    /// The value of a frozen tensor, or of a view of one.
    pub fn constant(&self, index: usize) -> Option<Tensor<'_>> {
        let node = &self.nodes[index];
        let base = Some(&self.nodes[node.base]).filter(|base| base.code() == Code::Frozen)?;
        Tensor::wrap(base.values.as_ref()?.as_bytes(), node.layout).ok()
    }

    /// The elements of a `constant`, in row-major order.
    pub fn doubles(&self, index: usize) -> Option<Vec<f64>> {
        Some(cast(self.constant(index)?, DType::F64).ok()?.view().as_slice().ok()?.to_vec())
    }

    /// What a value's integers stand for, if the op that sets that can be found.
    pub fn quantization(&self, mut index: usize) -> Option<Quantization> {
        use Code::*;
        loop {
            let node = &self.nodes[index];
            if let Some(quantization) = Quantization::of_result(node.op, &node.attributes) {
                return Some(quantization);
            }
            match node.code() {
                Input => {
                    let says = |user: &&HostNode| {
                        matches!(user.code(), WithScale | Dequantize) && user.operands == [index]
                    };
                    let Scaled { scale, zero_point } = Named::of(&self.nodes.iter().find(says)?.attributes);
                    return Some(Quantization { scale, zero_point });
                }
                Reshape | QuantizedMaxPool2d | QuantizedAvgPool2d | QuantizedPad | QuantizedConcat => {}
                _ if node.op.storage == Storage::View => {}
                _ => return None,
            }
            index = node.operands[0];
        }
    }

    /// Whether every node can follow a smaller batch.
    pub fn follows_batch(&self) -> bool {
        let has_another_batch = |node: &HostNode| {
            node.operands.is_empty() && node.batch_axes != 0 && node.layout.shape[0] != self.batch
        };
        !self.nodes.iter().any(|node| node.needs_full_batch || has_another_batch(node))
    }

    /// Marks as unbatched each input whose axis 0 does not follow the batch, so that every sample gets all of it.
    pub fn share_fixed_inputs(&mut self) {
        for node in
            self.nodes.iter_mut().filter(|node| node.is_batched_input() && node.layout.shape[0] != self.batch)
        {
            node.attributes.0[0] |= TENSOR_INPUT_UNBATCHED as i32;
        }
    }

    /// Whether some input has a row for each sample.
    pub fn takes_samples(&self) -> bool {
        self.nodes.iter().any(|node| node.is_batched_input() && node.layout.shape[0] == self.batch)
    }

    /// Lowers the largest batch to 1, in a model that `follows_batch`. It then needs a `refresh`.
    pub fn take_one_sample(&mut self) {
        let batch = core::mem::replace(&mut self.batch, 1);
        for node in &mut self.nodes {
            let spells_shape = matches!(node.code(), Code::Reshape | Code::Broadcast);
            for axis in (0..node.layout.rank()).filter(|axis| node.batch_axes >> axis & 1 != 0) {
                node.layout.shape[axis] /= batch;
                if spells_shape && node.attributes.0[axis] > 0 {
                    node.attributes.0[axis] /= batch as i32;
                }
            }
        }
    }
}

/// The attributes of a reshape or a broadcast to this shape.
pub(crate) fn spelled(shape: &[usize]) -> Attributes {
    shape_attributes(shape.iter().map(|&length| size_word(length)))
}
