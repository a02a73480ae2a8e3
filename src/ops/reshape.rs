//! Graph ops whose attributes spell out a shape: reshape and broadcast.

use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Definition, Storage, size_word};
use crate::graph::{Code, RawGraph};
use crate::kernel::copy;
use crate::{Descriptor, MAX_RANK, Node};

/// Follows the last length in the attributes.
const END_OF_SHAPE: i32 = -2;

pub(crate) fn shape_attributes(lengths: impl Iterator<Item = i32>) -> Attributes {
    let mut words = [END_OF_SHAPE; MAX_RANK];
    words.iter_mut().zip(lengths).for_each(|(word, length)| *word = length);
    Attributes(words)
}

fn rank(attributes: &Attributes) -> usize {
    attributes.0.iter().take_while(|&&word| word != END_OF_SHAPE).count().min(MAX_RANK)
}

pub(crate) static RESHAPE: Definition = Definition {
    storage: Storage::ViewOrArena,
    gradient_nodes: [1, 0, 0, 0],
    shape: |inputs, attributes| {
        let mut result = *inputs[0];
        result.resolve_shape(&attributes.0.map(|word| word as isize)[..rank(attributes)]).map(|()| result)
    },
    prepare: Some(|call| copy::prepare_reshaped(call.steps, call.first(), call.out, copy::prepare_rows)),
    gradient: Some(|pass, _| pass.emit_with(&RESHAPE, &[pass.gradient], &Attributes::NONE, pass.input(0))),
    batch: Some(reshape_batch_axes),
    ..Definition::new(Code::Reshape)
};

/// A batch axis carries over to the axis that has as many elements before it, since only then is a
/// smaller batch the same elements in both shapes.
fn reshape_batch_axes(from: &Descriptor, from_axes: u8, to: &Descriptor, largest: usize) -> Option<u8> {
    let (mut axes, mut before) = (0u8, 1usize);
    for (axis, &length) in from.shape().iter().enumerate() {
        if from_axes >> axis & 1 != 0 {
            let mut passed = 1usize;
            let target = to.shape().iter().position(|&length| {
                let starts_here = passed == before && length != 1;
                passed = passed.wrapping_mul(length);
                starts_here
            })?;
            axes |= u8::from(to.shape()[target].is_multiple_of(largest)) << target;
        }
        before = before.wrapping_mul(length);
    }
    // An axis of length 0 is the same at every batch.
    let growing = (0..to.rank()).filter(|&axis| to.shape[axis] != 0).fold(0, |mask, axis| mask | 1 << axis);
    (axes.count_ones() == from_axes.count_ones()).then_some(axes & growing)
}

pub(crate) static BROADCAST: Definition = Definition {
    storage: Storage::View,
    gradient_nodes: [1, 0, 0, 0],
    shape: |inputs, attributes| {
        let rank = rank(attributes);
        require(attributes.0[..rank].iter().all(|&word| word >= 0), Error::Argument)?;
        inputs[0].broadcast(&attributes.0.map(|word| word as usize)[..rank])
    },
    gradient: Some(|pass, _| pass.gradient),
    batch: Some(|from, axes, to, _| Some(axes << (to.rank() - from.rank()))),
    ..Definition::new(Code::Broadcast)
};

impl RawGraph<'_> {
    pub fn reshape(&mut self, x: Node, shape: &[isize]) -> Node {
        let lengths = shape.iter().map(|&length| if length == -1 { -1 } else { size_word(length as usize) });
        self.record_if(
            require(shape.len() <= MAX_RANK, Error::Rank),
            &RESHAPE,
            &[x],
            shape_attributes(lengths),
        )
    }

    pub fn reshape_gradient(&mut self, gradient: Node, input: Node) -> Node {
        self.reshape_to(gradient, self.descriptor(input))
    }

    pub(super) fn reshape_to(&mut self, x: Node, layout: Result<Descriptor>) -> Node {
        let lengths =
            layout.as_ref().map_or(&[][..], Descriptor::shape).iter().map(|&length| size_word(length));
        self.record_if(layout.map(drop), &RESHAPE, &[x], shape_attributes(lengths))
    }

    pub fn broadcast(&mut self, x: Node, shape: &[usize]) -> Node {
        let attributes = shape_attributes(shape.iter().map(|&length| size_word(length)));
        self.record_if(require(shape.len() <= MAX_RANK, Error::Rank), &BROADCAST, &[x], attributes)
    }
}
