//! Reading protobuf fields in place.

use crate::error::{Error, Result, require};
use micropb::{DecodeError, PbDecoder};

pub(crate) mod crc;
pub(crate) mod fnv;
pub(crate) mod frame;
pub(crate) mod sink;

pub(crate) const VARINT: u8 = 0;
pub(crate) const FIXED64: u8 = 1;
pub(crate) const BYTES: u8 = 2;
pub(crate) const GROUP_START: u8 = 3;
const GROUP_END: u8 = 4;
pub(crate) const FIXED32: u8 = 5;

/// The most bytes that a tag and a value or a length take.
pub(crate) const LONGEST_HEAD: usize = 20;

/// Takes a varint of one or two bytes, as nearly all in a model file are, without 64-bit arithmetic.
#[inline(always)]
fn short_varint(bytes: &[u8]) -> Option<(usize, &[u8])> {
    match *bytes {
        [low @ ..0x80, ref rest @ ..] => Some((low.into(), rest)),
        [low, high @ ..0x80, ref rest @ ..] => Some((usize::from(low & 0x7f) | usize::from(high) << 7, rest)),
        _ => None,
    }
}

#[inline(always)]
pub(crate) fn varint(bytes: &mut &[u8]) -> Result<u64> {
    let Some((value, rest)) = short_varint(bytes) else { return long_varint(bytes) };
    *bytes = rest;
    Ok(value as u64)
}

#[inline(never)]
fn long_varint(bytes: &mut &[u8]) -> Result<u64> {
    let mut decoder = PbDecoder::new(*bytes);
    let value = decoder.decode_varint64().map_err(|error| match error {
        DecodeError::UnexpectedEof => Error::Truncated,
        _ => Error::Malformed,
    })?;
    *bytes = decoder.into_reader();
    Ok(value)
}

pub(crate) fn take<'a>(bytes: &mut &'a [u8], count: u64) -> Result<&'a [u8]> {
    usize::try_from(count).ok().and_then(|count| bytes.split_off(..count)).ok_or(Error::Truncated)
}

pub(crate) fn narrow(value: u64) -> Result<u32> {
    u32::try_from(value).map_err(|_| Error::Malformed)
}

/// One field of a message. Its accessors fail if it has another wire type.
#[derive(Clone, Copy)]
pub(crate) struct RawField<'a> {
    pub number: u32,
    pub wire: u8,
    /// The value, or for `BYTES` the length.
    pub value: u64,
    contents: &'a [u8],
}

impl<'a> RawField<'a> {
    /// Reads a field up to its contents, if it has any.
    pub fn head(bytes: &mut &[u8]) -> Result<Self> {
        let tag = narrow(varint(bytes)?)?;
        let (number, wire) = (tag >> 3, tag as u8 & 7);
        require(number != 0, Error::Malformed)?;
        let value = match wire {
            VARINT | BYTES => varint(bytes)?,
            FIXED32 | FIXED64 => take(bytes, if wire == FIXED32 { 4 } else { 8 })?
                .iter()
                .rfold(0, |value, &byte| value << 8 | u64::from(byte)),
            GROUP_START | GROUP_END => 0,
            _ => return Err(Error::Malformed),
        };
        Ok(Self { number, wire, value, contents: &[] })
    }

    /// Reads a whole field if it is of the usual kind: a tag of one byte, then a short number or length. Opening
    /// a file passes each field several times, and this takes a fifth as long as `read`.
    #[inline(always)]
    pub fn read_short(bytes: &mut &'a [u8]) -> Option<Self> {
        let (&tag, rest) = bytes.split_first()?;
        let (number, wire) = (u32::from(tag >> 3), tag & 7);
        if !(1..16).contains(&number) || !matches!(wire, VARINT | BYTES) {
            return None;
        }
        let (value, rest) = short_varint(rest)?;
        let (contents, rest) = rest.split_at_checked(if wire == BYTES { value } else { 0 })?;
        *bytes = rest;
        Some(Self { number, wire, value: value as u64, contents })
    }

    /// Reads a whole field. A group comes back as one field with no contents.
    #[inline(never)]
    pub fn read(bytes: &mut &'a [u8]) -> Result<Self> {
        let (mut group, mut depth) = (None, 0usize);
        loop {
            let mut raw = Self::head(bytes)?;
            match raw.wire {
                BYTES => raw.contents = take(bytes, raw.value)?,
                GROUP_START => depth += 1,
                GROUP_END => depth = depth.checked_sub(1).ok_or(Error::Malformed)?,
                _ => {}
            }
            let first = *group.get_or_insert(raw.number);
            if depth == 0 {
                return require(first == raw.number, Error::Malformed).map(|()| raw);
            }
        }
    }

    pub fn scalar(&self, wire: u8) -> Result<u64> {
        require(self.wire == wire, Error::Malformed).map(|()| self.value)
    }

    pub fn uint32(&self) -> Result<u32> {
        narrow(self.scalar(VARINT)?)
    }

    pub fn flag(&self) -> Result<bool> {
        Ok(self.scalar(VARINT)? != 0)
    }

    pub fn fixed32(&self) -> Result<u32> {
        Ok(self.scalar(FIXED32)? as u32)
    }

    pub fn bytes(&self) -> Result<&'a [u8]> {
        self.scalar(BYTES).map(|_| self.contents)
    }

    /// Visits the values of a repeated field, packed or not.
    pub fn each_varint(&self, visit: &mut dyn FnMut(u64) -> Result<()>) -> Result<()> {
        if self.wire == VARINT {
            return visit(self.value);
        }
        let mut packed = self.bytes()?;
        while !packed.is_empty() {
            visit(varint(&mut packed)?)?;
        }
        Ok(())
    }
}

/// Visits the fields of a message that is read many times: it has at most `most` fields, and no groups.
pub(crate) fn each_of_few<'a>(
    mut message: &'a [u8],
    mut most: usize,
    visit: &mut dyn FnMut(&RawField<'a>) -> Result<()>,
) -> Result<()> {
    while !message.is_empty() {
        let raw = RawField::read_short(&mut message).map_or_else(|| RawField::read(&mut message), Ok);
        let raw = raw.as_ref().map_err(|&error| error)?;
        most = most.checked_sub(1).ok_or(Error::Overflow)?;
        require(raw.wire != GROUP_END, Error::Malformed)?;
        visit(raw)?;
    }
    Ok(())
}

/// The fields with one number, in a message that has been validated.
#[derive(Clone)]
pub(crate) struct Repeated<'a> {
    pub rest: &'a [u8],
    pub number: u32,
}

impl<'a> Repeated<'a> {
    /// The contents of the next field: a string or a message.
    #[inline(never)]
    pub fn next_bytes(&mut self) -> Option<&'a [u8]> {
        self.next()?.bytes().ok()
    }

    pub fn contents(mut self) -> impl Iterator<Item = &'a [u8]> + Clone {
        core::iter::from_fn(move || self.next_bytes())
    }
}

impl<'a> Iterator for Repeated<'a> {
    type Item = RawField<'a>;

    fn next(&mut self) -> Option<RawField<'a>> {
        // A copy whose address is never taken stays in registers.
        let mut rest = self.rest;
        while !rest.is_empty() {
            if let Some(raw) = RawField::read_short(&mut rest) {
                if raw.number != self.number {
                    continue;
                }
                self.rest = rest;
                return Some(raw);
            }
            self.rest = rest;
            let raw = RawField::read(&mut self.rest).ok()?;
            if raw.number == self.number {
                return Some(raw);
            }
            rest = self.rest;
        }
        self.rest = rest;
        None
    }
}
