//! Which values can be read after a run, and their names.

use super::node::{Id, NO_ID, Node, mark};
use super::op::{Attributes, Definition, MAX_INPUTS, Storage};
use super::{Code, Phase, RawGraph};
use crate::error::{Error, Result, require};
use crate::layout::descriptor::TENSOR_READ_ONLY;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

pub(crate) static GROUP: Definition = Definition {
    storage: Storage::Nothing,
    arity: [1, MAX_INPUTS as u8],
    shape: |_, _| Ok(Descriptor::scalar(DType::F32)),
    batch: Some(|_, _, _, _| Some(0)),
    ..Definition::new(Code::Group)
};

impl<'a> RawGraph<'a> {
    pub(crate) fn output(&mut self, name: &'a [u8], node: Node) -> Node {
        let outcome = self.claim(0).and(self.resolve(node)).and_then(|id| {
            if !name.is_empty() {
                require(!self.slot(id).is_leaf(), Error::WrongNode)?;
                self.set_name(id, name);
            }
            self.slot_mut(id).marks |= mark::OUTPUT;
            Ok(id)
        });
        self.conclude(outcome, Code::Group, NO_ID, node.needs_gradient())
    }

    pub fn group(&mut self, nodes: &[Node]) -> Node {
        self.record_chain(&GROUP, nodes, Attributes::NONE)
    }

    /// Records an op over any number of nodes: each further node takes the one before as its first operand.
    pub(crate) fn record_chain(
        &mut self,
        op: &'static Definition,
        nodes: &[Node],
        attributes: Attributes,
    ) -> Node {
        let (first, rest) = nodes.split_at(nodes.len().min(MAX_INPUTS));
        let mut result = self.record(op, first, attributes);
        for chunk in rest.chunks(MAX_INPUTS - 1) {
            let mut inputs = [result; MAX_INPUTS];
            inputs[1..=chunk.len()].copy_from_slice(chunk);
            result = self.record(op, &inputs[..=chunk.len()], attributes);
        }
        result
    }

    pub fn keep_values(&mut self) -> Result<()> {
        require(!self.is_planned(), Error::AlreadyPlanned)?;
        self.keeps_values = true;
        Ok(())
    }

    /// A read-only view of a value of the last run, valid until the next one starts.
    #[inline(always)]
    pub(crate) fn value(&mut self, node: Node) -> Result<RawTensor> {
        self.status()?;
        let id = self.resolve(node).or_else(|error| self.fail(error, NO_ID))?;
        self.require_readable(id).or_else(|error| self.fail(error, id))?;
        Ok(self.read_only_view(id))
    }

    pub(crate) fn readable(&self, id: Id) -> Result<RawTensor> {
        self.require_readable(id).map(|()| self.read_only_view(id))
    }

    fn require_readable(&self, id: Id) -> Result<()> {
        self.require_between_runs()?;
        let slot = self.slot(id);
        let base = self.slot(slot.base);
        require(slot.op.storage != Storage::Nothing, Error::WrongNode)?;
        require(slot.has(mark::KEPT) || base.is_leaf() || id == self.selection.entry, Error::NotAnOutput)?;
        require(self.phase == Phase::Finished && slot.has(mark::ACTIVE), Error::NotComputed)?;
        require(base.code() != Code::Input || self.covers_batch(base), Error::Unbound)?;
        #[cfg(feature = "gpu")]
        if base.is_written_leaf() {
            self.download()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn read_only_view(&self, id: Id) -> RawTensor {
        let slot = self.slot(id);
        let mut view = slot.tensor;
        (view.data, view.desc.flags) = (self.slot(slot.base).tensor.data, TENSOR_READ_ONLY as u16);
        view.trim();
        view
    }

    /// Whether an input is bound, to enough rows for the selected batch.
    pub(super) fn covers_batch(&self, input: &super::node::Slot) -> bool {
        let rows = if input.batch_axes == 0 { 0 } else { input.tensor.desc.shape[0] };
        rows < input.leaf().uncovered_rows as usize
    }
}

impl RawTensor {
    /// A node's value with its buffer cut to its elements, fit to hand out. A bound input may be shorter
    /// than its largest batch, so the buffer that the node claims may not all exist.
    pub(crate) fn trimmed(&self) -> Self {
        let mut trimmed = *self;
        trimmed.trim();
        trimmed
    }

    #[inline(always)]
    fn trim(&mut self) {
        let (start, end) = self.desc.trim();
        (self.data, self.bytes) = (self.data.wrapping_byte_add(start), end - start);
    }
}
