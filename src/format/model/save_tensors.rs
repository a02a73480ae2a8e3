//! Writing tensors of any layout as aligned, dense data.

use super::persistent;
use super::persistent::Roles;
use super::records::tensor_field;
use crate::format::wire::frame::field;
use crate::format::wire::sink::Sink;
use crate::format::{MODEL_ALIGN, TensorType};
use crate::graph::{Id, RawGraph};
use crate::runtime::persistent::ROLES;
use crate::tensor::RawTensor;

pub(crate) const NO_ROLES: Roles = [None; ROLES];

/// The most bytes of a tensor that the output gets at a time.
const PIECE: usize = 64;
/// More than any message needs.
const MOST_PADDING: usize = 3 * MODEL_ALIGN;

fn data_bytes(tensor: &RawTensor) -> usize {
    tensor.desc.len() << tensor.desc.size_shift()
}

/// Writes the elements of a valid, live tensor in row-major order. They pass through a small buffer, since
/// the output could run a graph that changes them.
#[inline(never)]
pub(crate) fn write_elements(sink: &mut Sink, tensor: &RawTensor) {
    if sink.only_counts() {
        return sink.count(data_bytes(tensor));
    }
    let (mut chunk, mut rows) = ([0u32; PIECE / 4], tensor.desc);
    let (size, mut used, mut row) = (1 << rows.size_shift(), 0, (1, 0));
    // Stepping along the last axis here is several times as fast as asking for each offset.
    if let Some(last) = rows.rank().checked_sub(1).filter(|_| !rows.is_empty()) {
        row = (core::mem::replace(&mut rows.shape[last], 1), rows.strides[last]);
    }
    for first in &mut rows.offsets() {
        let mut from = tensor.element::<u8>(first);
        for _ in 0..row.0 {
            // SAFETY: `from` is an aligned element, and the chunk holds a whole number of elements.
            unsafe {
                let to = chunk.as_mut_ptr().byte_add(used);
                match size {
                    4 => to.write(from.cast::<u32>().read()),
                    _ => to.cast::<u8>().copy_from_nonoverlapping(from, size),
                }
            }
            (from, used) = (from.wrapping_offset(row.1.wrapping_mul(size as isize)), used + size);
            if used == PIECE {
                sink.put(bytemuck::bytes_of(&chunk));
                used = 0;
            }
        }
    }
    sink.put(bytemuck::bytes_of(&chunk).get(..used).unwrap_or_default());
}

/// Writes a role, which lies dense in the RAM of the model that is being saved.
fn write_role(sink: &mut Sink, address: *mut f32, bytes: usize) {
    if sink.only_counts() {
        return sink.count(bytes);
    }
    // SAFETY: the role has this size, and only its own model, which is borrowed, writes it.
    let role = unsafe { core::slice::from_raw_parts(address.cast::<u8>(), bytes) };
    role.chunks(PIECE).for_each(|piece| sink.put(piece));
}

struct Message<'m> {
    name: &'m [u8],
    tensor: &'m RawTensor,
    roles: &'m Roles,
    padding: usize,
}

impl Message<'_> {
    /// The fields before the data's bytes.
    #[inline(never)]
    fn write_head(&self, sink: &mut Sink) {
        let bytes = data_bytes(self.tensor);
        sink.bytes(tensor_field::NAME, self.name);
        TensorType::write_of(sink, tensor_field::TYPE, &self.tensor.desc);
        for (number, role) in (tensor_field::FIRST_ROLE..).zip(self.roles) {
            if let Some(address) = role.filter(|_| bytes != 0) {
                sink.open(number, bytes);
                write_role(sink, address, bytes);
            }
        }
        sink.bytes(tensor_field::PADDING, [0; MOST_PADDING].get(..self.padding).unwrap_or_default());
        if bytes != 0 {
            sink.open(tensor_field::DATA, bytes);
        }
    }

    /// Chooses the padding, and starts the message. Padding changes the message's length, and so where the
    /// data starts: it takes the least that works.
    #[inline(never)]
    fn open(&mut self, sink: &mut Sink) {
        let bytes = data_bytes(self.tensor);
        loop {
            let head = Sink::size_of(&|sink| self.write_head(sink));
            let length = head.saturating_add(bytes);
            let before = Sink::size_of(&|sink| sink.open(field::TENSORS, length));
            let start = sink.position.wrapping_add(before).wrapping_add(head);
            if bytes == 0 || start.is_multiple_of(MODEL_ALIGN) || self.padding == MOST_PADDING {
                return sink.open(field::TENSORS, length);
            }
            self.padding += 1;
        }
    }
}

/// Writes a `Tensor` message for a valid, live tensor whose lengths fit a `TensorType`.
pub(crate) fn write_tensor(sink: &mut Sink, name: &[u8], tensor: &RawTensor, roles: &Roles) {
    let mut message = Message { name, tensor, roles, padding: 0 };
    message.open(sink);
    message.write_head(sink);
    write_elements(sink, tensor);
}

/// Writes all of such a message but the elements, which the caller then gives.
#[cfg(feature = "host")]
pub(crate) fn open_tensor(sink: &mut Sink, name: &[u8], tensor: &RawTensor) {
    let mut message = Message { name, tensor, roles: &NO_ROLES, padding: 0 };
    message.open(sink);
    message.write_head(sink);
}

#[inline(never)]
pub(crate) fn write_leaf(sink: &mut Sink, graph: &RawGraph, id: Id, with_roles: bool) {
    let roles = if with_roles { persistent::roles(graph, id) } else { NO_ROLES };
    write_tensor(sink, graph.name(id), &graph.leaf_tensor(id), &roles);
}
