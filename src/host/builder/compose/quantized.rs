//! Quantised ops, from the scales of their operands and then of their result.

use crate::DType;
use crate::graph::op::{Definition, Named};
use crate::host::builder::Builder;
use crate::host::error::Result;
use crate::ops::Quantization;
use crate::ops::attributes::{
    QuantizedClamp, QuantizedLeakyRelu, QuantizedMean, QuantizedPair, Requantize, Rescaled, Scaled,
};
use crate::ops::quantized::activations::{QUANTIZED_CLAMP, QUANTIZED_HARD_SWISH, QUANTIZED_LEAKY_RELU};
use crate::ops::quantized::convert::{QUANTIZE, REQUANTIZE, WITH_SCALE};
use crate::ops::quantized::reduce::QUANTIZED_MEAN;

fn rescaled([x, Quantization { scale, zero_point }]: [Quantization; 2]) -> Rescaled {
    Rescaled { x_scale: x.scale, x_zero_point: x.zero_point, scale, zero_point }
}

impl Builder {
    /// An op whose attributes are one scale and zero point.
    pub fn scaled(
        &mut self,
        op: &'static Definition,
        x: usize,
        Quantization { scale, zero_point }: Quantization,
    ) -> Result<usize> {
        self.push(op, &[x], Scaled { scale, zero_point }.words())
    }

    /// The same integers, standing for other values.
    pub fn with_scale(&mut self, x: usize, to: Quantization) -> Result<usize> {
        if self.quantization(x) == Some(to) {
            return Ok(x);
        }
        self.scaled(&WITH_SCALE, x, to)
    }

    /// From f32 to i8 or u8.
    pub fn quantize(&mut self, x: usize, to: Quantization, dtype: DType) -> Result<usize> {
        let signed = Quantization::new(to.scale, to.zero_point - if dtype == DType::U8 { 128 } else { 0 });
        let bytes = self.scaled(&QUANTIZE, x, signed)?;
        self.requantize(bytes, signed, to, dtype)
    }

    /// The same values, as other integers.
    pub fn requantize(
        &mut self,
        x: usize,
        from: Quantization,
        to: Quantization,
        dtype: DType,
    ) -> Result<usize> {
        if from == to && self.dtype(x) == dtype {
            return Ok(x);
        }
        let attributes = Requantize {
            x_scale: from.scale,
            x_zero_point: from.zero_point,
            scale: to.scale,
            zero_point: to.zero_point,
            unsigned: (dtype == DType::U8).into(),
        };
        self.push(&REQUANTIZE, &[x], attributes.words())
    }

    /// A sum, a difference or a product.
    pub fn quantized_pair(
        &mut self,
        op: &'static Definition,
        operands: [usize; 2],
        scales: [Quantization; 3],
        [low, high]: [i8; 2],
    ) -> Result<usize> {
        let [a_scale, b_scale, scale] = scales.map(|each| each.scale);
        let [a_zero_point, b_zero_point, zero_point] = scales.map(|each| each.zero_point as i8);
        let pair =
            QuantizedPair { a_scale, b_scale, scale, a_zero_point, b_zero_point, zero_point, low, high };
        self.push(op, &operands, pair.words())
    }

    pub fn quantized_clamp(
        &mut self,
        x: usize,
        scales: [Quantization; 2],
        [low, high]: [i8; 2],
    ) -> Result<usize> {
        let Rescaled { x_scale, x_zero_point, scale, zero_point } = rescaled(scales);
        let attributes = QuantizedClamp { x_scale, x_zero_point, scale, zero_point, low, high };
        self.push(&QUANTIZED_CLAMP, &[x], attributes.words())
    }

    pub fn quantized_leaky_relu(&mut self, x: usize, scales: [Quantization; 2], slope: f32) -> Result<usize> {
        let Rescaled { x_scale, x_zero_point, scale, zero_point } = rescaled(scales);
        let attributes = QuantizedLeakyRelu { x_scale, x_zero_point, scale, zero_point, slope };
        self.push(&QUANTIZED_LEAKY_RELU, &[x], attributes.words())
    }

    pub fn quantized_hard_swish(&mut self, x: usize, scales: [Quantization; 2]) -> Result<usize> {
        self.push(&QUANTIZED_HARD_SWISH, &[x], rescaled(scales).words())
    }

    /// Over the axes in a mask, which keep length 1.
    pub fn quantized_mean(&mut self, x: usize, scales: [Quantization; 2], axes: usize) -> Result<usize> {
        let Rescaled { x_scale, x_zero_point, scale, zero_point } = rescaled(scales);
        self.push(
            &QUANTIZED_MEAN,
            &[x],
            QuantizedMean { axes, x_scale, x_zero_point, scale, zero_point }.words(),
        )
    }
}
