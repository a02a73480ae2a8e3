//! Single elements, iteration and printing.

use crate::DType;
use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{self, output, status};
use crate::layout::dtype::tensor_dtype_t;
use crate::tensor::number::Scalar;
use crate::tensor::parts::Addresses;
use crate::tensor::{RawTensor, byte_range, ranges_meet};
use core::ffi::{c_char, c_void};

/// A position among a tensor's elements. Its contents are private.
#[repr(C)]
pub struct tensor_iterator_t {
    opaque: [usize; 32],
}

const _: () = assert!(size_of::<Addresses>() <= size_of::<tensor_iterator_t>());

unsafe fn element(tensor: &RawTensor, index: *const usize) -> Result<*mut u8> {
    // SAFETY: C's index has an item for each axis.
    Ok(tensor.element(tensor.desc.locate(unsafe { args::per_axis(index, tensor.desc.rank()) }?)?))
}

unsafe fn transfer(source: *const u8, from: DType, target: *mut u8, to: DType) {
    // SAFETY: the caller vouches for both elements.
    unsafe {
        let value = Scalar::load(source, from);
        if from == to { value } else { Scalar::cast(value.to_number(), to) }.store(target);
    }
}

/// Reads the element at `index`, which has one entry an axis, into a variable of type `dtype`. If that is
/// not the dtype of the tensor, the value is converted as by `tensor_cast`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_get(
    tensor: *const RawTensor,
    index: *const usize,
    dtype: tensor_dtype_t,
    value: *mut c_void,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory, lists of the stated lengths, and buffers of the stated
    // sizes.
    status(|| unsafe {
        args::check_pointer(value)?;
        let tensor = args::tensor(tensor)?;
        transfer(element(tensor, index)?, tensor.desc.dtype(), value.cast(), DType::from_code(dtype)?);
        Ok(())
    })
}

/// Writes the element at `index`, which has one entry an axis, from a variable of type `dtype`. If that is
/// not the dtype of the tensor, the value is converted as by `tensor_cast`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_set(
    tensor: *const RawTensor,
    index: *const usize,
    dtype: tensor_dtype_t,
    value: *const c_void,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory, lists of the stated lengths, and buffers of the stated
    // sizes.
    status(|| unsafe {
        args::check_pointer(value)?;
        let tensor = args::input(tensor)?.check_output()?.tensor;
        transfer(value.cast(), DType::from_code(dtype)?, element(tensor, index)?, tensor.desc.dtype());
        Ok(())
    })
}

/// Reads the element of an f32 tensor at `index`, which has one entry an axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_get_f32(
    tensor: *const RawTensor,
    index: *const usize,
    value: *mut f32,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory, lists of the stated lengths, and room for each result; the
    // address is that of an f32 element (T2, T3).
    unsafe {
        output(value, || {
            let tensor = args::tensor(tensor)?;
            Ok(tensor.typed_element::<f32>(args::per_axis(index, tensor.desc.rank())?)?.read())
        })
    }
}

/// Writes the element of an f32 tensor at `index`, which has one entry an axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_set_f32(
    tensor: *const RawTensor,
    index: *const usize,
    value: f32,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and lists of the stated lengths; the address is that of a
    // writable f32 element (T2 to T4).
    status(|| unsafe {
        let tensor = args::input(tensor)?.check_output()?.tensor;
        tensor.typed_element::<f32>(args::per_axis(index, tensor.desc.rank())?)?.write(value);
        Ok(())
    })
}

/// Starts before the first element of `tensor`. The iterator keeps its own copy of the layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_iterator_init(
    iterator: *mut tensor_iterator_t,
    tensor: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses and tensors over live memory.
    unsafe { output(iterator.cast(), || Ok(args::tensor(tensor)?.addresses())) }
}

/// The address of the next element, in row-major order of the indices. It is NULL after the last, and if
/// `iterator` is NULL. Do not write through it if the tensor is read-only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_iterator_next(iterator: *mut tensor_iterator_t) -> *mut c_void {
    // SAFETY: C passes null, or a struct that one call at a time uses; any bytes are valid `Addresses`, which reads
    // no memory.
    let next = args::check_pointer(iterator)
        .ok()
        .and_then(|()| unsafe { &mut *iterator.cast::<Addresses>() }.next());
    next.unwrap_or_default().cast()
}

/// Writes the values as NUL-terminated nested lists, such as `[[1, 2], [3, 4]]`, without `printf`. `needed`,
/// if not NULL, gets the bytes that this takes. A NULL `buffer` with 0 `bytes` only asks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_format(
    tensor: *const RawTensor,
    buffer: *mut c_char,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory, buffers of the stated sizes, and room for each result.
    status(|| unsafe {
        let read = args::input(tensor)?.check()?;
        require(!ranges_meet(&(read.start..read.end), &byte_range(buffer, bytes)), Error::Overlap)?;
        args::text(buffer, bytes, needed, &|text| read.tensor.print(text))
    })
}
