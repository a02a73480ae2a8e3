//! The layers with weights: convolution, depthwise convolution and the linear layer.

use super::window::{QuantizedWindow, image};
use super::{Quantization, all_i8, check_bounds};
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, Named};
use crate::graph::{Code, RawGraph};
use crate::kernel::int8::fixed::Output;
use crate::kernel::int8::general;
use crate::kernel::int8::layer::Layer;
use crate::kernel::step::Numbers;
use crate::kernel::strided::{self, Axes};
use crate::ops::attributes::{QuantizedConv, QuantizedLinear};
use crate::{DType, Descriptor, Node};

/// What a quantised convolution or linear layer takes beside its input and its window.
#[derive(Clone, Copy, Debug)]
pub struct QuantizedLayer {
    /// i8 and dense, with a zero point of 0.
    pub weight: Node,
    /// A [`Multiplier`](super::Multiplier) for each output, or one for all: i32 `[outputs or 1, 2]`, dense.
    pub multipliers: Node,
    /// i32 `[outputs]`, dense. Its scale is the input's times the weights'.
    pub bias: Option<Node>,
    /// The input's zero point.
    pub x_zero_point: i8,
    /// The result's scale and zero point.
    pub result: Quantization,
    /// The lowest and the highest integer in the result. A ReLU is `[zero_point, 127]`.
    pub bounds: [i8; 2],
}

pub(crate) static QUANTIZED_CONV2D: Definition = Definition {
    arity: [3, 4],
    shape: |inputs, attributes| describe(Code::QuantizedConv2d, inputs, attributes).map(|(result, _)| result),
    prepare: Some(|call| prepare(Code::QuantizedConv2d, call)),
    ..Definition::new(Code::QuantizedConv2d)
};
pub(crate) static QUANTIZED_DEPTHWISE_CONV2D: Definition = Definition {
    arity: [3, 4],
    shape: |inputs, attributes| {
        describe(Code::QuantizedDepthwiseConv2d, inputs, attributes).map(|(result, _)| result)
    },
    prepare: Some(|call| prepare(Code::QuantizedDepthwiseConv2d, call)),
    ..Definition::new(Code::QuantizedDepthwiseConv2d)
};
pub(crate) static QUANTIZED_LINEAR: Definition = Definition {
    arity: [3, 4],
    shape: |inputs, attributes| describe(Code::QuantizedLinear, inputs, attributes).map(|(result, _)| result),
    prepare: Some(|call| prepare(Code::QuantizedLinear, call)),
    ..Definition::new(Code::QuantizedLinear)
};

pub(crate) fn conv_attributes(window: &QuantizedWindow, layer: QuantizedLinear) -> QuantizedConv {
    let QuantizedWindow { stride, dilation, before: [top, left], after: [bottom, right] } = *window;
    let ([row_stride, column_stride], [row_dilation, column_dilation]) = (stride, dilation);
    let QuantizedLinear { x_zero_point, zero_point, low, high, scale } = layer;
    QuantizedConv {
        row_stride,
        column_stride,
        row_dilation,
        column_dilation,
        top,
        bottom,
        left,
        right,
        x_zero_point,
        zero_point,
        low,
        high,
        scale,
    }
}

pub(crate) fn window(settings: &QuantizedConv) -> QuantizedWindow {
    QuantizedWindow {
        stride: [settings.row_stride, settings.column_stride],
        dilation: [settings.row_dilation, settings.column_dilation],
        before: [settings.top, settings.left],
        after: [settings.bottom, settings.right],
    }
}

/// Checks one of the three ops, and gives its result's layout and its kernel's numbers.
pub(crate) fn describe(
    code: Code,
    inputs: &[&Descriptor],
    attributes: &Attributes,
) -> Result<(Descriptor, Layer)> {
    let [x, weight, multipliers, bias @ ..] = inputs else { return Err(Error::Argument) };
    let settings = match code {
        Code::QuantizedLinear => conv_attributes(&QuantizedWindow::default(), Named::of(attributes)),
        _ => Named::of(attributes),
    };
    all_i8(&[x, weight])?;
    inputs[2..].iter().try_for_each(|table| table.require_dtype(DType::I32))?;
    check_bounds(settings.low, settings.high)?;
    Quantization::new(settings.scale, 0).check(DType::I8)?;
    let window = window(&settings);
    let (outputs, size, group_inputs, weight_strides) = match (code, weight.shape()) {
        (Code::QuantizedLinear, &[outputs, depth]) => (outputs, [1, 1], depth, [depth, 0]),
        (Code::QuantizedConv2d, &[outputs, rows, columns, depth]) => {
            (outputs, [rows, columns], depth, [rows.wrapping_mul(columns).wrapping_mul(depth), depth])
        }
        (Code::QuantizedDepthwiseConv2d, &[rows, columns, outputs]) => {
            (outputs, [rows, columns], 1, [1, outputs])
        }
        _ => return Err(Error::ShapeMismatch),
    };
    let (input, input_strides) = image(x);
    let groups = input[2].checked_div(group_inputs).unwrap_or(0);
    let fits = x.rank() > 0
        && outputs > 0
        && groups * group_inputs == input[2]
        && outputs.checked_rem(groups) == Some(0)
        && (groups == 1 || code != Code::QuantizedLinear)
        && matches!(*multipliers.shape(), [rows, 2] if rows == 1 || rows == outputs)
        && bias.iter().all(|bias| bias.shape() == [outputs]);
    require(fits, Error::ShapeMismatch)?;
    inputs[1..].iter().try_for_each(|table| require(table.measure()?.row_major, Error::NeedsCopy))?;
    let mut result = if code == Code::QuantizedLinear { **x } else { window.positions(x, size)? };
    result.shape[x.rank() - 1] = outputs;
    let layer = Layer {
        input,
        input_strides,
        output: image(&result).0,
        window: window.slides(size),
        group_inputs,
        group_outputs: outputs / groups,
        weight_strides,
        multiplier_stride: (multipliers.shape[0] > 1).into(),
        input_zero_point: settings.x_zero_point.into(),
        result: Output::new(settings.zero_point, settings.low, settings.high),
    };
    Ok((result, layer))
}

/// Apart from `prepare`, so that the checks' stack is free again before the kernel runs.
#[inline(never)]
fn find_numbers(code: Code, call: &Call, layer: &mut Layer) -> Result<()> {
    let layouts = [0, 1, 2, 3].map(|position| &call.optional(position).desc);
    describe(code, &layouts[..call.inputs.len().min(4)], call.attributes).map(|(_, found)| *layer = found)
}

#[inline(never)]
fn prepare(code: Code, call: &Call) -> Result<()> {
    let &[x, weight, multipliers, ..] = call.inputs else { return Err(Error::Argument) };
    let (bias, mut layer) = (call.optional(3), Layer::zeroed());
    find_numbers(code, call, &mut layer)?;
    if call.out.desc.is_empty() {
        return Ok(());
    }
    // A short batch leaves gaps in the result, unless it is the first axis. Axes before a gap go to the step.
    let (mut axes, mut inner) = (Axes::new(), 3);
    while inner > 1 && !is_dense_within(&call.out.desc, inner) {
        (layer.input[3 - inner], layer.output[3 - inner]) = (1, 1);
        inner -= 1;
        require(code == Code::QuantizedLinear, Error::Batch)?;
    }
    strided::push_axes(&mut axes, &[call.out, x], (1 << inner) - 1);
    let kernel = general::kernel_for(&layer, code == Code::QuantizedDepthwiseConv2d);
    call.steps.emit(kernel.with(&layer), &[call.out, x, weight, multipliers, bias], &axes)
}

/// Whether the last `axes` axes are dense and row-major.
pub(super) fn is_dense_within(layout: &Descriptor, axes: usize) -> bool {
    let mut size = 1;
    (1..=axes).map(|back| layout.axis_from_end(back)).all(|(length, stride)| {
        let follows = length == 1 || stride == size;
        size = size.wrapping_mul(length as isize);
        follows
    })
}

impl QuantizedLayer {
    fn record(
        &self,
        graph: &mut RawGraph,
        op: &'static Definition,
        x: Node,
        window: Option<&QuantizedWindow>,
    ) -> Node {
        let (Quantization { scale, zero_point }, [low, high]) = (self.result, self.bounds);
        let layer = QuantizedLinear {
            x_zero_point: self.x_zero_point,
            zero_point: zero_point as i8,
            low,
            high,
            scale,
        };
        let attributes = window.map_or(layer.words(), |window| conv_attributes(window, layer).words());
        let inputs = [x, self.weight, self.multipliers, self.bias.unwrap_or(x)];
        graph.record_if(
            self.result.check(DType::I8),
            op,
            &inputs[..3 + usize::from(self.bias.is_some())],
            attributes,
        )
    }
}

impl RawGraph<'_> {
    pub fn quantized_conv2d(&mut self, x: Node, layer: &QuantizedLayer, window: &QuantizedWindow) -> Node {
        layer.record(self, &QUANTIZED_CONV2D, x, Some(window))
    }

    pub fn quantized_depthwise_conv2d(
        &mut self,
        x: Node,
        layer: &QuantizedLayer,
        window: &QuantizedWindow,
    ) -> Node {
        layer.record(self, &QUANTIZED_DEPTHWISE_CONV2D, x, Some(window))
    }

    pub fn quantized_linear(&mut self, x: Node, layer: &QuantizedLayer) -> Node {
        layer.record(self, &QUANTIZED_LINEAR, x, None)
    }
}
