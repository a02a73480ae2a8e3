//! Activation functions. Where TFLite Micro divides scales in f32, so do these.

use super::convert::quantization;
use super::{Quantization, all_i8, check_bounds};
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, Named, Prepare, ShapeRule};
use crate::graph::{Code, RawGraph};
use crate::kernel::int8::curves::{HARD_SWISH, HardSwish, RAMP, Ramp, SIGMOID, Squash, TANH};
use crate::kernel::int8::fixed::{Factor, Output};
use crate::ops::attributes::{QuantizedClamp, QuantizedLeakyRelu, Rescaled};
use crate::{DType, Descriptor, Node};

const fn activation(code: Code, shape: ShapeRule, prepare: Prepare) -> Definition {
    Definition { in_place: 1, shape, prepare: Some(prepare), ..Definition::new(code) }
}

pub(crate) static QUANTIZED_SIGMOID: Definition =
    activation(Code::QuantizedSigmoid, scaled_shape, |call| call.map(SIGMOID.with(&squash(call))));
pub(crate) static QUANTIZED_TANH: Definition =
    activation(Code::QuantizedTanh, scaled_shape, |call| call.map(TANH.with(&squash(call))));

pub(crate) static QUANTIZED_HARD_SWISH: Definition = activation(
    Code::QuantizedHardSwish,
    |inputs, attributes| {
        let result = rescaled_shape(inputs, attributes)?;
        require(hard_swish(attributes).factor.shift <= 0, Error::Argument).map(|()| result)
    },
    |call| call.map(HARD_SWISH.with(&hard_swish(call.attributes))),
);

pub(crate) static QUANTIZED_LEAKY_RELU: Definition = activation(
    Code::QuantizedLeakyRelu,
    |inputs, attributes| {
        require(QuantizedLeakyRelu::of(attributes).slope.is_finite(), Error::Argument)?;
        rescaled_shape(inputs, attributes)
    },
    |call| ramp(call, QuantizedLeakyRelu::of(call.attributes).slope, [i8::MIN, i8::MAX]),
);

pub(crate) static QUANTIZED_CLAMP: Definition = activation(
    Code::QuantizedClamp,
    |inputs, attributes| {
        let QuantizedClamp { low, high, .. } = Named::of(attributes);
        check_bounds(low, high).and_then(|()| rescaled_shape(inputs, attributes))
    },
    |call| {
        let QuantizedClamp { low, high, .. } = Named::of(call.attributes);
        ramp(call, 1.0, [low, high])
    },
);

/// The attributes start with the operand's scale and zero point.
fn scaled_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    all_i8(inputs).and(quantization(attributes).check(DType::I8)).map(|()| *inputs[0])
}

fn rescaled_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let Rescaled { scale, zero_point, .. } = Named::of(attributes);
    Quantization::new(scale, zero_point).check(DType::I8).and_then(|()| scaled_shape(inputs, attributes))
}

fn squash(call: &Call) -> Squash {
    let Quantization { scale, zero_point } = quantization(call.attributes);
    Squash::new(scale, zero_point)
}

fn ramp(call: &Call, slope: f32, [low, high]: [i8; 2]) -> Result<()> {
    let Rescaled { x_scale, x_zero_point, scale, zero_point } = Named::of(call.attributes);
    call.map(RAMP.with(&Ramp {
        flip: 128,
        x_zero_point: x_zero_point as isize,
        factors: [x_scale * slope.abs(), x_scale].map(|step| Factor::new((step / scale).into())),
        sign: if slope < 0.0 { -1 } else { 1 },
        result: Output::new(zero_point as i8, low, high),
    }))
}

fn hard_swish(attributes: &Attributes) -> HardSwish {
    let Rescaled { x_scale, x_zero_point, scale, zero_point } = Named::of(attributes);
    let short = |to: f32| {
        let factor = Factor::new((x_scale / 128.0 / to).into());
        Factor { mantissa: (((factor.mantissa >> 15) + 1) >> 1).min(i16::MAX.into()), ..factor }
    };
    let result = Quantization::new(scale, zero_point).output();
    HardSwish {
        x_zero_point: x_zero_point as isize,
        factor: short(scale),
        gate: short(3.0 / 32768.0),
        result,
    }
}

impl RawGraph<'_> {
    pub fn quantized_relu(&mut self, x: Node, x_quantization: Quantization, result: Quantization) -> Node {
        self.quantized_clamp(x, x_quantization, result, result.bounds(0.0, f32::INFINITY))
    }

    pub fn quantized_relu6(&mut self, x: Node, x_quantization: Quantization, result: Quantization) -> Node {
        self.quantized_clamp(x, x_quantization, result, result.bounds(0.0, 6.0))
    }
}
