//! Ops that let some elements through: `where` and dropout.

use super::attributes::Dropout;
use super::elementwise::each_row;
use super::random::{mix, unit};
use super::{Input, eager};
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, Kernel, Named, ShapeRule, all_f32, same_f32};
use crate::kernel::dtypes::for_size;
use crate::kernel::{copy, elementwise, map};
use crate::layout::broadcast_shape;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, Graph, Node, TensorMut};

pub(crate) static WHERE: Definition = Definition {
    arity: [3, 3],
    in_place: 0b111,
    gradient_nodes: [0, 2, 2, 0],
    shape: where_shape,
    run: Some(where_kernel),
    gradient: Some(|pass, operand| {
        pass.emit_with(
            &MASK,
            &[pass.input(0), pass.gradient],
            &Attributes::new([(operand == 1).into()]),
            pass.result,
        )
    }),
    ..Definition::new(Code::Where)
};
static MASK: Definition = Definition::derived(Code::Mask, 0b11, mask_kernel);

fn where_shape(inputs: &[&Descriptor], _: &Attributes) -> Result<Descriptor> {
    all_f32(&inputs[1..])?;
    inputs[0].require_dtype(DType::Bool).or(inputs[0].require_dtype(DType::F32))?;
    broadcast_shape(inputs[1], inputs)
}

unsafe fn where_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are rows of the types named.
    each_row(call, &mut |row| unsafe {
        match call.inputs[0].desc.dtype() {
            DType::Bool => elementwise::select::<u32>(row),
            _ => map::ternary(row, |condition: f32, a: f32, b: f32| if condition != 0.0 { a } else { b }),
        }
    })
}

unsafe fn mask_kernel(call: &Call) -> Result<()> {
    let passes = call.attributes.0[0] != 0;
    let pick = |condition: bool, gradient: f32| if condition == passes { gradient } else { 0.0 };
    // SAFETY: by `Call`'s promises, these are rows of the types named.
    each_row(call, &mut |row| unsafe {
        match call.inputs[0].desc.dtype() {
            DType::Bool => map::binary(row, |condition: u8, gradient| pick(condition != 0, gradient)),
            _ => map::binary(row, |condition: f32, gradient| pick(condition != 0.0, gradient)),
        }
    })
}

pub(crate) unsafe fn where_raw(
    condition: &RawTensor,
    a: &RawTensor,
    b: &RawTensor,
    out: &RawTensor,
) -> Result<()> {
    let shape: ShapeRule = |inputs, _| {
        eager::same_dtype(inputs[1], inputs[2])?;
        inputs[0].require_dtype(DType::Bool)?;
        broadcast_shape(inputs[1], inputs)
    };
    let kernel: Kernel = |call| {
        let select = for_size!(call.out.desc.size_shift(), elementwise::select);
        // SAFETY: by `Call`'s promises, these are rows of bools and of elements of that size.
        each_row(call, &mut |row| unsafe { select(row) })
    };
    // SAFETY: the caller vouches for the buffers.
    unsafe {
        eager::run(
            &eager::call(&[condition, a, b], &Attributes::NONE, out),
            shape,
            0b111,
            [None, Some(kernel)],
        )
    }
}

/// NumPy's `where`: takes from `a` where the bool `condition` is true and from `b` elsewhere, broadcasting.
/// `a`, `b` and `out` have any one dtype.
pub fn select_where(condition: impl Input, a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { where_raw(out.operand(&condition), out.operand(&a), out.operand(&b), &out.raw) }
}

/// The mask is a hash of each element's place, so the gradient recomputes it and it takes no RAM.
pub(crate) static DROPOUT: Definition = Definition {
    shape: |inputs, attributes| {
        require((0.0..=1.0).contains(&Dropout::of(attributes).probability), Error::Argument)?;
        same_f32(inputs, attributes)
    },
    ..super::unary::unary(Code::Dropout, dropout_kernel, |pass, _| {
        pass.emit(&DROPOUT, &[pass.gradient], pass.result)
    })
};

unsafe fn dropout_kernel(call: &Call) -> Result<()> {
    if !call.context.training {
        // SAFETY: by `Call`'s promises.
        unsafe { copy::copy(call.inputs[0], call.out) };
        return Ok(());
    }
    let Dropout { probability, seed, ordinal } = Dropout::of(call.attributes);
    // What makes this node's mask in this run differ from every other.
    let key = mix(seed ^ mix(ordinal ^ mix(!call.context.random_step)));
    let (scale, first) = (1.0 / (1.0 - probability), call.out.first::<f32>().addr());
    each_row(call, &mut |row| {
        for index in 0..row.count {
            let out = row.at::<f32>(0, index);
            let place = ((out.addr() - first) / size_of::<f32>()) as u32;
            let factor = if unit(mix(mix(place) ^ key)) < probability { 0.0 } else { scale };
            // SAFETY: by `Call`'s promises, these are rows of f32 elements.
            unsafe { out.write(row.at::<f32>(1, index).read() * factor) };
        }
    })
}

impl Graph<'_> {
    /// In a training run, zeroes each element with this probability and scales the rest up to match.
    /// The masks follow from `seed` and the number of training runs so far.
    pub fn dropout(&mut self, x: Node, probability: f32, seed: u32) -> Node {
        self.dropouts = self.dropouts.wrapping_add(1);
        self.record(&DROPOUT, &[x], Dropout { probability, seed, ordinal: self.dropouts.into() }.words())
    }
}
