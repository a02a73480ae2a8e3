//! MLeap's `TensorType`.

use super::room;
use crate::error::status::tensor_status_t;
use crate::error::{Error, Result};
use crate::ffi::args::{self, output, status};
use crate::format::{Base, TensorType};
use crate::{Descriptor, MAX_RANK};
use core::ffi::{c_char, c_void};

/// The most bytes that a written type takes, with its length in front or without.
pub const TENSOR_TYPE_MAX_BYTES: usize = 74;
const _: () = assert!(TENSOR_TYPE_MAX_BYTES == TensorType::MAX_BYTES);

/// An element type and dimensions, written with the bytes of MLeap's `ml.bundle.TensorType`. Read and set
/// its fields directly. All zeros is the default, a scalar of `TENSOR_BASE_DOUBLE`.
#[repr(C)]
pub struct tensor_type_t {
    /// A `TENSOR_BASE_` number, or an unknown one, which is kept.
    base: i32,
    /// How many dimensions there are; the rest are ignored.
    rank: u32,
    /// -1 means any size.
    dimensions: [i32; MAX_RANK],
}

fn for_c(kind: TensorType) -> tensor_type_t {
    let mut dimensions = [0; MAX_RANK];
    dimensions.iter_mut().zip(kind.dimensions()).for_each(|(size, given)| *size = *given);
    tensor_type_t { base: kind.base().0, rank: kind.dimensions().len() as u32, dimensions }
}

unsafe fn read(kind: *const tensor_type_t) -> Result<TensorType> {
    // SAFETY: C passes null, or a type's struct.
    let kind = unsafe { args::input(kind) }?;
    TensorType::new(Base(kind.base), kind.dimensions.get(..kind.rank as usize).ok_or(Error::Rank)?)
}

unsafe fn descriptor<'a>(desc: *const Descriptor) -> Result<&'a Descriptor> {
    // SAFETY: C passes null, or a descriptor.
    let desc = unsafe { args::input(desc) }?;
    desc.with_axes().measure().map(|_| desc)
}

/// A type with this base and these dimensions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_init(
    kind: *mut tensor_type_t,
    base: i32,
    rank: usize,
    dimensions: *const i32,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and lists of the stated lengths.
    unsafe { output(kind, || TensorType::new(Base(base), args::per_axis(dimensions, rank)?).map(for_c)) }
}

/// The type of a descriptor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_from_desc(
    kind: *mut tensor_type_t,
    desc: *const Descriptor,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and whole structs.
    unsafe { output(kind, || TensorType::of(descriptor(desc)?).map(for_c)) }
}

/// The dense, row-major descriptor of a type. A negative dimension gives `TENSOR_ERR_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_to_desc(
    kind: *const tensor_type_t,
    desc: *mut Descriptor,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(desc, || read(kind)?.to_descriptor()) }
}

/// Succeeds if `desc` has the type's base and rank, and each of its sizes that is not -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_check(
    kind: *const tensor_type_t,
    desc: *const Descriptor,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs.
    status(|| unsafe { read(kind)?.check(descriptor(desc)?) })
}

/// Appends `count` dimensions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_add_dimensions(
    kind: *mut tensor_type_t,
    count: usize,
    dimensions: *const i32,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and lists of the stated lengths.
    unsafe { output(kind, || read(kind)?.add_dimensions(args::per_axis(dimensions, count)?).map(for_c)) }
}

/// Reads a type that fills `bytes` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_parse(
    kind: *mut tensor_type_t,
    data: *const c_void,
    bytes: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and buffers of the stated sizes.
    unsafe { output(kind, || TensorType::parse(args::list(data.cast(), bytes)?).map(for_c)) }
}

/// Reads a length and then a type. `used`, unless NULL, gets the bytes that the two took.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_parse_delimited(
    kind: *mut tensor_type_t,
    data: *const c_void,
    bytes: usize,
    used: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and buffers of the stated sizes.
    unsafe {
        output(kind, || {
            let (parsed, size) = TensorType::parse_delimited(args::list(data.cast(), bytes)?)?;
            args::report(used, size).map(|()| for_c(parsed))
        })
    }
}

/// Reads a type over this one: a base replaces its base, and dimensions are appended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_merge(
    kind: *mut tensor_type_t,
    data: *const c_void,
    bytes: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and buffers of the stated sizes.
    unsafe { output(kind, || read(kind)?.merge_from(args::list(data.cast(), bytes)?).map(for_c)) }
}

unsafe fn write(
    kind: *const tensor_type_t,
    encode: fn(&TensorType, &mut [u8]) -> Result<usize>,
    buffer: *mut c_void,
    bytes: usize,
    needed: *mut usize,
) -> Result<()> {
    let mut encoded = [0; TensorType::MAX_BYTES];
    // SAFETY: C passes null or valid pointers, and `room` checked the buffer's size.
    unsafe {
        let size = encode(&read(kind)?, &mut encoded)?;
        if let Some(buffer) = room(buffer, bytes, needed, size)? {
            buffer.copy_from_nonoverlapping(encoded.as_ptr(), size);
        }
    }
    Ok(())
}

/// Writes a type. `needed`, unless NULL, gets its size. A NULL `buffer` with 0 `bytes` only asks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_write(
    kind: *const tensor_type_t,
    buffer: *mut c_void,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs, buffers of the stated sizes, and room for each result.
    status(|| unsafe { write(kind, TensorType::write_to, buffer, bytes, needed) })
}

/// As `tensor_type_write`, with the type's length in front.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_write_delimited(
    kind: *const tensor_type_t,
    buffer: *mut c_void,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs, buffers of the stated sizes, and room for each result.
    status(|| unsafe { write(kind, TensorType::write_delimited_to, buffer, bytes, needed) })
}

/// Whether the base and the dimensions are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_equal(
    kind: *const tensor_type_t,
    other: *const tensor_type_t,
    equal: *mut bool,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(equal, || Ok(read(kind)? == read(other)?)) }
}

/// A hash that is the same on every target and in every release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_hash(kind: *const tensor_type_t, hash: *mut u64) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs and room for each result.
    unsafe { output(hash, || Ok(read(kind)?.stable_hash())) }
}

/// Writes a type in protobuf's text format, NUL-terminated. `needed`, unless NULL, gets the bytes that this
/// takes. A NULL `buffer` with 0 `bytes` only asks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_type_format(
    kind: *const tensor_type_t,
    buffer: *mut c_char,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or whole structs, buffers of the stated sizes, and room for each result.
    status(|| unsafe {
        let kind = read(kind)?;
        args::text(buffer, bytes, needed, &|text| kind.describe(text))
    })
}
