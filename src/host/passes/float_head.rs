//! Rebuilds a quantised model with its last layers in f32, so that they can train.

use crate::DType;
use crate::graph::Code;
use crate::graph::op::{Attributes, Definition, Named};
use crate::host::builder::Builder;
use crate::host::builder::compose::{CHANNELS_FIRST, CHANNELS_LAST, Pooling, Slide};
use crate::host::error::{Result, unsupported};
use crate::host::model::{HostModel, HostNode};
use crate::host::passes::int8::layer::Layer;
use crate::ops::Quantization;
use crate::ops::activations::{HARD_SWISH, LEAKY_RELU, SIGMOID, TANH};
use crate::ops::attributes as named;
use crate::ops::binary::{ADD, MUL, SUB};
use crate::ops::matmul::LINEAR;
use crate::ops::quantized::convert::DEQUANTIZE;
use crate::ops::quantized::{layers, pool};
use crate::ops::reduce::MEAN;
use crate::ops::softmax::SOFTMAX;
use std::collections::HashMap;
use std::format;
use std::string::String;
use std::vec::Vec;

/// The `chosen` layers, which are in order, and all that follows them, compute in f32 from frozen f32 weights. The outputs keep their
/// dtypes and scales.
pub(crate) fn with_float_head(model: &HostModel, chosen: &[usize]) -> Result<HostModel> {
    let mut head = Head {
        model,
        builder: Builder::new(usize::MAX, model.batch),
        twins: Vec::new(),
        names: HashMap::new(),
    };
    for (index, node) in model.nodes.iter().enumerate() {
        let is_float = chosen.binary_search(&index).is_ok()
            || node.operands.iter().any(|&operand| head.twins[operand].is_float);
        let twin = if is_float {
            head.in_floats(index)?
        } else {
            let operands = node.operands.iter().map(|&operand| head.twins[operand].node).collect();
            head.builder.add(HostNode { operands, ..node.clone() })?
        };
        head.twins.push(Twin { node: twin, is_float: is_float && node.layout.dtype() != DType::I32 });
    }
    for &output in &model.outputs {
        let node = head.in_own_dtype(output)?;
        head.builder.output(model.nodes[output].name.clone(), node)?;
    }
    head.builder.into_model()
}

/// The layer that a quantised layer's weights are named after.
pub(crate) fn layer_name<'m>(model: &'m HostModel, layer: &HostNode) -> &'m str {
    let weight = &model.base_of(layer.operands[1]).name;
    weight.rsplit_once('.').map_or(weight, |(layer, _)| layer)
}

/// What a node of the old model has become.
struct Twin {
    node: usize,
    /// It holds the values that the old node's integers stood for.
    is_float: bool,
}

struct Head<'m> {
    model: &'m HostModel,
    builder: Builder,
    twins: Vec<Twin>,
    /// How many f32 tensors have wanted each name.
    names: HashMap<String, usize>,
}

/// The activation that a result's bounds stand for. A bound that is only the dtype's end is none, except where a ReLU's is.
fn range(Quantization { scale, zero_point }: Quantization, low: i8, high: i8) -> [f32; 2] {
    let [least, most] = [low, high].map(|bound| scale * (i32::from(bound) - zero_point) as f32);
    let least = if low == i8::MIN && least != 0.0 { f32::NEG_INFINITY } else { least };
    match high {
        _ if least == 0.0 && (most - 6.0).abs() <= scale => [0.0, 6.0],
        i8::MAX => [least, f32::INFINITY],
        _ => [least, most],
    }
}

impl Head<'_> {
    fn quantization(&self, old: usize) -> Result<Quantization> {
        let cause = "the scale of a value in the last layers is unknown; record its input with `with_scale`";
        self.model.quantization(old).ok_or_else(|| unsupported(cause))
    }

    fn floats(&mut self, old: usize) -> Result<usize> {
        let node = self.twins[old].node;
        if self.builder.dtype(node) == DType::F32 {
            return Ok(node);
        }
        self.builder.scaled(&DEQUANTIZE, node, self.quantization(old)?)
    }

    fn in_own_dtype(&mut self, old: usize) -> Result<usize> {
        let (node, dtype) = (self.twins[old].node, self.model.nodes[old].layout.dtype());
        if self.builder.dtype(node) == dtype {
            return Ok(node);
        }
        self.builder.quantize(node, self.quantization(old)?, dtype)
    }

    fn in_floats(&mut self, index: usize) -> Result<usize> {
        use Code::*;
        let node = &self.model.nodes[index];
        let (code, attributes, x) = (node.code(), &node.attributes, self.floats(node.operands[0])?);
        match code {
            WithScale | Quantize | Dequantize | Requantize => Ok(x),
            QuantizedConv2d | QuantizedDepthwiseConv2d | QuantizedLinear => self.layer(index, x),
            QuantizedAdd => self.binary(&ADD, index, x),
            QuantizedSub => self.binary(&SUB, index, x),
            QuantizedMul => self.binary(&MUL, index, x),
            QuantizedMaxPool2d | QuantizedAvgPool2d => {
                let settings = named::QuantizedPool::of(attributes);
                let (window, size) = (pool::window(&settings).0, [settings.rows, settings.columns]);
                let pool = if code == QuantizedMaxPool2d { Pooling::Max } else { Pooling::AverageWithin };
                let image = self.builder.permute(x, &CHANNELS_FIRST)?;
                let pooled = self.builder.pool(image, pool, &Slide::of(&window, size), false)?;
                let pooled = self.builder.permute(pooled, &CHANNELS_LAST)?;
                self.clamp(index, pooled, settings.low, settings.high)
            }
            QuantizedMean => {
                let axes = named::QuantizedMean::of(attributes).axes;
                self.builder.push(&MEAN, &[x], named::Reduction { axes, correction: 0 }.words())
            }
            QuantizedSoftmax => {
                let beta = named::QuantizedSoftmax::of(attributes).beta;
                let logits = self.builder.with_number(&MUL, x, beta)?;
                self.builder.push(&SOFTMAX, &[logits], named::Axis { axis: -1 }.words())
            }
            QuantizedSigmoid => self.builder.apply(&SIGMOID, &[x]),
            QuantizedTanh => self.builder.apply(&TANH, &[x]),
            QuantizedHardSwish => self.builder.apply(&HARD_SWISH, &[x]),
            QuantizedLeakyRelu => {
                let slope = named::QuantizedLeakyRelu::of(attributes).slope;
                self.builder.map(&LEAKY_RELU, &[x], named::LeakyRelu { slope }.words())
            }
            QuantizedClamp => {
                let named::QuantizedClamp { low, high, .. } = Named::of(attributes);
                self.clamp(index, x, low, high)
            }
            QuantizedPad => {
                let named::QuantizedPad { axis, before, after, value } = Named::of(attributes);
                let (Quantization { scale, zero_point }, axis) =
                    (self.quantization(index)?, self.builder.axis(x, axis)?);
                self.builder.pad(x, axis, [before, after], scale * (i32::from(value) - zero_point) as f32)
            }
            QuantizedConcat => {
                let parts: Vec<usize> =
                    node.operands.iter().map(|&part| self.floats(part)).collect::<Result<_>>()?;
                self.builder.concat(&parts, named::Axis::of(attributes).axis)
            }
            // The rest take f32 as they are.
            _ => {
                let others = node.operands[1..].iter().map(|&operand| self.twins[operand].node);
                self.builder.push(node.op, &[x].into_iter().chain(others).collect::<Vec<_>>(), *attributes)
            }
        }
    }

    fn clamp(&mut self, old: usize, x: usize, low: i8, high: i8) -> Result<usize> {
        let range = range(self.quantization(old)?, low, high);
        self.builder.clamp(x, range)
    }

    fn binary(&mut self, op: &'static Definition, old: usize, a: usize) -> Result<usize> {
        let node = &self.model.nodes[old];
        let pair = named::QuantizedPair::of(&node.attributes);
        let b = self.floats(node.operands[1])?;
        let result = self.builder.apply(op, &[a, b])?;
        self.clamp(old, result, pair.low, pair.high)
    }

    fn layer(&mut self, old: usize, x: usize) -> Result<usize> {
        let node = &self.model.nodes[old];
        let name = layer_name(self.model, node);
        let layer = Layer::of(self.model, old).ok_or_else(|| {
            unsupported(format!(
                "the layer {name:?} has groups, or weights that are not constant, and cannot train"
            ))
        })?;
        // A multiplier is the input's scale times the weights', over the result's. A sum has the first two.
        let [x_scale, scale] =
            [self.quantization(node.operands[0])?, self.quantization(old)?].map(|each| f64::from(each.scale));
        let unit = |output: usize| {
            let multiplier = layer.multipliers[output];
            f64::from(multiplier.mantissa) * f64::from(multiplier.shift - 31).exp2() * scale
        };
        let ([.., outputs], [down, across]) = (layer.output, layer.window);
        let shape = match node.code() {
            Code::QuantizedDepthwiseConv2d => &[outputs, down.size, across.size, 1],
            _ => self.model.nodes[node.operands[1]].layout.shape(),
        };
        let weight = self.tensor(format!("{name}.weight"), shape, |index| {
            f64::from(layer.weights[index]) * unit(index / layer.depth()) / x_scale
        })?;
        let bias = self.tensor(format!("{name}.bias"), &[outputs], |output| {
            f64::from(layer.bias[output]) * unit(output)
        })?;
        let result = if node.code() == Code::QuantizedLinear {
            self.builder.push(&LINEAR, &[x, weight, bias], Attributes::NONE)?
        } else {
            let (image, weight) =
                (self.builder.permute(x, &CHANNELS_FIRST)?, self.builder.permute(weight, &CHANNELS_FIRST)?);
            let result = self.builder.convolve(
                image,
                &[weight, bias],
                &Slide::of(&layers::window(&Named::of(&node.attributes)), [1; 2]),
            )?;
            self.builder.permute(result, &CHANNELS_LAST)?
        };
        self.clamp(old, result, layer.low, layer.high)
    }

    /// Layers that shared int8 weights each get their own.
    fn tensor(&mut self, mut name: String, shape: &[usize], value: impl Fn(usize) -> f64) -> Result<usize> {
        let earlier = self.names.entry(name.clone()).or_default();
        name += &"_".repeat(*earlier);
        *earlier += 1;
        self.builder.constant(name, DType::F32, shape, |values| {
            let values: &mut [f32] = bytemuck::cast_slice_mut(values.as_bytes_mut());
            values.iter_mut().enumerate().for_each(|(index, place)| *place = value(index) as f32);
            Ok(())
        })
    }
}
