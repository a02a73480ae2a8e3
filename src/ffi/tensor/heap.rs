//! The heap. Its calls exist in every build, so that the archive's symbols do not depend on a feature.
#![cfg_attr(not(feature = "heap"), allow(unused_variables))]

use crate::error::status::tensor_status_t;
use crate::layout::dtype::tensor_dtype_t;
use crate::tensor::RawTensor;
use core::ffi::c_void;
#[cfg(feature = "heap")]
use {
    crate::ffi::args::{self, layout, output, status},
    crate::ffi::state,
    crate::{Heap, Result},
};

/// Makes tensors that are freed in any order, inside a region. Its contents are private.
#[repr(C)]
pub struct tensor_heap_t {
    opaque: [usize; 24],
}

#[cfg(feature = "heap")]
impl state::State for tensor_heap_t {
    type Contents = Heap<'static>;
    const SEAL: usize = 0x4845_4150;
}

#[cfg(feature = "heap")]
unsafe fn shared<'a>(heap: *const tensor_heap_t) -> Result<&'a Heap<'static>> {
    // SAFETY: C passes null, or a heap's struct.
    unsafe { Ok(&*state::contents(heap)?) }
}

/// Runs the body if the feature is on.
macro_rules! with_heap {
    ($($body:tt)*) => {{
        #[cfg(feature = "heap")]
        // SAFETY: C passes null, or a heap's struct.
        unsafe { $($body)* }
        #[cfg(not(feature = "heap"))]
        crate::Error::FeatureOff.status()
    }};
}

/// Sets up a heap in `region`. Tasks and interrupts may then share it: firmware defines
/// `tensor_critical_enter` and `tensor_critical_exit`. Needs the feature `heap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_heap_init(
    heap: *mut tensor_heap_t,
    region: *mut c_void,
    bytes: usize,
) -> tensor_status_t {
    with_heap!(state::init(heap, region, bytes, || Heap::from_region(region.cast(), bytes)))
}

/// As `tensor_create`, in the heap's region. Needs the feature `heap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_heap_create(
    heap: *mut tensor_heap_t,
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
    tensor: *mut RawTensor,
) -> tensor_status_t {
    with_heap!(output(tensor, || shared(heap)?.create_raw(layout(dtype, rank, shape, strides, flags)?)))
}

/// Frees the memory of a tensor from `tensor_heap_create`, given that tensor or any view of it, and makes
/// `*tensor` invalid. Other views must not be used again. Memory that is not live in this heap gives
/// `TENSOR_ERR_ARGUMENT`. Needs the feature `heap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_heap_free(
    heap: *mut tensor_heap_t,
    tensor: *mut RawTensor,
) -> tensor_status_t {
    with_heap!(status(|| {
        shared(heap)?.free(args::input(tensor)?.data.cast())?;
        tensor.write_bytes(0, 1);
        Ok(())
    }))
}

/// The bytes that a tensor takes in a heap: its own, rounded up to two words, and two words more. A pinned
/// one must also start on a cache line. Needs the feature `heap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_heap_required_bytes(
    dtype: tensor_dtype_t,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    flags: u32,
    bytes: *mut usize,
) -> tensor_status_t {
    with_heap!(output(bytes, || Heap::required_bytes(&layout(dtype, rank, shape, strides, flags)?)))
}

/// The bytes in use. Needs the feature `heap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_heap_used(heap: *const tensor_heap_t, bytes: *mut usize) -> tensor_status_t {
    with_heap!(output(bytes, || Ok(shared(heap)?.used())))
}

/// The bytes not in use, which need not be in one piece. Needs the feature `heap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_heap_available(
    heap: *const tensor_heap_t,
    bytes: *mut usize,
) -> tensor_status_t {
    with_heap!(output(bytes, || Ok(shared(heap)?.available())))
}
