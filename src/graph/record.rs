//! Appending nodes.

use super::node::{Id, NO_ID, NODE_BYTES, Node, Slot, leaf, mark};
use super::op::{Attributes, MAX_INPUTS, Op, Storage};
use super::{Code, Graph, Phase};
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

pub(super) type Operands = [Id; MAX_INPUTS];

pub(super) fn operands(ids: &[Id]) -> Operands {
    let mut all = [NO_ID; MAX_INPUTS];
    all.iter_mut().zip(ids).for_each(|(slot, id)| *slot = *id);
    all
}

impl Graph<'_> {
    /// Records one op. The builders and the model loader all come through here.
    pub(crate) fn record(&mut self, op: &'static Op, inputs: &[Node], attributes: Attributes) -> Node {
        self.record_if(Ok(()), op, inputs, attributes)
    }

    /// As `record`, for a builder that has checked arguments of its own.
    pub(crate) fn record_if(
        &mut self,
        arguments: Result<()>,
        op: &'static Op,
        inputs: &[Node],
        attributes: Attributes,
    ) -> Node {
        let (mut flows, mut gradient_nodes, mut ids) = (0, 0, [NO_ID; MAX_INPUTS]);
        let mut checked =
            require((op.arity[0]..=op.arity[1]).contains(&(inputs.len().min(255) as u8)), Error::Argument);
        for ((&input, &nodes), id) in inputs.iter().zip(&op.gradient_nodes).zip(&mut ids) {
            if input.needs_gradient() && nodes > 0 {
                flows += 1;
                gradient_nodes += u32::from(nodes);
            }
            match self.resolve(input) {
                Ok(resolved) => *id = resolved,
                Err(error) => checked = Err(error),
            }
        }
        if flows > 0 && !self.is_planned() {
            // Each further path means one more sum of gradients, somewhere upstream.
            self.gradient_demand = self.gradient_demand.saturating_add(gradient_nodes + flows - 1);
        }
        let marks = if flows > 0 { mark::NEEDS_GRADIENT } else { 0 };
        let appended =
            self.claim(1).and(checked).and(arguments).and_then(|()| self.append(op, ids, &attributes, marks));
        self.conclude(appended, op.code, ids, None, flows > 0)
    }

    /// Asks for more slots.
    pub(super) fn claim(&mut self, slots: u32) -> Result<()> {
        require(!self.is_planned(), Error::AlreadyPlanned)?;
        self.demand = self.demand.saturating_add(slots);
        require(self.demand <= NO_ID.into(), Error::TooManyNodes)?;
        require(
            self.phase == Phase::Recording && self.demand as usize <= self.storage_size / NODE_BYTES,
            Error::GraphFull,
        )
    }

    /// Turns the outcome of recording into a handle. A failure's handle names no node.
    pub(super) fn conclude(
        &mut self,
        outcome: Result<Id>,
        code: Code,
        operands: Operands,
        given: Option<&Descriptor>,
        needs_gradient: bool,
    ) -> Node {
        let id = outcome.unwrap_or_else(|error| {
            self.refuse(error, code, operands, given);
            NO_ID
        });
        Node::new(self.tag(), id, needs_gradient)
    }

    /// Appends a node whose shape and batch axes follow from its op's shape rule.
    pub(super) fn append(
        &mut self,
        op: &'static Op,
        operands: Operands,
        attributes: &Attributes,
        marks: u8,
    ) -> Result<Id> {
        let mut slot = self.blank(op, operands, attributes, marks);
        let mut layouts = [&slot.tensor.desc; MAX_INPUTS];
        let inputs = slot.inputs();
        for (position, (layout, &id)) in layouts.iter_mut().zip(inputs).enumerate() {
            let input = self.slot(id);
            let has_value =
                input.op.storage != Storage::Nothing || (input.code(), op.code) == (Code::Group, Code::Group);
            require(
                has_value && (op.writes >> position & 1 == 0 || input.code() == Code::State),
                Error::WrongNode,
            )?;
            *layout = &input.tensor.desc;
        }
        slot.tensor.desc = (op.shape)(&layouts[..inputs.len()], attributes)?;
        self.follow_batch(&mut slot);
        self.place(slot)
    }

    pub(super) fn blank(
        &self,
        op: &'static Op,
        operands: Operands,
        attributes: &Attributes,
        marks: u8,
    ) -> Slot {
        let desc = Descriptor::scalar(DType::F32);
        Slot {
            tensor: RawTensor { data: core::ptr::null_mut(), bytes: 0, reserved: core::ptr::null(), desc },
            op,
            name: &[],
            attributes: *attributes,
            operands,
            base: self.next_id(),
            link: 0,
            batch_leaf: NO_ID,
            batch_axes: 0,
            marks,
        }
    }

    /// Gives a node with a shape its strides and its base, and stores it.
    pub(super) fn place(&mut self, mut slot: Slot) -> Result<Id> {
        let layout = &mut slot.tensor.desc;
        let source = self.slots().get(usize::from(slot.operands[0]));
        let view = match (slot.op.storage, source) {
            (Storage::View, Some(_)) => Some(*layout),
            (Storage::ViewOrArena, Some(source)) => source.tensor.desc.reshape_like(layout).ok(),
            _ => None,
        };
        if let (Some(view), Some(source)) = (view, source) {
            (*layout, slot.base) = (view, source.base);
        } else if slot.op.storage != Storage::Leaf {
            (layout.order, layout.flags, layout.offset) = (0, 0, 0);
            layout.fill_dense_strides();
        }
        // Sizes are held to what a 32-bit core has, so that host and target accept the same graphs.
        let extent = layout.measure()?;
        let largest = layout
            .shape()
            .iter()
            .fold(extent.end.max(extent.len << layout.size_shift()), |most, &length| most.max(length));
        require(largest <= i32::MAX as usize, Error::Overflow)?;
        slot.tensor.bytes = if slot.op.storage == Storage::Nothing { 0 } else { extent.end };
        let id = self.push(&slot)?;
        for &input in slot.inputs() {
            let input = self.slot_mut(input);
            if input.is_leaf() && input.attributes.0[leaf::FIRST_USE] == 0 {
                input.attributes.0[leaf::FIRST_USE] = id.into();
            }
        }
        Ok(id)
    }

    /// The layout of a node's value at the largest batch.
    pub fn descriptor(&self, node: Node) -> Result<Descriptor> {
        self.status()?;
        Ok(self.full_layout(self.resolve(node)?))
    }
}
