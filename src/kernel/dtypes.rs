//! Choosing a kernel by dtype, and the arithmetic of each.

/// The `ALL` of an op that serves every dtype it can.
pub(crate) const ALL_DTYPES: bool = true;
/// The `ALL` of an `_f32` twin, which links no other kernel.
pub(crate) const F32_ONLY: bool = false;

/// The instance of a generic function for the unsigned integer of `1 << $shift` bytes.
macro_rules! for_size {
    ($shift:expr, $($kernel:ident)::+) => {
        match $shift {
            0 => $($kernel)::+::<u8>,
            1 => $($kernel)::+::<u16>,
            2 => $($kernel)::+::<u32>,
            _ => $($kernel)::+::<u64>,
        }
    };
}

/// The instance of a generic function for a dtype that has arithmetic, or `$f32`. For another dtype,
/// returns the error that names it. With `wrapping`, a signed integer shares the unsigned one's code.
macro_rules! for_number {
    ($all:expr, $dtype:expr, $f32:expr, $kernel:path) => {
        for_number!(@match $all, $dtype, $f32, $kernel, I8: i8, I16: i16, I32: i32, I64: i64)
    };
    (wrapping $all:expr, $dtype:expr, $f32:expr, $kernel:path) => {
        for_number!(@match $all, $dtype, $f32, $kernel, I8: u8, I16: u16, I32: u32, I64: u64)
    };
    (@match $all:expr, $dtype:expr, $f32:expr, $kernel:path, $($signed:ident: $type:ty),*) => {{
        use $crate::DType;
        use $kernel as kernel;
        match $dtype {
            DType::F32 => $f32,
            DType::F64 if $all => kernel::<f64>,
            DType::U8 if $all => kernel::<u8>,
            DType::U16 if $all => kernel::<u16>,
            DType::U32 if $all => kernel::<u32>,
            DType::U64 if $all => kernel::<u64>,
            $(DType::$signed if $all => kernel::<$type>,)*
            dtype => return Err($crate::Error::UnsupportedDType(dtype)),
        }
    }};
}

pub(crate) use for_number;
pub(crate) use for_size;

/// A type that the eager ops compute in. Integers wrap.
pub(crate) trait Arithmetic: bytemuck::Pod + PartialOrd {
    /// What sums and dots accumulate in.
    type Wide: Arithmetic;

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn widen(self) -> Self::Wide;

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    /// NaN if either is.
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        if self <= other || self.is_nan() { self } else { other }
    }

    /// NaN if either is.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if self >= other || self.is_nan() { self } else { other }
    }
}

macro_rules! arithmetic {
    ($plus:ident, $minus:ident, $times:ident: $($type:ty => $wide:ty),*) => {$(
        impl Arithmetic for $type {
            type Wide = $wide;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.$plus(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.$minus(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.$times(other)
            }

            #[inline(always)]
            fn widen(self) -> $wide {
                self.into()
            }
        }
    )*};
}

use core::ops::{Add, Mul, Sub};
arithmetic!(add, sub, mul: f32 => f32, f64 => f64);
arithmetic!(wrapping_add, wrapping_sub, wrapping_mul: i8 => i64, i16 => i64, i32 => i64, i64 => i64);
arithmetic!(wrapping_add, wrapping_sub, wrapping_mul: u8 => u64, u16 => u64, u32 => u64, u64 => u64);
