//! Errors that say more than a status can.

use crate::Error;
use crate::graph::RawGraph;
use crate::layout::text::display;
use std::fmt;
use std::string::{String, ToString};

/// Why a file could not be read or written. Its text gives the cause, and the tensor's name if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    kind: Error,
    tensor: Option<String>,
    cause: String,
}

impl FileError {
    pub(super) fn new(kind: Error, cause: impl ToString) -> Self {
        Self { kind, tensor: None, cause: cause.to_string() }
    }

    /// With the graph's own account of the error, if that has stuck.
    pub(super) fn in_graph(kind: Error, graph: &RawGraph) -> Self {
        let shown = |letter: char| if letter.is_control() { char::REPLACEMENT_CHARACTER } else { letter };
        match graph.status() {
            Ok(()) => kind.into(),
            Err(_) => {
                let message =
                    core::fmt::from_fn(|formatter| display(formatter, |text| graph.write_error(text)));
                Self::new(kind, message.to_string().chars().map(shown).collect::<String>())
            }
        }
    }

    pub(super) fn in_tensor(self, name: &str) -> Self {
        Self { tensor: Some(name.into()), ..self }
    }

    /// Says first where it arose. The tensor's name joins the text.
    pub(super) fn within(self, place: &str) -> Self {
        Self::new(self.kind, std::format!("{place}: {self}"))
    }

    /// The kind of cause.
    pub fn kind(&self) -> Error {
        self.kind
    }

    /// The name of the tensor at fault.
    pub fn tensor(&self) -> Option<&str> {
        self.tensor.as_deref()
    }
}

impl From<Error> for FileError {
    fn from(kind: Error) -> Self {
        Self::new(kind, kind)
    }
}

impl From<std::io::Error> for FileError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Error::Truncated.into(),
            std::io::ErrorKind::OutOfMemory => Error::OutOfMemory.into(),
            _ => Self::new(Error::Malformed, error),
        }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(name) = &self.tensor {
            write!(formatter, "tensor {name:?}: ")?;
        }
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for FileError {}

pub(super) type Result<T> = core::result::Result<T, FileError>;

pub(super) fn malformed(cause: impl ToString) -> FileError {
    FileError::new(Error::Malformed, cause)
}

pub(super) fn unsupported(cause: impl ToString) -> FileError {
    FileError::new(Error::MissingOp, cause)
}

pub(super) fn too_large(cause: impl ToString) -> FileError {
    FileError::new(Error::Overflow, cause)
}

/// For a request that does not suit the model.
pub(super) fn refused(cause: impl ToString) -> FileError {
    FileError::new(Error::Argument, cause)
}
