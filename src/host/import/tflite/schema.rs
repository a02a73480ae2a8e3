//! The part of TFLite's schema that we read. Every index in the result is in range.

use super::table::{Numbers, Table};
use crate::host::error::{Result, malformed, too_large, unsupported};
use crate::ops::QuantizedWindow;
use crate::{DType, MAX_RANK};
use std::borrow::Cow;
use std::format;
use std::string::String;
use std::vec::Vec;

const VERSION: u32 = 3;
/// The most tensors, buffers or operators.
const MOST_TABLES: usize = 16384;
/// The most inputs or outputs, of the model or of an operator.
const MOST_PORTS: usize = 256;
/// What is read of a name.
const NAME_BYTES: usize = 1024;
/// The oddity of a persistent tensor. Any other takes its place.
pub(super) const VARIABLE: &str = "variable tensors";

/// Each table's fields, by their places. An operator's options are read where it is converted.
mod field {
    pub mod model {
        pub const VERSION: u16 = 0;
        pub const OPERATOR_CODES: u16 = 1;
        pub const SUBGRAPHS: u16 = 2;
        pub const BUFFERS: u16 = 4;
        pub const SIGNATURES: u16 = 7;
    }
    pub mod subgraph {
        pub const TENSORS: u16 = 0;
        pub const INPUTS: u16 = 1;
        pub const OUTPUTS: u16 = 2;
        pub const OPERATORS: u16 = 3;
    }
    pub mod tensor {
        pub const SHAPE: u16 = 0;
        pub const TYPE: u16 = 1;
        pub const BUFFER: u16 = 2;
        pub const NAME: u16 = 3;
        pub const QUANTIZATION: u16 = 4;
        pub const IS_VARIABLE: u16 = 5;
        pub const SPARSITY: u16 = 6;
        pub const SHAPE_SIGNATURE: u16 = 7;
        pub const EXTERNAL_BUFFER: u16 = 10;
    }
    pub mod quantization {
        pub const SCALE: u16 = 2;
        pub const ZERO_POINT: u16 = 3;
        pub const DETAILS_TYPE: u16 = 4;
        pub const AXIS: u16 = 6;
    }
    pub mod buffer {
        pub const DATA: u16 = 0;
        pub const OFFSET: u16 = 1;
        pub const SIZE: u16 = 2;
    }
    pub mod operator {
        pub const CODE_INDEX: u16 = 0;
        pub const INPUTS: u16 = 1;
        pub const OUTPUTS: u16 = 2;
        pub const OPTIONS: u16 = 4;
    }
    pub mod code {
        pub const OLD_NUMBER: u16 = 0;
        pub const CUSTOM_NAME: u16 = 1;
        pub const NUMBER: u16 = 3;
    }
    pub mod signature {
        pub const INPUTS: u16 = 0;
        pub const OUTPUTS: u16 = 1;
        pub const SUBGRAPH: u16 = 4;
    }
    pub mod port {
        pub const NAME: u16 = 0;
        pub const TENSOR: u16 = 1;
    }
}

/// The first subgraph. Only ops that we lack would run another.
pub(super) struct Subgraph<'a> {
    pub tensors: Vec<Tensor<'a>>,
    pub operators: Vec<Operator<'a>>,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
}

pub(super) struct Tensor<'a> {
    name: &'a [u8],
    /// What the model's signature calls it.
    pub port_name: Option<Cow<'a, str>>,
    pub type_number: u8,
    /// With 1 for an axis that the converter left open.
    pub shape: Vec<usize>,
    /// That axis, if there is just one.
    pub open_axis: Option<usize>,
    /// Empty unless it is a constant.
    pub data: &'a [u8],
    pub scales: Numbers<'a, f32>,
    pub zero_points: Numbers<'a, i64>,
    /// The axis that has a scale for each index, if there are several.
    pub scaled_axis: i32,
    /// What sets it apart from a plain tensor, in the plural.
    pub oddity: Option<&'static str>,
}

pub(super) struct Operator<'a> {
    /// Its place in the file.
    pub index: usize,
    pub number: i32,
    pub custom_name: &'a [u8],
    /// An optional one may be left out.
    pub inputs: Vec<Option<usize>>,
    pub outputs: Vec<usize>,
    pub options: Table<'a>,
    /// What replaces a convolution's own window, once the ops round it are folded in.
    pub window: Option<QuantizedWindow>,
}

impl<'a> Subgraph<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self> {
        use field::{model, subgraph};
        let model = Table::root(file)?;
        let version = model.number(model::VERSION, 0u32)?;
        if version != VERSION {
            return Err(unsupported(format!(
                "the schema's version is {version}, and only {VERSION} is read"
            )));
        }
        let subgraphs = model.tables(model::SUBGRAPHS, MOST_TABLES, "subgraphs")?;
        let graph = subgraphs.first().ok_or_else(|| malformed("the .tflite file has no subgraph"))?;
        let buffers = model.tables(model::BUFFERS, MOST_TABLES, "buffers")?;
        let buffers: Vec<&[u8]> = buffers.iter().map(buffer).collect::<Result<_>>()?;
        let tensors = graph.tables(subgraph::TENSORS, MOST_TABLES, "tensors")?;
        let mut tensors: Vec<Tensor> =
            tensors.iter().map(|tensor| Tensor::read(tensor, &buffers)).collect::<Result<_>>()?;
        name_ports(&model, &mut tensors)?;
        let codes = model.tables(model::OPERATOR_CODES, MOST_TABLES, "operator codes")?;
        let operators = graph.tables(subgraph::OPERATORS, MOST_TABLES, "operators")?;
        let operators = operators.iter().enumerate();
        Ok(Self {
            operators: operators
                .map(|(index, operator)| Operator::read(operator, index, &codes, tensors.len()))
                .collect::<Result<_>>()?,
            inputs: required_tensors(graph, subgraph::INPUTS, tensors.len())?,
            outputs: required_tensors(graph, subgraph::OUTPUTS, tensors.len())?,
            tensors,
        })
    }
}

/// An offset above 1 says that the data follows the FlatBuffer.
fn buffer<'a>(table: &Table<'a>) -> Result<&'a [u8]> {
    let size = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
    match table.number(field::buffer::OFFSET, 0u64)? {
        0 | 1 => Ok(table.numbers::<u8>(field::buffer::DATA)?.bytes),
        offset => table.bytes_at(size(offset), size(table.number(field::buffer::SIZE, 0)?)),
    }
}

fn name_ports<'a>(model: &Table<'a>, tensors: &mut [Tensor<'a>]) -> Result<()> {
    use field::{port, signature};
    let signatures = model.tables(field::model::SIGNATURES, MOST_TABLES, "signatures")?;
    let is_ours = |table: &&Table| table.number(signature::SUBGRAPH, 0u32) == Ok(0);
    let Some(signature) = signatures.iter().find(is_ours) else { return Ok(()) };
    for side in [signature::INPUTS, signature::OUTPUTS] {
        for port in signature.tables(side, MOST_PORTS, "inputs or outputs")? {
            if let Some(tensor) = tensors.get_mut(port.number(port::TENSOR, 0u32)? as usize) {
                tensor.port_name = Some(readable(port.text(port::NAME)?));
            }
        }
    }
    Ok(())
}

fn tensor_list(table: &Table, field: u16, tensors: usize) -> Result<Vec<Option<usize>>> {
    let indices = table.numbers::<i32>(field)?;
    if indices.len() > MOST_PORTS {
        let count = indices.len();
        return Err(too_large(format!("there are {count} inputs or outputs, and the limit is {MOST_PORTS}")));
    }
    let checked = |index: i32| match usize::try_from(index) {
        Ok(index) if index < tensors => Ok(Some(index)),
        _ if index == -1 => Ok(None),
        _ => Err(malformed(format!("tensor {index} is used, and the file has {tensors}"))),
    };
    indices.iter().map(checked).collect()
}

fn required_tensors(table: &Table, field: u16, tensors: usize) -> Result<Vec<usize>> {
    let list: Option<Vec<usize>> = tensor_list(table, field, tensors)?.into_iter().collect();
    list.ok_or_else(|| malformed("an input of the model, or an output, has no tensor"))
}

pub(super) fn readable(name: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&name[..name.len().min(NAME_BYTES)])
}

impl<'a> Tensor<'a> {
    fn read(table: &Table<'a>, buffers: &[&'a [u8]]) -> Result<Self> {
        use field::{quantization, tensor};
        let (name, lengths) = (table.text(tensor::NAME)?, table.numbers::<i32>(tensor::SHAPE)?);
        let fault = |cause: String| malformed(cause).in_tensor(&readable(name));
        let shape: Vec<i32> = lengths.iter().take(MAX_RANK).collect();
        if shape.iter().any(|&length| length < -1) {
            return Err(fault(format!("its shape is {shape:?}")));
        }
        let signature = table.numbers::<i32>(tensor::SHAPE_SIGNATURE)?;
        let mut open = (0..shape.len()).filter(|&axis| shape[axis] == -1 || signature.get(axis) == Some(-1));
        let data = match table.number(tensor::BUFFER, 0u32)? as usize {
            0 if buffers.is_empty() => &[],
            index => *buffers.get(index).ok_or_else(|| fault(format!("the file has no buffer {index}")))?,
        };
        let scaling = table.table(tensor::QUANTIZATION)?;
        let oddities = [
            (table.table(tensor::SPARSITY)?.is_present(), "sparse tensors"),
            (table.number(tensor::EXTERNAL_BUFFER, 0u32)? != 0, "tensors in other files"),
            (scaling.flag(quantization::DETAILS_TYPE)?, "tensors with custom or blockwise quantisation"),
            (lengths.len() > MAX_RANK, "tensors of more than 6 axes"),
            (table.flag(tensor::IS_VARIABLE)?, VARIABLE),
        ];
        Ok(Self {
            name,
            port_name: None,
            type_number: table.number(tensor::TYPE, 0)?,
            open_axis: open.next().filter(|_| open.next().is_none()),
            shape: shape.iter().map(|length| length.unsigned_abs() as usize).collect(),
            data,
            scales: scaling.numbers(quantization::SCALE)?,
            zero_points: scaling.numbers(quantization::ZERO_POINT)?,
            scaled_axis: scaling.number(quantization::AXIS, 0)?,
            oddity: oddities.into_iter().find_map(|(has, oddity)| has.then_some(oddity)),
        })
    }

    pub fn name(&self) -> Cow<'a, str> {
        readable(self.name)
    }

    pub fn is_constant(&self) -> bool {
        !self.data.is_empty()
    }

    /// Ours, for the types that some op takes.
    pub fn known_dtype(&self) -> Option<DType> {
        use DType::{F16, F32, I8, I32, I64, U8};
        let known = [(0, F32), (1, F16), (2, I32), (3, U8), (4, I64), (9, I8)];
        known.into_iter().find_map(|(number, dtype)| (number == self.type_number).then_some(dtype))
    }

    pub fn type_name(&self) -> &'static str {
        const NAMES: &str = "float32 float16 int32 uint8 int64 string bool int16 complex64 int8 float64 \
            complex128 uint64 resource variant uint32 uint16 int4 bfloat16 int2 uint4 float8 float8";
        NAMES.split(' ').nth(self.type_number.into()).unwrap_or("unknown")
    }
}

impl<'a> Operator<'a> {
    fn read(table: &Table<'a>, index: usize, codes: &[Table<'a>], tensors: usize) -> Result<Self> {
        use field::{code, operator};
        let code = codes.get(table.number(operator::CODE_INDEX, 0u32)? as usize);
        let code =
            code.ok_or_else(|| malformed(format!("operator {index} has a code that the file lacks")))?;
        Ok(Self {
            index,
            // Old files have only the first field, and it cannot hold a number above 127.
            number: i32::from(code.number(code::OLD_NUMBER, 0i8)?).max(code.number(code::NUMBER, 0)?),
            custom_name: code.text(code::CUSTOM_NAME)?,
            inputs: tensor_list(table, operator::INPUTS, tensors)?,
            outputs: required_tensors(table, operator::OUTPUTS, tensors)?,
            options: table.table(operator::OPTIONS)?,
            window: None,
        })
    }

    pub fn optional(&self, position: usize) -> Option<usize> {
        self.inputs.get(position).copied().flatten()
    }

    pub fn input(&self, position: usize) -> Result<usize> {
        self.optional(position).ok_or_else(|| malformed(format!("it has no input {position}")))
    }

    pub fn output(&self) -> Result<usize> {
        self.outputs.first().copied().ok_or_else(|| malformed("it has no output"))
    }
}
