//! Tensors whose bytes are in other files, which must be regular files within the model's folder.

use super::{Model, Tensor, shown};
use crate::host::FileError;
use crate::host::array::require_size;
use crate::host::error::{Result, malformed, too_large};
use crate::host::import::onnx::MAX_ONNX_BYTES;
use crate::{Descriptor, Error};
use std::collections::{BTreeSet, HashMap};
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::string::String;
use std::vec::Vec;
use std::{format, fs, vec};

/// The most files that a message names as missing.
const MOST_NAMED: usize = 8;

/// The real path and the size of each file, by the name that the model has for it.
#[derive(Default)]
pub struct External {
    files: HashMap<String, (PathBuf, u64)>,
    /// The size of them all.
    pub bytes: usize,
}

impl Tensor {
    fn entry(&self, key: &str) -> Option<&str> {
        self.external.iter().find(|entry| entry.key == key).map(|entry| &entry.value[..])
    }

    fn location(&self) -> &str {
        self.entry("location").unwrap_or_default()
    }
}

fn refused(kind: Error, location: &str, cause: impl std::fmt::Display) -> FileError {
    FileError::new(kind, format!("the external data \"{}\" {cause}", shown(location)))
}

fn unreadable(location: &str) -> impl Fn(std::io::Error) -> FileError {
    move |error| refused(Error::NotFound, location, format!("cannot be read: {error}"))
}

/// `None` if there is no such file. Nothing is opened, since opening a pipe would wait.
fn resolve(folder: &Path, location: &str) -> Result<Option<(PathBuf, u64)>> {
    let outside = || refused(Error::Argument, location, "is outside the model's folder");
    if !Path::new(location).components().all(|step| matches!(step, Component::Normal(_) | Component::CurDir))
    {
        return Err(outside());
    }
    let folder = Path::new(".").join(folder).canonicalize().map_err(unreadable(location))?;
    let path = match folder.join(location).canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        path => path.map_err(unreadable(location))?,
    };
    if !path.starts_with(&folder) {
        return Err(outside());
    }
    let metadata = fs::metadata(&path).map_err(unreadable(location))?;
    if !metadata.is_file() {
        return Err(refused(Error::Argument, location, "is not a regular file"));
    }
    Ok(Some((path, metadata.len())))
}

impl External {
    /// Fails unless every file that the model names is there.
    pub fn find(model: &Model, folder: Option<&Path>) -> Result<Self> {
        let tensors = model.graph.all_graphs().into_iter().flat_map(|graph| {
            let attributes = graph.nodes.iter().flat_map(|node| &node.attributes);
            attributes.filter_map(|attribute| attribute.tensor.as_deref()).chain(&graph.initializers)
        });
        let locations: BTreeSet<&str> =
            tensors.filter(|tensor| tensor.is_external).map(Tensor::location).collect();
        let (mut found, mut missing) = (Self::default(), Vec::new());
        for location in locations {
            let folder =
                folder.ok_or_else(|| refused(Error::NotFound, location, "needs the model's folder"))?;
            match resolve(folder, location)? {
                Some(file) => drop(found.files.insert(location.into(), file)),
                None if missing.len() == MOST_NAMED => {
                    missing.push("and more".into());
                    break;
                }
                None => missing.push(format!("\"{}\"", shown(location))),
            }
        }
        if !missing.is_empty() {
            let cause = format!("external data is missing from the model's folder: {}", missing.join(", "));
            return Err(FileError::new(Error::NotFound, cause));
        }
        let distinct: BTreeSet<&(PathBuf, u64)> = found.files.values().collect();
        let bytes = distinct.into_iter().fold(0u64, |total, (_, size)| total.saturating_add(*size));
        if bytes > (MAX_ONNX_BYTES - model.bytes) as u64 {
            let limit = MAX_ONNX_BYTES >> 20;
            return Err(too_large(format!(
                "the file and its external data are over the limit of {limit} MiB"
            )));
        }
        Ok(Self { bytes: bytes as usize, ..found })
    }

    pub(super) fn read(&self, tensor: &Tensor, layout: &Descriptor) -> Result<Vec<u8>> {
        let location = tensor.location();
        let (path, size) = self.files.get(location).ok_or(Error::NotFound)?;
        let number = |key: &str| {
            let parsed = tensor.entry(key).map(str::parse::<usize>).transpose();
            parsed.map_err(|_| malformed(format!("the {key} of its external data is not a number")))
        };
        let (offset, length) = (number("offset")?.unwrap_or(0) as u64, layout.required_bytes());
        require_size(layout, number("length")?.unwrap_or(length))?;
        if offset.saturating_add(length as u64) > *size {
            return Err(refused(Error::Truncated, location, "is cut short"));
        }
        let mut bytes = vec![0; length];
        let mut file = fs::File::open(path).map_err(unreadable(location))?;
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(unreadable(location))?;
        Ok(bytes)
    }
}
