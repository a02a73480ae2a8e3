//! What only a host has, and may allocate: other tools' files and tensors, the inspection of a model, and the compiler.

pub(crate) mod array;
mod builder;
#[allow(unsafe_code)]
pub(crate) mod dlpack;
pub(crate) mod elements;
pub(crate) mod emit;
pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod import;
pub mod inspection;
pub(crate) mod layers;
pub(crate) mod model;
mod passes;
pub(crate) mod program;
pub(crate) mod quantize;

use array::Array;
use error::FileError;
