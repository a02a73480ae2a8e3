//! Runs with fewer samples than the largest batch.
//!
//! A batch axis is one whose length is proportional to the batch. A smaller batch shortens those axes
//! and leaves every stride and address alone.

use super::node::{Id, Slot, mark};
use super::op::{MAX_INPUTS, Storage};
use super::{Phase, RawGraph};
use crate::Descriptor;

/// Twice the batch, on a negative stride, reaches up to this many times as far below the first element.
const HEADROOM: usize = 3;

#[inline(never)]
fn rescale(layout: &mut Descriptor, axes: u8, from: usize, to: usize) {
    for (axis, length) in layout.shape.iter_mut().enumerate() {
        if axes >> axis & 1 != 0 {
            *length = (*length / from.max(1)).wrapping_mul(to);
        }
    }
}

impl RawGraph<'_> {
    /// Works out a new node's batch axes, or marks it as needing a full batch.
    pub(super) fn follow_batch(&self, slot: &mut Slot) {
        let batched = slot.inputs().iter().map(|&id| self.slot(id)).find(|input| input.batch_axes != 0);
        let Some(batched) = batched else { return };
        let largest = self.largest_batch(batched);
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

    /// For a node with batch axes.
    fn largest_batch(&self, slot: &Slot) -> usize {
        self.slot(slot.batch_leaf).tensor.desc.shape[0]
    }

    /// The axes that scale with the batch, if all the rest of the layout stays as it is.
    fn probe(&self, slot: &Slot, largest: usize, batch: usize) -> Option<u8> {
        let mut layouts = heapless::Vec::<Descriptor, MAX_INPUTS>::new();
        // How far the headroom moves the first operand.
        let mut shift = None;
        for &id in slot.inputs() {
            let input = self.slot(id);
            if input.batch_axes != 0 && self.largest_batch(input) != largest {
                return None;
            }
            layouts.push(input.tensor.desc).ok()?;
            let layout = layouts.last_mut()?;
            rescale(layout, input.batch_axes, largest, batch);
            shift = shift.or(Some(layout.offset.wrapping_mul(HEADROOM - 1)));
            layout.offset = layout.offset.wrapping_mul(HEADROOM);
        }
        let mut operands = [&slot.tensor.desc; MAX_INPUTS];
        operands.iter_mut().zip(&layouts).for_each(|(operand, layout)| *operand = layout);
        let probed = (slot.op.shape)(operands.get(..layouts.len())?, &slot.attributes);
        let (full, probed) = (&slot.tensor.desc, probed.as_ref().ok()?);
        let mut axes = 0;
        for (axis, (&length, &probed_length)) in full.shape().iter().zip(&probed.shape).enumerate() {
            if length != probed_length {
                let each = length.checked_div(largest)?;
                if each * largest != length || each.checked_mul(batch)? != probed_length {
                    return None;
                }
                axes |= 1 << axis;
            }
        }
        let stays = || Some(probed.offset.wrapping_sub(full.offset)) == shift && probed.same_strides(full);
        (slot.op.storage != Storage::View || stays()).then_some(axes)
    }

    /// A node's layout at the largest batch, whatever batch the last run used.
    #[inline(always)]
    pub(crate) fn full_layout(&self, id: Id) -> Descriptor {
        let slot = self.slot(id);
        let mut layout = slot.tensor.desc;
        self.restore_batch(slot, &mut layout);
        layout
    }

    /// Grows a copy of a node's layout back to the largest batch.
    #[inline(never)]
    pub(super) fn restore_batch(&self, slot: &Slot, layout: &mut Descriptor) {
        if slot.has(mark::ACTIVE) && self.selection.batch != self.selection.largest {
            rescale(layout, slot.batch_axes, self.selection.batch, self.selection.largest);
        }
    }

    /// Resizes the active nodes, whose values are then gone.
    pub(super) fn set_batch(&mut self, batch: usize) {
        self.phase = Phase::Idle;
        let from = core::mem::replace(&mut self.selection.batch, batch);
        for slot in self.slots_mut().iter_mut().filter(|slot| from != batch && slot.has(mark::ACTIVE)) {
            rescale(&mut slot.tensor.desc, slot.batch_axes, from, batch);
        }
    }
}
