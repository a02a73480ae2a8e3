//! Writing protobuf fields as a stream, in the canonical form: in order, packed, and without defaults.

use super::{BYTES, FIXED32, FIXED64, VARINT};
use crate::error::{Error, Result};
use core::convert::Infallible;
use micropb::{PbEncoder, PbWrite};

/// Takes the next bytes of a stream.
pub(crate) type Output<'o> = &'o mut dyn FnMut(&[u8]) -> Result<()>;
/// Writes the fields of a message. It runs more than once, and must write the same number of bytes each time.
pub(crate) type Body<'b> = &'b dyn Fn(&mut Sink);

/// Writes bytes, or only counts them. After the output's first error it only counts.
pub(crate) struct Sink<'o> {
    output: Option<Output<'o>>,
    pub position: usize,
    pub status: Result<()>,
}

impl PbWrite for Sink<'_> {
    type Error = Infallible;

    fn pb_write(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        self.put(bytes);
        Ok(())
    }
}

impl<'o> Sink<'o> {
    /// Runs `body` on a stream that starts at `position`, and returns where it ends.
    pub fn run(output: Option<Output<'o>>, position: usize, body: Body) -> Result<usize> {
        let mut sink = Self { output, position, status: Ok(()) };
        body(&mut sink);
        sink.status.map(|()| sink.position)
    }

    pub fn size_of(body: Body) -> usize {
        Sink::run(None, 0, body).unwrap_or(0)
    }

    /// Writes all of `body` to the start of `buffer`, or nothing.
    pub fn fill(buffer: &mut [u8], body: Body) -> Result<usize> {
        let mut rest = buffer.get_mut(..Sink::size_of(body)).ok_or(Error::BufferTooSmall)?;
        Sink::run(Some(&mut |bytes| append(&mut rest, bytes)), 0, body)
    }

    pub fn only_counts(&self) -> bool {
        self.output.is_none()
    }

    pub fn put(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        if let Some(output) = &mut self.output
            && !bytes.is_empty()
            && let Err(error) = output(bytes)
        {
            (self.output, self.status) = (None, Err(error));
        }
    }

    pub fn count(&mut self, bytes: usize) {
        self.position = self.position.saturating_add(bytes);
    }

    #[inline(never)]
    pub fn varint(&mut self, value: u64) {
        let Ok(()) = PbEncoder::new(self).encode_varint64(value);
    }

    pub fn zigzag(&mut self, value: i32) {
        self.varint(((value << 1 ^ value >> 31) as u32).into());
    }

    pub fn tag(&mut self, number: u32, wire: u8) {
        self.varint((number << 3 | u32::from(wire)).into());
    }

    /// Leaves out 0.
    pub fn uint32(&mut self, number: u32, value: u32) {
        if value != 0 {
            self.tag(number, VARINT);
            self.varint(value.into());
        }
    }

    pub fn fixed32(&mut self, number: u32, value: u32) {
        self.tag(number, FIXED32);
        self.put(&value.to_le_bytes());
    }

    pub fn fixed64(&mut self, number: u32, value: u64) {
        self.tag(number, FIXED64);
        self.put(&value.to_le_bytes());
    }

    /// Starts a field whose `length` bytes follow.
    pub fn open(&mut self, number: u32, length: usize) {
        self.tag(number, BYTES);
        self.varint(length as u64);
    }

    /// Leaves out an empty string.
    pub fn bytes(&mut self, number: u32, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.open(number, bytes.len());
            self.put(bytes);
        }
    }

    /// Leaves out an empty list.
    pub fn packed(&mut self, number: u32, body: Body) {
        if Sink::size_of(body) != 0 {
            self.message(number, body);
        }
    }

    pub fn message(&mut self, number: u32, body: Body) {
        let length = Sink::size_of(body);
        self.open(number, length);
        if self.only_counts() { self.count(length) } else { body(self) }
    }
}

/// Copies `bytes` to the start of `rest`, and moves `rest` past them.
pub(crate) fn append(rest: &mut &mut [u8], bytes: &[u8]) -> Result<()> {
    rest.split_off_mut(..bytes.len()).ok_or(Error::BufferTooSmall)?.copy_from_slice(bytes);
    Ok(())
}
