//! Appending nodes.

use super::names::Name;
use super::node::{Id, LastUser, MaybeId, NO_ID, Node, Slot, mark};
use super::op::{Attributes, Definition, MAX_INPUTS, Storage};
use super::{Code, Phase, RawGraph};
use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;

impl RawGraph<'_> {
    /// Records one op. The builders and the model loader all come through here.
    pub(crate) fn record(
        &mut self,
        op: &'static Definition,
        inputs: &[Node],
        attributes: Attributes,
    ) -> Node {
        self.record_if(Ok(()), op, inputs, attributes)
    }

    /// As `record`, for a builder that has checked arguments of its own.
    pub(crate) fn record_if(
        &mut self,
        arguments: Result<()>,
        op: &'static Definition,
        inputs: &[Node],
        attributes: Attributes,
    ) -> Node {
        let mut slot = self.blank(op, &[], 0);
        slot.attributes = attributes;
        let arity = usize::from(op.arity[0])..=usize::from(op.arity[1]);
        let mut checked = require(arity.contains(&inputs.len()), Error::Argument).and(arguments);
        // Each path but the first means one more sum of gradients, somewhere upstream.
        let mut gradient_nodes = 0u32;
        for ((&input, &nodes), id) in inputs.iter().zip(&op.gradient_nodes).zip(&mut slot.operands) {
            if input.needs_gradient() && nodes > 0 {
                gradient_nodes += u32::from(nodes) + 1;
                slot.marks = mark::NEEDS_GRADIENT;
            }
            match self.resolve(input) {
                Ok(resolved) => *id = resolved,
                Err(error) => checked = Err(error),
            }
        }
        if gradient_nodes > 0 && !self.is_planned() {
            self.gradient_demand = self.gradient_demand.saturating_add(gradient_nodes - 1);
        }
        let outcome = self.claim(1).and(checked).and_then(|()| self.append(&mut slot));
        self.conclude_slot(outcome, &slot, None)
    }

    /// Asks for more slots.
    #[inline(never)]
    pub(super) fn claim(&mut self, slots: u32) -> Result<()> {
        require(!self.is_planned(), Error::AlreadyPlanned)?;
        self.demand = self.demand.saturating_add(slots);
        require(self.demand <= NO_ID.into(), Error::TooManyNodes)?;
        require(self.phase == Phase::Recording && self.has_room(self.demand), Error::GraphFull)
    }

    /// Turns the outcome of recording into a handle. A failure's handle names no node.
    pub(super) fn conclude(
        &mut self,
        outcome: Result<Id>,
        code: Code,
        operand: Id,
        needs_gradient: bool,
    ) -> Node {
        let id = outcome.unwrap_or_else(|error| {
            self.refuse(error, code, [operand, NO_ID, NO_ID, NO_ID], None);
            NO_ID
        });
        Node::new(self.tag(), id, needs_gradient)
    }

    /// As `conclude`, after an attempt to append `slot`.
    #[inline(never)]
    pub(super) fn conclude_slot(
        &mut self,
        outcome: Result<()>,
        slot: &Slot,
        given: Option<&Descriptor>,
    ) -> Node {
        let mut id = self.last_id();
        if let Err(error) = outcome {
            self.refuse(error, slot.code(), slot.operands, given);
            id = NO_ID;
        }
        Node::new(self.tag(), id, slot.has(mark::NEEDS_GRADIENT))
    }

    /// Appends a node whose shape and batch axes follow from its op's shape rule.
    pub(super) fn append(&mut self, slot: &mut Slot) -> Result<()> {
        self.infer_shape(slot)?;
        self.follow_batch(slot);
        self.place(slot)
    }

    /// Not inlined, so that its stack is free again for `follow_batch`.
    #[inline(never)]
    fn infer_shape(&self, slot: &mut Slot) -> Result<()> {
        let (op, inputs) = (slot.op, slot.inputs());
        let mut layouts = [&slot.tensor.desc; MAX_INPUTS];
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
        let inferred = (op.shape)(&layouts[..inputs.len().min(MAX_INPUTS)], &slot.attributes);
        slot.tensor.desc.adopt(&inferred)
    }

    /// The next node, as an f32 scalar.
    #[inline(never)]
    pub(super) fn blank(&self, op: &'static Definition, inputs: &[Id], marks: u8) -> Slot {
        Slot {
            tensor: RawTensor::blank(core::ptr::null_mut(), 0),
            op,
            name: Name::EMPTY,
            attributes: Attributes::NONE,
            operands: core::array::from_fn(|position| inputs.get(position).copied().unwrap_or(NO_ID)),
            base: self.next_id(),
            last_user: LastUser::NOBODY,
            batch_leaf: NO_ID,
            batch_axes: 0,
            marks,
        }
    }

    /// Gives a node with a shape its strides and its base, and stores it.
    pub(super) fn place(&mut self, slot: &mut Slot) -> Result<()> {
        let (id, storage, layout) = (slot.base, slot.op.storage, &mut slot.tensor.desc);
        if matches!(storage, Storage::View | Storage::ViewOrArena) {
            let source = self.slot(slot.operands[0]);
            if storage == Storage::View || layout.view_of(&source.tensor.desc).is_ok() {
                slot.base = source.base;
            }
        }
        if slot.base == id && storage != Storage::Leaf {
            (layout.order, layout.flags, layout.offset) = (0, 0, 0);
            layout.fill_dense_strides();
        }
        // Sizes are held to what a 32-bit core has, so that host and target accept the same graphs.
        let extent = layout.measure()?;
        if usize::BITS > 32 {
            let sizes = extent.end | extent.len << layout.size_shift();
            let sizes = layout.shape().iter().fold(sizes, |sizes, length| sizes | length);
            require(sizes <= i32::MAX as usize, Error::Overflow)?;
        }
        slot.tensor.bytes = if storage == Storage::Nothing { 0 } else { extent.end };
        self.push(slot)?;
        for &input in slot.inputs() {
            let input = self.slot_mut(input);
            if input.is_leaf() && input.leaf().first_user == MaybeId::NONE {
                input.leaf_mut().first_user = MaybeId::some(id);
            }
        }
        Ok(())
    }

    pub fn descriptor(&self, node: Node) -> Result<Descriptor> {
        self.status()?;
        Ok(self.full_layout(self.resolve(node)?))
    }
}
