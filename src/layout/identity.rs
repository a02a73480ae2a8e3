//! Descriptors as values: equality, hash and text.

use super::Descriptor;
use super::text::{self, Text};
use core::fmt;

/// Covers the shape, strides, offset, order and dtype. It leaves out the flags, which describe memory,
/// and the stride of an axis of length 0 or 1.
impl PartialEq for Descriptor {
    fn eq(&self, other: &Self) -> bool {
        self.same_shape(other)
            && self.same_strides(other)
            && (self.offset, self.order(), self.extras()) == (other.offset, other.order(), other.extras())
    }
}

impl Eq for Descriptor {}

impl core::hash::Hash for Descriptor {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.stable_hash());
    }
}

impl Descriptor {
    /// A hash of what equality covers, the same on every target and in every release: 64-bit FNV-1a over
    /// the rank, each length and its stride (0 where equality leaves it out), the offset, the extras and
    /// the order's letter, as little-endian 64-bit words.
    pub fn stable_hash(&self) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325u64;
        let mut mix = |word: i64| {
            for byte in word.to_le_bytes() {
                hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        };
        mix(self.rank.into());
        for (&length, &stride) in self.shape().iter().zip(self.strides()) {
            mix(length as i64);
            mix(if length > 1 { stride as i64 } else { 0 });
        }
        [self.offset as i64, self.extras(), self.order().letter()].into_iter().for_each(mix);
        hash
    }

    /// Such as `f32[2, 3]`, then the strides and the offset where they are not the default.
    pub(crate) fn describe(&self, text: &mut dyn Text) {
        if self.rank == 0 && self.is_empty() {
            text.put("empty ");
            return text.put(self.dtype().name());
        }
        text.dtype_and_shape(self);
        let mut row_major = Self { order: 0, ..*self };
        row_major.fill_dense_strides();
        if !self.is_empty() && !self.same_strides(&row_major) {
            text.put(" strides [");
            text.signed_list(&mut self.strides().iter().map(|&stride| stride as i64));
            text.put("]");
        }
        if self.offset != 0 {
            text.put(" offset ");
            text.unsigned(self.offset);
        }
    }
}

/// Such as `f32[2, 3]`, or `f32[2, 3] strides [3, -1] offset 2`.
impl fmt::Display for Descriptor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        text::display(formatter, |text| self.describe(text))
    }
}

impl fmt::Debug for Descriptor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Descriptor")
            .field("dtype", &self.dtype())
            .field("shape", &self.shape())
            .field("strides", &self.strides())
            .field("offset", &self.offset)
            .field("order", &self.order())
            .field("flags", &self.flags)
            .finish()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Descriptor {
    fn format(&self, formatter: defmt::Formatter) {
        self.describe(&mut { formatter });
    }
}
