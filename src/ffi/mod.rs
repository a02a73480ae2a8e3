//! The C ABI. Each wrapper checks pointers, converts, and calls; the logic lives elsewhere.
//!
//! Every call has one safety contract: a pointer is null or points to what its documentation says, a
//! tensor's buffer is live, and nothing else writes what the call uses while it runs. Each `unsafe` block names its part.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

pub(crate) mod args;
pub(crate) mod options;
mod state;

// The header lists the calls in this order.
mod status;

mod version;

mod tensor;

pub(crate) mod graph;

mod ops;

mod format;

mod program;
