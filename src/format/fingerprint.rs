//! What tells one model from another, on every target and in every release.

use super::TensorType;
use super::lasting::leaf_tensor;
use super::numbering::{Numbering, forward_nodes};
use super::save_nodes::saved_attributes;
use super::save_tensors::write_elements;
use super::sink::{Body, Sink};
use crate::Graph;
use crate::graph::Code;

/// 64-bit FNV-1a over what `body` writes.
pub(super) fn hash(body: Body) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325u64;
    let mut mix = |bytes: &[u8]| {
        bytes.iter().for_each(|&byte| hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Ok(())
    };
    // Mixing cannot fail.
    let _ = Sink::run(Some(&mut mix), 0, body);
    hash
}

/// Covers the forward nodes, the leaves' names and types, the frozen values and the kind of optimiser.
/// docs/file-format.md specifies it.
#[inline(never)]
pub(super) fn fingerprint(graph: &Graph) -> u64 {
    let numbering = Numbering::of(graph);
    hash(&|sink| {
        for (id, slot) in forward_nodes(graph) {
            sink.varint(slot.code() as u64);
            sink.varint(slot.inputs().len() as u64);
            slot.inputs().iter().for_each(|&input| sink.varint(numbering.number(graph, input) as u64));
            // A custom op's attributes are addresses.
            if slot.code() != Code::Custom {
                saved_attributes(slot).0.into_iter().for_each(|word| sink.zigzag(word));
            }
            if slot.is_leaf() {
                let (tensor, name) = (leaf_tensor(graph, id), graph.name(id));
                sink.message(1, &|sink| sink.put(name));
                TensorType::write_of(sink, 2, &tensor.desc);
                if slot.code() == Code::Frozen {
                    write_elements(sink, &tensor);
                }
            }
        }
        if let Some(optimizer) = &graph.optimizer {
            sink.varint(super::op::number::BACKWARD as u64 + optimizer.algorithm as u64);
            sink.varint(numbering.number(graph, optimizer.loss) as u64);
            sink.varint(optimizer.options.accumulation_steps.into());
            sink.varint((optimizer.options.momentum != 0.0).into());
        }
    })
}
