//! A FlatBuffers table whose fields the verifier checks as they are read. Nothing is copied, so tables that share
//! their data cost no more than their own size.

use crate::Error;
use crate::host::FileError;
use crate::host::error::{Result, too_large};
use core::marker::PhantomData;
use flatbuffers::{InvalidFlatbuffer, Verifier, VerifierOptions, field_index_to_field_offset};
use std::format;
use std::vec::Vec;

/// A little-endian number.
pub(super) trait Number: Copy {
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Number for $number {
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(core::array::from_fn(|index| bytes[index]))
            }
        }
    )*};
}
numbers!(i8, u8, i32, u32, i64, u64, f32);

/// A vector of numbers, in the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Numbers<'a, T> {
    pub bytes: &'a [u8],
    number: PhantomData<T>,
}

impl<'a, T: Number> Numbers<'a, T> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, number: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / size_of::<T>()
    }

    pub fn get(&self, index: usize) -> Option<T> {
        self.bytes.chunks_exact(size_of::<T>()).nth(index).map(T::read)
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + use<'a, T> {
        self.bytes.chunks_exact(size_of::<T>()).map(T::read)
    }
}

/// A field is named by its place in the schema's table, from 0. A table that is absent has every field's default.
#[derive(Clone, Copy, Default)]
pub(super) struct Table<'a> {
    file: &'a [u8],
    position: Option<usize>,
}

impl<'a> Table<'a> {
    pub fn root(file: &'a [u8]) -> Result<Self> {
        Self { file, position: None }.table_at(0)
    }

    pub fn is_present(&self) -> bool {
        self.position.is_some()
    }

    fn verify<T>(
        &self,
        check: impl FnOnce(&mut Verifier) -> core::result::Result<T, InvalidFlatbuffer>,
    ) -> Result<T> {
        check(&mut Verifier::new(&VerifierOptions::default(), self.file)).map_err(|fault| {
            let (kind, cause) = match fault {
                InvalidFlatbuffer::Unaligned { .. } => {
                    (Error::Malformed, "corrupt: an offset is not aligned")
                }
                _ => (Error::Truncated, "cut short or corrupt: an offset or a length leads out of it"),
            };
            FileError::new(kind, format!("the .tflite file is {cause}"))
        })
    }

    /// Bytes anywhere in the file.
    pub fn bytes_at(&self, position: usize, size: usize) -> Result<&'a [u8]> {
        self.verify(|verifier| verifier.range_in_buffer(position, size))?;
        Ok(&self.file[position..][..size])
    }

    fn word_at(&self, position: usize) -> Result<usize> {
        self.verify(|verifier| verifier.get_uoffset(position)).map(|word| word as usize)
    }

    fn follow(&self, position: usize) -> Result<usize> {
        Ok(position.saturating_add(self.word_at(position)?))
    }

    fn table_at(&self, offset: usize) -> Result<Self> {
        Ok(Self { position: Some(self.follow(offset)?), ..*self })
    }

    fn place(&self, field: u16) -> Result<Option<usize>> {
        let Some(position) = self.position else { return Ok(None) };
        self.verify(|verifier| verifier.visit_table(position)?.deref(field_index_to_field_offset(field)))
    }

    pub fn number<T: Number>(&self, field: u16, default: T) -> Result<T> {
        self.place(field)?.map_or(Ok(default), |place| self.bytes_at(place, size_of::<T>()).map(T::read))
    }

    pub fn flag(&self, field: u16) -> Result<bool> {
        Ok(self.number(field, 0u8)? != 0)
    }

    pub fn table(&self, field: u16) -> Result<Self> {
        self.place(field)?.map_or(Ok(Self::default()), |place| self.table_at(place))
    }

    /// Where a vector's elements start, and their bytes.
    fn vector(&self, field: u16, element_bytes: usize) -> Result<(usize, &'a [u8])> {
        let Some(place) = self.place(field)? else { return Ok((0, &[])) };
        let start = self.follow(place)?;
        let size = self.word_at(start)?.saturating_mul(element_bytes);
        Ok((start + 4, self.bytes_at(start + 4, size)?))
    }

    pub fn numbers<T: Number>(&self, field: u16) -> Result<Numbers<'a, T>> {
        self.vector(field, size_of::<T>()).map(|(_, bytes)| Numbers::new(bytes))
    }

    /// A string's bytes, which may be anything.
    pub fn text(&self, field: u16) -> Result<&'a [u8]> {
        self.vector(field, 1).map(|(_, bytes)| bytes)
    }

    /// A vector of at most `most` tables. `what` is for the message.
    pub fn tables(&self, field: u16, most: usize, what: &str) -> Result<Vec<Self>> {
        let (start, offsets) = self.vector(field, 4)?;
        match offsets.len() / 4 {
            count if count > most => {
                Err(too_large(format!("there are {count} {what}, and the limit is {most}")))
            }
            count => (0..count).map(|index| self.table_at(start + 4 * index)).collect(),
        }
    }
}
