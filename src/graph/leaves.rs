//! Nodes in the caller's memory: inputs, parameters, frozen tensors and states.

use super::node::{Id, NO_ID, Node, Slot, mark};
use super::op::{Definition, Storage};
use super::{Code, RawGraph};
use crate::error::{Error, Result, require};
use crate::tensor::{Checked, RawTensor, ranges_meet};
use crate::{DType, Descriptor};

/// Axis 0 is not the batch: the input always has its whole shape.
pub const TENSOR_INPUT_UNBATCHED: u32 = 1;
/// Gradients flow to the input, which must be f32.
pub const TENSOR_INPUT_DIFFERENTIABLE: u32 = 2;

/// Options for a graph's input; combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct InputFlags(pub(crate) u32);

impl InputFlags {
    /// Axis 0 is the batch, and no gradient flows to the input.
    pub const NONE: Self = Self(0);
    /// Axis 0 is not the batch: the input always has its whole shape.
    pub const UNBATCHED: Self = Self(TENSOR_INPUT_UNBATCHED);
    /// Gradients flow to the input, which must be f32.
    pub const DIFFERENTIABLE: Self = Self(TENSOR_INPUT_DIFFERENTIABLE);
}

impl core::ops::BitOr for InputFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

const fn leaf_op(code: Code) -> Definition {
    Definition { storage: Storage::Leaf, arity: [0, 0], ..Definition::new(code) }
}

pub(crate) static INPUT: Definition = leaf_op(Code::Input);
pub(crate) static PARAMETER: Definition = leaf_op(Code::Parameter);
pub(crate) static FROZEN: Definition = leaf_op(Code::Frozen);
pub(crate) static STATE: Definition = leaf_op(Code::State);

impl<'a> RawGraph<'a> {
    pub(crate) fn record_input(
        &mut self,
        name: &'a [u8],
        layout: Result<Descriptor>,
        flags: InputFlags,
    ) -> Node {
        let differentiable = flags.0 & TENSOR_INPUT_DIFFERENTIABLE != 0;
        let mut slot = self.blank(&INPUT, &[], if differentiable { mark::NEEDS_GRADIENT } else { 0 });
        slot.attributes.0[0] = flags.0 as i32;
        let outcome = self.claim(1).and_then(|()| {
            let desc = &mut slot.tensor.desc;
            desc.adopt(&layout)?;
            require(flags.0 & !(TENSOR_INPUT_UNBATCHED | TENSOR_INPUT_DIFFERENTIABLE) == 0, Error::Flags)?;
            if differentiable {
                desc.require_dtype(DType::F32)?;
            }
            desc.trim();
            desc.flags = 0;
            self.append_leaf(&mut slot, name, flags.0 & TENSOR_INPUT_UNBATCHED == 0)
        });
        self.conclude_slot(outcome, &slot, layout.as_ref().ok())
    }

    /// Records a parameter, frozen tensor or state. Its memory must stay live during `'a`.
    pub(crate) fn record_tensor(
        &mut self,
        op: &'static Definition,
        name: &'a [u8],
        tensor: Result<&RawTensor>,
        batched: bool,
    ) -> Node {
        let (trained, written) = (op.code == Code::Parameter, op.code != Code::Frozen);
        if trained && !self.is_planned() {
            self.parameters = self.parameters.saturating_add(1);
        }
        let mut slot = self.blank(op, &[], if trained { mark::NEEDS_GRADIENT } else { 0 });
        slot.attributes.0[0] = batched.into();
        let mut given = None;
        let outcome = self.claim(1).and_then(|()| {
            let tensor = tensor?;
            let checked = if written { tensor.check_output() } else { tensor.check() };
            let checked = checked.as_ref().map_err(|&error| error)?;
            given = Some(&tensor.desc);
            if written {
                tensor.require_dtype(DType::F32)?;
            }
            self.require_free(checked, written)?;
            slot.tensor = *tensor;
            self.append_leaf(&mut slot, name, batched)?;
            self.index_leaf(checked.start..checked.end, written);
            Ok(())
        });
        self.conclude_slot(outcome, &slot, given)
    }

    #[inline(never)]
    fn append_leaf(&mut self, slot: &mut Slot, name: &'a [u8], batched: bool) -> Result<()> {
        let (id, layout) = (slot.base, &slot.tensor.desc);
        // A largest batch of 1 never shrinks, so it needs no tracking.
        if batched && layout.rank > 0 && layout.shape[0] > 1 {
            (slot.batch_axes, slot.batch_leaf) = (1, id);
        }
        self.place(slot).map(|()| self.set_name(id, name))
    }

    /// A parameter, frozen tensor or state, whole.
    #[inline(never)]
    pub(crate) fn leaf_tensor(&self, id: Id) -> RawTensor {
        self.slot(id).tensor.with(self.full_layout(id))
    }

    /// The tensor of a parameter or a state.
    pub(crate) fn written_tensor(&self, node: Node) -> Result<RawTensor> {
        self.status()?;
        let id = self.resolve(node)?;
        require(self.slot(id).is_written_leaf(), Error::WrongNode).map(|()| self.leaf_tensor(id))
    }

    /// Fails if a run would write memory of `tensor` under another name, or `written` memory is in use.
    fn require_free(&self, tensor: &Checked, written: bool) -> Result<()> {
        let (range, arena) =
            (tensor.start..tensor.end, self.arena.addr()..self.arena.addr() + self.arena_size);
        require(!ranges_meet(&range, &self.storage_range()) && !ranges_meet(&range, &arena), Error::Overlap)?;
        if self.may_meet_leaf(&range, written) {
            for slot in self.slots() {
                if slot.is_written_leaf() || (written && slot.code() == Code::Frozen) {
                    let mut whole = slot.tensor;
                    self.restore_batch(slot, &mut whole.desc);
                    whole.check().as_ref().map_err(|&error| error)?.require_apart(tensor)?;
                }
            }
        }
        Ok(())
    }

    /// Points an input at `tensor`, whose memory must be live in every run until the input is bound anew.
    pub(crate) fn bind(&mut self, input: Node, tensor: &RawTensor) -> Result<()> {
        self.status()?;
        let id = self.resolve(input).or_else(|error| self.fail(error, NO_ID))?;
        let checked = tensor.check();
        let checked = checked.as_ref().or_else(|&error| self.fail(error, id))?;
        self.bind_checked(id, checked).inspect_err(|&error| {
            if let Some(failure) = self.note(error, id) {
                failure.given = Some(tensor.desc);
            }
        })
    }

    fn bind_checked(&mut self, id: Id, checked: &Checked) -> Result<()> {
        self.require_between_runs()?;
        let (slot, given) = (self.slot(id), &checked.tensor.desc);
        require(slot.code() == Code::Input, Error::WrongNode)?;
        let mut expected = slot.tensor.desc;
        self.restore_batch(slot, &mut expected);
        require(given.dtype == expected.dtype, Error::DTypeMismatch)?;
        let mut rows = 0;
        if slot.batch_axes != 0 {
            rows = given.shape[0];
            expected.shape[0] = expected.shape[0].min(rows);
        }
        require(given.same_shape(&expected), Error::ShapeMismatch)?;
        require(checked.len == 0 || given.same_strides(&expected), Error::Strides)?;
        self.require_free(checked, false)?;
        self.release_inputs(Some(id));
        let slot = self.slot_mut(id);
        #[cfg(feature = "gpu")]
        {
            slot.marks = slot.marks & !mark::PINNED | if given.is_pinned() { mark::PINNED } else { 0 };
        }
        slot.tensor.data = checked.tensor.element(given.offset.wrapping_sub(expected.offset));
        slot.leaf_mut().uncovered_rows = (rows as u32).wrapping_add(1);
        Ok(())
    }

    /// Tells a device that the memory of one input, or of all, is the caller's again.
    fn release_inputs(&self, _input: Option<Id>) {
        #[cfg(feature = "gpu")]
        if let Some(backend) = &self.backend {
            backend.release(_input);
        }
    }

    pub(crate) fn unbind_all(&mut self) {
        self.release_inputs(None);
        for slot in self.slots_mut().iter_mut().filter(|slot| slot.code() == Code::Input) {
            slot.leaf_mut().uncovered_rows = 0;
        }
    }
}
