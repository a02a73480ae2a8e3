//! Loops over validated views. They use raw pointers throughout, since C may pass aliasing tensors.
//!
//! `step` says how a kernel is prepared and executed. `arguments` holds what a core's loops are given, and `arch`
//! those loops. The other modules are named for their work.
#![allow(unsafe_code)]

mod arch;
pub(crate) mod arguments;
pub(crate) mod arithmetic;
pub(crate) mod cast;
pub(crate) mod clamp;
pub(crate) mod convolution;
pub(crate) mod copy;
pub(crate) mod dense;
pub(crate) mod dtypes;
pub(crate) mod elementwise;
pub(crate) mod finite;
pub(crate) mod fused;
pub(crate) mod image;
pub(crate) mod index;
pub(crate) mod int8;
pub(crate) mod map;
pub(crate) mod math;
pub(crate) mod matmul;
pub(crate) mod norm;
pub(crate) mod pool;
pub(crate) mod recurrent;
pub(crate) mod reduce;
pub(crate) mod signal;
pub(crate) mod softmax;
pub(crate) mod step;
pub(crate) mod strided;
pub(crate) mod update;

pub(crate) use arch::GIVES_PORTABLE_BITS;
