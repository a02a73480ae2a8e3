//! Inputs, tensors and outputs, and their names.

use super::{Graph, Operand, Parameter, Sharing};
use crate::graph::leaves::{FROZEN, PARAMETER, STATE};
use crate::graph::op::Definition;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, Error, InputFlags, Node, Result, TensorMut};
use core::fmt::{Display, Write};

/// As long as a model file allows.
const LONGEST_NAME: usize = 255;

impl<'a, S: Sharing> Graph<'a, S> {
    /// A dense input. Axis 0 is the batch, and its length here is the largest that a run may use.
    pub fn input(&self, name: &'a str, dtype: DType, shape: &[usize]) -> Node {
        self.record(|raw| raw.record_input(name.as_bytes(), Descriptor::new(dtype, shape), InputFlags::NONE))
    }

    /// An input with the dtype, shape and strides of `layout`.
    pub fn input_with(&self, name: &'a str, layout: &Descriptor, flags: InputFlags) -> Node {
        self.record(|raw| raw.record_input(name.as_bytes(), Ok(layout.with_axes()), flags))
    }

    /// An f32 tensor that the optimiser trains, where it lies: a [`TensorMut`], or a [`Parameter`] unless the graph is
    /// [exclusive](Graph::exclusive).
    pub fn parameter(&self, name: &'a str, parameter: impl Into<S::Written<'a>>) -> Node {
        self.leaf(&PARAMETER, name, &parameter.into().into().raw, false)
    }

    /// A tensor that the graph only reads. It can stay in flash, and costs one node. It is a [`Tensor`](crate::Tensor),
    /// or a [`Parameter`] unless the graph is [exclusive](Graph::exclusive).
    pub fn frozen(&self, name: &'a str, tensor: impl Into<S::Read<'a>>) -> Node {
        self.leaf(&FROZEN, name, &tensor.into().into().raw, false)
    }

    /// An f32 tensor that lasts from run to run without being trained: a recurrent state or batch-norm
    /// statistics. It is given as a [`parameter`](Self::parameter) is. If `batched`, axis 0 is the batch.
    pub fn state(&self, name: &'a str, state: impl Into<S::Written<'a>>, batched: bool) -> Node {
        self.leaf(&STATE, name, &state.into().into().raw, batched)
    }

    fn leaf(&self, op: &'static Definition, name: &'a str, tensor: &RawTensor, batched: bool) -> Node {
        self.record(|raw| raw.record_tensor(op, name.as_bytes(), Ok(tensor), batched))
    }

    /// Names `node` (unless `name` is empty) and keeps its value readable after any run that computes
    /// it. The entry of a run, a loss, and a node that nothing uses are readable without this.
    pub fn output(&self, name: &'a str, node: impl Operand) -> Node {
        let node = self.node(node);
        self.record(|raw| raw.output(name.as_bytes(), node))
    }

    /// An entry that computes all of `nodes` in one run, and keeps them readable.
    pub fn group(&self, nodes: &[Node]) -> Node {
        self.record(|raw| raw.group(nodes))
    }

    /// Writes a name of up to 255 bytes into the graph's storage, where it takes its length and one byte more.
    /// A failure sticks, and gives the empty name.
    ///
    /// ```
    /// # use baretensor::{Graph, Node, Parameter};
    /// fn layers<'a>(g: &Graph<'a>, mut x: Node, weights: &[Parameter<'a>]) -> Node {
    ///     for (i, &weight) in weights.iter().enumerate() {
    ///         let weight = g.parameter(g.name(format_args!("layers.{i}.weight")), weight);
    ///         x = g.relu(g.linear(x, weight, None));
    ///     }
    ///     x
    /// }
    /// ```
    #[must_use]
    pub fn name(&self, name: impl Display) -> &'a str {
        let mut buffer = heapless::String::<LONGEST_NAME>::new();
        let written = write!(buffer, "{name}").map_err(|_| Error::Overflow);
        let kept = self.cell.change(|raw| raw.keep_name(written.map(|()| buffer.as_bytes())));
        kept.flatten().and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }

    /// The first node with this name.
    pub fn find(&self, name: &str) -> Result<Node> {
        self.read(|raw| raw.find(name.as_bytes()))
    }

    /// Lends the tensor of a parameter or a state, to read or replace its values. After
    /// [`defer_downloads`](Self::defer_downloads), download before reading it.
    pub fn tensor(&self, node: Node) -> Result<Parameter<'_>> {
        // SAFETY: the memory is live, by G1. While the graph is borrowed it stays on this thread, which holds G2.
        unsafe { self.lend(node) }
    }

    /// # Safety
    /// During `'p`, the graph's tensors are live and are used only on this thread.
    unsafe fn lend<'p>(&self, node: Node) -> Result<Parameter<'p>> {
        let tensor = self.read(|raw| raw.written_tensor(node))?;
        // SAFETY: the graph too uses the memory only as a `Parameter` does: it gives out no reference to it.
        Ok(Parameter::new(unsafe { TensorMut::from_raw(tensor) }))
    }
}

impl<'a> Graph<'a> {
    /// As [`tensor`](Self::tensor), without borrowing the graph: to share a tensor that loading made with another.
    pub fn shared(&self, node: Node) -> Result<Parameter<'a>> {
        // SAFETY: the memory is live, by G1, and a `Shared` graph never leaves its thread.
        unsafe { self.lend(node) }
    }
}
