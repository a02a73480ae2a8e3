//! The quantised ops in graphs. tests/c/quantized.c has each core's loops.

mod bad_input;
mod formulas;
mod layouts;
mod reported_cases;
mod support;
mod training;

#[allow(dead_code, reason = "it serves the format's tests too")]
#[path = "../format/support.rs"]
mod files;

#[allow(dead_code, reason = "it serves the format's tests too")]
#[path = "../format/forge.rs"]
mod forge;

#[allow(dead_code, reason = "it serves the graph's tests too")]
#[path = "../graph/support.rs"]
mod graphs;
