//! Quantised kernels, with TFLite's arithmetic. Every core gives the same bytes.
//!
//! Weights, biases and multipliers may come from any file, so the arithmetic is defined for all of their values: sums
//! wrap, and a multiplier is held to its range.

pub(crate) mod binary;
pub(crate) mod convert;
pub(crate) mod curves;
pub(crate) mod fixed;
pub(crate) mod general;
pub(crate) mod layer;
#[cfg_attr(not(feature = "host"), allow(dead_code, reason = "only the compiler prepares these"))]
pub(crate) mod packed;
pub(crate) mod pool;
pub(crate) mod reduce;
