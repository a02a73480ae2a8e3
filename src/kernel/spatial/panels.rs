//! Convolution as matrix products. A panel on the stack holds the input values that a few taps see at a
//! few positions; a tap is one weight of an output channel.
//!
//! No result depends on the panel's size. Products sum in order, forward over the taps and for the weights
//! over the positions. The input gradient takes the positions from the last to the first, so that each
//! element receives its terms in the order of the taps.

use core::mem::MaybeUninit;

use super::convolution::{Convolution, Pass};
use super::image::{advance, divide};
use super::packing::{self, Block, LANES};
use crate::kernel::matmul::{Matrix, Product, multiply};

const ON_HOST: bool = cfg!(not(target_os = "none"));
/// In elements. On a microcontroller it is most of a call's stack.
const PANEL: usize = if ON_HOST { 4096 } else { 144 };
/// The most taps in a panel, for each [`Pass`]. A product is quickest when the axis that it sums is long.
const PANEL_TAPS: [usize; 3] = if ON_HOST { [128; 3] } else { [36, 4, 36] };

/// How a pass is cut into blocks. The taps, and the positions, form runs within which one stride steps
/// through the weights, or through `y`. No block spans two runs.
struct Blocking {
    /// As `Block::period`.
    period: usize,
    tap_run: usize,
    tap_stride: isize,
    taps: usize,
    position_run: usize,
    position_stride: isize,
    positions: usize,
    /// The stride between positions in `x`, if `x` can serve as the panel.
    unpacked_stride: Option<isize>,
}

impl Blocking {
    #[inline(never)]
    fn new(convolution: &Convolution) -> Self {
        let Convolution { pass, window, x, weight, y, .. } = convolution;
        let channels = weight.shape[1];
        // Packing is quick where a block has the same tap of several channels.
        let narrow = !ON_HOST && *pass == Pass::WeightGradient && (channels % LANES == 0 || channels > 16);
        let (period, tap_stride) = match weight.flat_stride(1) {
            Some(stride) if !narrow => (weight.area(), stride),
            _ => (1, weight.strides[1]),
        };
        let tap_run = channels * period;
        let (position_run, position_stride) =
            y.flat_stride(2).map_or((y.shape[3], y.strides[3]), |stride| (y.area(), stride));
        let mut unpacked_stride = None;
        if convolution.is_pointwise() {
            let mut seen = *x;
            for axis in 2..4 {
                seen.shape[axis] = y.shape[axis];
                seen.strides[axis] = x.strides[axis].wrapping_mul(window[axis - 2].stride as isize);
            }
            unpacked_stride = seen.flat_stride(2);
        }
        let (mut taps, mut positions) = (tap_run, position_run);
        if unpacked_stride.is_none() {
            taps = taps.min(PANEL_TAPS[*pass as usize]);
            positions = divide(PANEL, taps).0 / LANES * LANES;
        }
        Self { period, tap_run, tap_stride, taps, position_run, position_stride, positions, unpacked_stride }
    }
}

#[inline(never)]
pub(super) unsafe fn convolve(convolution: &Convolution) {
    let Convolution { pass, group_outputs, x, weight, y, .. } = convolution;
    let blocking = Blocking::new(convolution);
    let mut panel = MaybeUninit::<[f32; PANEL]>::uninit();
    let (area, channels) = (y.area(), weight.shape[1]);
    for sample in 0..y.shape[0] {
        let (mut output, mut input) = (0, 0);
        while output < y.shape[1] {
            let mut done = 0;
            while done < area {
                let left = blocking.position_run - divide(done, blocking.position_run).1;
                let positions = blocking.positions.min(left);
                let mut block = Block {
                    plane: x.plane(sample, input),
                    period: blocking.period,
                    offset: 0,
                    taps: 0,
                    position: if *pass == Pass::InputGradient { area - done - positions } else { done },
                    positions,
                    panel: panel.as_mut_ptr().cast(),
                };
                // SAFETY: the positions lie in one run, and the panel has room for them.
                unsafe { all_taps(convolution, &blocking, &mut block, sample, output) };
                done += positions;
            }
            output += group_outputs;
            input += channels;
        }
    }
}

/// Takes every tap of the group that starts at channel `output` through the block's positions.
#[inline(always)]
unsafe fn all_taps(
    convolution: &Convolution,
    blocking: &Blocking,
    block: &mut Block,
    sample: usize,
    output: usize,
) {
    let Convolution { pass, group_outputs: outputs, bias, x, weight, y, .. } = convolution;
    let (row, column) = divide(block.position, y.shape[3]);
    let results = Matrix {
        data: y.at(y.plane(sample, output), row, column),
        row_stride: y.strides[1],
        column_stride: blocking.position_stride,
    };
    let first_plane = block.plane;
    let mut start = Matrix { data: advance(bias.0, output, bias.1), row_stride: bias.1, column_stride: 0 };
    let mut done = 0;
    while done < weight.shape[1] * weight.area() {
        let (run, in_run) = divide(done, blocking.tap_run);
        let (channel, offset) = divide(in_run, blocking.period);
        block.plane = advance(first_plane, channel, x.strides[1]);
        block.offset = run + offset;
        block.taps = blocking.taps.min(blocking.tap_run - in_run);
        let (taps, positions) = (block.taps, block.positions);
        let (tap_row, tap_column) = divide(block.offset, weight.shape[3]);
        let weights = Matrix {
            data: weight.at(weight.plane(output, channel), tap_row, tap_column),
            row_stride: weight.strides[0],
            column_stride: blocking.tap_stride,
        };
        let inputs = match blocking.unpacked_stride {
            Some(column_stride) => Matrix {
                data: advance(block.plane, block.position, column_stride),
                row_stride: x.strides[1],
                column_stride,
            },
            None => Matrix { data: block.panel, row_stride: block.row_stride() as isize, column_stride: 1 },
        };
        let product = match pass {
            Pass::Forward => Product {
                rows: *outputs,
                columns: positions,
                depth: taps,
                a: weights,
                b: inputs,
                start: Some(start),
                out: results,
            },
            Pass::InputGradient => Product {
                rows: taps,
                columns: positions,
                depth: *outputs,
                a: weights.transposed(),
                b: results,
                start: None,
                out: inputs,
            },
            Pass::WeightGradient => Product {
                rows: *outputs,
                columns: taps,
                depth: positions,
                a: results,
                b: inputs.transposed(),
                start: (sample | block.position != 0).then_some(weights),
                out: weights,
            },
        };
        let packs = blocking.unpacked_stride.is_none();
        // SAFETY: each matrix lies in one run of its tensor or in the panel, which is filled before it is read.
        unsafe {
            if packs && *pass != Pass::InputGradient {
                packing::gather(convolution, block);
            }
            multiply(&product);
            if packs && *pass == Pass::InputGradient {
                packing::scatter(convolution, block);
            }
        }
        start = results;
        done += taps;
    }
}
