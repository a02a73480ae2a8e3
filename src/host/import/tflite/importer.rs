//! The walk over a subgraph, and the node that stands for each of its tensors.

use super::schema::{Operator, Subgraph, Tensor};
use super::{names, operators};
use crate::host::builder::{Builder, layout};
use crate::host::error::{Result, malformed, unsupported};
use crate::ops::Quantization;
use crate::{DType, ops};
use std::collections::HashMap;
use std::format;
use std::string::String;
use std::vec;
use std::vec::Vec;

pub(super) struct Importer<'a> {
    pub builder: Builder,
    pub tensors: &'a [Tensor<'a>],
    nodes: Vec<Option<usize>>,
    /// For the result of dequantising a constant, that constant.
    sources: Vec<Option<usize>>,
    /// The weights that have a node, by their tensor, the operator's number and the dtype.
    pub weights: HashMap<(usize, i32, u32), usize>,
}

pub(super) fn import(graph: &Subgraph, file_bytes: usize) -> Result<Builder> {
    if graph.inputs.is_empty() || graph.outputs.is_empty() {
        return Err(malformed("the model needs an input and an output"));
    }
    let mut importer = Importer {
        builder: Builder::new(file_bytes, batch(graph)),
        tensors: &graph.tensors,
        nodes: vec![None; graph.tensors.len()],
        sources: vec![None; graph.tensors.len()],
        weights: HashMap::new(),
    };
    let input_names = importer.name_ports(&graph.inputs, "input");
    let output_names = importer.name_ports(&graph.outputs, "output");
    for (&input, name) in graph.inputs.iter().zip(input_names) {
        let tensor = &graph.tensors[input];
        let node = importer.builder.input(name, tensor.dtype()?, &tensor.shape);
        importer.define(input, node.map_err(|error| error.in_tensor(&tensor.name()))?)?;
    }
    for operator in &graph.operators {
        let name = operators::name(operator.number);
        let (_, convert) = operators::find(&name).ok_or_else(|| unsupported(&name))?;
        convert(&mut importer, operator)
            .map_err(|error| error.within(&format!("operator {}, {name}", operator.index)))?;
    }
    for (&output, name) in graph.outputs.iter().zip(output_names) {
        let node = importer.node(output)?;
        importer.builder.output(name, node)?;
    }
    Ok(importer.builder)
}

/// The length of axis 0, if every input and every result has rows of samples along it. Otherwise all is one sample.
fn batch(graph: &Subgraph) -> usize {
    // Each row has a state of its own, so the rows cannot take turns.
    if graph.operators.iter().any(|operator| operator.number == operators::UNIDIRECTIONAL_SEQUENCE_LSTM) {
        return 1;
    }
    let results = graph.operators.iter().flat_map(|operator| &operator.outputs);
    let mut lengths = graph.inputs.iter().chain(results).map(|&tensor| match *graph.tensors[tensor].shape {
        [length, _, ..] => length,
        _ => 1,
    });
    lengths.next().filter(|&first| lengths.all(|length| length == first)).unwrap_or(1)
}

impl<'a> Importer<'a> {
    /// A lone one is called `side`.
    fn name_ports(&mut self, ports: &[usize], side: &str) -> Vec<String> {
        let wanted =
            |port: usize| if ports.len() == 1 { String::new() } else { names::tensor(&self.tensors[port]) };
        ports.iter().map(|&port| self.builder.names.claim(&wanted(port), side)).collect()
    }

    pub fn input(&self, operator: &Operator, position: usize) -> Result<&'a Tensor<'a>> {
        Ok(&self.tensors[operator.input(position)?])
    }

    pub fn result(&self, operator: &Operator) -> Result<&'a Tensor<'a>> {
        Ok(&self.tensors[operator.output()?])
    }

    /// The constant that holds a tensor's values, if it is the result of dequantising one, or else the tensor.
    pub fn source(&self, tensor: usize) -> &'a Tensor<'a> {
        &self.tensors[self.sources[tensor].unwrap_or(tensor)]
    }

    pub fn operand(&mut self, operator: &Operator, position: usize) -> Result<usize> {
        self.node(operator.input(position)?)
    }

    pub fn is_int8(&self, node: usize) -> bool {
        self.builder.dtype(node) == DType::I8
    }

    /// The scales of an operator's first input and of its result.
    pub fn scales(&self, operator: &Operator) -> Result<[Quantization; 2]> {
        Ok([self.input(operator, 0)?.quantization()?, self.result(operator)?.quantization()?])
    }

    fn node(&mut self, index: usize) -> Result<usize> {
        if let Some(node) = self.nodes[index] {
            return Ok(node);
        }
        let (tensor, source) = (&self.tensors[index], self.source(index));
        if !source.is_constant() {
            return Err(tensor.fault("it is read before any operator writes it"));
        }
        let name = self.builder.names.claim(&names::tensor(tensor), "constant");
        let node = self.frozen(format!("{name}.value"), source, tensor.dtype()?, &source.shape, None)?;
        self.nodes[index] = Some(node);
        Ok(node)
    }

    /// A constant as a frozen tensor. If `dtype` is f32 it is dequantised. `axes` permute it before it takes `shape`.
    pub fn frozen(
        &mut self,
        name: String,
        tensor: &Tensor,
        dtype: DType,
        shape: &[usize],
        axes: Option<[i32; 4]>,
    ) -> Result<usize> {
        if dtype != DType::F32 && dtype != tensor.dtype()? {
            return Err(tensor.fault(format!("it is {}, and {dtype} is needed", tensor.type_name())));
        }
        self.builder.constant(name, dtype, shape, |frozen| {
            let is_as_stored = axes.is_none() && dtype == tensor.dtype()? && cfg!(target_endian = "little");
            if is_as_stored && tensor.shape == shape && tensor.data.len() == frozen.as_bytes().len() {
                frozen.as_bytes_mut().copy_from_slice(tensor.data);
                return Ok(());
            }
            let values = if dtype == DType::F32 { tensor.floats()? } else { tensor.array()? };
            let view = axes.map_or(Ok(values.view()), |axes| values.view().permute(&axes))?;
            let copied = ops::reshape_copy(view, &mut frozen.view_mut());
            copied.map_err(|_| {
                tensor.fault(format!("its shape is {:?}, and {shape:?} is needed", tensor.shape))
            })
        })
    }

    fn require_unwritten(&self, index: usize) -> Result<()> {
        if self.nodes[index].is_some() || self.source(index).is_constant() {
            return Err(self.tensors[index].fault("it is written, but already has a value"));
        }
        Ok(())
    }

    /// Makes a tensor stand for a constant's real values.
    pub fn define_dequantized(&mut self, index: usize, constant: usize) -> Result<()> {
        self.require_unwritten(index).map(|()| self.sources[index] = Some(constant))
    }

    /// Makes a tensor stand for a node's elements. As in TFLite Micro, they take the shape and the scale that the file
    /// declares for it.
    pub fn define(&mut self, index: usize, node: usize) -> Result<()> {
        self.require_unwritten(index)?;
        let (tensor, made) = (&self.tensors[index], self.builder.node(node).layout);
        let (dtype, mut shape) = (tensor.dtype()?, tensor.shape.clone());
        let count = |shape: &[usize]| layout(made.dtype(), shape).map_or(0, |layout| layout.len());
        if let Some(axis) = tensor.open_axis {
            shape[axis] = 1;
            shape[axis] = made.len().checked_div(count(&shape)).unwrap_or(0);
        }
        let is_narrowed_index = (dtype, made.dtype()) == (DType::I64, DType::I32);
        if (dtype != made.dtype() && !is_narrowed_index) || count(&shape) != made.len() {
            let (declared, found) = (&tensor.shape, made.shape());
            return Err(
                tensor.fault(format!("it is {dtype}{declared:?}, and gets {}{found:?}", made.dtype()))
            );
        }
        let mut node = self.builder.reshape(node, &shape)?;
        if matches!(dtype, DType::I8 | DType::U8) && tensor.scales.len() != 0 {
            node = self.builder.with_scale(node, tensor.quantization()?)?;
        }
        self.nodes[index] = Some(node);
        Ok(())
    }

    /// Defines an operator's one result.
    pub fn give(&mut self, operator: &Operator, node: usize) -> Result<()> {
        self.define(operator.output()?, node)
    }
}
