//! The matrix product and the linear layer, on f32.

use super::eager::eager;
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, all_f32};
use crate::graph::{Code, Id};
use crate::kernel::arguments::product::{Matrix, Product};
use crate::kernel::copy;
use crate::kernel::matmul::batched::{self, Form};
use crate::kernel::matmul::multiply;
use crate::tensor::RawTensor;
use crate::tensor::shortcuts::are_dense_f32_product;
use crate::{Descriptor, Tensor, TensorMut};

pub(crate) static MATMUL: Definition = Definition {
    arity: [2, 2],
    gradient_nodes: [1, 1, 0, 0],
    shape: |inputs, _| product_shape(inputs, false),
    prepare: Some(|call| forward(call, false)),
    gradient: Some(gradient),
    ..Definition::new(Code::Matmul)
};

pub(crate) static LINEAR: Definition = Definition {
    arity: [2, 3],
    gradient_nodes: [1, 1, 1, 0],
    shape: |inputs, _| {
        let [_, weight, bias @ ..] = inputs else { return Err(Error::Argument) };
        let bias_fits = bias.first().is_none_or(|bias| bias.rank == 1 && bias.shape[0] == weight.shape[0]);
        require(weight.rank == 2 && bias_fits, Error::ShapeMismatch)?;
        product_shape(inputs, true)
    },
    prepare: Some(|call| forward(call, true)),
    gradient: Some(gradient),
    ..Definition::new(Code::Linear)
};

static MATMUL_GRADIENT: Definition = Definition::derived(Code::MatmulGradient, 0, prepare_gradient);

/// The forms of both operands and the result of a matmul or, with a transposed `b`, a linear layer.
pub(crate) fn forms(a: &Descriptor, b: &Descriptor, linear: bool) -> [Form; 3] {
    let left = if a.rank == 1 { Form::NO_ROWS } else { Form::PLAIN };
    let right = match b.rank {
        _ if linear => Form::TRANSPOSED,
        1 => Form::NO_COLUMNS,
        _ => Form::PLAIN,
    };
    [left, right, left.times(right)]
}

fn product_shape(inputs: &[&Descriptor], linear: bool) -> Result<Descriptor> {
    all_f32(inputs)?;
    let [a, b, ..] = inputs else { return Err(Error::Argument) };
    let [left, right, _] = forms(a, b, linear);
    let ((a_batch, rows, a_depth), (b_batch, b_depth, columns)) = (left.split(a), right.split(b));
    require(a.rank > 0 && b.rank > 0 && a_depth.0 == b_depth.0, Error::ShapeMismatch)?;
    let (mut result, mut other) = (**a, **b);
    (result.rank, other.rank) = (a_batch as u8, b_batch as u8);
    result.broadcast_with(&other)?;
    let mut append = |length| {
        *result.shape.get_mut(usize::from(result.rank)).ok_or(Error::Rank)? = length;
        result.rank += 1;
        Ok(())
    };
    if left != Form::NO_ROWS {
        append(rows.0)?;
    }
    if right != Form::NO_COLUMNS {
        append(columns.0)?;
    }
    Ok(result)
}

fn forward(call: &Call, linear: bool) -> Result<()> {
    let &[a, b, ..] = call.inputs else { return Err(Error::Argument) };
    batched::prepare(
        call.steps,
        [a, b, call.out],
        forms(&a.desc, &b.desc, linear),
        call.inputs.get(2).copied(),
        None,
    )
}

/// The forms that a `MatmulGradient` has as its attributes.
pub(crate) fn gradient_forms(&Attributes([a, b, out, ..]): &Attributes) -> [Form; 3] {
    [Form(a), Form(b), Form(out)]
}

fn prepare_gradient(call: &Call) -> Result<()> {
    let &[a, b, ..] = call.inputs else { return Err(Error::Argument) };
    batched::prepare(
        call.steps,
        [a, b, call.out],
        gradient_forms(call.attributes),
        None,
        Some(|steps, out| copy::prepare_fill(steps, out, 0.0)),
    )
}

fn gradient(pass: &mut Backward, operand: usize) -> Id {
    let (a, b) = (pass.input(0), pass.input(1));
    let [left, right, result] = forms(pass.layout(a), pass.layout(b), pass.code(pass.result) == Code::Linear);
    let (inputs, forms, like) = match operand {
        0 => ([pass.gradient, b], [result.0, right.transposed().0, left.0], a),
        1 => ([a, pass.gradient], [left.transposed().0, result.0, right.0], b),
        _ => return pass.gradient,
    };
    pass.emit_with(&MATMUL_GRADIENT, &inputs, &Attributes::new(forms), like)
}

/// Dense matrices skip the general validation, which would cost more than a small product.
pub(crate) unsafe fn matmul_raw(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Result<()> {
    if !are_dense_f32_product(a, b, out) {
        // SAFETY: the caller vouches for the buffers.
        return unsafe { eager(&MATMUL, &[a, b], Attributes::NONE, out) };
    }
    let matrix = |tensor: &RawTensor| Matrix {
        data: tensor.first_f32(),
        row_stride: tensor.desc.strides[0],
        column_stride: tensor.desc.strides[1],
    };
    let (rows, depth, columns) = (a.desc.shape[0], a.desc.shape[1], b.desc.shape[1]);
    // SAFETY: the three are valid (T1 to T4), their shapes agree, and `out` is apart.
    unsafe {
        multiply(&Product {
            rows,
            columns,
            depth,
            a: matrix(a),
            b: matrix(b),
            start: Matrix::NONE,
            out: matrix(out),
        })
    };
    Ok(())
}

/// The f32 matrix product, by NumPy's rules: leading axes broadcast, and an operand may be a vector.
/// Any strides work, with no copy.
///
/// ```
/// # use baretensor::{Tensor, TensorMut, ops};
/// let a = Tensor::from_slice(&[1.0f32, 2.0, 3.0, 4.0], &[2, 2])?;
/// let mut product = [0.0f32; 4];
/// ops::matmul(a, a.transpose(0, 1)?, &mut TensorMut::from_slice(&mut product, &[2, 2])?)?;
/// assert_eq!(product, [5.0, 11.0, 11.0, 25.0]);
/// # Ok::<(), baretensor::Error>(())
/// ```
pub fn matmul(a: Tensor, b: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { matmul_raw(&a.raw, &b.raw, &out.raw) }
}

#[inline(always)]
pub(crate) unsafe fn linear_raw(
    x: &RawTensor,
    weight: &RawTensor,
    bias: Option<&RawTensor>,
    out: &RawTensor,
) -> Result<()> {
    // SAFETY: the caller vouches for the buffers.
    unsafe {
        eager(
            &LINEAR,
            &[x, weight, bias.unwrap_or(x)][..2 + usize::from(bias.is_some())],
            Attributes::NONE,
            out,
        )
    }
}

/// `x` times the transpose of `weight` (outputs by inputs), plus `bias`.
pub fn linear(x: Tensor, weight: Tensor, bias: Option<Tensor>, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { linear_raw(&x.raw, &weight.raw, bias.as_ref().map(|bias| &bias.raw), &out.raw) }
}
