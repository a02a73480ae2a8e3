//! Where each value lies in a graph's memory on a device.
//!
//! The memory holds the run's control words, the inputs, the other leaves, a copy of the planned arena, and
//! scratch space, in that order. Each leaf keeps its strides, so views of it need no copy.

use super::kernels::Control;
use crate::graph::{Code, Id, RawGraph};
use crate::{ARENA_ALIGN, Descriptor};
use core::ops::Range;
use std::vec::Vec;

/// Every value starts on a multiple of this, and owns the bytes up to the next.
pub(super) const GRANULE: usize = ARENA_ALIGN;
/// GPUs read whole lines of this size fastest, so large values start on one.
const LINE: usize = 256;

pub(super) const CONTROL: Range<usize> = 0..size_of::<Control>().next_multiple_of(GRANULE);

pub(super) struct Addresses {
    /// For each node with memory of its own, the address that matches its `data` on the host. It wraps
    /// below 0 for a leaf that starts far into its buffer.
    origins: Vec<usize>,
    /// Where scratch space starts.
    pub end: usize,
}

/// The bytes of its buffer that a layout spans.
pub(super) fn span(layout: &Descriptor) -> Range<usize> {
    layout.measure().map_or(0..0, |extent| extent.start..extent.end)
}

impl Addresses {
    pub fn new(graph: &RawGraph) -> Self {
        let mut end = CONTROL.end;
        let mut reserve = |bytes: usize| {
            let start = end.next_multiple_of(if bytes >= LINE * LINE { LINE } else { GRANULE });
            // Sizes beyond this are refused when the memory is allocated.
            end = start.saturating_add(bytes).min(isize::MAX as usize);
            start
        };
        let mut origins = std::vec![0; graph.slots().len()];
        for inputs in [true, false] {
            for (id, slot) in (0..graph.next_id()).zip(graph.slots()) {
                if slot.is_leaf() && (slot.code() == Code::Input) == inputs {
                    let span = span(&graph.full_layout(id));
                    origins[usize::from(id)] = reserve(span.len()).wrapping_sub(span.start);
                }
            }
        }
        let arena = reserve(graph.arena_size);
        for (id, origin) in (0..graph.next_id()).zip(&mut origins) {
            if let Some((offset, ..)) = graph.placement(id) {
                *origin = arena + offset;
            }
        }
        Self { origins, end: end.next_multiple_of(GRANULE) }
    }

    /// The address of byte 0 of the buffer that a node's value lies in.
    pub fn origin(&self, graph: &RawGraph, id: Id) -> usize {
        self.origins[usize::from(graph.slot(id).base)]
    }

    /// A node's layout in this run, with its offset counted from the start of the device's memory.
    pub fn view(&self, graph: &RawGraph, id: Id) -> Descriptor {
        self.moved(graph, id, graph.slot(id).tensor.desc)
    }

    /// As `view`, at the largest batch.
    pub fn full_view(&self, graph: &RawGraph, id: Id) -> Descriptor {
        self.moved(graph, id, graph.full_layout(id))
    }

    fn moved(&self, graph: &RawGraph, id: Id, layout: Descriptor) -> Descriptor {
        let first = self.origin(graph, id).wrapping_add(layout.offset << layout.size_shift());
        Descriptor { offset: if layout.is_empty() { 0 } else { first >> layout.size_shift() }, ..layout }
    }
}
