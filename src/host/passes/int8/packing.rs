//! A repacked layer, and the nodes that stand for it.

use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, size_word};
use crate::host::model::{HostModel, HostNode, spelled};
use crate::host::{Array, FileError};
use crate::kernel::int8::packed::PackedKernel;
use crate::ops::reshape::RESHAPE;
use crate::{DType, Descriptor, Result};
use std::vec;
use std::vec::Vec;

pub(crate) struct Packing {
    /// From [`packed_op!`].
    pub op: &'static Definition,
    /// The job's constants.
    pub constants: Vec<u8>,
    pub scratch_bytes: usize,
    pub overlap: Overlap,
}

/// How a kernel's result may share memory with an input that nothing reads afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overlap {
    Apart,
    /// The two may start at one address.
    InPlace,
    /// The result may start this many bytes before the input, or more.
    Lead(usize),
}

/// The op of a `PackedKernel`.
macro_rules! packed_op {
    ($kernel:expr) => {{
        static OP: $crate::graph::op::Definition = $crate::host::passes::int8::packing::definition(|call| {
            $crate::host::passes::int8::packing::prepare(call, &$kernel)
        });
        &OP
    }};
}
pub(crate) use packed_op;

/// The first attribute of this and of a packed op is its size.
static SCRATCH: Definition = Definition { arity: [0, 0], shape: bytes, ..Definition::new(Code::Scratch) };

fn bytes(_: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    Descriptor::new(DType::I8, &[attributes.0[0] as usize])
}

pub(crate) const fn definition(prepare: fn(&Call) -> Result<()>) -> Definition {
    Definition { arity: [3, 4], shape: bytes, prepare: Some(prepare), ..Definition::new(Code::Packed) }
}

pub(crate) fn prepare(call: &Call, kernel: &PackedKernel) -> Result<()> {
    let kernel = if call.inputs.len() == 4 { &kernel.with_residual } else { &kernel.plain };
    call.steps.emit(kernel.with(&()), &[&[call.out], call.inputs].concat(), &[])
}

impl Overlap {
    /// That of a packed node with its first operand.
    pub fn of(attributes: &Attributes) -> Self {
        match attributes.0[1] {
            -2 => Self::InPlace,
            lead => usize::try_from(lead).map_or(Self::Apart, Self::Lead),
        }
    }

    fn word(self) -> i32 {
        match self {
            Self::Apart => -1,
            Self::InPlace => -2,
            Self::Lead(bytes) => size_word(bytes),
        }
    }
}

impl Packing {
    /// Makes node `result` this packing of node `layer`.
    pub(super) fn replace(
        self,
        model: &mut HostModel,
        [layer, result]: [usize; 2],
        residual: Option<usize>,
    ) -> core::result::Result<(), FileError> {
        let (x, weight) = (model.nodes[layer].operands[0], model.nodes[layer].operands[1]);
        let mut constants = Array::zeros(DType::I32, &[self.constants.len().div_ceil(size_of::<i32>())])?;
        constants.as_bytes_mut()[..self.constants.len()].copy_from_slice(&self.constants);
        let constants = model.push(HostNode::frozen(model.base_of(weight).name.clone(), constants));
        let scratch =
            model.push(HostNode::new(&SCRATCH, Vec::new(), Attributes::new([size_word(self.scratch_bytes)])));
        let layout = model.nodes[result].layout;
        let operands = [x, constants, scratch].into_iter().chain(residual).collect();
        let attributes = Attributes::new([size_word(layout.len()), self.overlap.word()]);
        let packed = model.push(HostNode::new(self.op, operands, attributes));
        let node = &mut model.nodes[result];
        (node.op, node.operands) = (&RESHAPE, vec![packed]);
        node.attributes = spelled(layout.shape());
        Ok(())
    }
}
