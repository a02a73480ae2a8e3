//! A validated model file, read in place.

use super::MODEL_ALIGN;
use super::wire::crc::Crc;
use super::wire::frame::{HEADER_BYTES, Header, TRAILER_BYTES, feature, field};
use super::wire::{RawField, Repeated, each_of_few, frame};
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::tensor::{byte_range, ranges_meet};
use crate::{Descriptor, OptimizerOptions, Tensor};
use core::ops::Range;
use names::require_distinct;
use numbering::BitSet;
use op::number;
use persistent::Counters;
use records::{
    MAX_FIELDS, MAX_INNER_FIELDS, MAX_NODES, MAX_PASSES, MAX_TENSORS, NodeRecord, Nodes, TensorRecord,
    node_field, tensor_field,
};

mod forward_ops;
pub(crate) mod frozen_norm;
#[allow(unsafe_code)]
pub(crate) mod load;
pub(crate) mod load_options;
pub(crate) mod names;
pub(crate) mod numbering;
pub(crate) mod op;
pub(crate) mod persistent;
pub(crate) mod records;
mod replay;
pub(crate) mod save_nodes;
#[allow(unsafe_code)]
pub(crate) mod save_tensors;
pub(crate) mod writer;

/// A model file in memory or flash: named tensors and, optionally, a graph and its optimiser's state.
/// The [module's example](super) loads one.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    bytes: &'a [u8],
    pub(crate) features: u32,
    batch: u32,
    pub(crate) counters: Counters,
}

/// What `open` has seen so far.
#[derive(Default)]
struct Census {
    tensors: usize,
    nodes: usize,
    forward_nodes: usize,
    tensor_nodes: usize,
    passes: usize,
}

impl Census {
    #[inline(never)]
    fn add_tensor(&mut self, raw: &RawField) -> Result<()> {
        self.tensors += 1;
        require(self.tensors <= MAX_TENSORS, Error::Overflow)?;
        let mut tensor = TensorRecord::default();
        tensor.read(raw.bytes()?)?;
        tensor.check()
    }

    #[inline(never)]
    fn add_node(&mut self, raw: &RawField) -> Result<()> {
        let mut node = NodeRecord::default();
        node.read(raw.bytes()?)?;
        node.check()?;
        require(node.inputs.iter().all(|&input| usize::from(input) < self.forward_nodes), Error::Malformed)?;
        require(node.is_forward() || node.training, Error::Malformed)?;
        if node.is(Code::Input) {
            node.layout()?;
            require(!node.name.is_empty(), Error::DuplicateName)?;
        }
        self.nodes += 1;
        self.forward_nodes += usize::from(node.is_forward());
        self.tensor_nodes += usize::from(node.takes_tensor());
        self.passes += usize::from(node.op == number::BACKWARD || node.is_optimizer());
        require(self.nodes <= MAX_NODES && self.passes <= MAX_PASSES, Error::Overflow)
    }
}

impl<'a> Model<'a> {
    /// Checks the CRC and the structure of the file at the start of `bytes`, which must be aligned to
    /// [`MODEL_ALIGN`]. More bytes may follow it. Loading then checks the graph.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let header = Header::read(bytes, bytes.len())?;
        let bytes = bytes.get(..header.size).ok_or(Error::Truncated)?;
        let (covered, _) = bytes.split_last_chunk::<4>().ok_or(Error::Truncated)?;
        let trailer = bytes.last_chunk::<TRAILER_BYTES>().ok_or(Error::Truncated)?;
        frame::check_trailer(trailer, Crc::of(covered))?;
        header.check_version()?;
        require(bytes.as_ptr().addr().is_multiple_of(MODEL_ALIGN), Error::Misaligned)?;
        let mut model = Self { bytes, features: 0, batch: 1, counters: Counters::default() };
        // The file is whole, so a field that ends too soon is the writer's fault.
        model.survey().map_err(|error| if error == Error::Truncated { Error::Malformed } else { error })?;
        model.check_names().map(|()| model)
    }

    #[inline(never)]
    fn survey(&mut self) -> Result<()> {
        // Features come first wherever they lie: an unknown one may explain anything else that looks wrong.
        for raw in self.repeated(field::FEATURES) {
            raw.each_varint(&mut |number| frame::read_feature(number).map(|bit| self.features |= bit))?;
        }
        let mut census = Census::default();
        each_of_few(self.body(), MAX_FIELDS, &mut |raw| match raw.number {
            field::PROGRESS => {
                each_of_few(raw.bytes()?, MAX_INNER_FIELDS, &mut |raw| self.counters.read(raw))
            }
            field::BATCH => raw.uint32().map(|batch| self.batch = batch.max(1)),
            field::NODES => census.add_node(raw),
            field::TENSORS => census.add_tensor(raw),
            _ => Ok(()),
        })?;
        require(
            census.tensor_nodes <= census.tensors && self.has_graph() == (census.nodes > 0),
            Error::Malformed,
        )
    }

    #[inline(never)]
    fn check_names(&self) -> Result<()> {
        require_distinct(
            self.names(field::TENSORS, tensor_field::NAME).chain(self.names(field::NODES, node_field::NAME)),
        )
    }

    /// The names that are not empty, from field `name` of each message in `list`.
    fn names(&self, list: u32, name: u32) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
        self.repeated(list)
            .contents()
            .filter_map(move |rest| Repeated { rest, number: name }.contents().last())
            .filter(|name| !name.is_empty())
    }

    fn body(&self) -> &'a [u8] {
        self.bytes.get(HEADER_BYTES..self.bytes.len().wrapping_sub(TRAILER_BYTES)).unwrap_or_default()
    }

    /// Whether any of the file lies at these addresses.
    pub(crate) fn meets(&self, addresses: &Range<usize>) -> bool {
        ranges_meet(addresses, &byte_range(self.bytes.as_ptr(), self.bytes.len()))
    }

    pub(crate) fn repeated(&self, number: u32) -> Repeated<'a> {
        Repeated { rest: self.body(), number }
    }

    pub(crate) fn tensor_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.tensor_records().map(|record| record.name)
    }

    pub(crate) fn tensor_records(&self) -> impl Iterator<Item = TensorRecord<'a>> + Clone + use<'a> {
        self.repeated(field::TENSORS).contents().map_while(|message| TensorRecord::parse(message).ok())
    }

    pub(crate) fn nodes(&self) -> Nodes<'a> {
        Nodes::new(self.repeated(field::NODES), self.repeated(field::TENSORS))
    }

    /// The file, without whatever followed it.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The tensors and their names, in the file's order. They are dense, row-major views of the file.
    pub fn tensors(&self) -> impl Iterator<Item = (&'a str, Tensor<'a>)> + Clone + use<'a> {
        self.tensor_records().map_while(|record| Some((record.name, record.tensor().ok()?)))
    }

    /// The tensor with this name.
    pub fn tensor(&self, name: &str) -> Result<Tensor<'a>> {
        self.find_bytes(name.as_bytes())
    }

    pub(crate) fn find_bytes(&self, name: &[u8]) -> Result<Tensor<'a>> {
        self.tensor_records().find(|record| record.name.as_bytes() == name).ok_or(Error::NotFound)?.tensor()
    }

    /// Whether the file holds a graph.
    pub fn has_graph(&self) -> bool {
        self.features & feature::GRAPH != 0
    }

    /// The largest batch of the graph as it was saved.
    pub fn largest_batch(&self) -> usize {
        self.batch as usize
    }

    /// The graph's inputs and their layouts.
    pub fn inputs(&self) -> impl Iterator<Item = (&'a str, Descriptor)> + Clone + use<'a> {
        self.nodes().filter_map(|node| Some((node.name, node.is(Code::Input).then(|| node.layout())?.ok()?)))
    }

    /// The names of the graph's outputs that loading to predict keeps.
    pub fn outputs(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let is_output = |node: &NodeRecord| !(node.training || node.name.is_empty() || node.is(Code::Input));
        self.nodes().filter_map(move |node| is_output(node).then_some(node.name))
    }

    /// The name of the graph's optimiser, such as `adam`, and its settings.
    pub fn optimizer(&self) -> Option<(&'static str, OptimizerOptions)> {
        let mut nodes = self.nodes();
        while !nodes.node.is_optimizer() {
            nodes.advance().then_some(())?;
        }
        let mut options = OptimizerOptions::new(0.0);
        nodes.node.read_optimizer(&mut options).ok()?;
        Some((op::name(nodes.node.op)?, options))
    }

    /// The name of each [`Op`](super::Op) that loading to train, or to predict, needs.
    pub fn ops(&self, training: bool) -> impl Iterator<Item = &'static str> + use<'a> {
        let mut seen = [0; BitSet::words(number::GRADIENT as usize)];
        self.nodes().filter_map(move |node| {
            let is_needed = (training || !node.training) && op::is_chosen(node.op);
            (is_needed && BitSet(&mut seen).insert(node.op as usize)).then(|| op::name(node.op))?
        })
    }
}

impl core::fmt::Debug for Model<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        let mut fields = formatter.debug_struct("Model");
        fields.field("size", &self.bytes.len()).field("has_graph", &self.has_graph()).finish_non_exhaustive()
    }
}
