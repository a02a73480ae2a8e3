//! Eager operations. Each validates its operands, then writes into an `out` that has the result's shape.
//
// table.toml lists every op, and `attributes` and `calls` are generated from it. One file or folder holds the rest
// of an op family: shape rule, kernel, gradient rule, and any call that does more than pass its arguments on.
// `RawGraph`'s methods are documented where `safe_graph` passes them on, mostly from the table.
// A kernel's `unsafe` block relies on what the code that prepares it passed. The `_raw` calls take tensors whose fields
// may hold anything: their memory must be live, and nothing else may use `out` meanwhile.

#[allow(unsafe_code)]
pub(crate) mod activations;
pub(crate) mod attributes;
#[allow(unsafe_code)]
pub(crate) mod binary;
#[allow(unsafe_code)]
mod calls;
pub(crate) mod carry;
#[allow(unsafe_code)]
pub(crate) mod cast;
#[allow(unsafe_code)]
pub(crate) mod classify;
#[allow(unsafe_code)]
pub(crate) mod compare;
#[allow(unsafe_code)]
pub(crate) mod convolution;
#[allow(unsafe_code)]
pub(crate) mod copy;
#[allow(unsafe_code)]
pub(crate) mod custom;
#[allow(unsafe_code)]
pub(crate) mod eager;
mod elementwise;
mod input;
#[allow(unsafe_code)]
pub(crate) mod join;
#[allow(unsafe_code)]
pub(crate) mod lookup;
#[allow(unsafe_code)]
pub(crate) mod loss;
#[allow(unsafe_code)]
pub(crate) mod mask;
#[allow(unsafe_code)]
pub(crate) mod matmul;
#[allow(unsafe_code)]
pub(crate) mod norm;
#[allow(unsafe_code)]
pub(crate) mod pool;
#[cfg(test)]
mod properties;
pub(crate) mod quantized;
#[allow(unsafe_code)]
pub(crate) mod random;
pub(crate) mod recurrent;
#[allow(unsafe_code)]
pub(crate) mod reduce;
pub(crate) mod reshape;
#[allow(unsafe_code)]
pub(crate) mod signal;
#[allow(unsafe_code)]
pub(crate) mod softmax;
#[allow(unsafe_code)]
pub(crate) mod transposed_convolution;
#[allow(unsafe_code)]
pub(crate) mod unary;
pub(crate) mod views;
pub(crate) mod window;

pub use activations::{clamp, clamp_f32};
pub use binary::{add, add_f32, maximum, maximum_f32, minimum, minimum_f32, mul, mul_f32, sub, sub_f32};
pub use calls::*;
pub use cast::{
    cast, cast_scaled, cast_scaled_from_f32, cast_scaled_to_f32, cast_typed, ring_cast_scaled,
    ring_cast_scaled_to_f32, ring_copy,
};
pub use compare::{Comparison, compare, compare_f32};
pub use convolution::{ConvOptions, conv1d, conv2d};
pub use copy::{copy, fill, fill_f32, reshape_copy, reshape_gradient};
pub use input::{InPlace, Input};
pub use join::{concat, pad, pad_f32};
pub use lookup::{gather, index_select, scatter_add, scatter_add_f32};
pub use mask::select_where;
pub use matmul::{linear, matmul};
pub use norm::batch::frozen_batch_norm;
pub use norm::layer::layer_norm;
pub use pool::{PoolOptions, avg_pool1d, avg_pool2d, max_pool1d, max_pool2d};
pub use quantized::{Multiplier, Quantization, QuantizedLayer, QuantizedWindow};
pub use reduce::numbers::{argmax, argmax_f32, dot, dot_f32, sum, sum_f32};
pub use reduce::{max, mean, min, variance};
pub use signal::{complex_magnitude, complex_power, dct, hamming_window, hann_window, mel, rfft, stft};
pub use transposed_convolution::conv_transpose2d;
