//! Recurrent state.

use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition};
use crate::kernel::{copy, finite};
use crate::{Graph, Node};

/// The value waits in the arena until the run has succeeded, since gradients read the old state.
pub(crate) static CARRY: Definition = Definition {
    arity: [2, 2],
    in_place: 1,
    writes: 0b10,
    run: Some(hold),
    commit: Some(commit),
    ..Definition::new(Code::Carry)
};

unsafe fn hold(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises.
    unsafe {
        require(finite::all_finite(call.inputs[0]), Error::NotFinite)?;
        copy::copy(call.inputs[0], call.out);
    }
    Ok(())
}

unsafe fn commit(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises. A state is writable, and apart from the arena.
    unsafe { copy::copy(call.out, call.inputs[1]) };
    Ok(())
}

impl Graph<'_> {
    /// Makes `value` the next contents of `state`, after each successful run that reads `state`.
    /// `value` stays readable. No gradient flows from one run to another. Record it before the optimiser.
    pub fn carry(&mut self, state: Node, value: Node) -> Node {
        self.record_if(
            require(self.optimizer.is_none(), Error::AfterOptimizer),
            &CARRY,
            &[value, state],
            Attributes::NONE,
        )
    }
}
