//! Writing a model file.

use super::names::{Names, find_onwards, require_distinct};
use super::persistent;
use super::persistent::Counters;
use super::records::{MAX_TENSORS, checked_name};
use super::save_nodes::{check_nodes, holds_tensor, mark_predicting, write_nodes};
use super::save_tensors::{NO_ROLES, write_leaf, write_tensor};
use crate::error::{Error, Result, require};
use crate::format::wire::frame;
use crate::format::wire::frame::{feature, field};
use crate::format::wire::sink::{Output, Sink, append};
use crate::format::{Model, TensorType};
use crate::graph::node::NO_ID;
use crate::graph::{Id, RawGraph};
use crate::tensor::{RawTensor, byte_range, ranges_meet};
use crate::{Graph, Sharing, Tensor};
use core::ops::Range;

/// Valid, live tensors and their names: Rust's list or C's.
pub(crate) trait NamedTensors {
    fn at(&self, index: usize) -> Option<(&[u8], &RawTensor)>;
}

impl NamedTensors for &[(&str, Tensor<'_>)] {
    fn at(&self, index: usize) -> Option<(&[u8], &RawTensor)> {
        self.get(index).map(|(name, tensor)| (name.as_bytes(), &tensor.raw))
    }
}

fn each(tensors: &dyn NamedTensors) -> impl Iterator<Item = (&[u8], &RawTensor)> + Clone {
    (0..).map_while(|index| tensors.at(index))
}

/// Fails unless the name can be that of a stored tensor.
pub(crate) fn check_name(name: &[u8]) -> Result<()> {
    require(!checked_name(name)?.is_empty(), Error::DuplicateName)
}

/// Fails unless each chosen leaf has a name, and no two chosen nodes have the same one.
pub(crate) fn check_names(graph: &mut RawGraph, is_chosen: fn(&RawGraph, Id) -> bool) -> Result<()> {
    let names = Names::new(graph);
    let checked = (0..graph.next_id()).try_for_each(|id| {
        let name = graph.name(id);
        if !is_chosen(graph, id) || (name.is_empty() && !graph.slot(id).is_leaf()) {
            return Ok(());
        }
        check_name(name).and(require(names.insert(id), Error::DuplicateName)).map_err(|error| (error, id))
    });
    checked.or_else(|(error, id)| graph.fail(error, id))
}

/// Readies a graph for `Source::Graph`. A failure names its node in the graph's error message.
#[inline(never)]
pub(crate) fn prepare_graph(graph: &mut RawGraph) -> Result<()> {
    persistent::settle(graph)?;
    require(graph.next_id() > 0, Error::CannotSave).or_else(|error| graph.fail(error, NO_ID))?;
    check_nodes(graph).or_else(|(error, id)| graph.fail(error, id))?;
    check_names(graph, |_, _| true).map(|()| mark_predicting(graph))
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'w> {
    Nothing,
    Graph { graph: &'w RawGraph<'w>, with_state: bool },
    Model(Model<'w>),
}

/// A source and the tensors that are added to it, or that replace those of a model.
pub(crate) struct Contents<'w> {
    pub source: Source<'w>,
    pub tensors: &'w dyn NamedTensors,
}

impl Contents<'_> {
    #[inline(never)]
    pub fn check(&self) -> Result<()> {
        let mut count = each(self.tensors).count();
        if let Source::Graph { graph, .. } = self.source {
            count += graph.slots().iter().filter(|slot| holds_tensor(slot)).count();
        }
        require(count <= MAX_TENSORS, Error::Overflow)?;
        for (name, tensor) in each(self.tensors) {
            check_name(name)?;
            TensorType::of(&tensor.desc)?;
        }
        match &self.source {
            Source::Nothing => {}
            Source::Graph { graph, .. } => self.check_additions(graph)?,
            Source::Model(model) => self.check_replacements(model)?,
        }
        require_distinct(each(self.tensors).map(|(name, _)| name))
    }

    #[inline(never)]
    fn check_additions(&self, graph: &RawGraph) -> Result<()> {
        let names = Names::new(graph);
        (0..graph.next_id()).for_each(|id| _ = names.insert(id));
        require(each(self.tensors).all(|(name, _)| names.find(name).is_none()), Error::DuplicateName)
    }

    #[inline(never)]
    fn check_replacements(&self, model: &Model) -> Result<()> {
        let (records, mut rest) = (model.tensor_records(), model.tensor_records());
        each(self.tensors).try_for_each(|(name, tensor)| {
            let old = find_onwards(&records, &mut rest, |record| record.name.as_bytes() == name);
            TensorType::of(&old.ok_or(Error::NotFound)?.layout()?)?.check(&tensor.desc)
        })
    }

    /// Whether writing the file reads any of these addresses.
    #[inline(never)]
    pub fn reads(&self, addresses: &Range<usize>) -> bool {
        let meets = |range: Range<usize>| ranges_meet(addresses, &range);
        let holds = |name: &[u8], tensor: Option<RawTensor>| {
            meets(byte_range(name.as_ptr(), name.len()))
                || tensor.is_some_and(|tensor| tensor.check().is_ok_and(|span| meets(span.start..span.end)))
        };
        let reads_source = match self.source {
            Source::Nothing => false,
            Source::Model(model) => model.meets(addresses),
            Source::Graph { graph, .. } => {
                let leaf = |id| holds_tensor(graph.slot(id)).then(|| graph.leaf_tensor(id));
                meets(graph.storage_range())
                    || meets(byte_range(graph.arena, graph.arena_size))
                    || (0..graph.next_id()).any(|id| holds(graph.name(id), leaf(id)))
            }
        };
        reads_source || each(self.tensors).any(|(name, tensor)| holds(name, Some(*tensor)))
    }

    fn body(&self, sink: &mut Sink) {
        match self.source {
            Source::Nothing => {}
            Source::Graph { graph, with_state } => write_graph(sink, graph, with_state && graph.is_planned()),
            Source::Model(model) => return self.write_replaced(sink, &model),
        }
        each(self.tensors).for_each(|(name, tensor)| write_tensor(sink, name, tensor, &NO_ROLES));
    }

    #[inline(never)]
    fn write_replaced(&self, sink: &mut Sink, model: &Model) {
        if model.has_graph() {
            frame::write_features(sink, feature::GRAPH);
            sink.uint32(field::BATCH, model.largest_batch() as u32);
        }
        model.repeated(field::NODES).contents().for_each(|node| sink.bytes(field::NODES, node));
        let (given, mut rest) = (each(self.tensors), each(self.tensors));
        for (name, old) in model.tensors() {
            let new = find_onwards(&given, &mut rest, |(given, _)| *given == name.as_bytes());
            write_tensor(sink, name.as_bytes(), new.map_or(&old.raw, |(_, tensor)| tensor), &NO_ROLES);
        }
    }

    pub fn size(&self) -> Result<usize> {
        frame::file_size(&|sink| self.body(sink))
    }

    /// Writes the file to the start of `buffer`, or nothing, and returns its size.
    pub fn fill(&self, buffer: &mut [u8]) -> Result<usize> {
        let size = self.size()?;
        let mut rest = buffer.get_mut(..size).ok_or(Error::BufferTooSmall)?;
        self.stream(size, &mut |bytes| append(&mut rest, bytes)).map(|()| size)
    }

    pub fn stream(&self, size: usize, output: Output) -> Result<()> {
        frame::write_file(output, size, &|sink| self.body(sink))
    }
}

fn write_graph(sink: &mut Sink, graph: &RawGraph, with_state: bool) {
    frame::write_features(sink, feature::GRAPH | if with_state { feature::OPTIMIZER_STATE } else { 0 });
    if with_state {
        Counters::of(graph).write(sink);
    }
    write_nodes(sink, graph);
    for id in (0..graph.next_id()).filter(|&id| holds_tensor(graph.slot(id))) {
        write_leaf(sink, graph, id, with_state);
    }
}

/// The contents of a model file, checked and ready to write. The same contents give the same bytes on
/// every target.
///
/// ```
/// # use baretensor::{Aligned, Tensor, format::{Model, ModelWriter}};
/// let tensors = [("bias", Tensor::from_slice(&[0.5f32, 2.0], &[2])?)];
/// let mut file = Aligned::<64>::new();
/// ModelWriter::tensors(&tensors)?.write(&mut file.0)?;
/// assert_eq!(Model::open(&file.0)?.tensor("bias")?.as_slice::<f32>()?, [0.5, 2.0]);
/// # Ok::<(), baretensor::Error>(())
/// ```
#[must_use = "a writer does nothing until it writes or streams"]
pub struct ModelWriter<'w> {
    source: Source<'w>,
    tensors: &'w [(&'w str, Tensor<'w>)],
}

impl core::fmt::Debug for ModelWriter<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.debug_struct("ModelWriter").field("size", &self.size()).finish_non_exhaustive()
    }
}

impl<'w> ModelWriter<'w> {
    /// A file of named tensors alone.
    pub fn tensors(tensors: &'w [(&'w str, Tensor<'w>)]) -> Result<Self> {
        Self { source: Source::Nothing, tensors: &[] }.with_tensors(tensors)
    }

    /// A file of `graph`, its tensors and, if it is planned, its optimiser's state. Every leaf needs a name
    /// of its own. After a failure, [`Graph::error_message`] names the node.
    pub fn graph(graph: &'w mut Graph<impl Sharing>) -> Result<Self> {
        Self::of_raw(graph.raw_mut())
    }

    pub(crate) fn of_raw(graph: &'w mut RawGraph) -> Result<Self> {
        prepare_graph(graph)?;
        Self { source: Source::Graph { graph, with_state: true }, tensors: &[] }.with_tensors(&[])
    }

    /// A copy of `model` with new values for some tensors, and without its optimiser's state. Each must
    /// have the name, dtype and shape of one in `model`. Thousands are found fastest in the model's own order.
    pub fn replacing(model: Model<'w>, tensors: &'w [(&'w str, Tensor<'w>)]) -> Result<Self> {
        Self { source: Source::Model(model), tensors: &[] }.with_tensors(tensors)
    }

    /// Sets the tensors that go beside the graph's own, in place of any that were given before.
    pub fn with_tensors(self, tensors: &'w [(&'w str, Tensor<'w>)]) -> Result<Self> {
        let writer = Self { tensors, ..self };
        writer.contents().check()?;
        Ok(writer)
    }

    /// Leaves out the optimiser's moments and counters, but not its settings: for a model to ship.
    pub fn without_optimizer_state(mut self) -> Self {
        if let Source::Graph { with_state, .. } = &mut self.source {
            *with_state = false;
        }
        self
    }

    fn contents(&self) -> Contents<'_> {
        Contents { source: self.source, tensors: &self.tensors }
    }

    /// The size of the file.
    pub fn size(&self) -> Result<usize> {
        self.contents().size()
    }

    /// Writes the file to the start of `buffer`, or nothing, and returns its size.
    pub fn write(&self, buffer: &mut [u8]) -> Result<usize> {
        self.contents().fill(buffer)
    }

    /// Hands the file to `output` in small pieces, and stops at its first error.
    pub fn stream(&self, output: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.contents().stream(self.size()?, output)
    }
}
