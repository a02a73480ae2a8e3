//! Arithmetic on two broadcast operands.

use super::check;
use crate::kernel::walk::{self, Row};
use crate::kernel::{dense, map};
use crate::ops::Input;
use crate::tensor::RawTensor;
use crate::tensor::dense::dense_f32_len;
use crate::{DType, Error, Result, TensorMut};

unsafe fn add_row(row: &Row) {
    // SAFETY: the caller vouches for the row.
    unsafe {
        if row.is_dense::<f32>(3) {
            dense::add(row.count, row.data[1].cast(), row.data[2].cast(), row.data[0].cast());
        } else {
            map::binary(row, |a: f32, b: f32| a + b);
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn add_f32_raw(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Result<()> {
    if let Some(len) = dense_f32_len(a, b, out) {
        // SAFETY: each holds `len` consecutive values, apart from `out` or identical to it.
        unsafe { dense::add(len, a.first(), b.first(), out.first()) };
        return Ok(());
    }
    check::elementwise(&[a, b], out)?;
    [a, b, out].iter().try_for_each(|tensor| tensor.require_dtype(DType::F32))?;
    // SAFETY: the rows hold f32 elements of valid tensors.
    walk::rows(&[out, a, b], 0, &mut |row| unsafe { add_row(row) });
    Ok(())
}

pub(crate) unsafe fn add_raw(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Result<()> {
    check::elementwise(&[a, b], out)?;
    check::same_dtype(a, b)?;
    check::same_dtype(a, out)?;
    // SAFETY: the rows hold elements of valid tensors, of the size chosen here.
    let kernel: fn(&Row) = unsafe {
        match a.desc.dtype() {
            DType::F32 => |row| add_row(row),
            DType::F64 => |row| map::binary(row, |a: f64, b: f64| a + b),
            DType::I8 | DType::U8 => |row| map::binary(row, u8::wrapping_add),
            DType::I16 | DType::U16 => |row| map::binary(row, u16::wrapping_add),
            DType::I32 | DType::U32 => |row| map::binary(row, u32::wrapping_add),
            DType::I64 | DType::U64 => |row| map::binary(row, u64::wrapping_add),
            dtype => return Err(Error::UnsupportedDType(dtype)),
        }
    };
    walk::rows(&[out, a, b], 0, &mut |row| kernel(row));
    Ok(())
}

/// `out = a + b`, broadcasting. Integers wrap.
pub fn add(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { add_raw(out.operand(&a), out.operand(&b), &out.raw) }
}

/// As [`add`], but links only the f32 kernel.
pub fn add_f32(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { add_f32_raw(out.operand(&a), out.operand(&b), &out.raw) }
}
