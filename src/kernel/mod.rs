//! Loops over validated views.
#![allow(unsafe_code)]

pub(crate) mod dense;
pub(crate) mod math;
pub(crate) mod matmul;
