//! The hook through which a planned graph runs on a device other than the CPU.

use super::RawGraph;
use super::device::Device;
use super::node::{Id, NO_ID};
use crate::error::{Error, Result};
use std::boxed::Box;
use std::string::{String, ToString};

/// A failure on a device, with the driver's own account of it.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub error: Error,
    /// May be `NO_ID`.
    pub node: Id,
    /// May be empty.
    pub detail: String,
}

pub(crate) type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub fn new(error: Error, detail: impl ToString) -> Self {
        Self { error, node: NO_ID, detail: detail.to_string() }
    }

    pub fn at(error: Error, node: Id) -> Self {
        Self { error, node, detail: String::new() }
    }
}

/// A GPU's driver, of any kind.
pub(crate) trait AnyDriver: Send + Sync {
    /// Copies a planned graph to the device.
    fn admit(&self, graph: &RawGraph, device: &Device) -> Outcome<Box<dyn Backend>>;

    fn is_lost(&self) -> bool;
}

/// A GPU that is open, and the name that opens it.
pub(crate) struct Opened {
    pub name: String,
    pub driver: Box<dyn AnyDriver>,
}

impl core::fmt::Debug for Opened {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.write_str(&self.name)
    }
}

/// A device's copy of one planned graph. It may outlive the graph's buffers, so dropping it touches none.
pub(crate) trait Backend: Send {
    /// Runs the active nodes and their commits, then writes the entry and the kept values to their places
    /// in the host's arena. Inputs are bound and checked. A failure leaves persistent state as it was, except
    /// that without `guard_gradients` a step that stops with `NotFinite` may keep updates that were
    /// themselves finite.
    ///
    /// With `writes_back`, the parameters and states that it changes go to the host too, even if a check fails.
    fn run(&self, graph: &RawGraph, writes_back: bool) -> Outcome<()>;

    /// Copies the parameters, states and optimiser state that runs have changed to the host.
    fn download(&self, graph: &RawGraph) -> Outcome<()>;

    /// As `download`, but without the optimiser state, so that it leaves the arena alone.
    fn write_back(&self, graph: &RawGraph) -> Outcome<()>;

    /// Copies parameters, states and frozen tensors to the device. Optimiser state goes too, unless the
    /// device's belongs to parameters that it has written back.
    fn upload(&self, graph: &RawGraph) -> Outcome<()>;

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

impl RawGraph<'_> {
    pub(super) fn move_to(&mut self, device: &Device) -> Outcome<()> {
        self.backend.as_ref().map_or(Ok(()), |backend| backend.download(self))?;
        self.backend = device.gpu.as_ref().map(|gpu| gpu.driver.admit(self, device)).transpose()?;
        Ok(())
    }

    pub(super) fn run_on_device(&mut self) -> Result<()> {
        let writes_back = core::mem::take(&mut self.write_back.in_this_run);
        let outcome = self.backend.as_ref().map_or(Ok(()), |backend| backend.run(self, writes_back));
        outcome.or_else(|fault| self.fail_on_device(fault))
    }

    /// Notes a fault, with the driver's words, and returns its error.
    pub(crate) fn fail_on_device<T>(&mut self, fault: Fault) -> Result<T> {
        if let Some(failure) = self.note(fault.error, fault.node) {
            failure.detail = (!fault.detail.is_empty()).then(|| fault.detail.into());
        }
        Err(fault.error)
    }
}
