//! The eager forms of the signal ops. No `out` may overlap an operand.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, optional, run_eager, status};
use crate::graph::op::Attributes;
use crate::ops::signal::{self, COMPLEX_MAGNITUDE, COMPLEX_POWER, HAMMING_WINDOW, HANN_WINDOW};
use crate::tensor::RawTensor;

/// The eager form of `tensor_graph_rfft`. `window` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_rfft(
    x: *const RawTensor,
    window: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { signal::rfft_raw(input(x)?, optional(window)?, input(out)?) })
}

/// The eager form of `tensor_graph_stft`. `window` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_stft(
    x: *const RawTensor,
    size: usize,
    hop: usize,
    window: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { signal::stft_raw(input(x)?, size, hop, optional(window)?, input(out)?) })
}

/// The eager form of `tensor_graph_complex_magnitude`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_complex_magnitude(
    x: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&COMPLEX_MAGNITUDE, [x], Attributes::NONE, out) }
}

/// The eager form of `tensor_graph_complex_power`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_complex_power(x: *const RawTensor, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    unsafe { run_eager(&COMPLEX_POWER, [x], Attributes::NONE, out) }
}

/// Fills the vector `out` with what `tensor_graph_hann_window` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_hann_window(periodic: bool, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { signal::window_raw(&HANN_WINDOW, periodic, input(out)?) })
}

/// Fills the vector `out` with what `tensor_graph_hamming_window` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_hamming_window(periodic: bool, out: *const RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { signal::window_raw(&HAMMING_WINDOW, periodic, input(out)?) })
}

/// The eager form of `tensor_graph_mel`. The last axis of `out` gives the number of bands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_mel(
    x: *const RawTensor,
    sample_rate: f32,
    low: f32,
    high: f32,
    slaney: bool,
    equal_area: bool,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        signal::mel_raw(input(x)?, [sample_rate, low, high], [slaney, equal_area], input(out)?)
    })
}

/// The eager form of `tensor_graph_dct`. The last axis of `out` gives the number of coefficients.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_dct(
    x: *const RawTensor,
    orthonormal: bool,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { signal::dct_raw(input(x)?, orthonormal, input(out)?) })
}
