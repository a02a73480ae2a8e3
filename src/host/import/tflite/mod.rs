//! TFLite's models. Where its runtimes differ, this follows TFLite Micro.
//!
//! ```text
//! file -> schema -> fold -> list what we lack -> an op at a time -> host model -> model file
//! ```

mod elementwise;
mod fold;
mod importer;
mod layers;
mod lstm;
mod names;
mod operators;
mod reduce;
mod schema;
mod shapes;
mod support;
mod table;
mod values;

use crate::Error;
use crate::host::builder::Builder;
use crate::host::error::{Result, too_large};
use crate::host::{Array, FileError};
use std::format;
use std::vec::Vec;

/// The most bytes in a `.tflite` file.
pub const MAX_TFLITE_BYTES: usize = 256 << 20;

/// Whether a file that starts with these bytes, 8 or more, claims to be a `.tflite` file.
pub fn is_tflite(start: &[u8]) -> bool {
    start.get(4..8) == Some(b"TFL3")
}

/// Converts a `.tflite` file into the bytes of a model file.
///
/// If it has ops or types that this library lacks, the error is [`Error::MissingOp`], and its text lists them all.
pub fn convert_tflite(file: &[u8]) -> Result<Vec<u8>> {
    build(file)?.finish()
}

/// As [`convert_tflite`], but frees the file before it writes the model, and gives that aligned.
pub fn import_tflite(file: Array) -> Result<Array> {
    let builder = build(file.as_bytes())?;
    drop(file);
    builder.into_model()?.save_aligned()
}

fn build(file: &[u8]) -> Result<Builder> {
    if !is_tflite(file) {
        return Err(FileError::new(Error::NotAModel, "this is not a .tflite file"));
    }
    if file.len() > MAX_TFLITE_BYTES {
        return Err(too_large(format!("the file is over the limit of {} MiB", MAX_TFLITE_BYTES >> 20)));
    }
    let mut graph = schema::Subgraph::read(file)?;
    fold::drop_unneeded(&mut graph);
    fold::dilations(&mut graph);
    support::check(&graph)?;
    importer::import(&graph, file.len())
}
