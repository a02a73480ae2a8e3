//! Recording a file's nodes through the same calls, and so the same checks, as any other graph's.

use super::load_options::Choices;
use super::numbering::{NodeSet, Numbering};
use super::op::{Kind, number};
use super::records::{NodeRecord, TensorRecord};
use super::{MODEL_ALIGN, Model};
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::leaves::{FROZEN, PARAMETER, STATE};
use crate::graph::node::NO_ID;
use crate::graph::op::MAX_INPUTS;
use crate::graph::outputs::GROUP;
use crate::tensor::RawTensor;
use crate::{Descriptor, Graph, InputFlags, Node};

/// The room that a copied tensor takes.
pub(super) fn footprint(tensor: &TensorRecord) -> usize {
    tensor.data.len().next_multiple_of(MODEL_ALIGN)
}

struct Replay<'r, 'a> {
    graph: &'r mut Graph<'a>,
    choices: &'r dyn Choices,
    /// Where the next copied tensor goes. If `None`, the graph is only measured and they stay in the file.
    weights: Option<*mut u8>,
    /// The largest batch: in the file, and to load.
    batches: (usize, usize),
    numbering: Numbering,
    /// To predict: the nodes that are kept. To train, when all are: those that a gradient flows to, which
    /// a graph with too little storage cannot say and needs in order to count.
    noted: NodeSet,
}

/// Records the nodes. Nothing is written to `weights`. An error from recording stays in the graph.
pub(super) fn replay<'a>(
    model: &Model<'a>,
    graph: &mut Graph<'a>,
    choices: &dyn Choices,
    weights: Option<*mut u8>,
) -> Result<()> {
    let batches = (model.largest_batch(), choices.settings().batch.unwrap_or(model.largest_batch()));
    let numbering = Numbering::of(graph);
    let mut replay = Replay { graph, choices, weights, batches, numbering, noted: NodeSet::new() };
    let (mut tensors, mut number) = (model.tensor_records(), 0);
    for node in model.nodes() {
        let tensor = if node.takes_tensor() { tensors.next() } else { None };
        if choices.keeps(&node) {
            let recorded = replay.record(&node, tensor.as_ref())?;
            if node.is_forward() && (!choices.settings().training || recorded.needs_gradient()) {
                replay.noted.insert(number);
            }
        }
        number += usize::from(node.is_forward());
    }
    Ok(())
}

impl<'a> Replay<'_, 'a> {
    fn operand(&self, number: usize) -> Result<Node> {
        if !self.choices.settings().training {
            require(self.noted.contains(number), Error::Malformed)?;
            return Ok(self.graph.handle(self.numbering.id(self.graph, self.noted.rank(number))));
        }
        Ok(match self.graph.status() {
            Ok(()) => self.graph.handle(self.numbering.id(self.graph, number)),
            Err(_) => Node::new(0, NO_ID, self.noted.contains(number)),
        })
    }

    /// A length of `node` at the batch that is being loaded.
    fn rescaled(&self, node: &NodeRecord, axis: usize, length: usize) -> Result<usize> {
        let (saved, batch) = self.batches;
        if node.batch_axes >> axis & 1 == 0 || saved == batch {
            return Ok(length);
        }
        require(length.checked_rem(saved) == Some(0), Error::Malformed)
            .map(|()| length / saved.max(1) * batch)
    }

    /// The first rows of a leaf.
    fn leaf_layout(&self, node: &NodeRecord, mut layout: Descriptor) -> Result<Descriptor> {
        layout.shape[0] = self.rescaled(node, 0, layout.shape[0])?;
        Ok(layout)
    }

    fn record(&mut self, node: &NodeRecord<'a>, tensor: Option<&TensorRecord<'a>>) -> Result<Node> {
        let mut inputs = heapless::Vec::<Node, MAX_INPUTS>::new();
        for &number in &node.inputs {
            inputs.push(self.operand(number.into())?).map_err(|_| Error::Malformed)?;
        }
        let mut name = node.name.as_bytes();
        let recorded = match (tensor, inputs.as_slice()) {
            (Some(tensor), []) => self.record_tensor(node, tensor)?,
            (None, []) if node.is(Code::Input) => {
                let layout = self.leaf_layout(node, node.layout()?);
                self.graph.record_input(
                    core::mem::take(&mut name),
                    layout,
                    InputFlags(node.attributes.0[0] as u32),
                )
            }
            // The caller may have frozen the leaf.
            (None, &[leaf]) if node.op == number::GRADIENT && !leaf.needs_gradient() => return Ok(leaf),
            (None, &[leaf]) if node.op == number::GRADIENT => self.graph.gradient(leaf),
            (_, inputs) => self.record_op(node, inputs)?,
        };
        if node.output || !name.is_empty() {
            self.graph.mark_output(name, recorded);
        }
        Ok(recorded)
    }

    fn record_tensor(&mut self, node: &NodeRecord, tensor: &TensorRecord<'a>) -> Result<Node> {
        let (mut op, mut address) = (&FROZEN, tensor.data.as_ptr().cast_mut());
        let layout = self.leaf_layout(node, tensor.layout)?;
        let raw = if self.choices.copies(node, tensor.name) {
            op = if node.is(Code::State) { &STATE } else { &PARAMETER };
            if let Some(next) = &mut self.weights {
                address = core::mem::replace(next, next.wrapping_add(footprint(tensor)));
            }
            RawTensor::wrap(address, tensor.data.len(), layout)?
        } else {
            RawTensor::wrap_const(address, tensor.data.len(), layout)?
        };
        let batched = node.is(Code::State) && node.attributes.0[0] != 0;
        Ok(self.graph.record_tensor(op, tensor.name.as_bytes(), Ok(&raw), batched))
    }

    fn record_op(&mut self, node: &NodeRecord, inputs: &[Node]) -> Result<Node> {
        let kind = if node.is(Code::Group) { Some(Kind::Forward(&GROUP)) } else { self.choices.find(node) };
        let recorded = match (kind, inputs) {
            (Some(Kind::Forward(op)), _) => {
                let mut attributes = node.attributes;
                for (axis, word) in attributes.0.iter_mut().enumerate().filter(|(_, word)| **word > 0) {
                    *word = self.rescaled(node, axis, *word as usize)? as i32;
                }
                // As the builders of these three do.
                self.graph.dropouts = self.graph.dropouts.wrapping_add(node.is(Code::Dropout).into());
                let in_time =
                    require(!node.is(Code::Carry) || self.graph.optimizer.is_none(), Error::AfterOptimizer);
                let distinct =
                    require(!node.is(Code::Moments) || inputs.get(1) != inputs.get(2), Error::Overlap);
                return Ok(self.graph.record_if(in_time.and(distinct), op, inputs, attributes));
            }
            (Some(Kind::Optimizer(_, optimize)), &[loss]) => {
                let options =
                    self.choices.settings().optimizer.map_or(node.optimizer, |(_, options)| options);
                optimize(self.graph, loss, &options)
            }
            (Some(Kind::Backward(backward)), &[output] | &[output, _]) => {
                backward(self.graph, output, inputs.get(1).copied(), node.attributes.0[0] != 0)
            }
            _ => return Err(Error::Malformed),
        };
        self.numbering = Numbering::of(self.graph);
        Ok(recorded)
    }
}
