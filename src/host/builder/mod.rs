//! A host model under construction. Each node is checked as it is added, and has its dtype and shape at once.

pub(crate) mod compose;
mod names;

use crate::format::{MAX_NODES, MAX_TENSORS};
use crate::graph::Code;
use crate::graph::leaves::{INPUT, PARAMETER, STATE, TENSOR_INPUT_UNBATCHED};
use crate::graph::node::mark;
use crate::graph::op::{Attributes, Definition, Named};
use crate::graph::optimizer::Algorithm;
use crate::host::error::{Result, malformed, too_large};
use crate::host::model::{HostModel, HostNode, Training, spelled};
use crate::host::{Array, FileError};
use crate::ops::Quantization;
use crate::ops::attributes::Dropout;
use crate::ops::mask::DROPOUT;
use crate::ops::reshape::RESHAPE;
use crate::{DType, Descriptor, Element, Error, OptimizerOptions};
use names::Names;
use std::format;
use std::rc::Rc;
use std::string::String;
use std::vec::Vec;

/// The most bytes in one tensor.
const LARGEST_TENSOR: usize = 64 << 20;
/// The constants may take this many times the file's size, and `SPARE_BYTES` more.
const GROWTH: usize = 8;
const SPARE_BYTES: usize = 1 << 20;
/// Ends the name of a constant that is not one of the source's own tensors.
pub(crate) const TABLE_SUFFIX: &str = ".constant";

pub(crate) struct Builder {
    /// Until `finish`, every layout is dense.
    model: HostModel,
    /// What each node's integers stand for, if its producers say.
    scales: Vec<Option<Quantization>>,
    pub names: Names,
    constant_bytes_left: usize,
    constants: usize,
    dropouts: u32,
}

/// The dense layout of a tensor that is within the limit.
pub(crate) fn layout(dtype: DType, shape: &[usize]) -> Result<Descriptor> {
    let bytes = shape.iter().try_fold(dtype.size(), |bytes, &length| bytes.checked_mul(length));
    match bytes {
        Some(0) => Err(malformed(format!("{dtype}{shape:?} is empty"))),
        Some(..=LARGEST_TENSOR) => Ok(Descriptor::new(dtype, shape)?),
        _ => Err(too_large(format!(
            "{dtype}{shape:?} is over a tensor's limit of {} MiB",
            LARGEST_TENSOR >> 20
        ))),
    }
}

impl Builder {
    pub fn new(file_bytes: usize, batch: usize) -> Self {
        Self {
            model: HostModel { nodes: Vec::new(), batch, outputs: Vec::new(), training: None },
            scales: Vec::new(),
            names: Names::default(),
            constant_bytes_left: file_bytes.saturating_mul(GROWTH).saturating_add(SPARE_BYTES),
            constants: 0,
            dropouts: 0,
        }
    }

    pub fn node(&self, node: usize) -> &HostNode {
        &self.model.nodes[node]
    }

    pub fn shape(&self, node: usize) -> &[usize] {
        self.node(node).layout.shape()
    }

    pub fn dtype(&self, node: usize) -> DType {
        self.node(node).layout.dtype()
    }

    pub fn quantization(&self, node: usize) -> Option<Quantization> {
        self.scales[node]
    }

    pub fn rank(&self, node: usize) -> usize {
        self.shape(node).len()
    }

    /// An axis of a node, which counts from the end if it is negative.
    pub fn axis(&self, node: usize, axis: i32) -> Result<usize> {
        let layout = &self.node(node).layout;
        layout.axis(axis).map_err(|_| malformed(format!("the shape {:?} has no axis {axis}", layout.shape())))
    }

    /// Whether a gradient flows from a node to a parameter.
    pub fn reaches_parameter(&self, node: usize) -> bool {
        self.model.reaches_parameter()[node]
    }

    /// Adds a node that has its layout already.
    pub fn add(&mut self, node: HostNode) -> Result<usize> {
        if self.model.nodes.len() == MAX_NODES {
            return Err(too_large(format!("the model needs more than the limit of {MAX_NODES} nodes")));
        }
        let inherited = node.operands.first().and_then(|&operand| self.scales[operand]);
        let is_bytes = matches!(node.layout.dtype(), DType::I8 | DType::U8);
        self.scales
            .push(Quantization::of_result(node.op, &node.attributes).or(inherited).filter(|_| is_bytes));
        Ok(self.model.push(node))
    }

    /// `name` comes from `names`. Axis 0 is the batch if it has the batch's length.
    pub fn input(&mut self, name: String, dtype: DType, shape: &[usize]) -> Result<usize> {
        let flags = if shape.first() == Some(&self.model.batch) { 0 } else { TENSOR_INPUT_UNBATCHED as i32 };
        let node = HostNode::new(&INPUT, Vec::new(), Attributes::new([flags]));
        self.add(HostNode { name, layout: layout(dtype, shape)?, ..node })
    }

    /// A frozen tensor, whose name starts with one from `names`. `make` runs only if there is room for its result.
    pub fn constant(
        &mut self,
        name: String,
        dtype: DType,
        shape: &[usize],
        make: impl FnOnce(&mut Array) -> Result<()>,
    ) -> Result<usize> {
        self.make_room(dtype, shape)?;
        let mut values = Array::zeros(dtype, shape)?;
        make(&mut values)?;
        self.add(HostNode::frozen(name, values))
    }

    /// As `constant`, of values that are there already.
    pub fn shared_constant(&mut self, name: String, values: Rc<Array>) -> Result<usize> {
        self.make_room(values.view().descriptor().dtype(), values.view().shape())?;
        self.add(HostNode::frozen(name, values))
    }

    fn make_room(&mut self, dtype: DType, shape: &[usize]) -> Result<()> {
        let left = self.constant_bytes_left.checked_sub(layout(dtype, shape)?.required_bytes());
        self.constant_bytes_left = left.ok_or_else(|| {
            too_large(format!("the constants are over the limit of {GROWTH} times the file's size"))
        })?;
        self.constants += 1;
        if self.constants > MAX_TENSORS {
            return Err(too_large(format!("the model needs more than the limit of {MAX_TENSORS} constants")));
        }
        Ok(())
    }

    /// A table that a composition needs, such as indices. It is named after `purpose`, with [`TABLE_SUFFIX`].
    pub fn table<T: Element + bytemuck::Pod>(
        &mut self,
        purpose: &str,
        shape: &[usize],
        mut value_at: impl FnMut(usize) -> T,
    ) -> Result<usize> {
        let name = self.names.claim(purpose, "table") + TABLE_SUFFIX;
        self.constant(name, T::DTYPE, shape, |values| {
            let values = bytemuck::cast_slice_mut(values.as_bytes_mut()).iter_mut();
            values.enumerate().for_each(|(index, value)| *value = value_at(index));
            Ok(())
        })
    }

    /// Makes a frozen tensor a parameter.
    pub fn make_parameter(&mut self, tensor: usize) {
        self.model.nodes[tensor].op = &PARAMETER;
    }

    /// Makes a frozen tensor a state. If it `is_batched`, axis 0 is the batch.
    pub fn make_state(&mut self, tensor: usize, is_batched: bool) {
        let node = &mut self.model.nodes[tensor];
        (node.op, node.attributes) = (&STATE, Attributes::new([is_batched.into()]));
    }

    /// Each has its own masks.
    pub fn dropout(&mut self, x: usize, probability: f32) -> Result<usize> {
        if probability == 0.0 {
            return Ok(x);
        }
        self.dropouts += 1;
        self.push(&DROPOUT, &[x], Dropout { probability, seed: 0, ordinal: self.dropouts }.words())
    }

    pub fn set_training(&mut self, loss: usize, algorithm: Algorithm, options: OptimizerOptions) {
        self.model.training = Some(Training { loss, algorithm, options, counters: [0; 3] });
    }

    pub fn push(
        &mut self,
        op: &'static Definition,
        operands: &[usize],
        attributes: Attributes,
    ) -> Result<usize> {
        let layouts: Vec<&Descriptor> = operands.iter().map(|&operand| &self.node(operand).layout).collect();
        let is_counted = (usize::from(op.arity[0])..=op.arity[1].into()).contains(&operands.len());
        let result = if is_counted { (op.shape)(&layouts, &attributes) } else { Err(Error::Argument) };
        let result = result.map_err(|error| {
            let shown = layouts.iter().map(|layout| format!("{}{:?}", layout.dtype(), layout.shape()));
            FileError::new(error, format!("{error}, given {}", shown.collect::<Vec<_>>().join(", ")))
        })?;
        let layout = layout(result.dtype(), result.shape())?;
        self.add(HostNode { layout, ..HostNode::new(op, operands.into(), attributes) })
    }

    /// Makes `node` the next output. `name` comes from `names`.
    pub fn output(&mut self, name: String, mut node: usize) -> Result<()> {
        // A file has its outputs in the order of their nodes, and a leaf cannot be one.
        let is_leaf = matches!(self.node(node).code(), Code::Input | Code::Frozen);
        if is_leaf || self.model.outputs.last().is_some_and(|&last| last >= node) {
            let lengths = spelled(self.shape(node));
            node = self.push(&RESHAPE, &[node], lengths)?;
        }
        self.model.nodes[node].name = name;
        self.model.outputs.push(node);
        Ok(())
    }

    /// With every node at the index that it was given, and none dropped.
    pub fn into_draft(self) -> HostModel {
        self.model
    }

    /// The first node that the outputs need and that cannot follow a smaller batch.
    pub fn first_with_whole_batch(&self) -> Result<Option<usize>> {
        let needed = self.model.needed_by(self.model.outputs.iter().copied())?;
        Ok(needed.iter().find(|(_, slot)| slot.has(mark::FULL_BATCH)).map(|&(index, _)| index))
    }

    pub fn node_count(&self) -> usize {
        self.model.nodes.len()
    }

    pub fn into_model(mut self) -> Result<HostModel> {
        self.model.refresh()?;
        crate::host::passes::recurrent::trim(&mut self.model).map(|()| self.model)
    }

    /// The bytes of a model file.
    pub fn finish(self) -> Result<Vec<u8>> {
        self.into_model()?.save()
    }
}
