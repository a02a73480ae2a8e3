//! ND4J's forms of a descriptor.

use super::descriptor::descriptor;
use crate::error::status::tensor_status_t;
use crate::error::{Error, require};
use crate::ffi::args::{self, output, per_axis, status};
use crate::layout::dtype::tensor_dtype_t;
use crate::{DType, Descriptor, Order};
use core::ffi::c_char;

/// A dense, row-major descriptor from signed 32-bit lengths.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_from_shape_i32(
    desc: *mut Descriptor,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const i32,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and lists of the stated lengths.
    unsafe { output(desc, || Descriptor::from_shape(DType::from_code(dtype)?, per_axis(shape, rank)?)) }
}

/// A dense, row-major descriptor from signed 64-bit lengths.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_from_shape_i64(
    desc: *mut Descriptor,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const i64,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and lists of the stated lengths.
    unsafe { output(desc, || Descriptor::from_shape(DType::from_code(dtype)?, per_axis(shape, rank)?)) }
}

/// A dense, row-major descriptor with the dtype that ND4J's `extras` names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_from_extras(
    desc: *mut Descriptor,
    rank: usize,
    shape: *const i64,
    extras: i64,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and lists of the stated lengths.
    unsafe { output(desc, || Descriptor::from_extras(per_axis(shape, rank)?, extras)) }
}

/// A descriptor from every field of ND4J's `LongShapeDescriptor`. `order` is 'c' or 'f'. An
/// `element_wise_stride` of 0 or -1 means unknown; another must agree with the strides and the order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_from_fields_i64(
    desc: *mut Descriptor,
    rank: usize,
    shape: *const i64,
    strides: *const i64,
    offset: i64,
    element_wise_stride: i64,
    order: i32,
    extras: i64,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and lists of the stated lengths.
    unsafe {
        output(desc, || {
            let (shape, strides) = (per_axis(shape, rank)?, per_axis(strides, rank)?);
            let order = Order::from_letter(order.into())?;
            Descriptor::from_fields(shape, strides, offset, element_wise_stride, order, extras)
        })
    }
}

/// As `tensor_desc_from_fields_i64`, from ND4J's 32-bit `ShapeDescriptor`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_from_fields_i32(
    desc: *mut Descriptor,
    rank: usize,
    shape: *const i32,
    strides: *const i32,
    offset: i64,
    element_wise_stride: i32,
    order: i32,
    extras: i64,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and lists of the stated lengths.
    unsafe {
        output(desc, || {
            let (shape, strides) = (per_axis(shape, rank)?, per_axis(strides, rank)?);
            let order = Order::from_letter(order.into())?;
            Descriptor::from_fields(shape, strides, offset, element_wise_stride.into(), order, extras)
        })
    }
}

/// Reads ND4J's shapeInfo from exactly `count` words. It holds no offset, so the lowest element is number 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_from_shape_info(
    desc: *mut Descriptor,
    count: usize,
    words: *const i64,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and lists of the stated lengths.
    unsafe { output(desc, || Descriptor::from_shape_info(args::list(words, count)?)) }
}

/// Writes ND4J's shapeInfo: rank, shape, strides, extras, element-wise stride and order. `needed`, if not
/// NULL, gets its 2 * rank + 4 words. NULL `words` with a `capacity` of 0 only asks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_shape_info(
    desc: *const Descriptor,
    words: *mut i64,
    capacity: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    status(|| unsafe {
        let info = descriptor(desc)?.shape_info();
        args::report(needed, info.len())?;
        if words.is_null() && capacity == 0 {
            return Ok(());
        }
        args::check_pointer(words)?;
        require(info.len() <= capacity, Error::BufferTooSmall)?;
        words.copy_from_nonoverlapping(info.as_ptr(), info.len());
        Ok(())
    })
}

/// 'c' (row-major) or 'f' (column-major): the order in which the elements are evenly spaced. Where that is
/// both or neither, the order that the layout was made in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_order(desc: *const Descriptor, order: *mut i32) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(order, || Ok(descriptor(desc)?.order().letter() as i32)) }
}

/// The constant step from each element to the next, or 0 if there is none. With fewer than two elements it is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_element_wise_stride(
    desc: *const Descriptor,
    stride: *mut isize,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(stride, || Ok(descriptor(desc)?.element_wise_stride())) }
}

/// ND4J's bits for the dtype, and for having no elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_extras(desc: *const Descriptor, extras: *mut i64) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(extras, || Ok(descriptor(desc)?.extras())) }
}

/// As `tensor_desc_format`, in the form of ND4J's `toString`: `[2,2, 3,3, 1,8192,1,c]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_desc_format_nd4j(
    desc: *const Descriptor,
    buffer: *mut c_char,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs, buffers of the stated sizes, and room for each result.
    status(|| unsafe {
        let info = descriptor(desc)?.shape_info();
        args::text(buffer, bytes, needed, &|text| info.describe(text))
    })
}
