//! What a run does, in order, and its steps at every batch.

use super::steps::{Span, Step};
use crate::Error;
use crate::graph::node::{Slot, mark};
use crate::graph::op::{Call, Prepare, Storage};
use crate::graph::{Code, Id, RawGraph};
use crate::host::FileError;
use crate::host::passes::activations;
use crate::kernel::finite;
use crate::kernel::step::{Context, Steps};
use crate::tensor::RawTensor;
use core::cell::RefCell;
use core::ops::RangeInclusive;
use std::collections::HashSet;
use std::format;
use std::string::String;
use std::vec::Vec;

/// One of a node's stages: its check, its work or its commit.
type Task = (Id, Prepare);

/// Every task is prepared for every short batch. This many take a few seconds.
const MOST_PREPARATIONS: usize = 1 << 21;

pub(super) struct Schedule<'a> {
    tasks: Vec<Task>,
    /// The made-up address of each node that has memory of its own.
    addresses: &'a [usize],
    fuses: bool,
}

impl<'a> Schedule<'a> {
    /// The order of `Graph::run`, for the selected entry: what can be checked first, the nodes, and then the commits.
    pub fn new(graph: &RawGraph, addresses: &'a [usize], fuses: bool) -> Self {
        let (mut first, mut work, mut last) = (Vec::<Task>::new(), Vec::<Task>::new(), Vec::<Task>::new());
        let mut checked = HashSet::new();
        for (id, slot) in
            (0..Id::MAX).zip(graph.slots()).filter(|&(id, slot)| slot.has(mark::ACTIVE) && slot.base == id)
        {
            if slot.code() == Code::Input && graph.selection.guarded {
                first.push((id, |call| finite::prepare_check(call.steps, call.out)));
            }
            if let Some(check) = slot.op.check {
                if graph.checks_a_leaf(id) { &mut first } else { &mut work }.push((id, check));
                checked.insert(slot.operands[1]);
            }
            // Kernels trust their indices and labels. A batch's length is checked when a run starts.
            assert!(
                trusted_indices(slot).is_none_or(|indices| checked.contains(&indices)),
                "indices are used unchecked"
            );
            work.extend(slot.op.prepare.map(|prepare| (id, prepare)));
            last.extend(slot.op.commit.map(|commit| (id, commit)));
        }
        Self { tasks: [first, work, last].concat(), addresses, fuses }
    }

    /// The steps for these batches, in order, and the fewest samples that they serve. That is more than was asked
    /// for if a smaller batch cannot run.
    pub fn prepare(
        &self,
        graph: &mut RawGraph,
        batches: RangeInclusive<usize>,
    ) -> Result<(usize, Vec<Span>), FileError> {
        let (mut spans, mut fewest) = (Vec::<Vec<Span>>::new(), *batches.end());
        spans.resize_with(self.tasks.len(), Vec::new);
        let largest = fewest;
        for batch in batches.rev() {
            let prepared = graph
                .select_entry(graph.selection.entry, batch)
                .map_err(FileError::from)
                .and_then(|()| self.steps(graph));
            let tasks = match prepared {
                Err(error) if batch < fewest && error.kind() == Error::Batch => break,
                outcome => outcome?,
            };
            if batch < largest && self.tasks.len() * largest > MOST_PREPARATIONS {
                let most = MOST_PREPARATIONS / self.tasks.len();
                let cause = format!(
                    "the batch is {largest}, and a model of this size compiles for at most {most}; lower it with --batch"
                );
                return Err(FileError::new(Error::Batch, cause));
            }
            for (task, (spans, steps)) in spans.iter_mut().zip(tasks).enumerate() {
                if !spans.last_mut().is_some_and(|span| span.extend(&steps)) {
                    spans.push(Span { task, batches: batch..=batch, steps, decrements: Vec::new() });
                }
            }
            fewest = batch;
        }
        Ok((fewest, spans.into_iter().flatten().filter(|span| !span.steps.is_empty()).collect()))
    }

    /// Each task's steps, at the selected batch.
    fn steps(&self, graph: &RawGraph) -> Result<Vec<Vec<Step>>, FileError> {
        let context = Context { training: graph.selection.training, ..Context::PREDICTING };
        let tensor = |id: Id| {
            let slot = graph.slot(id);
            RawTensor {
                data: core::ptr::without_provenance_mut(self.addresses[usize::from(slot.base)]),
                ..slot.tensor
            }
        };
        let mut tasks: Vec<Vec<Step>> = Vec::with_capacity(self.tasks.len());
        for &(id, prepare) in &self.tasks {
            let (slot, steps) = (graph.slot(id), RefCell::new(Vec::new()));
            let operands: Vec<RawTensor> = slot.inputs().iter().map(|&operand| tensor(operand)).collect();
            let outcome = prepare(&Call {
                inputs: &operands.iter().collect::<Vec<_>>(),
                out: &tensor(id),
                attributes: &slot.attributes,
                steps: Steps::recorded(&context, &|prepared, tensors, axes| {
                    steps.borrow_mut().push(Step::new(prepared, tensors, axes))
                }),
            });
            let (mut steps, op) = (steps.into_inner(), slot.code().name());
            outcome.map_err(|error| {
                FileError::new(
                    error,
                    format!("{op} cannot run on a batch of {}: {error}", graph.selection.batch),
                )
            })?;
            if steps.iter().any(|step| step.kernel.name.is_empty()) {
                return Err(FileError::new(Error::CannotSave, format!("the op {op} cannot be compiled")));
            }
            if let (true, Some(producer), [activation]) =
                (self.fuses, tasks.last_mut().and_then(|steps| steps.last_mut()), &steps[..])
                && let Some(both) = activations::fuse(producer, activation)
            {
                (*producer, steps) = (both, Vec::new());
            }
            tasks.push(steps);
        }
        Ok(tasks)
    }

    /// What the hook calls a task, given each node's layer.
    pub fn layer(&self, graph: &RawGraph, task: usize, names: &[String]) -> String {
        let (id, _) = self.tasks[task];
        let (slot, name) = (graph.slot(id), &names[usize::from(id)]);
        match slot.op.storage {
            _ if !slot.has(mark::DERIVED) => name.clone(),
            Storage::Persistent => format!("{name} (update)"),
            _ => format!("{name} (gradient)"),
        }
    }

    pub fn spends_sum(&self, graph: &RawGraph, task: usize) -> bool {
        graph.slot(self.tasks[task].0).code().spends_sum()
    }
}

/// The operand whose values a node's kernel uses as positions.
fn trusted_indices(slot: &Slot) -> Option<Id> {
    match slot.code() {
        Code::IndexSelect | Code::Gather | Code::CrossEntropy | Code::CrossEntropyGradient => {
            Some(slot.operands[1])
        }
        Code::IndexSelectGradient | Code::GatherGradient => Some(slot.operands[0]),
        _ => None,
    }
}
