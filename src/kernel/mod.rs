//! Loops over validated views. They use raw pointers throughout, since C may pass aliasing tensors.
//!
//! `arguments` holds what a core's kernels are given, and `arch` those kernels. The other modules are the loops
//! over them, named for their work.
#![allow(unsafe_code)]

mod arch;
pub(crate) mod arguments;
pub(crate) mod arithmetic;
pub(crate) mod cast;
pub(crate) mod convolution;
pub(crate) mod copy;
pub(crate) mod dense;
pub(crate) mod dtypes;
pub(crate) mod elementwise;
pub(crate) mod finite;
pub(crate) mod image;
pub(crate) mod index;
pub(crate) mod map;
pub(crate) mod math;
pub(crate) mod matmul;
pub(crate) mod norm;
pub(crate) mod pool;
pub(crate) mod reduce;
pub(crate) mod softmax;
pub(crate) mod strided;
