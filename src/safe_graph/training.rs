//! Optimisers and gradients.

use super::{Graph, Operand, OptionalOperand, Sharing};
use crate::graph::RawGraph;
use crate::{Node, OptimizerOptions, Result};

impl<S: Sharing> Graph<'_, S> {
    /// Records stochastic gradient descent on `loss`, and returns the entry that takes one step.
    /// A graph has one optimiser.
    pub fn sgd(&self, loss: impl Operand, options: &OptimizerOptions) -> Node {
        let loss = self.node(loss);
        self.record(|raw| raw.sgd(loss, options))
    }

    /// As [`sgd`](Self::sgd), with Adam. It keeps two f32 in the arena for each weight.
    pub fn adam(&self, loss: impl Operand, options: &OptimizerOptions) -> Node {
        let loss = self.node(loss);
        self.record(|raw| raw.adam(loss, options))
    }

    /// As [`adam`](Self::adam), with the weight decay applied to the weights and not the gradients.
    pub fn adamw(&self, loss: impl Operand, options: &OptimizerOptions) -> Node {
        let loss = self.node(loss);
        self.record(|raw| raw.adamw(loss, options))
    }

    /// The entry that takes one optimiser step, and its loss.
    pub fn step_and_loss(&self) -> Result<(Node, Node)> {
        self.read(RawGraph::step_and_loss)
    }

    /// Sets the learning rate of the steps to come.
    pub fn set_learning_rate(&mut self, learning_rate: f32) -> Result<()> {
        self.raw_mut().set_learning_rate(learning_rate)
    }

    /// Records the gradients of `output`, and returns the entry that computes those that
    /// [`gradient`](Self::gradient) then asks for. Without an `output_gradient`, `output` must hold one
    /// element. `training` turns dropout and batch statistics on.
    pub fn backward(
        &self,
        output: impl Operand,
        output_gradient: impl OptionalOperand,
        training: bool,
    ) -> Node {
        let (output, output_gradient) = (self.node(output), self.optional_node(output_gradient));
        self.record(|raw| raw.backward(output, output_gradient, training))
    }

    /// The gradient of a parameter or differentiable input in the latest reverse pass, as an output.
    pub fn gradient(&self, leaf: Node) -> Node {
        self.record(|raw| raw.gradient(leaf))
    }
}
