//! What the quantised ops' calls are given.

use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{input, optional, output};
use crate::ffi::graph::{optional_node, tensor_node_t};
use crate::ops::{Multiplier, Quantization, QuantizedLayer, QuantizedWindow};
use crate::{DType, Node};

/// What a quantised convolution or linear layer takes beside its input and its window. Set every field.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tensor_quantized_layer_t {
    /// i8 and dense, with a zero point of 0.
    weight: tensor_node_t,
    /// A `tensor_multiplier_t` for each output, or one for all: i32 [outputs or 1, 2], dense.
    multipliers: tensor_node_t,
    /// i32 [outputs], dense, or `TENSOR_NO_NODE`. Its scale is the input's times the weights'.
    bias: tensor_node_t,
    /// The input's zero point, from -128 to 127.
    x_zero_point: i32,
    /// The result's scale and zero point.
    result: Quantization,
    /// The lowest and the highest integer in the result: -128 and 127 for no activation.
    bounds: [i8; 2],
}

pub(super) unsafe fn layer(layer: *const tensor_quantized_layer_t) -> Result<QuantizedLayer> {
    // SAFETY: C passes null, or a layer.
    let layer = unsafe { input(layer) }?;
    Ok(QuantizedLayer {
        weight: Node(layer.weight),
        multipliers: Node(layer.multipliers),
        bias: optional_node(layer.bias),
        x_zero_point: layer.x_zero_point.try_into().map_err(|_| Error::Argument)?,
        result: layer.result,
        bounds: layer.bounds,
    })
}

pub(super) unsafe fn window(window: *const QuantizedWindow) -> Result<QuantizedWindow> {
    // SAFETY: C passes null, or a window.
    Ok(unsafe { optional(window) }?.copied().unwrap_or_default())
}

pub(super) unsafe fn bounds(bounds: *const i8) -> Result<[i8; 2]> {
    // SAFETY: C passes null, or two values.
    Ok(*unsafe { optional(bounds.cast()) }?.unwrap_or(&[i8::MIN, i8::MAX]))
}

/// The multiplier nearest to `factor`, which is from 0 to below 2^30. A layer's factor is its input's scale, times its
/// weights', over its result's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_multiplier_from_double(factor: f64, out: *mut Multiplier) -> tensor_status_t {
    let fits = (0.0..f64::from(1 << 30)).contains(&factor);
    // SAFETY: C passes null, or room for a multiplier.
    unsafe { output(out, || require(fits, Error::Argument).map(|()| Multiplier::new(factor))) }
}

/// Writes the two i8 values nearest to `low` and `high`, which may be infinite. As an op's bounds they are an
/// activation: 0 and 6 give a ReLU6.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_quantization_bounds(
    quantization: *const Quantization,
    low: f32,
    high: f32,
    bounds: *mut i8,
) -> tensor_status_t {
    // SAFETY: C passes null, or a quantisation and room for two values.
    unsafe {
        output(bounds.cast::<[i8; 2]>(), || {
            let quantization = *input(quantization)?;
            quantization.check(DType::I8).and(require(low <= high, Error::Argument))?;
            Ok(quantization.bounds(low, high))
        })
    }
}
