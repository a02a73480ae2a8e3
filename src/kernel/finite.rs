//! The search for NaN and infinity.

use super::{dense, strided};
use crate::DType;
use crate::tensor::RawTensor;

/// True for every integer tensor.
///
/// # Safety
/// `tensor` is valid and live.
pub(crate) unsafe fn all_finite(tensor: &RawTensor) -> bool {
    // The exponent is all ones, and lies in an element's top 16 bits.
    let exponent: u16 = match tensor.desc.dtype() {
        DType::F16 => 0x7c00,
        DType::BF16 | DType::F32 => 0x7f80,
        DType::F64 => 0x7ff0,
        _ => return true,
    };
    let size = tensor.desc.dtype().size();
    let top = if cfg!(target_endian = "little") { size - 2 } else { 0 };
    let mut finite = true;
    // SAFETY: a row holds elements of the tensor, each of at least two aligned bytes.
    strided::rows(&[tensor], 0, &mut |row| unsafe {
        finite &= if size == 4 && row.is_dense::<f32>(1) {
            dense::all_finite(row.count, row.at(0, 0))
        } else {
            (0..row.count).all(|index| row.at::<u16>(0, index).byte_add(top).read() & exponent != exponent)
        };
    });
    finite
}
