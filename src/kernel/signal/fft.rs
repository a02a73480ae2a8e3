//! The real FFT, which needs no memory but its result.
//!
//! Each pair of samples is taken as one complex *point*. The first pass writes the transforms of short *blocks* of
//! points to the result, in bit-reversed order. Each later pass joins blocks in fours, in place. The last parts the
//! spectra of the even and the odd samples, and combines them.

use super::circle::{Complex, TICKS, twiddle};
use crate::kernel::arch::{Core, Native};
use crate::kernel::step::{Kernel, kernel, numbers};
use crate::kernel::strided::each_position;
use core::f32::consts::FRAC_1_SQRT_2;

pub(crate) const SHORTEST: usize = 16;
pub(crate) const LONGEST: usize = TICKS;

#[inline(always)]
pub(crate) fn is_length(samples: usize) -> bool {
    (SHORTEST..=LONGEST).contains(&samples) && samples & (samples - 1) == 0
}

const FLOAT: isize = size_of::<f32>() as isize;

numbers! {
    /// The tensors are a frame, its bins, and any window. Steps are in bytes.
    pub(crate) struct Transform {
        /// A power of two from `SHORTEST` to `LONGEST`.
        pub samples: usize,
        pub sample_step: isize,
        /// From bin to bin, and from a real part to its imaginary one.
        pub bin_steps: [isize; 2],
        /// At most `samples`, and 0 if there is no window.
        pub taps: usize,
        pub tap_step: isize,
    }
}

pub(crate) const REAL_FFT: Kernel<Transform> = kernel!(real_fft, Transform, |work, transform| {
    // SAFETY: at each position the tensors are as `transform` says.
    each_position(work.axes, work.operands(), |&[x, out, window, _]| unsafe {
        transform.run(x.cast(), window.cast(), out.cast());
    });
    Ok(())
});

impl Transform {
    /// For consecutive samples and bins, and a window of the same length or none.
    #[inline(always)]
    pub fn dense(samples: usize, has_window: bool) -> Self {
        let taps = if has_window { samples } else { 0 };
        Self { samples, sample_step: FLOAT, bin_steps: [2 * FLOAT, FLOAT], taps, tap_step: FLOAT }
    }

    /// # Safety
    /// The three are live and have these lengths and steps. `out` is writable, and apart from the others.
    #[inline(never)]
    pub unsafe fn run(&self, x: *const f32, window: *const f32, out: *mut f32) {
        let (points, bins) = (self.samples / 2, Bins::<false> { at: out, steps: self.bin_steps });
        let window = (self.taps != 0).then_some(window);
        let is_dense = self.bin_steps[0] == 2 * FLOAT && self.bin_steps[1] == FLOAT;
        let has_plain_window = window.is_none() || (self.taps == self.samples && self.tap_step == FLOAT);
        // SAFETY: the three have these lengths and steps, and the core's loops are given only what is dense.
        unsafe {
            let mut block = match is_dense && has_plain_window && self.sample_step == FLOAT {
                true => Native::fft_first_pass(points, x, window, out),
                false => self.strided_first_pass(x, window, bins),
            };
            while block < points {
                match is_dense {
                    true => Native::fft_pass(points, block, out),
                    false => pass(points, block, bins),
                }
                block *= 4;
            }
            let Complex { re, im } = bins.get();
            bins.set(Complex { re: re + im, im: 0.0 });
            bins.skip(points).set(Complex { re: re - im, im: 0.0 });
            match is_dense {
                true => Native::fft_last_pass(points, out),
                false => last_pass(points, bins),
            }
        }
    }

    /// As `first_pass`, for any steps. A short window is centred, and the samples outside it count as 0.
    #[inline(never)]
    unsafe fn strided_first_pass(
        &self,
        x: *const f32,
        window: Option<*const f32>,
        bins: Bins<false>,
    ) -> usize {
        let (points, margin) = (self.samples / 2, (self.samples - self.taps) / 2);
        let length = first_length(points);
        let blocks = points / length;
        // SAFETY: the indices are within the frame, the window and the bins.
        unsafe {
            let read =
                |first: *const f32, step: isize, index: usize| *first.byte_offset(step * index as isize);
            let sample = |index: usize| match (window, index.wrapping_sub(margin)) {
                (None, _) => read(x, self.sample_step, index),
                (Some(window), tap) if tap < self.taps => {
                    read(x, self.sample_step, index) * read(window, self.tap_step, tap)
                }
                _ => 0.0,
            };
            for index in 0..blocks {
                let block = bins.skip(reversed(index, points));
                for place in 0..length {
                    let even = 2 * (index + place * blocks);
                    block.skip(place).set(Complex { re: sample(even), im: sample(even + 1) });
                }
                let at = |place: usize| block.skip(place).get();
                match length {
                    4 => block.set_four(four([at(0), at(1), at(2), at(3)])),
                    _ => block.set_eight([at(0), at(2), at(4), at(6)], [at(1), at(3), at(5), at(7)]),
                }
            }
        }
        length
    }
}

/// A place in the result. Its steps are not read if it is `DENSE`.
#[derive(Clone, Copy)]
pub(crate) struct Bins<const DENSE: bool> {
    at: *mut f32,
    steps: [isize; 2],
}

impl Bins<true> {
    #[inline(always)]
    pub fn dense(at: *mut f32) -> Self {
        Self { at, steps: [0; 2] }
    }
}

/// The unsafe methods need the bins that they touch to be live and writable.
impl<const DENSE: bool> Bins<DENSE> {
    #[inline(always)]
    fn offset(self, count: isize) -> Self {
        let step = if DENSE { 2 * FLOAT } else { self.steps[0] };
        Self { at: self.at.wrapping_byte_offset(step.wrapping_mul(count)), ..self }
    }

    #[inline(always)]
    fn skip(self, count: usize) -> Self {
        self.offset(count as isize)
    }

    #[inline(always)]
    fn imaginary(self) -> *mut f32 {
        self.at.wrapping_byte_offset(if DENSE { FLOAT } else { self.steps[1] })
    }

    #[inline(always)]
    unsafe fn get(self) -> Complex {
        // SAFETY: the bin is live.
        unsafe { Complex { re: *self.at, im: *self.imaginary() } }
    }

    #[inline(always)]
    unsafe fn set(self, value: Complex) {
        // SAFETY: the bin is writable.
        unsafe { (*self.at, *self.imaginary()) = (value.re, value.im) }
    }

    #[inline(always)]
    unsafe fn set_four(self, [a, b, c, d]: [Complex; 4]) {
        // SAFETY: the four bins are writable.
        unsafe {
            self.set(a);
            self.skip(1).set(b);
            self.skip(2).set(c);
            self.skip(3).set(d);
        }
    }

    /// Writes the transform of eight points.
    #[inline(always)]
    unsafe fn set_eight(self, even: [Complex; 4], odd: [Complex; 4]) {
        let ([a, b, c, d], [e, f, g, h]) = (four(even), four(odd));
        let diagonal =
            |z: Complex| Complex { re: (z.re + z.im) * FRAC_1_SQRT_2, im: (z.im - z.re) * FRAC_1_SQRT_2 };
        let (f, [third, seventh], [fourth, eighth]) = (diagonal(f), c.across(g), d.across(diagonal(h)));
        // SAFETY: the eight bins are writable.
        unsafe {
            self.set_four([a + e, b + f, third, fourth]);
            self.skip(4).set_four([a - e, b - f, seventh, eighth]);
        }
    }
}

/// The transform of four points.
#[inline(always)]
fn four([a, b, c, d]: [Complex; 4]) -> [Complex; 4] {
    let (even, odd, [second, fourth]) = (a + c, b + d, (a - c).across(b - d));
    [even + odd, second, even - odd, fourth]
}

/// The length of block that leaves a power of four of them.
#[inline(always)]
fn first_length(points: usize) -> usize {
    if points.trailing_zeros().is_multiple_of(2) { 4 } else { 8 }
}

#[inline(always)]
fn reversed(index: usize, points: usize) -> usize {
    ((index as u32).reverse_bits() >> ((points as u32).leading_zeros() + 1)) as usize
}

/// Fills `out` with the transforms of blocks of `x` times any window, and gives their length.
///
/// # Safety
/// Each holds `2 * points` floats, and `out` is writable and apart from the others.
#[inline(never)]
pub(crate) unsafe fn first_pass(
    points: usize,
    x: *const f32,
    window: Option<*const f32>,
    out: *mut f32,
) -> usize {
    let length = first_length(points);
    let (blocks, quarter) = (points / length, points / 4);
    // SAFETY: the indices are below `points`.
    unsafe {
        for index in 0..blocks {
            let block = Bins::dense(out).skip(reversed(index, points));
            match length {
                4 => block.set_four(four(spread(x, window, index, quarter))),
                _ => block
                    .set_eight(spread(x, window, index, quarter), spread(x, window, index + blocks, quarter)),
            }
        }
    }
    length
}

/// Four windowed points, from `first` and `step` apart.
#[inline(always)]
unsafe fn spread(x: *const f32, window: Option<*const f32>, first: usize, step: usize) -> [Complex; 4] {
    #[inline(always)]
    unsafe fn read(floats: *const f32, first: usize, step: usize) -> [Complex; 4] {
        let at = Bins::dense(floats.cast_mut()).skip(first);
        // SAFETY: the caller vouches for these points, which are only read.
        unsafe { [at.get(), at.skip(step).get(), at.skip(2 * step).get(), at.skip(3 * step).get()] }
    }
    let scaled = |point: Complex, taps: Complex| Complex { re: point.re * taps.re, im: point.im * taps.im };
    // SAFETY: the caller vouches for these points of both.
    unsafe {
        let [a, b, c, d] = read(x, first, step);
        let Some(window) = window else { return [a, b, c, d] };
        let [p, q, r, s] = read(window, first, step);
        [scaled(a, p), scaled(b, q), scaled(c, r), scaled(d, s)]
    }
}

/// Joins each four blocks of `length` into one.
///
/// # Safety
/// There are `points` writable bins, and `4 * length` divides that.
#[inline(never)]
pub(crate) unsafe fn pass<const DENSE: bool>(points: usize, length: usize, bins: Bins<DENSE>) {
    let shift = length.trailing_zeros() + 2;
    for index in 0..length {
        // SAFETY: `length` of these are a right angle.
        let once = unsafe { twiddle(index * (TICKS >> shift)) };
        let twice = once * once;
        let thrice = once * twice;
        let mut a = bins.skip(index);
        for _ in 0..points >> shift {
            // In bit-reversed order, the second block comes third.
            let (c, b, d) = (a.skip(length), a.skip(2 * length), a.skip(3 * length));
            // SAFETY: the four are among the bins.
            unsafe {
                let [p, q, r, s] = [a.get(), b.get(), c.get(), d.get()];
                let [p, q, r, s] =
                    four([p, q.turned_back(once), r.turned_back(twice), s.turned_back(thrice)]);
                a.set(p);
                c.set(q);
                b.set(r);
                d.set(s);
            }
            a = a.skip(4 * length);
        }
    }
}

/// Turns the transform of the points into that of the samples, but for bin 0.
///
/// # Safety
/// There are `points` writable bins.
#[inline(never)]
pub(crate) unsafe fn last_pass<const DENSE: bool>(points: usize, bins: Bins<DENSE>) {
    let (mut front, mut back, step) = (bins, bins.skip(points), (TICKS / 2) >> points.trailing_zeros());
    for index in 1..points / 2 + 1 {
        (front, back) = (front.skip(1), back.offset(-1));
        // SAFETY: the two meet in the middle of the bins, where the angle is a right angle.
        unsafe {
            let angle = twiddle(index * step);
            let (a, b) = (front.get(), back.get().conjugate());
            let [low, high] = (a + b).across((a - b).turned_back(angle));
            front.set(Complex { re: 0.5 * low.re, im: 0.5 * low.im });
            back.set(Complex { re: 0.5 * high.re, im: -0.5 * high.im });
        }
    }
}
