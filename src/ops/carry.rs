//! Recurrent state.

use crate::Node;
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition};
use crate::graph::{Code, RawGraph};
use crate::kernel::{copy, finite};

/// The value waits in the arena until the run has succeeded, since gradients read the old state.
pub(crate) static CARRY: Definition = Definition {
    arity: [2, 2],
    in_place: 1,
    writes: 0b10,
    prepare: Some(hold),
    commit: Some(|call| copy::prepare_copy(call.steps, call.out, call.inputs[1])),
    ..Definition::new(Code::Carry)
};

fn hold(call: &Call) -> Result<()> {
    finite::prepare_check(call.steps, call.inputs[0])?;
    copy::prepare_copy(call.steps, call.inputs[0], call.out)
}

impl RawGraph<'_> {
    pub fn carry(&mut self, state: Node, value: Node) -> Node {
        self.record_if(
            require(self.optimizer.is_none(), Error::AfterOptimizer),
            &CARRY,
            &[value, state],
            Attributes::NONE,
        )
    }
}
