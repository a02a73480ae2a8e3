//! Graph ops that lay f32 operands side by side: concat and pad.

use super::views::SLICE;
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, MAX_INPUTS, Op, all_f32, float_word, size_word};
use crate::graph::{Code, Id};
use crate::kernel::copy;
use crate::tensor::RawTensor;
use crate::{Descriptor, Graph, MAX_RANK, Node};

pub(crate) static CONCAT: Op = Op {
    arity: [1, MAX_INPUTS as u8],
    gradient_nodes: [1; MAX_INPUTS],
    shape: concat_shape,
    run: Some(concat_kernel),
    gradient: Some(|pass, operand| {
        let start = pass.inputs()[..operand].iter().map(|&earlier| joined_length(pass, earlier)).sum();
        cut_gradient(pass, operand, start)
    }),
    ..Op::new(Code::Concat)
};

pub(crate) static PAD: Op = Op {
    gradient_nodes: [1, 0, 0, 0],
    shape: pad_shape,
    run: Some(pad_kernel),
    gradient: Some(|pass, _| cut_gradient(pass, 0, pass.attributes().0[1])),
    ..Op::new(Code::Pad)
};

fn joined_length(pass: &Backward, id: Id) -> i32 {
    let layout = pass.layout(id);
    layout.axis(pass.attributes().0[0]).map_or(0, |axis| size_word(layout.shape[axis]))
}

fn cut_gradient(pass: &mut Backward, operand: usize, start: i32) -> Id {
    let stop = start + joined_length(pass, pass.input(operand));
    pass.emit_inferred(&SLICE, &[pass.gradient], &Attributes::new([pass.attributes().0[0], start, stop, 1]))
}

fn concat_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let (mut result, mut total) = (*inputs[0], 0usize);
    let axis = result.axis(attributes.0[0])?;
    for input in inputs {
        result.shape[axis] = input.shape[axis];
        require(result.same_shape(input), Error::ShapeMismatch)?;
        total = total.saturating_add(input.shape[axis]);
    }
    result.shape[axis] = total;
    Ok(result)
}

fn pad_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let mut result = *inputs[0];
    let length = &mut result.shape[inputs[0].axis(attributes.0[0])?];
    *length = length.saturating_add(attributes.size(1)? + attributes.size(2)?);
    Ok(result)
}

/// Copies `part` into the result from `start` on the joined axis, and returns where it ends.
unsafe fn place(call: &Call, part: &RawTensor, start: usize) -> Result<usize> {
    let axis = call.attributes.0[0];
    let stop = start + part.desc.shape[part.desc.axis(axis)?];
    // SAFETY: the slice has the part's shape, and lies in the result.
    unsafe { copy::copy(part, &call.out.with(call.out.desc.slice(axis, start as isize, stop as isize, 1)?)) };
    Ok(stop)
}

unsafe fn concat_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises.
    call.inputs.iter().try_fold(0, |start, part| unsafe { place(call, part, start) }).map(drop)
}

unsafe fn pad_kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises.
    unsafe {
        copy::fill_f32(call.out, call.attributes.float(3));
        place(call, call.inputs[0], call.attributes.size(1)?).map(drop)
    }
}

impl Graph<'_> {
    /// Joins `parts` along an axis.
    pub fn concat(&mut self, parts: &[Node], axis: i32) -> Node {
        self.record_chain(&CONCAT, parts, Attributes::new([axis]))
    }

    /// Surrounds `x` with `value`: `before[i]` and `after[i]` more elements on axis `i`.
    pub fn pad(&mut self, x: Node, before: &[usize], after: &[usize], value: f32) -> Node {
        let one_each = self.descriptor(x).and_then(|layout| {
            require(before.len() == layout.rank() && after.len() == layout.rank(), Error::Axis)
        });
        let mut padded = None;
        for (axis, (&before, &after)) in (0..MAX_RANK as i32).zip(before.iter().zip(after)) {
            if before != 0 || after != 0 {
                let attributes =
                    Attributes::new([axis, size_word(before), size_word(after), float_word(value)]);
                padded = Some(self.record_if(one_each, &PAD, &[padded.unwrap_or(x)], attributes));
            }
        }
        padded.unwrap_or_else(|| self.reshape_to(x, one_each.and(self.descriptor(x))))
    }
}
