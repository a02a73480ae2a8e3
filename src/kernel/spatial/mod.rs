//! Convolution, pooling and normalisation.
//!
//! # Safety
//! Every kernel needs valid, live f32 tensors with shapes that its op's shape rule accepts, and a
//! writable result that is apart from the operands.

mod contraction;
pub(crate) mod convolution;
pub(crate) mod image;
pub(crate) mod norm;
pub(crate) mod pool;
mod runs;
mod sliding;
