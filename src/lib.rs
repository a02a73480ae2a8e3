//! Strided tensors and on-device training in memory that the caller owns.
#![no_std]
#![deny(unsafe_code, missing_docs, clippy::undocumented_unsafe_blocks)]

mod kernel;
