//! Pad and concat, which only move bytes. All that they join must have one scale.

use super::all_i8;
use crate::graph::Code;
use crate::graph::op::{Definition, MAX_INPUTS, Named};
use crate::kernel::int8::convert::FILL;
use crate::ops::attributes::QuantizedPad;
use crate::ops::join::{concat_shape, pad_shape, place};

pub(crate) static QUANTIZED_CONCAT: Definition = Definition {
    arity: [1, MAX_INPUTS as u8],
    shape: |inputs, attributes| all_i8(inputs).and_then(|()| concat_shape(inputs, attributes)),
    prepare: Some(|call| call.inputs.iter().try_fold(0, |start, part| place(call, part, start)).map(drop)),
    ..Definition::new(Code::QuantizedConcat)
};

pub(crate) static QUANTIZED_PAD: Definition = Definition {
    shape: |inputs, attributes| all_i8(inputs).and_then(|()| pad_shape(inputs, attributes)),
    prepare: Some(|call| {
        let QuantizedPad { before, value, .. } = Named::of(call.attributes);
        call.steps.walk(FILL.with(&value.into()), &[call.out])?;
        place(call, call.first(), before).map(drop)
    }),
    ..Definition::new(Code::QuantizedPad)
};
