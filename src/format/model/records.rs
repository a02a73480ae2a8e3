//! The messages inside a model file, parsed and checked one at a time.
//!
//! A record holds the fields that every pass needs, and reads the bulky ones from its message on demand.

use super::op;
use super::op::number;
use crate::error::{Error, Result, require};
use crate::format::wire::sink::Sink;
use crate::format::wire::{Repeated, each_of_few, narrow};
use crate::format::{MODEL_ALIGN, TensorType};
use crate::graph::Code;
use crate::graph::op::{Attributes, MAX_INPUTS};
use crate::runtime::persistent::ROLES;
use crate::{DType, Descriptor, Flags, MAX_RANK, OptimizerOptions, Tensor};

/// The most tensors in a model file.
pub const MAX_TENSORS: usize = 4096;
/// The most nodes in a model file. Those that a reverse pass adds are not in it.
pub const MAX_NODES: usize = 8192;
/// The most bytes in a name in a model file, without a NUL.
pub const TENSOR_MODEL_MAX_NAME: usize = 255;
/// The most bytes in a name.
pub const MAX_NAME: usize = TENSOR_MODEL_MAX_NAME;
/// The most reverse passes in a model file. Each takes time in proportion to the graph.
pub(crate) const MAX_PASSES: usize = 64;
/// The most fields, known or not, in a file and in each message in it. With the other limits, they bound
/// the time that finding repeated names takes, whatever the file's size.
pub(crate) const MAX_FIELDS: usize = 16384;
pub(crate) const MAX_INNER_FIELDS: usize = 64;
pub(crate) const MAX_TYPE_BYTES: usize = 255;

/// The fields of `Tensor`.
pub(crate) mod tensor_field {
    pub const NAME: u32 = 1;
    pub const TYPE: u32 = 2;
    pub const FIRST_ROLE: u32 = 3;
    pub const LAST_ROLE: u32 = 5;
    pub const PADDING: u32 = 6;
    pub const DATA: u32 = 7;
}

/// The fields of `Node`.
pub(crate) mod node_field {
    pub const OP: u32 = 1;
    pub const INPUTS: u32 = 2;
    pub const ATTRIBUTES: u32 = 3;
    pub const NAME: u32 = 4;
    pub const OUTPUT: u32 = 5;
    pub const TRAINING: u32 = 6;
    pub const BATCH_AXES: u32 = 7;
    pub const FIXED_BATCH: u32 = 8;
    pub const TYPE: u32 = 9;
    pub const STRIDES: u32 = 10;
    pub const OPTIMIZER: u32 = 11;
}

/// A name that a file can hold, or the empty one. It has no NUL, so that C can spell it.
pub(crate) fn checked_name(name: &[u8]) -> Result<&str> {
    require(name.len() <= MAX_NAME, Error::Overflow)?;
    str::from_utf8(name).ok().filter(|_| name.iter().all(|&byte| byte != 0)).ok_or(Error::Malformed)
}

/// Reads field `number` of `message` into `kind`.
#[inline(never)]
fn read_type(message: &[u8], number: u32, kind: &mut TensorType) -> Result<()> {
    for raw in (Repeated { rest: message, number }) {
        let bytes = raw.bytes()?;
        require(bytes.len() <= MAX_TYPE_BYTES, Error::Overflow)?;
        kind.merge(bytes)?;
    }
    Ok(())
}

/// The layout of a stored tensor. An unknown base is one that a later version added.
pub(crate) fn stored_layout(kind: &TensorType) -> Result<Descriptor> {
    let mut layout = kind.to_descriptor();
    match &mut layout {
        Err(error @ Error::UnknownDType) => *error = Error::NewerFormat,
        Err(error @ Error::Argument) => *error = Error::Malformed,
        _ => {}
    }
    layout
}

#[derive(Default)]
pub(crate) struct TensorRecord<'a> {
    message: &'a [u8],
    pub name: &'a str,
    pub data: &'a [u8],
    /// Each is empty or as long as `data`.
    pub roles: [&'a [u8]; ROLES],
}

impl<'a> TensorRecord<'a> {
    pub fn parse(message: &'a [u8]) -> Result<Self> {
        let mut tensor = Self::default();
        tensor.read(message).map(|()| tensor)
    }

    /// Replaces the record with that of `message`.
    #[inline(never)]
    pub fn read(&mut self, message: &'a [u8]) -> Result<()> {
        use tensor_field::*;
        *self = Self { message, ..Self::default() };
        each_of_few(message, MAX_INNER_FIELDS, &mut |raw| {
            match raw.number {
                NAME => self.name = checked_name(raw.bytes()?)?,
                FIRST_ROLE..=LAST_ROLE => self.roles[(raw.number - FIRST_ROLE) as usize] = raw.bytes()?,
                DATA => self.data = raw.bytes()?,
                _ => {}
            }
            Ok(())
        })
    }

    /// Checks all that `read` does not.
    #[inline(never)]
    pub fn check(&self) -> Result<()> {
        let (layout, data) = (self.layout()?, self.data);
        let fits =
            |role: &&[u8]| role.is_empty() || (role.len() == data.len() && layout.dtype() == DType::F32);
        let is_aligned = data.is_empty() || data.as_ptr().addr().is_multiple_of(MODEL_ALIGN);
        require(!self.name.is_empty(), Error::DuplicateName)?;
        require(
            is_aligned && data.len() == layout.required_bytes() && self.roles.iter().all(fits),
            Error::Malformed,
        )
    }

    #[inline(never)]
    pub fn layout(&self) -> Result<Descriptor> {
        let mut kind = TensorType::default();
        read_type(self.message, tensor_field::TYPE, &mut kind)?;
        stored_layout(&kind)
    }

    pub fn tensor(&self) -> Result<Tensor<'a>> {
        Tensor::wrap(self.data, self.layout()?)
    }
}

#[derive(Clone, Default)]
pub(crate) struct NodeRecord<'a> {
    pub output: bool,
    pub training: bool,
    pub fixed_batch: bool,
    /// Whether it has a type, strides or an optimiser. Most have none, and need no passes for those.
    has_bulk: bool,
    pub op: u32,
    pub batch_axes: u32,
    pub name: &'a str,
    pub inputs: heapless::Vec<u16, MAX_INPUTS, u8>,
    pub attributes: Attributes,
    message: &'a [u8],
}

fn unzigzag(value: u64) -> Result<i32> {
    narrow(value).map(|bits| (bits >> 1) as i32 ^ -(bits as i32 & 1))
}

impl<'a> NodeRecord<'a> {
    /// Replaces the record with that of `message`.
    #[inline(never)]
    pub fn read(&mut self, message: &'a [u8]) -> Result<()> {
        use node_field::*;
        *self = Self { message, ..Self::default() };
        let mut attributes = 0;
        each_of_few(message, MAX_INNER_FIELDS, &mut |raw| {
            match raw.number {
                OP => self.op = raw.uint32()?,
                INPUTS => raw.each_varint(&mut |input| {
                    u16::try_from(input)
                        .ok()
                        .and_then(|input| self.inputs.push(input).ok())
                        .ok_or(Error::Malformed)
                })?,
                ATTRIBUTES => raw.each_varint(&mut |word| {
                    *self.attributes.0.get_mut(attributes).ok_or(Error::Malformed)? = unzigzag(word)?;
                    attributes += 1;
                    Ok(())
                })?,
                NAME => self.name = checked_name(raw.bytes()?)?,
                OUTPUT => self.output = raw.flag()?,
                TRAINING => self.training = raw.flag()?,
                BATCH_AXES => self.batch_axes = raw.uint32()?,
                FIXED_BATCH => self.fixed_batch = raw.flag()?,
                TYPE | STRIDES | OPTIMIZER => self.has_bulk = true,
                _ => {}
            }
            Ok(())
        })
    }

    /// Checks all that `read` does not, even in fields that this op has no use for.
    #[inline(never)]
    pub fn check(&self) -> Result<()> {
        if self.has_bulk {
            self.read_layout(&mut TensorType::default(), &mut heapless::Vec::new())?;
            self.read_optimizer(&mut OptimizerOptions::new(0.0))?;
        }
        require(self.op != 0 && !self.is(Code::Custom), Error::Malformed)?;
        require(op::name(self.op).is_some(), Error::NewerFormat)?;
        require(self.batch_axes & !self.possible_batch_axes() == 0, Error::Malformed)
    }

    /// Loading with a smaller batch shortens these axes, so a parameter must never have one.
    fn possible_batch_axes(&self) -> u32 {
        if self.is(Code::Reshape) || self.is(Code::Broadcast) {
            return (1 << MAX_RANK) - 1;
        }
        (self.is(Code::Input) || self.is(Code::State)).into()
    }

    pub fn is(&self, code: Code) -> bool {
        self.op == code as u32
    }

    pub fn is_forward(&self) -> bool {
        self.op < number::BACKWARD
    }

    pub fn is_optimizer(&self) -> bool {
        (number::SGD..=number::ADAMW).contains(&self.op)
    }

    pub fn takes_tensor(&self) -> bool {
        self.is(Code::Parameter) || self.is(Code::Frozen) || self.is(Code::State)
    }

    fn read_layout(&self, kind: &mut TensorType, strides: &mut heapless::Vec<isize, MAX_RANK>) -> Result<()> {
        read_type(self.message, node_field::TYPE, kind)?;
        for raw in (Repeated { rest: self.message, number: node_field::STRIDES }) {
            raw.each_varint(&mut |stride| {
                strides.push(unzigzag(stride)? as isize).map_err(|_| Error::Malformed)
            })?;
        }
        Ok(())
    }

    /// The layout of an input.
    #[inline(never)]
    pub fn layout(&self) -> Result<Descriptor> {
        let (mut kind, mut strides) = (TensorType::default(), heapless::Vec::new());
        self.read_layout(&mut kind, &mut strides)?;
        let dense = stored_layout(&kind);
        let dense = dense.as_ref().map_err(|&error| error)?;
        let strides = (!strides.is_empty()).then_some(strides.as_slice());
        Descriptor::with_layout(dense.dtype(), dense.shape(), strides, Flags::NONE)
    }

    /// Reads the settings of an optimiser.
    #[inline(never)]
    pub fn read_optimizer(&self, options: &mut OptimizerOptions) -> Result<()> {
        *options = ZERO_OPTIONS;
        for raw in (Repeated { rest: self.message, number: node_field::OPTIMIZER }) {
            read_optimizer(raw.bytes()?, options)?;
        }
        Ok(())
    }
}

/// Walks the nodes of a validated file. It decodes each in place, where an iterator would copy it.
#[derive(Clone)]
pub(crate) struct Nodes<'a> {
    pub node: NodeRecord<'a>,
    /// The message of the latest tensor that a node took.
    pub tensor: &'a [u8],
    nodes: Repeated<'a>,
    tensors: Repeated<'a>,
}

impl<'a> Nodes<'a> {
    pub fn new(nodes: Repeated<'a>, tensors: Repeated<'a>) -> Self {
        Self { node: NodeRecord::default(), tensor: &[], nodes, tensors }
    }

    /// Moves to the next node, and returns whether there is one.
    #[inline(never)]
    pub fn advance(&mut self) -> bool {
        let found = self.nodes.next_bytes().is_some_and(|message| self.node.read(message).is_ok());
        if found && self.node.takes_tensor() {
            self.tensor = self.tensors.next_bytes().unwrap_or_default();
        }
        found
    }

    /// What `pick` makes of each node, if anything.
    pub fn filter_map<T>(
        mut self,
        mut pick: impl FnMut(&NodeRecord<'a>) -> Option<T> + Clone,
    ) -> impl Iterator<Item = T> + Clone {
        core::iter::from_fn(move || {
            loop {
                if let Some(item) = pick(self.advance().then_some(&self.node)?) {
                    return Some(item);
                }
            }
        })
    }
}

/// Protobuf's defaults.
const ZERO_OPTIONS: OptimizerOptions = OptimizerOptions {
    beta1: 0.0,
    beta2: 0.0,
    epsilon: 0.0,
    accumulation_steps: 0,
    ..OptimizerOptions::new(0.0)
};
const ACCUMULATION_STEPS: u32 = 8;
const GUARD_GRADIENTS: u32 = 9;

/// Fields 1 to 7 of `Optimizer`.
fn floats(options: &mut OptimizerOptions) -> [&mut f32; 7] {
    let OptimizerOptions {
        learning_rate,
        momentum,
        beta1,
        beta2,
        epsilon,
        weight_decay,
        max_gradient_norm,
        ..
    } = options;
    [learning_rate, momentum, beta1, beta2, epsilon, weight_decay, max_gradient_norm]
}

fn read_optimizer(message: &[u8], options: &mut OptimizerOptions) -> Result<()> {
    each_of_few(message, MAX_INNER_FIELDS, &mut |raw| {
        match raw.number {
            ACCUMULATION_STEPS => options.accumulation_steps = raw.uint32()?,
            GUARD_GRADIENTS => options.guard_gradients = raw.flag()?,
            number => {
                if let Some(value) = floats(options).get_mut(number as usize - 1) {
                    **value = f32::from_bits(raw.fixed32()?);
                }
            }
        }
        Ok(())
    })
}

pub(crate) fn write_optimizer(sink: &mut Sink, mut options: OptimizerOptions) {
    for (number, value) in (1..).zip(floats(&mut options)).filter(|(_, value)| value.to_bits() != 0) {
        sink.fixed32(number, value.to_bits());
    }
    sink.uint32(ACCUMULATION_STEPS, options.accumulation_steps);
    sink.uint32(GUARD_GRADIENTS, options.guard_gradients.into());
}
