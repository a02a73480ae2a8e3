//! Building and moving indexers, and their lane forms.

use crate::DType;
use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{self, output, status};
use crate::layout::dtype::tensor_dtype_t;
use crate::tensor::indexer::raw::{RawIndexer, tensor_indexer_t};
use crate::tensor::{RawTensor, byte_range, ranges_meet};
use core::ffi::c_void;

/// A validated copy, since the indexer may itself lie in the buffer that it writes.
pub(super) unsafe fn valid(indexer: *const RawIndexer) -> Result<RawIndexer> {
    // SAFETY: C passes null, or an indexer over live memory.
    unsafe { args::input(indexer) }?.check().copied()
}

/// An indexer that points `offset` bytes after the start of a buffer of `bytes` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_build(
    indexer: *mut tensor_indexer_t,
    buffer: *mut c_void,
    bytes: usize,
    offset: isize,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and buffers of the stated sizes.
    unsafe { output(indexer, || RawIndexer::new(buffer.cast(), bytes, offset, true).check().copied()) }
}

/// As `tensor_indexer_build`, but stores are refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_build_const(
    indexer: *mut tensor_indexer_t,
    buffer: *const c_void,
    bytes: usize,
    offset: isize,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and buffers of the stated sizes.
    unsafe {
        output(indexer, || RawIndexer::new(buffer.cast_mut().cast(), bytes, offset, false).check().copied())
    }
}

/// An indexer at the element of a dense tensor at `index`, which has one entry an axis. Its bounds are the
/// tensor's span, and it is read-only if the tensor is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_from_tensor(
    indexer: *mut tensor_indexer_t,
    tensor: *const RawTensor,
    index: *const usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result, tensors over live memory, and lists of the stated lengths.
    unsafe {
        output(indexer, || {
            let tensor = args::tensor(tensor)?;
            RawIndexer::at_element(tensor, args::per_axis(index, tensor.desc.rank())?)
        })
    }
}

/// The buffer's start plus the offset, whether or not that is inside the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_pointer(
    indexer: *const tensor_indexer_t,
    pointer: *mut *mut c_void,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory.
    unsafe { output(pointer, || Ok(valid(indexer)?.pointer().cast())) }
}

/// The indexer that points `bytes` further on; a negative count goes back. `out` may be `indexer` itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_displace(
    indexer: *const tensor_indexer_t,
    bytes: isize,
    out: *mut tensor_indexer_t,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { output(out, || valid(indexer)?.displace(bytes)) }
}

/// The bytes from the address that `other` points at to the one that `indexer` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_difference(
    indexer: *const tensor_indexer_t,
    other: *const tensor_indexer_t,
    bytes: *mut isize,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory and room for each result.
    unsafe { output(bytes, || Ok(valid(indexer)?.difference(&valid(other)?))) }
}

/// Checks every lane, then copies between each and its entry of `values`.
unsafe fn transfer_lanes(
    indexer: RawIndexer,
    lanes: &[isize],
    dtype: tensor_dtype_t,
    values: *mut u8,
    storing: bool,
) -> Result<()> {
    let size = DType::from_code(dtype)?.size();
    require(!values.is_null() || lanes.is_empty(), Error::NullPointer)?;
    indexer.check_lanes(lanes, size)?;
    let bytes = lanes.len().checked_mul(size).ok_or(Error::Overflow)?;
    let (value_bytes, lane_bytes) =
        (byte_range(values, bytes), byte_range(lanes.as_ptr(), size_of_val(lanes)));
    require(storing || !ranges_meet(&value_bytes, &lane_bytes), Error::Overlap)?;
    for &lane in lanes {
        let reached = byte_range(indexer.locate(lane, size)?, size);
        require(!ranges_meet(&reached, &value_bytes), Error::Overlap)?;
        require(!storing || !ranges_meet(&reached, &lane_bytes), Error::Overlap)?;
    }
    for (position, &lane) in lanes.iter().enumerate() {
        let (address, value) = (indexer.locate(lane, size)?, values.wrapping_add(position * size));
        let (source, target) = if storing { (value, address) } else { (address, value) };
        // SAFETY: the lane is inside the buffer and apart from `values`, which is valid by the contract.
        unsafe { target.copy_from_nonoverlapping(source, size) };
    }
    Ok(())
}

/// Reads `values[i]`, of type `dtype`, from `lanes[i]` bytes further on, for `count` lanes. Every lane is
/// checked first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_gather(
    indexer: *const tensor_indexer_t,
    count: usize,
    lanes: *const isize,
    dtype: tensor_dtype_t,
    values: *mut c_void,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory, lists of the stated lengths, and buffers of the stated
    // sizes.
    status(|| unsafe {
        transfer_lanes(valid(indexer)?, args::list(lanes, count)?, dtype, values.cast(), false)
    })
}

/// Writes `values[i]`, of type `dtype`, at `lanes[i]` bytes further on, for `count` lanes. Every lane is
/// checked first, and the last lane wins a shared address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_indexer_scatter(
    indexer: *const tensor_indexer_t,
    count: usize,
    lanes: *const isize,
    dtype: tensor_dtype_t,
    values: *const c_void,
) -> tensor_status_t {
    // SAFETY: C passes null, or indexers over live memory, lists of the stated lengths, and buffers of the stated
    // sizes.
    status(|| unsafe {
        let indexer = valid(indexer)?;
        indexer.require_writable()?;
        transfer_lanes(indexer, args::list(lanes, count)?, dtype, values.cast_mut().cast(), true)
    })
}
