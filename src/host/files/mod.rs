//! Files of named tensors: safetensors, `.npy`, `.npz`, those of `torch.save`, and model files as their output.
//!
//! A reader puts each run of elements in a buffer of its own, and tensors are views of those. A writer converts a piece
//! at a time. So neither holds a second copy of the data.

mod archive;
mod encoded;
mod metadata;
mod model;
pub(crate) mod npy;
mod npz;
pub(crate) mod safetensors;
mod torch;

use super::{Array, FileError};
use crate::host::error::{Result, too_large};
use crate::{Descriptor, Error, Tensor};
use archive::Archive;
use std::collections::HashSet;
use std::format;
use std::io::{Read, Seek};
use std::string::String;
use std::vec::Vec;

pub use encoded::{Encoded, Stored};
pub use metadata::{Metadata, ties};
pub use model::{encode_model, read_model_metadata};
pub use npy::encode_npy;
pub use safetensors::encode_safetensors;

/// The most entries in an archive, and the most tensors in a pickle.
const MOST_TENSORS: usize = 65_536;
/// Unpacking, repeating strides and ties may make this many bytes of any file, or `GROWTH` times its size.
const SPARE_BYTES: u64 = 256 << 20;
const GROWTH: u64 = 64;

/// An open file, or bytes in a cursor.
pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// How a file of tensors is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// A safetensors file.
    Safetensors,
    /// A `.npy` file.
    Npy,
    /// An archive, from `numpy.savez` or `torch.save`.
    Zip,
    /// What `torch.save` wrote before PyTorch 1.6.
    Pickles,
}

impl Container {
    /// Tells it from a file's first 32 bytes. A file that stops within NumPy's magic number counts as NumPy's.
    pub fn of(start: &[u8]) -> Option<Self> {
        if start.iter().zip(npy::MAGIC).all(|(byte, magic)| byte == magic) {
            Some(Self::Npy)
        } else if safetensors::is_safetensors(start) {
            Some(Self::Safetensors)
        } else if start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06") {
            Some(Self::Zip)
        } else {
            torch::is_legacy(start).then_some(Self::Pickles)
        }
    }
}

/// A tensor's name and its values, or why they cannot be read.
pub type NamedTensor<'a> = (&'a str, core::result::Result<Tensor<'a>, &'a FileError>);

/// A tensor that fits its buffer.
#[derive(Clone, Copy)]
struct View {
    buffer: usize,
    /// Bytes into the buffer.
    start: usize,
    layout: Descriptor,
}

/// The tensors of a file, in its order. Their names differ.
#[derive(Default)]
pub struct Weights {
    kind: &'static str,
    buffers: Vec<Array>,
    views: Vec<(String, Result<View>)>,
    metadata: Metadata,
}

impl Weights {
    /// Reads the whole of `source`. `lone_name` is for the tensor of a file that gives it none.
    pub fn read(source: &mut dyn Source, container: Container, lone_name: &str) -> Result<Self> {
        let size = source.seek(std::io::SeekFrom::End(0))?;
        source.rewind()?;
        let mut weights = Self::default();
        match container {
            Container::Safetensors => safetensors::read(source, size, &mut weights)?,
            Container::Npy => {
                let view = npy::read(source, size, &mut weights)?;
                (weights.kind, weights.views) = (".npy file", [(lone_name.into(), Ok(view))].into());
            }
            Container::Zip => {
                let mut archive = Archive::open(source, size)?;
                match torch::folder(&archive) {
                    Some(folder) => torch::read_archive(&mut archive, &folder, lone_name, &mut weights)?,
                    None => npz::read(&mut archive, &mut weights)?,
                }
            }
            Container::Pickles => torch::read_legacy(source, size, lone_name, &mut weights)?,
        }
        weights.check(size).map(|()| weights)
    }

    fn check(&self, file_bytes: u64) -> Result<()> {
        let mut seen = HashSet::new();
        if let Some((name, _)) = self.views.iter().find(|(name, _)| !seen.insert(name)) {
            return Err(FileError::new(Error::DuplicateName, "the name is used twice").in_tensor(name));
        }
        if let Some((_, Err(error))) = self.views.first()
            && self.views.iter().all(|(_, view)| view.is_err())
        {
            return Err(error.clone());
        }
        let layouts = self.views.iter().flat_map(|(_, view)| view).map(|view| view.layout);
        let bytes = layouts.map(|layout| layout.len() as u128 * layout.dtype().size() as u128).sum();
        check_growth("written out in full, the tensors", bytes, file_bytes, "save a contiguous copy of each")
    }

    /// Takes a buffer, and gives a view from its start.
    fn hold(&mut self, buffer: Array, layout: Descriptor) -> View {
        self.buffers.push(buffer);
        View { buffer: self.buffers.len() - 1, start: 0, layout }
    }

    fn tensor(&self, view: &View) -> crate::Result<Tensor<'_>> {
        Tensor::wrap(
            self.buffers[view.buffer].as_bytes().get(view.start..).ok_or(Error::Truncated)?,
            view.layout,
        )
    }

    /// What to call the file, such as `.npz archive`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// Every tensor. Those that the file ties, or that share their storage, are views of the same memory.
    pub fn entries(&self) -> Vec<NamedTensor<'_>> {
        let tensor = |view| self.tensor(view).expect("a view fits its buffer");
        self.views.iter().map(|(name, view)| (name.as_str(), view.as_ref().map(tensor))).collect()
    }

    /// A safetensors file's.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }
}

/// Equal for two tensors that are the same view of the same memory.
pub fn identity(tensor: &Tensor) -> impl Eq + core::hash::Hash + use<> {
    let layout = tensor.descriptor();
    (
        tensor.raw.first::<u8>().addr(),
        layout.dtype() as u32,
        layout.shape().to_vec(),
        layout.strides().to_vec(),
    )
}

fn check_growth(what: &str, bytes: u128, file_bytes: u64, way_out: &str) -> Result<()> {
    if bytes <= file_bytes.saturating_mul(GROWTH).max(SPARE_BYTES).into() {
        return Ok(());
    }
    Err(too_large(format!(
        "{what} take {bytes} bytes, and the limit is {} MiB or {GROWTH} times the file's size; {way_out}",
        SPARE_BYTES >> 20
    )))
}

/// Up to `most` bytes. It allocates for those that come.
fn read_some(reader: &mut dyn Read, most: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A count of bytes from a file. One that no address can reach fails where it is used.
fn length(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}
