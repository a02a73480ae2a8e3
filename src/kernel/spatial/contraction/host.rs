//! Tiles of four columns, each a vector of rows. Every lane keeps the portable order.

use core::mem::MaybeUninit;

use super::strips::{Columns, TILE};
use super::{Contraction, FILTER, OUT, SOURCE, portable};
use crate::kernel::cores::{Lanes, Vector, available};

const WIDTH: usize = Vector::WIDTH;
/// The steps of depth in a panel, which takes at most 5 KiB of stack.
const PANEL_DEPTH: usize = 128;

/// One step of depth, for the rows of a tile.
struct Step {
    filter: [f32; WIDTH],
    source_offset: isize,
}

pub(super) unsafe fn contract(contraction: &Contraction) {
    // SAFETY: the contract is the same, and the instructions exist.
    unsafe { if available() { by_panels(contraction) } else { portable::contract(contraction) } }
}

/// Copies the filter a panel at a time, so that its rows load as one vector.
#[cfg_attr(kernels = "avx2", target_feature(enable = "avx2"))]
unsafe fn by_panels(contraction: &Contraction) {
    let Contraction { first, rows, depth: [outer, middle, inner], .. } = contraction;
    let mut panel = [const { MaybeUninit::<Step>::uninit() }; PANEL_DEPTH];
    for row in (0..rows.count).step_by(WIDTH) {
        // Lanes beyond the last row repeat it.
        let lanes: [usize; WIDTH] = core::array::from_fn(|lane| (row + lane).min(rows.count - 1));
        let filters = lanes.map(|row| rows.at(first[FILTER], FILTER, row));
        let (mut filled, mut is_first) = (0, true);
        // SAFETY: every index is in range, and the panel is read only as far as it is filled.
        unsafe {
            for plane in 0..outer.count {
                for line in 0..middle.count {
                    for step in 0..inner.count {
                        if filled == PANEL_DEPTH {
                            add_panel(contraction, &lanes, panel.assume_init_ref(), is_first);
                            (filled, is_first) = (0, false);
                        }
                        let offset = |operand: usize| {
                            plane as isize * outer.strides[operand]
                                + line as isize * middle.strides[operand]
                                + step as isize * inner.strides[operand]
                        };
                        let filter = core::array::from_fn(|lane| *filters[lane].offset(offset(FILTER)));
                        panel[filled].write(Step { filter, source_offset: offset(SOURCE) });
                        filled += 1;
                    }
                }
            }
            add_panel(contraction, &lanes, panel[..filled].assume_init_ref(), is_first);
        }
    }
}

/// Adds a panel's products to these rows of every column. The first panel starts the sums.
#[cfg_attr(kernels = "avx2", target_feature(enable = "avx2"))]
unsafe fn add_panel(contraction: &Contraction, lanes: &[usize; WIDTH], panel: &[Step], is_first: bool) {
    let Contraction { start, rows, .. } = contraction;
    let offsets = |stride: isize| lanes.map(|row| row as isize * stride);
    let (in_source, in_out) = (offsets(rows.strides[SOURCE]), offsets(rows.strides[OUT]));
    // SAFETY: the lanes are rows, the panel holds steps of the depth, and strips hold columns.
    unsafe {
        let start = gather(start.data, &offsets(start.stride));
        contraction.each_strip(TILE, |Columns { sources, outs, count }| {
            let mut sums = [start; TILE];
            if !is_first {
                sums.iter_mut().zip(outs).for_each(|(sum, &out)| *sum = gather(out, &in_out));
            }
            if rows.strides[SOURCE] == 0 {
                accumulate(&mut sums, sources, panel, |source| Vector::splat(*source));
            } else if *count == 1 {
                accumulate(&mut sums[..1], sources, panel, |source| gather(source, &in_source));
            } else {
                accumulate(&mut sums, sources, panel, |source| gather(source, &in_source));
            }
            for (sum, out) in sums.into_iter().zip(outs).take(*count) {
                let mut values = [0.0; WIDTH];
                sum.store(values.as_mut_ptr());
                values.into_iter().zip(in_out).for_each(|(value, offset)| *out.offset(offset) = value);
            }
        });
    }
}

#[inline(always)]
unsafe fn accumulate(
    sums: &mut [Vector],
    sources: &[*mut f32; TILE],
    panel: &[Step],
    read: impl Fn(*mut f32) -> Vector,
) {
    for step in panel {
        // SAFETY: the array has a vector's elements.
        let filter = unsafe { Vector::load(step.filter.as_ptr()) };
        for (sum, source) in sums.iter_mut().zip(sources) {
            *sum = sum.add(filter.mul(read(source.wrapping_offset(step.source_offset))));
        }
    }
}

#[inline(always)]
unsafe fn gather(first: *mut f32, offsets: &[isize; WIDTH]) -> Vector {
    let mut values = [0.0; WIDTH];
    // SAFETY: the caller vouches for the elements.
    unsafe {
        values.iter_mut().zip(offsets).for_each(|(value, &offset)| *value = *first.wrapping_offset(offset));
        Vector::load(values.as_ptr())
    }
}
