//! Strided tensors and on-device training in memory that the caller owns.
#![no_std]
#![deny(unsafe_code, missing_docs, clippy::undocumented_unsafe_blocks)]

#[cfg(any(feature = "std", test))]
extern crate std;

pub mod device;
mod error;
#[cfg(feature = "std")]
pub mod exchange;
mod ffi;
pub mod format;
mod graph;
mod kernel;
mod layout;
pub mod ops;
mod tensor;

pub use error::{Error, Result};
pub use graph::{ARENA_ALIGN, Frozen, Graph, InputFlags, NODE_BYTES, Node, OptimizerOptions, Parameter, Run};
pub use layout::*;
pub use ops::random::Random;
pub use tensor::*;
