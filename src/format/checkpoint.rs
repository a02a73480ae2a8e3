//! Checkpoints in two slots of NOR flash. Saving never touches the newest valid one.

use super::fingerprint::fingerprint;
use super::flash::{Geometry, Medium, Slot, replace};
use super::frame::{self, CRC, HEADER_BYTES, Header, TRAILER_BYTES, feature, field};
use super::lasting::{self, Progress};
use super::save_tensors::write_leaf;
use super::sink::Sink;
use super::wire::FIXED64;
use super::writer::check_names;
use crate::Graph;
use crate::error::{Error, Result, require};
use crate::graph::node::NO_ID;
use core::ops::Range;
use embedded_storage::nor_flash::NorFlash;

/// The fields of `Checkpoint`.
const SEQUENCE: u32 = 1;
const FINGERPRINT: u32 = 2;
const LEARNING_RATE: u32 = 3;
const NOTE: u32 = 4;

/// Two slots of NOR flash that hold what a graph has learned. A power cut at any moment leaves the
/// checkpoint before, or the new one.
///
/// ```
/// # use baretensor::{Error, Graph, format::Checkpoints};
/// # use embedded_storage::nor_flash::NorFlash;
/// fn train(graph: &mut Graph, flash: &mut impl NorFlash) -> Result<(), Error> {
///     let mut checkpoints = Checkpoints::new(flash, 0..0x2_0000)?;
///     let mut epoch = [0];
///     match checkpoints.restore(graph, &mut epoch) {
///         Ok(_) | Err(Error::NoCheckpoint) => {}
///         Err(error) => return Err(error),
///     }
///     while epoch[0] < 5 {
///         // Run the steps of one epoch, then:
///         epoch[0] += 1;
///         checkpoints.save(graph, &epoch)?;
///     }
///     Ok(())
/// }
/// ```
pub struct Checkpoints<'f> {
    pub(crate) medium: &'f mut dyn Medium,
    pub(crate) geometry: Geometry,
}

impl core::fmt::Debug for Checkpoints<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter
            .debug_struct("Checkpoints")
            .field("slot_bytes", &self.geometry.slot_bytes)
            .finish_non_exhaustive()
    }
}

/// What a slot with a valid CRC says of itself.
pub(super) struct Saved {
    pub second: bool,
    pub header: Header,
    sequence: u32,
    pub fingerprint: Option<u64>,
    pub learning_rate: f32,
    pub note: Range<usize>,
}

impl Saved {
    pub fn body(&self) -> Range<usize> {
        HEADER_BYTES..self.header.size - TRAILER_BYTES
    }

    fn read(slot: &mut Slot, second: bool) -> Result<Self> {
        let (mut buffer, mut digest) = ([0; HEADER_BYTES], CRC.digest());
        let header = Header::read(slot.read(0..HEADER_BYTES, &mut buffer)?, slot.size())?;
        slot.stream(0..header.size - size_of::<u32>(), &mut |bytes| {
            digest.update(bytes);
            Ok(())
        })?;
        frame::check_trailer(
            slot.read(header.size - TRAILER_BYTES..header.size, &mut buffer)?,
            digest.finalize(),
        )?;
        let mut saved =
            Self { second, header, sequence: 0, fingerprint: None, learning_rate: 0.0, note: 0..0 };
        let mut body = saved.body();
        while let Some((entry, mut message)) = slot.next_field(&mut body)? {
            while entry.number == field::CHECKPOINT
                && let Some((entry, contents)) = slot.next_field(&mut message)?
            {
                match entry.number {
                    SEQUENCE => saved.sequence = entry.fixed32()?,
                    FINGERPRINT => saved.fingerprint = Some(entry.scalar(FIXED64)?),
                    LEARNING_RATE => saved.learning_rate = f32::from_bits(entry.fixed32()?),
                    NOTE => saved.note = contents,
                    _ => {}
                }
            }
        }
        Ok(saved)
    }
}

/// Writes the fields of a checkpoint. Its size does not depend on `sequence` or `fingerprint`.
fn write_checkpoint(
    sink: &mut Sink,
    graph: &Graph,
    sequence: u32,
    fingerprint: u64,
    note: &dyn Fn(&mut Sink),
) {
    write_head(sink, graph, sequence, fingerprint, note);
    lasting::written_leaves(graph).for_each(|id| write_leaf(sink, graph, id, true));
}

#[inline(never)]
fn write_head(sink: &mut Sink, graph: &Graph, sequence: u32, fingerprint: u64, note: &dyn Fn(&mut Sink)) {
    frame::write_features(sink, feature::OPTIMIZER_STATE);
    sink.message(field::CHECKPOINT, &|sink| {
        sink.fixed32(SEQUENCE, sequence);
        sink.fixed64(FINGERPRINT, fingerprint);
        let learning_rate = graph.optimizer.map_or(0.0, |optimizer| optimizer.options.learning_rate);
        sink.fixed32(LEARNING_RATE, learning_rate.to_bits());
        sink.packed(NOTE, note);
    });
    Progress::of(graph).write(sink);
}

impl<'f> Checkpoints<'f> {
    /// Uses the two halves of `region`, which starts and ends on erase blocks, as the slots. It reads
    /// nothing yet. The flash may read up to 64 bytes at a time, and program up to 512, in powers of two.
    pub fn new<F: NorFlash>(flash: &'f mut F, region: Range<u32>) -> Result<Self> {
        require(region.end as usize <= flash.capacity(), Error::Argument)?;
        let geometry = Geometry::new(region, F::READ_SIZE, F::WRITE_SIZE, F::ERASE_SIZE)?;
        Ok(Self { medium: flash, geometry })
    }

    /// The size of every checkpoint of `graph` with a note this long. Each slot needs whole erase blocks
    /// that hold it.
    #[inline(never)]
    pub fn slot_bytes(graph: &Graph, note_bytes: usize) -> Result<usize> {
        graph.status()?;
        frame::file_size(&|sink| write_checkpoint(sink, graph, 0, 0, &|sink| sink.count(note_bytes)))
    }

    /// Saves the parameters, the states, the optimiser's state and learning rate, and `note`: the program's
    /// own place in its training. Each parameter and state needs a name of its own. The data goes straight
    /// to flash, and is read back.
    pub fn save(&mut self, graph: &mut Graph, note: &[u8]) -> Result<()> {
        ready(graph)?;
        let size = Self::slot_bytes(graph, note.len())?;
        if size > self.geometry.slot_bytes {
            return too_small(graph, "a slot", size);
        }
        self.write(graph, note, size).or_else(|error| graph.fail(error, NO_ID))
    }

    fn write(&mut self, graph: &Graph, note: &[u8], size: usize) -> Result<()> {
        let (second, sequence) = self.next_place()?;
        let fingerprint = fingerprint(graph);
        let body =
            |sink: &mut Sink| write_checkpoint(sink, graph, sequence, fingerprint, &|sink| sink.put(note));
        replace(self.medium, &self.geometry, second, size, &|output| frame::write_file(output, size, &body))?;
        self.read_back(second, sequence)
    }

    /// The slot and the sequence number of the next checkpoint.
    #[inline(never)]
    fn next_place(&mut self) -> Result<(bool, u32)> {
        Ok(self.newest()?.map_or((false, 1), |newest| (!newest.second, newest.sequence.wrapping_add(1))))
    }

    #[inline(never)]
    fn read_back(&mut self, second: bool, sequence: u32) -> Result<()> {
        require(self.inspect(second)?.is_some_and(|saved| saved.sequence == sequence), Error::Io)
    }

    /// Erases both checkpoints, the older one first. It works on flash that can no longer be read.
    pub fn clear(&mut self) -> Result<()> {
        let newest = self.newest().ok().flatten().is_some_and(|newest| newest.second);
        [!newest, newest]
            .into_iter()
            .try_for_each(|second| replace(self.medium, &self.geometry, second, HEADER_BYTES, &|_| Ok(())))
    }

    pub(super) fn slot(&mut self, second: bool) -> Slot<'_> {
        Slot::new(self.medium, self.geometry, second)
    }

    /// A slot that cannot be read is an error, and not an empty one: it may hold the newest checkpoint.
    #[inline(never)]
    fn inspect(&mut self, second: bool) -> Result<Option<Saved>> {
        match Saved::read(&mut self.slot(second), second) {
            Err(Error::Io) => Err(Error::Io),
            outcome => Ok(outcome.ok()),
        }
    }

    #[inline(never)]
    pub(super) fn newest(&mut self) -> Result<Option<Saved>> {
        Ok(match (self.inspect(false)?, self.inspect(true)?) {
            (Some(first), Some(second)) if second.sequence.wrapping_sub(first.sequence) as i32 > 0 => {
                Some(second)
            }
            (first, second) => first.or(second),
        })
    }
}

/// Readies a graph to be saved or restored.
#[inline(never)]
pub(super) fn ready(graph: &mut Graph) -> Result<()> {
    lasting::settle(graph)?;
    require(graph.is_planned(), Error::NotPlanned).or_else(|error| graph.fail(error, NO_ID))?;
    check_names(graph, |graph, id| graph.slot(id).is_written_leaf())
}

pub(super) fn too_small<T>(graph: &mut Graph, subject: &'static str, needed: usize) -> Result<T> {
    if let Some(failure) = graph.note(Error::BufferTooSmall, NO_ID) {
        (failure.subject, failure.figure) = (subject, needed);
    }
    Err(Error::BufferTooSmall)
}
