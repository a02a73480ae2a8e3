//! Eager operations. Each validates its operands, then writes into an `out` that has the result's shape.

pub(crate) mod eager;
pub(crate) mod general;
mod input;
pub(crate) mod spatial;

pub use general::*;
pub use input::{InPlace, Input};
pub use spatial::*;
