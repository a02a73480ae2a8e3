//! Element types.

use crate::error::{Error, Result};

/// One of the `TENSOR_BOOL` to `TENSOR_F64` codes.
#[allow(non_camel_case_types)]
pub type tensor_dtype_t = u32;

/// One byte, read as true if it is not zero.
pub const TENSOR_BOOL: tensor_dtype_t = 1;
/// Signed 8-bit integer.
pub const TENSOR_I8: tensor_dtype_t = 2;
/// Signed 16-bit integer.
pub const TENSOR_I16: tensor_dtype_t = 3;
/// Signed 32-bit integer.
pub const TENSOR_I32: tensor_dtype_t = 4;
/// Signed 64-bit integer.
pub const TENSOR_I64: tensor_dtype_t = 5;
/// Unsigned 8-bit integer.
pub const TENSOR_U8: tensor_dtype_t = 6;
/// Unsigned 16-bit integer.
pub const TENSOR_U16: tensor_dtype_t = 7;
/// Unsigned 32-bit integer.
pub const TENSOR_U32: tensor_dtype_t = 8;
/// Unsigned 64-bit integer.
pub const TENSOR_U64: tensor_dtype_t = 9;
/// IEEE 754 half precision.
pub const TENSOR_F16: tensor_dtype_t = 10;
/// bfloat16: the upper half of an f32.
pub const TENSOR_BF16: tensor_dtype_t = 11;
/// IEEE 754 single precision.
pub const TENSOR_F32: tensor_dtype_t = 12;
/// IEEE 754 double precision.
pub const TENSOR_F64: tensor_dtype_t = 13;

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
// A whole word makes `Error` one too, so that a `Result` moves in aligned words.
#[repr(u32)]
pub enum DType {
    /// One byte, read as true if it is not zero.
    Bool = TENSOR_BOOL,
    /// Signed 8-bit integer.
    I8 = TENSOR_I8,
    /// Signed 16-bit integer.
    I16 = TENSOR_I16,
    /// Signed 32-bit integer.
    I32 = TENSOR_I32,
    /// Signed 64-bit integer.
    I64 = TENSOR_I64,
    /// Unsigned 8-bit integer.
    U8 = TENSOR_U8,
    /// Unsigned 16-bit integer.
    U16 = TENSOR_U16,
    /// Unsigned 32-bit integer.
    U32 = TENSOR_U32,
    /// Unsigned 64-bit integer.
    U64 = TENSOR_U64,
    /// IEEE 754 half precision.
    F16 = TENSOR_F16,
    /// bfloat16: the upper half of an f32.
    BF16 = TENSOR_BF16,
    /// IEEE 754 single precision.
    F32 = TENSOR_F32,
    /// IEEE 754 double precision.
    F64 = TENSOR_F64,
}

impl DType {
    /// The dtype with this C code.
    #[inline]
    pub const fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            TENSOR_BOOL => Self::Bool,
            TENSOR_I8 => Self::I8,
            TENSOR_I16 => Self::I16,
            TENSOR_I32 => Self::I32,
            TENSOR_I64 => Self::I64,
            TENSOR_U8 => Self::U8,
            TENSOR_U16 => Self::U16,
            TENSOR_U32 => Self::U32,
            TENSOR_U64 => Self::U64,
            TENSOR_F16 => Self::F16,
            TENSOR_BF16 => Self::BF16,
            TENSOR_F32 => Self::F32,
            TENSOR_F64 => Self::F64,
            _ => return Err(Error::UnknownDType),
        })
    }

    /// The C code.
    pub const fn code(self) -> u32 {
        self as u32
    }

    /// Bytes in an element, which is also the alignment that its address needs.
    #[inline]
    pub const fn size(self) -> usize {
        1 << size_shift(self.code())
    }

    /// The name as Rust spells it, such as `f32`.
    pub const fn name(self) -> &'static str {
        let terminated = self.terminated_name();
        match terminated.split_at_checked(terminated.len() - 1) {
            Some((name, _)) => name,
            None => terminated,
        }
    }

    pub(crate) const fn terminated_name(self) -> &'static str {
        match self {
            Self::Bool => "bool\0",
            Self::I8 => "i8\0",
            Self::I16 => "i16\0",
            Self::I32 => "i32\0",
            Self::I64 => "i64\0",
            Self::U8 => "u8\0",
            Self::U16 => "u16\0",
            Self::U32 => "u32\0",
            Self::U64 => "u64\0",
            Self::F16 => "f16\0",
            Self::BF16 => "bf16\0",
            Self::F32 => "f32\0",
            Self::F64 => "f64\0",
        }
    }

    pub(crate) const fn is_integer(self) -> bool {
        matches!(self.code(), TENSOR_I8..=TENSOR_U64)
    }
}

impl core::fmt::Display for DType {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.pad(self.name())
    }
}

/// The base-2 logarithm of the element size, for a valid code.
#[inline(always)]
pub(crate) const fn size_shift(code: u32) -> u32 {
    // Two bits a code, f64 first: cheaper than a table in flash.
    const SHIFTS: u32 = 0b11_10_01_01_11_10_01_00_11_10_01_00_00_00;
    SHIFTS.wrapping_shr(code.wrapping_mul(2)) & 3
}
