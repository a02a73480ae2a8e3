//! Convolution as matrix products. A panel on the stack holds the input values that a few taps see at a
//! few positions; a tap is one weight of an output channel.
//!
//! No result depends on the panel's size. Products sum in order, forward over the taps and for the weights
//! over the positions. The input gradient takes the positions from the last to the first, so that each
//! element receives its terms in the order of the taps.

use core::mem::MaybeUninit;

use super::convolution::{Convolution, Pass};
use super::image::{advance, divide};
use super::packing::{self, Block, PIECE};
use super::sweep::LANES;
use crate::kernel::matmul::{Matrix, Product, multiply};

const ON_HOST: bool = cfg!(not(target_os = "none"));
/// In elements. On a microcontroller it is a large part of a call's stack.
const PANEL: usize = if ON_HOST { 4096 } else { 144 };
const _: () = assert!(PANEL.is_multiple_of(PIECE));
/// The most taps in a panel, for each [`Pass`]. A product is quickest when the axis that it sums is long.
const PANEL_TAPS: [u8; 3] = if ON_HOST { [128; 3] } else { [36, 12, 36] };
/// The channels in a block that has one tap of each. It sets the order of sums, so no target changes it.
const SCATTERED_CHANNELS: usize = 32;

/// How a pass is cut into blocks, such that one stride steps through a block's weights, and one through
/// its positions in `y`.
struct Blocking {
    /// The largest `Block::extent`.
    extent: [usize; 3],
    tap_stride: isize,
    /// The most positions in a block.
    positions: usize,
    /// Blocks do not cross multiples of this many positions.
    run: usize,
    position_stride: isize,
    /// The stride between positions in `x`, if `x` can serve as the panel.
    unpacked_stride: Option<isize>,
}

impl Blocking {
    #[inline(never)]
    fn new(convolution: &Convolution) -> Self {
        let Convolution { pass, window, x, weight, y, .. } = convolution;
        let [_, channels, rows, columns] = weight.shape;
        let mut blocking = Self {
            extent: [channels.min(SCATTERED_CHANNELS), 1, 1],
            tap_stride: weight.strides[1],
            positions: usize::MAX,
            run: y.shape[3],
            position_stride: y.strides[3],
            unpacked_stride: None,
        };
        if let Some(stride) = y.flat_stride(2) {
            (blocking.run, blocking.position_stride) = (y.area(), stride);
        }
        if weight.area() == 1 && window[0].padding | window[1].padding == 0 {
            let mut seen = *y;
            seen.strides[2..].copy_from_slice(&[x.step(0, window[0].stride), x.step(1, window[1].stride)]);
            blocking.unpacked_stride = seen.flat_stride(2);
        }
        if blocking.unpacked_stride.is_some() {
            blocking.extent[0] = channels;
            return blocking;
        }
        if !ON_HOST && *pass == Pass::WeightGradient && channels >= LANES {
            blocking.extent[0] = LANES;
        } else if let Some(stride) = weight.flat_stride(1) {
            let fitting = |each: usize, wanted: usize| {
                divide(PANEL_TAPS[*pass as usize].into(), each).0.min(wanted).max(1)
            };
            blocking.extent = [fitting(weight.area(), channels), fitting(columns, rows), fitting(1, columns)];
            blocking.tap_stride = stride;
            // There the taps are the rows of the product, which is quickest on whole tiles.
            if *pass == Pass::InputGradient && blocking.extent[0] > LANES {
                blocking.extent[0] -= blocking.extent[0] % LANES;
            }
        }
        let [channels, rows, columns] = blocking.extent;
        blocking.positions = divide(PANEL, channels * rows * columns).0 / LANES * LANES;
        blocking
    }
}

/// Where a pass has got to.
struct Cursor {
    sample: usize,
    /// The group's first channel of `y`, and of `x`.
    output: usize,
    input: usize,
    /// The block's first channel within the group.
    channel: usize,
    /// How many of this group's positions earlier blocks took.
    done: usize,
    block: Block,
}

impl Cursor {
    /// Moves to the next block, with the taps varying fastest. Returns false after the last.
    #[inline(always)]
    fn advance(&mut self, Convolution { group_outputs, weight, y, .. }: &Convolution) -> bool {
        let step = |at: &mut usize, by: usize, end: usize| {
            *at += by;
            if *at == end {
                *at = 0;
            }
            *at != 0
        };
        let Block { corner: [row, column], extent, positions, .. } = &mut self.block;
        if step(column, extent[2], weight.shape[3])
            || step(row, extent[1], weight.shape[2])
            || step(&mut self.channel, extent[0], weight.shape[1])
            || step(&mut self.done, *positions, y.area())
        {
            return true;
        }
        self.input += weight.shape[1];
        if step(&mut self.output, *group_outputs, y.shape[1]) {
            return true;
        }
        self.input = 0;
        step(&mut self.sample, 1, y.shape[0])
    }

    /// Completes the block, and gives its product.
    #[inline(never)]
    fn product(&mut self, convolution: &Convolution, blocking: &Blocking) -> Product {
        let Convolution { pass, group_outputs, bias, x, weight, y, .. } = convolution;
        let Self { sample, output, channel, done, .. } = *self;
        let block = &mut self.block;
        let positions = blocking.positions.min(blocking.run - divide(done, blocking.run).1);
        let position = if *pass == Pass::InputGradient { y.area() - done - positions } else { done };
        let [tap_row, tap_column] = block.corner;
        let extent = |axis: usize, first: usize| blocking.extent[axis].min(weight.shape[axis + 1] - first);
        block.extent = [extent(0, channel), extent(1, tap_row), extent(2, tap_column)];
        (block.position, block.positions) = (position, positions);
        block.plane = x.plane(sample, self.input + channel);
        let taps = block.extent[0] * block.extent[1] * block.extent[2];
        // On a board the product's `b` has consecutive columns. A host gains more from copying whole lines.
        (block.panel.row_stride, block.panel.column_stride) = match pass {
            Pass::WeightGradient if !ON_HOST => (1, taps as isize),
            _ => (positions as isize, 1),
        };

        let inputs = blocking.unpacked_stride.map_or(block.panel, |column_stride| Matrix {
            data: advance(block.plane, position, column_stride),
            row_stride: x.strides[1],
            column_stride,
        });
        let weights = Matrix {
            data: weight.at(weight.plane(output, channel), tap_row, tap_column),
            row_stride: weight.strides[0],
            column_stride: blocking.tap_stride,
        };
        let (row, column) = divide(position, y.shape[3]);
        let results = Matrix {
            data: y.at(y.plane(sample, output), row, column),
            row_stride: y.strides[1],
            column_stride: blocking.position_stride,
        };
        let (rows, columns, depth) = (*group_outputs, positions, taps);
        match pass {
            Pass::Forward => {
                let biases = Matrix { data: bias.at(output), row_stride: bias.stride, column_stride: 0 };
                let start = Some(if channel | tap_row | tap_column == 0 { biases } else { results });
                Product { rows, columns, depth, a: weights, b: inputs, start, out: results }
            }
            Pass::InputGradient => {
                let a = weights.transposed();
                Product { rows: depth, columns, depth: rows, a, b: results, start: None, out: inputs }
            }
            Pass::WeightGradient => {
                let (b, start) = (inputs.transposed(), (sample | done != 0).then_some(weights));
                Product { rows, columns: depth, depth: columns, a: results, b, start, out: weights }
            }
        }
    }
}

#[inline(never)]
pub(super) unsafe fn convolve(convolution: &Convolution) {
    let blocking = Blocking::new(convolution);
    let mut panel = MaybeUninit::<[f32; PANEL]>::uninit();
    let panel = Matrix { data: panel.as_mut_ptr().cast(), row_stride: 0, column_stride: 0 };
    let block = Block {
        plane: core::ptr::null_mut(),
        corner: [0; 2],
        extent: [0; 3],
        position: 0,
        positions: 0,
        panel,
    };
    let mut cursor = Cursor { sample: 0, output: 0, input: 0, channel: 0, done: 0, block };
    let (packs, writes_x) = (blocking.unpacked_stride.is_none(), convolution.pass == Pass::InputGradient);
    loop {
        let product = cursor.product(convolution, &blocking);
        // SAFETY: each matrix lies in its tensor or in the panel, which is filled before it is read.
        unsafe {
            if packs && !writes_x {
                packing::transfer(convolution, &cursor.block);
            }
            multiply(&product);
            if packs && writes_x {
                packing::transfer(convolution, &cursor.block);
            }
        }
        if !cursor.advance(convolution) {
            return;
        }
    }
}
