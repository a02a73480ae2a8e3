//! The hook through which a planned graph runs on a device other than the CPU.

use super::Graph;
use super::node::Id;
use crate::error::{Error, Result};

/// A device's copy of one planned graph. It may outlive the graph's buffers, so dropping it touches none.
pub(crate) trait Backend {
    /// Runs the active nodes and their commits, then writes the entry and the kept values to their places
    /// in the host's arena. Inputs are bound and checked. A failure names its node, or `NO_ID`, and leaves
    /// lasting state as it was.
    fn run(&self, graph: &Graph) -> Result<(), (Error, Id)>;

    /// Copies the parameters, states and optimiser state that runs have changed to the host.
    fn download(&self, graph: &Graph) -> Result<()>;

    /// Copies all of those, and frozen tensors, to the device.
    fn upload(&self, graph: &Graph) -> Result<()>;

    /// Lets go of the memory that an input, or with `None` every input, is bound to.
    fn release(&self, input: Option<Id>);

    /// The device that it is on.
    fn device(&self) -> &crate::device::Device;
}

impl Graph<'_> {
    pub(super) fn run_on_device(&mut self) -> Result<()> {
        let outcome = self.backend.as_ref().map_or(Ok(()), |backend| backend.run(self));
        outcome.or_else(|(error, node)| self.fail(error, node))
    }
}
