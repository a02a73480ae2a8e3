//! What only a host has, and may allocate: other tools' files and tensors, and the inspection of a model.

pub(crate) mod array;
#[allow(unsafe_code)]
pub(crate) mod dlpack;
pub(crate) mod error;
pub mod inspection;
pub(crate) mod layers;
pub(crate) mod npy;
pub(crate) mod safetensors;

use array::Array;
use error::FileError;
