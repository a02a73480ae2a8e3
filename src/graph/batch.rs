//! Runs with fewer samples than the largest batch.
//!
//! A batch axis is one whose length is proportional to the batch. A smaller batch shortens those axes
//! and leaves every stride and address alone.

use super::Graph;
use super::node::{Id, Slot, mark};
use super::op::{MAX_INPUTS, Storage};
use crate::{DType, Descriptor};

/// Twice the batch, on a negative stride, reaches up to this many times as far below the first element.
const HEADROOM: usize = 3;

pub(super) fn rescale(layout: &mut Descriptor, axes: u8, from: usize, to: usize) {
    for (axis, length) in layout.shape.iter_mut().enumerate() {
        if axes >> axis & 1 != 0 {
            *length = (*length / from.max(1)).wrapping_mul(to);
        }
    }
}

impl Graph<'_> {
    /// Works out a new node's batch axes, or marks it as needing a full batch.
    pub(super) fn follow_batch(&self, slot: &mut Slot) {
        let batched = slot.inputs().iter().map(|&id| self.slot(id)).find(|input| input.batch_axes != 0);
        let Some(batched) = batched else { return };
        let largest = self.slot(batched.batch_leaf).tensor.desc.shape[0];
        let axes = match slot.op.batch {
            Some(rule) => rule(&batched.tensor.desc, batched.batch_axes, &slot.tensor.desc, largest),
            // The shape rule knows best: try it on one sample and on twice the largest batch.
            None => self
                .probe(slot, largest, 1)
                .filter(|&axes| self.probe(slot, largest, 2 * largest) == Some(axes)),
        };
        match axes {
            Some(axes) => (slot.batch_axes, slot.batch_leaf) = (axes, batched.batch_leaf),
            None => slot.marks |= mark::FULL_BATCH,
        }
    }

    /// The axes that scale with the batch, if all the rest of the layout stays as it is.
    fn probe(&self, slot: &Slot, largest: usize, batch: usize) -> Option<u8> {
        let mut layouts = [Descriptor::scalar(DType::F32); MAX_INPUTS];
        let inputs = slot.inputs();
        for (layout, &id) in layouts.iter_mut().zip(inputs) {
            let input = self.slot(id);
            if input.batch_axes != 0 && self.slot(input.batch_leaf).tensor.desc.shape[0] != largest {
                return None;
            }
            *layout = input.tensor.desc;
            rescale(layout, input.batch_axes, largest, batch);
            layout.offset = layout.offset.wrapping_mul(HEADROOM);
        }
        let (full, probed) =
            (&slot.tensor.desc, (slot.op.shape)(&layouts.each_ref()[..inputs.len()], &slot.attributes).ok()?);
        let mut axes = 0;
        for (axis, (&length, &probed_length)) in full.shape().iter().zip(&probed.shape).enumerate() {
            if length != probed_length {
                axes |= 1 << axis;
                if length % largest.max(1) != 0
                    || (length / largest.max(1)).checked_mul(batch) != Some(probed_length)
                {
                    return None;
                }
            }
        }
        let shift = layouts[0].offset.wrapping_sub(self.slot(inputs[0]).tensor.desc.offset);
        let stays = probed.offset.wrapping_sub(shift) == full.offset && probed.same_strides(full);
        (stays || slot.op.storage != Storage::View).then_some(axes)
    }

    /// A node's layout at the largest batch, whatever batch the last run used.
    pub(crate) fn full_layout(&self, id: Id) -> Descriptor {
        let slot = self.slot(id);
        let mut layout = slot.tensor.desc;
        if slot.has(mark::ACTIVE) && self.selection.batch != self.selection.largest {
            rescale(&mut layout, slot.batch_axes, self.selection.batch, self.selection.largest);
        }
        layout
    }

    /// Resizes the active nodes.
    pub(super) fn set_batch(&mut self, batch: usize) {
        let from = core::mem::replace(&mut self.selection.batch, batch);
        if from != batch {
            for slot in self.slots_mut().iter_mut().filter(|slot| slot.has(mark::ACTIVE)) {
                rescale(&mut slot.tensor.desc, slot.batch_axes, from, batch);
            }
        }
    }
}
