//! safetensors files.

use super::array::{check_shape, claimed_layout, require_size};
use super::{Array, FileError};
use crate::{DType, Descriptor, Error, Flags, Tensor};
use safetensors::tensor::{TensorInfo, TensorView};
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde_json::Value;
use std::collections::BTreeMap;
use std::format;
use std::string::String;
use std::vec::Vec;

/// The header's key for free text.
const METADATA: &str = "__metadata__";
/// The format's own limit.
const LONGEST_HEADER: u64 = 100_000_000;

const DTYPES: [(DType, Dtype); 13] = [
    (DType::Bool, Dtype::BOOL),
    (DType::I8, Dtype::I8),
    (DType::I16, Dtype::I16),
    (DType::I32, Dtype::I32),
    (DType::I64, Dtype::I64),
    (DType::U8, Dtype::U8),
    (DType::U16, Dtype::U16),
    (DType::U32, Dtype::U32),
    (DType::U64, Dtype::U64),
    (DType::F16, Dtype::F16),
    (DType::BF16, Dtype::BF16),
    (DType::F32, Dtype::F32),
    (DType::F64, Dtype::F64),
];

/// Reads every tensor of a safetensors file, with the dtype that it has there. Metadata is left out.
pub fn read_safetensors(file: &[u8]) -> Result<BTreeMap<String, Array>, FileError> {
    let layouts = screen_header(file)?;
    let tensors = SafeTensors::deserialize(file).map_err(explain)?;
    let read = |(name, layout): (String, Descriptor)| {
        let data = tensors.tensor(&name).map_err(explain)?.data();
        let array = Array::from_file(&layout, data, false).map_err(|error| error.in_tensor(&name))?;
        Ok((name, array))
    };
    layouts.into_iter().map(read).collect()
}

/// The bytes of a safetensors file. The tensors may have any strides, and their names must differ.
pub fn write_safetensors<'a, Name: AsRef<str>>(
    tensors: impl IntoIterator<Item = (Name, Tensor<'a>)>,
) -> Result<Vec<u8>, FileError> {
    let mut arrays = BTreeMap::new();
    for (name, tensor) in tensors {
        let name = name.as_ref();
        if name == METADATA || arrays.contains_key(name) {
            let cause =
                if name == METADATA { "safetensors reserves that name" } else { "the name is used twice" };
            return Err(FileError::new(Error::DuplicateName, cause).in_tensor(name));
        }
        let array = check_shape(tensor.shape()).and_then(|()| Ok(Array::for_file(tensor)?));
        arrays.insert(String::from(name), array.map_err(|error| error.in_tensor(name))?);
    }
    let views = arrays.iter().map(|(name, array)| {
        let layout = *array.view().descriptor();
        let known = DTYPES.iter().find(|(ours, _)| *ours == layout.dtype());
        let &(_, dtype) = known.ok_or(Error::UnsupportedDType(layout.dtype()))?;
        Ok((name, TensorView::new(dtype, layout.shape().into(), array.as_bytes()).map_err(explain)?))
    });
    safetensors::serialize(views.collect::<Result<Vec<_>, FileError>>()?, None).map_err(explain)
}

/// Checks each entry alone and gives its layout. The crate's own checks do not say which tensor is at
/// fault, and overflow on offsets far past the file's end.
fn screen_header(file: &[u8]) -> Result<Vec<(String, Descriptor)>, FileError> {
    let Some((length, rest)) = file.split_first_chunk().filter(|(_, rest)| !rest.is_empty()) else {
        return Err(FileError::new(Error::Truncated, "the file ends before its safetensors header"));
    };
    if !rest.trim_ascii_start().starts_with(b"{") {
        return Err(FileError::new(Error::Malformed, "the data is not a safetensors file"));
    }
    let length = u64::from_le_bytes(*length);
    let claim = format!("the safetensors header claims {length} bytes");
    if length > LONGEST_HEADER {
        return Err(FileError::new(Error::Overflow, format!("{claim}, and the limit is {LONGEST_HEADER}")));
    }
    let Some((header, data)) = rest.split_at_checked(length as usize) else {
        return Err(FileError::new(Error::Truncated, format!("{claim}, but only {} follow", rest.len())));
    };
    let entries: BTreeMap<String, Value> = serde_json::from_slice(header).map_err(|error| {
        FileError::new(Error::Malformed, format!("the safetensors header is not valid JSON: {error}"))
    })?;
    let screen = |(name, entry): (String, Value)| match screen_entry(entry, data.len()) {
        Ok(layout) => Ok((name, layout)),
        Err(error) => Err(error.in_tensor(&name)),
    };
    entries.into_iter().filter(|(name, _)| name != METADATA).map(screen).collect()
}

fn screen_entry(entry: Value, data_bytes: usize) -> Result<Descriptor, FileError> {
    let spelling =
        entry["dtype"].as_str().ok_or_else(|| FileError::new(Error::Malformed, "it has no dtype"))?;
    let Some(&(dtype, _)) = DTYPES.iter().find(|(_, theirs)| format!("{theirs}") == spelling) else {
        let cause = format!("the dtype {spelling:?} is not supported; convert it to F32 before saving");
        return Err(FileError::new(Error::UnknownDType, cause));
    };
    let TensorInfo { shape, data_offsets: (start, end), .. } = serde_json::from_value(entry)
        .map_err(|error| FileError::new(Error::Malformed, format!("its entry is not valid: {error}")))?;
    let layout = claimed_layout(dtype, &shape, Flags::NONE)?;
    if end > data_bytes {
        let cause =
            format!("its data should end at byte {end}, but the file holds {data_bytes} bytes of data");
        return Err(FileError::new(Error::Truncated, cause));
    }
    let size = end
        .checked_sub(start)
        .ok_or_else(|| FileError::new(Error::Malformed, "its data ends before it starts"));
    require_size(&layout, size?)?;
    Ok(layout)
}

fn explain(error: SafeTensorError) -> FileError {
    match error {
        SafeTensorError::InvalidOffset(name) => {
            FileError::new(Error::Malformed, "its data overlaps another tensor's, or follows a gap")
                .in_tensor(&name)
        }
        SafeTensorError::MetadataIncompleteBuffer => {
            FileError::new(Error::Malformed, "the file goes on after its last tensor")
        }
        other => FileError::new(Error::Malformed, format!("safetensors: {other}")),
    }
}
