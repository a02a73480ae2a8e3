//! Convolutions, linear layers, and a batch norm that no layer could take in.

use super::weights::{Integers, transposed};
use super::{Bytes, Rewriter, Twin};
use crate::graph::Code;
use crate::graph::op::{Definition, Named};
use crate::host::error::Result;
use crate::host::model::HostNode;
use crate::host::quantize::windows::{Windows, channels_last};
use crate::host::{Array, FileError};
use crate::ops::QuantizedWindow;
use crate::ops::attributes::{BatchNorm, QuantizedLinear};
use crate::ops::quantized::layers::{
    QUANTIZED_CONV2D, QUANTIZED_DEPTHWISE_CONV2D, QUANTIZED_LINEAR, conv_attributes,
};
use crate::{Error, Tensor};
use std::vec::Vec;
use std::{format, vec};

struct Layer {
    op: &'static Definition,
    /// A row for each output, with the channels last.
    weights: Vec<f64>,
    bias: Vec<f64>,
    /// That of the op's weights.
    shape: Vec<usize>,
    window: Option<QuantizedWindow>,
}

impl Rewriter<'_> {
    pub(super) fn convolution(&mut self, old: usize) -> Result<Bytes> {
        let node = &self.model.nodes[old];
        let Windows { image, order, size, window } = Windows::of(self.model, node).ok_or(Error::Argument)?;
        let (x, [rows, columns]) = (self.bytes(image, &order)?, size.map(usize::from));
        let [outputs, inputs, ..] = self.model.nodes[node.operands[1]].layout.shape;
        let (op, shape) = match inputs == 1 && self.builder.shape(x.node)[3] > 1 {
            true => (&QUANTIZED_DEPTHWISE_CONV2D, vec![rows, columns, outputs]),
            false => (&QUANTIZED_CONV2D, vec![outputs, rows, columns, inputs]),
        };
        let weights = transposed(&self.values(node, 1, &[])?, inputs, rows * columns);
        let bias = self.values(node, 2, &vec![0.0; outputs])?;
        let result = self.layer(old, x, Layer { op, weights, bias, shape, window: Some(window) })?;
        self.out_of_order(result, &channels_last(order.len()))
    }

    /// After a flatten, it takes the bytes in the order that they have, and reorders its weights instead.
    pub(super) fn linear(&mut self, old: usize) -> Result<Bytes> {
        let node = &self.model.nodes[old];
        let (mut x, mut weights) = (self.bytes(node.operands[0], &[])?, self.values(node, 1, &[])?);
        let [outputs, depth, ..] = self.model.nodes[node.operands[1]].layout.shape;
        if let Some(image) = self.flattened_image(node.operands[0])? {
            let (shape, flat) = (self.builder.shape(image).to_vec(), self.builder.shape(x.node).to_vec());
            let pixels = self.in_order(image, &channels_last(shape.len()))?;
            x.node = self.reshape(pixels, &flat)?;
            weights = transposed(&weights, shape[1], depth / shape[1]);
        }
        let bias = self.values(node, 2, &vec![0.0; outputs])?;
        self.layer(
            old,
            x,
            Layer { op: &QUANTIZED_LINEAR, weights, bias, shape: vec![outputs, depth], window: None },
        )
    }

    /// The new node with its channels last, if the source's node has one of its samples in each row.
    fn flattened_image(&self, mut old: usize) -> Result<Option<usize>> {
        let &[rows, _] = self.model.nodes[old].layout.shape() else { return Ok(None) };
        while self.model.nodes[old].code() == Code::Reshape {
            old = self.model.nodes[old].operands[0];
            if let Twin::Int8(Bytes { node, .. }) = self.twins[old]
                && self.has_channels_last(node)?
            {
                return Ok((self.builder.shape(node)[0] == rows).then_some(node));
            }
        }
        Ok(None)
    }

    /// It is a depthwise convolution of one tap.
    pub(super) fn batch_norm(&mut self, old: usize) -> Result<Bytes> {
        let node = &self.model.nodes[old];
        let (channels, order) = (node.layout.shape[1], channels_last(node.layout.rank()));
        let (moments, epsilon) =
            (self.values(node, 1, &[])?, f64::from(BatchNorm::of(&node.attributes).epsilon));
        let (mut weights, mut bias) =
            (self.values(node, 2, &vec![1.0; channels])?, self.values(node, 3, &vec![0.0; channels])?);
        for channel in 0..channels {
            weights[channel] /= (moments[channels + channel] + epsilon).sqrt();
            bias[channel] -= moments[channel] * weights[channel];
        }
        let (x, window) = (self.bytes(node.operands[0], &order)?, Some(QuantizedWindow::default()));
        let layer =
            Layer { op: &QUANTIZED_DEPTHWISE_CONV2D, weights, bias, shape: vec![1, 1, channels], window };
        let result = self.layer(old, x, layer)?;
        self.out_of_order(result, &order)
    }

    /// A constant operand's elements, in row-major order.
    fn values(&self, node: &HostNode, position: usize, default: &[f64]) -> Result<Vec<f64>> {
        let Some(&operand) = node.operands.get(position) else { return Ok(default.into()) };
        Ok(self.model.doubles(operand).ok_or(Error::Argument)?)
    }

    fn layer(&mut self, old: usize, x: Bytes, layer: Layer) -> Result<Bytes> {
        if !layer.weights.iter().chain(&layer.bias).all(|value| value.is_finite()) {
            return Err(FileError::new(Error::NotFinite, "it has weights that are not finite"));
        }
        let (result, outputs) = (self.result(old, 0.0)?, layer.bias.len());
        let Integers { mut weights, bias, multipliers } =
            Integers::new(&layer.weights, &layer.bias, [x, result].map(|each| each.quantization.scale));
        if layer.op.code == Code::QuantizedDepthwiseConv2d {
            weights = transposed(&weights, outputs, weights.len() / outputs);
        }
        let key = (layer.shape, weights);
        let weight = match self.weights.get(&key) {
            Some(&shared) => shared,
            None => self.tensor(old, "weight", Tensor::from_slice(&key.1, &key.0)?)?,
        };
        self.weights.insert(key, weight);
        let operands = [
            self.dense(x.node)?,
            weight,
            self.tensor(old, "multipliers", Tensor::from_slice(multipliers.as_flattened(), &[outputs, 2])?)?,
            self.tensor(old, "bias", Tensor::from_slice(&bias, &[outputs])?)?,
        ];
        let [x_zero_point, zero_point] = [x, result].map(|each| each.quantization.zero_point as i8);
        let (scale, [low, high]) = (result.quantization.scale, result.bounds);
        let settings = QuantizedLinear { x_zero_point, zero_point, low, high, scale };
        let attributes =
            layer.window.map_or(settings.words(), |window| conv_attributes(&window, settings).words());
        Ok(Bytes { node: self.builder.push(layer.op, &operands, attributes)?, ..result })
    }

    fn tensor(&mut self, old: usize, part: &str, values: Tensor) -> Result<usize> {
        let name = format!("{}.{part}", self.source.layers[old]);
        self.builder.add(HostNode::frozen(name, Array::copy_of(values)?))
    }
}
