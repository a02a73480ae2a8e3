//! The Rust types that a tensor's elements are read and written as.

use super::number::{Number, rounded_to_odd};
use crate::DType;
use half::{bf16, f16};

mod sealed {
    pub trait Stored: Sized {
        /// What lies in memory: any bit pattern is valid.
        type Bits: bytemuck::Pod;
        fn from_stored(bits: Self::Bits) -> Self;
        fn to_stored(self) -> Self::Bits;
        /// The exact value.
        fn to_number(self) -> super::Number;
        /// Follows the rules of [`cast`](crate::ops::cast).
        fn from_number(number: super::Number) -> Self;
    }
}

pub(crate) use sealed::Stored;

/// A Rust type with a dtype: `bool`, the fixed-width integers, the floats, and the `half` crate's
/// `f16` and `bf16`.
pub trait Element: Copy + Stored + 'static {
    /// The matching dtype.
    const DTYPE: DType;
}

macro_rules! element {
    ($type:ty, $dtype:ident, $kind:ident) => {
        element!($type, $dtype, $kind, |number| match number {
            Number::Signed(value) => value as Self,
            Number::Unsigned(value) => value as Self,
            Number::Single(value) => value as Self,
            Number::Double(value) => value as Self,
        });
    };
    ($type:ty, $dtype:ident, $kind:ident, |$number:ident| $convert:expr) => {
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }

        impl Stored for $type {
            type Bits = Self;

            fn from_stored(bits: Self) -> Self {
                bits
            }

            fn to_stored(self) -> Self {
                self
            }

            #[inline(always)]
            fn to_number(self) -> Number {
                Number::$kind(self.into())
            }

            #[inline(always)]
            fn from_number($number: Number) -> Self {
                $convert
            }
        }
    };
}

element!(i8, I8, Signed);
element!(i16, I16, Signed);
element!(i32, I32, Signed);
element!(i64, I64, Signed);
element!(u8, U8, Unsigned);
element!(u16, U16, Unsigned);
element!(u32, U32, Unsigned);
element!(u64, U64, Unsigned);
element!(f16, F16, Single, |number| f16::from_f32(rounded_to_odd(number)));
element!(bf16, BF16, Single, |number| bf16::from_f32(rounded_to_odd(number)));
element!(f32, F32, Single);
element!(f64, F64, Double);

impl Element for bool {
    const DTYPE: DType = DType::Bool;
}

impl Stored for bool {
    type Bits = u8;

    fn from_stored(bits: u8) -> Self {
        bits != 0
    }

    fn to_stored(self) -> u8 {
        self.into()
    }

    #[inline(always)]
    fn to_number(self) -> Number {
        Number::Unsigned(self.into())
    }

    #[inline(always)]
    fn from_number(number: Number) -> Self {
        match number {
            Number::Signed(value) => value != 0,
            Number::Unsigned(value) => value != 0,
            Number::Single(value) => value != 0.0,
            Number::Double(value) => value != 0.0,
        }
    }
}

/// Evaluates `$body` with `$alias` as the element type of `$dtype`. It links the code of all thirteen.
macro_rules! for_dtype {
    ($dtype:expr, $alias:ident => $body:expr) => {
        for_dtype!(@arms $dtype, $alias, $body, Bool: bool, I8: i8, I16: i16, I32: i32, I64: i64, U8: u8, U16: u16,
            U32: u32, U64: u64, F16: half::f16, BF16: half::bf16, F32: f32, F64: f64)
    };
    (@arms $dtype:expr, $alias:ident, $body:expr, $($variant:ident: $type:ty),*) => {
        match $dtype {
            $($crate::DType::$variant => {
                type $alias = $type;
                $body
            })*
        }
    };
}

pub(crate) use for_dtype;
