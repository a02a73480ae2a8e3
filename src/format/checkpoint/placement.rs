//! Where in the ring the next checkpoint goes, and putting it there. The newest is never touched.

use super::cursor::Head;
use super::flash::{ATTEMPTS, Flash, Programmer, Reader};
use crate::error::{Error, Result, require};
use crate::tensor::ranges_meet;
use core::ops::Range;

/// Takes the next bytes of a file. It passes the flash on, since the file may be coming from there.
pub(super) type Destination<'d> = &'d mut dyn FnMut(&mut Flash, &[u8]) -> Result<()>;
/// Gives the bytes of a file that has this sequence number, the same each time.
pub(super) type Source<'s> = &'s dyn Fn(&mut Flash, u32, Destination) -> Result<()>;

/// A file that needs a place.
struct Job<'j> {
    source: Source<'j>,
    size: usize,
    /// The number of the latest attempt. Each takes a new one, since one that fails may leave a valid file.
    sequence: u32,
    /// The block of a torn file, if that is what has the number. An attempt that erases it can take the number over.
    torn: Option<usize>,
    /// The blocks of the newest checkpoint.
    kept: Range<usize>,
    /// How many blocks must be left on one side of the file, for the save after it.
    room: usize,
}

impl Flash<'_> {
    /// Adds a checkpoint of `size` bytes, which is within the limit.
    #[inline(always)]
    pub fn append(&mut self, size: usize, source: Source) -> Result<()> {
        let room = self.geometry.blocks_for(size);
        let mut job = Job { source, size, sequence: 0, torn: None, kept: 0..0, room };
        let first = self.make_room(&mut job)?;
        self.place(&mut job, first).map(drop)
    }

    /// Finds the newest checkpoint, moves it if it is in the way, and returns the first block to try.
    #[inline(never)]
    fn make_room(&mut self, job: &mut Job) -> Result<usize> {
        let (survey, blocks, length) = (self.survey()?, self.geometry.blocks, job.room.max(1));
        job.sequence = survey.torn.or(survey.newest).map_or(0, |latest| latest.sequence);
        job.torn = survey.torn.map(|torn| torn.block);
        let Some(newest) = &survey.newest else { return Ok(0) };
        job.kept = newest.blocks(&self.geometry);
        if !self.has_room_beside(&job.kept, length) {
            job.kept = self.move_aside(newest, length)?;
        }
        // Blocks that are left over at the end would never be used, so every other lap ends on them.
        let lap = newest.sequence as usize / (blocks / length).max(1);
        let ends_lap = (blocks - job.kept.end) / length == 1;
        Ok(if ends_lap && lap % 2 == 1 { blocks - length } else { job.kept.end })
    }

    fn has_room_beside(&self, span: &Range<usize>, room: usize) -> bool {
        span.start >= room || span.end + room <= self.geometry.blocks
    }

    /// Copies the newest checkpoint to an end of the region, or as near to one as works, and returns its blocks.
    #[inline(never)]
    fn move_aside(&mut self, newest: &Head, room: usize) -> Result<Range<usize>> {
        let (kept, size) = (newest.blocks(&self.geometry), newest.header.size);
        // Only a region that has shrunk leaves no room for the copy.
        require(self.has_room_beside(&kept, kept.len()), Error::BufferTooSmall)?;
        let source: Source = &|flash, _, destination| {
            let start = flash.geometry.offset(newest.block);
            let mut reader = Reader::new(start, size);
            reader.confirms = true;
            while reader.offset() < start + size {
                let piece = reader.take(flash, size)?;
                destination(flash, piece)?;
            }
            Ok(())
        };
        let first = if kept.start >= kept.len() { 0 } else { self.geometry.blocks - kept.len() };
        let block = self.place(&mut Job { source, size, sequence: 0, torn: None, kept, room }, first)?;
        let copy = Head { block, ..*newest };
        require(self.is_valid(&copy)?, Error::Io).map(|()| copy.blocks(&self.geometry))
    }

    /// Goes once round the ring from `first`, and returns the block at which the file is whole.
    #[inline(always)]
    fn place(&mut self, job: &mut Job, first: usize) -> Result<usize> {
        let (blocks, length, mut step) = (self.geometry.blocks, self.geometry.blocks_for(job.size), 0);
        while step < blocks {
            let block = (first + step) % blocks;
            let span = block..block + length;
            if span.end <= blocks && !ranges_meet(&span, &job.kept) && self.has_room_beside(&span, job.room) {
                let is_in_use = job.torn.take() != Some(block);
                job.sequence = job.sequence.wrapping_add(is_in_use.into());
                let failed =
                    match span.clone().find(|&block| !self.erase(block)).or_else(|| self.program(job, block))
                    {
                        None => self.read_back(job, block)?,
                        failed => failed,
                    };
                let Some(failed) = failed else { return Ok(block) };
                step += failed - block;
            }
            step += 1;
        }
        Err(Error::Io)
    }

    /// Returns the block that failed, if any.
    #[inline(never)]
    fn program(&mut self, job: &Job, block: usize) -> Option<usize> {
        let mut programmer = Programmer::new(self.geometry.offset(block));
        let outcome = (job.source)(self, job.sequence, &mut |flash, bytes| programmer.put(flash, bytes));
        outcome.and_then(|()| programmer.flush(self)).err().map(|_| self.geometry.block_at(programmer.offset))
    }

    /// Returns the first block that keeps differing from the file, if any.
    #[inline(never)]
    fn read_back(&mut self, job: &Job, block: usize) -> Result<Option<usize>> {
        let start = self.geometry.offset(block);
        let mut reached = start;
        for _ in 0..ATTEMPTS {
            let mut reader = Reader::new(start, job.size);
            let outcome = (job.source)(self, job.sequence, &mut |flash, mut expected| {
                while !expected.is_empty() {
                    reached = reached.max(reader.offset());
                    let piece = reader.take(flash, expected.len())?;
                    expected = expected.strip_prefix(piece).ok_or(Error::Checksum)?;
                }
                Ok(())
            });
            if outcome != Err(Error::Checksum) {
                return outcome.map(|()| None);
            }
        }
        Ok(Some(self.geometry.block_at(reached)))
    }
}
