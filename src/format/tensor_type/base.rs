//! The element types of a `TensorType`. Numbers below 16 are MLeap's.

use crate::DType;
use crate::error::{Error, Result};

/// The base of f64.
pub const TENSOR_BASE_DOUBLE: i32 = 0;
/// Text: a valid base that no tensor can have.
pub const TENSOR_BASE_STRING: i32 = 1;
/// The base of i64.
pub const TENSOR_BASE_LONG: i32 = 2;
/// The base of bool.
pub const TENSOR_BASE_BOOLEAN: i32 = 3;
/// The base of i8.
pub const TENSOR_BASE_INT8: i32 = 16;
/// The base of i16.
pub const TENSOR_BASE_INT16: i32 = 17;
/// The base of i32.
pub const TENSOR_BASE_INT32: i32 = 18;
/// The base of u8.
pub const TENSOR_BASE_UINT8: i32 = 19;
/// The base of u16.
pub const TENSOR_BASE_UINT16: i32 = 20;
/// The base of u32.
pub const TENSOR_BASE_UINT32: i32 = 21;
/// The base of u64.
pub const TENSOR_BASE_UINT64: i32 = 22;
/// The base of f16.
pub const TENSOR_BASE_FLOAT16: i32 = 23;
/// The base of bf16.
pub const TENSOR_BASE_BFLOAT16: i32 = 24;
/// The base of f32.
pub const TENSOR_BASE_FLOAT: i32 = 25;

/// The element type of a [`TensorType`](super::TensorType). Any number is allowed, so that an unknown one is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Base(pub i32);

macro_rules! bases {
    ($($name:ident = $number:ident $dtype:ident,)*) => {
        impl Base {
            /// Text: a valid type that no tensor can have.
            pub const STRING: Self = Self(TENSOR_BASE_STRING);
            $(#[doc = concat!("[`DType::", stringify!($dtype), "`].")] pub const $name: Self = Self($number);)*

            /// The dtype. Text gives [`Error::Text`], and an unknown number [`Error::UnknownDType`].
            pub const fn dtype(self) -> Result<DType> {
                match self {
                    $(Self::$name => Ok(DType::$dtype),)*
                    Self::STRING => Err(Error::Text),
                    _ => Err(Error::UnknownDType),
                }
            }

            /// The name in the schema, unless the number is unknown.
            pub const fn name(self) -> Option<&'static str> {
                match self {
                    $(Self::$name => Some(stringify!($name)),)*
                    Self::STRING => Some("STRING"),
                    _ => None,
                }
            }
        }

        impl From<DType> for Base {
            fn from(dtype: DType) -> Self {
                match dtype {
                    $(DType::$dtype => Self::$name,)*
                }
            }
        }
    };
}

bases! {
    DOUBLE = TENSOR_BASE_DOUBLE F64,
    LONG = TENSOR_BASE_LONG I64,
    BOOLEAN = TENSOR_BASE_BOOLEAN Bool,
    INT8 = TENSOR_BASE_INT8 I8,
    INT16 = TENSOR_BASE_INT16 I16,
    INT32 = TENSOR_BASE_INT32 I32,
    UINT8 = TENSOR_BASE_UINT8 U8,
    UINT16 = TENSOR_BASE_UINT16 U16,
    UINT32 = TENSOR_BASE_UINT32 U32,
    UINT64 = TENSOR_BASE_UINT64 U64,
    FLOAT16 = TENSOR_BASE_FLOAT16 F16,
    BFLOAT16 = TENSOR_BASE_BFLOAT16 BF16,
    FLOAT = TENSOR_BASE_FLOAT F32,
}
