//! Conversions between dtypes, from a tensor or from a ring buffer. A graph converts only to f32.

use super::copy::copy_raw;
use super::eager;
use super::elementwise::by_rows;
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, Prepare};
use crate::kernel::cast::{Conversion, row};
use crate::kernel::copy;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, Element, Tensor, TensorMut};

pub(crate) static CAST: Definition = Definition {
    in_place: 1,
    gradient_nodes: [1, 0, 0, 0],
    shape,
    prepare: Some(prepare),
    gradient: Some(|pass, _| pass.gradient),
    ..Definition::new(Code::Cast)
};

/// A finite f64 can overflow f32, which would slip past the check of the inputs.
fn shape(inputs: &[&Descriptor], _: &Attributes) -> Result<Descriptor> {
    require(inputs[0].dtype() != DType::F64, Error::UnsupportedDType(DType::F64))?;
    Ok(Descriptor { dtype: DType::F32.code(), ..*inputs[0] })
}

fn prepare(call: &Call) -> Result<()> {
    let prepare: Prepare = match call.inputs[0].desc.dtype() {
        DType::Bool => by_rows!(cast_bool: row::<bool, f32>),
        DType::I8 => by_rows!(cast_i8: row::<i8, f32>),
        DType::I16 => by_rows!(cast_i16: row::<i16, f32>),
        DType::I32 => by_rows!(cast_i32: row::<i32, f32>),
        DType::I64 => by_rows!(cast_i64: row::<i64, f32>),
        DType::U8 => by_rows!(cast_u8: row::<u8, f32>),
        DType::U16 => by_rows!(cast_u16: row::<u16, f32>),
        DType::U32 => by_rows!(cast_u32: row::<u32, f32>),
        DType::U64 => by_rows!(cast_u64: row::<u64, f32>),
        DType::F16 => by_rows!(cast_f16: row::<half::f16, f32>),
        DType::BF16 => by_rows!(cast_bf16: row::<half::bf16, f32>),
        DType::F32 => by_rows!(cast_f32: row::<f32, f32>),
        DType::F64 => return Err(Error::UnsupportedDType(DType::F64)),
    };
    prepare(call)
}

pub(crate) unsafe fn convert_raw(source: &RawTensor, conversion: &Conversion, out: &RawTensor) -> Result<()> {
    eager::validate_broadcast(source, out)?;
    check_dtypes(source, conversion, out)?;
    // SAFETY: both are valid, of the conversion's dtypes, and apart or identical.
    unsafe { conversion.run(source, out) };
    Ok(())
}

fn check_dtypes(source: &RawTensor, conversion: &Conversion, out: &RawTensor) -> Result<()> {
    source.require_dtype(conversion.source)?;
    out.require_dtype(conversion.out)
}

/// Validates both tensors, so that the conversion is chosen for real dtypes.
pub(crate) fn scaled_conversion(
    source: &RawTensor,
    scale: f32,
    offset: f32,
    out: &RawTensor,
) -> Result<Conversion> {
    Conversion::any_scaled(
        source.check()?.tensor.desc.dtype(),
        out.check()?.tensor.desc.dtype(),
        scale,
        offset,
    )
}

pub(crate) unsafe fn cast_raw(source: &RawTensor, out: &RawTensor) -> Result<()> {
    // SAFETY: the caller vouches for the buffers.
    unsafe {
        if source.desc.dtype == out.desc.dtype {
            return copy_raw(source, out);
        }
        convert_raw(source, &Conversion::any(source.desc.dtype(), out.desc.dtype()), out)
    }
}

/// Validates a ring copy, and calls `visit` on the source and the target of each of its two pieces.
fn ring_pieces(
    ring: &RawTensor,
    axis: i32,
    start: usize,
    out: &RawTensor,
    visit: &dyn Fn(&RawTensor, &RawTensor),
) -> Result<()> {
    let axis = ring.desc.axis(axis)?;
    eager::same_shape_beside(axis, &ring.desc, &out.desc)?;
    let (capacity, count) = (ring.desc.shape[axis], out.desc.shape[axis]);
    require(count <= capacity, Error::ShapeMismatch)?;
    require(start < capacity.max(1), Error::Index)?;
    let before_end = count.min(capacity - start);
    for (from, to, length) in [(start, 0, before_end), (0, before_end, count - before_end)] {
        visit(&ring.with(ring.desc.narrow(axis, from, length)), &out.with(out.desc.narrow(axis, to, length)));
    }
    Ok(())
}

pub(crate) unsafe fn ring_convert_raw(
    ring: &RawTensor,
    axis: i32,
    start: usize,
    conversion: &Conversion,
    out: &RawTensor,
) -> Result<()> {
    eager::validate_tensors(&[ring], 0, out)?;
    check_dtypes(ring, conversion, out)?;
    // SAFETY: the pieces are views of valid tensors that are apart, of the conversion's dtypes.
    ring_pieces(ring, axis, start, out, &|source, target| unsafe { conversion.run(source, target) })
}

pub(crate) unsafe fn ring_copy_raw(ring: &RawTensor, axis: i32, start: usize, out: &RawTensor) -> Result<()> {
    eager::validate_tensors(&[ring], 0, out)?;
    eager::same_dtype(&ring.desc, &out.desc)?;
    // SAFETY: the pieces are views of valid tensors that are apart, of one dtype.
    ring_pieces(ring, axis, start, out, &|source, target| unsafe { copy::copy(source, target) })
}

/// Converts `source`, broadcast, to the dtype of `out`.
///
/// Float to integer drops the fraction and saturates, and NaN gives 0. Integer to integer wraps. A float
/// result is rounded once, to nearest even. Anything but zero is true.
pub fn cast(source: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { cast_raw(&source.raw, &out.raw) }
}

/// As [`cast`], but links only the kernel from `Source` to `Out`.
pub fn cast_typed<Source: Element, Out: Element>(source: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { convert_raw(&source.raw, &Conversion::typed::<Source, Out>(), &out.raw) }
}

/// `out = source × scale + offset`, computed in f32, which one of the two tensors must be. An integer
/// result is rounded to nearest even and saturates, and NaN gives 0.
///
/// ```
/// # use baretensor::{Tensor, TensorMut, ops};
/// let mut q15 = [0i16; 3];
/// let values = Tensor::from_slice(&[-1.0f32, 0.25, 1.0], &[3])?;
/// ops::cast_scaled(values, 32768.0, 0.0, &mut TensorMut::from_slice(&mut q15, &[3])?)?;
/// assert_eq!(q15, [-32768, 8192, 32767]);
/// # Ok::<(), baretensor::Error>(())
/// ```
pub fn cast_scaled(source: Tensor, scale: f32, offset: f32, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { convert_raw(&source.raw, &scaled_conversion(&source.raw, scale, offset, &out.raw)?, &out.raw) }
}

/// As [`cast_scaled`], but links only the kernel from `Source` to f32.
pub fn cast_scaled_to_f32<Source: Element>(
    source: Tensor,
    scale: f32,
    offset: f32,
    out: &mut TensorMut,
) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { convert_raw(&source.raw, &Conversion::typed_scaled::<Source, f32>(scale, offset), &out.raw) }
}

/// As [`cast_scaled`], but links only the kernel from f32 to `Out`.
pub fn cast_scaled_from_f32<Out: Element>(
    source: Tensor,
    scale: f32,
    offset: f32,
    out: &mut TensorMut,
) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { convert_raw(&source.raw, &Conversion::typed_scaled::<f32, Out>(scale, offset), &out.raw) }
}

/// Copies a window of a ring buffer. It begins at index `start` of `axis`, carries on from index 0 at the
/// end, and is as long as `out` is on that axis. The other axes and the dtypes must match.
pub fn ring_copy(ring: Tensor, axis: i32, start: usize, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { ring_copy_raw(&ring.raw, axis, start, &out.raw) }
}

/// As [`ring_copy`], converting as [`cast_scaled`] does.
pub fn ring_cast_scaled(
    ring: Tensor,
    axis: i32,
    start: usize,
    scale: f32,
    offset: f32,
    out: &mut TensorMut,
) -> Result<()> {
    let conversion = scaled_conversion(&ring.raw, scale, offset, &out.raw)?;
    // SAFETY: the views borrow their elements.
    unsafe { ring_convert_raw(&ring.raw, axis, start, &conversion, &out.raw) }
}

/// As [`ring_cast_scaled`], but links only the kernel from `Source` to f32.
pub fn ring_cast_scaled_to_f32<Source: Element>(
    ring: Tensor,
    axis: i32,
    start: usize,
    scale: f32,
    offset: f32,
    out: &mut TensorMut,
) -> Result<()> {
    let conversion = Conversion::typed_scaled::<Source, f32>(scale, offset);
    // SAFETY: the views borrow their elements.
    unsafe { ring_convert_raw(&ring.raw, axis, start, &conversion, &out.raw) }
}
