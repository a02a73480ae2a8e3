//! Other tools' models, as model files. Each format has a folder, and the files beside those serve them all.

pub(crate) mod builder;
mod compose;
pub(crate) mod head;
mod names;
pub(crate) mod onnx;
pub(crate) mod tflite;
pub(crate) mod torch;

use super::FileError;
use crate::Error;
use std::string::ToString;

type Result<T> = core::result::Result<T, FileError>;

fn malformed(cause: impl ToString) -> FileError {
    FileError::new(Error::Malformed, cause)
}

fn unsupported(cause: impl ToString) -> FileError {
    FileError::new(Error::MissingOp, cause)
}

fn too_large(cause: impl ToString) -> FileError {
    FileError::new(Error::Overflow, cause)
}
