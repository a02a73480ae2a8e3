//! ONNX's float models.
//!
//! ```text
//! file -> messages -> drop what no output needs -> fold or convert an op at a time -> host model -> model file
//! ```

mod batch;
mod constant;
mod file;
mod importer;
mod operators;
mod ports;
mod prune;
mod support;
mod values;

use crate::Error;
use crate::host::error::{Result, too_large};
use crate::host::files::safetensors::is_safetensors;
use crate::host::model::HostModel;
use crate::host::{Array, FileError};
use prost::bytes::Bytes;
use std::format;
use std::num::NonZeroUsize;
use std::path::Path;
use std::vec::Vec;

/// The most bytes in an `.onnx` file and its external data together.
pub const MAX_ONNX_BYTES: usize = 256 << 20;

/// What an `.onnx` file leaves open.
#[derive(Clone, Copy, Debug, Default)]
pub struct OnnxOptions<'a> {
    /// The folder that holds the file. External data is read from within it, and refused if there is none.
    pub folder: Option<&'a Path>,
    /// The length of a free batch axis, and so the model's largest batch. It is 1 by default.
    pub batch: Option<NonZeroUsize>,
}

/// Whether a file that starts with these bytes, 16 or more, looks like an `.onnx` file. The format has no magic number.
pub fn is_onnx(start: &[u8]) -> bool {
    // The version of the format, and then the tag of a later field.
    matches!(start, [0x08, 1..0x80, 0x12 | 0x1a | 0x22 | 0x28 | 0x32 | 0x3a | 0x42, ..])
        && !is_safetensors(start)
}

/// Converts an `.onnx` file into the bytes of a model file.
///
/// If it has ops, attributes or types that this library lacks, the error is [`Error::MissingOp`], and its text lists
/// them all.
pub fn convert_onnx(file: &[u8], options: &OnnxOptions) -> Result<Vec<u8>> {
    build(Bytes::copy_from_slice(file), options)?.save()
}

/// As [`convert_onnx`], but it uses the file in place, frees it before it writes the model, and gives that aligned.
pub fn import_onnx(file: Array, options: &OnnxOptions) -> Result<Array> {
    struct Owner(Array);
    impl AsRef<[u8]> for Owner {
        fn as_ref(&self) -> &[u8] {
            self.0.as_bytes()
        }
    }
    build(Bytes::from_owner(Owner(file)), options)?.save_aligned()
}

fn build(file: Bytes, options: &OnnxOptions) -> Result<HostModel> {
    if !is_onnx(&file) {
        return Err(FileError::new(Error::NotAModel, "this is not an .onnx file"));
    }
    if file.len() > MAX_ONNX_BYTES {
        return Err(too_large(format!("the file is over the limit of {} MiB", MAX_ONNX_BYTES >> 20)));
    }
    let mut model = file::Model::read(file)?;
    support::require_float(&model.graph)?;
    prune::drop_labels(&mut model.graph);
    prune::drop_unneeded(&mut model.graph);
    let external = file::External::find(&model, options.folder)?;
    batch::import(&model, &external, options.batch.map_or(1, NonZeroUsize::get))
}
