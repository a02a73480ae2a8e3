//! What a compiled program needs on the chip. It knows no graph and no file format.

pub(crate) mod model;
pub(crate) mod optimizer;
pub(crate) mod persistent;
pub(crate) mod routine;
pub(crate) mod runner;
pub(crate) mod self_test;
