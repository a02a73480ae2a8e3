//! What to load from a model's graph, and with which ops.

use super::op::{Kind, Op};
use super::records::NodeRecord;
use crate::OptimizerOptions;
use crate::graph::Code;
use crate::graph::device::Device;

/// How to load a model's graph.
///
/// ```
/// # use baretensor::{OptimizerOptions, format::{LoadOptions, Op}};
/// let ops = [Op::LINEAR, Op::RELU, Op::CROSS_ENTROPY];
/// let options = LoadOptions::train(&ops).batch(4).only(&["head"]).optimizer(Op::SGD, OptimizerOptions::new(0.01));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct LoadOptions<'o> {
    ops: &'o [Op],
    trained: Option<&'o [&'o str]>,
    pub(crate) device: Option<&'o Device>,
    pub(crate) settings: Settings,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub training: bool,
    pub batch: Option<usize>,
    pub optimizer: Option<(Op, OptimizerOptions)>,
}

impl<'o> LoadOptions<'o> {
    /// Loads the named outputs and what they need. Weights stay in the file; only states are copied.
    pub const fn predict(ops: &'o [Op]) -> Self {
        let settings = Settings { training: false, batch: None, optimizer: None };
        Self { ops, trained: None, device: None, settings }
    }

    /// Loads the whole graph, and copies the parameters so that training can go on where it stopped.
    pub const fn train(ops: &'o [Op]) -> Self {
        let mut options = Self::predict(ops);
        options.settings.training = true;
        options
    }

    /// Lowers the largest batch, and with it the arena's size.
    pub const fn batch(mut self, largest: usize) -> Self {
        self.settings.batch = Some(largest);
        self
    }

    /// Trains only these parameters; the rest stay frozen in the file. `head` also stands for `head.weight`
    /// and any other name that goes on after a dot. A batch norm learns only if its weights or statistics are
    /// named.
    pub const fn only(mut self, names: &'o [&'o str]) -> Self {
        self.trained = Some(names);
        self
    }

    /// Replaces the file's optimiser with a fresh [`Op::SGD`], [`Op::ADAM`] or [`Op::ADAMW`].
    pub const fn optimizer(mut self, optimizer: Op, options: OptimizerOptions) -> Self {
        self.settings.optimizer = Some((optimizer, options));
        self
    }

    /// Puts the loaded graph on `device` instead of the CPU.
    pub const fn device(mut self, device: &'o Device) -> Self {
        self.device = Some(device);
        self
    }
}

/// Load options as Rust or C holds them.
pub(crate) trait Choices {
    fn settings(&self) -> &Settings;

    fn op(&self, index: usize) -> Option<Op>;

    /// Whether only the parameters that `trained` names train.
    fn is_selective(&self) -> bool;

    fn trained(&self, index: usize) -> Option<&[u8]>;
}

impl Choices for LoadOptions<'_> {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn op(&self, index: usize) -> Option<Op> {
        self.ops.get(index).copied()
    }

    fn is_selective(&self) -> bool {
        self.trained.is_some()
    }

    fn trained(&self, index: usize) -> Option<&[u8]> {
        Some(self.trained?.get(index)?.as_bytes())
    }
}

/// Whether `name` is `prefix`, or goes on from it after a dot.
pub(crate) fn is_under(name: &[u8], prefix: &[u8]) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.first().is_none_or(|&next| next == b'.'))
}

impl dyn Choices + '_ {
    pub(crate) fn keeps(&self, node: &NodeRecord) -> bool {
        self.settings().training || !node.training
    }

    pub(crate) fn prefixes(&self) -> impl Iterator<Item = &[u8]> {
        (0..).map_while(|index| self.trained(index))
    }

    /// Whether `only` covers this name.
    pub(crate) fn names(&self, name: &[u8]) -> bool {
        self.prefixes().any(|prefix| is_under(name, prefix))
    }

    /// Whether a run may write the tensor of this node, so that it needs RAM.
    #[inline(never)]
    pub(crate) fn copies(&self, node: &NodeRecord, name: &str) -> bool {
        let is_chosen = || !self.is_selective() || self.names(name.as_bytes());
        (node.is(Code::State) && self.keeps(node))
            || (node.is(Code::Parameter) && self.settings().training && is_chosen())
    }

    /// The code that records this node, if the caller linked it.
    #[inline(never)]
    pub(crate) fn find(&self, node: &NodeRecord) -> Option<Kind> {
        match &self.settings().optimizer {
            Some((optimizer, _)) if node.is_optimizer() => Some(optimizer.0),
            _ => (0..).map_while(|index| self.op(index)).find_map(|op| op.find(node.op)),
        }
    }
}
