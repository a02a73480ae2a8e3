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

    /// Pairs with f32 have their own loops. The rest share one, since 169 would not fit in flash.
    pub fn any(source: DType, out: DType) -> Self {
        match (source, out) {
            (_, DType::F32) => for_dtype!(source, T => Self::typed::<T, f32>()),
            (DType::F32, _) => for_dtype!(out, T => Self::typed::<f32, T>()),
            _ => Self::new(source, out, any_row),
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
    unsafe { map::unary(row, |bits| Out::from_number(Source::from_stored(bits).to_number()).to_stored()) }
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
    let convert = |bits| {
        let value = f32::from_number(Source::from_stored(bits).to_number());
        let scaled = value * scale + offset;
        let rounded = if Out::DTYPE.is_integer() { round_ties_even(scaled) } else { scaled };
        Out::from_number(Number::Single(rounded)).to_stored()
    };
    // SAFETY: the caller vouches for the row.
    unsafe { map::unary(row, convert) }
}

#[inline(always)]
fn round_ties_even(value: f32) -> f32 {
    // From here up an f32 has no fraction, so adding this much rounds one away.
    const WHOLE: f32 = (1 << 23) as f32;
    let shift = WHOLE.copysign(value);
    if value.abs() < WHOLE { value + shift - shift } else { value }
}
