//! Recording a file's nodes through the same calls, and so the same checks, as any other graph's.

use super::frozen_norm;
use super::load_options::Choices;
use super::numbering::{BitSet, forward_nodes};
use super::op::{Kind, number};
use super::records::{MAX_NODES, Nodes, TensorRecord};
use crate::error::{Error, Result, require};
use crate::format::wire::frame::field;
use crate::format::{MODEL_ALIGN, Model};
use crate::graph::leaves::{FROZEN, PARAMETER, STATE};
use crate::graph::node::{NO_ID, mark};
use crate::graph::op::{Attributes, Definition, MAX_INPUTS};
use crate::graph::outputs::GROUP;
use crate::graph::spare::FileNumber;
use crate::graph::{Code, Id, RawGraph};
use crate::layout::descriptor::TENSOR_READ_ONLY;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, InputFlags, Node, OptimizerOptions};

/// The room that a copied tensor takes.
pub(crate) fn footprint(tensor: &TensorRecord) -> usize {
    tensor.data.len().next_multiple_of(MODEL_ALIGN)
}

/// A graph with too little storage needs a bit of stack for each node. Files up to this long get fewer bits.
const FEW_NODES: usize = 1024;

struct Replay<'r, 'a> {
    graph: &'r mut RawGraph<'a>,
    choices: &'r dyn Choices,
    /// Where the next copied tensor goes. If `None`, the graph is only measured and they stay in the file.
    weights: Option<*mut u8>,
    /// The largest batch: in the file, and to load.
    batches: (usize, usize),
    /// Whether batch norms are frozen, unless they are chosen.
    freezes: bool,
    /// How many forward nodes of the file have passed.
    passed: usize,
    /// Whether the latest node is a forward one that a gradient flows to.
    needs_gradient: bool,
    nodes: Nodes<'a>,
}

/// Records the nodes. Nothing is written to `weights`. An error from recording stays in the graph.
/// `stays_open` says that the caller may record more, and so train a graph that was loaded to predict.
#[inline(always)]
pub(crate) fn replay<'a>(
    model: &Model<'a>,
    graph: &mut RawGraph<'a>,
    choices: &dyn Choices,
    weights: Option<*mut u8>,
    stays_open: bool,
) -> Result<()> {
    let batches = (model.largest_batch(), choices.settings().batch.unwrap_or(model.largest_batch()));
    let freezes = if choices.settings().training { choices.is_selective() } else { stays_open };
    let nodes = model.nodes();
    let mut replay =
        Replay { graph, choices, weights, batches, freezes, passed: 0, needs_gradient: false, nodes };
    replay.run(&mut BitSet(&mut []))?;
    if !replay.is_stuck() {
        Ok(())
    } else if replay.needs_many_bits(model) {
        replay.count_rest::<{ BitSet::words(MAX_NODES) }>()
    } else {
        replay.count_rest::<{ BitSet::words(FEW_NODES) }>()
    }
}

impl<'a> Replay<'_, 'a> {
    /// Records up to the end of the file, or to the node that the graph sticks on.
    #[inline(never)]
    fn run(&mut self, gradients: &mut BitSet) -> Result<()> {
        let was_stuck = self.is_stuck();
        loop {
            if self.needs_gradient {
                gradients.insert(self.passed.wrapping_sub(1));
            }
            if self.is_stuck() != was_stuck || !self.nodes.advance() {
                return Ok(());
            }
            self.needs_gradient = self.step(gradients)?;
        }
    }

    fn is_stuck(&self) -> bool {
        self.graph.status().is_err()
    }

    /// Loading to predict has no reverse pass, so gradients do not change its count.
    #[inline(never)]
    fn needs_many_bits(&self, model: &Model) -> bool {
        self.choices.settings().training && model.repeated(field::NODES).contents().count() > FEW_NODES
    }

    /// Goes on in a graph that has stuck, which then only counts storage. It keeps no more nodes, so a set
    /// notes those that a gradient flows to.
    #[inline(never)]
    fn count_rest<const WORDS: usize>(&mut self) -> Result<()> {
        let gradients = &mut BitSet(&mut [0; WORDS]);
        self.note_recorded(gradients);
        self.run(gradients)
    }

    #[inline(never)]
    fn note_recorded(&self, gradients: &mut BitSet) {
        for (number, (_, slot)) in forward_nodes(self.graph).enumerate() {
            if slot.has(mark::NEEDS_GRADIENT) {
                gradients.insert(number);
            }
        }
    }

    /// Records the current node if it is kept. Returns whether it is a forward one that a gradient flows to.
    fn step(&mut self, gradients: &BitSet) -> Result<bool> {
        self.passed += usize::from(self.nodes.node.is_forward());
        if !self.choices.keeps(&self.nodes.node) {
            return Ok(false);
        }
        let node = &self.nodes.node;
        let recorded = match node.inputs.is_empty() {
            true if node.takes_tensor() => self.record_tensor()?,
            true if node.is(Code::Input) => self.record_input()?,
            _ if node.is_forward() => self.record_forward(gradients)?,
            _ => return self.record_call(gradients).map(|()| false),
        };
        if let Ok(id) = self.graph.resolve(recorded) {
            let number = self.passed.wrapping_sub(1);
            self.graph.file_numbers().set(id.into(), FileNumber(number as u16));
            self.graph.loaded_ids().set(number, id);
            if self.freezes && self.nodes.node.is(Code::Moments) {
                self.freeze_unless_chosen(recorded);
            }
        }
        self.mark_output(recorded);
        Ok(recorded.needs_gradient())
    }

    #[inline(never)]
    fn freeze_unless_chosen(&mut self, moments: Node) {
        let statistics = self.nodes.node.inputs.iter().skip(1).copied();
        let weights = frozen_norm::weights_of(&self.nodes).into_iter().flatten();
        let is_chosen = statistics.chain(weights).any(|number| {
            let operand = self.operand(number, &BitSet(&mut []));
            operand.is_ok_and(|operand| frozen_norm::is_chosen(self.graph, self.choices, operand))
        });
        if let (false, Some(Kind::Moments(_, frozen))) = (is_chosen, self.choices.find(&self.nodes.node)) {
            frozen_norm::freeze(self.graph, moments, frozen);
        }
    }

    #[inline(never)]
    fn mark_output(&mut self, recorded: Node) {
        let node = &self.nodes.node;
        let name = if node.is(Code::Input) { "" } else { node.name };
        if node.output || !name.is_empty() {
            self.graph.output(name.as_bytes(), recorded);
        }
    }

    /// Puts the current node's operands at the start of `room`.
    #[inline(never)]
    fn operands<'n>(&self, gradients: &BitSet, room: &'n mut [Node]) -> Result<&'n [Node]> {
        let numbers = &self.nodes.node.inputs;
        let operands = room.get_mut(..numbers.len()).ok_or(Error::Malformed)?;
        for (operand, &number) in operands.iter_mut().zip(numbers) {
            *operand = self.operand(number, gradients)?;
        }
        Ok(operands)
    }

    fn operand(&self, number: u16, gradients: &BitSet) -> Result<Node> {
        if self.is_stuck() {
            return Ok(Node::new(0, NO_ID, gradients.contains(number.into())));
        }
        let id = if self.choices.settings().training {
            self.graph.loaded_ids().get(number.into())
        } else {
            // Some nodes are left out. With no reverse pass, every node has a number, and they rise.
            self.graph.file_numbers().search(FileNumber(number)).ok_or(Error::Malformed)? as Id
        };
        Ok(self.graph.handle(id))
    }

    /// Brings a length of the current node to the batch that is being loaded.
    #[inline(never)]
    fn rescale(&self, axis: usize, length: &mut usize) -> Result<()> {
        let (saved, batch) = self.batches;
        if self.nodes.node.batch_axes >> axis & 1 != 0 && saved != batch {
            require(length.checked_rem(saved) == Some(0), Error::Malformed)?;
            *length = *length / saved.max(1) * batch;
        }
        Ok(())
    }

    /// A graph that only counts has no use for a leaf's layout, and reading one takes stack.
    #[inline(never)]
    fn read_layout(&self, tensor: Option<&TensorRecord>, layout: &mut Descriptor) -> Result<()> {
        if self.is_stuck() {
            return Ok(());
        }
        layout.adopt(&tensor.map_or_else(|| self.nodes.node.layout(), TensorRecord::layout))?;
        self.rescale(0, &mut layout.shape[0])
    }

    #[inline(never)]
    fn record_input(&mut self) -> Result<Node> {
        let (node, mut layout) = (&self.nodes.node, Descriptor::scalar(DType::F32));
        let layout = self.read_layout(None, &mut layout).map(|()| layout);
        Ok(self.graph.record_input(node.name.as_bytes(), layout, InputFlags(node.attributes.0[0] as u32)))
    }

    #[inline(never)]
    fn record_tensor(&mut self) -> Result<Node> {
        let (node, mut tensor) = (&self.nodes.node, TensorRecord::default());
        tensor.read(self.nodes.tensor)?;
        let mut raw = RawTensor::blank(tensor.data.as_ptr().cast_mut().cast(), tensor.data.len());
        self.read_layout(Some(&tensor), &mut raw.desc)?;
        let op = if self.choices.copies(node, tensor.name) {
            if let Some(next) = &mut self.weights {
                raw.data = core::mem::replace(next, next.wrapping_add(footprint(&tensor))).cast();
            }
            if node.is(Code::State) { &STATE } else { &PARAMETER }
        } else {
            raw.desc.flags |= TENSOR_READ_ONLY as u16;
            &FROZEN
        };
        let batched = node.is(Code::State) && node.attributes.0[0] != 0;
        Ok(self.graph.record_tensor(op, tensor.name.as_bytes(), Ok(&raw), batched))
    }

    #[inline(never)]
    fn record_forward(&mut self, gradients: &BitSet) -> Result<Node> {
        let mut inputs = [Node(0); MAX_INPUTS];
        let inputs = self.operands(gradients, &mut inputs)?;
        let op = self.forward_op()?;
        self.rescale_attributes()?;
        // The op has no attributes, and those words are the loader's own.
        if self.nodes.node.is(Code::FrozenMoments) {
            self.nodes.node.attributes = Attributes::NONE;
        }
        let node = &self.nodes.node;
        // As the builders of these three do.
        self.graph.dropouts = self.graph.dropouts.wrapping_add(node.is(Code::Dropout).into());
        let in_time = require(!node.is(Code::Carry) || self.graph.optimizer.is_none(), Error::AfterOptimizer);
        let distinct = require(!node.is(Code::Moments) || inputs.get(1) != inputs.get(2), Error::Overlap);
        Ok(self.graph.record_if(in_time.and(distinct), op, inputs, node.attributes))
    }

    #[inline(never)]
    fn forward_op(&self) -> Result<&'static Definition> {
        match self.choices.find(&self.nodes.node) {
            _ if self.nodes.node.is(Code::Group) => Ok(&GROUP),
            Some(Kind::Forward(op) | Kind::Moments(op, _)) => Ok(op),
            _ => Err(Error::Malformed),
        }
    }

    #[inline(never)]
    fn rescale_attributes(&mut self) -> Result<()> {
        for axis in 0..self.nodes.node.attributes.0.len() {
            if let Ok(mut length) = usize::try_from(self.nodes.node.attributes.0[axis]) {
                self.rescale(axis, &mut length)?;
                self.nodes.node.attributes.0[axis] = length as i32;
            }
        }
        Ok(())
    }

    /// Records a call that derives nodes.
    #[inline(never)]
    fn record_call(&mut self, gradients: &BitSet) -> Result<()> {
        let (node, mut inputs) = (&self.nodes.node, [Node(0); 2]);
        let inputs = self.operands(gradients, &mut inputs)?;
        let recorded = match (self.choices.find(node), inputs) {
            // The caller may have frozen the leaf.
            (_, &[leaf]) if node.op == number::GRADIENT && !leaf.needs_gradient() => return Ok(()),
            (_, &[leaf]) if node.op == number::GRADIENT => self.graph.gradient(leaf),
            (Some(Kind::Optimizer(_, optimize)), &[loss]) => {
                let mut saved = OptimizerOptions::new(0.0);
                node.read_optimizer(&mut saved)?;
                let chosen = self.choices.settings().optimizer.as_ref();
                optimize(self.graph, loss, chosen.map_or(&saved, |(_, options)| options))
            }
            (Some(Kind::Backward(backward)), &[output] | &[output, _]) => {
                backward(self.graph, output, inputs.get(1).copied(), node.attributes.0[0] != 0)
            }
            _ => return Err(Error::Malformed),
        };
        self.mark_output(recorded);
        Ok(())
    }
}
