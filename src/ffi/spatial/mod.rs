//! C calls for convolution, pooling and normalisation.
