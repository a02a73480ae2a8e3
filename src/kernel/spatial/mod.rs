//! Convolution, pooling and normalisation.
//!
//! # Safety
//! Every kernel needs valid, live f32 tensors with shapes that its op's shape rule accepts, and a
//! writable result that is apart from the operands.

pub(crate) mod convolution;
mod direct;
pub(crate) mod image;
pub(crate) mod norm;
mod packing;
mod panels;
pub(crate) mod pool;
mod sliding;
mod sweep;
