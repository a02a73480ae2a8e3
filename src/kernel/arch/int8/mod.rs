//! The inner loops of the int8 kernels. Every family gives the same bytes.

pub(crate) mod elementwise;
pub(crate) mod general;
pub(crate) mod helium;
pub(crate) mod planes;
pub(crate) mod products;
pub(crate) mod scalar;
