//! Convolution, depthwise convolution and the linear layer on plain weights, as one computation.

use super::fixed::{Multiplier, Output};
use crate::kernel::image::Window;
use crate::kernel::step::{Kernel, Work, kernel, numbers};
use crate::kernel::strided;

/// The tensors of a step, after the result and `x`. The bias may be absent.
pub(crate) const WEIGHT: usize = 2;
pub(crate) const MULTIPLIERS: usize = 3;
pub(crate) const BIAS: usize = 4;

numbers! {
    /// One image of a layer. The step's axes go over the images. A linear layer has an image of one row, and a window
    /// of one tap. No tensor is empty, and the result is dense.
    pub(crate) struct Layer {
        /// Rows, columns and channels.
        pub input: [usize; 3],
        pub input_strides: [isize; 3],
        pub output: [usize; 3],
        /// Its padding is what comes before.
        pub window: Window,
        /// The channels that each output reads, and the outputs that read the same ones.
        pub group_inputs: usize,
        pub group_outputs: usize,
        /// From one output to the next, and from one tap to the next. A tap's inputs are consecutive.
        pub weight_strides: [usize; 2],
        /// 1, or 0 if the outputs share one.
        pub multiplier_stride: usize,
        pub input_zero_point: isize,
        pub result: Output,
    }
}

/// What every other kernel for these layers is tested against.
pub(crate) const REFERENCE: Kernel<Layer> = kernel!(int8_layer, Layer, |work, layer| {
    // SAFETY: each position starts an image of the result and of `x`.
    strided::each_position(work.axes, work.operands(), |&[out, x, ..]| unsafe {
        reference(work, layer, x.cast(), out.cast());
    });
    Ok(())
});

unsafe fn reference(work: &Work, layer: &Layer, x: *const i8, mut out: *mut i8) {
    let ([rows, columns, outputs], [down, across]) = (layer.output, &layer.window);
    let [row_stride, column_stride, channel_stride] = layer.input_strides;
    let (bias, multipliers) = (work.data[BIAS].cast::<i32>(), work.data[MULTIPLIERS].cast::<Multiplier>());
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        for output in 0..outputs {
            let first = output.checked_div(layer.group_outputs).unwrap_or(0) * layer.group_inputs;
            // SAFETY: taps in the padding are left out, and every other index is within its tensor's shape.
            unsafe {
                let mut sum = if bias.is_null() { 0 } else { *bias.add(output) };
                for (tap_row, y) in down.taps_within(row, layer.input[0]) {
                    for (tap_column, at) in across.taps_within(column, layer.input[1]) {
                        let pixel = x.offset(y as isize * row_stride + at as isize * column_stride);
                        let tap = (tap_row * across.size + tap_column) * layer.weight_strides[1];
                        let weights =
                            work.data[WEIGHT].cast::<i8>().add(output * layer.weight_strides[0] + tap);
                        for input in 0..layer.group_inputs {
                            let value = *pixel.offset((first + input) as isize * channel_stride);
                            let centred = i32::from(value) - layer.input_zero_point as i32;
                            sum = sum.wrapping_add(centred * i32::from(*weights.add(input)));
                        }
                    }
                }
                *out = layer.result.finish((*multipliers.add(output * layer.multiplier_stride)).apply(sum));
                out = out.add(1);
            }
        }
    }
}
