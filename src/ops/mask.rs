//! Ops that let some elements through: `where` and dropout.

use super::attributes::Dropout;
use super::elementwise::{by_rows, formula};
use super::random::{mix, unit};
use super::{Input, eager};
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, Named, Prepare, ShapeRule, all_f32, same_f32};
use crate::graph::{Code, RawGraph};
use crate::kernel::dtypes::for_size;
use crate::kernel::step::{Kernel, kernel, numbers};
use crate::kernel::{copy, elementwise, map, strided};
use crate::layout::broadcast_shape;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, Node, TensorMut};

pub(crate) static WHERE: Definition = Definition {
    arity: [3, 3],
    in_place: 0b111,
    gradient_nodes: [0, 2, 2, 0],
    shape: where_shape,
    prepare: Some(prepare_where),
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
static MASK: Definition = Definition::derived(Code::Mask, 0b11, prepare_mask);

fn where_shape(inputs: &[&Descriptor], _: &Attributes) -> Result<Descriptor> {
    all_f32(&inputs[1..])?;
    inputs[0].require_dtype(DType::Bool).or(inputs[0].require_dtype(DType::F32))?;
    broadcast_shape(inputs[1], inputs)
}

fn prepare_where(call: &Call) -> Result<()> {
    let prepare: Prepare = match call.inputs[0].desc.dtype() {
        DType::Bool => by_rows!(where_bool: elementwise::select::<u32>),
        _ => formula!(where_f32: |condition, a, b| if condition != 0.0 { a } else { b }),
    };
    prepare(call)
}

numbers! {
    struct Mask {
        is_bool: usize,
        /// The truth value that lets the gradient through.
        passes: usize,
    }
}

fn prepare_mask(call: &Call) -> Result<()> {
    const MASK: Kernel<Mask> = kernel!(mask, Mask, |work, mask| {
        let pick =
            |condition: bool, gradient: f32| if condition == (mask.passes != 0) { gradient } else { 0.0 };
        // SAFETY: the rows hold the f32 result, a condition of the dtype that is named, and the f32 gradient.
        work.rows(&mut |row| unsafe {
            match mask.is_bool {
                0 => map::binary(row, |condition: f32, gradient| pick(condition != 0.0, gradient)),
                _ => map::binary(row, |condition: u8, gradient| pick(condition != 0, gradient)),
            }
        })
    });
    let is_bool = (call.inputs[0].desc.dtype() == DType::Bool).into();
    call.map(MASK.with(&Mask { is_bool, passes: call.attributes.0[0] as usize }))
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
    eager::validate(&[condition, a, b], &Attributes::NONE, out, shape, 0b111)?;
    let select = for_size!(out.desc.size_shift(), elementwise::select);
    // SAFETY: the rows hold elements of valid tensors: bools, and others of that size.
    strided::rows(&[out, condition, a, b], 0, &mut |row| unsafe { select(row) });
    Ok(())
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
    ..super::unary::unary(Code::Dropout, prepare_dropout, |pass, _| {
        pass.emit(&DROPOUT, &[pass.gradient], pass.result)
    })
};

numbers! {
    struct Dropping {
        attributes: [isize; 6],
        /// The elements of the result, so that samples that are taken one at a time get the masks of their batch.
        count: usize,
    }
}

const DROP: Kernel<Dropping> = kernel!(dropout, Dropping, |work, dropping| {
    let Dropout { probability, seed, ordinal } = Dropout::of(&Attributes::from_numbers(&dropping.attributes));
    // What makes this node's mask in this run differ from every other.
    let key = mix(seed ^ mix(ordinal ^ mix(!work.context.random_step)));
    let (scale, earlier) =
        (1.0 / (1.0 - probability), work.context.sample.wrapping_mul(dropping.count as u32));
    work.rows(&mut |row| {
        for index in 0..row.count {
            let out = row.at::<f32>(0, index);
            let place = earlier.wrapping_add(((out.addr() - work.data[0].addr()) / size_of::<f32>()) as u32);
            let factor = if unit(mix(mix(place) ^ key)) < probability { 0.0 } else { scale };
            // SAFETY: the rows hold f32 elements of the result and the operand.
            unsafe { out.write(row.get(1, index) * factor) };
        }
    })
});

fn prepare_dropout(call: &Call) -> Result<()> {
    if !call.steps.is_training() {
        return copy::prepare_copy(call.steps, call.inputs[0], call.out);
    }
    call.map(DROP.with(&Dropping { attributes: call.attributes.to_numbers(), count: call.out.desc.len() }))
}

impl RawGraph<'_> {
    pub fn dropout(&mut self, x: Node, probability: f32, seed: u32) -> Node {
        self.dropouts = self.dropouts.wrapping_add(1);
        self.record(&DROPOUT, &[x], Dropout { probability, seed, ordinal: self.dropouts.into() }.words())
    }
}
