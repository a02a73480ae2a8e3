//! Moves values between an image and a panel.

use super::convolution::{Convolution, Pass};
use super::image::{Vector, advance, clip, divide};
use super::sweep::{self, Axis, LANES, Sweep};
use crate::kernel::matmul::Matrix;

/// A panel is cleared in pieces of this many elements.
pub(super) const PIECE: usize = 16;

/// The taps and positions that a panel holds.
pub(super) struct Block {
    /// The first tap's channel of `x`.
    pub plane: *mut f32,
    /// The first tap's row and column in the kernel.
    pub corner: [usize; 2],
    /// The taps are a box of channels, rows and columns, in row-major order.
    pub extent: [usize; 3],
    /// The first position's place in a channel of `y`, in row-major order.
    pub position: usize,
    pub positions: usize,
    /// A row for each tap and a column for each position, with no gaps.
    pub panel: Matrix,
}

/// Fills the panel from `x`, with zeros for the padding. For the input gradient, adds the panel to `x`
/// instead, from the last positions to the first.
#[inline(never)]
pub(super) unsafe fn transfer(convolution: &Convolution, block: &Block) {
    let Convolution { pass, window: [down, along], x, y, .. } = convolution;
    let Block { extent: [channels, rows, columns], panel, .. } = block;
    let tap_stride = |taps: usize| panel.row_stride * taps as isize;
    let channel_axis = Axis { count: *channels, strides: [x.strides[1], tap_stride(rows * columns)] };
    let row_axis = Axis { count: 0, strides: [x.step(0, down.dilation), tap_stride(*columns)] };
    let position_axis = Axis { count: 0, strides: [x.step(1, along.stride), panel.column_stride] };
    // Lanes should be full, and the inner loop long.
    let [channels_at, rows_at, positions_at] = match *channels {
        count if count % LANES == 0 || cfg!(not(target_os = "none")) => [0, 1, 2],
        count if count >= *rows => [2, 1, 0],
        _ => [1, 2, 0],
    };
    let mut sweep = Sweep { first: [panel.data; 2], axes: [channel_axis; 3] };
    [sweep.axes[channels_at], sweep.axes[rows_at], sweep.axes[positions_at]] =
        [channel_axis, row_axis, position_axis];
    if *pass == Pass::InputGradient {
        sweep.reverse();
    } else if down.padding | along.padding != 0 {
        // SAFETY: the panel has room for whole pieces.
        unsafe { clear(panel.data, channels * rows * columns * block.positions) };
    }
    let (mut row, last_column) = divide(block.position + block.positions - 1, y.shape[3]);
    let (mut left, mut end) = (block.positions, last_column + 1);
    while left != 0 {
        let count = left.min(end);
        left -= count;
        let top = down.source(row, block.corner[0]);
        let (rows_before, rows_inside) = clip(top, down.dilation, *rows, x.shape[2]);
        sweep.axes[rows_at].count = rows_inside;
        let line = advance(block.plane, top.wrapping_add(rows_before * down.dilation), x.strides[2]);
        let (mut start, mut tap) =
            (along.source(end - count, block.corner[1]), panel.at(rows_before * columns, left));
        for _ in 0..if rows_inside == 0 { 0 } else { *columns } {
            let (before, inside) = clip(start, along.stride, count, x.shape[3]);
            if inside != 0 {
                let in_x = advance(line, start.wrapping_add(before * along.stride), x.strides[3]);
                let in_panel = advance(tap, before, panel.column_stride);
                sweep.axes[positions_at].count = inside;
                // SAFETY: the box is clipped to `x`, and lies in the panel.
                unsafe {
                    if *pass == Pass::InputGradient {
                        sweep.first = [in_panel, in_x];
                        sweep::add_scaled(&sweep, Vector::constant(&1.0));
                    } else {
                        sweep.first = [in_x, in_panel];
                        sweep::copy(&sweep);
                    }
                }
            }
            (start, tap) = (start.wrapping_add(along.dilation), tap.wrapping_offset(panel.row_stride));
        }
        (row, end) = (row.wrapping_sub(1), y.shape[3]);
    }
}

/// Zeroes at least `count` elements, which is not 0.
#[inline(always)]
unsafe fn clear(panel: *mut f32, count: usize) {
    // SAFETY: the caller vouches for whole pieces. Volatile stores stay inline, and beat a board's `memset`.
    unsafe {
        if cfg!(not(target_os = "none")) {
            return panel.write_bytes(0, count);
        }
        let mut at = panel.cast::<[u32; 4]>();
        for _ in 0..count.div_ceil(PIECE) {
            let quad = |at: *mut [u32; 4]| {
                let at = at.cast::<u32>();
                at.write_volatile(0);
                at.add(1).write_volatile(0);
                at.add(2).write_volatile(0);
                at.add(3).write_volatile(0);
            };
            quad(at);
            quad(at.add(1));
            quad(at.add(2));
            quad(at.add(3));
            at = at.add(4);
        }
    }
}
