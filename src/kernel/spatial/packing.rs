//! Moves values between an image and a panel, four positions at a time.
//!
//! Whether a tap falls in the padding depends on its offset in the kernel and not on its channel. So the
//! addresses are worked out once for each offset, and the innermost loop runs over the channels.

use super::convolution::{Convolution, ZERO};
use super::image::{advance, divide};

pub(super) const LANES: usize = 4;

/// The taps and positions that a panel holds: a row for each tap, and a column for each position.
pub(super) struct Block {
    /// The first tap's channel of `x`.
    pub plane: *mut f32,
    /// The rows from a tap to the same one of the next channel: the kernel's area, or 1 if all the taps
    /// have one offset.
    pub period: usize,
    /// The first tap's place in the kernel, in row-major order.
    pub offset: usize,
    pub taps: usize,
    /// The first position's place in a channel of `y`, in row-major order.
    pub position: usize,
    pub positions: usize,
    pub panel: *mut f32,
}

impl Block {
    #[inline(always)]
    pub fn row_stride(&self) -> usize {
        self.positions.next_multiple_of(LANES)
    }
}

/// Fills the panel from `x`, with zeros for the padding.
#[inline(never)]
pub(super) unsafe fn gather(convolution: &Convolution, block: &Block) {
    // SAFETY: the caller vouches for the block, and `ZERO` is only read.
    unsafe {
        transfer(convolution, block, ZERO, |[a, b, c, d], row| row.write([*a, *b, *c, *d]));
    }
}

/// Adds the panel to `x`, from the last positions to the first and in the order of the offsets.
#[inline(never)]
pub(super) unsafe fn scatter(convolution: &Convolution, block: &Block) {
    let mut discarded = 0.0;
    // SAFETY: the caller vouches for the block. Lanes share an address only if it is `discarded`.
    unsafe {
        for row in (0..block.taps).take_while(|_| !block.positions.is_multiple_of(LANES)) {
            let end = block.panel.add((row + 1) * block.row_stride());
            for spare in 1..=block.row_stride() - block.positions {
                end.sub(spare).write(0.0);
            }
        }
        transfer(convolution, block, &raw mut discarded, |[a, b, c, d], row| {
            let terms = row.read();
            [*a, *b, *c, *d] = [*a + terms[0], *b + terms[1], *c + terms[2], *d + terms[3]];
        });
    }
}

/// Calls `exchange` on each group of four columns of each row, with the elements of `x` that they stand
/// for, or `outside` for padding and for columns beyond the last position.
#[inline(always)]
unsafe fn transfer(
    convolution: &Convolution,
    block: &Block,
    outside: *mut f32,
    exchange: impl Fn([*mut f32; LANES], *mut [f32; LANES]),
) {
    let Convolution { window: [down, along], x, y, .. } = convolution;
    let Block { period, taps, .. } = *block;
    let row_stride = block.row_stride();
    // A block that runs on into another channel starts again from offset 0 there.
    let wraps = period != 1 && block.offset + taps > period;
    let (first_offset, offsets) = if wraps { (0, period) } else { (block.offset, period.min(taps)) };
    let first_tap = divide(first_offset, along.size);
    let mut first_lane = row_stride;
    while first_lane != 0 {
        first_lane -= LANES;
        let (mut row, mut column) = divide(block.position + first_lane, y.shape[3]);
        let mut corners = [(0, 0, 0); LANES];
        for (lane, corner) in corners.iter_mut().enumerate() {
            let (top, left) = (down.source(row, 0), along.source(column, 0));
            let exists = first_lane + lane < block.positions;
            let shift = x.at(core::ptr::null_mut(), top, left).addr();
            *corner = (if exists { top } else { x.shape[2] }, left, shift);
            column += 1;
            if column == y.shape[3] {
                (row, column) = (row + 1, 0);
            }
        }
        let (mut tap_row, mut tap_column) = first_tap;
        for offset in first_offset..first_offset + offsets {
            let (mut tap, mut plane) = (offset.wrapping_sub(block.offset), block.plane);
            if offset < block.offset {
                (tap, plane) = (tap.wrapping_add(period), advance(plane, 1, x.strides[1]));
            }
            let (below, beside) = (tap_row * down.dilation, tap_column * along.dilation);
            let origin = x.at(plane, below, beside);
            let lane = |(top, left, shift): (usize, usize, usize)| {
                let inside = top.wrapping_add(below) < x.shape[2] && left.wrapping_add(beside) < x.shape[3];
                if inside { (origin.wrapping_byte_add(shift), x.strides[1]) } else { (outside, 0) }
            };
            let [mut a, mut b, mut c, mut d] =
                [lane(corners[0]), lane(corners[1]), lane(corners[2]), lane(corners[3])];
            while tap < taps {
                exchange(
                    [a.0, b.0, c.0, d.0],
                    block.panel.wrapping_add(tap * row_stride + first_lane).cast(),
                );
                a.0 = a.0.wrapping_offset(a.1);
                b.0 = b.0.wrapping_offset(b.1);
                c.0 = c.0.wrapping_offset(c.1);
                d.0 = d.0.wrapping_offset(d.1);
                tap += period;
            }
            tap_column += 1;
            if tap_column == along.size {
                (tap_row, tap_column) = (tap_row + 1, 0);
            }
        }
    }
}
