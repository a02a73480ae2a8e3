//! Types, model files and checkpoints.

mod bad_files;
mod checkpoints;
mod clipped_cell;
mod devices;
mod every_op;
mod forge;
mod frozen_norms;
mod loading;
mod misreads;
mod nor;
mod power_cuts;
mod ring;
mod saving;
mod support;
mod tensor_type;
mod version_1;

#[allow(dead_code, reason = "it serves the graph's tests too")]
#[path = "../graph/support.rs"]
mod graphs;

#[allow(dead_code, unused_imports, reason = "only its table of ops is used")]
#[path = "../ops/harness/mod.rs"]
mod harness;
