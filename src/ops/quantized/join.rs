//! Pad and concat, which only move bytes. All that they join must have one scale.

use super::all_i8;
use crate::Node;
use crate::error::Result;
use crate::graph::op::{Call, Definition, MAX_INPUTS, Named};
use crate::graph::{Code, RawGraph};
use crate::kernel::int8::convert::FILL;
use crate::ops::attributes::{Axis, QuantizedPad};
use crate::ops::join::{concat_shape, pad_shape, place};

pub(crate) static QUANTIZED_CONCAT: Definition = Definition {
    arity: [1, MAX_INPUTS as u8],
    shape: |inputs, attributes| all_i8(inputs).and_then(|()| concat_shape(inputs, attributes)),
    prepare: Some(|call| call.inputs.iter().try_fold(0, |start, part| place(call, part, start)).map(drop)),
    ..Definition::new(Code::QuantizedConcat)
};

pub(crate) static QUANTIZED_PAD: Definition = Definition {
    shape: |inputs, attributes| all_i8(inputs).and_then(|()| pad_shape(inputs, attributes)),
    prepare: Some(prepare_pad),
    ..Definition::new(Code::QuantizedPad)
};

fn prepare_pad(call: &Call) -> Result<()> {
    let QuantizedPad { axis, before, after, value } = Named::of(call.attributes);
    let (axis, end) = (call.out.desc.axis(axis)?, place(call, call.first(), before)?);
    [(0, before), (end, after)].into_iter().filter(|&(_, length)| length != 0).try_for_each(
        |(start, length)| {
            call.steps
                .walk(FILL.with(&value.into()), &[&call.out.with(call.out.desc.narrow(axis, start, length))])
        },
    )
}

impl RawGraph<'_> {
    pub fn quantized_concat(&mut self, parts: &[Node], axis: i32) -> Node {
        self.record_chain(&QUANTIZED_CONCAT, parts, Axis { axis }.words())
    }

    pub fn quantized_pad(&mut self, x: Node, before: &[usize], after: &[usize], value: i8) -> Node {
        let attributes = |axis, before, after| QuantizedPad { axis, before, after, value }.words();
        self.pad_each_axis(&QUANTIZED_PAD, x, [before, after], attributes)
    }
}
