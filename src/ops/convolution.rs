//! Convolution over one or two axes.

use super::eager::eager;
use super::window;
use super::window::{positions, window};
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, all_f32};
use crate::graph::{Code, Id, RawGraph};
use crate::kernel::convolution::{self, Pass, prepare_channel_sum};
use crate::tensor::RawTensor;
use crate::{Descriptor, Node, Tensor, TensorMut};

/// The settings of a convolution over `N` axes, with PyTorch's meanings and defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct ConvOptions<const N: usize> {
    pub(super) stride: [usize; N],
    pub(super) padding: [usize; N],
    pub(super) dilation: [usize; N],
    pub(super) groups: usize,
}

impl<const N: usize> ConvOptions<N> {
    /// Stride 1, no padding, dilation 1 and one group.
    pub const fn new() -> Self {
        Self { stride: [1; N], padding: [0; N], dilation: [1; N], groups: 1 }
    }

    /// The step from one window to the next; at least 1.
    pub const fn stride(self, stride: [usize; N]) -> Self {
        Self { stride, ..self }
    }

    /// The zeros added at both ends of each axis.
    pub const fn padding(self, padding: [usize; N]) -> Self {
        Self { padding, ..self }
    }

    /// The step between a window's taps; at least 1.
    pub const fn dilation(self, dilation: [usize; N]) -> Self {
        Self { dilation, ..self }
    }

    /// Splits the channels into this many separate convolutions. A depthwise one has a group for each
    /// input channel.
    pub const fn groups(self, groups: usize) -> Self {
        Self { groups, ..self }
    }

    fn attributes(&self) -> Attributes {
        window::attributes([self.stride, self.padding, self.dilation])
    }
}

impl<const N: usize> Default for ConvOptions<N> {
    fn default() -> Self {
        Self::new()
    }
}

const fn convolution(code: Code) -> Definition {
    Definition {
        arity: [2, 3],
        gradient_nodes: [1, 1, 1, 0],
        prepare: Some(|call| prepare(Pass::Forward, call)),
        gradient: Some(gradient),
        ..Definition::new(code)
    }
}

pub(crate) static CONV1D: Definition =
    Definition { shape: |inputs, attributes| shape(3, inputs, attributes), ..convolution(Code::Conv1d) };
pub(crate) static CONV2D: Definition =
    Definition { shape: |inputs, attributes| shape(4, inputs, attributes), ..convolution(Code::Conv2d) };
static INPUT_GRADIENT: Definition =
    Definition::derived(Code::ConvInputGradient, 0, |call| prepare(Pass::InputGradient, call));
pub(super) static WEIGHT_GRADIENT: Definition =
    Definition::derived(Code::ConvWeightGradient, 0, |call| prepare(Pass::WeightGradient, call));
pub(crate) static CHANNEL_SUM: Definition =
    Definition::derived(Code::ChannelSum, 0, |call| prepare_channel_sum(call.steps, call.first(), call.out));

#[inline(never)]
fn shape(rank: usize, inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let [x, weight, bias @ ..] = inputs else { return Err(Error::Argument) };
    require(x.rank() == rank && weight.rank() == rank, Error::ShapeMismatch)?;
    let [outputs, group_inputs, ..] = weight.shape;
    let groups = x.shape[1].checked_div(group_inputs).unwrap_or(1);
    let fits = groups * group_inputs == x.shape[1]
        && outputs.checked_rem(groups) == Some(0)
        && bias.first().is_none_or(|bias| matches!(*bias.shape(), [length] if length == outputs));
    require(fits, Error::ShapeMismatch)?;
    let mut result = positions(x, &window(rank, attributes, Some(weight)))?;
    result.shape[1] = outputs;
    Ok(result)
}

/// The shapes imply the groups; this checks that they are the ones that the caller meant.
fn check_groups(x: &Descriptor, weight: &Descriptor, groups: usize) -> Result<()> {
    require(groups != 0, Error::Argument)?;
    require(weight.shape[1].checked_mul(groups) == Some(x.shape[1]), Error::ShapeMismatch)
}

#[inline(never)]
fn prepare(pass: Pass, call: &Call) -> Result<()> {
    let [first, second, rest @ ..] = call.inputs else { return Err(Error::Argument) };
    let (source, filter) = if pass == Pass::InputGradient { (second, first) } else { (first, second) };
    let weight = if pass == Pass::WeightGradient { call.out } else { filter };
    let window = window(call.out.desc.rank(), call.attributes, Some(&weight.desc));
    convolution::prepare(call.steps, pass, [source, filter, call.out], rest.first().copied(), &window)
}

fn gradient(pass: &mut Backward, position: usize) -> Id {
    let (gradient, like) = (pass.gradient, pass.input(position));
    match position {
        0 => pass.emit(&INPUT_GRADIENT, &[pass.input(1), gradient], like),
        1 => pass.emit(&WEIGHT_GRADIENT, &[pass.input(0), gradient], like),
        _ => pass.emit(&CHANNEL_SUM, &[gradient], like),
    }
}

impl RawGraph<'_> {
    pub fn conv1d(&mut self, x: Node, weight: Node, bias: Option<Node>, options: ConvOptions<1>) -> Node {
        self.record_convolution(&CONV1D, [x, weight], bias, options)
    }

    pub fn conv2d(&mut self, x: Node, weight: Node, bias: Option<Node>, options: ConvOptions<2>) -> Node {
        self.record_convolution(&CONV2D, [x, weight], bias, options)
    }

    #[inline(never)]
    fn operand_layout(&self, node: Node) -> Result<&Descriptor> {
        Ok(&self.slot(self.resolve(node)?).tensor.desc)
    }

    fn record_convolution<const N: usize>(
        &mut self,
        op: &'static Definition,
        [x, weight]: [Node; 2],
        bias: Option<Node>,
        options: ConvOptions<N>,
    ) -> Node {
        let arguments = self
            .operand_layout(x)
            .and_then(|x| check_groups(x, self.operand_layout(weight)?, options.groups));
        let inputs = [x, weight, bias.unwrap_or(x)];
        self.record_if(arguments, op, &inputs[..2 + usize::from(bias.is_some())], options.attributes())
    }
}

/// The tensors' memory must be live.
#[inline(always)]
pub(crate) unsafe fn convolve_raw<const N: usize>(
    op: &'static Definition,
    [x, weight]: [&RawTensor; 2],
    bias: Option<&RawTensor>,
    options: ConvOptions<N>,
    out: &RawTensor,
) -> Result<()> {
    check_groups(&x.desc, &weight.desc, options.groups)?;
    let inputs = [x, weight, bias.unwrap_or(x)];
    // SAFETY: the caller vouches for the buffers.
    unsafe { eager(op, &inputs[..2 + usize::from(bias.is_some())], options.attributes(), out) }
}

/// The eager form of [`Graph::conv1d`](crate::Graph::conv1d).
///
/// ```
/// use baretensor::ops::{ConvOptions, conv1d};
/// use baretensor::{Tensor, TensorMut};
///
/// let x = Tensor::from_slice(&[1f32, 2.0, 4.0, 8.0], &[1, 1, 4])?;
/// let difference = Tensor::from_slice(&[-1f32, 1.0], &[1, 1, 2])?;
/// let mut steps = [0f32; 2];
/// let mut out = TensorMut::from_slice(&mut steps, &[1, 1, 2])?;
/// conv1d(x, difference, None, ConvOptions::new().stride([2]), &mut out)?;
/// assert_eq!(steps, [1.0, 4.0]);
/// # Ok::<(), baretensor::Error>(())
/// ```
pub fn conv1d(
    x: Tensor,
    weight: Tensor,
    bias: Option<Tensor>,
    options: ConvOptions<1>,
    out: &mut TensorMut,
) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe {
        convolve_raw(&CONV1D, [&x.raw, &weight.raw], bias.as_ref().map(|bias| &bias.raw), options, &out.raw)
    }
}

/// The eager form of [`Graph::conv2d`](crate::Graph::conv2d).
pub fn conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Option<Tensor>,
    options: ConvOptions<2>,
    out: &mut TensorMut,
) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe {
        convolve_raw(&CONV2D, [&x.raw, &weight.raw], bias.as_ref().map(|bias| &bias.raw), options, &out.raw)
    }
}
