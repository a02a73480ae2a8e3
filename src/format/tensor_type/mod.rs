//! MLeap's `TensorType`: a base type and dimensions, as protobuf.

use super::Base;
use super::wire::sink::Sink;
use super::wire::{self, BYTES, RawField, VARINT};
use crate::error::{Error, Result, require};
use crate::layout::text::{self, Text};
use crate::{Descriptor, MAX_RANK};
use core::fmt;

pub(crate) mod base;

const BASE: u32 = 1;
const DIMENSIONS: u32 = 2;

/// The value of one field of a [`TensorType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Field<'a> {
    /// Field 1.
    Base(Base),
    /// Field 2.
    Dimensions(&'a [i32]),
}

/// A base type and up to six dimensions, where -1 means any size. Its bytes are those of MLeap's
/// `ml.bundle.TensorType`, and it displays in protobuf's text format.
///
/// ```
/// # use baretensor::{DType, Descriptor, format::{Base, TensorType}};
/// let images = TensorType::new(Base::LONG, &[-1, 28, 28])?;
/// images.check(&Descriptor::new(DType::I64, &[5, 28, 28])?)?;
/// let mut bytes = [0; TensorType::MAX_BYTES];
/// let size = images.write_to(&mut bytes)?;
/// assert_eq!(TensorType::parse(&bytes[..size])?, images);
/// # Ok::<(), baretensor::Error>(())
/// ```
// Dimensions past the rank are 0, so the derived equality and hash are right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TensorType {
    base: Base,
    rank: u8,
    dimensions: [i32; MAX_RANK],
}

impl TensorType {
    /// The most bytes that a type takes, with the length in front or without.
    pub const MAX_BYTES: usize = 74;

    /// A type. More than six dimensions give [`Error::Rank`], here and in every other call.
    pub fn new(base: Base, dimensions: &[i32]) -> Result<Self> {
        Self::default().with_base(base).add_dimensions(dimensions)
    }

    /// The type of a layout.
    #[inline(never)]
    pub fn of(layout: &Descriptor) -> Result<Self> {
        let mut kind = Self { base: layout.dtype().into(), ..Self::default() };
        // The shape of `with_axes`, whose copy would deepen the stack of every checkpoint call.
        let shape = if layout.rank() == 0 && layout.is_empty() { &[0] } else { layout.shape() };
        for &length in shape {
            kind.push(i32::try_from(length).map_err(|_| Error::Overflow)?)?;
        }
        Ok(kind)
    }

    /// The dense, row-major layout of this type. A negative dimension gives [`Error::Argument`].
    pub fn to_descriptor(&self) -> Result<Descriptor> {
        let dtype = self.base.dtype()?;
        require(self.dimensions().iter().all(|&length| length >= 0), Error::Argument)?;
        Descriptor::new(dtype, &self.dimensions.map(|length| length as usize)[..self.dimensions().len()])
    }

    /// Succeeds if `layout` has this base and rank, and each size that is not -1.
    pub fn check(&self, layout: &Descriptor) -> Result<()> {
        let layout = layout.with_axes();
        require(self.base == layout.dtype().into(), Error::DTypeMismatch)?;
        let accepts = |(&size, &length): (&i32, &usize)| size == -1 || usize::try_from(size) == Ok(length);
        let same_rank = self.dimensions().len() == layout.rank();
        require(same_rank && self.dimensions().iter().zip(layout.shape()).all(accepts), Error::ShapeMismatch)
    }

    /// The element type.
    pub fn base(&self) -> Base {
        self.base
    }

    /// The size of each axis.
    pub fn dimensions(&self) -> &[i32] {
        &self.dimensions[..usize::from(self.rank).min(MAX_RANK)]
    }

    /// A copy with another base.
    #[must_use]
    pub fn with_base(self, base: Base) -> Self {
        Self { base, ..self }
    }

    /// A copy with other dimensions.
    pub fn with_dimensions(self, dimensions: &[i32]) -> Result<Self> {
        Self::new(self.base, dimensions)
    }

    /// A copy with more dimensions at the end.
    pub fn add_dimensions(mut self, dimensions: &[i32]) -> Result<Self> {
        dimensions.iter().try_for_each(|&size| self.push(size)).map(|()| self)
    }

    fn push(&mut self, size: i32) -> Result<()> {
        *self.dimensions.get_mut(usize::from(self.rank)).ok_or(Error::Rank)? = size;
        self.rank += 1;
        Ok(())
    }

    /// A copy with no dimensions.
    #[must_use]
    pub fn clear_dimensions(self) -> Self {
        Self::default().with_base(self.base)
    }

    /// A copy with each of `fields` replaced in turn.
    pub fn update(self, fields: &[Field]) -> Result<Self> {
        fields.iter().try_fold(self, |so_far, field| match *field {
            Field::Base(base) => Ok(so_far.with_base(base)),
            Field::Dimensions(dimensions) => so_far.with_dimensions(dimensions),
        })
    }

    /// The field with this number, even if it holds its default.
    pub fn field(&self, number: u32) -> Option<Field<'_>> {
        match number {
            BASE => Some(Field::Base(self.base)),
            DIMENSIONS => Some(Field::Dimensions(self.dimensions())),
            _ => None,
        }
    }

    /// The fields that do not hold their defaults, with their numbers.
    pub fn fields(&self) -> impl Iterator<Item = (u32, Field<'_>)> {
        [BASE, DIMENSIONS]
            .into_iter()
            .filter(|&number| self.field(number) != Self::default().field(number))
            .filter_map(|number| Some((number, self.field(number)?)))
    }

    /// Reads a type that fills `bytes`.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Self::default().merge_from(bytes)
    }

    /// Reads a length and then a type, and returns the bytes that the two took.
    pub fn parse_delimited(bytes: &[u8]) -> Result<(Self, usize)> {
        let mut rest = bytes;
        let length = wire::varint(&mut rest)?;
        Ok((Self::parse(wire::take(&mut rest, length)?)?, bytes.len() - rest.len()))
    }

    /// A copy with `bytes` read over it: a base replaces this one, and dimensions are appended.
    pub fn merge_from(mut self, bytes: &[u8]) -> Result<Self> {
        self.merge(bytes).map(|()| self)
    }

    #[inline(never)]
    pub(crate) fn merge(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let raw = RawField::read_short(&mut bytes).map_or_else(|| RawField::read(&mut bytes), Ok)?;
            match (raw.number, raw.wire) {
                (BASE, VARINT) => self.base = Base(raw.value as i32),
                (DIMENSIONS, VARINT | BYTES) => raw.each_varint(&mut |size| self.push(size as i32))?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The bytes that [`write_to`](Self::write_to) takes. A length in front takes one more.
    pub fn serialized_size(&self) -> usize {
        Sink::size_of(&|sink| self.encode(sink))
    }

    /// Writes the type to the start of `buffer`, and returns its size.
    pub fn write_to(&self, buffer: &mut [u8]) -> Result<usize> {
        Sink::fill(buffer, &|sink| self.encode(sink))
    }

    /// Writes the type's length and then the type, and returns the size of the two.
    pub fn write_delimited_to(&self, buffer: &mut [u8]) -> Result<usize> {
        Sink::fill(buffer, &|sink| {
            sink.varint(self.serialized_size() as u64);
            self.encode(sink);
        })
    }

    /// The bytes, as a value.
    pub fn to_bytes(&self) -> impl core::ops::Deref<Target = [u8]> + use<> {
        let mut bytes = heapless::Vec::<u8, { Self::MAX_BYTES }>::from_array([0; Self::MAX_BYTES]);
        let size = self.write_to(&mut bytes).unwrap_or(0);
        bytes.truncate(size);
        bytes
    }

    /// A hash that is the same on every target and in every release: 64-bit FNV-1a over the bytes.
    pub fn stable_hash(&self) -> u64 {
        super::wire::fnv::fnv1a(&|sink| self.encode(sink))
    }

    /// Writes the type of a layout whose lengths fit, as field `number`.
    #[inline(never)]
    pub(crate) fn write_of(sink: &mut Sink, number: u32, layout: &Descriptor) {
        let kind = Self::of(layout).unwrap_or_default();
        sink.message(number, &|sink| kind.encode(sink));
    }

    pub(crate) fn encode(&self, sink: &mut Sink) {
        if self.base != Base::DOUBLE {
            sink.tag(BASE, VARINT);
            sink.varint(i64::from(self.base.0) as u64);
        }
        sink.packed(DIMENSIONS, &|sink| {
            self.dimensions().iter().for_each(|&size| sink.varint(i64::from(size) as u64));
        });
    }

    pub(crate) fn describe(&self, text: &mut dyn Text) {
        if self.base != Base::DOUBLE {
            text.put("base: ");
            match self.base.name() {
                Some(name) => text.put(name),
                None => text.signed(self.base.0.into()),
            }
            text.put("\n");
        }
        for &size in self.dimensions() {
            text.put("dimensions: ");
            text.signed(size.into());
            text.put("\n");
        }
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        text::display(formatter, |text| self.describe(text))
    }
}
