//! What tells one model from another, on every target and in every release. docs/file-format.md specifies it.

use super::checkpointed::Checkpointed;
use super::stored::Summary;
use crate::format::TensorType;
use crate::format::model::frozen_norm::as_in_file;
use crate::format::model::numbering::{Numbering, forward_nodes};
use crate::format::model::save_nodes::saved_attributes;
use crate::format::model::save_tensors::write_elements;
use crate::format::wire::crc::Crc;
use crate::format::wire::fnv::fnv1a;
use crate::format::wire::sink::Sink;
use crate::graph::op::Attributes;
use crate::graph::{Code, Id, RawGraph};

/// The CRC of the graph's description in the low half, and its origin in the high half.
#[inline(never)]
pub(crate) fn identity(graph: &RawGraph) -> u64 {
    let mut crc = Crc::default();
    let mut add = |bytes: &[u8]| {
        crc.update(bytes);
        Ok(())
    };
    // Adding cannot fail.
    let _ = Sink::run(Some(&mut add), 0, &|sink| describe(sink, graph, false));
    u64::from(graph.origin) << 32 | u64::from(crc.0)
}

/// What checkpoints of release 0.1.0 have in place of an identity.
pub(crate) fn fingerprint(graph: &RawGraph) -> u64 {
    fnv1a(&|sink| describe(sink, graph, true))
}

/// Whether a model like this one saved the checkpoint.
#[inline(never)]
pub(super) fn is_same_model(model: &impl Checkpointed, saved: &Summary) -> bool {
    let Some(saved) = saved.identity else {
        return saved.fingerprint.is_some_and(|saved| Some(saved) == model.fingerprint());
    };
    let own = model.identity();
    let (saved_origin, origin) = (saved >> 32, own >> 32);
    (saved_origin == origin || saved_origin == 0 || origin == 0) && saved as u32 == own as u32
}

/// Writes the forward nodes, the leaves' names and types, the frozen values and the kind of optimiser. A
/// fingerprint sees the batch norms that loading froze as their file has them.
#[inline(never)]
fn describe(sink: &mut Sink, graph: &RawGraph, for_fingerprint: bool) {
    let numbering = Numbering::of(graph);
    for (id, slot) in forward_nodes(graph) {
        match as_in_file(slot).filter(|_| for_fingerprint) {
            Some((inputs, attributes)) => describe_op(sink, numbering, Code::Moments, &inputs, attributes),
            None => describe_op(sink, numbering, slot.code(), slot.inputs(), saved_attributes(slot)),
        }
        if slot.is_leaf() {
            describe_leaf(sink, graph, id);
        }
    }
    if let Some(optimizer) = &graph.optimizer {
        sink.varint(crate::format::model::op::number::BACKWARD as u64 + optimizer.algorithm as u64);
        sink.varint(numbering.number(optimizer.loss).into());
        sink.varint(optimizer.options.accumulation_steps.into());
        sink.varint((optimizer.options.momentum != 0.0).into());
    }
}

#[inline(never)]
fn describe_op(sink: &mut Sink, numbering: Numbering, code: Code, inputs: &[Id], attributes: Attributes) {
    sink.varint(code as u64);
    sink.varint(inputs.len() as u64);
    inputs.iter().for_each(|&input| sink.varint(numbering.number(input).into()));
    // A custom op's attributes are addresses.
    if code != Code::Custom {
        attributes.0.into_iter().for_each(|word| sink.zigzag(word));
    }
}

#[inline(never)]
fn describe_leaf(sink: &mut Sink, graph: &RawGraph, id: Id) {
    let (tensor, name) = (graph.leaf_tensor(id), graph.name(id));
    sink.message(1, &|sink| sink.put(name));
    TensorType::write_of(sink, 2, &tensor.desc);
    if graph.slot(id).code() != Code::Frozen {
        return;
    }
    match tensor.check() {
        Ok(span) if span.row_major && span.len != 0 => {
            // SAFETY: these are the tensor's elements. The sink only hashes, so nothing writes them meanwhile.
            sink.put(unsafe { core::slice::from_raw_parts(tensor.first::<u8>(), span.end - span.start) })
        }
        _ => write_elements(sink, &tensor),
    }
}
