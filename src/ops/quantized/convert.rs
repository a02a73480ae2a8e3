//! Between floats and integers, and from one scale to another.

use super::{Quantization, flip, with_dtype};
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, Named, Storage};
use crate::graph::{Code, RawGraph};
use crate::kernel::int8::convert::{DEQUANTIZE as TO_FLOATS, QUANTIZE as TO_BYTES, Scale};
use crate::kernel::int8::curves::{RAMP, Ramp};
use crate::kernel::int8::fixed::{Factor, Output};
use crate::kernel::step::Float;
use crate::ops::attributes::{Requantize, Scaled};
use crate::{DType, Descriptor, Node};

pub(crate) static WITH_SCALE: Definition = Definition {
    storage: Storage::View,
    shape: |inputs, attributes| quantization(attributes).check(inputs[0].dtype()).map(|()| *inputs[0]),
    ..Definition::new(Code::WithScale)
};

pub(crate) static QUANTIZE: Definition = Definition {
    shape: |inputs, attributes| {
        inputs[0].require_dtype(DType::F32).and(quantization(attributes).check(DType::I8))?;
        Ok(with_dtype(inputs[0], DType::I8))
    },
    prepare: Some(|call| call.map(TO_BYTES.with(&scale(call)))),
    ..Definition::new(Code::Quantize)
};

pub(crate) static DEQUANTIZE: Definition = Definition {
    shape: |inputs, attributes| {
        quantization(attributes).check(inputs[0].dtype()).map(|()| with_dtype(inputs[0], DType::F32))
    },
    prepare: Some(|call| call.map(TO_FLOATS.with(&scale(call)))),
    ..Definition::new(Code::Dequantize)
};

pub(crate) static REQUANTIZE: Definition = Definition {
    in_place: 1,
    shape: requantized_shape,
    prepare: Some(prepare_requantize),
    ..Definition::new(Code::Requantize)
};

pub(super) fn quantization(attributes: &Attributes) -> Quantization {
    let Scaled { scale, zero_point } = Named::of(attributes);
    Quantization { scale, zero_point }
}

fn scale(call: &Call) -> Scale {
    let Scaled { scale, zero_point } = Named::of(call.attributes);
    Scale { scale: Float::new(scale), zero_point: zero_point as isize, flip: flip(&call.first().desc) }
}

fn requantized_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let Requantize { x_scale, x_zero_point, scale, zero_point, unsigned } = Named::of(attributes);
    let dtype = if unsigned == 0 { DType::I8 } else { DType::U8 };
    require(unsigned <= 1, Error::Argument)?;
    Quantization::new(x_scale, x_zero_point).check(inputs[0].dtype())?;
    Quantization::new(scale, zero_point).check(dtype).map(|()| with_dtype(inputs[0], dtype))
}

fn prepare_requantize(call: &Call) -> Result<()> {
    let Requantize { x_scale, x_zero_point, scale, zero_point, .. } = Named::of(call.attributes);
    let low = -flip(&call.out.desc);
    call.map(RAMP.with(&Ramp {
        flip: flip(&call.first().desc),
        x_zero_point: x_zero_point as isize,
        factors: [Factor::new(f64::from(x_scale) / f64::from(scale)); 2],
        sign: 1,
        result: Output { zero_point: zero_point as isize, low, high: low + 255 },
    }))
}

impl RawGraph<'_> {
    pub fn requantize(
        &mut self,
        x: Node,
        x_quantization: Quantization,
        result: Quantization,
        to_u8: bool,
    ) -> Node {
        let Quantization { scale: x_scale, zero_point: x_zero_point } = x_quantization;
        let Quantization { scale, zero_point } = result;
        let attributes = Requantize { x_scale, x_zero_point, scale, zero_point, unsigned: to_u8.into() };
        self.record(&REQUANTIZE, &[x], attributes.words())
    }
}
