//! safetensors files.

use super::encoded::{Encoded, Stored};
use super::metadata::{Metadata, ties};
use super::{Weights, length, read_some};
use crate::host::array::{claimed_layout, require_size};
use crate::host::error::{malformed, too_large};
use crate::host::{Array, FileError};
use crate::{DType, Descriptor, Error, Flags, Tensor};
use safetensors::tensor::TensorInfo;
use safetensors::{Dtype, SafeTensorError};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::format;
use std::io::Read;
use std::string::String;
use std::vec::Vec;

/// The header's key for free text.
const METADATA: &str = "__metadata__";
/// The format's own limit.
const LONGEST_HEADER: u64 = 100_000_000;
/// Parsed, JSON can take a hundred times its size.
const LONGEST_ENTRY: usize = 10_000;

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

/// The format has no magic number, but its header is JSON and follows a length of under 4 GiB.
pub(crate) fn is_safetensors(start: &[u8]) -> bool {
    matches!(start.get(4..9), Some([0, 0, 0, 0, b'{']))
}

/// Reads every tensor that a safetensors file stores, with the dtype that it has there. Metadata is left out.
pub fn read_safetensors(mut file: &[u8]) -> Result<BTreeMap<String, Array>, FileError> {
    let size = file.len() as u64;
    let (layouts, _) = read_header(&mut file, size)?;
    let read = |(name, layout): (String, Descriptor)| {
        let data = file.split_off(..layout.required_bytes()).ok_or(Error::Truncated)?;
        let array = Array::from_file(&layout, data, false).map_err(|error| error.in_tensor(&name))?;
        Ok((name, array))
    };
    layouts.into_iter().map(read).collect()
}

/// Reads a file of `size` bytes. The tensors go in order of name, and include those that only the metadata names.
pub(super) fn read(reader: &mut dyn Read, size: u64, weights: &mut Weights) -> Result<(), FileError> {
    let (layouts, metadata) = read_header(reader, size)?;
    let mut views = HashMap::new();
    for (name, layout) in layouts {
        let data = Array::read(reader, layout.required_bytes()).map_err(|error| error.in_tensor(&name))?;
        views.insert(name, weights.hold(data.swapped_from(false, layout.dtype()), layout));
    }
    let unstored = metadata.iter().filter(|(name, _)| !views.contains_key(*name) && *name != METADATA);
    weights.views = unstored.filter_map(|(name, kept)| Some((name.clone(), Ok(*views.get(kept)?)))).collect();
    weights.views.extend(views.into_iter().map(|(name, view)| (name, Ok(view))));
    weights.views.sort_by(|(a, _), (b, _)| a.cmp(b));
    (weights.kind, weights.metadata) = ("safetensors file", metadata);
    Ok(())
}

/// The bytes of a safetensors file. The tensors may have any strides, and their names must differ.
pub fn write_safetensors<'a, Name: AsRef<str>>(
    tensors: impl IntoIterator<Item = (Name, Tensor<'a>)>,
) -> Result<Vec<u8>, FileError> {
    let tensors: Vec<_> = tensors.into_iter().collect();
    let stored = tensors.iter().map(|(name, tensor)| Stored::new(name.as_ref(), *tensor, None));
    encode_safetensors(stored.collect::<Result<_, _>>()?, &Metadata::new())?.to_vec()
}

/// A safetensors file of these tensors. One that the metadata ties to another is left out, as `load_model` expects.
pub fn encode_safetensors<'a>(
    tensors: Vec<Stored<'a>>,
    metadata: &Metadata,
) -> Result<Encoded<'a>, FileError> {
    let tied = ties(metadata, tensors.iter().map(|stored| (stored.name, stored.tensor)));
    let (mut seen, mut typed) = (HashSet::new(), Vec::new());
    for stored in tensors {
        let (name, dtype) = (stored.name, stored.layout.dtype());
        if name == METADATA || !seen.insert(name) {
            let cause =
                if name == METADATA { "safetensors reserves that name" } else { "the name is used twice" };
            return Err(FileError::new(Error::DuplicateName, cause).in_tensor(name));
        }
        let known = DTYPES.iter().find(|(ours, _)| *ours == dtype).ok_or(Error::UnsupportedDType(dtype))?;
        typed.extend((!tied.contains_key(name)).then_some((known.1, stored)));
    }
    // The widest come first, so that each is aligned. The crate's own writer needs them all in memory, and gives the
    // metadata a random order.
    typed.sort_by_key(|&(dtype, stored)| (core::cmp::Reverse(dtype), stored.name));
    let (mut entries, mut end) = (Vec::new(), 0usize);
    if !metadata.is_empty() {
        entries.push(format!("\"{METADATA}\":{}", serde_json::to_string(metadata).map_err(malformed)?));
    }
    for &(dtype, stored) in &typed {
        let start = end;
        end = start.checked_add(stored.layout.required_bytes()).ok_or(Error::Overflow)?;
        let info = TensorInfo { dtype, shape: stored.layout.shape().into(), data_offsets: (start, end) };
        entries.push(format!(
            "{}:{}",
            Value::from(stored.name),
            serde_json::to_string(&info).map_err(malformed)?
        ));
    }
    let mut text = format!("{{{}}}", entries.join(",")).into_bytes();
    text.resize(text.len().next_multiple_of(8), b' ');
    if text.len() as u64 > LONGEST_HEADER {
        return Err(too_large(format!(
            "the safetensors header would be over the limit of {LONGEST_HEADER} bytes"
        )));
    }
    let header = [&(text.len() as u64).to_le_bytes(), &text[..]].concat();
    Encoded::plain(header, typed.into_iter().map(|(_, stored)| stored).collect())
}

/// The metadata, and the tensors in the order of their data, which fills the rest of the file. Each entry is first
/// checked alone: the crate's own checks do not say which is at fault, and overflow on offsets far past the file's end.
fn read_header(reader: &mut dyn Read, size: u64) -> Result<(Vec<(String, Descriptor)>, Metadata), FileError> {
    let start = read_some(reader, 9)?;
    let Some((claimed, &[first])) = start.split_first_chunk() else {
        return Err(FileError::new(Error::Truncated, "the file ends before its safetensors header"));
    };
    if first != b'{' && !first.is_ascii_whitespace() {
        return Err(malformed("the data is not a safetensors file"));
    }
    let (claimed, rest) = (u64::from_le_bytes(*claimed), size.saturating_sub(8));
    let claim = format!("the safetensors header claims {claimed} bytes");
    if claimed > LONGEST_HEADER {
        return Err(too_large(format!("{claim}, and the limit is {LONGEST_HEADER}")));
    }
    let Some(data_bytes) = rest.checked_sub(claimed).map(length) else {
        return Err(FileError::new(Error::Truncated, format!("{claim}, but only {rest} follow")));
    };
    let text = read_some(&mut start[8..].chain(reader), length(claimed))?;
    let mut entries: BTreeMap<String, &RawValue> = serde_json::from_slice(&text)
        .map_err(|error| malformed(format!("the safetensors header is not valid JSON: {error}")))?;
    let metadata: Option<Metadata> =
        serde_json::from_str(entries.remove(METADATA).map_or("null", RawValue::get))
            .map_err(|_| malformed("the safetensors metadata is not a map from text to text"))?;
    let screen = |(name, entry): (String, &RawValue)| match screen_entry(entry, data_bytes) {
        Ok((layout, info)) => Ok((name, layout, info)),
        Err(error) => Err(error.in_tensor(&name)),
    };
    let mut tensors = entries.into_iter().map(screen).collect::<Result<Vec<_>, _>>()?;
    tensors.sort_by_key(|(.., info)| info.data_offsets);
    let (layouts, infos) =
        tensors.into_iter().map(|(name, layout, info)| ((name.clone(), layout), (name, info))).unzip();
    if safetensors::tensor::Metadata::new(None, infos).map_err(explain)?.data_len() != data_bytes {
        return Err(malformed("the file goes on after its last tensor"));
    }
    Ok((layouts, metadata.unwrap_or_default()))
}

fn screen_entry(entry: &RawValue, data_bytes: usize) -> Result<(Descriptor, TensorInfo), FileError> {
    if entry.get().len() > LONGEST_ENTRY {
        return Err(too_large(format!("its entry is over the limit of {LONGEST_ENTRY} bytes")));
    }
    let entry: Value = serde_json::from_str(entry.get()).map_err(malformed)?;
    let spelling = entry["dtype"].as_str().ok_or_else(|| malformed("it has no dtype"))?;
    let Some(&(dtype, _)) = DTYPES.iter().find(|(_, theirs)| format!("{theirs}") == spelling) else {
        let cause = format!("the dtype {spelling:?} is not supported; convert it to F32 before saving");
        return Err(FileError::new(Error::UnknownDType, cause));
    };
    let info: TensorInfo = serde_json::from_value(entry)
        .map_err(|error| malformed(format!("its entry is not valid: {error}")))?;
    let (layout, (start, end)) = (claimed_layout(dtype, &info.shape, Flags::NONE)?, info.data_offsets);
    if end > data_bytes {
        let cause =
            format!("its data should end at byte {end}, but the file holds {data_bytes} bytes of data");
        return Err(FileError::new(Error::Truncated, cause));
    }
    let size = end.checked_sub(start).ok_or_else(|| malformed("its data ends before it starts"));
    require_size(&layout, size?)?;
    Ok((layout, info))
}

fn explain(error: SafeTensorError) -> FileError {
    match error {
        SafeTensorError::InvalidOffset(name) => {
            malformed("its data overlaps another tensor's, or follows a gap").in_tensor(&name)
        }
        other => malformed(format!("safetensors: {other}")),
    }
}
