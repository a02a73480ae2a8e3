//! The C ABI. Each wrapper checks pointers, converts, and calls; the logic lives elsewhere.
//!
//! Every call has one safety contract: a pointer is null or points to what its documentation says, a
//! tensor's buffer is live, and nothing else writes what the call uses while it runs.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

pub(crate) mod args;
mod device;
pub(crate) mod eager;
mod exchange;
mod format;
pub(crate) mod graph;
pub(crate) mod options;
mod spatial;
mod state;
mod status;
mod tensors;
mod version;
