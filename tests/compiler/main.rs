//! Compiled programs against the graphs that they come from, and against PyTorch.
#![cfg(feature = "std")]

mod bad_data;
mod boards;
#[path = "../graph/builder.rs"]
mod builder;
#[allow(dead_code, reason = "it serves the format's tests too")]
#[path = "../format/support.rs"]
mod files;
#[allow(dead_code, reason = "it serves the format's tests too")]
#[path = "../format/forge.rs"]
mod forge;
#[allow(dead_code, reason = "it serves the graph's tests too")]
#[path = "../graph/support.rs"]
mod graphs;
#[allow(dead_code, unused_imports, reason = "it serves the ops' tests too")]
#[path = "../ops/harness/mod.rs"]
mod harness;
mod hostile;
mod losses;
mod net;
mod pair;
mod passes;
mod pytorch;
mod random_graphs;
mod recurrent;
mod samples;
mod signal;
mod updates;

use graphs::parameter;
