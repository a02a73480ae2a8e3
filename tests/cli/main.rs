//! The command-line tool, run as a user runs it. `make check-exact-ram` holds its figures against firmware.
#![cfg(feature = "host")]

mod archives;
mod bad_files;
mod compile;
mod convert;
mod embed;
mod folder;
#[allow(dead_code, reason = "it serves the format's tests too")]
#[path = "../format/forge.rs"]
mod forge;
mod inspect;
mod memory;
mod models;
mod outputs;
mod plan;
mod quantize;
mod run;
mod weights;
