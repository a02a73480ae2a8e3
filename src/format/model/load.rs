//! Loading a model's graph: all of it, or an error that sticks.

use super::frozen_norm::is_statistic;
use super::load_options::{Choices, is_under};
use super::op::Kind;
use super::persistent::abandon;
use super::records::{NodeRecord, TensorRecord};
use super::replay::{footprint, replay};
use super::{op, persistent};
use crate::error::{Error, Result, require};
use crate::format::wire::crc::Crc;
use crate::format::wire::frame::feature;
use crate::format::{LoadOptions, MODEL_ALIGN, Model};
use crate::graph::device::Device;
use crate::graph::node::NO_ID;
use crate::graph::{Code, Phase, RawGraph};
use crate::tensor::byte_range;
use crate::{Graph, NODE_BYTES, Sharing};

/// The bytes of each buffer that loading takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Sizes {
    /// The graph's node storage: [`NODE_BYTES`] for each node.
    pub storage_bytes: usize,
    /// The copies of trained parameters and of states. It is the same on every target.
    pub weight_bytes: usize,
    /// The arena, the same on every target. `None` if the scratch was smaller than `storage_bytes`.
    pub arena_bytes: Option<usize>,
}

/// A buffer as its address and size.
pub(crate) type Buffer = (*mut u8, usize);
/// An error, and what it concerns.
type Refusal = (Error, &'static str);

fn demand(condition: bool, error: Error, subject: &'static str) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err((error, subject)) }
}

/// Fails, without harming the graph, unless it is new.
pub(crate) fn require_empty(graph: &mut RawGraph) -> Result<()> {
    graph.status()?;
    if graph.phase == Phase::Recording && graph.next_id() == 0 {
        return Ok(());
    }
    let error = if graph.is_planned() { Error::AlreadyPlanned } else { Error::Argument };
    if let Some(failure) = graph.note(error, NO_ID) {
        failure.subject = "loading needs an empty graph";
    }
    Err(error)
}

impl<'a> Model<'a> {
    /// The sizes that [`load`](Self::load) needs. The arena's takes a trial recording in `scratch`, which is
    /// node storage as for [`Graph::new`] and may be empty.
    pub fn sizes(&self, options: &LoadOptions, scratch: &mut [u8]) -> Result<Sizes> {
        let model: Model = *self;
        model.measure(&mut RawGraph::new(scratch)?, options)
    }

    /// Records the graph in the empty `graph`, copies what runs will change into `weights`, plans in
    /// `arena`, and gives the optimiser its saved state. Both buffers must be aligned to [`MODEL_ALIGN`].
    ///
    /// A failure sticks in `graph`, whose [`error_message`](Graph::error_message) names the node, the missing
    /// op or the size needed. Unless it is the device that fails, it leaves both buffers alone.
    pub fn load(
        &self,
        graph: &mut Graph<'a, impl Sharing>,
        options: &LoadOptions,
        weights: &'a mut [u8],
        arena: &'a mut [u8],
    ) -> Result<()> {
        let (weights, arena) = ((weights.as_mut_ptr(), weights.len()), (arena.as_mut_ptr(), arena.len()));
        // SAFETY: exclusive slices, borrowed for `'a`.
        unsafe { self.load_raw(graph.raw_mut(), options, weights, Some(arena), options.device) }
    }

    /// As [`load`](Self::load), but stops before planning, so that more nodes can be recorded. An optimiser
    /// then starts afresh, and the options cannot name a device. With options to predict, batch norms are
    /// frozen as the weights are.
    pub fn record(
        &self,
        graph: &mut Graph<'a, impl Sharing>,
        options: &LoadOptions,
        weights: &'a mut [u8],
    ) -> Result<()> {
        // SAFETY: an exclusive slice, borrowed for `'a`.
        unsafe {
            self.load_raw(
                graph.raw_mut(),
                options,
                (weights.as_mut_ptr(), weights.len()),
                None,
                options.device,
            )
        }
    }

    /// As [`record`](Self::record), once [`sizes`](Self::sizes) has passed the options, but copies nothing. The graph must
    /// never run: its parameters lie in the file.
    #[cfg(feature = "host")]
    pub(crate) fn record_in_place(&self, graph: &mut RawGraph<'a>, options: &LoadOptions) -> Result<()> {
        replay(self, graph, options, None, true).and_then(|()| graph.status())
    }

    /// Visits the nodes that take tensors, and returns the first error.
    #[inline(never)]
    fn each_leaf(&self, visit: &mut dyn FnMut(&NodeRecord, &TensorRecord<'a>) -> Result<()>) -> Result<()> {
        let (mut nodes, mut tensor) = (self.nodes(), TensorRecord::default());
        while nodes.advance() {
            if nodes.node.takes_tensor() {
                tensor.read(nodes.tensor)?;
                visit(&nodes.node, &tensor)?;
            }
        }
        Ok(())
    }

    /// Whether `prefix` covers a parameter, or a batch norm's statistics.
    #[inline(never)]
    fn can_learn(&self, prefix: &[u8]) -> bool {
        let (mut nodes, mut tensor, mut number) = (self.nodes(), TensorRecord::default(), 0);
        while nodes.advance() {
            let is_covered = nodes.node.takes_tensor()
                && tensor.read(nodes.tensor).is_ok()
                && is_under(tensor.name.as_bytes(), prefix);
            if is_covered && (nodes.node.is(Code::Parameter) || is_statistic(&nodes, number)) {
                return true;
            }
            number += u16::from(nodes.node.is_forward());
        }
        false
    }

    /// Checks the choices against the file, and returns the bytes of the copies.
    #[inline(never)]
    fn check(&self, graph: &RawGraph, choices: &dyn Choices) -> Result<usize, Refusal> {
        let settings = choices.settings();
        let batch = settings.batch.unwrap_or(self.largest_batch());
        demand(!self.meets(&graph.storage_range()), Error::Overlap, "the node storage")?;
        demand(self.has_graph(), Error::NotFound, "the file has no graph")?;
        demand((1..=self.largest_batch()).contains(&batch), Error::Batch, "loading can only lower it")?;
        let (mut kept, mut has_optimizer) = (false, false);
        let mut nodes = self.nodes();
        while nodes.advance() {
            let node = &nodes.node;
            if !choices.keeps(node) {
                continue;
            }
            (kept, has_optimizer) = (true, has_optimizer || node.is_optimizer());
            let name = op::name(node.op).unwrap_or_default();
            demand(!op::is_chosen(node.op) || choices.find(node).is_some(), Error::MissingOp, name)?;
            demand(!node.fixed_batch || batch == self.largest_batch(), Error::Batch, name)?;
        }
        demand(kept, Error::NotFound, "the graph has no named output")?;
        if let Some((optimizer, _)) = &settings.optimizer {
            demand(matches!(optimizer.0, Kind::Optimizer(..)), Error::Argument, "the optimiser")?;
            demand(has_optimizer, Error::NoOptimizer, "none is loaded that could be replaced")?;
        }
        let all_exist = choices.prefixes().all(|prefix| self.can_learn(prefix));
        demand(all_exist, Error::NotFound, "a parameter to train")?;
        let mut bytes = 0;
        let total = &mut |node: &NodeRecord, tensor: &TensorRecord| {
            bytes += if choices.copies(node, tensor.name) { footprint(tensor) } else { 0 };
            Ok(())
        };
        self.each_leaf(total).map_err(|error| (error, ""))?;
        Ok(bytes)
    }

    /// `graph` is empty, and must never run afterwards: its parameters lie in the file.
    #[inline(always)]
    pub(crate) fn measure(&self, graph: &mut RawGraph<'a>, choices: &dyn Choices) -> Result<Sizes> {
        let weight_bytes = self.check(graph, choices).map_err(|(error, _)| error)?;
        replay(self, graph, choices, None, false)?;
        let storage_bytes = graph.storage_bytes();
        require(storage_bytes <= usize::from(u16::MAX) * NODE_BYTES, Error::TooManyNodes)?;
        let arena_bytes = match graph.arena_bytes() {
            Err(Error::GraphFull) => None,
            outcome => Some(outcome?),
        };
        Ok(Sizes { storage_bytes, weight_bytes, arena_bytes })
    }

    /// # Safety
    /// Each buffer is null or valid for its size, and nothing else uses it during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn load_raw(
        &self,
        graph: &mut RawGraph<'a>,
        choices: &dyn Choices,
        weights: Buffer,
        arena: Option<Buffer>,
        device: Option<&Device>,
    ) -> Result<()> {
        self.check_load(graph, choices, weights, arena.is_none() && device.is_some())?;
        replay(self, graph, choices, Some(weights.0), arena.is_none())
            .map_err(|error| abandon(graph, error, "", 0))?;
        // SAFETY: the contract is the same.
        unsafe { self.finish_load(graph, choices, arena) }?;
        // The device's own account of a failure stays in the graph.
        device.map_or(Ok(()), |device| graph.set_device(device).inspect_err(|_| graph.phase = Phase::Stuck))
    }

    #[inline(never)]
    fn check_load(
        &self,
        graph: &mut RawGraph,
        choices: &dyn Choices,
        weights: Buffer,
        lacks_plan: bool,
    ) -> Result<()> {
        require_empty(graph)?;
        let needed = demand(!lacks_plan, Error::NotPlanned, "a device needs a plan")
            .and_then(|()| self.check(graph, choices))
            .map_err(|(error, subject)| abandon(graph, error, subject, 0))?;
        self.check_buffer(weights, needed).map_err(|error| abandon(graph, error, "the weights", needed))
    }

    /// Plans the recorded graph if there is an arena, and copies the tensors.
    ///
    /// # Safety
    /// As for `load_raw`.
    #[inline(never)]
    unsafe fn finish_load(
        &self,
        graph: &mut RawGraph<'a>,
        choices: &dyn Choices,
        arena: Option<Buffer>,
    ) -> Result<()> {
        graph.status()?;
        let resumes = arena.is_some()
            && self.features & feature::OPTIMIZER_STATE != 0
            && choices.settings().training
            && choices.settings().optimizer.is_none();
        if resumes {
            self.each_copy(graph, choices, &mut |tensor, _, roles| {
                let is_there =
                    |(role, data): (&Option<_>, &&[u8])| role.is_none() || data.len() == tensor.data.len();
                require(roles.iter().zip(&tensor.roles).all(is_there), Error::Malformed)
            })
            .map_err(|error| abandon(graph, error, "the optimiser's state", 0))?;
        }
        if let Some(arena) = arena {
            let needed = graph.arena_bytes().map_err(|error| abandon(graph, error, "the arena", 0))?;
            self.check_buffer(arena, needed)
                // SAFETY: by this function's contract.
                .and_then(|()| unsafe { graph.plan(arena.0, arena.1) })
                .map_err(|error| abandon(graph, error, "the arena", needed))?;
        }
        let mut origin = Crc::default();
        self.each_copy(graph, choices, &mut |tensor, address, roles| {
            origin.update(tensor.data);
            let roles = roles.iter().zip(tensor.roles).filter(|_| resumes);
            let copies = roles.filter_map(|(role, data)| Some(((*role)?.cast::<u8>(), data)));
            for (address, data) in copies.chain([(address, tensor.data)]) {
                // SAFETY: the weights and the arena have room for each, and are apart from the file.
                unsafe { address.copy_from_nonoverlapping(data.as_ptr(), data.len()) };
            }
            Ok(())
        })?;
        graph.origin = origin.0.max(1);
        if resumes {
            self.counters.apply(graph);
        }
        Ok(())
    }

    fn check_buffer(&self, (address, bytes): Buffer, needed: usize) -> Result<()> {
        require(bytes >= needed, Error::BufferTooSmall)?;
        if needed == 0 {
            return Ok(());
        }
        require(!address.is_null(), Error::NullPointer)?;
        require(address.addr().is_multiple_of(MODEL_ALIGN), Error::Misaligned)?;
        require(!self.meets(&byte_range(address, needed)), Error::Overlap)
    }

    /// Visits each copied tensor with the addresses, in the recorded graph, of its copy and its roles.
    fn each_copy(
        &self,
        graph: &RawGraph,
        choices: &dyn Choices,
        visit: &mut dyn FnMut(&TensorRecord, *mut u8, &persistent::Roles) -> Result<()>,
    ) -> Result<()> {
        let mut leaves = persistent::written_leaves(graph);
        self.each_leaf(&mut |node, tensor| {
            if !choices.copies(node, tensor.name) {
                return Ok(());
            }
            let id = leaves.next().ok_or(Error::Malformed)?;
            visit(tensor, graph.slot(id).tensor.data.cast(), &persistent::roles(graph, id))
        })
    }
}
