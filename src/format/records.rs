//! The messages inside a model file, parsed and checked one at a time.

use super::op::{self, number};
use super::sink::Sink;
use super::wire::{Entry, each_of_few, narrow};
use super::{MODEL_ALIGN, TensorType};
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, MAX_INPUTS};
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
pub(super) const MAX_PASSES: usize = 64;
/// The most fields, known or not, in a file and in each message in it. With the other limits, they bound
/// the time that finding repeated names takes, whatever the file's size.
pub(super) const MAX_FIELDS: usize = 16384;
pub(super) const MAX_INNER_FIELDS: usize = 64;
const MAX_TYPE_BYTES: usize = 255;

/// What an optimiser can keep for a parameter: two moments and a sum of gradients.
pub(super) const ROLES: usize = 3;

/// The fields of `Tensor`.
pub(super) mod tensor_field {
    pub const NAME: u32 = 1;
    pub const TYPE: u32 = 2;
    pub const FIRST_ROLE: u32 = 3;
    pub const LAST_ROLE: u32 = 5;
    pub const PADDING: u32 = 6;
    pub const DATA: u32 = 7;
}

/// The fields of `Node`.
pub(super) mod node_field {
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
pub(super) fn checked_name(name: &[u8]) -> Result<&str> {
    require(name.len() <= MAX_NAME, Error::Overflow)?;
    str::from_utf8(name).ok().filter(|_| name.iter().all(|&byte| byte != 0)).ok_or(Error::Malformed)
}

fn type_bytes<'a>(entry: &Entry<'a>) -> Result<&'a [u8]> {
    let bytes = entry.bytes()?;
    require(bytes.len() <= MAX_TYPE_BYTES, Error::Overflow).map(|()| bytes)
}

/// The layout of a stored tensor. An unknown base is one that a later version added.
pub(super) fn stored_layout(kind: &TensorType) -> Result<Descriptor> {
    kind.to_descriptor().map_err(|error| match error {
        Error::UnknownDType => Error::NewerFormat,
        Error::Argument => Error::Malformed,
        _ => error,
    })
}

pub(super) struct TensorRecord<'a> {
    pub name: &'a str,
    pub layout: Descriptor,
    pub data: &'a [u8],
    /// Each is empty or as long as `data`.
    pub roles: [&'a [u8]; ROLES],
}

impl<'a> TensorRecord<'a> {
    pub fn parse(entry: &Entry<'a>) -> Result<Self> {
        use tensor_field::*;
        let (mut name, mut kind, mut data, mut roles) =
            ("", TensorType::default(), &[][..], [&[][..]; ROLES]);
        each_of_few(entry.bytes()?, MAX_INNER_FIELDS, &mut |entry| {
            match entry.number {
                NAME => name = checked_name(entry.bytes()?)?,
                TYPE => kind = kind.merge_from(type_bytes(entry)?)?,
                FIRST_ROLE..=LAST_ROLE => roles[(entry.number - FIRST_ROLE) as usize] = entry.bytes()?,
                DATA => data = entry.bytes()?,
                _ => {}
            }
            Ok(())
        })?;
        let layout = stored_layout(&kind)?;
        let fits =
            |role: &&[u8]| role.is_empty() || (role.len() == data.len() && layout.dtype() == DType::F32);
        let is_aligned = data.is_empty() || data.as_ptr().addr().is_multiple_of(MODEL_ALIGN);
        require(!name.is_empty(), Error::DuplicateName)?;
        require(
            is_aligned && data.len() == layout.required_bytes() && roles.iter().all(fits),
            Error::Malformed,
        )?;
        Ok(Self { name, layout, data, roles })
    }

    pub fn tensor(&self) -> Result<Tensor<'a>> {
        Tensor::wrap(self.data, self.layout)
    }
}

pub(super) struct NodeRecord<'a> {
    pub op: u32,
    pub inputs: heapless::Vec<u16, MAX_INPUTS>,
    pub attributes: Attributes,
    pub name: &'a str,
    pub output: bool,
    pub training: bool,
    pub batch_axes: u32,
    pub fixed_batch: bool,
    kind: TensorType,
    strides: heapless::Vec<isize, MAX_RANK>,
    pub optimizer: OptimizerOptions,
}

fn unzigzag(value: u64) -> Result<i32> {
    narrow(value).map(|bits| (bits >> 1) as i32 ^ -(bits as i32 & 1))
}

impl<'a> NodeRecord<'a> {
    pub fn parse(entry: &Entry<'a>) -> Result<Self> {
        use node_field::*;
        let mut node = Self {
            op: 0,
            inputs: heapless::Vec::new(),
            attributes: Attributes::NONE,
            name: "",
            output: false,
            training: false,
            batch_axes: 0,
            fixed_batch: false,
            kind: TensorType::default(),
            strides: heapless::Vec::new(),
            optimizer: ZERO_OPTIONS,
        };
        let mut attributes = 0;
        each_of_few(entry.bytes()?, MAX_INNER_FIELDS, &mut |entry| {
            match entry.number {
                OP => node.op = entry.uint32()?,
                INPUTS => entry.each_varint(&mut |input| {
                    u16::try_from(input)
                        .ok()
                        .and_then(|input| node.inputs.push(input).ok())
                        .ok_or(Error::Malformed)
                })?,
                ATTRIBUTES => entry.each_varint(&mut |word| {
                    *node.attributes.0.get_mut(attributes).ok_or(Error::Malformed)? = unzigzag(word)?;
                    attributes += 1;
                    Ok(())
                })?,
                NAME => node.name = checked_name(entry.bytes()?)?,
                OUTPUT => node.output = entry.flag()?,
                TRAINING => node.training = entry.flag()?,
                BATCH_AXES => node.batch_axes = entry.uint32()?,
                FIXED_BATCH => node.fixed_batch = entry.flag()?,
                TYPE => node.kind = node.kind.merge_from(type_bytes(entry)?)?,
                STRIDES => entry.each_varint(&mut |stride| {
                    node.strides.push(unzigzag(stride)? as isize).map_err(|_| Error::Malformed)
                })?,
                OPTIMIZER => read_optimizer(entry.bytes()?, &mut node.optimizer)?,
                _ => {}
            }
            Ok(())
        })?;
        require(node.op != 0 && !node.is(Code::Custom), Error::Malformed)?;
        require(op::name(node.op).is_some(), Error::NewerFormat)?;
        require(node.batch_axes & !node.possible_batch_axes() == 0, Error::Malformed)?;
        Ok(node)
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

    /// The layout of an input.
    pub fn layout(&self) -> Result<Descriptor> {
        let dense = stored_layout(&self.kind)?;
        let strides = (!self.strides.is_empty()).then_some(self.strides.as_slice());
        Descriptor::with_layout(dense.dtype(), dense.shape(), strides, Flags::NONE)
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
    each_of_few(message, MAX_INNER_FIELDS, &mut |entry| {
        match entry.number {
            ACCUMULATION_STEPS => options.accumulation_steps = entry.uint32()?,
            GUARD_GRADIENTS => options.guard_gradients = entry.flag()?,
            number => {
                if let Some(value) = floats(options).get_mut(number as usize - 1) {
                    **value = f32::from_bits(entry.fixed32()?);
                }
            }
        }
        Ok(())
    })
}

pub(super) fn write_optimizer(sink: &mut Sink, mut options: OptimizerOptions) {
    for (number, value) in (1..).zip(floats(&mut options)).filter(|(_, value)| value.to_bits() != 0) {
        sink.fixed32(number, value.to_bits());
    }
    sink.uint32(ACCUMULATION_STEPS, options.accumulation_steps);
    sink.uint32(GUARD_GRADIENTS, options.guard_gradients.into());
}
