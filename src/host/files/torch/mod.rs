//! The files of `torch.save` and `torch.jit.save`: a pickle, and beside it the storages that its tensors are views of.

mod pickle;
mod search;
mod tensor;

use super::archive::Archive;
use super::{Source, View, Weights, length, read_some};
use crate::Error;
use crate::host::error::{Result, malformed, too_large};
use crate::host::{Array, FileError};
use pickle::{Pickle, Value};
use search::Found;
use std::collections::HashMap;
use std::format;
use std::io::SeekFrom;
use std::string::String;
use std::vec::Vec;
use tensor::Storage;

const KIND: &str = "PyTorch file";
const LARGEST_PICKLE: usize = 64 << 20;
/// The first pickle of the legacy format holds this integer.
const MAGIC: &[u8] = b"\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";

pub(super) fn is_legacy(start: &[u8]) -> bool {
    start.starts_with(b"\x80") && start.windows(MAGIC.len()).any(|bytes| bytes == MAGIC)
}

/// The archive's one folder, with its slash, if PyTorch wrote it.
pub(super) fn folder(archive: &Archive) -> Option<String> {
    let mut folders = archive.members.iter().filter_map(|member| member.name.strip_suffix("data.pkl"));
    folders.find(|folder| folder.find('/').is_some_and(|slash| slash + 1 == folder.len())).map(String::from)
}

pub(super) fn read_archive(
    archive: &mut Archive,
    folder: &str,
    lone_name: &str,
    weights: &mut Weights,
) -> Result<()> {
    let names = archive.members.iter().map(|member| member.name.strip_prefix(folder));
    let members: HashMap<String, usize> =
        names.enumerate().filter_map(|(index, name)| Some((name?.into(), index))).collect();
    if let Some(&index) = members.get("byteorder")
        && archive.unpack(index, |reader, _| read_some(reader, 3))? == b"big"
    {
        return Err(malformed(
            "it was saved on a big-endian machine; save it there with safetensors instead",
        ));
    }
    let bytes = archive.unpack(members["data.pkl"], |reader, size| match length(size) {
        size @ ..=LARGEST_PICKLE => Array::read(reader, size),
        _ => Err(pickle_too_large()),
    })?;
    let found = search::tensors(&Pickle::read(&mut bytes.as_bytes())?, lone_name);
    let is_script = members.contains_key("constants.pkl");
    weights.kind = if is_script { "TorchScript archive" } else { KIND };
    let found = found.map_err(|error| match error.kind() {
        Error::NotFound if is_script => FileError::new(
            Error::NotFound,
            "this TorchScript module has no named tensors; save it without torch.jit.freeze, or save its state_dict()",
        ),
        _ => error,
    })?;
    load(found, weights, &mut |key| {
        let &index = members.get(&format!("data/{key}")).ok_or_else(missing)?;
        archive.unpack(index, |reader, size| Array::read(reader, length(size)))
    })
}

/// Five pickles: the magic number, a version, facts about the machine, the object, and the storages' keys. Then each
/// storage, after a count of its elements.
pub(super) fn read_legacy(
    source: &mut dyn Source,
    size: u64,
    lone_name: &str,
    weights: &mut Weights,
) -> Result<()> {
    weights.kind = KIND;
    // Nothing says where the pickles end, so this reads more of the file until they do.
    let mut most = 1 << 16;
    loop {
        source.rewind()?;
        let start = read_some(source, most)?;
        let mut rest = &start[..];
        let pickles = (0..3)
            .try_for_each(|_| Pickle::read(&mut rest).map(drop))
            .and_then(|()| Ok([Pickle::read(&mut rest)?, Pickle::read(&mut rest)?]));
        match pickles {
            Ok([object, keys]) => {
                let places = locate(source, (start.len() - rest.len()) as u64..size, &object, &keys)?;
                return load(search::tensors(&object, lone_name)?, weights, &mut |key| {
                    let &(first, bytes) = places.get(key).ok_or_else(missing)?;
                    source.seek(SeekFrom::Start(first))?;
                    Array::read(source, length(bytes))
                });
            }
            Err(error) if error.kind() != Error::Truncated || start.len() < most => return Err(error),
            Err(error) if most >= LARGEST_PICKLE => {
                return Err(pickle_too_large().within(&format!("{error}, or else")));
            }
            Err(_) => most *= 4,
        }
    }
}

/// The first byte and the size of each storage of a legacy file, by its key. They lie in `rest`.
fn locate<'a>(
    source: &mut dyn Source,
    mut rest: core::ops::Range<u64>,
    object: &Pickle,
    keys: &Pickle<'a>,
) -> Result<HashMap<&'a str, (u64, u64)>> {
    let storages = object.objects.iter().filter_map(|each| Storage::of(object, each.origin));
    let mut sizes: HashMap<&str, usize> =
        storages.map(|storage| (storage.key, storage.element_bytes())).collect();
    let mut places = HashMap::new();
    for &key in keys.items(keys.root) {
        let Value::Text(key) = key else { return Err(missing()) };
        let (element_bytes, mut count) = (sizes.remove(key).ok_or_else(missing)?, [0; 8]);
        source.seek(SeekFrom::Start(rest.start))?;
        source.read_exact(&mut count)?;
        let (first, bytes) = (rest.start + 8, u64::from_le_bytes(count).saturating_mul(element_bytes as u64));
        rest.start = first.saturating_add(bytes);
        if rest.start > rest.end {
            return Err(FileError::new(
                Error::Truncated,
                "the file ends inside a storage, so it is cut short",
            ));
        }
        places.insert(key, (first, bytes));
    }
    Ok(places)
}

/// Reads each storage that a tensor needs, once.
fn load(found: Found, weights: &mut Weights, read: &mut dyn FnMut(&str) -> Result<Array>) -> Result<()> {
    let (mut buffers, mut views) = (HashMap::new(), Vec::new());
    for (name, claim) in found {
        let view = claim.and_then(|claim| {
            let buffer = match buffers.get(claim.key) {
                Some(&buffer) => buffer,
                None => {
                    let storage = read(claim.key)?.swapped_from(false, claim.layout.dtype());
                    *buffers.entry(claim.key).or_insert(weights.hold(storage, claim.layout).buffer)
                }
            };
            let view = View { buffer, start: claim.start, layout: claim.layout };
            weights
                .tensor(&view)
                .map(|_| view)
                .map_err(|_| malformed("it reaches past the end of its storage"))
        });
        match view.map_err(|error| error.in_tensor(&name)) {
            Err(error) if !matches!(error.kind(), Error::UnknownDType | Error::Rank) => return Err(error),
            view => views.push((name, view)),
        }
    }
    weights.views = views;
    Ok(())
}

fn missing() -> FileError {
    malformed("a storage is missing from the file")
}

fn pickle_too_large() -> FileError {
    too_large(format!(
        "the pickle is over the limit of {} MiB; save the state dict alone",
        LARGEST_PICKLE >> 20
    ))
}
