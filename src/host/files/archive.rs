//! Zip archives, of 32 or 64 bits, whose entries are stored or deflated.

use super::{MOST_TENSORS, Source, check_growth};
use crate::Error;
use crate::host::FileError;
use crate::host::error::{Result, malformed, too_large};
use core::ops::Range;
use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive};
use std::boxed::Box;
use std::io::{self, Read, SeekFrom};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

pub(super) struct Member {
    pub name: String,
    /// From its header to the end of its data.
    place: Range<u64>,
    data_start: u64,
    /// Unpacked, as the directory claims.
    size: u64,
    crc: u32,
    is_deflated: bool,
}

pub(super) struct Archive<'s> {
    source: &'s mut dyn Source,
    /// In the directory's order. They lie apart, within the file, and their claims are within the limit.
    pub members: Vec<Member>,
}

fn damaged(error: rawzip::Error) -> FileError {
    match error.kind() {
        rawzip::ErrorKind::MissingEndOfCentralDirectory => FileError::new(
            Error::Truncated,
            "this zip archive, as torch.save and numpy.savez write, has no directory at its end, so it is cut short",
        ),
        _ => malformed(format!("the zip archive is damaged: {error}")),
    }
}

impl<'s> Archive<'s> {
    pub fn open(source: &'s mut dyn Source, file_bytes: u64) -> Result<Self> {
        let members = list(source)?;
        let mut places: Vec<&Member> = members.iter().collect();
        places.sort_by_key(|member| member.place.start);
        if let Some([first, second]) = places.array_windows().find(|[a, b]| a.place.end > b.place.start) {
            return Err(malformed(format!("the entries {:?} and {:?} overlap", first.name, second.name)));
        }
        if let Some(last) = places.last().filter(|last| last.place.end > file_bytes) {
            let cause = format!("the entry {:?} goes past the end of the file", last.name);
            return Err(FileError::new(Error::Truncated, cause));
        }
        let unpacked = members.iter().map(|member| u128::from(member.size)).sum();
        check_growth("unpacked, its entries", unpacked, file_bytes, "save it without compression")?;
        Ok(Self { source, members })
    }

    /// Lends `read` a member's bytes and the count that it claims. Then checks that count, and the CRC.
    pub fn unpack<T>(
        &mut self,
        index: usize,
        read: impl FnOnce(&mut dyn Read, u64) -> Result<T>,
    ) -> Result<T> {
        let member = &self.members[index];
        self.source.seek(SeekFrom::Start(member.data_start))?;
        let packed = self.source.take(member.place.end - member.data_start);
        let unpacked: Box<dyn Read> =
            if member.is_deflated { Box::new(DeflateDecoder::new(packed)) } else { Box::new(packed) };
        let mut checked = CrcReader::new(unpacked.take(member.size + 1));
        let outcome = read(&mut checked, member.size);
        // Damage is the better account of any other failure, so it is looked for either way.
        let is_whole = io::copy(&mut checked, &mut io::sink()).is_ok() && checked.get_ref().limit() == 1;
        // PyTorch can be told to write 0 for every CRC.
        if !is_whole || ![0, checked.crc().sum()].contains(&member.crc) {
            let cause = format!("the entry {:?} is damaged: its size or its CRC is wrong", member.name);
            return Err(FileError::new(Error::Checksum, cause));
        }
        outcome
    }
}

fn list(source: &mut dyn Source) -> Result<Vec<Member>> {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_seekable(source, &mut buffer).map_err(damaged)?;
    let (mut records, mut members) = (archive.entries(&mut buffer), Vec::new());
    while let Some(record) = records.next_entry().map_err(damaged)? {
        if members.len() == MOST_TENSORS {
            return Err(too_large(format!("the archive has more than the limit of {MOST_TENSORS} entries")));
        }
        let name = String::from_utf8_lossy(record.file_path().as_bytes()).into_owned();
        let method = record.compression_method();
        if record.flags().is_encrypted()
            || ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&method)
        {
            return Err(malformed(format!(
                "the entry {name:?} is encrypted, or packed by a method other than deflate; pack it again without"
            )));
        }
        let (data_start, end) =
            archive.get_entry(record.wayfinder()).map_err(damaged)?.compressed_data_range();
        members.push(Member {
            name,
            place: record.local_header_offset()..end,
            data_start,
            size: record.uncompressed_size_hint(),
            crc: record.crc32(),
            is_deflated: method == CompressionMethod::DEFLATE,
        });
    }
    Ok(members)
}
