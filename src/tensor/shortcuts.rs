//! Short cuts past the validator for the commonest small calls, on dense f32 operands.

use super::RawTensor;
use crate::layout::descriptor::{TENSOR_PINNED, TENSOR_READ_ONLY};
use crate::{DType, Descriptor, MAX_RANK};

/// The number of elements, if all three are valid (T1 to T4), row-major f32 tensors of one shape, and
/// `out` is apart from each input or identical to it. `None` decides nothing: ask the validator.
#[inline(always)]
pub(crate) fn dense_f32_len(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Option<usize> {
    let (x, y, z) = (&a.desc, &b.desc, &out.desc);
    if !are_f32(x, y, z) || x.rank != z.rank || y.rank != z.rank || usize::from(z.rank) > MAX_RANK {
        return None;
    }
    let mut len = 1usize;
    for axis in (0..usize::from(z.rank)).rev() {
        let length = z.shape[axis];
        let strides_follow = || [x, y, z].iter().all(|layout| layout.strides[axis] == len as isize);
        if x.shape[axis] != length || y.shape[axis] != length || !(strides_follow() || length == 1) {
            return None;
        }
        len = len.checked_mul(length)?;
    }
    if len == 0 {
        return None;
    }
    let (a, b, out) = (a.f32_start(len)?, b.f32_start(len)?, out.f32_start(len)?);
    let allowed = |input: usize| input == out || input.abs_diff(out) >= len * size_of::<f32>();
    (allowed(a) && allowed(b)).then_some(len)
}

/// The length of `a` and `b`, if they are valid, consecutive f32 vectors of one length, and `out` is a valid
/// f32 scalar apart from both. `None` decides nothing.
#[inline(always)]
pub(crate) fn dense_f32_dot_len(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Option<usize> {
    let (x, y, z) = (&a.desc, &b.desc, &out.desc);
    let len = x.shape[0];
    let is_vector =
        |layout: &Descriptor| layout.rank == 1 && layout.shape[0] == len && layout.strides[0] == 1;
    if !(are_f32(x, y, z) && is_vector(x) && is_vector(y) && z.rank == 0 && len > 0) {
        return None;
    }
    let (a, b, out) = (a.f32_start(len)?, b.f32_start(len)?, out.f32_start(1)?);
    let apart = |input: usize| out.wrapping_sub(input) >= len * size_of::<f32>();
    (apart(a) && apart(b)).then_some(len)
}

/// Whether all three are valid f32 matrices, each dense in either order, whose shapes suit `out = a × b`,
/// with `out` apart from both. `false` decides nothing.
#[inline(always)]
pub(crate) fn are_dense_f32_product(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> bool {
    let (x, y, z) = (&a.desc, &b.desc, &out.desc);
    if !are_f32(x, y, z) || (x.shape[0], x.shape[1], y.shape[1]) != (z.shape[0], y.shape[0], z.shape[1]) {
        return false;
    }
    let (start, end) = out.dense_matrix_range();
    let is_apart = |input: &RawTensor| {
        let (input_start, input_end) = input.dense_matrix_range();
        input_end != 0 && (input_end <= start || end <= input_start)
    };
    end != 0 && is_apart(a) && is_apart(b)
}

/// The length of `x`, if it and `window` are valid, consecutive f32 vectors of one length, and `out` is a valid,
/// row-major f32 matrix of its spectrum's shape, apart from both. `None` decides nothing.
#[inline(always)]
pub(crate) fn dense_f32_frame_len(x: &RawTensor, window: &RawTensor, out: &RawTensor) -> Option<usize> {
    let (len, z) = (x.desc.shape[0], &out.desc);
    let is_vector =
        |layout: &Descriptor| layout.rank == 1 && layout.shape[0] == len && layout.strides[0] == 1;
    let is_spectrum =
        z.rank == 2 && (z.shape[0], z.shape[1], z.strides[0], z.strides[1]) == (len / 2 + 1, 2, 2, 1);
    if !(are_f32(&x.desc, &window.desc, z)
        && is_vector(&x.desc)
        && is_vector(&window.desc)
        && is_spectrum
        && len > 0)
    {
        return None;
    }
    let (x, window) = (x.f32_start(len)?, window.f32_start(len)?);
    let floats = 2 * z.shape[0];
    let out = out.f32_start(floats)?;
    let apart =
        |input: usize| input + len * size_of::<f32>() <= out || out + floats * size_of::<f32>() <= input;
    (apart(x) && apart(window)).then_some(len)
}

/// Whether all three are f32 with known orders and flags, and `out` is writable.
#[inline(always)]
fn are_f32(a: &Descriptor, b: &Descriptor, out: &Descriptor) -> bool {
    let dtype = DType::F32.code();
    let faults = (a.dtype ^ dtype)
        | (b.dtype ^ dtype)
        | (out.dtype ^ dtype)
        | u32::from((a.order | b.order | out.order) >> 1)
        | u32::from(a.flags | b.flags) & !(TENSOR_PINNED | TENSOR_READ_ONLY)
        | u32::from(out.flags) & !TENSOR_PINNED;
    faults == 0
}

impl RawTensor {
    /// As `first`, without looking the dtype's size up.
    #[inline(always)]
    pub(crate) fn first_f32(&self) -> *mut f32 {
        self.data.cast::<f32>().wrapping_add(self.desc.offset)
    }

    /// The first address and the end of a dense f32 matrix that has elements and lies in its buffer, else zeros.
    #[inline(never)]
    fn dense_matrix_range(&self) -> (usize, usize) {
        let Descriptor { rank, shape: [rows, columns, ..], strides: [row_stride, column_stride, ..], .. } =
            self.desc;
        let is_dense = (column_stride == 1 && row_stride as usize == columns)
            || (row_stride == 1 && column_stride as usize == rows);
        let len = rows.checked_mul(columns).filter(|&len| rank == 2 && is_dense && len != 0);
        let range =
            len.and_then(|len| self.f32_start(len).map(|start| (start, start + len * size_of::<f32>())));
        range.unwrap_or((0, 0))
    }

    /// The address of `len` consecutive f32 values from the offset on, if the buffer holds them.
    #[inline(always)]
    fn f32_start(&self, len: usize) -> Option<usize> {
        let address = self.data.addr();
        let end = self.desc.offset.checked_add(len)?;
        let plausible = (self.reserved.addr() | (address % size_of::<f32>())) == 0
            && address != 0
            && self.bytes as isize >= 0
            && address.checked_add(self.bytes).is_some();
        (plausible && end <= self.bytes / size_of::<f32>())
            .then(|| address + self.desc.offset * size_of::<f32>())
    }
}
