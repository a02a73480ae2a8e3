//! Convolution, pooling and normalisation loops.
