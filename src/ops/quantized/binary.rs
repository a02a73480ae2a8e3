//! Sums, differences and products, with broadcasting.

use super::{Quantization, all_i8, check_bounds};
use crate::error::Result;
use crate::graph::op::{Attributes, Definition, Named, Prepare};
use crate::graph::{Code, RawGraph};
use crate::kernel::int8::binary::{HEADROOM, Multiplication, PRODUCT, SUM, Sum};
use crate::kernel::int8::fixed::{Factor, Output};
use crate::layout::broadcast_shape;
use crate::ops::attributes::QuantizedPair;
use crate::{DType, Descriptor, Node};

const fn binary(code: Code, prepare: Prepare) -> Definition {
    Definition { arity: [2, 2], in_place: 0b11, shape, prepare: Some(prepare), ..Definition::new(code) }
}

pub(crate) static QUANTIZED_ADD: Definition =
    binary(Code::QuantizedAdd, |call| call.map(SUM.with(&sum(&Named::of(call.attributes), 1))));
pub(crate) static QUANTIZED_SUB: Definition =
    binary(Code::QuantizedSub, |call| call.map(SUM.with(&sum(&Named::of(call.attributes), -1))));
pub(crate) static QUANTIZED_MUL: Definition = binary(Code::QuantizedMul, |call| {
    let pair = QuantizedPair::of(call.attributes);
    let factor = Factor::new(f64::from(pair.a_scale) * f64::from(pair.b_scale) / f64::from(pair.scale));
    call.map(PRODUCT.with(&Multiplication { zero_points: zero_points(&pair), factor, result: output(&pair) }))
});

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let pair = QuantizedPair::of(attributes);
    all_i8(inputs).and(check_bounds(pair.low, pair.high))?;
    [pair.a_scale, pair.b_scale, pair.scale]
        .iter()
        .try_for_each(|&scale| Quantization::new(scale, 0).check(DType::I8))?;
    broadcast_shape(inputs[0], &inputs[1..])
}

fn zero_points(pair: &QuantizedPair) -> [isize; 2] {
    [pair.a_zero_point.into(), pair.b_zero_point.into()]
}

fn output(pair: &QuantizedPair) -> Output {
    Output::new(pair.zero_point, pair.low, pair.high)
}

pub(crate) fn sum(pair: &QuantizedPair, sign: isize) -> Sum {
    let shared = 2.0 * f64::from(pair.a_scale.max(pair.b_scale));
    let factors = [pair.a_scale, pair.b_scale].map(|scale| Factor::new(f64::from(scale) / shared));
    let factor = Factor::new(shared / (f64::from(1 << HEADROOM) * f64::from(pair.scale)));
    Sum::new(zero_points(pair), factors, sign, factor, output(pair))
}

impl RawGraph<'_> {
    pub fn quantized_add(
        &mut self,
        a: Node,
        a_quantization: Quantization,
        b: Node,
        b_quantization: Quantization,
        result: Quantization,
        bounds: [i8; 2],
    ) -> Node {
        self.record_pair(&QUANTIZED_ADD, [a, b], [a_quantization, b_quantization, result], bounds)
    }

    pub fn quantized_sub(
        &mut self,
        a: Node,
        a_quantization: Quantization,
        b: Node,
        b_quantization: Quantization,
        result: Quantization,
        bounds: [i8; 2],
    ) -> Node {
        self.record_pair(&QUANTIZED_SUB, [a, b], [a_quantization, b_quantization, result], bounds)
    }

    pub fn quantized_mul(
        &mut self,
        a: Node,
        a_quantization: Quantization,
        b: Node,
        b_quantization: Quantization,
        result: Quantization,
        bounds: [i8; 2],
    ) -> Node {
        self.record_pair(&QUANTIZED_MUL, [a, b], [a_quantization, b_quantization, result], bounds)
    }

    fn record_pair(
        &mut self,
        op: &'static Definition,
        operands: [Node; 2],
        quantizations: [Quantization; 3],
        [low, high]: [i8; 2],
    ) -> Node {
        let checked = quantizations.iter().try_for_each(|each| each.check(DType::I8));
        let [a_scale, b_scale, scale] = quantizations.map(|each| each.scale);
        let [a_zero_point, b_zero_point, zero_point] = quantizations.map(|each| each.zero_point as i8);
        let pair =
            QuantizedPair { a_scale, b_scale, scale, a_zero_point, b_zero_point, zero_point, low, high };
        self.record_if(checked, op, &operands, pair.words())
    }
}
