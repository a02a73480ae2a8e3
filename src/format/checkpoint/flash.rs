//! A region of NOR flash that can fail. Offsets and block numbers count from the region's start.

use crate::error::{Error, Result, require};
use core::ops::Range;
use embedded_storage::nor_flash::NorFlash;

/// NOR flash as Rust or C drives it. Each call returns whether it succeeded.
pub(crate) trait Medium {
    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> bool;

    fn program(&mut self, offset: u32, bytes: &[u8]) -> bool;

    fn erase(&mut self, offset: u32, bytes: u32) -> bool;
}

impl<F: NorFlash> Medium for F {
    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> bool {
        F::read(self, offset, bytes).is_ok()
    }

    fn program(&mut self, offset: u32, bytes: &[u8]) -> bool {
        self.write(offset, bytes).is_ok()
    }

    fn erase(&mut self, offset: u32, bytes: u32) -> bool {
        F::erase(self, offset, offset + bytes).is_ok()
    }
}

const READ_BUFFER: usize = 64;
const PROGRAM_BUFFER: usize = 512;
/// Serial flash programs within one page of this size at a time.
const PAGE: usize = 256;
/// How often something is read before its fault counts as permanent.
pub(super) const ATTEMPTS: usize = 3;

/// Drivers that move whole words get a buffer that suits them.
#[repr(align(8))]
struct Words<const N: usize>([u8; N]);

/// Where the region lies, and the units that its flash works in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    start: u32,
    pub(super) blocks: usize,
    read_size: usize,
    program_size: usize,
    erase_size: usize,
}

impl Geometry {
    pub fn new(region: Range<u32>, read_size: usize, program_size: usize, erase_size: usize) -> Result<Self> {
        let divides = |unit: usize, buffer: usize| {
            unit.is_power_of_two() && unit <= buffer && erase_size.is_multiple_of(unit) && erase_size > 0
        };
        require(divides(read_size, READ_BUFFER) && divides(program_size, PROGRAM_BUFFER), Error::Argument)?;
        let is_aligned = |offset: u32| (offset as usize).is_multiple_of(erase_size);
        require(is_aligned(region.start) && is_aligned(region.end), Error::Misaligned)?;
        let blocks = region.len() / erase_size.max(1);
        require(blocks >= 2, Error::BufferTooSmall)?;
        Ok(Self { start: region.start, blocks, read_size, program_size, erase_size })
    }

    pub(super) fn offset(&self, block: usize) -> usize {
        block * self.erase_size
    }

    pub(super) fn block_at(&self, offset: usize) -> usize {
        offset / self.erase_size.max(1)
    }

    /// How many blocks a file of this size takes.
    pub(super) fn blocks_for(&self, size: usize) -> usize {
        size.div_ceil(self.erase_size.max(1))
    }

    /// The size of the largest checkpoint: half the blocks.
    pub(super) fn limit(&self) -> usize {
        self.offset(self.blocks / 2)
    }

    fn address(&self, offset: usize) -> u32 {
        self.start + offset as u32
    }
}

pub(super) struct Flash<'m> {
    medium: &'m mut dyn Medium,
    pub geometry: Geometry,
    /// The block that answered the latest probe.
    answering: usize,
}

impl<'m> Flash<'m> {
    pub fn new(medium: &'m mut dyn Medium, geometry: Geometry) -> Self {
        Self { medium, geometry, answering: 0 }
    }

    pub fn erase(&mut self, block: usize) -> bool {
        self.medium.erase(self.geometry.address(self.geometry.offset(block)), self.geometry.erase_size as u32)
    }

    /// Fills `bytes`, which is whole read units. A word that stays unreadable while other flash reads is torn,
    /// and gives `Checksum` as any other damage does. `Io` means that nothing can be read.
    fn read(&mut self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        for _ in 0..ATTEMPTS {
            if self.medium.read(self.geometry.address(offset), bytes) {
                return Ok(());
            }
            require(self.probe(bytes), Error::Io)?;
        }
        Err(Error::Checksum)
    }

    /// Whether the first or the last word of any block can be read.
    fn probe(&mut self, scratch: &mut [u8]) -> bool {
        let geometry = &self.geometry;
        let word = scratch.get_mut(..geometry.read_size).unwrap_or_default();
        for _ in 0..geometry.blocks {
            let start = geometry.offset(self.answering);
            let ends = [start, start + geometry.erase_size - word.len()];
            if ends.iter().any(|&offset| self.medium.read(geometry.address(offset), word)) {
                return true;
            }
            self.answering = if self.answering + 1 == geometry.blocks { 0 } else { self.answering + 1 };
        }
        false
    }
}

/// Reads a span of flash once, from first byte to last, and no word beyond it.
pub(super) struct Reader {
    /// The offsets that have not been in the window yet.
    rest: Range<usize>,
    /// The part of the window that has not been taken.
    fresh: Range<u8>,
    /// Reads each window until two reads in a row agree.
    pub confirms: bool,
    window: Words<READ_BUFFER>,
}

impl Reader {
    /// The span starts on a block, and ends inside the region.
    pub fn new(start: usize, size: usize) -> Self {
        Self { rest: start..start + size, fresh: 0..0, confirms: false, window: Words([0; READ_BUFFER]) }
    }

    /// The offset of the next byte.
    pub fn offset(&self) -> usize {
        self.rest.start - self.fresh.len()
    }

    /// The next bytes, at least one, without taking them.
    #[inline(never)]
    pub fn peek(&mut self, flash: &mut Flash) -> Result<&[u8]> {
        if self.fresh.is_empty() {
            let (count, unit) = (self.rest.len().min(READ_BUFFER), flash.geometry.read_size);
            require(count != 0, Error::Malformed)?;
            let window = self.window.0.get_mut(..(count + unit - 1) & !(unit - 1)).unwrap_or_default();
            flash.read(self.rest.start, window)?;
            if self.confirms {
                confirm(flash, self.rest.start, window)?;
            }
            (self.rest.start, self.fresh) = (self.rest.start + count, 0..count as u8);
        }
        Ok(self.window.0.get(self.fresh.start.into()..self.fresh.end.into()).unwrap_or_default())
    }

    /// Takes from 1 to `most` bytes.
    pub fn take(&mut self, flash: &mut Flash, most: usize) -> Result<&[u8]> {
        let count = self.peek(flash)?.len().min(most);
        let start = usize::from(self.fresh.start);
        self.fresh.start += count as u8;
        Ok(self.window.0.get(start..start + count).unwrap_or_default())
    }
}

/// Reads `window` again until it comes back the same.
#[inline(never)]
fn confirm(flash: &mut Flash, offset: usize, window: &mut [u8]) -> Result<()> {
    for _ in 0..ATTEMPTS {
        let before = crate::format::wire::crc::Crc::of(window);
        flash.read(offset, window)?;
        if crate::format::wire::crc::Crc::of(window) == before {
            return Ok(());
        }
    }
    Err(Error::Checksum)
}

/// Programs erased flash a page at a time, in order and each byte once.
pub(super) struct Programmer {
    /// Where the buffer's bytes go. After a failure, that is the page that failed.
    pub offset: usize,
    used: usize,
    buffer: Words<PROGRAM_BUFFER>,
}

impl Programmer {
    #[inline(always)]
    pub fn new(offset: usize) -> Self {
        Self { offset, used: 0, buffer: Words([0; PROGRAM_BUFFER]) }
    }

    pub fn put(&mut self, flash: &mut Flash, bytes: &[u8]) -> Result<()> {
        let page = flash.geometry.program_size.max(PAGE);
        for &byte in bytes {
            self.buffer.0[self.used % PROGRAM_BUFFER] = byte;
            self.used += 1;
            if (flash.geometry.address(self.offset) as usize).wrapping_add(self.used) & (page - 1) == 0 {
                self.flush(flash)?;
            }
        }
        Ok(())
    }

    /// Programs what the buffer holds, padded to whole words.
    #[inline(never)]
    pub fn flush(&mut self, flash: &mut Flash) -> Result<()> {
        let unit = flash.geometry.program_size;
        let words = self.buffer.0.get_mut(..(self.used + unit - 1) & !(unit - 1)).unwrap_or_default();
        words.iter_mut().skip(self.used).for_each(|byte| *byte = 0xff);
        require(
            words.is_empty() || flash.medium.program(flash.geometry.address(self.offset), words),
            Error::Io,
        )?;
        (self.offset, self.used) = (self.offset + words.len(), 0);
        Ok(())
    }
}
