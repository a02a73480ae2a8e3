//! Values on their way between the host's tensors and a device.
#![allow(unsafe_code)]

use super::addresses::{Addresses, CONTROL, GRANULE, span};
use crate::Descriptor;
use crate::graph::{Id, RawGraph};
use crate::kernel::copy::copy;
use crate::tensor::RawTensor;
use core::ops::Range;
use std::vec::Vec;

/// One value that crosses.
pub(super) struct Parcel {
    /// The node in whose memory it lies.
    pub base: Id,
    layout: Descriptor,
    /// The address of its lowest byte on the device.
    pub address: usize,
    /// The whole granules that it spans there, and where the staging holds them.
    granules: Range<usize>,
    staged: usize,
}

/// Values that cross together, staged end to end after the control words.
pub(super) struct Manifest {
    pub parcels: Vec<Parcel>,
    pub bytes: usize,
}

impl Manifest {
    pub fn new(
        graph: &RawGraph,
        addresses: &Addresses,
        values: impl Iterator<Item = (Id, Descriptor)>,
    ) -> Self {
        let mut bytes = CONTROL.end;
        let parcel = |(id, layout): (Id, Descriptor)| {
            let span = span(&layout);
            let address = addresses.origin(graph, id).wrapping_add(span.start);
            let granules = address - address % GRANULE..(address + span.len()).next_multiple_of(GRANULE);
            let staged = bytes;
            bytes += granules.len();
            Parcel { base: graph.slot(id).base, layout, address, granules, staged }
        };
        let parcels = values.filter(|(_, layout)| !layout.is_empty()).map(parcel).collect();
        Self { parcels, bytes }
    }

    /// For the control words and the parcels that `include` accepts: each range of the device's memory,
    /// and where the staging holds it. Neighbours are joined.
    pub fn ranges(&self, include: impl Fn(&Parcel) -> bool) -> Vec<(Range<usize>, usize)> {
        let mut ranges = Vec::from([(CONTROL, 0)]);
        for parcel in self.parcels.iter().filter(|parcel| include(parcel)) {
            match ranges.last_mut() {
                Some((last, staged))
                    if last.end == parcel.granules.start && *staged + last.len() == parcel.staged =>
                {
                    last.end = parcel.granules.end;
                }
                _ => ranges.push((parcel.granules.clone(), parcel.staged)),
            }
        }
        ranges
    }
}

impl Parcel {
    /// Where the staging holds the value's span.
    fn place(&self) -> Range<usize> {
        let start = self.staged + self.address % GRANULE;
        start..start + span(&self.layout).len()
    }

    fn on_host(&self, graph: &RawGraph) -> RawTensor {
        graph.slot(self.base).tensor.with(self.layout).trimmed()
    }

    /// The host's bytes, unless there are gaps among them, which may be someone else's.
    ///
    /// # Safety
    /// If the value is an input, a run has begun. Nothing writes the value while the slice is in use.
    pub unsafe fn bytes<'g>(&self, graph: &'g RawGraph) -> Option<&'g [u8]> {
        let host = self.on_host(graph);
        // SAFETY: a dense tensor's span holds only its elements, which the graph borrows.
        self.layout.is_dense().then(|| unsafe { core::slice::from_raw_parts(host.data.cast(), host.bytes) })
    }

    /// Copies the value from the host into the staging.
    ///
    /// # Safety
    /// If the value is an input, a run has begun.
    pub unsafe fn pack(&self, graph: &RawGraph, staging: &mut [u8]) {
        let (host, place) = (self.on_host(graph), &mut staging[self.place()]);
        // SAFETY: the host's elements are live, and `place` is as long as their span.
        unsafe { copy_elements(&host, &RawTensor { data: place.as_mut_ptr().cast(), ..host }) };
    }

    /// Copies the value from the staging to the host.
    ///
    /// # Safety
    /// The value is a parameter, a state or in the arena, and no reference to it is in use.
    pub unsafe fn unpack(&self, graph: &RawGraph, staging: &[u8]) {
        let (host, place) = (self.on_host(graph), &staging[self.place()]);
        // SAFETY: the host's elements are writable, and `place` is as long as their span.
        unsafe { copy_elements(&RawTensor { data: place.as_ptr().cast_mut().cast(), ..host }, &host) };
    }
}

/// # Safety
/// The two are live and apart, have one layout, and are trimmed to it. `out` is writable.
unsafe fn copy_elements(source: &RawTensor, out: &RawTensor) {
    if source.desc.is_dense() {
        // SAFETY: every byte of the span belongs to an element.
        return unsafe { out.data.cast::<u8>().copy_from_nonoverlapping(source.data.cast(), source.bytes) };
    }
    let mut once = source.desc;
    for (length, stride) in once.shape.iter_mut().zip(once.strides) {
        *length = if stride == 0 { 1 } else { *length };
    }
    assert!([source, out].iter().all(|tensor| tensor.data.addr().is_multiple_of(once.dtype().size())));
    // SAFETY: both are valid, as the assertion completes. Elements that alias get the same value twice.
    unsafe { copy(&source.with(once), &out.with(once)) };
}
