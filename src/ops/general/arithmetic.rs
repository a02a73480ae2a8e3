//! Arithmetic on two broadcast operands.

use super::check;
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY, for_number};
use crate::kernel::strided::Row;
use crate::kernel::{arithmetic, dense, elementwise, strided};
use crate::ops::Input;
use crate::tensor::RawTensor;
use crate::tensor::shortcuts::dense_f32_len;
use crate::{DType, Result, TensorMut};

type Choose = fn(DType) -> Result<unsafe fn(&Row)>;

#[inline(never)]
unsafe fn binary(a: &RawTensor, b: &RawTensor, out: &RawTensor, choose: Choose) -> Result<()> {
    check::elementwise(&[a, b], out)?;
    let kernel = choose(check::common_dtype(a, &[b, out])?)?;
    // SAFETY: the rows hold elements of valid tensors, of the kernel's dtype.
    strided::rows(&[out, a, b], 0, &mut |row| unsafe { kernel(row) });
    Ok(())
}

macro_rules! binary_ops {
    ($($(#[$doc:meta])* fn $name:ident, $twin:ident, $raw:ident: $f32:expr $(, $sharing:ident, $dense:path)?;)*) => {$(
        #[inline(always)]
        pub(crate) unsafe fn $raw<const ALL: bool>(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Result<()> {
            $(if let Some(len) = dense_f32_len(a, b, out) {
                // SAFETY: each holds `len` consecutive values, apart from `out` or identical to it.
                unsafe { $dense(len, a.first_f32(), b.first_f32(), out.first_f32()) };
                return Ok(());
            })?
            let choose: Choose = |dtype| Ok(for_number!($($sharing)? ALL, dtype, $f32, elementwise::$name));
            // SAFETY: the caller vouches for the buffers.
            unsafe { binary(a, b, out, choose) }
        }

        $(#[$doc])*
        pub fn $name(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
            // SAFETY: the views borrow their elements.
            unsafe { $raw::<ALL_DTYPES>(out.operand(&a), out.operand(&b), &out.raw) }
        }

        #[doc = concat!("As [`", stringify!($name), "`], but links only the f32 kernel.")]
        pub fn $twin(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
            // SAFETY: the views borrow their elements.
            unsafe { $raw::<F32_ONLY>(out.operand(&a), out.operand(&b), &out.raw) }
        }
    )*};
}

binary_ops! {
    /// `out = a + b`, broadcasting. All three have one dtype: f32, f64, or an integer, which wraps.
    ///
    /// ```
    /// # use baretensor::{Tensor, TensorMut, ops};
    /// let mut values = [1i16, 2, 3, 4];
    /// let row = Tensor::from_slice(&[10i16, 20], &[2])?;
    /// ops::add(ops::InPlace, row, &mut TensorMut::from_slice(&mut values, &[2, 2])?)?;
    /// assert_eq!(values, [11, 22, 13, 24]);
    /// # Ok::<(), baretensor::Error>(())
    /// ```
    fn add, add_f32, add_raw: arithmetic::add, wrapping, dense::add;
    /// `out = a - b`, with the rules of [`add`].
    fn sub, sub_f32, sub_raw: arithmetic::sub, wrapping, dense::sub;
    /// `out = a × b`, element by element, with the rules of [`add`].
    fn mul, mul_f32, mul_raw: arithmetic::mul, wrapping, dense::mul;
    /// The smaller of each pair, or NaN if either is, with the rules of [`add`].
    fn minimum, minimum_f32, minimum_raw: elementwise::minimum::<f32>;
    /// The larger of each pair, or NaN if either is, with the rules of [`add`].
    fn maximum, maximum_f32, maximum_raw: elementwise::maximum::<f32>;
}
