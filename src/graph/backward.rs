//! The reverse pass. It appends ordinary nodes, so a back end implements kernels and nothing else.

use super::builtin::{ADD_GRADIENTS, END, SEED, SUM_TO_SHAPE};
use super::node::{Id, MaybeId, NO_ID, Node, ReversePass, Slot, mark};
use super::op::{Attributes, Definition, MAX_INPUTS, Storage};
use super::{Code, Phase, RawGraph};
use crate::Descriptor;
use crate::error::{Error, Result, require};

/// What a gradient rule sees: one forward node, and the gradient of its result.
pub(crate) struct Backward<'g, 'a> {
    pub(super) graph: &'g mut RawGraph<'a>,
    /// The forward node.
    pub result: Id,
    /// The gradient of `result`.
    pub gradient: Id,
    /// The first failure. After one, `emit` appends nothing.
    pub(super) status: Result<()>,
}

impl<'a> Backward<'_, 'a> {
    /// An operand of the forward node.
    #[inline(never)]
    pub fn input(&self, position: usize) -> Id {
        self.graph.slot(self.result).operands[position % MAX_INPUTS]
    }

    pub fn inputs(&self) -> &[Id] {
        self.graph.slot(self.result).inputs()
    }

    /// The forward node's attributes.
    pub fn attributes(&self) -> Attributes {
        self.graph.slot(self.result).attributes
    }

    #[inline(never)]
    pub fn layout(&self, id: Id) -> &Descriptor {
        &self.graph.slot(id).tensor.desc
    }

    pub fn code(&self, id: Id) -> Code {
        self.graph.slot(id).code()
    }

    /// The forward node's op.
    pub fn op(&self) -> &'static Definition {
        self.graph.slot(self.result).op
    }

    /// Whether a gradient flows on from an operand of the forward node.
    pub fn needs_gradient(&self, position: usize) -> bool {
        self.graph.slot(self.input(position)).has(mark::NEEDS_GRADIENT)
    }

    /// The last node so far with this code, for a rule whose operands share one.
    pub fn latest(&self, code: Code) -> Id {
        self.graph.slots().iter().rposition(|slot| slot.code() == code).map_or(self.gradient, |id| id as Id)
    }

    /// Appends a node with the forward node's attributes, and the shape and batch axes of `like`.
    #[inline(never)]
    pub fn emit(&mut self, op: &'static Definition, inputs: &[Id], like: Id) -> Id {
        self.emit_with(op, inputs, &self.attributes(), like)
    }

    /// As `emit`, with other attributes. A view op here broadcasts its operand.
    pub fn emit_with(
        &mut self,
        op: &'static Definition,
        inputs: &[Id],
        attributes: &Attributes,
        like: Id,
    ) -> Id {
        let mut slot = self.derived(op, inputs);
        let like = self.graph.slot(like);
        (slot.attributes, slot.batch_axes, slot.batch_leaf) = (*attributes, like.batch_axes, like.batch_leaf);
        (slot.tensor.desc.rank, slot.tensor.desc.shape) = (like.tensor.desc.rank, like.tensor.desc.shape);
        self.attempt(&mut slot, RawGraph::place)
    }

    /// Appends a node of this shape, or a view with this layout. Its batch axes are those of `like` among `axes`.
    pub fn emit_laid_out(
        &mut self,
        op: &'static Definition,
        inputs: &[Id],
        attributes: &Attributes,
        layout: &Descriptor,
        (like, axes): (Id, u8),
    ) -> Id {
        let (mut slot, like) = (self.derived(op, inputs), self.graph.slot(like));
        (slot.batch_axes, slot.batch_leaf) = (like.batch_axes & axes, like.batch_leaf);
        (slot.attributes, slot.tensor.desc) = (*attributes, *layout);
        self.attempt(&mut slot, RawGraph::place)
    }

    /// Appends a view of `source`, repeated to the shape of `like`.
    pub fn emit_broadcast(&mut self, op: &'static Definition, source: Id, like: Id) -> Id {
        let id = self.emit(op, &[source], like);
        if self.status.is_ok() {
            let view = self.layout(source).broadcast(self.layout(like).shape());
            self.status = self.graph.slot_mut(id).tensor.desc.adopt(&view);
        }
        id
    }

    /// Appends a node whose op's shape rule gives its layout, such as a view of the gradient.
    pub fn emit_inferred(&mut self, op: &'static Definition, inputs: &[Id], attributes: &Attributes) -> Id {
        let mut slot = self.derived(op, inputs);
        slot.attributes = *attributes;
        self.attempt(&mut slot, RawGraph::append)
    }

    /// Fails the pass, with an error that names the forward node.
    pub fn refuse(&mut self, why: &'static str) -> Id {
        if self.status.is_ok() {
            self.status = Err(Error::NoGradient);
            if let Some(failure) = self.graph.note(Error::NoGradient, self.result) {
                failure.subject = why;
            }
            self.graph.phase = Phase::Stuck;
        }
        self.gradient
    }

    /// A scalar node of this pass, not yet appended.
    #[inline(always)]
    pub(super) fn derived(&self, op: &'static Definition, inputs: &[Id]) -> Slot {
        self.graph.blank(op, inputs, mark::DERIVED)
    }

    #[inline(never)]
    pub(super) fn attempt(
        &mut self,
        slot: &mut Slot,
        append: fn(&mut RawGraph<'a>, &mut Slot) -> Result<()>,
    ) -> Id {
        self.status = self.status.and_then(|()| append(self.graph, slot));
        if self.status.is_ok() { self.graph.last_id() } else { self.gradient }
    }

    /// Adds one use's share to the gradient of `target`.
    fn contribute(&mut self, target: Id, mut share: Id) {
        if !self.layout(share).same_shape(self.layout(target)) {
            share = self.emit(&SUM_TO_SHAPE, &[share], target);
        }
        if let Some(earlier) = self.gradient_of(target) {
            share = self.emit(&ADD_GRADIENTS, &[earlier, share], target);
        }
        self.set_gradient(target, share);
    }

    pub(super) fn gradient_of(&self, id: Id) -> Option<Id> {
        self.graph.gradients().get(id.into()).get()
    }

    fn set_gradient(&mut self, id: Id, gradient: Id) {
        self.graph.gradients().set(id.into(), MaybeId::some(gradient));
        let slot = self.graph.slot_mut(id);
        if slot.is_leaf() {
            slot.leaf_mut().gradient = MaybeId::some(gradient);
        }
    }

    /// Starts from a gradient of 1.
    pub(super) fn seed(&mut self) -> Result<()> {
        require(self.layout(self.result).len() == 1, Error::ShapeMismatch)?;
        let seed = self.emit(&SEED, &[self.result], self.result);
        self.set_gradient(self.result, seed);
        Ok(())
    }

    /// Starts from a view of the caller's gradient, so that every gradient is a node of its pass. The output
    /// is an operand too: gradient kernels rely on their forward ops' checks, so those must run first.
    fn seed_with(&mut self, gradient: Node) -> Result<()> {
        static ALIAS: Definition =
            Definition { storage: Storage::View, ..Definition::new(Code::StopGradient) };
        let id = self.graph.resolve(gradient)?;
        let (result, given) = (self.graph.slot(self.result), self.graph.slot(id));
        require(given.op.storage != Storage::Nothing, Error::WrongNode)?;
        super::op::same_f32(&[&result.tensor.desc, &given.tensor.desc], &Attributes::NONE)?;
        let mut alias = self.derived(&ALIAS, &[id, self.result]);
        if given.batch_axes != result.batch_axes {
            alias.marks |= mark::FULL_BATCH;
        }
        let seed = self.attempt(&mut alias, RawGraph::append);
        self.set_gradient(self.result, seed);
        Ok(())
    }

    /// Visits the forward nodes from the last to the first. Calls `finished` on each leaf as soon as its
    /// gradient is whole and nothing later reads its value.
    pub(super) fn sweep(&mut self, mut finished: impl FnMut(&mut Self, Id)) {
        for id in (0..=self.result).rev() {
            let slot = self.graph.slot(id);
            let (op, inputs) = (slot.op, slot.operands);
            let inputs = &inputs[..slot.inputs().len().min(MAX_INPUTS)];
            if let Some(rule) = op.gradient
                && let Some(gradient) = self.gradient_of(id)
            {
                (self.result, self.gradient) = (id, gradient);
                for (position, (&input, &nodes)) in inputs.iter().zip(&op.gradient_nodes).enumerate() {
                    if nodes > 0 && self.graph.slot(input).has(mark::NEEDS_GRADIENT) {
                        let share = rule(self, position);
                        self.contribute(input, share);
                    }
                }
            }
            for &input in inputs {
                let slot = self.graph.slot(input);
                if slot.is_leaf() && slot.leaf().first_user == MaybeId::some(id) {
                    finished(self, input);
                }
            }
        }
    }

    /// Appends the entry that runs the pass.
    pub(super) fn end(&mut self, output: Id, pass: ReversePass) -> Result<Id> {
        let mut end = self.derived(&END, &[output]);
        end.attributes = pass.words();
        let entry = self.attempt(&mut end, RawGraph::place);
        self.status.map(|()| entry)
    }
}

impl<'a> RawGraph<'a> {
    pub fn backward(&mut self, output: Node, output_gradient: Option<Node>, training: bool) -> Node {
        let first = self.next_id();
        let outcome = self.begin_pass(output, 0).and_then(|mut pass| {
            match output_gradient {
                Some(gradient) => pass.seed_with(gradient),
                None => pass.seed(),
            }?;
            pass.sweep(|_, _| {});
            pass.end(output.id(), ReversePass { first, training, optimizes: false })
        });
        self.conclude_pass(outcome, output)
    }

    pub fn gradient(&mut self, leaf: Node) -> Node {
        let id = self.resolve(leaf);
        let outcome = self.claim(0).and(id).and_then(|id| {
            let slot = self.slot(id);
            require(slot.is_leaf(), Error::WrongNode)?;
            let gradient = slot.leaf().gradient.get().ok_or(Error::NoGradient)?;
            self.slot_mut(gradient).marks |= mark::OUTPUT;
            let leaf = self.slot_mut(id).leaf_mut();
            if leaf.asked[0] != leaf.gradient {
                leaf.asked = [leaf.gradient, leaf.asked[0]];
            }
            Ok(gradient)
        });
        self.conclude(outcome, Code::End, id.unwrap_or(NO_ID), false)
    }

    /// Claims the slots of a pass, and `extra` more for what follows it. The caller then seeds it.
    #[inline(always)]
    pub(super) fn begin_pass(&mut self, output: Node, extra: u32) -> Result<Backward<'_, 'a>> {
        // The seed and the end.
        self.claim(self.gradient_demand.saturating_add(extra + 2))?;
        let result = self.resolve(output)?;
        require(output.needs_gradient(), Error::NoGradient)?;
        self.slot_mut(result).marks |= mark::OUTPUT;
        self.gradients().fill(MaybeId::NONE);
        for slot in self.slots_mut().iter_mut().filter(|slot| slot.is_leaf()) {
            slot.leaf_mut().gradient = MaybeId::NONE;
        }
        Ok(Backward { graph: self, result, gradient: result, status: Ok(()) })
    }

    pub(super) fn conclude_pass(&mut self, outcome: Result<Id>, output: Node) -> Node {
        self.conclude(outcome, Code::End, self.resolve(output).unwrap_or(NO_ID), false)
    }
}
