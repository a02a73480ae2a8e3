//! A tensor's values as text, without `core::fmt`.

use super::number::{Number, Scalar};
use super::{RawTensor, Tensor, TensorMut};
use crate::DType;
use crate::error::{Error, Result};
use crate::layout::text::{self, Text};
use core::fmt;

impl RawTensor {
    /// Nested lists on one line. Each float has the fewest digits that read back as the same f32 or f64.
    ///
    /// # Safety
    /// The tensor is valid, and its elements are live.
    pub(crate) unsafe fn print(&self, text: &mut dyn Text) {
        if self.desc.is_empty() {
            return text.put("[]");
        }
        // How many lists start at this position in row-major order.
        let lists_at = |position: usize| {
            let sizes = self.desc.shape().iter().rev().scan(1, |size, &length| {
                *size *= length;
                Some(*size)
            });
            sizes.take_while(move |&size| position.is_multiple_of(size))
        };
        for (position, address) in self.addresses().enumerate() {
            text.put(if position == 0 { "" } else { ", " });
            lists_at(position).for_each(|_| text.put("["));
            // SAFETY: the address is that of an element (T3).
            print_element(unsafe { Scalar::load(address, self.desc.dtype()) }, text);
            lists_at(position + 1).for_each(|_| text.put("]"));
        }
    }
}

fn print_element(element: Scalar, text: &mut dyn Text) {
    match element.to_number() {
        Number::Unsigned(value) if element.dtype == DType::Bool => {
            text.put(if value == 0 { "false" } else { "true" })
        }
        Number::Unsigned(value) => text.unsigned_64(value),
        Number::Signed(value) => text.signed(value),
        Number::Single(value) => text.put(ryu::Buffer::new().format(value)),
        Number::Double(value) => text.put(ryu::Buffer::new().format(value)),
    }
}

/// Keeps what fits, and counts it all.
struct Cursor<'a> {
    buffer: &'a mut [u8],
    used: usize,
}

impl Text for Cursor<'_> {
    fn put(&mut self, text: &str) {
        let end = self.used.saturating_add(text.len());
        if let Some(room) = self.buffer.get_mut(self.used..end) {
            room.copy_from_slice(text.as_bytes());
        }
        self.used = end;
    }
}

impl Tensor<'_> {
    fn print(&self, text: &mut dyn Text) {
        // SAFETY: a view is valid, and borrows its elements.
        unsafe { self.raw.print(text) }
    }

    /// The bytes that [`format`](Self::format) needs.
    pub fn format_bytes(&self) -> usize {
        let mut cursor = Cursor { buffer: &mut [], used: 0 };
        self.print(&mut cursor);
        cursor.used
    }

    /// Writes the values into `buffer` as `Display` would, but without linking `core::fmt`.
    ///
    /// ```
    /// # use baretensor::Tensor;
    /// let matrix = Tensor::from_slice(&[0.5f32, 1.0, -2.0, 1e-9], &[2, 2])?;
    /// assert_eq!(matrix.format(&mut [0; 64])?, "[[0.5, 1.0], [-2.0, 1e-9]]");
    /// # Ok::<(), baretensor::Error>(())
    /// ```
    pub fn format<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b str> {
        let buffer = buffer.get_mut(..self.format_bytes()).ok_or(Error::BufferTooSmall)?;
        self.print(&mut Cursor { buffer, used: 0 });
        // SAFETY: whole `str` values have just filled it.
        Ok(unsafe { core::str::from_utf8_unchecked(buffer) })
    }
}

/// The values as nested lists, such as `[[1, 2], [3, 4]]`.
impl fmt::Display for Tensor<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        text::display(formatter, |text| self.print(text))
    }
}

/// As for [`Tensor`].
impl fmt::Display for TensorMut<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.view().fmt(formatter)
    }
}

/// The layout, then the values.
#[cfg(feature = "defmt")]
impl defmt::Format for Tensor<'_> {
    fn format(&self, formatter: defmt::Formatter) {
        defmt::write!(formatter, "{} ", self.raw.desc);
        self.print(&mut { formatter });
    }
}

/// As for [`Tensor`].
#[cfg(feature = "defmt")]
impl defmt::Format for TensorMut<'_> {
    fn format(&self, formatter: defmt::Formatter) {
        defmt::Format::format(&self.view(), formatter);
    }
}
