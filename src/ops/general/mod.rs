//! Eager ops on every dtype.
//
// Each op has a `_raw` function that validates tensors whose fields may hold anything. Those are unsafe:
// the caller vouches that the buffers are live, and that nothing else uses `out` or writes an input.
#![allow(unsafe_code)]

pub(crate) mod arithmetic;
pub(crate) mod check;
pub(crate) mod copy;

pub use arithmetic::{add, add_f32};
pub use copy::{copy, reshape_gradient};
