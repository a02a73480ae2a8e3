//! The calls with which PyTorch would rebuild a tensor, read as a view of a storage.

use super::pickle::{Origin, Pickle, Value};
use crate::host::FileError;
use crate::host::array::check_shape;
use crate::host::error::{Result, malformed};
use crate::{DType, Descriptor, Error, Flags, MAX_RANK};
use std::format;
use std::vec::Vec;

/// Each dtype's storage class, if it has one, and its name.
const DTYPES: [(DType, &str, &str); 13] = [
    (DType::Bool, "BoolStorage", "bool"),
    (DType::I8, "CharStorage", "int8"),
    (DType::I16, "ShortStorage", "int16"),
    (DType::I32, "IntStorage", "int32"),
    (DType::I64, "LongStorage", "int64"),
    (DType::U8, "ByteStorage", "uint8"),
    (DType::U16, "", "uint16"),
    (DType::U32, "", "uint32"),
    (DType::U64, "", "uint64"),
    (DType::F16, "HalfStorage", "float16"),
    (DType::BF16, "BFloat16Storage", "bfloat16"),
    (DType::F32, "FloatStorage", "float32"),
    (DType::F64, "DoubleStorage", "float64"),
];

/// A Parameter of a subclass of Tensor has two.
const MOST_WRAPPERS: usize = 4;
/// No key or class of PyTorch's is longer.
const LONGEST_WORD: usize = 64;

pub(super) struct Storage<'a> {
    pub key: &'a str,
    class: &'a str,
    /// In elements. Before PyTorch 0.4, a storage could be a part of another.
    offset: usize,
}

impl<'a> Storage<'a> {
    /// From a persistent id. That also names a device, which makes no difference to the bytes.
    pub fn of(pickle: &Pickle<'a>, origin: Origin) -> Option<Self> {
        let Origin::Persistent(id) = origin else { return None };
        let &[Value::Text("storage"), class, Value::Text(key), _, _, ref part @ ..] = pickle.items(id) else {
            return None;
        };
        let offset = part.first().and_then(|&part| pickle.items(part).get(1)).map_or(Some(0), count)?;
        let class = pickle.global(class)?.1;
        (key.len().max(class.len()) <= LONGEST_WORD).then_some(Self { key, class, offset })
    }

    fn dtype(&self) -> Option<DType> {
        DTYPES.iter().find(|(_, class, _)| *class == self.class).map(|&(dtype, ..)| dtype)
    }

    pub fn element_bytes(&self) -> usize {
        match self.class {
            "ComplexDoubleStorage" => 16,
            "ComplexFloatStorage" => 8,
            "QInt32Storage" => 4,
            _ => self.dtype().map_or(1, DType::size),
        }
    }
}

/// A tensor as the pickle claims it.
pub(super) struct Claim<'a> {
    pub key: &'a str,
    /// Bytes into the storage.
    pub start: usize,
    pub layout: Descriptor,
}

/// `None` if the value is no tensor.
pub(super) fn claim<'a>(pickle: &Pickle<'a>, value: Value) -> Option<Result<Claim<'a>>> {
    let ((module, mut function), mut arguments) = pickle.call(value)?;
    if !matches!(module, "torch._utils" | "torch._tensor") || !function.starts_with("_rebuild_") {
        return None;
    }
    for _ in 0..MOST_WRAPPERS {
        let inner = match (function, arguments) {
            ("_rebuild_from_type" | "_rebuild_from_type_v2", &[callee, _, arguments, ..]) => {
                pickle.global(callee).map(|callee| (callee, pickle.items(arguments)))
            }
            (
                "_rebuild_parameter"
                | "_rebuild_parameter_with_state"
                | "_rebuild_device_tensor_from_cpu_tensor",
                &[data, ..],
            ) => pickle.call(data),
            _ => break,
        };
        let Some(inner) = inner else { return Some(Err(invalid())) };
        ((_, function), arguments) = inner;
    }
    let way_out = match function {
        "_rebuild_tensor" | "_rebuild_tensor_v2" => return Some(strided(pickle, arguments, false)),
        "_rebuild_tensor_v3" => return Some(strided(pickle, arguments, true)),
        "_rebuild_qtensor" => "PyTorch has quantised it; save the float model, and use `baretensor quantize`",
        "_rebuild_sparse_tensor" | "_rebuild_sparse_csr_tensor" => "it is sparse; save its to_dense()",
        "_rebuild_meta_tensor_no_storage" => "it is on the meta device, so it has no values",
        _ => "it is not a plain tensor; save a dense copy of it from the CPU",
    };
    Some(Err(FileError::new(Error::UnknownDType, way_out)))
}

/// The arguments are the storage, the offset, the shape, the strides, two for autograd, perhaps the dtype, and flags.
fn strided<'a>(pickle: &Pickle<'a>, arguments: &[Value], names_dtype: bool) -> Result<Claim<'a>> {
    let &[storage, offset, shape, strides, ..] = arguments else { return Err(invalid()) };
    let storage =
        pickle.object(storage).and_then(|object| Storage::of(pickle, object.origin)).ok_or_else(invalid)?;
    let (spelling, dtype) = match names_dtype {
        true => {
            let (_, name) = arguments.get(6).and_then(|&dtype| pickle.global(dtype)).ok_or_else(invalid)?;
            (name, DTYPES.iter().find(|(.., known)| *known == name).map(|&(dtype, ..)| dtype))
        }
        false => (storage.class.trim_end_matches("Storage"), storage.dtype()),
    };
    let dtype = dtype.ok_or_else(|| {
        let cause = format!(
            "the dtype {spelling:.LONGEST_WORD$} is not supported; convert it to float32 before saving"
        );
        FileError::new(Error::UnknownDType, cause.escape_debug())
    })?;
    if arguments.get(6 + usize::from(names_dtype)).is_some_and(|&flags| !pickle.items(flags).is_empty()) {
        return Err(FileError::new(Error::UnknownDType, "it is a negated view; save its resolve_neg()"));
    }
    let (shape, strides) = (pickle.items(shape), pickle.items(strides));
    if shape.len() > MAX_RANK {
        let cause = format!("it has {} axes, and a tensor has at most {MAX_RANK}", shape.len());
        return Err(FileError::new(Error::Rank, cause));
    }
    if strides.len() != shape.len() {
        return Err(invalid());
    }
    let shape: Vec<usize> = shape.iter().map(count).collect::<Option<_>>().ok_or_else(invalid)?;
    check_shape(&shape)?;
    let strides: Option<Vec<isize>> = strides.iter().map(|stride| count(stride)?.try_into().ok()).collect();
    let layout = Descriptor::with_layout(dtype, &shape, Some(&strides.ok_or_else(invalid)?), Flags::NONE)?;
    let start =
        count(&offset).and_then(|offset| offset.checked_add(storage.offset)?.checked_mul(dtype.size()));
    // An empty slice may start past the end of its storage.
    Ok(Claim {
        key: storage.key,
        start: if layout.is_empty() { 0 } else { start.ok_or_else(invalid)? },
        layout,
    })
}

fn count(value: &Value) -> Option<usize> {
    if let Value::Integer(number) = *value { number.try_into().ok() } else { None }
}

fn invalid() -> FileError {
    malformed("its storage, offset, shape or strides are not valid")
}
