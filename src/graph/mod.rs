//! The graph: recorded once in the caller's storage, differentiated, planned, and run many times.
//!
//! This layer knows no particular op beyond the few that every reverse pass needs; `ops` adds the rest.

#[cfg(feature = "gpu")]
pub(crate) mod backend;
pub(crate) mod backward;
mod batch;
pub(crate) mod builtin;
pub(crate) mod code;
pub(crate) mod device;
mod entry;
pub(crate) mod failure;
mod gaps;
mod leaf_index;
pub(crate) mod leaves;
#[allow(unsafe_code)]
mod names;
pub(crate) mod node;
pub(crate) mod op;
pub(crate) mod optimizer;
pub(crate) mod outputs;
#[allow(unsafe_code)]
pub(crate) mod plan;
mod reach;
mod record;
#[allow(unsafe_code)]
mod runner;
#[allow(unsafe_code)]
pub(crate) mod spare;
#[allow(unsafe_code)]
mod storage;
pub(crate) mod updates;

pub(crate) use code::Code;
pub use leaves::InputFlags;
pub(crate) use node::Id;
pub use node::{NODE_BYTES, Node};
pub use plan::ARENA_ALIGN;
pub(crate) use storage::{Phase, RawGraph};

/// The pointer-sized words that C sets aside for a graph.
pub(crate) const GRAPH_WORDS: usize = 88;
