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

/// As `unary`, for a formula of a few instructions, beside which a microcontroller's loop would cost too much.
#[inline(always)]
pub(crate) unsafe fn unrolled<A: Copy, Out>(row: &Row, formula: impl Fn(A) -> Out) {
    let is_dense = row.steps[..2] == [size_of::<Out>() as isize, size_of::<A>() as isize];
    let first = if cfg!(target_os = "none") && is_dense { row.count % 16 } else { row.count };
    let (mut out, mut source, end) = (row.at::<Out>(0, first), row.at::<A>(1, first), row.at(1, row.count));
    // SAFETY: the caller vouches for the row, which the two loops cover. Each four are read before they are written.
    unsafe {
        unary(&Row { count: first, ..*row }, &formula);
        while cfg!(target_os = "none") && source != end {
            // Volatile, since the compiler would join them into instructions that are slower than the parts.
            let four = {
                #[inline(always)]
                |at: usize| {
                    let read = |lane: usize| source.add(at + lane).read_volatile();
                    let write = |lane: usize, value| out.add(at + lane).write_volatile(value);
                    let (a, b, c, d) = (read(0), read(1), read(2), read(3));
                    let (a, b, c, d) = (formula(a), formula(b), formula(c), formula(d));
                    write(0, a);
                    write(1, b);
                    write(2, c);
                    write(3, d);
                }
            };
            four(0);
            four(4);
            four(8);
            four(12);
            (out, source) = (out.add(16), source.add(16));
        }
    }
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
