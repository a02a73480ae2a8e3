//! The eager norms.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, optional, status};
use crate::ops::norm::batch::frozen_batch_norm_raw;
use crate::ops::norm::layer::layer_norm_raw;
use crate::tensor::RawTensor;

/// The eager form of `tensor_graph_layer_norm`. `bias`, or both it and `weight`, may be null.
/// `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_layer_norm(
    x: *const RawTensor,
    axes: usize,
    weight: *const RawTensor,
    bias: *const RawTensor,
    epsilon: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        layer_norm_raw(input(x)?, axes, [optional(weight)?, optional(bias)?], epsilon, input(out)?)
    })
}

/// The eager form of `tensor_graph_frozen_batch_norm`. `bias`, or both it and `weight`, may be null.
/// `out` may be `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_frozen_batch_norm(
    x: *const RawTensor,
    mean: *const RawTensor,
    variance: *const RawTensor,
    weight: *const RawTensor,
    bias: *const RawTensor,
    epsilon: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        let required = [input(x)?, input(mean)?, input(variance)?];
        frozen_batch_norm_raw(required, [optional(weight)?, optional(bias)?], epsilon, input(out)?)
    })
}
