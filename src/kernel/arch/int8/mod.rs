//! The inner loops of the int8 kernels. Every family gives the same bytes.

pub(crate) mod general;
pub(crate) mod helium;
pub(crate) mod scalar;
pub(crate) mod planes;
