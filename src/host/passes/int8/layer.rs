//! A quantised layer with its constants, as the passes see it.

use crate::Tensor;
use crate::graph::Code;
use crate::host::model::{HostModel, HostNode};
use crate::host::{Array, FileError};
use crate::kernel::image::{Slide, Window};
use crate::ops::Multiplier;
use crate::ops::quantized::layers::describe;
use bytemuck::Pod;
use std::vec;
use std::vec::Vec;

/// A convolution of one group, or a depthwise one, on one image. A linear layer is a convolution of one tap over one row.
#[derive(Clone)]
pub(crate) struct Layer {
    pub is_depthwise: bool,
    /// Whether its input is one dense image.
    pub is_dense: bool,
    /// Rows, columns and channels; none is 0. In a depthwise layer, output `o` reads the input `o / (outputs / inputs)`.
    pub input: [usize; 3],
    pub output: [usize; 3],
    /// Down the rows, then along the columns. Its padding is what comes before; taps past the end are padding too.
    pub window: Window,
    /// `[outputs, rows, columns, inputs]`; if depthwise, `[outputs, rows, columns]`.
    pub weights: Vec<i8>,
    /// One for each output.
    pub bias: Vec<i32>,
    /// One for each output, within range.
    pub multipliers: Vec<Multiplier>,
    pub x_zero_point: i8,
    pub zero_point: i8,
    pub low: i8,
    pub high: i8,
}

fn values<T: Pod>(model: &HostModel, node: usize) -> Option<Vec<T>> {
    Some(bytemuck::cast_slice(Array::copy_of(model.constant(node)?).ok()?.as_bytes()).to_vec())
}

impl Layer {
    /// `None` unless all but the node's input is constant.
    pub fn of(model: &HostModel, index: usize) -> Option<Self> {
        let node = &model.nodes[index];
        let layouts: Vec<_> = node.operands.iter().map(|&operand| &model.nodes[operand].layout).collect();
        let (_, numbers) = describe(node.code(), &layouts, &node.attributes).ok()?;
        let (x, outputs, mut input, mut output) =
            (layouts[0], numbers.output[2], numbers.input, numbers.output);
        let is_depthwise = node.code() == Code::QuantizedDepthwiseConv2d;
        if x.is_empty() || (!is_depthwise && numbers.group_outputs != outputs) {
            return None;
        }
        if node.code() == Code::QuantizedLinear {
            let pixels = x.len() / input[2];
            (input, output) = ([1, pixels, input[2]], [1, pixels, outputs]);
        }
        let mut weights: Vec<i8> = values(model, node.operands[1])?;
        if is_depthwise {
            weights =
                (0..outputs).flat_map(|output| weights[output..].iter().step_by(outputs)).copied().collect();
        }
        let table: Vec<[i32; 2]> = values(model, node.operands[2])?;
        let multipliers = table.iter().map(|&[mantissa, shift]| Multiplier { mantissa, shift }.in_range());
        Some(Self {
            is_depthwise,
            is_dense: x.measure().ok()?.row_major && x.len() == input.iter().product::<usize>(),
            input,
            output,
            window: numbers.window,
            weights,
            bias: node.operands.get(3).map_or(Some(vec![0; outputs]), |&bias| values(model, bias))?,
            multipliers: multipliers.cycle().take(outputs).collect(),
            x_zero_point: numbers.input_zero_point as i8,
            zero_point: numbers.result.zero_point as i8,
            low: numbers.result.low as i8,
            high: numbers.result.high as i8,
        })
    }

    /// Gives node `index` these constants, under the names of those that it has.
    pub fn store(&self, model: &mut HostModel, index: usize) -> Result<(), FileError> {
        let (outputs, old) = (self.output[2], model.nodes[index].operands.clone());
        let (mut weights, mut shape) = (self.weights.clone(), model.nodes[old[1]].layout.shape().to_vec());
        if self.is_depthwise {
            weights = self.weights_by_tap().collect();
            shape[2] = outputs;
        } else {
            shape[0] = outputs;
            shape.splice(shape.len() - 1.., [self.input[2]]);
        }
        let rows = outputs.min(model.nodes[old[2]].layout.shape[0]);
        let table: Vec<i32> =
            self.multipliers[..rows].iter().flat_map(|each| [each.mantissa, each.shift]).collect();
        let tensors = [
            Tensor::from_slice(&weights, &shape)?,
            Tensor::from_slice(&table, &[rows, 2])?,
            Tensor::from_slice(&self.bias, &[outputs])?,
        ];
        model.nodes[index].operands.truncate(1);
        for (position, tensor) in tensors.into_iter().enumerate() {
            let name = model.base_of(*old.get(position + 1).unwrap_or(&old[1])).name.clone();
            let constant = model.push(HostNode::frozen(name, Array::copy_of(tensor)?));
            model.nodes[index].operands.push(constant);
        }
        Ok(())
    }

    /// What every tap sees of an input channel that is this byte everywhere, unless the padding would differ.
    pub fn centred_everywhere(&self, byte: i8) -> Option<i32> {
        Some(i32::from(byte) - i32::from(self.x_zero_point))
            .filter(|&centred| centred == 0 || !self.is_padded())
    }

    /// The last index that a window reaches along an axis, counted from the start of the padding.
    pub fn reach(&self, axis: usize) -> usize {
        let Slide { size, stride, dilation, .. } = self.window[axis];
        (self.output[axis] - 1) * stride + (size - 1) * dilation
    }

    /// Whether some tap lies outside the input.
    pub fn is_padded(&self) -> bool {
        (0..2).any(|axis| self.window[axis].padding > 0 || self.reach(axis) >= self.input[axis])
    }

    /// The weights as `[rows, columns, outputs]`, which is how a file has a depthwise layer's.
    pub fn weights_by_tap(&self) -> impl Iterator<Item = i8> {
        (0..self.depth()).flat_map(|tap| self.weights[tap..].iter().step_by(self.depth()).copied())
    }

    /// The weights in one output's sum.
    pub fn depth(&self) -> usize {
        self.weights.len() / self.output[2]
    }

    pub fn weights_of(&self, output: usize) -> &[i8] {
        &self.weights[output * self.depth()..][..self.depth()]
    }

    /// The bias of a sum over the input's integers as they are, with padding that holds the zero point.
    pub fn folded_bias(&self, output: usize) -> i32 {
        let total =
            self.weights_of(output).iter().fold(0i32, |total, &weight| total.wrapping_add(weight.into()));
        self.bias[output].wrapping_sub(total.wrapping_mul(self.x_zero_point.into()))
    }

    /// The least and the most that an output's sum can be, with its bias, for any input.
    pub fn sum_bounds(&self, output: usize) -> [i64; 2] {
        let ends = [i8::MIN, i8::MAX].map(|end| i64::from(end) - i64::from(self.x_zero_point));
        self.weights_of(output).iter().fold([self.bias[output].into(); 2], |[least, most], &weight| {
            let [a, b] = ends.map(|end| end * i64::from(weight));
            [least + a.min(b), most + a.max(b)]
        })
    }

    /// An output's byte for a sum that includes its bias.
    pub fn finish(&self, output: usize, sum: i32) -> i8 {
        let scaled = self.multipliers[output].apply(sum).saturating_add(self.zero_point.into());
        scaled.clamp(self.low.into(), self.high.into()) as i8
    }

    /// The byte of an output that is the same for every input.
    pub fn constant_output(&self, output: usize) -> Option<i8> {
        // Where nothing wraps, a larger sum never gives a smaller byte.
        let shift = self.multipliers[output].shift.max(0);
        let byte = |sum: i64| {
            i32::try_from(sum.checked_mul(1 << shift)?).ok().map(|_| self.finish(output, sum as i32))
        };
        let [least, most] = self.sum_bounds(output).map(byte);
        least.filter(|_| least == most)
    }

    /// How far the result must start before the input, for a kernel that takes the pixels in order, `tile` at a time,
    /// and may write all of a tile before it has read any of that tile's windows. With a `tile` of 0, it instead reads
    /// all of a pixel's window before it writes that pixel or any later one.
    pub fn lead(&self, tile: usize) -> usize {
        let ([_, columns, channels], [rows, width, outputs], [down, across]) =
            (self.input, self.output, self.window);
        let (mut lead, mut lowest_read) = (0, usize::MAX);
        for pixel in (0..rows * width).rev() {
            let row = (pixel / width * down.stride).saturating_sub(down.padding);
            let column = (pixel % width * across.stride).saturating_sub(across.padding);
            lowest_read = lowest_read.min((row * columns + column) * channels);
            lead = lead.max(((pixel + tile) * outputs).saturating_sub(lowest_read));
        }
        lead
    }
}
