//! Ops that take a tensor of indices.

use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, status};
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY};
use crate::ops::lookup::{gather_raw, index_select_raw, scatter_add_raw};
use crate::tensor::RawTensor;

/// Takes the slices of `x` at `indices` on one axis; `out` has the axes of `indices` in place of that one.
/// `x` has any dtype, and `indices` any integer one. A negative index is out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_index_select(
    x: *const RawTensor,
    axis: i32,
    indices: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { index_select_raw(input(x)?, axis, input(indices)?, input(out)?) })
}

/// PyTorch's `gather`: on axis 1, `out[i][j] = x[i][indices[i][j]]`. `out` has the shape of `indices`, which
/// is no longer than `x` on the other axes. The dtypes are as for `tensor_index_select`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_gather(
    x: *const RawTensor,
    axis: i32,
    indices: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { gather_raw(input(x)?, axis, input(indices)?, input(out)?) })
}

/// PyTorch's `scatter_add_`: on axis 1, `out[i][indices[i][j]] += source[i][j]`, in rising order of `j`.
/// `indices` is no longer than `source` on any axis, nor than `out` on the others. Integers wrap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_scatter_add(
    source: *const RawTensor,
    axis: i32,
    indices: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { scatter_add_raw::<ALL_DTYPES>(input(source)?, axis, input(indices)?, input(out)?) })
}

/// As `tensor_scatter_add`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_scatter_add_f32(
    source: *const RawTensor,
    axis: i32,
    indices: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { scatter_add_raw::<F32_ONLY>(input(source)?, axis, input(indices)?, input(out)?) })
}
