//! Max and average pooling. Both leave the padding out.

use super::fixed::Output;
use crate::kernel::image::Window;
use crate::kernel::step::{Kernel, kernel, numbers};
use crate::kernel::strided;

numbers! {
    /// One image of a step on (result, x). The axes go over the images. Every window has a tap inside.
    pub(crate) struct Pool {
        /// Rows, columns and channels.
        pub input: [usize; 3],
        pub input_strides: [isize; 3],
        /// Rows and columns. The result is dense.
        pub output: [usize; 2],
        pub window: Window,
        pub result: Output,
    }
}

pub(crate) const MAXIMUM: Kernel<Pool> = kernel!(int8_max_pool, Pool, |work, pool| {
    // SAFETY: each position starts an image of both tensors.
    strided::each_position(work.axes, work.operands(), |&[out, x, ..]| unsafe {
        fold(pool, x.cast(), out.cast(), i32::MIN, i32::max, |most, _| most);
    });
    Ok(())
});

pub(crate) const AVERAGE: Kernel<Pool> = kernel!(int8_average_pool, Pool, |work, pool| {
    // SAFETY: each position starts an image of both tensors.
    strided::each_position(work.axes, work.operands(), |&[out, x, ..]| unsafe {
        fold(pool, x.cast(), out.cast(), 0, i32::wrapping_add, |sum, count| {
            let size = (sum.unsigned_abs() + count / 2).checked_div(count).unwrap_or(0) as i32;
            if sum < 0 { size.wrapping_neg() } else { size }
        });
    });
    Ok(())
});

#[inline(always)]
unsafe fn fold(
    pool: &Pool,
    x: *const i8,
    mut out: *mut i8,
    start: i32,
    combine: impl Fn(i32, i32) -> i32,
    finish: impl Fn(i32, u32) -> i32,
) {
    let ([down, across], [row_stride, column_stride, channel_stride]) = (&pool.window, pool.input_strides);
    for row in 0..pool.output[0] {
        for column in 0..pool.output[1] {
            for channel in 0..pool.input[2] as isize {
                let (mut value, mut count) = (start, 0);
                for (_, y) in down.taps_within(row, pool.input[0]) {
                    for (_, at) in across.taps_within(column, pool.input[1]) {
                        let offset =
                            y as isize * row_stride + at as isize * column_stride + channel * channel_stride;
                        // SAFETY: the tap is inside the image.
                        (value, count) = (combine(value, unsafe { *x.offset(offset) }.into()), count + 1);
                    }
                }
                // SAFETY: the result is dense, and is written in order.
                unsafe {
                    *out = pool.result.finish(finish(value, count));
                    out = out.add(1);
                }
            }
        }
    }
}
