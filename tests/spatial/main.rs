//! Convolution, pooling and normalisation, against naive f64 references.

mod bad_input;
mod convolution;
mod norm;
mod pool;
mod support;
