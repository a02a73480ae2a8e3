//! A graph that lives on a GPU: its memory, what crosses in each run, and the steps kept ready to replay.
#![allow(unsafe_code)]

use super::addresses::{Addresses, GRANULE};
use super::driver::Driver;
use super::fault::contain;
use super::kernels::Control;
use super::lower::{Step, lower};
use super::transfer::{Manifest, Parcel};
use crate::error::Error;
use crate::graph::backend::{Backend, Fault, Outcome};
use crate::graph::device::Device;
use crate::graph::node::{Slot, mark};
use crate::graph::op::Storage;
use crate::graph::{Code, Id, RawGraph};
use crate::tensor::byte_range;
use core::cell::RefCell;
use core::ops::Range;
use std::collections::{BTreeMap, BTreeSet};
use std::vec::Vec;

/// How many pairs of an entry and a batch size stay ready to replay.
const MOST_PREPARED: usize = 8;
/// Kernels count words in an `i32`.
const MOST_BYTES: u64 = 4 << 31;

/// One trip to the device and back.
struct Trip<D: Driver> {
    sent: Manifest,
    staging: D::Staging,
    replay: D::Replay,
    received: Manifest,
}

/// What a run asks for.
#[derive(Clone, Copy, PartialEq)]
struct Request {
    entry: Id,
    batch: usize,
    /// Whether the parameters and states that it changes come back with its results.
    writes_back: bool,
}

/// The trip for one request.
struct Prepared<D: Driver> {
    request: Request,
    trip: Trip<D>,
    /// The persistent values that it changes.
    changes: BTreeSet<Id>,
}

/// The addresses of a pinned input, and their lock if the driver gave one.
type Pin<D> = (Range<usize>, Option<<D as Driver>::Lock>);

struct State<D: Driver> {
    /// The one used last comes last.
    kept: Vec<Prepared<D>>,
    pins: BTreeMap<Id, Pin<D>>,
    /// Persistent values of which the host has an older copy.
    changed: BTreeSet<Id>,
    addresses: Addresses,
    memory: D::Memory,
    capacity: usize,
    driver: D,
}

pub(super) struct Resident<D: Driver> {
    /// `None` only while it is dropped.
    state: RefCell<Option<State<D>>>,
    device: Device,
}

fn nodes<'g>(graph: &'g RawGraph, keep: impl Fn(Id, &Slot) -> bool + 'g) -> impl Iterator<Item = Id> + 'g {
    (0..graph.next_id()).zip(graph.slots()).filter(move |&(id, slot)| keep(id, slot)).map(|(id, _)| id)
}

/// Whether the caller can read this active node from the arena after the run.
fn is_result(graph: &RawGraph, id: Id, slot: &Slot) -> bool {
    let has_handle = !slot.has(mark::DERIVED) && slot.code() != Code::Moments;
    let wanted =
        id == graph.selection.entry || slot.has(mark::OUTPUT) || (slot.has(mark::KEPT) && has_handle);
    wanted && slot.op.storage != Storage::Nothing && !graph.slot(slot.base).is_leaf()
}

/// The parameters, states and optimiser state that the active nodes write.
fn changes(graph: &RawGraph) -> BTreeSet<Id> {
    let mut changes = BTreeSet::new();
    for id in nodes(graph, |_, slot| slot.has(mark::ACTIVE)) {
        let slot = graph.slot(id);
        let written = match slot.code() {
            Code::Sgd | Code::Momentum | Code::Adam => 1,
            Code::Moments if !graph.context.training => 0,
            _ => slot.op.writes,
        };
        let operands = slot.inputs().iter().enumerate().filter(|(position, _)| written >> position & 1 != 0);
        changes.extend(operands.map(|(_, &operand)| graph.slot(operand).base));
        changes.extend((slot.op.storage == Storage::Persistent).then_some(id));
    }
    changes
}

/// Whether a persistent value lies in one of the caller's tensors. The optimiser's state lies in the arena.
fn is_tensor(graph: &RawGraph, id: Id) -> bool {
    graph.slot(id).is_written_leaf()
}

/// The error that a node's check on the device stands for.
fn error_of(code: Code) -> Error {
    match code {
        Code::CrossEntropy | Code::CrossEntropyGradient => Error::Label,
        Code::IndexSelect | Code::Gather | Code::IndexSelectGradient | Code::GatherGradient => Error::Index,
        _ => Error::NotFinite,
    }
}

fn allocate<D: Driver>(driver: &D, bytes: usize, smaller: Option<&D::Memory>) -> Outcome<D::Memory> {
    if bytes as u64 > MOST_BYTES {
        return Err(Fault::new(
            Error::DeviceMemory,
            std::format!("the graph needs {bytes} bytes, over 8 GiB"),
        ));
    }
    driver.allocate(bytes, smaller)
}

impl<D: Driver> Trip<D> {
    /// Returns the node whose check failed, if one did. Only parameters and states are received then.
    ///
    /// # Safety
    /// If an input is sent, a run has begun. No reference to a value that is received is in use.
    unsafe fn make(
        &mut self,
        driver: &D,
        graph: &RawGraph,
        pins: &BTreeMap<Id, Pin<D>>,
    ) -> Outcome<Option<Id>> {
        let is_locked = |parcel: &Parcel| pins.get(&parcel.base).is_some_and(|(_, lock)| lock.is_some());
        let control = Control::new(&graph.context);
        self.staging[..size_of::<Control>()].copy_from_slice(bytemuck::bytes_of(&control));
        let mut sends = Vec::new();
        for parcel in &self.sent.parcels {
            if is_locked(parcel) {
                // SAFETY: an input, which stays unwritten until the run ends.
                sends.extend(unsafe { parcel.bytes(graph) }.map(|bytes| (parcel.address, bytes)));
            } else {
                // SAFETY: a run has begun, so an input has its elements.
                unsafe { parcel.pack(graph, &mut self.staging) };
            }
        }
        let staged = self.sent.ranges(|parcel| !is_locked(parcel)).into_iter();
        sends.extend(staged.map(|(range, start)| (range.start, &self.staging[start..][..range.len()])));

        let mut failure = 0;
        driver.run(&mut self.replay, &sends, &mut |results| {
            failure = bytemuck::pod_read_unaligned::<Control>(&results[..size_of::<Control>()]).failure;
            for parcel in
                self.received.parcels.iter().filter(|parcel| failure == 0 || is_tensor(graph, parcel.base))
            {
                // SAFETY: nothing else refers to a value that is received.
                unsafe { parcel.unpack(graph, results) };
            }
        })?;
        Ok(failure.checked_sub(1).map(|node| node as Id))
    }
}

impl<D: Driver> State<D> {
    fn trip(&self, sent: Manifest, steps: Vec<Step>, received: Manifest) -> Outcome<Trip<D>> {
        let results = received.ranges(|_| true).into_iter().map(|(range, _)| range).collect();
        let replay = self.driver.prepare(&self.memory, steps, results)?;
        Ok(Trip { staging: self.driver.staging(sent.bytes)?, sent, replay, received })
    }

    /// Copies persistent values, whole, one way or the other.
    fn exchange(&mut self, graph: &RawGraph, sent: &[Id], received: &[Id]) -> Outcome<()> {
        let whole = |ids: &[Id]| {
            Manifest::new(graph, &self.addresses, ids.iter().map(|&id| (id, graph.full_layout(id))))
        };
        let mut trip = self.trip(whole(sent), Vec::new(), whole(received))?;
        // SAFETY: no input is sent, and the graph gives out no reference to a persistent value that is out of date.
        unsafe { trip.make(&self.driver, graph, &self.pins) }?;
        for id in sent.iter().chain(received) {
            self.changed.remove(id);
        }
        Ok(())
    }

    /// Brings back the changed values that `include` accepts.
    fn download(&mut self, graph: &RawGraph, include: impl Fn(Id) -> bool) -> Outcome<()> {
        let changed: Vec<_> = self.changed.iter().copied().filter(|&id| include(id)).collect();
        if changed.is_empty() { Ok(()) } else { self.exchange(graph, &[], &changed) }
    }

    fn upload(&mut self, graph: &RawGraph) -> Outcome<()> {
        // Once the parameters have been written back, the host's older optimiser state does not go with them.
        let rewinds = self.changed.iter().any(|&id| is_tensor(graph, id));
        let is_sent = |id, slot: &Slot| match slot.op.storage {
            Storage::Persistent => rewinds || !self.changed.contains(&id),
            _ => slot.is_leaf() && slot.code() != Code::Input,
        };
        let sent: Vec<_> = nodes(graph, is_sent).collect();
        self.exchange(graph, &sent, &[])
    }

    fn prepare(&mut self, graph: &RawGraph, request: Request) -> Outcome<Prepared<D>> {
        let program = lower(graph, &self.addresses, D::HAS_BLAS)?;
        if program.bytes > self.capacity {
            let bytes = program.bytes.checked_next_multiple_of(GRANULE).unwrap_or(usize::MAX);
            // They point into the old memory.
            self.kept.clear();
            (self.memory, self.capacity) = (allocate(&self.driver, bytes, Some(&self.memory))?, bytes);
        }
        let active = |keep: fn(&RawGraph, Id, &Slot) -> bool| {
            nodes(graph, move |id, slot| slot.has(mark::ACTIVE) && keep(graph, id, slot))
                .map(|id| (id, graph.slot(id).tensor.desc))
        };
        let inputs = Manifest::new(graph, &self.addresses, active(|_, _, slot| slot.code() == Code::Input));
        // They share the step's trip, so that no step is applied and then fails for want of memory.
        let changes = changes(graph);
        let written_back = changes.iter().filter(|&&id| request.writes_back && is_tensor(graph, id));
        let results = active(is_result).chain(written_back.map(|&id| (id, graph.full_layout(id))));
        let trip = self.trip(inputs, program.steps, Manifest::new(graph, &self.addresses, results))?;
        Ok(Prepared { request, trip, changes })
    }

    /// Page-locks each dense, pinned input, unless its lock from an earlier run covers this batch.
    fn lock_pinned(&mut self, graph: &RawGraph, inputs: &Manifest) {
        for input in inputs.parcels.iter().filter(|input| graph.slot(input.base).has(mark::PINNED)) {
            // SAFETY: the run has begun, and the slice is not kept.
            let bytes = unsafe { input.bytes(graph) };
            let covers = |(pinned, _): &Pin<D>, wanted: Range<_>| {
                pinned.start <= wanted.start && wanted.end <= pinned.end
            };
            let addresses = |bytes: &[u8]| byte_range(bytes.as_ptr(), bytes.len());
            if !self
                .pins
                .get(&input.base)
                .zip(bytes)
                .is_some_and(|(pin, bytes)| covers(pin, addresses(bytes)))
            {
                self.pins.remove(&input.base);
                self.pins
                    .extend(bytes.map(|bytes| (input.base, (addresses(bytes), self.driver.lock(bytes)))));
            }
        }
    }

    fn run(&mut self, graph: &RawGraph, writes_back: bool) -> Outcome<()> {
        let request = Request { entry: graph.selection.entry, batch: graph.selection.batch, writes_back };
        let mut prepared = match self.kept.iter().position(|prepared| prepared.request == request) {
            Some(index) => self.kept.remove(index),
            None => self.prepare(graph, request)?,
        };
        self.lock_pinned(graph, &prepared.trip.sent);
        // SAFETY: the run has begun, which ends all views of the last one's results. Nothing gives out a
        // reference to a parameter or a state that outlasts a run.
        let outcome = unsafe { prepared.trip.make(&self.driver, graph, &self.pins) };
        // A step that fails may have applied some updates. One that is out of memory has not started.
        if !outcome.as_ref().is_err_and(|fault| fault.error == Error::DeviceMemory) {
            self.changed.extend(&prepared.changes);
        }
        if writes_back && outcome.is_ok() {
            self.changed.retain(|&id| !(is_tensor(graph, id) && prepared.changes.contains(&id)));
        }
        if self.kept.len() == MOST_PREPARED {
            self.kept.remove(0);
        }
        self.kept.push(prepared);
        outcome?.map_or(Ok(()), |node| Err(Fault::at(error_of(graph.slot(node).code()), node)))
    }
}

impl<D: Driver> Resident<D> {
    pub fn new(graph: &RawGraph, driver: D, device: Device) -> Outcome<Self> {
        let quantized = Code::Quantize as u8..Code::Argmax as u8;
        let signals = Code::Rfft as u8..=Code::Dct as u8;
        let needs_cpu = |code: Code| {
            code == Code::Custom || quantized.contains(&(code as u8)) || signals.contains(&(code as u8))
        };
        if let Some(node) = nodes(graph, |_, slot| needs_cpu(slot.code())).next() {
            return Err(Fault::at(Error::DeviceUnsupported, node));
        }
        let addresses = Addresses::new(graph);
        let (memory, capacity) = (allocate(&driver, addresses.end, None)?, addresses.end);
        let (kept, pins, changed) = Default::default();
        let state = State { kept, pins, changed, addresses, memory, capacity, driver };
        let resident = Self { state: RefCell::new(Some(state)), device };
        resident.upload(graph).map(|()| resident)
    }

    fn with_state(&self, work: impl FnOnce(&mut State<D>) -> Outcome<()>) -> Outcome<()> {
        contain(|| self.state.borrow_mut().as_mut().map_or(Ok(()), work))
    }
}

impl<D: Driver> Backend for Resident<D> {
    fn run(&self, graph: &RawGraph, writes_back: bool) -> Outcome<()> {
        self.with_state(|state| state.run(graph, writes_back))
    }

    fn download(&self, graph: &RawGraph) -> Outcome<()> {
        self.with_state(|state| state.download(graph, |_| true))
    }

    fn write_back(&self, graph: &RawGraph) -> Outcome<()> {
        self.with_state(|state| state.download(graph, |id| is_tensor(graph, id)))
    }

    fn upload(&self, graph: &RawGraph) -> Outcome<()> {
        self.with_state(|state| state.upload(graph))
    }

    fn release(&self, input: Option<Id>) {
        // A driver that cannot unlock has lost its device, which the next run reports.
        let _ = self.with_state(|state| {
            state.pins.retain(|&pinned, _| input.is_some_and(|input| input != pinned));
            Ok(())
        });
    }

    fn device(&self) -> &Device {
        &self.device
    }
}

impl<D: Driver> Drop for Resident<D> {
    fn drop(&mut self) {
        let parts = (self.state.take(), core::mem::take(&mut self.device));
        // There is no one to tell of a failure, and a panic must not reach C.
        let _ = contain(|| {
            drop(parts);
            Ok(())
        });
    }
}
