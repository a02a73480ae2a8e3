//! The GPU back ends, on every device that is found. docs/gpu.md says how to choose others.
#![cfg(feature = "std")]

mod devices;
mod functions;
mod guards;
#[allow(dead_code, unused_imports, reason = "eager and spatial cases run only on the CPU")]
#[path = "../ops/harness/mod.rs"]
mod harness;
mod large;
mod learner;
mod persistent;
#[allow(dead_code, reason = "it serves the graph's tests too")]
#[path = "../graph/support.rs"]
mod support;
mod table;
