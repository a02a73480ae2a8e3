//! Tiles of four columns, each a vector of rows. Every lane keeps the portable order.

use core::mem::MaybeUninit;

use super::{Vector, available};
use crate::kernel::arch::Lanes;
use crate::kernel::arch::portable::contraction as portable;
use crate::kernel::arguments::contraction::{Contraction, FILTER, OUT, SOURCE, START};
use crate::kernel::arguments::strip::{Strip, TILE};
use crate::kernel::image::times;

const WIDTH: usize = Vector::WIDTH;
/// The terms in a panel, which takes at most 5 KiB of stack.
const PANEL_DEPTH: usize = 128;

/// One step of depth, for the rows of a tile.
struct Term {
    filter: [f32; WIDTH],
    source_bytes: isize,
}

/// For each operand, the bytes from the contraction's first row to each row of a tile.
type Offsets = [[isize; WIDTH]; 4];

pub(super) unsafe fn contract(contraction: &Contraction) {
    // SAFETY: the caller vouches for the addresses, and the instructions exist.
    unsafe { if available() { by_panels(contraction) } else { portable::contract(contraction) } }
}

/// Copies the filter a panel at a time, so that its rows load as one vector.
#[cfg_attr(kernels = "avx2", target_feature(enable = "avx2"))]
unsafe fn by_panels(contraction: &Contraction) {
    let Contraction { first, rows, .. } = contraction;
    let mut panel = [const { MaybeUninit::<Term>::uninit() }; PANEL_DEPTH];
    for row in (0..rows.count).step_by(WIDTH) {
        // Lanes beyond the last row repeat it.
        let lanes: [usize; WIDTH] = core::array::from_fn(|lane| (row + lane).min(rows.count - 1));
        let offsets = rows.steps.map(|step| lanes.map(|row| times(row, step)));
        let (mut filled, mut is_first) = (0, true);
        // SAFETY: the rows and the terms exist, and the panel is read only as far as it is filled.
        unsafe {
            portable::each_term(contraction, [first[SOURCE], first[FILTER]], |[source, filter]| {
                if filled == PANEL_DEPTH {
                    add_panel(contraction, &offsets, panel.assume_init_ref(), is_first);
                    (filled, is_first) = (0, false);
                }
                let source_bytes = source.addr().wrapping_sub(first[SOURCE].addr()) as isize;
                panel[filled].write(Term { filter: read_rows(filter, &offsets[FILTER]), source_bytes });
                filled += 1;
            });
            add_panel(contraction, &offsets, panel[..filled].assume_init_ref(), is_first);
        }
    }
}

/// Adds a panel's products to these rows of every column. The first panel starts the sums.
#[cfg_attr(kernels = "avx2", target_feature(enable = "avx2"))]
unsafe fn add_panel(contraction: &Contraction, offsets: &Offsets, panel: &[Term], is_first: bool) {
    // SAFETY: the lanes are rows, the panel holds terms of the depth, and strips hold columns.
    unsafe {
        let gather = |first, operand: usize| Vector::load(read_rows(first, &offsets[operand]).as_ptr());
        let start = gather(contraction.first[START], START);
        let mut strip = Strip::new(contraction);
        while strip.advance(contraction, TILE) {
            let Strip { sources, outs, count, .. } = &strip;
            let mut sums = [start; TILE];
            if !is_first {
                sums.iter_mut().zip(outs).for_each(|(sum, &out)| *sum = gather(out, OUT));
            }
            if contraction.rows.steps[SOURCE] == 0 {
                accumulate(&mut sums, sources, panel, |source| Vector::splat(*source));
            } else if *count == 1 {
                accumulate(&mut sums[..1], sources, panel, |source| gather(source, SOURCE));
            } else {
                accumulate(&mut sums, sources, panel, |source| gather(source, SOURCE));
            }
            for (sum, out) in sums.into_iter().zip(outs).take(*count) {
                let mut values = [0.0; WIDTH];
                sum.store(values.as_mut_ptr());
                for (value, &bytes) in values.into_iter().zip(&offsets[OUT]) {
                    *out.byte_offset(bytes) = value;
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn accumulate(
    sums: &mut [Vector],
    sources: &[*mut f32; TILE],
    panel: &[Term],
    read: impl Fn(*mut f32) -> Vector,
) {
    for term in panel {
        // SAFETY: the array has a vector's elements.
        let filter = unsafe { Vector::load(term.filter.as_ptr()) };
        for (sum, source) in sums.iter_mut().zip(sources) {
            *sum = sum.add(filter.mul(read(source.wrapping_byte_offset(term.source_bytes))));
        }
    }
}

#[inline(always)]
unsafe fn read_rows(first: *mut f32, offsets: &[isize; WIDTH]) -> [f32; WIDTH] {
    let mut values = [0.0; WIDTH];
    for (value, &bytes) in values.iter_mut().zip(offsets) {
        // SAFETY: the caller vouches for the elements.
        *value = unsafe { *first.byte_offset(bytes) };
    }
    values
}
