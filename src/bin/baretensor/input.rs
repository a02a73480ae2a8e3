//! A file in any of the three formats. A `.tflite` file becomes a model file as it is read.

use crate::Result;
use crate::text::about;
use baretensor::exchange::{self, Array};
use baretensor::format::Model;
use baretensor::{Error, Tensor};
use std::io::Read;
use std::path::{Path, PathBuf};

/// Enough of a file to tell its format.
const START_BYTES: u64 = 32;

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

    /// Tells the format from a file's first bytes. A file that stops within a magic number counts as its kind.
    fn from_start(start: &[u8], path: &Path) -> std::result::Result<Self, &'static str> {
        if start.is_empty() {
            Err("the file is empty")
        } else if start.iter().zip(b"\x93NUMPY").all(|(byte, magic)| byte == magic) {
            Ok(Self::Npy)
        } else if !matches!(Model::open(start), Err(Error::NotAModel)) {
            Ok(Self::Model)
        } else if start.starts_with(b"version https://git-lfs") {
            Err("this is a Git LFS pointer; `git lfs pull` fetches the file itself")
        } else if start.starts_with(b"PK\x03\x04") && start.get(4..8) != Some(&[0; 4]) {
            Err("this is a zip archive, as torch.save and numpy.savez write; \
                 save the tensors with safetensors' save_file instead")
        } else if matches!(start.get(4..9), Some([0, 0, 0, 0, b'{']))
            || Self::from_extension(path) == Some(Self::Safetensors)
        {
            Ok(Self::Safetensors)
        } else {
            Err("this is not a model file, a .tflite file, a safetensors file or a .npy file")
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model file",
            Self::Safetensors => "safetensors file",
            Self::Npy => ".npy file",
        }
    }
}

/// A file's bytes, aligned as a model needs them.
pub struct File {
    path: PathBuf,
    format: Format,
    bytes: Array,
    /// The size of the `.tflite` file that it was converted from.
    tflite_size: Option<usize>,
}

/// What a valid file holds.
pub enum Contents<'a> {
    Model(Model<'a>),
    Arrays(Format, Vec<(String, Array)>),
}

impl File {
    /// A file of another kind is refused from its first bytes, however long it is.
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = |error| format!("cannot read {}: {error}", path.display());
        let mut source = std::fs::File::open(path).map_err(unreadable)?;
        let mut bytes = Vec::new();
        source.by_ref().take(START_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        if exchange::is_tflite(&bytes) {
            source.take(exchange::MAX_TFLITE_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
            let model = exchange::convert_tflite(&bytes).map_err(about(path))?;
            return Ok(Self { tflite_size: Some(bytes.len()), ..Self::new(path, Format::Model, &model)? });
        }
        let format = Format::from_start(&bytes, path).map_err(about(path))?;
        source.read_to_end(&mut bytes).map_err(unreadable)?;
        Self::new(path, format, &bytes)
    }

    /// `path` is for messages.
    pub fn new(path: &Path, format: Format, bytes: &[u8]) -> Result<Self> {
        let bytes =
            Tensor::from_slice(bytes, &[bytes.len()]).and_then(Array::copy_of).map_err(about(path))?;
        Ok(Self { path: path.into(), format, bytes, tflite_size: None })
    }

    /// On disk.
    pub fn size(&self) -> usize {
        self.tflite_size.unwrap_or(self.bytes.as_bytes().len())
    }

    pub fn is_tflite(&self) -> bool {
        self.tflite_size.is_some()
    }

    pub fn kind(&self) -> &'static str {
        if self.is_tflite() { ".tflite file" } else { self.format.name() }
    }

    pub fn contents(&self) -> Result<Contents<'_>> {
        let (bytes, path) = (self.bytes.as_bytes(), &self.path);
        let arrays = match self.format {
            Format::Model => return open(bytes).map(Contents::Model).map_err(about(path)),
            Format::Safetensors => {
                exchange::read_safetensors(bytes).map_err(about(path))?.into_iter().collect()
            }
            Format::Npy => {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
                vec![(name, exchange::read_npy(bytes).map_err(about(path))?)]
            }
        };
        Ok(Contents::Arrays(self.format, arrays))
    }

    /// Fails unless the file is a model file.
    pub fn model(&self) -> Result<Model<'_>> {
        match self.contents()? {
            Contents::Model(model) => Ok(model),
            Contents::Arrays(format, _) => Err(about(&self.path)(format!(
                "this is a {}, and a model file is needed; `baretensor convert` makes one",
                format.name()
            ))),
        }
    }

    /// Fails unless the file is a model file with a graph.
    pub fn graph(&self) -> Result<Model<'_>> {
        match self.contents()? {
            Contents::Model(model) if model.has_graph() => Ok(model),
            _ => Err(about(&self.path)(format!("this {} holds tensors, but no graph", self.format.name()))),
        }
    }
}

fn open(bytes: &[u8]) -> Result<Model<'_>> {
    Model::open(bytes).map_err(|error| match (error, exchange::inspection::unknown_op(bytes)) {
        (baretensor::Error::NewerFormat, Some((node, op))) => {
            format!("node {node} has the unknown op {op}: {error}")
        }
        _ => error.to_string(),
    })
}

impl Contents<'_> {
    pub fn tensors(&self) -> Vec<(&str, Tensor<'_>)> {
        match self {
            Self::Model(model) => model.tensors().collect(),
            Self::Arrays(_, arrays) => {
                arrays.iter().map(|(name, array)| (name.as_str(), array.view())).collect()
            }
        }
    }

    /// The model, if it has a graph.
    pub fn with_graph(&self) -> Option<&Model<'_>> {
        match self {
            Self::Model(model) if model.has_graph() => Some(model),
            _ => None,
        }
    }
}
