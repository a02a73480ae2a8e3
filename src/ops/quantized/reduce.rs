//! Ops that look along axes: the mean, softmax and argmax.

use super::{Quantization, all_i8, with_dtype};
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, Named};
use crate::graph::{Code, RawGraph};
use crate::kernel::int8::fixed::{Factor, radius};
use crate::kernel::int8::reduce::{ARGMAX_F32, ARGMAX_I8, MEAN, Mean, ReducedAxis, SOFTMAX, Softmax};
use crate::kernel::step::Prepared;
use crate::kernel::strided::{self, Axes};
use crate::ops::attributes::{Axis, QuantizedMean, QuantizedSoftmax};
use crate::{DType, Descriptor, Node};

pub(crate) static QUANTIZED_MEAN: Definition =
    Definition { shape: mean_shape, prepare: Some(prepare_mean), ..Definition::new(Code::QuantizedMean) };

pub(crate) static QUANTIZED_SOFTMAX: Definition = Definition {
    in_place: 1,
    shape: softmax_shape,
    prepare: Some(prepare_softmax),
    ..Definition::new(Code::QuantizedSoftmax)
};

/// The axis stays, with length 1.
pub(crate) static ARGMAX: Definition =
    Definition { shape: argmax_shape, prepare: Some(prepare_argmax), ..Definition::new(Code::Argmax) };

/// `x`, with length 1 on the axes in `mask`. None of those may be empty.
fn reduced(x: &Descriptor, mask: usize) -> Result<Descriptor> {
    let mut result = *x;
    require(mask >> x.rank() == 0, Error::Axis)?;
    for axis in (0..x.rank()).filter(|axis| mask >> axis & 1 != 0) {
        require(core::mem::replace(&mut result.shape[axis], 1) != 0, Error::ShapeMismatch)?;
    }
    Ok(result)
}

fn mean_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let QuantizedMean { axes, x_scale, x_zero_point, scale, zero_point } = Named::checked(attributes)?;
    all_i8(inputs)?;
    Quantization::new(x_scale, x_zero_point).check(DType::I8)?;
    Quantization::new(scale, zero_point).check(DType::I8)?;
    reduced(inputs[0], axes)
}

fn prepare_mean(call: &Call) -> Result<()> {
    let QuantizedMean { axes: mask, x_scale, x_zero_point, scale, zero_point } = Named::of(call.attributes);
    let (tensors, mut axes) = ([call.out, call.first()], Axes::new());
    if call.out.desc.is_empty() {
        return Ok(());
    }
    let from_end = (mask as u8).reverse_bits().checked_shr(8 - call.out.desc.rank() as u32).unwrap_or(0);
    strided::push_axes(&mut axes, &tensors, !from_end);
    let (inner, factor) = (axes.len(), Factor::new(f64::from(x_scale) / f64::from(scale)));
    strided::push_axes(&mut axes, &tensors, from_end);
    let result = Quantization::new(scale, zero_point).output();
    call.steps.emit(
        MEAN.with(&Mean { inner, x_zero_point: x_zero_point as isize, factor, result }),
        &tensors,
        &axes,
    )
}

fn softmax_factor(attributes: &Attributes) -> Factor {
    let QuantizedSoftmax { x_scale, beta } = Named::of(attributes);
    Factor::new((f64::from(beta) * f64::from(x_scale) * f64::from(1 << 26)).min(i32::MAX.into()))
}

fn softmax_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let QuantizedSoftmax { x_scale, beta } = Named::of(attributes);
    all_i8(inputs)?;
    [x_scale, beta].iter().try_for_each(|&scale| Quantization::new(scale, 0).check(DType::I8))?;
    require(softmax_factor(attributes).shift > 0, Error::Argument)?;
    reduced(inputs[0], 1 << inputs[0].axis(-1)?).map(|_| *inputs[0])
}

/// A step for each lane along one axis of the operand.
fn by_lanes(call: &Call, axis: usize, prepared: Prepared) -> Result<()> {
    call.steps.walk_skipping(prepared, &[call.out, call.first()], 1 << (call.out.desc.rank() - 1 - axis))
}

fn lane(x: &Descriptor, axis: usize) -> ReducedAxis {
    ReducedAxis { length: x.shape[axis], stride: if x.shape[axis] > 1 { x.strides[axis] } else { 0 } }
}

fn prepare_softmax(call: &Call) -> Result<()> {
    let (x, factor) = (&call.first().desc, softmax_factor(call.attributes));
    let axis = x.axis(-1)?;
    by_lanes(
        call,
        axis,
        SOFTMAX.with(&Softmax { lane: lane(x, axis), factor, radius: radius(5, factor.shift) }),
    )
}

fn argmax_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let (x, dtype) = (inputs[0], inputs[0].dtype());
    require(matches!(dtype, DType::F32 | DType::I8), Error::UnsupportedDType(dtype))?;
    Ok(with_dtype(&reduced(x, 1 << x.axis(Axis::of(attributes).axis)?)?, DType::I32))
}

fn prepare_argmax(call: &Call) -> Result<()> {
    let x = &call.first().desc;
    let axis = x.axis(Axis::of(call.attributes).axis)?;
    by_lanes(call, axis, if x.dtype() == DType::I8 { ARGMAX_I8 } else { ARGMAX_F32 }.with(&lane(x, axis)))
}

impl RawGraph<'_> {
    pub fn quantized_mean(
        &mut self,
        x: Node,
        x_quantization: Quantization,
        result: Quantization,
        axes: &[i32],
        keep_axes: bool,
    ) -> Node {
        let Quantization { scale: x_scale, zero_point: x_zero_point } = x_quantization;
        let Quantization { scale, zero_point } = result;
        let attributes = |axes| QuantizedMean { axes, x_scale, x_zero_point, scale, zero_point }.words();
        self.reduce_with(&QUANTIZED_MEAN, x, axes, keep_axes, attributes)
    }

    pub fn argmax(&mut self, x: Node, axis: i32, keep_axes: bool) -> Node {
        self.reduce_with(&ARGMAX, x, &[axis], keep_axes, |_| Axis { axis }.words())
    }
}
