//! Batch normalisation: each channel by its own mean and variance.

use super::affine::{Operands, check_epsilon};
use super::moments::{check_channels, moment_rows};
use super::{FROZEN_MOMENTS, MOMENTS};
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, Named};
use crate::graph::{Code, Id, RawGraph};
use crate::kernel::convolution::per_channel;
use crate::kernel::norm::{self, Norm};
use crate::kernel::step::ABSENT;
use crate::ops::Input;
use crate::ops::attributes::{BatchNorm, Moments};
use crate::ops::convolution::CHANNEL_SUM;
use crate::ops::eager::eager;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, Node, Tensor, TensorMut};

pub(crate) static BATCH_NORM: Definition = Definition {
    arity: [2, 4],
    in_place: 0b1,
    gradient_nodes: [1, 0, 1, 1],
    shape,
    prepare: Some(forward),
    gradient: Some(gradient),
    ..Definition::new(Code::BatchNorm)
};
static INPUT_GRADIENT: Definition = Definition::derived(Code::BatchNormGradient, 0b101, input_gradient);
static WEIGHT_GRADIENT: Definition = Definition::derived(Code::BatchNormWeightGradient, 0, weight_gradient);

/// The word of `INPUT_GRADIENT`'s attributes that `follows_x` reads.
const FOLLOWS_X: usize = 1;

/// Whether a training run measures the moments from `x`, so that its gradient flows through them.
pub(crate) fn follows_x(attributes: &Attributes) -> bool {
    attributes.0[FOLLOWS_X] != 0
}

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let [x, moments, affine @ ..] = inputs else { return Err(Error::Argument) };
    check_channels(x, affine)?;
    moments.require_dtype(DType::F32)?;
    require(matches!(*moments.shape(), [2, channels] if channels == x.shape[1]), Error::ShapeMismatch)?;
    check_epsilon(BatchNorm::of(attributes).epsilon)?;
    Ok(**x)
}

/// An optional operand with a value for each channel, as a view that broadcasts to `x`.
#[inline(never)]
fn channels(call: &Call, position: usize) -> RawTensor {
    call.inputs.get(position).map_or(*ABSENT, |vector| per_channel(vector, call.inputs[0]))
}

fn norm<'a>(call: &Call, moments: [&'a RawTensor; 2]) -> Norm<'a> {
    Norm::of_channels(call.inputs[0], moments, BatchNorm::of(call.attributes).epsilon)
}

/// The weight, if there is one, is operand `weight`, and the bias is the next.
fn apply(call: &Call, moments: [&RawTensor; 2], weight: usize) -> Result<()> {
    let operands = [call.inputs[0], &channels(call, weight), &channels(call, weight + 1), call.out];
    norm(call, moments).prepare(call.steps, norm::BATCH_APPLY, operands)
}

fn forward(call: &Call) -> Result<()> {
    apply(call, moment_rows(call.inputs[1]).each_ref(), 2)
}

fn input_gradient(call: &Call) -> Result<()> {
    let moments_follow_x = call.steps.is_training() && follows_x(call.attributes);
    let kernel = if moments_follow_x { norm::BATCH_GRADIENT } else { norm::FROZEN_GRADIENT };
    let operands = [call.inputs[0], call.inputs[2], &channels(call, 3), call.out];
    norm(call, moment_rows(call.inputs[1]).each_ref()).prepare(call.steps, kernel, operands)
}

fn weight_gradient(call: &Call) -> Result<()> {
    let operands = [call.inputs[0], call.inputs[2], &per_channel(call.out, call.inputs[0])];
    norm(call, moment_rows(call.inputs[1]).each_ref()).prepare_weight_gradient(
        call.steps,
        norm::BATCH_WEIGHT_GRADIENT,
        operands,
    )
}

fn gradient(pass: &mut Backward, position: usize) -> Id {
    let (x, moments, like) = (pass.input(0), pass.input(1), pass.input(position));
    let inputs = [x, moments, pass.gradient];
    match position {
        0 => {
            let measured = pass.code(moments) == Code::Moments;
            let mut attributes = pass.attributes();
            attributes.0[FOLLOWS_X] = measured.into();
            let operands = Operands::new(inputs, [pass.inputs().get(2).copied(), None]);
            pass.emit_with(&INPUT_GRADIENT, operands.list(), &attributes, like)
        }
        2 => pass.emit(&WEIGHT_GRADIENT, &inputs, like),
        _ => pass.emit(&CHANNEL_SUM, &[pass.gradient], like),
    }
}

impl RawGraph<'_> {
    #[allow(clippy::too_many_arguments)]
    pub fn batch_norm(
        &mut self,
        x: Node,
        mean: Node,
        variance: Node,
        weight: Option<Node>,
        bias: Option<Node>,
        momentum: f32,
        epsilon: f32,
    ) -> Node {
        let distinct = require(mean != variance, Error::Overlap);
        let moments = self.record_if(distinct, &MOMENTS, &[x, mean, variance], Moments { momentum }.words());
        self.normalize_channels(x, moments, [weight, bias], epsilon)
    }

    pub fn frozen_batch_norm(
        &mut self,
        x: Node,
        mean: Node,
        variance: Node,
        weight: Option<Node>,
        bias: Option<Node>,
        epsilon: f32,
    ) -> Node {
        let moments = self.record(&FROZEN_MOMENTS, &[mean, variance], Attributes::NONE);
        self.normalize_channels(x, moments, [weight, bias], epsilon)
    }

    fn normalize_channels(
        &mut self,
        x: Node,
        moments: Node,
        affine: [Option<Node>; 2],
        epsilon: f32,
    ) -> Node {
        let operands = Operands::new([x, moments], affine);
        self.record_if(operands.valid, &BATCH_NORM, operands.list(), BatchNorm { epsilon }.words())
    }
}

/// (x, mean, variance, weight, bias). An eager call has nowhere to stack the moments.
static UNSTACKED: Definition = Definition {
    in_place: 0b1,
    shape: unstacked_shape,
    // A shape rule is given only as many operands as a node can have, and the bias is one more.
    check: Some(|call| {
        call.inputs.get(4).map_or(Ok(()), |bias| check_channels(&call.first().desc, &[&bias.desc]))
    }),
    prepare: Some(|call| apply(call, [call.optional(1), call.optional(2)], 3)),
    ..Definition::new(Code::BatchNorm)
};

fn unstacked_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let [x, vectors @ ..] = inputs else { return Err(Error::Argument) };
    check_channels(x, vectors)?;
    check_epsilon(BatchNorm::of(attributes).epsilon)?;
    Ok(**x)
}

/// `required` is `x`, the mean and the variance.
pub(crate) unsafe fn frozen_batch_norm_raw(
    required: [&RawTensor; 3],
    [weight, bias]: [Option<&RawTensor>; 2],
    epsilon: f32,
    out: &RawTensor,
) -> Result<()> {
    let [x, mean, variance] = required;
    require(weight.is_some() || bias.is_none(), Error::Argument)?;
    let inputs = [x, mean, variance, weight.unwrap_or(x), bias.unwrap_or(x)];
    let count = required.len() + usize::from(weight.is_some()) + usize::from(bias.is_some());
    // SAFETY: the caller vouches for the buffers.
    unsafe { eager(&UNSTACKED, &inputs[..count], BatchNorm { epsilon }.words(), out) }
}

/// The eager form of [`Graph::frozen_batch_norm`](crate::Graph::frozen_batch_norm).
pub fn frozen_batch_norm(
    x: impl Input,
    mean: Tensor,
    variance: Tensor,
    weight: Option<Tensor>,
    bias: Option<Tensor>,
    epsilon: f32,
    out: &mut TensorMut,
) -> Result<()> {
    let affine = [&weight, &bias].map(|operand| operand.as_ref().map(|tensor| &tensor.raw));
    // SAFETY: the views borrow their elements.
    unsafe { frozen_batch_norm_raw([out.operand(&x), &mean.raw, &variance.raw], affine, epsilon, &out.raw) }
}
