//! What the converters do alike to constants, which fold, and to nodes.

use super::constant::Constant;
use super::importer::Importer;
use crate::graph::op::{Attributes, Definition, Named};
use crate::host::Array;
use crate::host::error::{Result, malformed, too_large, unsupported};
use crate::host::model::spelled;
use crate::layout::broadcast_shape;
use crate::ops::Comparison;
use crate::ops::attributes::{Scalar, Slice};
use crate::ops::binary::SCALAR;
use crate::ops::reshape::BROADCAST;
use crate::ops::views::SLICE;
use crate::{DType, Descriptor, MAX_RANK, ops};
use std::format;
use std::hash::Hash;
use std::vec::Vec;

#[derive(Clone)]
pub(super) enum Value {
    Constant(Constant),
    Node(usize),
}

impl From<usize> for Value {
    fn from(id: usize) -> Self {
        Self::Node(id)
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}

impl Value {
    pub fn constant(&self) -> Option<&Constant> {
        match self {
            Self::Constant(constant) => Some(constant),
            Self::Node(_) => None,
        }
    }

    pub fn id(&self) -> Option<usize> {
        match *self {
            Self::Constant(_) => None,
            Self::Node(id) => Some(id),
        }
    }
}

/// An axis among `rank`, which counts from the end if it is negative.
pub(super) fn axis(axis: i64, rank: usize) -> Result<usize> {
    let counted = if axis < 0 { axis + rank as i64 } else { axis };
    let found = usize::try_from(counted).ok().filter(|&counted| counted < rank);
    found.ok_or_else(|| malformed(format!("there is no axis {axis} among {rank}")))
}

/// A bit for each of these axes.
pub(super) fn axis_mask(axes: &[i64], rank: usize) -> Result<usize> {
    require_rank(rank)?;
    axes.iter().try_fold(0, |mask, &listed| Ok(mask | 1 << axis(listed, rank)?))
}

pub(super) fn length(length: i64) -> Result<usize> {
    match i32::try_from(length) {
        Ok(0..) => Ok(length as usize),
        _ if length < 0 => Err(malformed(format!("{length} is not a length"))),
        _ => Err(too_large(format!("the length {length} is over the limit of {}", i32::MAX))),
    }
}

pub(super) fn require_rank(rank: usize) -> Result<()> {
    if rank > MAX_RANK { Err(unsupported(format!("more than {MAX_RANK} axes"))) } else { Ok(()) }
}

/// The number of elements. One that overflows is more than any tensor has.
pub(super) fn count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, &length| count.saturating_mul(length))
}

impl Importer<'_> {
    pub fn layout(&self, value: &Value) -> Descriptor {
        match value {
            Value::Constant(constant) => constant.layout,
            Value::Node(id) => self.builder.node(*id).layout,
        }
    }

    pub fn shape(&self, value: &Value) -> Vec<usize> {
        self.layout(value).shape().into()
    }

    pub fn dtype(&self, value: &Value) -> DType {
        self.layout(value).dtype()
    }

    /// The value of a node that is one number.
    pub fn scalar_value(&self, node: usize) -> Option<f32> {
        let node = self.builder.node(node);
        (node.code() == SCALAR.code).then(|| Scalar::of(&node.attributes).value)
    }

    /// Notes that the model computes with a constant, which may be a length if it holds integers.
    pub fn note_use(&mut self, constant: &Constant) -> Result<()> {
        if constant.layout.dtype().is_integer() {
            let integers = self.budget.integers(&constant.core())?;
            integers.hash(self.lengths.get_or_insert_default());
        }
        Ok(())
    }

    /// A node that broadcasts to the value: for a constant, its core.
    fn core_node(&mut self, value: &Value) -> Result<usize> {
        let core = match value {
            Value::Constant(constant) => constant.core(),
            Value::Node(id) => return Ok(*id),
        };
        if let Some(node) = core.node.get() {
            return Ok(node);
        }
        if core.layout.is_empty() {
            return Err(unsupported("empty tensors"));
        }
        self.note_use(&core)?;
        let (tensor, dtype) = (core.tensor()?, core.layout.dtype());
        let node = if tensor.shape().is_empty() && dtype == DType::F32 {
            self.builder.number(tensor.get(&[])?)?
        } else {
            let name = self.builder.names.keep(&core.name, "constant");
            let copy = |frozen: &mut Array| Ok(ops::copy(tensor, &mut frozen.view_mut())?);
            match core.whole() {
                Some(array) => self.builder.shared_constant(name, array)?,
                None => self.builder.constant(name, dtype, tensor.shape(), copy)?,
            }
        };
        core.node.set(Some(node));
        Ok(node)
    }

    pub fn node(&mut self, value: &Value) -> Result<usize> {
        let core = self.core_node(value)?;
        self.builder.broadcast(core, &self.shape(value))
    }

    /// The f32 node of floats or bools.
    pub fn float(&mut self, value: &Value) -> Result<usize> {
        match self.dtype(value) {
            DType::F32 | DType::Bool => self.converted(value),
            dtype => Err(unsupported(format!("on {dtype}"))),
        }
    }

    /// The f32 node of any value.
    pub fn converted(&mut self, value: &Value) -> Result<usize> {
        match value {
            Value::Node(id) => self.builder.floats(*id),
            Value::Constant(constant) => {
                let floats = self.cast_constant(constant, DType::F32)?;
                self.node(&floats.into())
            }
        }
    }

    /// An f32 result that holds elements of `source`, as bools if those are.
    pub fn typed_like(&mut self, result: usize, source: &Value) -> Result<Value> {
        match self.dtype(source) {
            DType::Bool => self.builder.compare_with(result, Comparison::NotEqual, 0.0).map(Value::from),
            _ => Ok(result.into()),
        }
    }

    pub fn cast_constant(&mut self, constant: &Constant, dtype: DType) -> Result<Constant> {
        if constant.layout.dtype() == dtype {
            return Ok(constant.clone());
        }
        if !dtype.is_integer() {
            self.note_use(constant)?;
        }
        let core = Constant::from(self.budget.cast(&constant.core(), dtype)?).named(&constant.name);
        Ok(core.with_layout(core.layout.broadcast(constant.layout.shape())?))
    }

    fn common_shape(&self, values: &[Value]) -> Result<Vec<usize>> {
        let layouts: Vec<Descriptor> = values.iter().map(|value| self.layout(value)).collect();
        let common = broadcast_shape(&layouts[0], &layouts.iter().collect::<Vec<_>>()).map_err(|_| {
            let shapes: Vec<_> = layouts.iter().map(Descriptor::shape).collect();
            malformed(format!("the shapes {shapes:?} do not broadcast"))
        })?;
        Ok(common.shape().into())
    }

    /// An element-wise function of at most three values, if all are constants.
    pub fn fold(
        &mut self,
        values: &[Value],
        dtype: DType,
        function: impl Fn([f64; 3]) -> f64,
    ) -> Result<Option<Value>> {
        let cores =
            values.iter().map(|value| Some(value.constant()?.core().into())).collect::<Option<Vec<_>>>();
        let Some(cores) = cores else { return Ok(None) };
        let (shape, core_shape) = (self.common_shape(values)?, self.common_shape(&cores)?);
        let mut operands = Vec::new();
        for core in cores.iter().filter_map(Value::constant) {
            operands.push(self.budget.numbers(&core.with_layout(core.layout.broadcast(&core_shape)?))?);
        }
        let element =
            |index| function([0, 1, 2].map(|at| operands.get(at).map_or(0.0, |all: &Vec<f64>| all[index])));
        let result = self.budget.tabulate(dtype, &core_shape, element)?;
        Ok(Some(result.with_layout(result.layout.broadcast(&shape)?).into()))
    }

    /// Applies an op that is a view. A graph has no empty values, so such a result is a constant.
    pub fn view(&mut self, value: &Value, op: &'static Definition, attributes: Attributes) -> Result<Value> {
        let from = self.layout(value);
        let layout = (op.shape)(&[&from], &attributes)
            .map_err(|error| malformed(format!("{error}, given the shape {:?}", from.shape())))?;
        Ok(match *value {
            _ if layout.is_empty() => Constant::from(Array::zeros(self.dtype(value), layout.shape())?).into(),
            Value::Constant(ref constant) => constant.with_layout(layout).into(),
            Value::Node(id) => self.builder.push(op, &[id], attributes)?.into(),
        })
    }

    /// Python's `start:stop:step`.
    pub fn slice(&mut self, value: &Value, axis: usize, [start, stop, step]: [isize; 3]) -> Result<Value> {
        if [start, stop, step] == [0, self.shape(value)[axis] as isize, 1] {
            return Ok(value.clone());
        }
        self.view(value, &SLICE, Slice { axis: axis as i32, start, stop, step }.words())
    }

    pub fn expand(&mut self, value: &Value, shape: &[usize]) -> Result<Value> {
        require_rank(shape.len())?;
        if self.shape(value) == shape {
            return Ok(value.clone());
        }
        self.view(value, &BROADCAST, spelled(shape))
    }

    pub fn permute(&mut self, value: &Value, axes: &[i32]) -> Result<Value> {
        Ok(match *value {
            Value::Constant(ref constant) => constant.with_layout(constant.layout.permute(axes)?).into(),
            Value::Node(id) => self.builder.permute(id, axes)?.into(),
        })
    }

    pub fn reshape(&mut self, value: &Value, shape: &[usize]) -> Result<Value> {
        require_rank(shape.len())?;
        let from = self.layout(value);
        if count(shape) != from.len() {
            return Err(malformed(format!("the shape {:?} cannot become {shape:?}", from.shape())));
        }
        let checked = |&wanted: &usize| Ok(length(wanted.try_into().unwrap_or(i64::MAX))? as isize);
        let lengths: Vec<isize> = shape.iter().map(checked).collect::<Result<_>>()?;
        Ok(match *value {
            Value::Constant(ref constant) => match constant.layout.reshape(&lengths) {
                Ok(layout) => constant.with_layout(layout).into(),
                Err(_) => {
                    let mut dense = self.budget.zeros(from.dtype(), shape)?;
                    ops::reshape_copy(constant.tensor()?, &mut dense.view_mut())?;
                    Constant::from(dense).named(&constant.name).into()
                }
            },
            Value::Node(id) => self.builder.reshape(id, shape)?.into(),
        })
    }

    /// Joins at least one part.
    pub fn concat(&mut self, parts: &[Value], axis: usize) -> Result<Value> {
        let (dtype, mut shape) = (self.dtype(&parts[0]), self.shape(&parts[0]));
        if parts.iter().any(|part| part.id().is_some()) {
            let full: Vec<&Value> = parts.iter().filter(|part| !self.layout(part).is_empty()).collect();
            let nodes = full.into_iter().map(|part| self.float(part)).collect::<Result<Vec<_>>>()?;
            let joined = self.builder.concat(&nodes, axis as i32)?;
            return self.typed_like(joined, &parts[0]);
        }
        let constants = parts.iter().filter_map(Value::constant);
        let tensors = constants.map(Constant::tensor).collect::<Result<Vec<_>>>()?;
        let lengths = tensors.iter().filter_map(|tensor| tensor.shape().get(axis));
        shape[axis] = lengths.fold(0, |total, &length| length.saturating_add(total));
        let mut joined = self.budget.zeros(dtype, &shape)?;
        ops::concat(&tensors, axis as i32, &mut joined.view_mut())?;
        Ok(Constant::from(joined).into())
    }
}
