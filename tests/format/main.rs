//! Types, model files and checkpoints.

mod bad_files;
mod checkpoints;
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

#[allow(dead_code)]
#[path = "../graph/support.rs"]
mod graphs;

// The table of op cases, and what its names mean.
#[allow(dead_code)]
#[path = "../ops/harness/array.rs"]
mod array;
#[allow(dead_code)]
#[path = "../ops/harness/fixture.rs"]
mod fixture;
#[allow(dead_code)]
#[path = "../ops/harness/vocabulary/mod.rs"]
mod vocabulary;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
