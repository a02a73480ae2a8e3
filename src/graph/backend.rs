//! The hook through which a planned graph runs on a device other than the CPU.

use super::Graph;
use super::node::Id;
use crate::error::{Error, Result};

/// A device's copy of one planned graph.
pub(crate) trait Backend {
    /// Runs the active nodes and their commits, then writes the entry and the kept values to their places
    /// in the host's arena. Inputs are bound and checked. A failure names its node, or `NO_ID`, and leaves
    /// lasting state as it was.
    fn run(&mut self, graph: &Graph) -> Result<(), (Error, Id)>;

    /// Copies parameters, states and the lasting part of the arena from the device to the host.
    fn download(&mut self, graph: &Graph) -> Result<()>;

    /// Copies those, and frozen tensors, from the host to the device.
    fn upload(&mut self, graph: &Graph) -> Result<()>;
}

impl Graph<'_> {
    pub(super) fn run_on_device(&mut self) -> Result<()> {
        self.with_backend(|backend, graph| backend.run(graph))
            .unwrap_or(Ok(()))
            .or_else(|(error, node)| self.fail(error, node))
    }

    /// `None` on the CPU.
    pub(crate) fn with_backend<T>(
        &mut self,
        action: impl FnOnce(&mut dyn Backend, &Graph) -> T,
    ) -> Option<T> {
        let mut backend = self.backend.take()?;
        let outcome = action(backend.as_mut(), self);
        self.backend = Some(backend);
        Some(outcome)
    }
}
