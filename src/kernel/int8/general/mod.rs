//! The quick kernels for layers on plain weights. They have no scratch, and keep a tile's work on the stack.

use super::fixed::Multiplier;
use super::layer::{BIAS, Layer, MULTIPLIERS, REFERENCE, WEIGHT};
use crate::kernel::step::{Kernel, Work, kernel};
use crate::kernel::strided;

pub(super) mod depthwise;
mod products;
pub(super) mod scaling;
pub(crate) mod window;

/// One image of a layer.
pub(crate) struct Tensors {
    pub x: *const i8,
    pub out: *mut i8,
    pub weights: *const i8,
    pub multipliers: *const Multiplier,
    /// It may be null.
    pub bias: *const i32,
}

const PRODUCTS: Kernel<Layer> = kernel!(int8_general_products, Layer, |work, layer| {
    // SAFETY: `kernel_for` found that the layer suits this function.
    unsafe { each_image(work, layer, products::compute) };
    Ok(())
});

const DEPTHWISE: Kernel<Layer> = kernel!(int8_general_depthwise, Layer, |work, layer| {
    // SAFETY: `kernel_for` found that the layer suits this function.
    unsafe { each_image(work, layer, depthwise::compute) };
    Ok(())
});

/// The quickest kernel that takes the layer's layout.
#[inline(always)]
pub(crate) fn kernel_for(layer: &Layer, is_depthwise: bool) -> Kernel<Layer> {
    match is_depthwise {
        _ if layer.input[2] > 1 && layer.input_strides[2] != 1 => REFERENCE,
        true => DEPTHWISE,
        false if layer.group_outputs == layer.output[2] => PRODUCTS,
        false => REFERENCE,
    }
}

#[inline(never)]
unsafe fn each_image(work: &Work, layer: &Layer, compute: unsafe fn(&Layer, &Tensors)) {
    strided::each_position(work.axes, work.operands(), |&[out, x, ..]| {
        let (weights, multipliers, bias) =
            (work.data[WEIGHT].cast(), work.data[MULTIPLIERS].cast(), work.data[BIAS].cast());
        // SAFETY: the position starts an image of the result and of `x`.
        unsafe { compute(layer, &Tensors { x: x.cast(), out: out.cast(), weights, multipliers, bias }) };
    });
}
