//! The arena.

use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{layout, output, status};
use crate::ffi::state::{self, State};
use crate::layout::dtype::tensor_dtype_t;
use crate::tensor::RawTensor;
use crate::tensor::arena::RawArena;
use core::ffi::c_void;

/// Makes tensors in a buffer, and releases them in reverse order. Its contents are private.
#[repr(C)]
pub struct tensor_arena_t {
    opaque: [usize; 12],
}

impl State for tensor_arena_t {
    type Contents = RawArena;
    const SEAL: usize = 0x4152_454e;
}

unsafe fn read<'a>(arena: *const tensor_arena_t) -> Result<&'a RawArena> {
    // SAFETY: C passes null, or an arena's struct.
    unsafe { Ok(&*state::contents(arena)?) }
}

/// Sets up an arena over `buffer`, which may have any alignment and holds no bookkeeping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_arena_init(
    arena: *mut tensor_arena_t,
    buffer: *mut c_void,
    bytes: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses and buffers of the stated sizes.
    unsafe { state::init(arena, buffer, bytes, || Ok(RawArena::new(buffer.cast(), bytes))) }
}

/// As `tensor_create`, in the arena's buffer. No release or reset reuses the memory of a pinned tensor.
/// After `TENSOR_ERR_OUT_OF_MEMORY`, `tensor_arena_required_bytes` gives the size that would do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_arena_create(
    arena: *mut tensor_arena_t,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
    tensor: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses, lists of the stated lengths, and room for each
    // result.
    unsafe {
        output(tensor, || (*state::contents(arena)?).create(layout(dtype, rank, shape, strides, flags)?))
    }
}

/// What the high-water mark would be after creating this tensor, whether or not it fits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_arena_required_bytes(
    arena: *const tensor_arena_t,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
    bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses, lists of the stated lengths, and room for each
    // result.
    unsafe {
        output(bytes, || {
            let arena = read(arena)?;
            arena.required_bytes(arena.mark, &layout(dtype, rank, shape, strides, flags)?)
        })
    }
}

/// The present position, for `tensor_arena_release`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_arena_mark(
    arena: *const tensor_arena_t,
    mark: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses and room for each result.
    unsafe { output(mark, || Ok(read(arena)?.mark)) }
}

/// Frees every tensor created since `mark`, pinned ones aside. They must not be used again. A mark beyond
/// the present position gives `TENSOR_ERR_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_arena_release(arena: *mut tensor_arena_t, mark: usize) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses.
    status(|| unsafe {
        let arena = &mut *state::contents(arena)?;
        require(mark <= arena.mark, Error::Argument)?;
        arena.mark = mark;
        Ok(())
    })
}

/// Frees every tensor, pinned ones aside. The high-water mark stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_arena_reset(arena: *mut tensor_arena_t) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses.
    unsafe { tensor_arena_release(arena, 0) }
}

/// The bytes in use, padding included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_arena_used(
    arena: *const tensor_arena_t,
    bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses and room for each result.
    unsafe { output(bytes, || read(arena).map(|arena| arena.used(arena.mark))) }
}

/// The most bytes ever in use: the smallest buffer that would have served, at the same address modulo 32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_arena_high_water(
    arena: *const tensor_arena_t,
    bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses and room for each result.
    unsafe { output(bytes, || Ok(read(arena)?.high_water)) }
}
