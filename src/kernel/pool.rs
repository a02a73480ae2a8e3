//! Max and average pooling. Every window holds at least one element of `x`.
//!
//! Windows that are clipped alike are taken together: through the channels or along a row, whichever is longer.

use super::arch::{Core, Four, Lanes, Native, Two};
use super::arguments::squares::Squares;
use super::copy;
use super::image::{Slide, Window, advance, image_axis, repeat, times};
use super::reduce::blocks::Abreast;
use super::reduce::total::Total;
use super::step::{Kernel, Numbers, Steps, Work, kernel, numbers};
use super::strided::Row;
use crate::error::Result;
use crate::tensor::RawTensor;

/// The tensors of a step. `SHARES` is the gradient of `x`, or else `x` again. Going backward, `Y` stands for its
/// own gradient.
const X: usize = 0;
const SHARES: usize = 1;
const Y: usize = 2;

const SAMPLES: usize = 0;
const CHANNELS: usize = 1;
const ROWS: usize = 2;
const COLUMNS: usize = 3;

numbers! {
    /// The length and the step of each tensor, along one axis.
    struct Axis {
        lengths: [usize; 3],
        steps: [isize; 3],
    }
}

numbers! {
    pub(crate) struct Pooling {
        axes: [Axis; 4],
        window: Window,
        is_backward: usize,
        /// Whether `X` and `SHARES` have the same steps within a sample.
        lie_alike: usize,
    }
}

/// Evenly spaced windows.
#[derive(Clone, Copy)]
struct Run {
    /// At least 1.
    count: usize,
    /// For each tensor.
    steps: [isize; 3],
}

/// The parts of a run of windows that are not padding.
struct Patches<'a> {
    pooling: &'a Pooling,
    /// Where the first starts in `X` and `SHARES`, and its element of `Y`.
    starts: [*mut f32; 3],
    rows: usize,
    columns: usize,
    run: Run,
}

#[inline(always)]
fn moved([x, share, y]: [*mut f32; 3], steps: &[isize; 3]) -> [*mut f32; 3] {
    [
        x.wrapping_byte_offset(steps[X]),
        share.wrapping_byte_offset(steps[SHARES]),
        y.wrapping_byte_offset(steps[Y]),
    ]
}

impl Patches<'_> {
    /// Calls `visit` with each window's corners and result.
    #[inline(always)]
    fn each_window(&self, mut visit: impl FnMut([*mut f32; 2], *mut f32)) {
        let mut starts = self.starts;
        repeat(self.run.count, || {
            visit([starts[X], starts[SHARES]], starts[Y]);
            starts = moved(starts, &self.run.steps);
        });
    }

    /// Going forward, takes four windows at a time off the run, so that they share the cost of the loops. `take` folds
    /// an element of each into `state`, and `finish` gives their results, or `None` to leave them and the rest.
    #[inline(always)]
    unsafe fn take_fours<S: Copy>(
        &mut self,
        state: S,
        take: impl Fn(S, Four) -> S,
        finish: impl Fn(S) -> Option<Four>,
    ) {
        let [step, _, result_step] = self.run.steps;
        while self.run.count >= Four::WIDTH {
            let mut state = state;
            self.each_element(
                [self.starts[X]; 2],
                #[inline(always)]
                |[first, _]| {
                    // SAFETY: the caller vouches for the patches.
                    state = take(state, Four::from_fn(0, &|lane| unsafe { *advance(first, lane, step) }));
                },
            );
            let Some(results) = finish(state) else { return };
            // SAFETY: the caller vouches for the results.
            results.each(0, &|lane, result| unsafe { *advance(self.starts[Y], lane, result_step) = result });
            let next = advance(self.starts[X], Four::WIDTH, step);
            self.starts = [next, next, advance(self.starts[Y], Four::WIDTH, result_step)];
            self.run.count -= Four::WIDTH;
        }
    }

    /// Visits the elements of one window's patches in row-major order.
    #[inline(always)]
    fn each_element(&self, mut line: [*mut f32; 2], mut visit: impl FnMut([*mut f32; 2])) {
        repeat(self.rows, || {
            let mut elements = line;
            repeat(self.columns, || {
                visit(elements);
                elements = self.moved(elements, COLUMNS);
            });
            line = self.moved(line, ROWS);
        });
    }

    #[inline(always)]
    fn moved(&self, [element, share]: [*mut f32; 2], axis: usize) -> [*mut f32; 2] {
        let steps = &self.pooling.axes[axis].steps;
        [element.wrapping_byte_offset(steps[X]), share.wrapping_byte_offset(steps[SHARES])]
    }
}

/// Windows along one axis that padding clips alike.
struct Stretch {
    /// The first index of the first window that is not padding, and how many follow from it.
    first: usize,
    size: usize,
    run: Run,
}

/// The stretch from the window at `position`.
#[inline(never)]
fn stretch(slide: &Slide, axis: &Axis, position: usize) -> Stretch {
    let (start, length) = (position * slide.stride, axis.lengths[X]);
    let (first, end) =
        (start.saturating_sub(slide.padding), (start + slide.size - slide.padding).min(length));
    // A whole window is followed by others up to the edge.
    let further = if end - first == slide.size { (length - end) / slide.stride.max(1) } else { 0 };
    let steps = [times(slide.stride, axis.steps[X]), times(slide.stride, axis.steps[SHARES]), axis.steps[Y]];
    Stretch { first, size: end - first, run: Run { count: 1 + further, steps } }
}

/// The first of equal values wins, and so does the last NaN.
#[inline(always)]
unsafe fn maximum(mut patches: Patches) {
    let Pooling { axes: [_, _, rows, columns], lie_alike, .. } = patches.pooling;
    if patches.rows <= 2 && patches.columns <= 2 && *lie_alike != 0 {
        // A side of one element takes it twice.
        let [corner, share, result] = patches.starts;
        let mut squares = Squares {
            count: patches.run.count,
            corner,
            share,
            result,
            across: times(patches.columns - 1, columns.steps[X]),
            down: times(patches.rows - 1, rows.steps[X]),
            corner_step: patches.run.steps[X],
            result_step: patches.run.steps[Y],
        };
        // SAFETY: these are the caller's patches.
        unsafe { Native::max_of_squares(&mut squares) };
        if squares.count == 0 {
            return;
        }
        (patches.starts, patches.run.count) =
            ([squares.corner, squares.share, squares.result], squares.count);
    }
    // SAFETY: these are the caller's patches, or those that are left of them.
    unsafe { maximum_of_any(&Patches { ..patches }) }
}

/// As `maximum`, going forward, with a loop that suits any window.
#[inline(never)]
unsafe fn wide_maximum(mut patches: Patches) {
    // SAFETY: these are the caller's patches, or those that are left of them.
    unsafe {
        patches.take_fours(
            Two(Four::splat(f32::NEG_INFINITY), Four::splat(0.0)),
            #[inline(always)]
            |Two(best, sum), values| {
                Two(best.zip(values, &|best, value| if value > best { value } else { best }), sum.add(values))
            },
            |Two(best, sum)| (!sum.sum().is_nan()).then_some(best),
        );
        if patches.run.count != 0 {
            maximum_of_any(&patches);
        }
    }
}

#[inline(never)]
unsafe fn maximum_of_any(patches: &Patches) {
    // SAFETY: the caller vouches for the patches and the results.
    patches.each_window(|corners, result| unsafe {
        let (mut best, mut place) = (f32::NEG_INFINITY, corners[1]);
        patches.each_element(corners, |[element, share]| {
            if *element <= best {
                return;
            }
            // The barrier keeps that a branch, so that most elements take one comparison.
            core::hint::black_box(());
            if !best.is_nan() || (*element).is_nan() {
                (best, place) = (*element, share);
            }
        });
        if patches.pooling.is_backward != 0 { *place += *result } else { *result = best }
    });
}

/// The most elements that are added plainly, one after another, as PyTorch adds them.
const SMALL_WINDOW: usize = 16;

#[inline(never)]
unsafe fn total(patches: &Patches, corner: *mut f32) -> Total {
    let (mut total, mut line) = (Total::new(), Row { count: patches.columns, ..Row::SINGLE });
    (line.data[0], line.steps[0]) = (corner.cast(), patches.pooling.axes[COLUMNS].steps[X]);
    repeat(patches.rows, || {
        // SAFETY: the caller vouches for the patch.
        unsafe { total.add_row(&line) };
        line.data[0] = line.data[0].wrapping_offset(patches.pooling.axes[ROWS].steps[X]);
    });
    total
}

/// Padding counts towards the divisor.
#[inline(never)]
unsafe fn average(mut patches: Patches) {
    let [down, across] = &patches.pooling.window;
    let area = down.size as f32 * across.size as f32;
    if patches.pooling.is_backward == 0 && patches.rows * patches.columns <= SMALL_WINDOW {
        // SAFETY: these are the caller's patches.
        unsafe { patches.take_fours(Four::splat(0.0), Four::add, |sum| Some(sum.div(Four::splat(area)))) };
        if patches.run.count == 0 {
            return;
        }
    }
    // SAFETY: the caller vouches for the patches and the results.
    patches.each_window(|corners, result| unsafe {
        if patches.pooling.is_backward != 0 {
            let term = *result / area;
            patches.each_element(corners, |[_, share]| *share += term);
        } else if patches.rows * patches.columns > SMALL_WINDOW {
            *result = total(&patches, corners[0]).divided_by(area);
        } else {
            let mut sum = 0.0;
            patches.each_element(corners, |[element, _]| sum += *element);
            *result = sum / area;
        }
    });
}

pub(crate) const MAXIMUM: Kernel<Pooling> = kernel!(max_pool, Pooling, |work, pooling| {
    // SAFETY: the numbers are those of f32 tensors that the op's shape rule accepts.
    unsafe { pool(work, pooling, |first, runs| each_run(first, runs, maximum)) }
});
/// Forward only. It is quicker than `MAXIMUM` on windows beyond 2x2.
pub(crate) const WIDE_MAXIMUM: Kernel<Pooling> = kernel!(wide_max_pool, Pooling, |work, pooling| {
    // SAFETY: as for `MAXIMUM`.
    unsafe { pool(work, pooling, |first, runs| each_run(first, runs, wide_maximum)) }
});
pub(crate) const AVERAGE: Kernel<Pooling> = kernel!(average_pool, Pooling, |work, pooling| {
    // SAFETY: as for `MAXIMUM`.
    unsafe { pool(work, pooling, |first, runs| each_run(first, runs, average)) }
});

/// Pools `x` into `y`. Given `x_gradient`, writes that instead, and `y` stands for its own gradient.
/// The gradient of an average does not read `x`.
pub(crate) fn prepare(
    steps: Steps,
    kernel: Kernel<Pooling>,
    window: &Window,
    [x, y]: [&RawTensor; 2],
    x_gradient: Option<&RawTensor>,
) -> Result<()> {
    if y.desc.is_empty() {
        return Ok(());
    }
    if let Some(x_gradient) = x_gradient {
        copy::prepare_fill(steps, x_gradient, 0.0)?;
    }
    let tensors = [x, x_gradient.unwrap_or(x), y];
    let mut pooling = Pooling::zeroed();
    (pooling.window, pooling.is_backward) = (*window, x_gradient.is_some().into());
    for (index, axis) in pooling.axes.iter_mut().enumerate() {
        for (place, tensor) in tensors.iter().enumerate() {
            (axis.lengths[place], axis.steps[place]) = image_axis(&tensor.desc, index);
        }
    }
    pooling.lie_alike =
        pooling.axes[CHANNELS..].iter().all(|axis| axis.steps[X] == axis.steps[SHARES]).into();
    steps.emit(kernel.with(&pooling), &tensors, &[])
}

/// `reduce` handles windows that are clipped alike, in either direction. It is given what `each_run` takes.
#[inline(never)]
unsafe fn pool(work: &Work, pooling: &Pooling, reduce: unsafe fn(&Patches, [&Run; 2])) -> Result<()> {
    let Pooling { axes, window, .. } = pooling;
    let channels = Run { count: axes[CHANNELS].lengths[Y], steps: axes[CHANNELS].steps };
    for sample in 0..axes[SAMPLES].lengths[Y] {
        let mut row = 0;
        while row < axes[ROWS].lengths[Y] {
            let (down, mut column) = (stretch(&window[0], &axes[ROWS], row), 0);
            while column < axes[COLUMNS].lengths[Y] {
                let across = stretch(&window[1], &axes[COLUMNS], column);
                let at = |tensor: usize, row, column| {
                    let moved = |from, index, axis: usize| advance(from, index, axes[axis].steps[tensor]);
                    moved(moved(moved(work.f32(tensor), sample, SAMPLES), row, ROWS), column, COLUMNS)
                };
                let starts = [
                    at(X, down.first, across.first),
                    at(SHARES, down.first, across.first),
                    at(Y, row, column),
                ];
                let (run, others) = if across.run.count > channels.count {
                    (&across.run, &channels)
                } else {
                    (&channels, &across.run)
                };
                let patches = Patches { pooling, starts, rows: down.size, columns: across.size, run: *run };
                // SAFETY: the patches are clipped to the images, and the results exist.
                unsafe { reduce(&patches, [others, &down.run]) };
                column += across.run.count;
            }
            row += down.run.count;
        }
    }
    Ok(())
}

/// Reduces `first`, and the runs like it that `inner` and `outer` lead to.
#[inline(always)]
unsafe fn each_run(first: &Patches, [inner, outer]: [&Run; 2], reduce: unsafe fn(Patches)) {
    let mut line = first.starts;
    repeat(outer.count, || {
        let mut starts = line;
        repeat(inner.count, || {
            // SAFETY: the caller vouches for every run.
            unsafe { reduce(Patches { starts, ..*first }) };
            starts = moved(starts, &inner.steps);
        });
        line = moved(line, &outer.steps);
    });
}
