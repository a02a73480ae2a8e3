//! Convolution, pooling and normalisation.
