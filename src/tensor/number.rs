//! One value whose dtype is known only at run time.

use super::Element;
use super::element::{Stored, for_dtype};
use crate::DType;
use bytemuck::Pod;

/// The exact value of an element of any dtype.
#[derive(Clone, Copy)]
pub enum Number {
    Signed(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
}

/// An f32 that rounds to the same f16 or bf16 as `number` does: where bits are lost, its last bit is set.
/// Rounding to the nearest f32 first would land some values on a tie, and round them twice.
#[inline(always)]
pub(super) fn rounded_to_odd(number: Number) -> f32 {
    match number {
        Number::Signed(value) if value < 0 => -integer_to_odd(value.unsigned_abs()),
        Number::Signed(value) => integer_to_odd(value.unsigned_abs()),
        Number::Unsigned(value) => integer_to_odd(value),
        Number::Single(value) => value,
        Number::Double(value) => double_to_odd(value),
    }
}

fn integer_to_odd(value: u64) -> f32 {
    let lost = (u64::BITS - value.leading_zeros()).saturating_sub(f32::MANTISSA_DIGITS);
    ((value >> lost | u64::from(value.trailing_zeros() < lost)) << lost) as f32
}

fn double_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    let towards_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(towards_zero | 1)
}

/// One element's bytes, with its dtype.
#[derive(Clone, Copy)]
pub(crate) struct Scalar {
    pub dtype: DType,
    /// The element lies at the start.
    pub bytes: [u8; 8],
}

impl Scalar {
    #[inline(always)]
    pub fn new<T: Element>(value: T) -> Self {
        let mut bytes = [0; 8];
        bytes[..size_of::<T::Bits>()].copy_from_slice(bytemuck::bytes_of(&value.to_stored()));
        Self { dtype: T::DTYPE, bytes }
    }

    /// The bytes as a type of the dtype's size.
    #[inline(always)]
    pub fn read<T: Pod>(&self) -> T {
        bytemuck::pod_read_unaligned(&self.bytes[..size_of::<T>()])
    }

    pub fn to_number(self) -> Number {
        for_dtype!(self.dtype, T => T::from_stored(self.read()).to_number())
    }

    /// By the rules of `cast`.
    pub fn cast(number: Number, dtype: DType) -> Self {
        for_dtype!(dtype, T => Self::new(T::from_number(number)))
    }

    /// An op's constant argument. It is cast, except that an integer saturates as a float does.
    pub fn argument(number: Number, dtype: DType) -> Self {
        let as_integer = |number| match number {
            Number::Signed(value) => Some(i128::from(value)),
            Number::Unsigned(value) => Some(i128::from(value)),
            Number::Single(_) | Number::Double(_) => None,
        };
        let scalar = Self::cast(number, dtype);
        match (as_integer(number), as_integer(scalar.to_number())) {
            (Some(given), Some(stored)) if given != stored => {
                Self::cast(Number::Single(if given < 0 { f32::NEG_INFINITY } else { f32::INFINITY }), dtype)
            }
            _ => scalar,
        }
    }

    /// # Safety
    /// `address` is valid for reading an element of `dtype`, at any alignment.
    #[allow(unsafe_code)]
    pub unsafe fn load(address: *const u8, dtype: DType) -> Self {
        let mut bytes = [0; 8];
        // SAFETY: the caller vouches for the source, and no element is larger than `bytes`.
        unsafe { address.copy_to_nonoverlapping(bytes.as_mut_ptr(), dtype.size()) };
        Self { dtype, bytes }
    }

    /// # Safety
    /// `address` is valid for writing an element of this dtype, at any alignment.
    #[allow(unsafe_code)]
    pub unsafe fn store(self, address: *mut u8) {
        // SAFETY: the caller vouches for the target, and no element is larger than `bytes`.
        unsafe { address.copy_from_nonoverlapping(self.bytes.as_ptr(), self.dtype.size()) };
    }
}
