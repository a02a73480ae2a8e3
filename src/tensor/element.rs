//! The Rust types that a tensor's elements are read and written as.

use crate::DType;

mod sealed {
    pub trait Stored: Sized {
        /// What lies in memory: any bit pattern is valid.
        type Bits: bytemuck::Pod;
        fn from_stored(bits: Self::Bits) -> Self;
        fn to_stored(self) -> Self::Bits;
    }
}

/// A Rust type with a dtype: `bool`, the fixed-width integers, the floats, and the `half` crate's
/// `f16` and `bf16`.
pub trait Element: Copy + sealed::Stored + 'static {
    /// The matching dtype.
    const DTYPE: DType;
}

macro_rules! numbers {
    ($($number:ty: $dtype:ident),*) => {$(
        impl Element for $number {
            const DTYPE: DType = DType::$dtype;
        }

        impl sealed::Stored for $number {
            type Bits = Self;

            fn from_stored(bits: Self) -> Self {
                bits
            }

            fn to_stored(self) -> Self {
                self
            }
        }
    )*};
}

numbers!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64);
numbers!(half::f16: F16, half::bf16: BF16, f32: F32, f64: F64);

impl Element for bool {
    const DTYPE: DType = DType::Bool;
}

impl sealed::Stored for bool {
    type Bits = u8;

    fn from_stored(bits: u8) -> Self {
        bits != 0
    }

    fn to_stored(self) -> u8 {
        self.into()
    }
}
