//! Saving checkpoints in a region of NOR flash.

use super::model::save_tensors::write_tensor;
use super::wire::frame;
use super::wire::frame::{checkpoint_field, feature, field};
use super::wire::sink::Sink;
use crate::error::{Error, Result, require};
use crate::graph::Id;
use crate::graph::node::NO_ID;
use crate::{Graph, Sharing};
use checkpointed::Checkpointed;
use core::ops::Range;
use embedded_storage::nor_flash::NorFlash;
use flash::{Flash, Geometry, Medium};

#[allow(unsafe_code)]
mod checkpointed;
mod cursor;
#[allow(unsafe_code)]
mod finite;
pub(crate) mod flash;
#[allow(unsafe_code)]
pub(crate) mod identity;
mod placement;
mod random;
#[allow(unsafe_code)]
mod restore;
pub(super) mod restore_by_name;
mod ring;
mod stored;
#[cfg(test)]
#[allow(unsafe_code)]
mod tests;

/// A region of NOR flash that holds what a graph has learned. Saves go round the whole region, and pass over
/// worn blocks. A power cut at any moment leaves the checkpoint before, or the new one.
///
/// ```
/// # use baretensor::{Error, Graph, format::Checkpoints};
/// # use embedded_storage::nor_flash::NorFlash;
/// fn train(graph: &mut Graph, flash: &mut impl NorFlash) -> Result<(), Error> {
///     let mut checkpoints = Checkpoints::new(flash, 0..0x2_0000)?;
///     let mut epoch = [0];
///     match checkpoints.restore(graph, &mut epoch) {
///         Ok(_) | Err(Error::NoCheckpoint | Error::WrongModel) => {}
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
    flash: Flash<'f>,
}

impl core::fmt::Debug for Checkpoints<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.debug_struct("Checkpoints").field("geometry", &self.flash.geometry).finish_non_exhaustive()
    }
}

/// Writes the fields of a checkpoint. Its size does not depend on `sequence` or `identity`.
fn write_checkpoint(
    sink: &mut Sink,
    model: &impl Checkpointed,
    sequence: u32,
    identity: u64,
    note: &dyn Fn(&mut Sink),
) {
    write_head(sink, model, sequence, identity, note);
    model.ids().for_each(|id| write_persistent(sink, model, id));
}

#[inline(never)]
fn write_persistent(sink: &mut Sink, model: &impl Checkpointed, id: Id) {
    write_tensor(sink, model.name(id), &model.tensor(id), &model.roles(id));
}

#[inline(never)]
fn write_head(
    sink: &mut Sink,
    model: &impl Checkpointed,
    sequence: u32,
    identity: u64,
    note: &dyn Fn(&mut Sink),
) {
    use checkpoint_field::*;
    frame::write_features(sink, feature::OPTIMIZER_STATE);
    sink.message(field::CHECKPOINT, &|sink| {
        sink.fixed32(SEQUENCE, sequence);
        sink.fixed32(LEARNING_RATE, model.learning_rate().to_bits());
        sink.packed(NOTE, note);
        sink.fixed64(IDENTITY, identity);
    });
    model.counters().write(sink);
}

impl<'f> Checkpoints<'f> {
    /// Uses `region`, which starts and ends on erase blocks and has at least two. It reads nothing yet.
    /// The flash may read up to 64 bytes at a time, and program up to 512, in powers of two.
    pub fn new<F: NorFlash>(flash: &'f mut F, region: Range<u32>) -> Result<Self> {
        require(region.end as usize <= flash.capacity(), Error::Argument)?;
        let geometry = Geometry::new(region, F::READ_SIZE, F::WRITE_SIZE, F::ERASE_SIZE)?;
        Ok(Self::over(flash, geometry))
    }

    pub(crate) fn over(medium: &'f mut dyn Medium, geometry: Geometry) -> Self {
        Self { flash: Flash::new(medium, geometry) }
    }

    /// The size of every checkpoint of `graph` with a note this long. Half of the region's erase blocks
    /// must hold it.
    pub fn slot_bytes(graph: &Graph<impl Sharing>, note_bytes: usize) -> Result<usize> {
        graph.read(|raw| Self::size_for(raw, note_bytes))
    }

    /// As `slot_bytes`, for a graph or a program.
    #[inline(never)]
    pub(crate) fn size_for(model: &impl Checkpointed, note_bytes: usize) -> Result<usize> {
        model.status()?;
        frame::file_size(&|sink| write_checkpoint(sink, model, 0, 0, &|sink| sink.count(note_bytes)))
    }

    /// Saves the parameters, the states, the optimiser's state and learning rate, and `note`: the program's
    /// own place in its training. Each parameter and state needs a name of its own. The data goes straight
    /// to flash, and is read back.
    ///
    /// [`Error::NotFinite`] means that a parameter or the optimiser's state is not finite, or that a state holds
    /// NaN. [`Error::Io`] means that no place in the region took the checkpoint. Any failure leaves the
    /// checkpoint before intact.
    #[inline(always)]
    pub fn save(&mut self, graph: &mut Graph<impl Sharing>, note: &[u8]) -> Result<()> {
        self.save_from(graph.raw_mut(), note)
    }

    /// As `save`, for a graph or a program.
    #[inline(always)]
    pub(crate) fn save_from(&mut self, model: &mut impl Checkpointed, note: &[u8]) -> Result<()> {
        let size = self.check_save(model, note.len())?;
        let identity = model.identity();
        let outcome = self.flash.append(size, &|flash, sequence, destination| {
            frame::write_file(&mut |bytes| destination(flash, bytes), size, &|sink| {
                write_checkpoint(sink, model, sequence, identity, &|sink| sink.put(note))
            })
        });
        outcome.or_else(|error| match error {
            Error::BufferTooSmall => too_small(model, "the room beside the newest checkpoint", size),
            _ => model.failed(error),
        })
    }

    /// Returns the checkpoint's size.
    #[inline(never)]
    fn check_save(&self, model: &mut impl Checkpointed, note_bytes: usize) -> Result<usize> {
        model.ready()?;
        let size = Self::size_for(model, note_bytes)?;
        if size > self.flash.geometry.limit() {
            return too_small(model, "half of the region", size);
        }
        finite::require_finite(model).map(|()| size)
    }

    /// Erases every checkpoint, the newest last, so that a failure never brings an older one back. On flash that
    /// can no longer be read, it erases every block.
    pub fn clear(&mut self) -> Result<()> {
        self.flash.clear()
    }
}

fn too_small<T>(model: &mut impl Checkpointed, subject: &'static str, needed: usize) -> Result<T> {
    if let Some(failure) = model.note(Error::BufferTooSmall, NO_ID) {
        (failure.subject, failure.figure) = (subject, needed);
    }
    Err(Error::BufferTooSmall)
}
