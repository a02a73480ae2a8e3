//! Spectra and the features made from them. Each kernel works along the last axis, at every position of the others.

pub(super) mod circle;
pub(crate) mod features;
pub(crate) mod fft;
