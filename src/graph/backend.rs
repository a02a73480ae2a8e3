//! The hook through which a planned graph runs on a device other than the CPU.

use super::Graph;
use super::node::Id;
use crate::device::{Device, Fault};
use crate::error::Result;

/// A device's copy of one planned graph. It may outlive the graph's buffers, so dropping it touches none.
pub(crate) trait Backend {
    /// Runs the active nodes and their commits, then writes the entry and the kept values to their places
    /// in the host's arena. Inputs are bound and checked. A failure leaves lasting state as it was, except
    /// that without `guard_gradients` a step that stops with `NotFinite` may keep updates that were
    /// themselves finite.
    ///
    /// With `writes_back`, the parameters and states that it changes go to the host too, even if a check fails.
    fn run(&self, graph: &Graph, writes_back: bool) -> Result<(), Fault>;

    /// Copies the parameters, states and optimiser state that runs have changed to the host.
    fn download(&self, graph: &Graph) -> Result<(), Fault>;

    /// As `download`, but without the optimiser state, so that it leaves the arena alone.
    fn write_back(&self, graph: &Graph) -> Result<(), Fault>;

    /// Copies parameters, states and frozen tensors to the device. Optimiser state goes too, unless the
    /// device's belongs to parameters that it has written back.
    fn upload(&self, graph: &Graph) -> Result<(), Fault>;

    /// Lets go of the memory that an input, or with `None` every input, is bound to.
    fn release(&self, input: Option<Id>);

    /// The device that it is on.
    fn device(&self) -> &Device;
}

/// Which runs on a device write the parameters and states that they change back to the caller's tensors.
///
/// Runs from Rust do, since a graph may be dropped after its buffers. C's leave it to `tensor_graph_deinit`.
#[derive(Clone, Copy, Default)]
pub(crate) struct WriteBack {
    /// The program has said that it will call `download`.
    pub is_deferred: bool,
    pub in_this_run: bool,
}

impl Graph<'_> {
    pub(super) fn run_on_device(&mut self) -> Result<()> {
        let writes_back = core::mem::take(&mut self.write_back.in_this_run);
        let outcome = self.backend.as_ref().map_or(Ok(()), |backend| backend.run(self, writes_back));
        outcome.or_else(|fault| self.fail_on_device(fault))
    }

    /// Notes a fault, with the driver's words, and returns its error.
    pub(crate) fn fail_on_device<T>(&mut self, fault: Fault) -> Result<T> {
        if let Some(failure) = self.note(fault.error, fault.node) {
            failure.detail =
                Some(fault.detail.into()).filter(|detail: &std::boxed::Box<str>| !detail.is_empty());
        }
        Err(fault.error)
    }
}
