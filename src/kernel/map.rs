//! Element-wise loops over one row. Operand 0 is the output, and the inputs follow.
//!
//! # Safety
//! Every function needs a row of valid elements of the types that it is given, and a writable output.

use super::strided::Row;

#[inline(always)]
pub(crate) unsafe fn constant<Out: Copy>(row: &Row, value: Out) {
    // SAFETY: the caller vouches for the row.
    each(row, &[size_of::<Out>()], |row, index| unsafe { row.at::<Out>(0, index).write(value) });
}

#[inline(always)]
pub(crate) unsafe fn unary<A, Out>(row: &Row, formula: impl Fn(A) -> Out) {
    // SAFETY: the caller vouches for the row.
    each(row, &[size_of::<Out>(), size_of::<A>()], |row, index| unsafe {
        row.at::<Out>(0, index).write(formula(row.at::<A>(1, index).read()));
    });
}

#[inline(always)]
pub(crate) unsafe fn binary<A, B, Out>(row: &Row, formula: impl Fn(A, B) -> Out) {
    // SAFETY: the caller vouches for the row.
    each(row, &[size_of::<Out>(), size_of::<A>(), size_of::<B>()], |row, index| unsafe {
        row.at::<Out>(0, index).write(formula(row.at::<A>(1, index).read(), row.at::<B>(2, index).read()));
    });
}

#[inline(always)]
pub(crate) unsafe fn ternary<A, B, C, Out>(row: &Row, formula: impl Fn(A, B, C) -> Out) {
    // SAFETY: the caller vouches for the row.
    each(row, &[size_of::<Out>(), size_of::<A>(), size_of::<B>(), size_of::<C>()], |row, index| unsafe {
        let (a, b, c) =
            (row.at::<A>(1, index).read(), row.at::<B>(2, index).read(), row.at::<C>(3, index).read());
        row.at::<Out>(0, index).write(formula(a, b, c));
    });
}

/// On a host, dense rows get a copy of the loop with constant steps, which the compiler vectorises.
/// A microcontroller runs the strided loop as fast, and saves the flash.
#[inline(always)]
fn each(row: &Row, sizes: &[usize], element: impl Fn(&Row, usize)) {
    let mut row = *row;
    if cfg!(not(target_os = "none")) && sizes.iter().zip(row.steps).all(|(&size, step)| step == size as isize)
    {
        row.steps.iter_mut().zip(sizes).for_each(|(step, &size)| *step = size as isize);
        return (0..row.count).for_each(|index| element(&row, index));
    }
    (0..row.count).for_each(|index| element(&row, index));
}
