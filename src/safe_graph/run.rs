//! Runs from safe Rust: inputs are borrowed for as long as the run and its results are in use.

use super::{Graph, Sharing};
use crate::error::{Error, Result, require};
use crate::graph::{Code, Node, Phase, RawGraph};
use crate::{Tensor, TensorMut};

/// A run in progress, or its results. Dropping one that is part-way through finishes it.
pub struct Run<'r, 'a> {
    graph: &'r mut RawGraph<'a>,
}

impl<'a, S: Sharing> Graph<'a, S> {
    /// Computes `entry` for `batch` samples, reading `inputs` where they lie. If no input has a batch
    /// axis, `batch` is 1.
    ///
    /// A run that fails leaves persistent state as it was, except that without `guard_gradients` a step that
    /// stops with [`Error::NotFinite`] may keep updates that were themselves finite.
    pub fn run<'r>(
        &'r mut self,
        entry: Node,
        batch: usize,
        inputs: &[(Node, Tensor<'r>)],
    ) -> Result<Run<'r, 'a>> {
        let mut run = self.start(entry, batch, inputs)?;
        run.advance(usize::MAX)?;
        Ok(run)
    }

    /// As [`run`](Self::run), but computes nothing until [`Run::advance`].
    pub fn start<'r>(
        &'r mut self,
        entry: Node,
        batch: usize,
        inputs: &[(Node, Tensor<'r>)],
    ) -> Result<Run<'r, 'a>> {
        let graph = self.raw_mut();
        require(graph.phase != Phase::Running, Error::Running)?;
        graph.unbind_all();
        let bound = inputs.iter().try_for_each(|(input, tensor)| graph.bind(*input, &tensor.raw));
        // SAFETY: only these inputs are bound, and only the `Run`, which borrows them, can go on.
        bound.and_then(|()| unsafe { graph.begin(entry, batch) }).inspect_err(|_| graph.unbind_all())?;
        #[cfg(feature = "gpu")]
        {
            graph.write_back.in_this_run = graph.backend.is_some() && !graph.write_back.is_deferred;
        }
        Ok(Run { graph })
    }
}

impl Run<'_, '_> {
    /// Runs at most `nodes` more nodes, and returns whether the run has finished. Slices give the same
    /// bits as a whole run. Until a training step finishes, its parameters are part old and part new.
    pub fn advance(&mut self, nodes: usize) -> Result<bool> {
        if self.graph.phase == Phase::Finished { Ok(true) } else { self.graph.proceed(nodes) }
    }

    /// A view of a value. For one that lies in a parameter, a frozen tensor or a state, which another
    /// graph might be changing, use [`copy_to`](Self::copy_to).
    pub fn read(&self, node: Node) -> Result<Tensor<'_>> {
        let id = self.graph.resolve(node)?;
        let base = self.graph.slot(self.graph.slot(id).base);
        require(!base.is_leaf() || base.code() == Code::Input, Error::WrongNode)?;
        // SAFETY: the value lies in the arena or an input, and `self` borrows both.
        Ok(unsafe { Tensor::from_raw(self.graph.readable(id)?) })
    }

    /// Copies a value into `out`.
    pub fn copy_to(&self, node: Node, out: &mut TensorMut) -> Result<()> {
        super::Parameter::copy(&self.graph.readable(self.graph.resolve(node)?)?, &out.raw)
    }

    /// A value that holds one f32, such as a loss.
    pub fn scalar(&self, node: Node) -> Result<f32> {
        // SAFETY: a readable value is live.
        unsafe { self.graph.readable(self.graph.resolve(node)?)?.only_f32() }
    }
}

impl core::fmt::Debug for Run<'_, '_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter
            .debug_struct("Run")
            .field("entry", &self.graph.handle(self.graph.selection.entry))
            .field("batch", &self.graph.selection.batch)
            .field("is_finished", &(self.graph.phase == Phase::Finished))
            .finish_non_exhaustive()
    }
}

impl Drop for Run<'_, '_> {
    fn drop(&mut self) {
        if self.graph.phase == Phase::Running {
            // A failure stays in the graph's error message.
            let _ = self.graph.proceed(usize::MAX);
        }
        self.graph.unbind_all();
    }
}

impl crate::tensor::RawTensor {
    /// # Safety
    /// The tensor is valid and live.
    pub(crate) unsafe fn only_f32(&self) -> Result<f32> {
        require(self.desc.dtype() == crate::DType::F32, Error::DTypeMismatch)?;
        require(self.desc.len() == 1, Error::ShapeMismatch)?;
        // SAFETY: the one element is an f32.
        Ok(unsafe { self.first::<f32>().read() })
    }
}
