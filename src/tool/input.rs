//! A file in any format that the tool reads. Another tool's model becomes a model file as it is read.

use super::Result;
use super::text::about;
use crate::Error;
use crate::exchange::{self, Array, OnnxOptions};
use crate::format::Model;
use crate::host::files::{self, Container, Metadata, NamedTensor, Source, Weights};
use crate::host::import::onnx::import_onnx;
use crate::host::import::tflite::import_tflite;
use std::boxed::Box;
use std::collections::HashMap;
use std::format;
use std::io::{self, Cursor, Read, Seek};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

/// Enough of a file to tell its format.
const START_BYTES: u64 = 32;
/// What follows in a longer file is no part of the model.
const LARGEST_MODEL: usize = i32::MAX as usize;

/// A format that the tool writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Model,
    Safetensors,
    Npy,
}

impl Format {
    pub fn from_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let formats = [Self::Model, Self::Safetensors, Self::Npy];
        formats.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Model => "btm",
            Self::Safetensors => "safetensors",
            Self::Npy => "npy",
        }
    }
}

/// A format that the tool reads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Model,
    Tflite,
    Onnx,
    Weights(Container),
}

impl Kind {
    /// Tells it from a file's first bytes. A file that stops within a magic number counts as its kind.
    fn of(start: &[u8], path: &Path) -> std::result::Result<Self, &'static str> {
        if start.is_empty() {
            Err("the file is empty")
        } else if exchange::is_tflite(start) {
            Ok(Self::Tflite)
        } else if !matches!(Model::open(start), Err(Error::NotAModel)) {
            Ok(Self::Model)
        } else if let Some(container) = Container::of(start) {
            Ok(Self::Weights(container))
        } else if exchange::is_onnx(start) {
            Ok(Self::Onnx)
        } else if start.starts_with(b"version https://git-lfs") {
            Err("this is a Git LFS pointer; `git lfs pull` fetches the file itself")
        } else if Format::from_extension(path) == Some(Format::Safetensors) {
            Ok(Self::Weights(Container::Safetensors))
        } else if matches!(start, [0x80, 2..=5, ..]) {
            Err("this is a plain pickle, which only Python can load; \
                 save the tensors with torch.save or numpy.savez, or export the model to ONNX")
        } else {
            Err("this is not a model file, or a .tflite, .onnx, safetensors, PyTorch, .npz or .npy file")
        }
    }
}

enum Held {
    /// Aligned as a model needs. They have not been checked.
    Model(Array),
    Weights(Weights),
}

/// A file in memory, once.
pub struct File {
    path: PathBuf,
    kind: Kind,
    size: usize,
    held: Held,
}

/// What a valid file holds.
pub enum Contents<'a> {
    Model(Model<'a>),
    Weights(&'a Weights),
}

impl File {
    /// A file of another kind is refused from its first bytes, however long it is.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_at(path, None)
    }

    /// `batch` is the length of an ONNX model's free batch axis.
    pub fn read_at(path: &Path, batch: Option<NonZeroUsize>) -> Result<Self> {
        let unreadable = |error| format!("cannot read {}: {error}", path.display());
        let mut file = std::fs::File::open(path).map_err(unreadable)?;
        let mut start = Vec::new();
        file.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(unreadable)?;
        let kind = Kind::of(&start, path).map_err(about(path))?;
        // One byte over a limit is enough for its message.
        let most = match kind {
            Kind::Model => LARGEST_MODEL,
            Kind::Tflite => exchange::MAX_TFLITE_BYTES + 1,
            Kind::Onnx => exchange::MAX_ONNX_BYTES + 1,
            Kind::Weights(_) => usize::MAX,
        };
        let (mut source, size) = from_start(file, start, most).map_err(unreadable)?;
        let mut whole = || Array::read(&mut source, size.min(most));
        let held = match kind {
            Kind::Model => whole().map(Held::Model),
            Kind::Tflite => whole().and_then(import_tflite).map(Held::Model),
            Kind::Onnx => {
                let options = OnnxOptions { folder: path.parent(), batch };
                whole().and_then(|file| import_onnx(file, &options)).map(Held::Model)
            }
            Kind::Weights(container) => {
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                Weights::read(&mut source, container, &name).map(Held::Weights)
            }
        };
        Ok(Self { path: path.into(), kind, size, held: held.map_err(about(path))? })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// On disk.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether it is another tool's model.
    pub fn is_imported(&self) -> bool {
        !matches!(self.kind, Kind::Model | Kind::Weights(_))
    }

    pub fn is_npy(&self) -> bool {
        self.kind == Kind::Weights(Container::Npy)
    }

    pub fn kind(&self) -> &'static str {
        match (&self.held, self.kind) {
            (Held::Weights(weights), _) => weights.kind(),
            (_, Kind::Tflite) => ".tflite file",
            (_, Kind::Onnx) => ".onnx file",
            _ => "model file",
        }
    }

    pub fn contents(&self) -> Result<Contents<'_>> {
        match &self.held {
            Held::Model(bytes) => open(bytes.as_bytes()).map(Contents::Model).map_err(about(&self.path)),
            Held::Weights(weights) => Ok(Contents::Weights(weights)),
        }
    }

    /// Fails unless the file is a model file.
    pub fn model(&self) -> Result<Model<'_>> {
        match self.contents()? {
            Contents::Model(model) => Ok(model),
            Contents::Weights(_) => Err(about(&self.path)(format!(
                "this is a {}, and a model file is needed; `baretensor convert` makes one",
                self.kind()
            ))),
        }
    }

    /// Fails unless the file is a model file with a graph.
    pub fn graph(&self) -> Result<Model<'_>> {
        match self.contents()? {
            Contents::Model(model) if model.has_graph() => Ok(model),
            _ => Err(self.no_graph()),
        }
    }

    /// The bytes of `graph`.
    pub fn into_graph(self) -> Result<Array> {
        self.graph()?;
        match self.held {
            Held::Model(bytes) => Ok(bytes),
            Held::Weights(_) => Err(self.no_graph()),
        }
    }

    fn no_graph(&self) -> String {
        about(&self.path)(format!(
            "this {} holds tensors, but no graph; `baretensor convert --into` puts them in a model that has one",
            self.kind()
        ))
    }
}

/// The file from its first byte again, and its size. A pipe cannot go back, so up to `most` bytes of it are held.
fn from_start(
    mut file: std::fs::File,
    mut start: Vec<u8>,
    most: usize,
) -> io::Result<(Box<dyn Source>, usize)> {
    let facts = file.metadata()?;
    if facts.is_file() {
        file.rewind()?;
        return Ok((Box::new(file), usize::try_from(facts.len()).unwrap_or(usize::MAX)));
    }
    file.take(most as u64).read_to_end(&mut start)?;
    let size = start.len();
    Ok((Box::new(Cursor::new(start)), size))
}

fn open(bytes: &[u8]) -> Result<Model<'_>> {
    Model::open(bytes).map_err(|error| match (error, crate::host::inspection::unknown_op(bytes)) {
        (crate::Error::NewerFormat, Some((node, op))) => {
            format!("node {node} has the unknown op {op}: {error}")
        }
        _ => error.to_string(),
    })
}

impl<'a> Contents<'a> {
    /// The tensors, and the metadata. Tensors that the metadata ties are views of the same memory.
    pub fn entries(&self) -> Result<(Vec<NamedTensor<'a>>, Metadata)> {
        let model = match *self {
            Self::Model(model) => model,
            Self::Weights(weights) => return Ok((weights.entries(), weights.metadata().clone())),
        };
        let metadata = files::read_model_metadata(&model).map_err(|error| error.to_string())?;
        let (ties, all): (_, HashMap<_, _>) =
            (files::ties(&metadata, model.tensors()), model.tensors().collect());
        let entries =
            model.tensors().map(|(name, own)| (name, Ok(ties.get(name).map_or(own, |kept| all[kept]))));
        Ok((entries.collect(), metadata))
    }

    /// The model, if it has a graph.
    pub fn with_graph(&self) -> Option<&Model<'a>> {
        match self {
            Self::Model(model) if model.has_graph() => Some(model),
            _ => None,
        }
    }
}
