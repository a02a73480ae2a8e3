//! Sums, dots and the position of the largest element. The f32 sums are in `kernel::reduce`.

use crate::kernel::dtypes::Arithmetic;
use crate::kernel::strided::Row;
use crate::kernel::{copy, reduce, strided};
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;
use bytemuck::Zeroable;

/// `out` holds wide elements and broadcasts to `x`: its axes of length 1 are summed.
pub(crate) unsafe fn sum<T: Arithmetic>(x: &RawTensor, out: &RawTensor) {
    // SAFETY: the caller vouches for both tensors, and the rows hold their elements.
    unsafe {
        copy::fill(out, &Scalar { dtype: out.desc.dtype(), bytes: [0; 8] });
        strided::rows(&[x, out], 0, &mut |&row| {
            let term = |index| row.at::<T>(0, index).read().widen();
            let total = |index| row.at::<T::Wide>(1, index);
            if row.steps[1] == 0 {
                *total(0) = (0..row.count).map(term).fold(*total(0), Arithmetic::plus);
            } else {
                (0..row.count).for_each(|index| *total(index) = (*total(index)).plus(term(index)));
            }
        });
    }
}

/// Writes the wide sum of the products of operands 0 and 1 to `out`.
pub(crate) unsafe fn dot<T: Arithmetic>(row: &Row, out: *mut u8) {
    // SAFETY: the caller vouches for the row and for `out`.
    unsafe {
        let factor = |operand, index| row.at::<T>(operand, index).read().widen();
        let products = (0..row.count).map(|index| factor(0, index).times(factor(1, index)));
        *out.cast() = products.fold(T::Wide::zeroed(), Arithmetic::plus);
    }
}

pub(crate) unsafe fn dot_f32(row: &Row, out: *mut u8) {
    // SAFETY: the caller vouches for the row and for `out`.
    unsafe { *out.cast() = reduce::dot_row(row) }
}

/// The index in operand 0 of the first NaN, or else of the first largest element. The row is not empty.
pub(crate) unsafe fn argmax<T: Arithmetic>(row: &Row) -> usize {
    // SAFETY: the caller vouches for the row.
    let read = |index| unsafe { row.at::<T>(0, index).read() };
    let (mut position, mut largest) = (0, read(0));
    for index in 1..row.count {
        let value = read(index);
        if !largest.is_nan() && (value > largest || value.is_nan()) {
            (position, largest) = (index, value);
        }
    }
    position
}

/// For each element of `out`, calls `visit` with the lines of `a` and `b` along one axis as operands 0 and 1.
/// The axis is counted from the end; `out` has it with length 1, and `a` and `b` with one length.
pub(crate) fn lines(
    a: &RawTensor,
    b: &RawTensor,
    from_end: usize,
    out: &RawTensor,
    visit: &dyn Fn(&Row, *mut u8),
) {
    let along = |tensor: &RawTensor| {
        let axis = tensor.desc.shape().iter().zip(tensor.desc.strides()).nth_back(from_end);
        axis.map_or((0, 0), |(&length, &stride)| (length, stride << tensor.desc.size_shift()))
    };
    let ((count, a_step), (_, b_step)) = (along(a), along(b));
    strided::positions(&[out, a, b], 1 << from_end, &mut |&[out, a, b, _]| {
        visit(&Row { count, data: [a, b, a, b], steps: [a_step, b_step, 0, 0] }, out);
    });
}
