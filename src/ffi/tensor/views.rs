//! Views. A negative axis counts from the end, and `view` may be `tensor` itself.

use crate::error::require;
use crate::error::status::tensor_status_t;
use crate::ffi::args;
use crate::layout::dtype::tensor_dtype_t;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, Error, Result};

#[inline(always)]
pub(super) unsafe fn derive(
    tensor: *const RawTensor,
    view: *mut RawTensor,
    layout: impl FnOnce(&Descriptor) -> Result<Descriptor>,
) -> tensor_status_t {
    // SAFETY: C passes null or a tensor, and null or room for the view.
    unsafe {
        args::output(view, || {
            let tensor = args::tensor(tensor)?;
            Ok(tensor.with(layout(&tensor.desc)?))
        })
    }
}

/// A view of the same elements, in the same row-major order, under another shape. One length may be -1.
/// Gives `TENSOR_ERR_NEEDS_COPY` where NumPy would copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_reshape(
    tensor: *const RawTensor,
    rank: usize,
    shape: *const isize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory, lists of the stated lengths, and room for each result.
    args::status(|| unsafe {
        args::output_from(view, RawTensor::blank(core::ptr::null_mut(), 0), |view| {
            let source = args::tensor(tensor)?;
            *view = *source;
            view.desc.resolve_shape(args::per_axis(shape, rank)?)?;
            view.desc.view_of(&source.desc)
        })
    })
}

/// A view with two axes swapped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_transpose(
    tensor: *const RawTensor,
    axis0: i32,
    axis1: i32,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, |layout| layout.transpose(axis0, axis1)) }
}

/// A view with one axis reversed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_flip(
    tensor: *const RawTensor,
    axis: i32,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, |layout| layout.flip(axis)) }
}

/// A view of Python's `start:stop:step` on one axis, clamping included. `PTRDIFF_MIN` and `PTRDIFF_MAX`
/// are the open ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_slice(
    tensor: *const RawTensor,
    axis: i32,
    start: isize,
    stop: isize,
    step: isize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, |layout| layout.slice(axis, start, stop, step)) }
}

/// A view that repeats axes of length 1, and adds leading ones, by NumPy's rules. It is read-only if
/// anything repeats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_broadcast(
    tensor: *const RawTensor,
    rank: usize,
    shape: *const usize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory, lists of the stated lengths, and room for each result.
    unsafe { derive(tensor, view, |layout| layout.broadcast(args::per_axis(shape, rank)?)) }
}

/// A view of the elements along one axis, in row-major order. Fails as `tensor_reshape` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_flatten(tensor: *const RawTensor, view: *mut RawTensor) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, Descriptor::flatten) }
}

/// A view without an axis of length 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_squeeze(
    tensor: *const RawTensor,
    axis: i32,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, |layout| layout.squeeze(axis)) }
}

/// A view without any axis of length 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_squeeze_all(
    tensor: *const RawTensor,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, |layout| Ok(layout.squeeze_all())) }
}

/// A view with a new axis of length 1, which is axis `axis` of the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_unsqueeze(
    tensor: *const RawTensor,
    axis: i32,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, |layout| layout.unsqueeze(axis)) }
}

/// A view whose axis `i` is axis `axes[i]` of `tensor`. `rank` must be the rank of `tensor`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_permute(
    tensor: *const RawTensor,
    rank: usize,
    axes: *const i32,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory, lists of the stated lengths, and room for each result.
    unsafe { derive(tensor, view, |layout| layout.permute(args::per_axis(axes, rank)?)) }
}

/// A view of one index of an axis, without that axis. A negative index counts from the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_select(
    tensor: *const RawTensor,
    axis: i32,
    index: isize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, |layout| layout.select(axis, index)) }
}

/// A view without two axes, and with a new last one that holds the elements whose index on `axis1` is
/// `offset` more than that on `axis0`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_diagonal(
    tensor: *const RawTensor,
    offset: isize,
    axis0: i32,
    axis1: i32,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, |layout| layout.diagonal(offset, axis0, axis1)) }
}

/// A view of windows of `size` elements, `step` apart, as PyTorch's `unfold`: `axis` counts the windows and
/// a new last axis runs along each. Overlapping windows are read-only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_windows(
    tensor: *const RawTensor,
    axis: i32,
    size: usize,
    step: usize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { derive(tensor, view, |layout| layout.windows(axis, size, step)) }
}

/// A view with any shape and strides inside the span of a dense tensor. `offset` counts elements from the
/// span's start to element `[0, 0, ...]`. If elements may alias, the view is read-only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_as_strided(
    tensor: *const RawTensor,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    offset: usize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory, lists of the stated lengths, and room for each result.
    unsafe {
        derive(tensor, view, |layout| {
            layout.as_strided(args::per_axis(shape, rank)?, args::per_axis(strides, rank)?, offset)
        })
    }
}

/// A view of the same bytes as another dtype, as NumPy's `view`. If the size differs, the last axis must be
/// consecutive and changes its length. Every element must be aligned for the new dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_reinterpret(
    tensor: *const RawTensor,
    dtype: tensor_dtype_t,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    unsafe { args::output(view, || args::tensor(tensor)?.reinterpret(DType::from_code(dtype)?)) }
}

/// Views of the part of an axis before `index`, and of the rest. They share no element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_split_at(
    tensor: *const RawTensor,
    axis: i32,
    index: usize,
    first: *mut RawTensor,
    rest: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory and room for each result.
    args::status(|| unsafe {
        args::check_pointer(first)?;
        args::check_pointer(rest)?;
        require(first != rest, Error::Overlap)?;
        let whole = *args::tensor(tensor)?;
        let parts = whole.desc.split_at(axis, index)?;
        first.write(whole.with(parts.0));
        rest.write(whole.with(parts.1));
        Ok(())
    })
}
