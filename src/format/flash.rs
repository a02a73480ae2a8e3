//! One slot of NOR flash, read and programmed through small buffers.

use super::sink::Output;
use super::wire::{BYTES, Entry, GROUP_START, LONGEST_HEAD};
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

/// Drivers that move whole words get a buffer that suits them.
#[repr(align(8))]
struct Words<const N: usize>([u8; N]);

/// Where the two slots lie.
#[derive(Clone, Copy)]
pub(crate) struct Geometry {
    start: u32,
    pub slot_bytes: usize,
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
        let slot_bytes = region.len() / erase_size.max(1) / 2 * erase_size;
        require(slot_bytes > 0, Error::BufferTooSmall)?;
        Ok(Self { start: region.start, slot_bytes, program_size, erase_size })
    }

    fn slot_start(&self, second: bool) -> u32 {
        self.start + if second { self.slot_bytes as u32 } else { 0 }
    }
}

/// Reads a slot. Offsets count from the slot's start.
pub(super) struct Slot<'m> {
    medium: &'m mut dyn Medium,
    start: u32,
    size: usize,
    window: Words<READ_BUFFER>,
    /// The offset of the bytes in `window`, if it holds any.
    window_at: Option<usize>,
}

impl<'m> Slot<'m> {
    pub fn new(medium: &'m mut dyn Medium, geometry: Geometry, second: bool) -> Self {
        Self {
            medium,
            size: geometry.slot_bytes,
            start: geometry.slot_start(second),
            window: Words([0; READ_BUFFER]),
            window_at: None,
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Hands a range to `output` in pieces.
    pub fn stream(&mut self, Range { start: mut at, end }: Range<usize>, output: Output) -> Result<()> {
        require(end <= self.size(), Error::Malformed)?;
        while at < end {
            let window_at = at - at % READ_BUFFER;
            if self.window_at.take() != Some(window_at) {
                let window = &mut self.window.0[..(self.size - window_at).min(READ_BUFFER)];
                require(self.medium.read(self.start + window_at as u32, window), Error::Io)?;
            }
            self.window_at = Some(window_at);
            let piece =
                self.window.0.get(at - window_at..(end - window_at).min(READ_BUFFER)).unwrap_or_default();
            output(piece)?;
            at = window_at + READ_BUFFER;
        }
        Ok(())
    }

    /// Copies a range to the start of `buffer`. One that does not fit is malformed.
    pub fn read<'b>(&mut self, range: Range<usize>, buffer: &'b mut [u8]) -> Result<&'b [u8]> {
        let filled = buffer.get_mut(..range.len()).ok_or(Error::Malformed)?;
        let mut rest = &mut *filled;
        self.stream(range, &mut |bytes| super::sink::append(&mut rest, bytes))?;
        Ok(filled)
    }

    /// Takes the next field off a message, and returns it with the range of its contents.
    pub fn next_field(
        &mut self,
        message: &mut Range<usize>,
    ) -> Result<Option<(Entry<'static>, Range<usize>)>> {
        if message.start >= message.end {
            return Ok(None);
        }
        let (mut buffer, end) = ([0; LONGEST_HEAD], message.end.min(message.start + LONGEST_HEAD));
        let mut head = self.read(message.start..end, &mut buffer)?;
        let entry = Entry::head(&mut head).map_err(|_| Error::Malformed)?;
        let (start, length) = (end - head.len(), if entry.wire == BYTES { entry.value } else { 0 });
        require(length <= (message.end - start) as u64 && entry.wire != GROUP_START, Error::Malformed)?;
        message.start = start + length as usize;
        Ok(Some((entry, start..message.start)))
    }
}

/// Erases the blocks of a slot that `size` bytes take, then programs what `produce` gives, in order and once
/// each.
#[inline(never)]
pub(super) fn replace(
    medium: &mut dyn Medium,
    geometry: &Geometry,
    second: bool,
    size: usize,
    produce: &dyn Fn(Output) -> Result<()>,
) -> Result<()> {
    let Geometry { program_size, erase_size, .. } = *geometry;
    let (mut at, mut erased) = (geometry.slot_start(second), 0);
    while erased < size {
        require(medium.erase(at + erased as u32, erase_size as u32), Error::Io)?;
        erased += erase_size;
    }
    let (mut buffer, page, mut used) = (Words([0xff; PROGRAM_BUFFER]), program_size.max(PAGE), 0);
    let mut flush = |bytes: Option<&[u8]>, at: u32| {
        require(bytes.is_some_and(|bytes| bytes.is_empty() || medium.program(at, bytes)), Error::Io)
    };
    produce(&mut |bytes| {
        for &byte in bytes {
            buffer.0[used % PROGRAM_BUFFER] = byte;
            used += 1;
            if (at as usize).wrapping_add(used) & (page - 1) == 0 {
                flush(buffer.0.get(..used), at)?;
                (at, used) = (at + used as u32, 0);
                buffer.0.fill(0xff);
            }
        }
        Ok(())
    })?;
    flush(buffer.0.get(..(used + program_size - 1) & !(program_size - 1)), at)
}
