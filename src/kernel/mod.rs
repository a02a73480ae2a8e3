//! Loops over validated views. They use raw pointers throughout, since C may pass aliasing tensors.
#![allow(unsafe_code)]

pub(crate) mod arithmetic;
pub(crate) mod copy;
mod cores;
pub(crate) mod dense;
pub(crate) mod finite;
pub(crate) mod general;
pub(crate) mod groups;
pub(crate) mod index;
pub(crate) mod lanes;
pub(crate) mod map;
pub(crate) mod math;
pub(crate) mod matmul;
pub(crate) mod product;
pub(crate) mod reduce;
pub(crate) mod spatial;
pub(crate) mod total;
pub(crate) mod walk;
