//! Scalar functions that give the same bits on every core.

pub(crate) fn exp(x: f32) -> f32 {
    libm::expf(x)
}

pub(crate) fn log(x: f32) -> f32 {
    libm::logf(x)
}

pub(crate) fn tanh(x: f32) -> f32 {
    libm::tanhf(x)
}

pub(crate) fn sqrt(x: f32) -> f32 {
    libm::sqrtf(x)
}
