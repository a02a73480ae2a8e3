//! Bad input gets its own error, and changes nothing.

use crate::{buffer, strided, zeros};
use baretensor::DType::{BF16, Bool, F16, F32, F64, I8, I16, I32, I64, U8};
use baretensor::Error::{self, Axis, DTypeMismatch, Index, Overflow, ShapeMismatch, UnsupportedDType};
use baretensor::ops::{self, Comparison::Less};
use baretensor::{DType, Descriptor, Flags, Result, Tensor, TensorMut};

fn input(dtype: DType, shape: &[usize]) -> Tensor<'static> {
    zeros(dtype, shape).into()
}

#[track_caller]
fn refuses_into(layout: Descriptor, error: Error, call: impl FnOnce(&mut TensorMut) -> Result<()>) {
    let memory = buffer(layout.required_bytes(), 0xa5);
    assert_eq!(call(&mut TensorMut::wrap(memory, layout).unwrap()), Err(error));
    assert!(memory.iter().all(|&byte| byte == 0xa5), "the output was written");
}

#[track_caller]
fn refuses(dtype: DType, shape: &[usize], error: Error, call: impl FnOnce(&mut TensorMut) -> Result<()>) {
    refuses_into(Descriptor::new(dtype, shape).unwrap(), error, call);
}

#[test]
fn layouts_and_buffers() -> Result<()> {
    assert_eq!(Descriptor::new(F32, &[1; 7]), Err(Error::Rank));
    let root = 1 << (usize::BITS / 2);
    for shape in [&[root, root][..], &[usize::MAX / 8 + 1], &[0, usize::MAX]] {
        assert_eq!(Descriptor::new(F32, shape), Err(Overflow));
    }
    for stride in [isize::MAX, isize::MIN, isize::MAX / 4] {
        assert_eq!(Descriptor::with_layout(F32, &[3], Some(&[stride]), Flags::NONE), Err(Overflow));
    }
    assert_eq!([0, 14, u32::MAX].map(DType::from_code), [Err(Error::UnknownDType); 3]);
    let pair = Descriptor::new(F32, &[2])?;
    assert_eq!(Tensor::wrap(buffer(7, 0), pair).err(), Some(Error::BufferTooSmall));
    assert_eq!(TensorMut::create(&mut buffer(9, 0)[1..], pair).err(), Some(Error::Misaligned));
    Ok(())
}

#[test]
fn mismatched_shapes() {
    let (matrix, row, indices) = (input(F32, &[2, 3]), input(F32, &[3]), input(I32, &[2, 3]));
    let mismatch = |shape: &[usize], call: &dyn Fn(&mut TensorMut) -> Result<()>| {
        refuses(F32, shape, ShapeMismatch, call)
    };
    mismatch(&[2, 3], &|out| ops::add(matrix, input(F32, &[2]), out));
    mismatch(&[3, 2], &|out| ops::add_f32(matrix, matrix, out));
    mismatch(&[2, 3], &|out| ops::mul(row, row, out));
    mismatch(&[1, 3], &|out| ops::sub(row, row, out));
    mismatch(&[3], &|out| ops::copy(matrix, out));
    mismatch(&[5], &|out| ops::reshape_gradient(matrix, out));
    mismatch(&[2], &|out| ops::sum(matrix, &[0], out));
    mismatch(&[1], &|out| ops::sum(matrix, &[], out));
    mismatch(&[], &|out| ops::dot(row, input(F32, &[1]), out));
    mismatch(&[], &|out| ops::dot(input(F32, &[]), input(F32, &[]), out));
    mismatch(&[3], &|out| ops::dot(matrix, row, out));
    mismatch(&[2, 3], &|out| ops::index_select(matrix, 0, input(I32, &[3]), out));
    mismatch(&[2, 4], &|out| ops::gather(matrix, 0, input(I32, &[2, 4]), out));
    mismatch(&[2, 3], &|out| ops::scatter_add(input(F32, &[2, 2]), 0, indices, out));
    mismatch(&[2, 2], &|out| ops::scatter_add(matrix, 0, indices, out));
    mismatch(&[5, 3], &|out| ops::concat(&[matrix, matrix], 0, out));
    mismatch(&[3, 3], &|out| ops::concat(&[matrix, matrix], 0, out));
    mismatch(&[3, 3], &|out| ops::concat(&[matrix, row], 0, out));
    mismatch(&[5], &|out| ops::pad(row, &[1], &[2], 0, out));
    mismatch(&[3], &|out| ops::pad(row, &[usize::MAX], &[1], 0, out));
    mismatch(&[3], &|out| ops::pad(row, &[], &[], 0, out));
    mismatch(&[4], &|out| ops::ring_copy(row, 0, 0, out));
    mismatch(&[1, 2], &|out| ops::ring_copy(matrix, 0, 0, out));
    refuses(I32, &[2], ShapeMismatch, |out| ops::argmax(input(F32, &[2, 0]), 1, out));
}

#[test]
fn bad_axes_and_indices() -> Result<()> {
    let (matrix, row) = (input(F32, &[2, 2]), input(F32, &[2]));
    refuses(F32, &[2], Axis, |out| ops::sum(matrix, &[2], out));
    refuses(F32, &[2], Axis, |out| ops::sum(matrix, &[1, -1], out));
    refuses(I32, &[2], Axis, |out| ops::argmax(matrix, -3, out));
    refuses(F32, &[2], Axis, |out| ops::concat(&[row], 1, out));
    refuses(F32, &[2], Index, |out| ops::ring_copy(row, 0, 2, out));
    for last in [2, -1, 1 << 32, i64::MIN] {
        let data = [0, last];
        let indices = Tensor::from_slice(&data, &[2])?;
        refuses(F32, &[2], Index, |out| ops::index_select(row, 0, indices, out));
        refuses(F32, &[2], Index, |out| ops::gather(row, 0, indices, out));
        refuses(F32, &[2], Index, |out| {
            ops::scatter_add(Tensor::from_slice(&[1f32; 2], &[2])?, 0, indices, out)
        });
    }
    refuses(I8, &[], Overflow, |out| ops::argmax(input(F32, &[129]), 0, out));
    ops::argmax(input(F32, &[256]), 0, &mut zeros(U8, &[]))
}

#[test]
fn an_unsupported_dtype_is_named() {
    for dtype in [Bool, F16, BF16] {
        let (x, error) = (input(dtype, &[2]), UnsupportedDType(dtype));
        assert_eq!(error.to_string(), format!("{dtype} is not supported here"));
        refuses(dtype, &[2], error, |out| ops::add(x, x, out));
        refuses(dtype, &[2], error, |out| ops::maximum(x, x, out));
        refuses(dtype, &[2], error, |out| ops::clamp(x, 0, 1, out));
        refuses(Bool, &[2], error, |out| ops::compare(x, Less, x, out));
        refuses(dtype, &[], error, |out| ops::sum(x, &[], out));
        refuses(dtype, &[], error, |out| ops::dot(x, x, out));
        refuses(I32, &[], error, |out| ops::argmax(x, 0, out));
        refuses(dtype, &[2], error, |out| ops::scatter_add(x, 0, input(I32, &[2]), out));
        refuses(F32, &[2], error, |out| ops::gather(input(F32, &[2]), 0, x, out));
    }
    let (x, error) = (input(F64, &[2]), UnsupportedDType(F64));
    refuses(F64, &[2], error, |out| ops::add_f32(x, x, out));
    refuses(F64, &[2], error, |out| ops::fill_f32(1.0, out));
    refuses(F64, &[2], error, |out| ops::clamp_f32(x, 0.0, 1.0, out));
    refuses(F64, &[2], error, |out| ops::pad_f32(x, &[0], &[0], 1.0, out));
    refuses(F64, &[2], error, |out| ops::compare(x, Less, x, out));
    refuses(F64, &[2], error, |out| ops::select_where(x, x, x, out));
    refuses(F64, &[], error, |out| ops::argmax(x, 0, out));
    refuses(F32, &[2], error, |out| ops::cast_scaled_to_f32::<i16>(x, 1.0, 0.0, out));
}

#[test]
fn mismatched_dtypes() {
    let (x, floats) = (input(I16, &[2]), input(F32, &[2]));
    refuses(I16, &[2], DTypeMismatch, |out| ops::add(x, floats, out));
    refuses(I32, &[2], DTypeMismatch, |out| ops::add(x, x, out));
    refuses(F16, &[2], DTypeMismatch, |out| ops::copy(x, out));
    refuses(I16, &[], DTypeMismatch, |out| ops::sum(x, &[], out));
    refuses(I64, &[], DTypeMismatch, |out| ops::dot(floats, floats, out));
    refuses(I16, &[4], DTypeMismatch, |out| ops::concat(&[x, floats], 0, out));
    refuses(I32, &[2], DTypeMismatch, |out| ops::cast_scaled(x, 1.0, 0.0, out));
}

#[test]
fn outputs_whose_elements_repeat() {
    let (x, indices) = (input(F32, &[2]), input(I32, &[2]));
    let read_only = |call: &dyn Fn(&mut TensorMut) -> Result<()>| {
        refuses_into(strided(F32, &[2], &[0]), Error::ReadOnly, call)
    };
    read_only(&|out| ops::add_f32(x, x, out));
    read_only(&|out| ops::fill(1, out));
    read_only(&|out| ops::cast(indices, out));
    read_only(&|out| ops::reshape_copy(x, out));
    read_only(&|out| ops::sum(input(F32, &[2, 2]), &[0], out));
    read_only(&|out| ops::scatter_add(x, 0, indices, out));
    read_only(&|out| ops::concat(&[x], 0, out));
    read_only(&|out| ops::pad(x, &[0], &[0], 1, out));
    read_only(&|out| ops::ring_copy(x, 0, 0, out));
}
