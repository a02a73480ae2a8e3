//! What a graph carries from run to run, named so that it does not depend on the derived nodes.

use crate::error::{Error, Result, require};
use crate::format::wire::RawField;
use crate::format::wire::frame::field;
use crate::format::wire::sink::Sink;
use crate::graph::node::NO_ID;
use crate::graph::updates::moments;
use crate::graph::{Code, Id, Phase, RawGraph};
use crate::runtime::persistent::ROLES;

/// The updates, the pending batches and the training runs so far: fields 1 to 3 of the message `Progress`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counters(pub [u32; 3]);

impl Counters {
    pub fn of(graph: &RawGraph) -> Self {
        let (updates, pending) =
            graph.optimizer.map_or((0, 0), |optimizer| (optimizer.updates, optimizer.pending));
        Self([updates, pending, graph.context.random_step])
    }

    pub fn apply(self, graph: &mut RawGraph) {
        let Self([updates, pending, training_runs]) = self;
        graph.context.random_step = training_runs;
        if let Some(optimizer) = &mut graph.optimizer {
            (optimizer.updates, optimizer.pending) = (updates, pending);
        }
    }

    pub fn read(&mut self, raw: &RawField) -> Result<()> {
        self.0
            .get_mut(raw.number as usize - 1)
            .map_or(Ok(()), |word| raw.fixed32().map(|value| *word = value))
    }

    pub fn write(self, sink: &mut Sink) {
        sink.message(field::PROGRESS, &|sink| {
            (1..).zip(self.0).for_each(|(number, value)| sink.fixed32(number, value));
        });
    }
}

/// The parameters and states.
pub(crate) fn written_leaves<'g>(graph: &'g RawGraph) -> impl Iterator<Item = Id> + Clone + 'g {
    (0..graph.next_id()).filter(|&id| graph.slot(id).is_written_leaf())
}

/// Where the optimiser keeps each role for a parameter: one f32 for each weight, in row-major order.
/// The addresses mean nothing until the graph is planned.
pub(crate) type Roles = [Option<*mut f32>; ROLES];

#[inline(never)]
pub(crate) fn roles(graph: &RawGraph, leaf: Id) -> Roles {
    let Some(id) = graph.slot(leaf).leaf().update.get() else { return [None; ROLES] };
    let update = graph.slot(id);
    let moment = |index: usize| {
        let first = update.tensor.first::<f32>();
        (index < moments(update.code())).then(|| first.wrapping_add(index * update.tensor.desc.shape[1]))
    };
    let gradient = graph.slot(update.operands[1]);
    [moment(0), moment(1), (gradient.code() == Code::Accumulate).then(|| gradient.tensor.first())]
}

/// Readies a graph for its persistent state to be read or replaced.
pub(crate) fn settle(graph: &mut RawGraph) -> Result<()> {
    graph.status()?;
    require(graph.phase != Phase::Running, Error::Running).or_else(|error| graph.fail(error, NO_ID))?;
    graph.require_names()?;
    graph.download()
}

/// Makes an error stick, so that a graph that is part old and part new never runs.
pub(crate) fn abandon(graph: &mut RawGraph, error: Error, subject: &'static str, figure: usize) -> Error {
    if let Some(failure) = graph.note(error, NO_ID) {
        (failure.subject, failure.figure) = (subject, figure);
    }
    graph.phase = Phase::Stuck;
    graph.status().err().unwrap_or(error)
}
