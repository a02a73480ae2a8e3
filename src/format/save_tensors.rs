//! Writing tensors of any layout as aligned, dense data.

use super::frame::field;
use super::lasting::{self, Roles};
use super::records::{ROLES, tensor_field};
use super::sink::Sink;
use super::{MODEL_ALIGN, TensorType};
use crate::Graph;
use crate::graph::Id;
use crate::tensor::RawTensor;

pub(super) const NO_ROLES: Roles = [None; ROLES];

fn data_bytes(tensor: &RawTensor) -> usize {
    tensor.desc.len() << tensor.desc.size_shift()
}

/// Writes the elements of a valid, live tensor in row-major order. They pass through a small buffer, since
/// the output could run a graph that changes them.
pub(super) fn write_elements(sink: &mut Sink, tensor: &RawTensor) {
    if sink.only_counts() {
        return sink.count(data_bytes(tensor));
    }
    let mut chunk = [0u8; 128];
    let (size, mut used) = (1 << tensor.desc.size_shift(), 0);
    for offset in tensor.desc.offsets() {
        // SAFETY: the offset is an element's, and the chunk holds a whole number of elements.
        unsafe { chunk.as_mut_ptr().add(used).copy_from_nonoverlapping(tensor.element(offset), size) };
        used += size;
        if used == chunk.len() {
            sink.put(&chunk);
            used = 0;
        }
    }
    sink.put(chunk.get(..used).unwrap_or_default());
}

/// Writes a `Tensor` message for a valid, live tensor whose lengths fit a `TensorType`.
pub(super) fn write_tensor(sink: &mut Sink, name: &[u8], tensor: &RawTensor, roles: &Roles) {
    let kind = TensorType::of(&tensor.desc).unwrap_or_default();
    let write_padded = |sink: &mut Sink, padding: usize| {
        sink.message(field::TENSORS, &|sink| {
            sink.bytes(tensor_field::NAME, name);
            sink.message(tensor_field::TYPE, &|sink| kind.encode(sink));
            for (number, role) in (tensor_field::FIRST_ROLE..).zip(roles) {
                if let Some(address) = *role {
                    sink.packed(number, &|sink| {
                        write_elements(sink, &lasting::role_tensor(address, &tensor.desc))
                    });
                }
            }
            sink.packed(tensor_field::PADDING, &|sink| (0..padding).for_each(|_| sink.put(&[0])));
            sink.packed(tensor_field::DATA, &|sink| write_elements(sink, tensor));
        });
    };
    // Padding changes the message's length, and so where the data starts: take the least that works.
    let aligns = |&padding: &usize| {
        let end = sink.position.wrapping_add(Sink::size_of(&|sink| write_padded(sink, padding)));
        tensor.desc.is_empty() || end.wrapping_sub(data_bytes(tensor)).is_multiple_of(MODEL_ALIGN)
    };
    let padding = (0..3 * MODEL_ALIGN).find(aligns).unwrap_or(0);
    write_padded(sink, padding);
}

pub(super) fn write_leaf(sink: &mut Sink, graph: &Graph, id: Id, with_roles: bool) {
    let roles = if with_roles { lasting::roles(graph, id) } else { NO_ROLES };
    write_tensor(sink, graph.name(id), &lasting::leaf_tensor(graph, id), &roles);
}
