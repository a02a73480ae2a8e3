//! Conversions between dtypes.

use super::strided::Row;
use super::{map, strided};
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;
use crate::tensor::element::{Stored, for_dtype};
use crate::tensor::number::{Number, Scalar};
use crate::{DType, Element};

/// A row kernel, with the dtypes that it is for.
#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    pub source: DType,
    pub out: DType,
    kernel: unsafe fn(&Row, &Self),
    scale: f32,
    offset: f32,
}

impl Conversion {
    fn new(source: DType, out: DType, kernel: unsafe fn(&Row, &Self)) -> Self {
        Self { source, out, kernel, scale: 1.0, offset: 0.0 }
    }

    /// Links one kernel.
    pub fn typed<Source: Element, Out: Element>() -> Self {
        Self::new(Source::DTYPE, Out::DTYPE, |row, _| {
            // SAFETY: `run` gives rows of these two types.
            unsafe { self::row::<Source, Out>(row) }
        })
    }

    /// Pairs with f32 have their own loops, and so do pairs of integers. The rest share one, since 169 would not fit
    /// in flash.
    pub fn any(source: DType, out: DType) -> Self {
        match (source, out) {
            (_, DType::F32) => for_dtype!(source, T => Self::typed::<T, f32>()),
            (DType::F32, _) => for_dtype!(out, T => Self::typed::<f32, T>()),
            _ => Self {
                source,
                out,
                ..Self::of_integers(source, out).unwrap_or(Self::new(source, out, any_row))
            },
        }
    }

    /// One with the same bits. Only the sign of a source that is widened matters, so few loops serve all the pairs.
    fn of_integers(source: DType, out: DType) -> Option<Self> {
        use DType::{Bool, I8, I16, I32, I64, U8, U16, U32, U64};
        macro_rules! pairs {
            ($($source:pat, $out:pat => $from:ty, $to:ty;)*) => {
                match (source, out) {
                    $(($source, $out) => Some(Self::typed::<$from, $to>()),)*
                    _ => None,
                }
            };
        }
        pairs! {
            I8 | U8, I8 | U8 => u8, u8;
            I16 | U16, I8 | U8 => u16, u8;
            I32 | U32, I8 | U8 => u32, u8;
            I64 | U64, I8 | U8 => u64, u8;
            I16 | U16, I16 | U16 => u16, u16;
            I32 | U32, I16 | U16 => u32, u16;
            I64 | U64, I16 | U16 => u64, u16;
            I32 | U32, I32 | U32 => u32, u32;
            I64 | U64, I32 | U32 => u64, u32;
            I64 | U64, I64 | U64 => u64, u64;
            I8, I16 | U16 => i8, u16;
            U8, I16 | U16 => u8, u16;
            I8, I32 | U32 => i8, u32;
            U8, I32 | U32 => u8, u32;
            I8, I64 | U64 => i8, u64;
            U8, I64 | U64 => u8, u64;
            I16, I32 | U32 => i16, u32;
            U16, I32 | U32 => u16, u32;
            I16, I64 | U64 => i16, u64;
            U16, I64 | U64 => u16, u64;
            I32, I64 | U64 => i32, u64;
            U32, I64 | U64 => u32, u64;
            Bool, I8 | U8 => bool, u8;
            Bool, I16 | U16 => bool, u16;
            Bool, I32 | U32 => bool, u32;
            Bool, I64 | U64 => bool, u64;
            I8 | U8, Bool => u8, bool;
            I16 | U16, Bool => u16, bool;
            I32 | U32, Bool => u32, bool;
            I64 | U64, Bool => u64, bool;
        }
    }

    /// Links one kernel.
    pub fn typed_scaled<Source: Element, Out: Element>(scale: f32, offset: f32) -> Self {
        Self { scale, offset, ..Self::new(Source::DTYPE, Out::DTYPE, scaled_row::<Source, Out>) }
    }

    /// One side must be f32, which the arithmetic is done in.
    pub fn any_scaled(source: DType, out: DType, scale: f32, offset: f32) -> Result<Self> {
        if out == DType::F32 {
            return Ok(for_dtype!(source, T => Self::typed_scaled::<T, f32>(scale, offset)));
        }
        require(source == DType::F32, Error::DTypeMismatch)?;
        Ok(for_dtype!(out, T => Self::typed_scaled::<f32, T>(scale, offset)))
    }

    /// # Safety
    /// Both are valid with this conversion's dtypes, `out` is writable, and they are apart or identical.
    pub unsafe fn run(&self, source: &RawTensor, out: &RawTensor) {
        // SAFETY: a row holds elements of the two tensors.
        strided::rows(&[out, source], 0, &mut |row| unsafe { (self.kernel)(row, self) });
    }
}

/// Casts operand 1 into operand 0.
pub(crate) unsafe fn row<Source: Element, Out: Element>(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe { each::<Source, Out>(row, Out::from_number) }
}

/// Unrolls the conversions that take an instruction or two: of an integer that fits in a register, to one or to f32.
#[inline(always)]
unsafe fn each<Source: Element, Out: Element>(row: &Row, convert: impl Fn(Number) -> Out) {
    let formula = {
        #[inline(always)]
        |bits| convert(Source::from_stored(bits).to_number()).to_stored()
    };
    // SAFETY: the caller vouches for the row.
    unsafe {
        if const {
            is_narrow_integer(Source::DTYPE)
                && (is_narrow_integer(Out::DTYPE) || matches!(Out::DTYPE, DType::F32))
        } {
            map::unrolled(row, formula)
        } else {
            map::unary(row, formula)
        }
    }
}

const fn is_narrow_integer(dtype: DType) -> bool {
    matches!(dtype, DType::I8 | DType::I16 | DType::I32 | DType::U8 | DType::U16 | DType::U32)
}

unsafe fn any_row(row: &Row, conversion: &Conversion) {
    for index in 0..row.count {
        // SAFETY: the caller vouches for the row.
        unsafe {
            let number = Scalar::load(row.at(1, index), conversion.source).to_number();
            Scalar::cast(number, conversion.out).store(row.at(0, index));
        }
    }
}

unsafe fn scaled_row<Source: Element, Out: Element>(
    row: &Row,
    &Conversion { scale, offset, .. }: &Conversion,
) {
    let convert = |number| {
        let scaled = f32::from_number(number) * scale + offset;
        let rounded = if Out::DTYPE.is_integer() { round_ties_even(scaled) } else { scaled };
        Out::from_number(Number::Single(rounded))
    };
    // SAFETY: the caller vouches for the row.
    unsafe {
        // An integer times a positive scale is never -0, so adding 0 would change nothing.
        if const { is_narrow_integer(Source::DTYPE) } && offset == 0.0 && scale > 0.0 {
            return each::<Source, Out>(row, |number| {
                Out::from_number(Number::Single(f32::from_number(number) * scale))
            });
        }
        each::<Source, Out>(row, convert)
    }
}

#[inline(always)]
fn round_ties_even(value: f32) -> f32 {
    // From here up an f32 has no fraction, so adding this much rounds one away.
    const WHOLE: f32 = (1 << 23) as f32;
    let shift = WHOLE.copysign(value);
    if value.abs() < WHOLE { value + shift - shift } else { value }
}
