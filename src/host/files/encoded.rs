//! Files that are ready to write. Their tensors are converted as they go out, a piece at a time.

use crate::host::array::check_shape;
use crate::host::elements::{cast, each_piece, first_lost, is_float};
use crate::host::error::Result;
use crate::host::{Array, FileError};
use crate::{DType, Descriptor, Error, Tensor};
use std::boxed::Box;
use std::format;
use std::io::{self, Write};
use std::vec::Vec;

/// A tensor, and the dtype that a file is to hold it in.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub(super) name: &'a str,
    pub(super) tensor: Tensor<'a>,
    /// Dense and row-major.
    pub(super) layout: Descriptor,
}

impl<'a> Stored<'a> {
    /// As `floats`, if it holds floats. A value that would turn infinite is an error.
    pub fn new(name: &'a str, tensor: Tensor<'a>, floats: Option<DType>) -> Result<Self> {
        let own = tensor.descriptor().dtype();
        let dtype = floats.filter(|_| is_float(own)).unwrap_or(own);
        let is_narrower = dtype != own && dtype.size() <= own.size();
        let checked = check_shape(tensor.shape()).and_then(|()| {
            if is_narrower && let Some(value) = first_lost(tensor, dtype)? {
                return Err(FileError::new(Error::NotFinite, format!("{value:?} is too large for {dtype}")));
            }
            Ok(Self { name, tensor, layout: Descriptor::new(dtype, tensor.shape())? })
        });
        checked.map_err(|error| error.in_tensor(name))
    }

    /// Its name in the file.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The dtype and the shape in the file.
    pub fn layout(&self) -> &Descriptor {
        &self.layout
    }

    /// Hands over the elements as files hold them: row-major, little-endian, and each bool 0 or 1.
    pub(super) fn write(&self, put: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let (own, dtype) = (self.tensor.descriptor().dtype(), self.layout.dtype());
        let is_ready = dtype == own && dtype != DType::Bool && cfg!(target_endian = "little");
        if let Some(bytes) = dense_bytes(self.tensor).filter(|_| is_ready) {
            return put(bytes);
        }
        each_piece(self.tensor, &mut |piece| {
            put(cast(piece, dtype).map_err(io::Error::other)?.into_file_order().as_bytes())
        })
    }
}

/// The elements, if they lie in row-major order with no gaps.
pub(super) fn dense_bytes(tensor: Tensor<'_>) -> Option<&[u8]> {
    let flat = tensor.flatten().ok()?;
    flat.reinterpret(DType::U8).ok()?.as_slice().ok()
}

/// A file whose contents have been checked, so that only its output can fail.
pub struct Encoded<'a> {
    pub(super) size: usize,
    pub(super) write: Writer<'a>,
}

type Writer<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>;

impl<'a> Encoded<'a> {
    /// `header`, and then each tensor's elements.
    pub(super) fn plain(header: Vec<u8>, tensors: Vec<Stored<'a>>) -> Result<Self> {
        let size = tensors
            .iter()
            .try_fold(header.len(), |size, each| size.checked_add(each.layout.required_bytes()));
        let write = move |output: &mut dyn Write| {
            output.write_all(&header)?;
            tensors.iter().try_for_each(|tensor| tensor.write(&mut |bytes| output.write_all(bytes)))
        };
        Ok(Self { size: size.ok_or(Error::Overflow)?, write: Box::new(write) })
    }

    /// A file that is in memory already.
    pub fn of_bytes(bytes: &'a [u8]) -> Self {
        Self { size: bytes.len(), write: Box::new(|output| output.write_all(bytes)) }
    }

    /// The bytes that `write` gives.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Writes the whole file.
    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        (self.write)(output)
    }

    /// The file, in memory where it can be opened.
    pub fn to_array(&self) -> Result<Array> {
        let mut bytes = Array::zeros(DType::U8, &[self.size])?;
        self.write(&mut bytes.as_bytes_mut())?;
        Ok(bytes)
    }

    pub(super) fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.size).map_err(|_| Error::OutOfMemory)?;
        self.write(&mut bytes)?;
        Ok(bytes)
    }
}
