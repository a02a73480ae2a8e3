//! The search for NaN and infinity.

use super::dense;
use super::step::{Kernel, Steps, kernel, numbers};
use crate::DType;
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;

numbers! {
    struct FloatFormat {
        size: usize,
        /// The exponent's bits within an element's top 16. All are ones in NaN and the infinities.
        exponent: usize,
    }
}

const CHECK_FINITE: Kernel<FloatFormat> =
    kernel!(check_finite, FloatFormat, |work, &FloatFormat { size, exponent }| {
        let top = if cfg!(target_endian = "little") { size - 2 } else { 0 };
        let mut finite = true;
        // SAFETY: a row holds floats of this size, which is at least two aligned bytes.
        work.rows(&mut |row| unsafe {
            finite &= if size == 4 && row.is_dense::<f32>(1) {
                dense::all_finite(row.count, row.at(0, 0))
            } else {
                (0..row.count).all(|index| {
                    usize::from(row.at::<u16>(0, index).byte_add(top).read()) & exponent != exponent
                })
            };
        })?;
        require(finite, Error::NotFinite)
    });

/// Steps that fail unless every element is finite. An integer tensor needs none.
pub(crate) fn prepare_check(steps: Steps, tensor: &RawTensor) -> Result<()> {
    let exponent = match tensor.desc.dtype() {
        DType::F16 => 0x7c00,
        DType::BF16 | DType::F32 => 0x7f80,
        DType::F64 => 0x7ff0,
        _ => return Ok(()),
    };
    steps.walk(CHECK_FINITE.with(&FloatFormat { size: tensor.desc.dtype().size(), exponent }), &[tensor])
}

/// # Safety
/// `tensor` is valid and live.
pub(crate) unsafe fn all_finite(tensor: &RawTensor) -> bool {
    // SAFETY: the tensor is live, and the check only reads it.
    prepare_check(unsafe { Steps::eager() }, tensor).is_ok()
}
