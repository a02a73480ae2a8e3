//! An indexer's loads and stores. They are native-endian, work at any alignment, and do not advance.

use super::indexer::valid;
use crate::error::status::tensor_status_t;
use crate::ffi::args::{output, status};
use crate::tensor::indexer::raw::tensor_indexer_t;
use core::ffi::c_void;

unsafe fn load<T>(indexer: *const tensor_indexer_t, value: *mut T) -> tensor_status_t {
    // SAFETY: C passes an indexer over live memory, and room for the value; any bytes are a valid number or pointer.
    unsafe { output(value, || valid(indexer)?.load(0)) }
}

unsafe fn store<T>(indexer: *const tensor_indexer_t, value: T) -> tensor_status_t {
    // SAFETY: C passes an indexer over live memory; numbers and pointers have no padding.
    status(|| unsafe { valid(indexer)?.store(0, value) })
}

/// Reads an i8 where the indexer points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_i8(
    indexer: *const tensor_indexer_t,
    value: *mut i8,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads an i16 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_i16(
    indexer: *const tensor_indexer_t,
    value: *mut i16,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads an i32 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_i32(
    indexer: *const tensor_indexer_t,
    value: *mut i32,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads an i64 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_i64(
    indexer: *const tensor_indexer_t,
    value: *mut i64,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads a u8 where the indexer points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_u8(
    indexer: *const tensor_indexer_t,
    value: *mut u8,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads a u16 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_u16(
    indexer: *const tensor_indexer_t,
    value: *mut u16,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads a u32 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_u32(
    indexer: *const tensor_indexer_t,
    value: *mut u32,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads a u64 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_u64(
    indexer: *const tensor_indexer_t,
    value: *mut u64,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads an f32 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_f32(
    indexer: *const tensor_indexer_t,
    value: *mut f32,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads an f64 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_f64(
    indexer: *const tensor_indexer_t,
    value: *mut f64,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { load(indexer, value) }
}

/// Reads a pointer where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_load_pointer(
    indexer: *const tensor_indexer_t,
    value: *mut *mut c_void,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { load(indexer, value) }
}

/// Writes an i8 where the indexer points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_i8(
    indexer: *const tensor_indexer_t,
    value: i8,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes an i16 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_i16(
    indexer: *const tensor_indexer_t,
    value: i16,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes an i32 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_i32(
    indexer: *const tensor_indexer_t,
    value: i32,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes an i64 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_i64(
    indexer: *const tensor_indexer_t,
    value: i64,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes a u8 where the indexer points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_u8(
    indexer: *const tensor_indexer_t,
    value: u8,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes a u16 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_u16(
    indexer: *const tensor_indexer_t,
    value: u16,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes a u32 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_u32(
    indexer: *const tensor_indexer_t,
    value: u32,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes a u64 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_u64(
    indexer: *const tensor_indexer_t,
    value: u64,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes an f32 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_f32(
    indexer: *const tensor_indexer_t,
    value: f32,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes an f64 where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_f64(
    indexer: *const tensor_indexer_t,
    value: f64,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { store(indexer, value) }
}

/// Writes a pointer where the indexer points, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_pointer(
    indexer: *const tensor_indexer_t,
    value: *const c_void,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and buffers of the stated sizes.
    unsafe { store(indexer, value) }
}

/// Writes the address that `other` points at, its base plus its offset, where `indexer` points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_store_indexer(
    indexer: *const tensor_indexer_t,
    other: *const tensor_indexer_t,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    status(|| unsafe { valid(indexer)?.store(0, valid(other)?.pointer()) })
}
