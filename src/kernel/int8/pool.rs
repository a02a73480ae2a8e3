//! Max and average pooling. Both leave the padding out.

use super::fixed::Output;
use crate::error::Result;
use crate::kernel::arch::int8::elementwise::{Loops, Native};
use crate::kernel::arguments::bytes::{Taps, Totals};
use crate::kernel::image::{Window, times};
use crate::kernel::step::{Kernel, Work, kernel, numbers};
use crate::kernel::strided;

numbers! {
    /// One image of a step on (result, x). The axes go over the images. Every window has a tap inside, and no dilation.
    pub(crate) struct Pool {
        /// Rows, columns and channels.
        pub input: [usize; 3],
        pub input_strides: [isize; 3],
        /// Rows and columns. The result's channels are consecutive.
        pub output: [usize; 2],
        pub output_strides: [isize; 2],
        pub window: Window,
        pub result: Output,
    }
}

pub(crate) const MAXIMUM: Kernel<Pool> = kernel!(int8_max_pool, Pool, |work, pool| {
    let (channels, channel_step) = (pool.input[2], pool.input_strides[2]);
    // SAFETY: the taps and `out` each start `channels` elements.
    each_window(work, pool, |mut taps, out| unsafe {
        let done = if channel_step == 1 { Native::largest(&taps, channels, &pool.result, out) } else { 0 };
        taps.first = taps.first.wrapping_add(done);
        for channel in done..channels {
            let mut most = pool.result.low;
            taps.each(|tap| most = most.max((*tap).into()));
            *out.add(channel) = most.min(pool.result.high) as i8;
            taps.first = taps.first.wrapping_offset(channel_step);
        }
    })
});

pub(crate) const AVERAGE: Kernel<Pool> = kernel!(int8_average_pool, Pool, |work, pool| {
    let (low, high, mut totals) = (pool.result.low as i32, pool.result.high as i32, Totals::default());
    // SAFETY: the taps and `out` each start as many elements as there are channels.
    each_window(work, pool, |taps, mut out| unsafe {
        let count = taps.count() as u32;
        each_total(taps, pool.input[2], pool.input_strides[2], &mut totals, |sum| {
            let size = (sum.unsigned_abs() + count / 2).checked_div(count).unwrap_or(0) as i32;
            *out = if sum < 0 { size.wrapping_neg() } else { size }.max(low).min(high) as i8;
            out = out.add(1);
        });
    })
});

/// Visits each window's taps within the image, with its place in the result.
#[inline(always)]
fn each_window(work: &Work, pool: &Pool, mut visit: impl FnMut(Taps, *mut i8)) -> Result<()> {
    // The window's offset along an axis, and its length there.
    let within = |axis: usize, position: usize| {
        let slide = &pool.window[axis];
        let start = position * slide.stride;
        let (first, end) = (start.saturating_sub(slide.padding), start + slide.size - slide.padding);
        (times(first, pool.input_strides[axis]), end.min(pool.input[axis]) - first)
    };
    strided::each_position(work.axes, work.operands(), |&[out, x, ..]| {
        for row in 0..pool.output[0] {
            let ((down, rows), mut out) =
                (within(0, row), out.wrapping_offset(times(row, pool.output_strides[0])));
            for column in 0..pool.output[1] {
                let (across, columns) = within(1, column);
                let first = x.wrapping_offset(down).wrapping_offset(across).cast();
                visit(
                    Taps::new(first, [columns, rows], [pool.input_strides[1], pool.input_strides[0]]),
                    out.cast(),
                );
                out = out.wrapping_offset(pool.output_strides[1]);
            }
        }
    });
    Ok(())
}

/// Visits the wrapping sum of each channel over the taps, in order.
///
/// # Safety
/// Each tap starts that many elements, `channel_step` apart.
#[inline(always)]
pub(super) unsafe fn each_total(
    mut taps: Taps,
    mut channels: usize,
    channel_step: isize,
    totals: &mut Totals,
    mut visit: impl FnMut(i32),
) {
    while channels != 0 {
        // SAFETY: the taps start the channels that are left.
        let done = unsafe { next_totals(&taps, if channel_step == 1 { channels } else { 1 }, totals) };
        totals.iter().take(done).for_each(|&sum| visit(sum));
        taps.first = taps.first.wrapping_offset(times(done, channel_step));
        channels -= done;
    }
}

/// As `Loops::totals`, but it does at least one channel.
#[inline(never)]
unsafe fn next_totals(taps: &Taps, channels: usize, totals: &mut Totals) -> usize {
    // SAFETY: the caller vouches for `channels` bytes at each tap.
    let (done, mut sum) = (unsafe { Native::totals(taps, channels, totals) }, 0i32);
    if done != 0 {
        return done;
    }
    // SAFETY: each tap is an element.
    taps.each(|tap| sum = sum.wrapping_add(unsafe { *tap }.into()));
    totals[0] = sum;
    1
}
