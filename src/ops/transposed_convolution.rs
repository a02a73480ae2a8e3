//! Transposed convolution. It is a convolution's input gradient, so it has that op's kernels with the roles swapped.

use super::attributes::ConvTranspose2d;
use super::convolution::{CHANNEL_SUM, CONV2D, ConvOptions, WEIGHT_GRADIENT};
use super::eager::eager;
use super::window::{positions, window};
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, Named, all_f32};
use crate::graph::{Code, Id, RawGraph};
use crate::kernel::convolution::{self, Pass};
use crate::tensor::RawTensor;
use crate::{Descriptor, Node, Tensor, TensorMut};

pub(crate) static CONV_TRANSPOSE2D: Definition = Definition {
    arity: [2, 3],
    gradient_nodes: [1, 1, 1, 0],
    shape,
    prepare: Some(prepare),
    gradient: Some(gradient),
    ..Definition::new(Code::ConvTranspose2d)
};

/// The attributes of the convolution that takes the result back to the shape of `x`.
pub(crate) fn mirrored(attributes: &Attributes) -> Attributes {
    let ConvTranspose2d {
        row_stride,
        column_stride,
        row_padding,
        column_padding,
        row_dilation,
        column_dilation,
        ..
    } = Named::of(attributes);
    Attributes(
        [row_stride, column_stride, row_padding, column_padding, row_dilation, column_dilation]
            .map(i32::from),
    )
}

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let [x, weight, bias @ ..] = inputs else { return Err(Error::Argument) };
    let ConvTranspose2d { extra_rows, extra_columns, groups, .. } = Named::checked(attributes)?;
    require(groups != 0, Error::Argument)?;
    let outputs = weight.shape[1].checked_mul(groups).ok_or(Error::Overflow)?;
    let fits = x.rank() == 4
        && weight.rank() == 4
        && x.shape[1] == weight.shape[0]
        && x.shape[1].is_multiple_of(groups)
        && bias.first().is_none_or(|bias| bias.shape() == [outputs]);
    require(fits, Error::ShapeMismatch)?;
    let (mut result, window) = (**x, window(4, &mirrored(attributes), Some(weight)));
    result.shape[1] = outputs;
    for ((length, slide), extra) in result.shape[2..].iter_mut().zip(&window).zip([extra_rows, extra_columns])
    {
        require(usize::from(extra) < slide.stride.max(slide.dilation), Error::Argument)?;
        let last = |count: usize, step: usize| Some(count.checked_sub(1)?.saturating_mul(step));
        let ends = last(*length, slide.stride).zip(last(slide.size, slide.dilation));
        let whole =
            ends.map_or(0, |(place, tap)| place.saturating_add(tap).saturating_add(usize::from(extra) + 1));
        require(whole > 2 * slide.padding, Error::ShapeMismatch)?;
        *length = whole - 2 * slide.padding;
    }
    positions(&result, &window).map(|_| result)
}

fn prepare(call: &Call) -> Result<()> {
    let [x, weight, bias @ ..] = call.inputs else { return Err(Error::Argument) };
    let window = window(4, &mirrored(call.attributes), Some(&weight.desc));
    convolution::prepare(
        call.steps,
        Pass::InputGradient,
        [x, weight, call.out],
        bias.first().copied(),
        &window,
    )
}

fn gradient(pass: &mut Backward, position: usize) -> Id {
    let (gradient, like, attributes) = (pass.gradient, pass.input(position), mirrored(&pass.attributes()));
    match position {
        0 => pass.emit_with(&CONV2D, &[gradient, pass.input(1)], &attributes, like),
        1 => pass.emit_with(&WEIGHT_GRADIENT, &[gradient, pass.input(0)], &attributes, like),
        _ => pass.emit(&CHANNEL_SUM, &[gradient], like),
    }
}

/// Fails if a setting is over 65,535.
pub(crate) fn attributes(options: ConvOptions<2>, output_padding: [usize; 2]) -> Result<Attributes> {
    let settings = [options.stride, options.padding, options.dilation, output_padding];
    require(settings.as_flattened().iter().all(|&setting| setting <= u16::MAX.into()), Error::Argument)?;
    let [
        [row_stride, column_stride],
        [row_padding, column_padding],
        [row_dilation, column_dilation],
        [extra_rows, extra_columns],
    ] = settings.map(|pair| pair.map(|setting| setting as u16));
    let named = ConvTranspose2d {
        row_stride,
        column_stride,
        row_padding,
        column_padding,
        row_dilation,
        column_dilation,
        extra_rows,
        extra_columns,
        groups: options.groups,
    };
    Ok(named.words())
}

impl RawGraph<'_> {
    pub fn conv_transpose2d(
        &mut self,
        x: Node,
        weight: Node,
        bias: Option<Node>,
        options: ConvOptions<2>,
        output_padding: [usize; 2],
    ) -> Node {
        let (inputs, attributes) = ([x, weight, bias.unwrap_or(x)], attributes(options, output_padding));
        let operands = &inputs[..2 + usize::from(bias.is_some())];
        self.record_if(attributes.map(drop), &CONV_TRANSPOSE2D, operands, attributes.unwrap_or_default())
    }
}

/// The tensors' memory must be live.
pub(crate) unsafe fn conv_transpose_raw(
    [x, weight]: [&RawTensor; 2],
    bias: Option<&RawTensor>,
    attributes: Attributes,
    out: &RawTensor,
) -> Result<()> {
    let inputs = [x, weight, bias.unwrap_or(x)];
    // SAFETY: the caller vouches for the buffers.
    unsafe { eager(&CONV_TRANSPOSE2D, &inputs[..2 + usize::from(bias.is_some())], attributes, out) }
}

/// The eager form of [`Graph::conv_transpose2d`](crate::Graph::conv_transpose2d).
pub fn conv_transpose2d(
    x: Tensor,
    weight: Tensor,
    bias: Option<Tensor>,
    options: ConvOptions<2>,
    output_padding: [usize; 2],
    out: &mut TensorMut,
) -> Result<()> {
    let (bias, attributes) = (bias.as_ref().map(|bias| &bias.raw), attributes(options, output_padding)?);
    // SAFETY: the views borrow their elements.
    unsafe { conv_transpose_raw([&x.raw, &weight.raw], bias, attributes, &out.raw) }
}
