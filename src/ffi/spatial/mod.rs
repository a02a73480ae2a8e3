//! The C calls for convolution, pooling and normalisation.

mod convolution;
mod norm;
mod pool;
