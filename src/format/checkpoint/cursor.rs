//! Reading a file in flash so that its CRC covers the very bytes that were used.

use super::flash::{ATTEMPTS, Flash, Geometry, Reader};
use crate::error::{Error, Result, require};
use crate::format::wire;
use crate::format::wire::crc::Crc;
use crate::format::wire::frame::{HEADER_BYTES, Header, TRAILER_BYTES, checkpoint_field, field};
use crate::format::wire::sink::{Output, append};
use crate::format::wire::{BYTES, GROUP_START, LONGEST_HEAD, RawField, frame};
use core::ops::Range;

/// What the start of a block says of the file there. It is only a claim until a pass has checked it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Head {
    pub block: usize,
    pub header: Header,
    pub sequence: u32,
}

impl Head {
    /// `start` is the first window of the block.
    #[inline(never)]
    pub fn parse(geometry: &Geometry, block: usize, start: &[u8]) -> Option<Self> {
        let header =
            Header::read(start, geometry.limit().min(geometry.offset(geometry.blocks - block))).ok()?;
        let fields = start.get(HEADER_BYTES..start.len().min(header.size))?;
        Some(Self { block, header, sequence: read_sequence(fields).unwrap_or(0) })
    }

    pub fn blocks(&self, geometry: &Geometry) -> Range<usize> {
        self.block..self.block + geometry.blocks_for(self.header.size)
    }
}

fn read_sequence(mut fields: &[u8]) -> Result<u32> {
    let mut find = |number| loop {
        let raw = RawField::head(&mut fields)?;
        if raw.number == number {
            return Ok(raw);
        } else if raw.wire == BYTES {
            wire::take(&mut fields, raw.value)?;
        }
    };
    find(field::CHECKPOINT).and_then(|_| find(checkpoint_field::SEQUENCE))?.fixed32()
}

/// One pass over a file. It only moves forward, and adds each byte that it hands out to its CRC.
pub(super) struct Cursor<'c, 'm> {
    flash: &'c mut Flash<'m>,
    reader: Reader,
    crc: Crc,
}

/// Reads the fields of a file, which end at the offset that it is given. It may stop at any of them.
pub(super) type Pass<'p> = &'p mut dyn FnMut(&mut Cursor, usize) -> Result<()>;

impl Flash<'_> {
    /// Runs `pass` until it has run on bytes with the right CRC, and gives that run's outcome. So `pass` must
    /// undo or overwrite whatever an earlier run did. `Checksum` means that the file is torn or damaged.
    pub fn read_file(&mut self, head: &Head, pass: Pass) -> Result<()> {
        let mut outcome = Err(Error::Checksum);
        for _ in 0..ATTEMPTS {
            if outcome == Err(Error::Checksum) {
                outcome = self.run(head, false, pass);
            }
        }
        outcome
    }

    /// For a pass whose effects cannot be undone: runs it once, on bytes that two reads agree on.
    pub fn read_file_once(&mut self, head: &Head, pass: Pass) -> Result<()> {
        self.run(head, true, pass)
    }

    #[inline(never)]
    fn run(&mut self, head: &Head, confirms: bool, pass: Pass) -> Result<()> {
        let (start, size) = (self.geometry.offset(head.block), head.header.size);
        let mut cursor = Cursor { flash: self, reader: Reader::new(start, size), crc: Crc::default() };
        cursor.reader.confirms = confirms;
        cursor.open(head)?;
        let end = start + size - TRAILER_BYTES;
        match pass(&mut cursor, end) {
            unread @ Err(Error::Io | Error::Checksum) => unread,
            outcome => cursor.close(end).and(outcome),
        }
    }
}

impl Cursor<'_, '_> {
    #[inline(never)]
    fn open(&mut self, head: &Head) -> Result<()> {
        let start = self.reader.peek(self.flash)?;
        require(Head::parse(&self.flash.geometry, head.block, start) == Some(*head), Error::Checksum)?;
        self.skip_to(self.offset() + HEADER_BYTES)
    }

    #[inline(never)]
    fn close(&mut self, end: usize) -> Result<()> {
        self.skip_to(end)?;
        let (mut crc, mut trailer) = (self.crc, [0; TRAILER_BYTES]);
        self.read(end + TRAILER_BYTES, &mut trailer)?;
        crc.update(&trailer[..1]);
        frame::check_trailer(&trailer, crc.0)
    }

    fn offset(&self) -> usize {
        self.reader.offset()
    }

    /// How many bytes there are before `end`.
    pub fn left(&self, end: usize) -> usize {
        end.saturating_sub(self.offset())
    }

    /// Hands the bytes before `end` to `output` in pieces.
    #[inline(never)]
    pub fn stream(&mut self, end: usize, output: Output) -> Result<()> {
        while let left @ 1.. = self.left(end) {
            let piece = self.reader.take(self.flash, left)?;
            self.crc.update(piece);
            output(piece)?;
        }
        Ok(())
    }

    fn skip_to(&mut self, end: usize) -> Result<()> {
        self.stream(end, &mut |_| Ok(()))
    }

    /// Copies the bytes before `end` to the start of `buffer`. Too many are malformed.
    #[inline(never)]
    pub fn read<'b>(&mut self, end: usize, buffer: &'b mut [u8]) -> Result<&'b [u8]> {
        let filled = buffer.get_mut(..self.left(end)).ok_or(Error::Malformed)?;
        let mut rest = &mut *filled;
        self.stream(end, &mut |bytes| append(&mut rest, bytes))?;
        Ok(filled)
    }

    /// Visits each field before `end`, with the end of its contents. Skips what `visit` leaves of those.
    #[inline(always)]
    pub fn each_field(
        &mut self,
        end: usize,
        mut visit: impl FnMut(&mut Self, &RawField, usize) -> Result<()>,
    ) -> Result<()> {
        while self.left(end) != 0 {
            let raw = self.field_head(end);
            let raw = raw.as_ref().map_err(|&error| error)?;
            let contents_end = self.offset() + if raw.wire == BYTES { raw.value as usize } else { 0 };
            visit(self, raw, contents_end)?;
            self.skip_to(contents_end)?;
        }
        Ok(())
    }

    /// Takes a byte at a time, since a byte too many could not be put back.
    #[inline(never)]
    fn field_head(&mut self, end: usize) -> Result<RawField<'static>> {
        let mut bytes = [0; LONGEST_HEAD];
        for last in 0..self.left(end).min(LONGEST_HEAD) {
            self.read(self.offset() + 1, &mut bytes[last..])?;
            match RawField::head(&mut &bytes[..=last]) {
                Err(Error::Truncated) => {}
                Ok(raw) if raw.wire == BYTES && raw.value > self.left(end) as u64 => break,
                Ok(raw) if raw.wire != GROUP_START => return Ok(raw),
                _ => break,
            }
        }
        Err(Error::Malformed)
    }
}
