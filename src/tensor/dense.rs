//! A short cut past the validator for the commonest call: dense f32 operands of one shape.

use super::RawTensor;
use crate::layout::descriptor::{TENSOR_PINNED, TENSOR_READ_ONLY};
use crate::{DType, MAX_RANK};

/// The number of elements, if all three are valid (T1 to T4), row-major f32 tensors of one shape, and
/// `out` is apart from each input or identical to it. `None` decides nothing: ask the validator.
#[inline(always)]
pub(crate) fn dense_f32_len(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Option<usize> {
    let (x, y, z) = (&a.desc, &b.desc, &out.desc);
    let dtype = DType::F32.code();
    let faults = (x.dtype ^ dtype)
        | (y.dtype ^ dtype)
        | (z.dtype ^ dtype)
        | u32::from((x.rank ^ z.rank) | (y.rank ^ z.rank) | (x.order | y.order | z.order) >> 1)
        | u32::from(x.flags | y.flags) & !(TENSOR_PINNED | TENSOR_READ_ONLY)
        | u32::from(z.flags) & !TENSOR_PINNED;
    if faults != 0 || usize::from(z.rank) > MAX_RANK {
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

impl RawTensor {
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
