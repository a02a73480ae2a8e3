//! Loops over validated views. They use raw pointers throughout, since C may pass aliasing tensors.
//!
//! `step` says how a kernel is prepared and executed. `arguments` holds what a core's loops are given, and `arch`
//! those loops. The other modules are named for their work.

#[allow(unsafe_code)]
mod arch;
pub(crate) mod arguments;
#[allow(unsafe_code)]
pub(crate) mod arithmetic;
#[allow(unsafe_code)]
pub(crate) mod cast;
#[allow(unsafe_code)]
pub(crate) mod clamp;
#[allow(unsafe_code)]
pub(crate) mod convolution;
#[allow(unsafe_code)]
pub(crate) mod copy;
#[allow(unsafe_code)]
pub(crate) mod dense;
pub(crate) mod dtypes;
#[allow(unsafe_code)]
pub(crate) mod elementwise;
#[allow(unsafe_code)]
pub(crate) mod finite;
#[allow(unsafe_code)]
pub(crate) mod fused;
pub(crate) mod image;
#[allow(unsafe_code)]
pub(crate) mod index;
#[allow(unsafe_code)]
pub(crate) mod int8;
#[allow(unsafe_code)]
pub(crate) mod map;
pub(crate) mod math;
#[allow(unsafe_code)]
pub(crate) mod matmul;
#[allow(unsafe_code)]
pub(crate) mod norm;
#[allow(unsafe_code)]
pub(crate) mod pool;
#[allow(unsafe_code)]
pub(crate) mod recurrent;
#[allow(unsafe_code)]
pub(crate) mod reduce;
#[allow(unsafe_code)]
pub(crate) mod signal;
#[allow(unsafe_code)]
pub(crate) mod softmax;
#[allow(unsafe_code)]
pub(crate) mod step;
#[allow(unsafe_code)]
pub(crate) mod strided;
#[allow(unsafe_code)]
pub(crate) mod update;

pub(crate) use arch::GIVES_PORTABLE_BITS;
