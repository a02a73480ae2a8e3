//! The fields of a checkpoint, as a pass over flash meets them.

use super::checkpointed::{Checkpointed, Kind};
use super::cursor::Cursor;
use crate::error::{Error, Result, require};
use crate::format::model::persistent::Counters;
use crate::format::model::records::{MAX_NAME, MAX_TYPE_BYTES, checked_name, stored_layout, tensor_field};
use crate::format::wire::frame::{checkpoint_field, field};
use crate::format::wire::{FIXED64, VARINT, frame};
use crate::format::{TensorType, wire};
use crate::graph::Id;
use crate::runtime::persistent::ROLES;

/// All of a checkpoint but its tensors and its note.
#[derive(Default)]
pub(super) struct Summary {
    pub identity: Option<u64>,
    /// What checkpoints of release 0.1.0 have in place of an identity.
    pub fingerprint: Option<u64>,
    pub learning_rate: f32,
    pub note_bytes: usize,
    pub counters: Counters,
}

/// The fields of a tensor that have passed.
pub(super) struct Stored {
    kind: TensorType,
    pub data_bytes: usize,
    pub role_bytes: [usize; ROLES],
    name_bytes: u8,
    name: [u8; MAX_NAME],
}

/// Where in a tensor the cursor is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    /// At the start of this role's values.
    Role(usize),
    /// At the start of its own values.
    Data,
    /// Past its last field. It has been checked.
    End,
}

/// Hears of a part of a tensor, and of the offset at which that ends.
pub(super) type Visit<'v> = &'v mut dyn FnMut(&mut Cursor, &Stored, Part, usize) -> Result<()>;

impl Stored {
    pub fn name(&self) -> &[u8] {
        &self.name[..self.name_bytes.into()]
    }

    #[inline(never)]
    pub fn fits(&self, model: &impl Checkpointed, id: Id) -> bool {
        TensorType::of(&model.tensor(id).desc) == Ok(self.kind)
    }

    /// Whether it has all that a restore of this tensor needs. A frozen one takes no values, but must be named.
    #[inline(never)]
    pub fn is_whole_for(&self, model: &impl Checkpointed, id: Id) -> bool {
        let is_there = |(role, &bytes): (&Option<_>, _)| role.is_none() || bytes == self.data_bytes;
        model.roles(id).iter().zip(&self.role_bytes).all(is_there)
            && (model.kind(id) != Kind::Frozen || model.name(id) == self.name())
            && self.fits(model, id)
    }

    #[inline(never)]
    fn check(&self) -> Result<()> {
        checked_name(self.name())?;
        require(self.data_bytes == stored_layout(&self.kind)?.required_bytes(), Error::Malformed)
    }
}

impl Cursor<'_, '_> {
    /// Reads the fields before `end` into `summary`, and checks the features. Copies the note if it is as long
    /// as `note`.
    #[inline(never)]
    pub fn read_summary(
        &mut self,
        end: usize,
        summary: &mut Summary,
        note: &mut [u8],
        visit: Visit,
    ) -> Result<()> {
        *summary = Summary::default();
        self.each_field(end, |cursor, raw, end| match raw.number {
            field::FEATURES if raw.wire == VARINT => frame::read_feature(raw.value).map(drop),
            field::FEATURES => cursor.check_features(end),
            field::CHECKPOINT => cursor.read_checkpoint(end, summary, note),
            field::PROGRESS => cursor.read_counters(end, &mut summary.counters),
            field::TENSORS => cursor.read_tensor(end, visit),
            _ => Ok(()),
        })
    }

    /// Visits the tensors before `end`, and checks the features.
    #[inline(always)]
    pub fn read_tensors(&mut self, end: usize, visit: Visit) -> Result<()> {
        self.read_summary(end, &mut Summary::default(), &mut [], visit)
    }

    /// As `read_tensors`, with less stack, for a file that has been through that.
    #[inline(always)]
    pub fn read_tensors_again(&mut self, end: usize, visit: Visit) -> Result<()> {
        self.each_field(end, |cursor, raw, end| match raw.number {
            field::TENSORS => cursor.read_tensor(end, visit),
            _ => Ok(()),
        })
    }

    #[inline(never)]
    fn check_features(&mut self, end: usize) -> Result<()> {
        let mut buffer = [0; MAX_NAME];
        let mut packed = self.read(end, &mut buffer)?;
        while !packed.is_empty() {
            frame::read_feature(wire::varint(&mut packed)?)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn read_checkpoint(&mut self, end: usize, summary: &mut Summary, note: &mut [u8]) -> Result<()> {
        use checkpoint_field::*;
        self.each_field(end, |cursor, raw, end| {
            match raw.number {
                FINGERPRINT => summary.fingerprint = Some(raw.scalar(FIXED64)?),
                IDENTITY => summary.identity = Some(raw.scalar(FIXED64)?),
                LEARNING_RATE => summary.learning_rate = f32::from_bits(raw.fixed32()?),
                NOTE => {
                    summary.note_bytes = cursor.left(end);
                    if summary.note_bytes == note.len() {
                        cursor.read(end, note)?;
                    }
                }
                _ => {}
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn read_counters(&mut self, end: usize, counters: &mut Counters) -> Result<()> {
        self.each_field(end, |_, raw, _| counters.read(raw))
    }

    #[inline(never)]
    fn read_tensor(&mut self, end: usize, visit: Visit) -> Result<()> {
        use tensor_field::*;
        let kind = TensorType::default();
        let mut stored =
            Stored { kind, data_bytes: 0, role_bytes: [0; ROLES], name_bytes: 0, name: [0; MAX_NAME] };
        self.each_field(end, |cursor, raw, end| match raw.number {
            NAME => cursor
                .read(end, &mut stored.name)
                .map(|name| name.len())
                .map(|bytes| stored.name_bytes = bytes as u8),
            TYPE => cursor.read_type(end, &mut stored.kind),
            FIRST_ROLE..=LAST_ROLE => {
                let role = (raw.number - FIRST_ROLE) as usize;
                stored.role_bytes[role] = cursor.left(end);
                visit(cursor, &stored, Part::Role(role), end)
            }
            DATA => {
                stored.data_bytes = cursor.left(end);
                visit(cursor, &stored, Part::Data, end)
            }
            _ => Ok(()),
        })?;
        stored.check()?;
        visit(self, &stored, Part::End, end)
    }

    #[inline(never)]
    fn read_type(&mut self, end: usize, kind: &mut TensorType) -> Result<()> {
        kind.merge(self.read(end, &mut [0; MAX_TYPE_BYTES])?)
    }
}
