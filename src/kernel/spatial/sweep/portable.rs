//! Plain loops. They define the results.

use super::{LANES, Sweep};
use crate::kernel::spatial::image::{Vector, advance};

type Lanes = [*mut f32; LANES];

/// The lanes from `first` on. Where fewer are left, the last is repeated: the repeats compute the same
/// values, and store them in the same place.
#[inline(always)]
fn band(data: *mut f32, stride: isize, first: usize, count: usize) -> Lanes {
    let lane = |number: usize| advance(data, (first + number).min(count - 1), stride);
    [advance(data, first, stride), lane(1), lane(2), lane(3)]
}

#[inline(always)]
fn moved([a, b, c, d]: Lanes, stride: isize) -> Lanes {
    [a.wrapping_offset(stride), b.wrapping_offset(stride), c.wrapping_offset(stride), d.wrapping_offset(stride)]
}

#[inline(always)]
unsafe fn read([a, b, c, d]: Lanes) -> [f32; LANES] {
    // SAFETY: the caller vouches for the elements.
    unsafe { [*a, *b, *c, *d] }
}

#[inline(always)]
unsafe fn write([a, b, c, d]: Lanes, values: [f32; LANES]) {
    // SAFETY: the caller vouches for the elements.
    unsafe { [*a, *b, *c, *d] = values }
}

#[inline(always)]
fn multiply_add(sums: [f32; LANES], a: [f32; LANES], b: [f32; LANES]) -> [f32; LANES] {
    let products = [a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]];
    [sums[0] + products[0], sums[1] + products[1], sums[2] + products[2], sums[3] + products[3]]
}

/// Visits the elements of the band that starts at `lane`, in the source and in the target.
#[inline(always)]
fn each_step(sweep: &Sweep, lane: usize, mut visit: impl FnMut(Lanes, Lanes)) {
    let [lanes, outer, inner] = &sweep.axes;
    let mut sources = band(sweep.first[0], lanes.strides[0], lane, lanes.count);
    let mut targets = band(sweep.first[1], lanes.strides[1], lane, lanes.count);
    let mut lines = outer.count;
    loop {
        let mut left = inner.count;
        loop {
            visit(sources, targets);
            (sources, targets) = (moved(sources, inner.strides[0]), moved(targets, inner.strides[1]));
            left -= 1;
            if left == 0 {
                break;
            }
        }
        lines -= 1;
        if lines == 0 {
            return;
        }
        (sources, targets) = (moved(sources, sweep.skip(0)), moved(targets, sweep.skip(1)));
    }
}

/// On a host, takes lines of consecutive elements in groups that the compiler turns into vectors, and
/// returns true. `formula` gives a target's new value from its lane, the source and the target.
#[inline(always)]
unsafe fn along_lines(sweep: &Sweep, formula: impl Fn(usize, f32, *mut f32) -> f32) -> bool {
    let [lanes, outer, inner] = sweep.axes;
    if cfg!(target_os = "none") || inner.strides != [1; 2] || inner.count < LANES {
        return false;
    }
    for lane in 0..lanes.count {
        for line in 0..outer.count {
            let [source, target] = [0, 1]
                .map(|side| advance(advance(sweep.first[side], lane, lanes.strides[side]), line, outer.strides[side]));
            // SAFETY: every group lies in the line. The last may overlap another, so it is worked out first.
            unsafe {
                let group = |at: usize| -> [f32; LANES] {
                    core::array::from_fn(|index| formula(lane, *source.add(at + index), target.add(at + index)))
                };
                let (end, mut at) = (inner.count - LANES, 0);
                let last = group(end);
                while at < end {
                    target.add(at).cast::<[f32; LANES]>().write(group(at));
                    at += LANES;
                }
                target.add(end).cast::<[f32; LANES]>().write(last);
            }
        }
    }
    true
}

/// `target = source`.
#[cfg(not(kernels = "cortex_m4"))]
#[inline(never)]
pub(crate) unsafe fn copy(sweep: &Sweep) {
    // SAFETY: by the module's contract.
    unsafe {
        if along_lines(sweep, |_, source, _| source) {
            return;
        }
        let mut lane = 0;
        while lane < sweep.axes[0].count {
            each_step(sweep, lane, |sources, targets| write(targets, read(sources)));
            lane += LANES;
        }
    }
}

/// `target += weight * source`.
#[inline(never)]
pub(crate) unsafe fn add_scaled(sweep: &Sweep, weights: Vector) {
    let (count, mut lane) = (sweep.axes[0].count, 0);
    // SAFETY: by the module's contract.
    unsafe {
        if along_lines(sweep, |lane, source, target| *target + *weights.at(lane) * source) {
            return;
        }
        while lane < count {
            let scales = read(band(weights.data, weights.stride, lane, count));
            each_step(sweep, lane, |sources, targets| {
                write(targets, multiply_add(read(targets), scales, read(sources)));
            });
            lane += LANES;
        }
    }
}

/// `weight += source * target`, in the order of the loops.
#[inline(never)]
pub(crate) unsafe fn add_products(sweep: &Sweep, weights: Vector) {
    let (count, mut lane) = (sweep.axes[0].count, 0);
    while lane < count {
        let places = band(weights.data, weights.stride, lane, count);
        // SAFETY: by the module's contract.
        unsafe {
            let mut sums = read(places);
            each_step(sweep, lane, |sources, targets| sums = multiply_add(sums, read(sources), read(targets)));
            write(places, sums);
        }
        lane += LANES;
    }
}
