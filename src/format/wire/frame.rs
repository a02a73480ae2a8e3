//! What every version of the file has: a header with the magic number, version and size, and a CRC at the end.

use super::crc::Crc;
use super::sink::{Body, Output, Sink};
use super::{FIXED32, RawField};
use crate::error::{Error, Result, require};

/// The alignment that a model file needs in memory, and that its tensors' data then has.
pub const TENSOR_MODEL_ALIGN: usize = 16;
/// The alignment that a model file needs in memory, and that its tensors' data then has.
pub const MODEL_ALIGN: usize = TENSOR_MODEL_ALIGN;

pub(crate) const HEADER_BYTES: usize = 19;
/// The CRC's tag, and the CRC.
pub(crate) const TRAILER_BYTES: usize = 5;
pub(crate) const VERSION: u32 = 1;
/// Field 1, as a fixed64.
const MAGIC: &[u8] = b"\x09BARETENS";

/// The fields of `Model`.
pub(crate) mod field {
    pub const VERSION: u32 = 2;
    pub const SIZE: u32 = 3;
    pub const FEATURES: u32 = 4;
    pub const CHECKPOINT: u32 = 5;
    pub const PROGRESS: u32 = 6;
    pub const BATCH: u32 = 7;
    pub const NODES: u32 = 8;
    pub const TENSORS: u32 = 9;
    pub const CRC: u32 = 15;
}

/// The fields of `Checkpoint`.
pub(crate) mod checkpoint_field {
    pub const SEQUENCE: u32 = 1;
    pub const FINGERPRINT: u32 = 2;
    pub const LEARNING_RATE: u32 = 3;
    pub const NOTE: u32 = 4;
    pub const IDENTITY: u32 = 5;
}

/// What a reader must know, as bits: feature `n` is `1 << n`.
pub(crate) mod feature {
    pub const GRAPH: u32 = 1 << 1;
    pub const OPTIMIZER_STATE: u32 = 1 << 2;
}

pub(crate) fn read_feature(number: u64) -> Result<u32> {
    require(matches!(number, 1 | 2), Error::NewerFormat).map(|()| 1 << number as u32)
}

pub(crate) fn write_features(sink: &mut Sink, features: u32) {
    sink.packed(field::FEATURES, &|sink| {
        (1..u32::BITS)
            .filter(|number| features >> number & 1 != 0)
            .for_each(|number| sink.varint(number.into()));
    });
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Header {
    version: u32,
    pub size: usize,
}

impl Header {
    /// Reads the start of a file that must end within `room` bytes.
    pub fn read(bytes: &[u8], room: usize) -> Result<Self> {
        require(cfg!(target_endian = "little"), Error::FeatureOff)?;
        require(bytes.iter().zip(MAGIC).all(|(byte, magic)| byte == magic), Error::NotAModel)?;
        let mut rest = bytes.get(MAGIC.len()..HEADER_BYTES).ok_or(Error::Truncated)?;
        let mut word = |number| {
            let raw = RawField::head(&mut rest).ok().filter(|raw| raw.number == number);
            raw.ok_or(Error::Malformed)?.fixed32()
        };
        let (version, size) = (word(field::VERSION)?, word(field::SIZE)? as usize);
        require((HEADER_BYTES + TRAILER_BYTES..=i32::MAX as usize).contains(&size), Error::Malformed)?;
        require(size <= room, Error::Truncated)?;
        Ok(Self { version, size })
    }

    /// Call it once the CRC has passed, so that damage is not taken for a newer version.
    pub fn check_version(&self) -> Result<()> {
        require(self.version <= VERSION, Error::NewerFormat)?;
        require(self.version != 0, Error::Malformed)
    }
}

/// Checks a file's last bytes against the CRC of all that comes before its last four.
pub(crate) fn check_trailer(mut trailer: &[u8], crc: u32) -> Result<()> {
    let matches = |raw: RawField| raw.number == field::CRC && raw.fixed32() == Ok(crc);
    require(RawField::head(&mut trailer).is_ok_and(matches), Error::Checksum)
}

/// The size of the file whose fields `body` writes.
pub(crate) fn file_size(body: Body) -> Result<usize> {
    require(cfg!(target_endian = "little"), Error::FeatureOff)?;
    let size = Sink::run(None, HEADER_BYTES, body)?.saturating_add(TRAILER_BYTES);
    require(size <= i32::MAX as usize, Error::Overflow).map(|()| size)
}

/// Writes the file whose fields `body` writes, given its `file_size`.
pub(crate) fn write_file(output: Output, size: usize, body: Body) -> Result<()> {
    let mut crc = Crc::default();
    let mut checked = |bytes: &[u8]| {
        crc.update(bytes);
        output(bytes)
    };
    Sink::run(Some(&mut checked), 0, &|sink| {
        sink.put(MAGIC);
        sink.fixed32(field::VERSION, VERSION);
        sink.fixed32(field::SIZE, size as u32);
        body(sink);
        sink.tag(field::CRC, FIXED32);
    })?;
    output(&crc.0.to_le_bytes())
}
