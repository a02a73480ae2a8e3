//! ND4J's view of a layout: order, element-wise stride, extras and shapeInfo.

use super::text::{self, Text};
use super::{DType, Descriptor, Flags, MAX_RANK, Order};
use crate::error::{Error, Result, require};

/// The most words in a shapeInfo.
pub const TENSOR_MAX_SHAPE_INFO: usize = 16;

const SPARSE_BIT: i64 = 1 << 1;
const COMPRESSED_BIT: i64 = 1 << 2;
const EMPTY_BIT: i64 = 1 << 3;
const TEXT_BIT: i64 = 1 << 20;
const UNSIGNED_BIT: i64 = 1 << 23;

fn dtype_bits(dtype: DType) -> i64 {
    let integer = 1 << (15 + dtype.size().trailing_zeros());
    match dtype {
        DType::BF16 => 1 << 11,
        DType::F16 => 1 << 12,
        DType::F32 => 1 << 13,
        DType::F64 => 1 << 14,
        DType::I8 | DType::I16 | DType::I32 | DType::I64 => integer,
        DType::U8 | DType::U16 | DType::U32 | DType::U64 => integer | UNSIGNED_BIT,
        DType::Bool => 1 << 19,
    }
}

fn dtype_in(extras: i64) -> Result<DType> {
    require(extras & SPARSE_BIT == 0, Error::Sparse)?;
    require(extras & COMPRESSED_BIT == 0, Error::Compressed)?;
    require(extras & TEXT_BIT == 0, Error::Text)?;
    let mut dtypes = (DType::Bool.code()..).map_while(|code| DType::from_code(code).ok());
    dtypes.find(|&dtype| dtype_bits(dtype) == extras & !EMPTY_BIT).ok_or(Error::UnknownDType)
}

/// One number an axis, in this target's width.
fn per_axis<T>(
    given: &[impl Copy + Into<i64>],
    convert: impl Fn(i64) -> Result<T>,
) -> Result<heapless::Vec<T, MAX_RANK>> {
    require(given.len() <= MAX_RANK, Error::Rank)?;
    let mut numbers = heapless::Vec::new();
    for &number in given {
        numbers.push(convert(number.into())?).map_err(|_| Error::Rank)?;
    }
    Ok(numbers)
}

fn to_signed(number: i64) -> Result<isize> {
    number.try_into().map_err(|_| Error::Overflow)
}

fn to_unsigned(number: i64) -> Result<usize> {
    require(number >= 0, Error::Argument)?;
    Ok(to_signed(number)? as usize)
}

impl Order {
    /// `c` or `f`.
    pub(crate) fn letter(self) -> i64 {
        i64::from(if self == Self::RowMajor { b'c' } else { b'f' })
    }

    pub(crate) fn from_letter(letter: i64) -> Result<Self> {
        [Self::RowMajor, Self::ColumnMajor]
            .into_iter()
            .find(|order| order.letter() == letter)
            .ok_or(Error::Argument)
    }
}

impl Descriptor {
    /// A dense, row-major layout from signed 32- or 64-bit lengths.
    pub fn from_shape(dtype: DType, shape: &[impl Copy + Into<i64>]) -> Result<Self> {
        Self::new(dtype, &per_axis(shape, to_unsigned)?)
    }

    /// A dense, row-major layout with the dtype that `extras` names.
    pub fn from_extras(shape: &[i64], extras: i64) -> Result<Self> {
        Self::from_shape(dtype_in(extras)?, shape)?.with_empty_bit(extras)
    }

    /// A layout from every field of ND4J's `LongShapeDescriptor`, or of its 32-bit `ShapeDescriptor`.
    /// An `element_wise_stride` of 0 or -1 means unknown; another must agree with the strides and the order.
    pub fn from_fields<Length: Copy + Into<i64>>(
        shape: &[Length],
        strides: &[Length],
        offset: i64,
        element_wise_stride: i64,
        order: Order,
        extras: i64,
    ) -> Result<Self> {
        let layout = Self::import(shape, strides, element_wise_stride, order, extras)?;
        let layout = Self { offset: to_unsigned(offset)?, ..layout };
        layout.with_axes().measure()?;
        Ok(layout)
    }

    /// Reads a [`ShapeInfo`]'s words. They hold no offset, so the lowest element is number 0.
    pub fn from_shape_info(words: &[i64]) -> Result<Self> {
        let (&rank, words) = words.split_first().ok_or(Error::Truncated)?;
        require(rank >= 0, Error::Malformed)?;
        require(rank <= MAX_RANK as i64, Error::Rank)?;
        let (shape, words) = words.split_at_checked(rank as usize).ok_or(Error::Truncated)?;
        let (strides, words) = words.split_at_checked(rank as usize).ok_or(Error::Truncated)?;
        let (&[extras, step, order], rest) = words.split_first_chunk().ok_or(Error::Truncated)?;
        require(rest.is_empty(), Error::Malformed)?;
        Self::import(shape, strides, step, Order::from_letter(order)?, extras)
    }

    fn import<Length: Copy + Into<i64>>(
        shape: &[Length],
        strides: &[Length],
        step: i64,
        order: Order,
        extras: i64,
    ) -> Result<Self> {
        let (shape, strides) = (per_axis(shape, to_unsigned)?, per_axis(strides, to_signed)?);
        let flags = if order == Order::RowMajor { Flags::NONE } else { Flags::COLUMN_MAJOR };
        let layout =
            Self::with_layout(dtype_in(extras)?, &shape, Some(&strides), flags)?.with_empty_bit(extras)?;
        let agrees = step == layout.element_wise_stride() as i64 && order == layout.order();
        require(agrees || step == 0 || step == -1, Error::Strides)?;
        Ok(layout)
    }

    fn with_empty_bit(self, extras: i64) -> Result<Self> {
        if extras & EMPTY_BIT == 0 || self.is_empty() {
            return Ok(self);
        }
        require(self.rank == 0, Error::ShapeMismatch)?;
        Ok(Self { order: self.order, ..Self::empty(self.dtype()) })
    }

    /// The order in which the elements are evenly spaced. Where that is both or neither, the order that
    /// the layout was made in.
    pub fn order(&self) -> Order {
        let column_major = match (self.even_step(false), self.even_step(true)) {
            (Some(_), None) => false,
            (None, Some(_)) => true,
            _ => self.order != 0,
        };
        if column_major { Order::ColumnMajor } else { Order::RowMajor }
    }

    /// The constant step from each element to the next, taken in [`order`](Self::order), or 0 if there
    /// is none. With fewer than two elements it is 1.
    pub fn element_wise_stride(&self) -> isize {
        self.even_step(false).or_else(|| self.even_step(true)).unwrap_or(0)
    }

    fn even_step(&self, column_major: bool) -> Option<isize> {
        let rank = if self.is_empty() { 0 } else { self.rank() };
        let fastest_first = (0..rank).map(|step| if column_major { step } else { rank - 1 - step });
        let (mut step, mut covered) = (None, 1);
        for axis in fastest_first.filter(|&axis| self.shape[axis] != 1) {
            let first: &mut isize = step.get_or_insert(self.strides[axis]);
            if first.checked_mul(covered) != Some(self.strides[axis]) {
                return None;
            }
            covered *= self.shape[axis] as isize;
        }
        step.or(Some(1))
    }

    /// ND4J's bits for the dtype, and for having no elements.
    pub fn extras(&self) -> i64 {
        dtype_bits(self.dtype()) | if self.is_empty() { EMPTY_BIT } else { 0 }
    }

    /// The layout in ND4J's form, which leaves out the offset.
    ///
    /// ```
    /// # use baretensor::{DType, Descriptor};
    /// let layout = Descriptor::new(DType::F32, &[2, 3])?;
    /// assert_eq!(*layout.shape_info(), [2, 2, 3, 3, 1, 8192, 1, 99]);
    /// assert_eq!(Descriptor::from_shape_info(&layout.shape_info())?, layout);
    /// # Ok::<(), baretensor::Error>(())
    /// ```
    pub fn shape_info(&self) -> ShapeInfo {
        // ND4J gives a dense row or column vector the strides [1, 1].
        let strides = match (self.shape(), self.strides()) {
            (&[1, length], &[stride, 1]) | (&[length, 1], &[1, stride]) if stride == length as isize => {
                &[1, 1]
            }
            (_, strides) => strides,
        };
        let mut words = heapless::Vec::new();
        // Six axes fit.
        let mut push = |word| _ = words.push(word);
        push(self.rank.into());
        self.shape().iter().for_each(|&length| push(length as i64));
        strides.iter().for_each(|&stride| push(stride as i64));
        [self.extras(), self.element_wise_stride() as i64, self.order().letter()].into_iter().for_each(push);
        ShapeInfo(words)
    }
}

/// ND4J's shapeInfo, as a slice of words: rank, shape, strides, extras, element-wise stride, and order
/// (99 or 102). It displays as ND4J's `toString` does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ShapeInfo(heapless::Vec<i64, TENSOR_MAX_SHAPE_INFO>);

impl ShapeInfo {
    pub(crate) fn describe(&self, text: &mut dyn Text) {
        let mut words = self.iter().copied();
        let rank = self.len() / 2 - 2;
        text.put("[");
        for count in [1, rank, rank, 1, 1] {
            text.signed_list(&mut words.by_ref().take(count));
            text.put(",");
        }
        text.put(if words.next() == Some(Order::RowMajor.letter()) { "c]" } else { "f]" });
    }
}

impl core::ops::Deref for ShapeInfo {
    type Target = [i64];

    fn deref(&self) -> &[i64] {
        &self.0
    }
}

impl core::fmt::Display for ShapeInfo {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        text::display(formatter, |text| self.describe(text))
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for ShapeInfo {
    fn format(&self, formatter: defmt::Formatter) {
        defmt::write!(formatter, "{=[?]}", **self);
    }
}
