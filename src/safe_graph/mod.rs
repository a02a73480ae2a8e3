//! The graph as safe Rust uses it: a [`RawGraph`] in a cell, with types that say what it borrows.
//!
//! Invariants:
//!  G1. All that the raw graph points to is borrowed for `'a`, but for inputs, which a `Run` borrows.
//!  G2. An `Exclusive` graph alone uses the memory that it writes, and nothing writes the memory that it only reads.

#[cfg(doctest)]
mod borrow_rules;
#[allow(unsafe_code)]
mod cell;
mod expression;
mod generated_ops;
#[allow(unsafe_code)]
mod leaves;
mod ops;
#[allow(unsafe_code)]
mod parameter;
#[allow(unsafe_code)]
mod run;
mod sharing;
mod training;

pub use expression::{Expression, Operand, OptionalOperand};
pub use parameter::{Frozen, Parameter};
pub use run::Run;
pub use sharing::{Exclusive, Shared, Sharing};

use crate::graph::device::Device;
use crate::graph::node::NO_ID;
use crate::graph::{Node, RawGraph};
use crate::layout::text::display;
use crate::{Descriptor, Result};
use cell::GraphCell;
use core::fmt;
use core::marker::PhantomData;

/// A computation that is recorded once, planned once and run many times, in memory that the caller gives.
///
/// Recording calls nest, and take a node, a number or an [`Expression`] as each operand. They never fail on the
/// spot: the first error sticks, and [`plan`](Self::plan) or [`status`](Self::status) reports it.
///
/// ```
/// use baretensor::{Aligned, DType, Graph, NODE_BYTES, OptimizerOptions, Parameter, Tensor, TensorMut};
///
/// let (mut storage, mut arena) = (Aligned::<{ 16 * NODE_BYTES }>::new(), Aligned::<256>::new());
/// let mut slope = [0.0f32];
/// let weight = Parameter::new(TensorMut::from_slice(&mut slope, &[1])?);
///
/// let mut g = Graph::new(&mut storage.0)?;
/// let (x, y) = (g.input("x", DType::F32, &[2]), g.input("y", DType::F32, &[2]));
/// let loss = g.mse_loss(g.parameter("w", weight) * x + 1.0, y);
/// let step = g.sgd(loss, &OptimizerOptions::new(0.1));
/// g.plan(&mut arena.0)?;
///
/// let data = [(x, Tensor::from_slice(&[1.0f32, 2.0], &[2])?), (y, Tensor::from_slice(&[4.0f32, 7.0], &[2])?)];
/// for _ in 0..30 {
///     g.run(step, 2, &data)?;
/// }
/// assert!((weight.get::<f32>(&[0])? - 3.0).abs() < 1e-4);
/// # Ok::<(), baretensor::Error>(())
/// ```
///
/// A graph from [`new`](Self::new) may share its parameters, and so stays on its thread. One from
/// [`exclusive`](Self::exclusive) is `Send`.
#[repr(transparent)]
pub struct Graph<'a, S: Sharing = Shared> {
    cell: GraphCell<'a>,
    sharing: PhantomData<S>,
}

#[allow(unsafe_code)]
// SAFETY: by G2, no other thread races with it. A GPU's back end is `Send`, and only C adds custom ops, to a
// `Shared` graph. The inputs of a `Run` that was leaked are never read again.
unsafe impl Send for Graph<'_, Exclusive> {}

/// No caller's code runs while the graph is half changed.
impl<S: Sharing> core::panic::RefUnwindSafe for Graph<'_, S> {}

impl<'a> Graph<'a> {
    /// An empty graph that keeps its nodes in `storage`, which must be aligned for a pointer.
    /// With too little storage, or none, recording still works out [`storage_bytes`](Self::storage_bytes).
    pub fn new(storage: &'a mut [u8]) -> Result<Self> {
        RawGraph::new(storage).map(Self::over)
    }

    /// Makes a graph of a raw one, where that lies.
    ///
    /// # Safety
    /// There is room for a `Graph` at `raw`. It holds G1, and nothing else uses it during `'g`.
    #[allow(unsafe_code)]
    pub(crate) unsafe fn in_place<'g>(raw: *mut RawGraph<'a>) -> &'g mut Self {
        // SAFETY: a graph is a transparent cell, and the contract is the same.
        unsafe { &mut *GraphCell::in_place(raw).cast() }
    }
}

impl<'a> Graph<'a, Exclusive> {
    /// As [`new`](Graph::new), for a graph that can move to another thread or task. It takes each parameter and state
    /// as a [`TensorMut`](crate::TensorMut), and never as a [`Parameter`]. A model loads into it as into any other.
    pub fn exclusive(storage: &'a mut [u8]) -> Result<Self> {
        RawGraph::new(storage).map(Self::over)
    }
}

impl<'a, S: Sharing> Graph<'a, S> {
    fn over(raw: RawGraph<'a>) -> Self {
        Self { cell: GraphCell::new(raw), sharing: PhantomData }
    }

    /// The same graph, free to share its parameters, and to borrow things that live less long.
    #[must_use]
    pub fn into_shared<'b>(self) -> Graph<'b>
    where
        'a: 'b,
    {
        Graph::over(self.cell.into_inner())
    }

    pub(crate) fn raw_mut(&mut self) -> &mut RawGraph<'a> {
        self.cell.get_mut()
    }

    pub(crate) fn read<T>(&self, look: impl FnOnce(&RawGraph<'a>) -> T) -> T {
        self.cell.read(look)
    }

    /// Operands and conversions come first: `call` uses only the raw graph.
    fn record(&self, call: impl FnOnce(&mut RawGraph<'a>) -> Node) -> Node {
        self.cell.change(call).unwrap_or(Node::new(0, NO_ID, false))
    }

    /// The error that recording stuck on, if any.
    pub fn status(&self) -> Result<()> {
        self.read(RawGraph::status)
    }

    /// The latest error, with the node and the shapes that it concerns.
    #[must_use]
    pub fn error_message(&self) -> impl fmt::Display + '_ {
        fmt::from_fn(|formatter| self.read(|raw| display(formatter, |text| raw.write_error(text))))
    }

    /// The layout of a node's value at the largest batch.
    pub fn descriptor(&self, node: Node) -> Result<Descriptor> {
        self.read(|raw| raw.descriptor(node))
    }

    /// The storage that the calls so far need, gradient nodes included, whatever storage was given.
    #[must_use]
    pub fn storage_bytes(&self) -> usize {
        self.read(RawGraph::storage_bytes)
    }

    /// Keeps every value readable and reuses no memory, for debugging. Call it before planning.
    pub fn keep_values(&mut self) -> Result<()> {
        self.raw_mut().keep_values()
    }

    /// The size of the arena that [`plan`](Self::plan) needs. It is the same on every target.
    pub fn arena_bytes(&mut self) -> Result<usize> {
        self.raw_mut().arena_bytes()
    }

    /// Ends recording, and lays the values out in `arena`, which must be aligned to
    /// [`ARENA_ALIGN`](crate::ARENA_ALIGN). Its contents do not matter. If it is too small, the graph can be planned
    /// again with a larger one.
    #[allow(unsafe_code)]
    pub fn plan(&mut self, arena: &'a mut [u8]) -> Result<()> {
        // SAFETY: an exclusive slice, borrowed for `'a`.
        unsafe { self.raw_mut().plan(arena.as_mut_ptr(), arena.len()) }
    }

    /// Moves a planned graph to `device`, with its parameters, states and optimiser state. If that fails,
    /// the graph stays where it was.
    ///
    /// On a GPU, a run writes the parameters and states that it changes back to the caller's tensors, so
    /// dropping the graph loses nothing. [`defer_downloads`](Self::defer_downloads) saves that copy.
    pub fn set_device(&mut self, device: &Device) -> Result<()> {
        self.raw_mut().set_device(device)
    }

    /// The name of the device that the graph is on.
    #[must_use]
    #[allow(unsafe_code)]
    pub fn device_name(&self) -> &str {
        // SAFETY: the text lies in the opened device, which only calls that take `&mut self` let go of.
        unsafe { &*self.read(|raw| core::ptr::from_ref(raw.device_name())) }
    }

    /// From now on, runs on a GPU leave the parameters and states that they change there, which is faster.
    /// Call [`download`](Self::download) before reading those tensors or dropping the graph.
    pub fn defer_downloads(&mut self) {
        #[cfg(feature = "gpu")]
        {
            self.raw_mut().write_back.is_deferred = true;
        }
    }

    /// Brings all that runs on a GPU have changed back to the caller's tensors and arena. On the CPU it
    /// does nothing.
    pub fn download(&self) -> Result<()> {
        self.read(RawGraph::download)
    }

    /// Sends parameters, states and frozen tensors from the caller's memory to the GPU again, in place of
    /// what it holds. If that undoes steps that were never downloaded, the optimiser's state goes back with
    /// them. On the CPU it does nothing.
    pub fn upload(&self) -> Result<()> {
        self.read(RawGraph::upload)
    }
}

impl<S: Sharing> fmt::Debug for Graph<'_, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (nodes, is_planned) = self.read(|raw| (raw.next_id(), raw.is_planned()));
        formatter
            .debug_struct("Graph")
            .field("nodes", &nodes)
            .field("storage_bytes", &self.storage_bytes())
            .field("is_planned", &is_planned)
            .field("device", &self.device_name())
            .field("status", &self.status())
            .finish_non_exhaustive()
    }
}
