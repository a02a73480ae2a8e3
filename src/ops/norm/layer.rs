//! Layer normalisation.

use super::affine::{Operands, check_epsilon};
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, Named, all_f32};
use crate::graph::{Code, Id, RawGraph};
use crate::kernel::norm::{self, Norm};
use crate::ops::Input;
use crate::ops::attributes::LayerNorm;
use crate::ops::eager::eager;
use crate::tensor::RawTensor;
use crate::{Descriptor, Node, Tensor, TensorMut};

pub(crate) static LAYER_NORM: Definition = Definition {
    arity: [1, 3],
    in_place: 0b1,
    gradient_nodes: [1, 1, 1, 0],
    shape,
    prepare: Some(forward),
    gradient: Some(gradient),
    ..Definition::new(Code::LayerNorm)
};
static INPUT_GRADIENT: Definition = Definition::derived(Code::LayerNormGradient, 0b11, input_gradient);
static WEIGHT_GRADIENT: Definition = Definition::derived(Code::LayerNormWeightGradient, 0, weight_gradient);

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let [x, affine @ ..] = inputs else { return Err(Error::Argument) };
    let LayerNorm { axes, epsilon } = Named::checked(attributes)?;
    require((1..=x.rank()).contains(&axes), Error::Axis)?;
    check_epsilon(epsilon)?;
    let layer = &x.shape()[x.rank() - axes..];
    require(affine.iter().all(|operand| operand.shape().iter().eq(layer)), Error::ShapeMismatch)?;
    Ok(**x)
}

fn norm(call: &Call) -> Norm<'static> {
    let LayerNorm { axes, epsilon } = Named::of(call.attributes);
    Norm::of_layers(axes, epsilon)
}

fn forward(call: &Call) -> Result<()> {
    norm(call).prepare(
        call.steps,
        norm::LAYER_APPLY,
        [call.inputs[0], call.optional(1), call.optional(2), call.out],
    )
}

fn input_gradient(call: &Call) -> Result<()> {
    norm(call).prepare(
        call.steps,
        norm::LAYER_GRADIENT,
        [call.inputs[0], call.inputs[1], call.optional(2), call.out],
    )
}

fn weight_gradient(call: &Call) -> Result<()> {
    norm(call).prepare_weight_gradient(
        call.steps,
        norm::LAYER_WEIGHT_GRADIENT,
        [call.inputs[0], call.inputs[1], call.out],
    )
}

fn gradient(pass: &mut Backward, position: usize) -> Id {
    let (x, weight) = (pass.input(0), pass.inputs().get(1).copied());
    match position {
        0 => pass.emit(&INPUT_GRADIENT, Operands::new([x, pass.gradient], [weight, None]).list(), x),
        1 => pass.emit(&WEIGHT_GRADIENT, &[x, pass.gradient], pass.input(1)),
        _ => pass.gradient,
    }
}

impl RawGraph<'_> {
    pub fn layer_norm(
        &mut self,
        x: Node,
        axes: usize,
        weight: Option<Node>,
        bias: Option<Node>,
        epsilon: f32,
    ) -> Node {
        let operands = Operands::new([x], [weight, bias]);
        self.record_if(operands.valid, &LAYER_NORM, operands.list(), LayerNorm { axes, epsilon }.words())
    }
}

pub(crate) unsafe fn layer_norm_raw(
    x: &RawTensor,
    axes: usize,
    affine: [Option<&RawTensor>; 2],
    epsilon: f32,
    out: &RawTensor,
) -> Result<()> {
    let operands = Operands::new([x], affine);
    operands.valid?;
    // SAFETY: the caller vouches for the buffers.
    unsafe { eager(&LAYER_NORM, operands.list(), LayerNorm { axes, epsilon }.words(), out) }
}

/// The eager form of [`Graph::layer_norm`](crate::Graph::layer_norm).
pub fn layer_norm(
    x: impl Input,
    axes: usize,
    weight: Option<Tensor>,
    bias: Option<Tensor>,
    epsilon: f32,
    out: &mut TensorMut,
) -> Result<()> {
    let affine = [&weight, &bias].map(|operand| operand.as_ref().map(|tensor| &tensor.raw));
    // SAFETY: the views borrow their elements.
    unsafe { layer_norm_raw(out.operand(&x), axes, affine, epsilon, &out.raw) }
}
