//! What a compiled program needs on the chip. It knows no graph and no file format.

pub(crate) mod persistent;
